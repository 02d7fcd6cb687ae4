from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from glengine._ext.ecs.columns import Layout
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

class Field(Layout):
    label: str
    default: Any
    codec: Any
    opt_in_bit: int
    def __init__(
        self,
        label: str,
        index: int,
        kind: str,
        default: Any,
        *,
        engine_default: Any,
        codec: Any,
        low: float,
        high: float,
        flags: int,
        checksum_id: int,
        slip: tuple[float, Callable[[float, str], object]] | None,
        is_opt_in: bool,
    ) -> None: ...
    def __get__(self, entity: object, owner: type) -> Any: ...
    def read(self, entity: Any) -> Any: ...
    def to_bytes(self, store: Store, value: Any) -> bytes: ...
    def check(self, cells: NDArray[Any]) -> None: ...

def check_columns(store: Store) -> None: ...
def own_values(entity: Any) -> dict[str, Any]: ...
def new_table(
    store: Store,
    entity_class: type,
    fields: tuple[Field, ...],
    by_name: dict[str, Field],
    on_destroy: Callable[[Any], object] | None,
) -> Table: ...
def spawn_one(store: Store, table: Table, values: dict[str, Any]) -> Any: ...
def spawn_many(store: Store, table: Table, count: int, cells: dict[str, Any]) -> None: ...
def assign(store: Store, table: Table, field: Field, cells: NDArray[Any]) -> None: ...
