from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Regions: ...

class Batch:
    def __new__(
        cls, draw: Callable[[memoryview, int, int, bool, bool, bytes | None, Any], None]
    ) -> Batch: ...
    def set_view(
        self, x: float, y: float, left: float, top: float, right: float, bottom: float
    ) -> None: ...
    def defer(self, draw: Callable[[], None]) -> bool: ...
    def discard(self) -> None: ...
    def flush(self) -> None: ...
    def image(
        self,
        region: tuple[int, int, int, int, int],
        x: float,
        y: float,
        width: float,
        height: float,
        angle: float,
        color: int,
    ) -> None: ...
    def nine_slice(
        self,
        region: tuple[int, int, int, int, int],
        x: float,
        y: float,
        width: float,
        height: float,
        border: tuple[int, ...],
        scale: float,
        color: int,
    ) -> None: ...
    def shapes(
        self,
        centres: NDArray[np.float64],
        width: float,
        height: float,
        angle: float,
        radius: float,
        outline: float,
        color: int,
    ) -> None: ...
    def lines(
        self, starts: NDArray[np.float64], ends: NDArray[np.float64], width: float, color: int
    ) -> None: ...
