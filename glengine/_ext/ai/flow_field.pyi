from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from glengine._ext.ai.nav_grid import Terrain

class Flow:
    def __new__(cls, terrain: Terrain, diagonal: bool) -> Flow: ...
    def aim(self, goals: Iterable[tuple[int, int]]) -> None: ...
    def arrays(self) -> list[NDArray[Any]]: ...
