from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2

MAX_GENES: int
MAX_BULLETS: int

class Planner:
    evaluations: int
    def __new__(
        cls, speed: float, radius: float, frame: float, frames: int, seed: int
    ) -> Planner: ...
    @property
    def safe_frames(self) -> int: ...
    def search(
        self,
        position: Vec2,
        goal: Vec2,
        bounds: Rect,
        places: NDArray[np.float64],
        velocities: NDArray[np.float64],
        radii: NDArray[np.float64],
        budget: int,
    ) -> Vec2: ...
    def route(self) -> Any: ...
    def dump(self) -> tuple[Any, Any, Any]: ...
    def resume(self, stream: Any, plans: Any, places: Any) -> None: ...
