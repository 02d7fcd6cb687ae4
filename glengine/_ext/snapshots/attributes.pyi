from collections.abc import Callable
from typing import Any, TypeAlias

from glengine._ext.ecs.store import Store

Odd: TypeAlias = list[tuple[Any, dict[str, Any], tuple[str, ...]]]

def collect(
    store: Store,
    always_saved: tuple[type, ...],
    copies_key: str,
    is_alike: Callable[[Any, Any], bool],
    keeps: bool,
) -> tuple[tuple[Any, ...], tuple[Any, ...], list[Any], Odd]: ...
def go_back(store: Store, formers: list[Any]) -> list[tuple[Any, dict[str, Any]]]: ...
