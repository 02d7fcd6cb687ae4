from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.clearance import Clearance

class NativeFlowField:
    revision: int
    visits: int
    def __new__(cls, clearance: Clearance, diagonal: bool, nearest: bool) -> NativeFlowField: ...
    def set_goals(self, goals: Iterable[tuple[int, int]]) -> None: ...
    def refresh(self) -> int: ...
    def distances(self) -> NDArray[np.float64]: ...
