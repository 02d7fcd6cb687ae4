from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from glengine._ext.ai.nav_grid import NavGrid

class NativeFlowField:
    def __new__(cls, grid: NavGrid, diagonal: bool) -> NativeFlowField: ...
    def set_goals(self, goals: Iterable[tuple[int, int]]) -> None: ...
    def arrays(self) -> list[NDArray[Any]]: ...
