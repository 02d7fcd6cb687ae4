from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

MAX_COPIES: int

def reset_table(
    store: Store,
    table: Table,
    rows: tuple[Any, ...],
    which: NDArray[np.int64],
    copies: int,
    ids: NDArray[np.uint64],
) -> list[Any]: ...
def put_in_copies(
    store: Store, ids: NDArray[np.uint64], which: NDArray[np.int64], serials: NDArray[np.int64]
) -> None: ...
def copies_in(store: Store, tables: tuple[Table, ...]) -> NDArray[np.int64]: ...
def copy_of_entity(store: Store, identity: int) -> int: ...
def tables_with_copies(store: Store) -> list[Table]: ...
def seed(streams: NDArray[np.uint64], which: NDArray[np.int64], seeds: list[int]) -> None: ...
def draw(
    streams: NDArray[np.uint64], which: NDArray[np.int64], each: int, is_normal: bool
) -> NDArray[np.float64]: ...
