from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Handle, Store
from glengine._ext.ecs.table import Table
from glengine.geometry.shapes import Sizes

FOUND: np.dtype[Any]

class Query:
    def __new__(cls, store: Store, environment: Environment) -> Query: ...
    def among(
        self, tables: tuple[Table, ...], tiles: bool, walls: bool, mask: int, ignored: Handle | None
    ) -> None: ...
    def touching(
        self, outline: Sizes, x: float, y: float, angle: float
    ) -> list[tuple[int, int]]: ...
    def nearest(self, x: float, y: float, within: float) -> NDArray[Any]: ...
    def cast(
        self, outline: Sizes, angle: float, starts: NDArray[np.float64], ends: NDArray[np.float64]
    ) -> NDArray[Any]: ...
