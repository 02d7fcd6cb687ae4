from collections.abc import Callable

from glengine._ext.ai.nav_grid import NavGrid
from glengine._ext.vec2 import Vec2

class Lattice:
    sync: Callable[[], object] | None
    def __new__(cls, grid: NavGrid, first: Vec2, across: Vec2, down: Vec2) -> Lattice: ...
    def move_to(self, position: Vec2) -> None: ...
    def line_of_sight(self, x0: int, y0: int, x1: int, y1: int) -> bool: ...
