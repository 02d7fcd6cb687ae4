from collections.abc import Callable

from glengine._ext.fitness import Fitness
from glengine._ext.memory import Block
from glengine._ext.population import Population
from glengine._ext.terrain import Terrain

MISSED: float

class PlainWalk(Fitness):
    def __new__(cls, terrain: Terrain, x0: int, y0: int, x1: int, y1: int) -> PlainWalk: ...
    def cells(self, genes: Block) -> Block | None: ...

class Routes(Population):
    def __new__(
        cls,
        terrain: Terrain,
        x0: int,
        y0: int,
        x1: int,
        y1: int,
        *,
        price: Callable[[Block], float] | None,
        genes: int,
        size: int,
        generations: int,
        scheme: tuple[str, bool, float, float],
        seed: int,
    ) -> Routes: ...
    def best_cells(self) -> Block | None: ...
