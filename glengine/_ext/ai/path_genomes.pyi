from collections.abc import Callable

from glengine._ext.ai.fitness import Fitness
from glengine._ext.ai.nav_grid import NavGrid
from glengine._ext.ai.population import Population
from glengine._ext.core.memory import Block

MISSED: float

class PlainWalk(Fitness):
    def __new__(cls, grid: NavGrid, x0: int, y0: int, x1: int, y1: int) -> PlainWalk: ...
    def cells(self, genes: Block) -> Block | None: ...

class Routes(Population):
    def __new__(
        cls,
        grid: NavGrid,
        x0: int,
        y0: int,
        x1: int,
        y1: int,
        *,
        route_cost: Callable[[Block], float] | None,
        genes: int,
        size: int,
        generations: int,
        scheme: tuple[str, bool, float, float],
        seed: int,
    ) -> Routes: ...
    def best_cells(self) -> Block | None: ...
