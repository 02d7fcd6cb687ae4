"""The results of pathfinding: paths and flow fields."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from glengine._core.kinds import (
    Kind,
    Source,
    expect,
    expect_number,
    kind_for,
)
from glengine._ext.ai.flow_field import NativeFlowField
from glengine._ext.vec2 import Vec2
from glengine.geometry.cells import Cell

if TYPE_CHECKING:
    from glengine.ai.grid import Grid

# By the native code's numbers for them; the last is for no direction.
_STEPS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1), (0, 0)])
_DIRECTIONS = _STEPS / np.sqrt((_STEPS**2).sum(axis=1, keepdims=True).clip(1))


class Path:
    """A path across a grid, from its start to its goal.

    `length` is in cells, and a diagonal step counts the root of 2. `cost` weighs each step by the
    cell that it enters.
    """

    def __init__(self, grid: "Grid", cells: NDArray[np.int32]) -> None:
        self._grid = grid
        self._cells = cells
        self.length, self.cost = grid._nav_grid.measure_path(cells)

    @cached_property
    def cells(self) -> list[Cell]:
        """Every cell (x, y), both ends included. In a smoothed path, only the corners."""
        return list(zip(*self._cells.T.tolist(), strict=True))

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The centre of each of those cells in the world, as a read-only (n, 2) array."""
        points = (self._cells + 0.5) * tuple(self._grid.cell_size) + tuple(self._grid.position)
        points.setflags(write=False)
        return points

    def smooth(self) -> "Path":
        """The same path, straightened wherever there is a line of sight. It is never longer.

        Its `cost` prices each stretch at the corner where it ends.
        """
        return Path(self._grid, self._cells[self._grid._nav_grid.smooth(self._cells)])

    def _corners(self) -> NDArray[np.float64]:
        keep = np.ones(len(self._cells), bool)
        keep[1:-1] = np.diff(self._cells, 2, axis=0).any(axis=1)
        return self.points[keep]

    def __repr__(self) -> str:
        return f"<Path from {self.cells[0]} to {self.cells[-1]}, {self.length:g} long>"


class FlowField:
    """The cheapest path from every cell to the nearest goal: one search for any number of agents.

    It is recomputed when it is next used after its `goal` or the grid changes.
    """

    def __init__(self, grid: "Grid", goal: Cell | Sequence[Cell], diagonal: bool) -> None:
        self._grid, self._diagonal = grid, bool(diagonal)
        self._flow = NativeFlowField(grid._nav_grid, diagonal)
        self.goal = goal

    @property
    def goal(self) -> Cell | Sequence[Cell]:
        """A cell, or a list of cells. It can be assigned."""
        return self._goal

    @goal.setter
    def goal(self, value: Cell | Sequence[Cell]) -> None:
        several = np.ndim(value) == 2 or np.size(value) == 0
        cells = [self._grid._check(cell, "goal") for cell in (value if several else [value])]
        self._flow.set_goals(cells)
        self._goal = tuple(cells) if several else cells[0]

    @property
    def distance(self) -> NDArray[np.float64]:
        """A read-only array [y, x] of the cost of getting to a goal; `inf` if unreachable."""
        return self._flow.arrays()[0]

    @property
    def direction(self) -> NDArray[np.float64]:
        """A new array [y, x, 2] of unit vectors to the next cell, or zero where there is none."""
        directions: NDArray[np.float64] = _DIRECTIONS[self._flow.arrays()[1]]
        return directions


def course_of(
    way: Path | FlowField,
) -> tuple[NativeFlowField | None, NDArray[np.float64] | None, Vec2, Vec2]:
    """What steering follows: a flow or a path's corners, then the grid's position and cell size."""
    grid = way._grid
    if isinstance(way, FlowField):
        return way._flow, None, grid.position, grid.cell_size
    return None, way._corners(), grid.position, grid.cell_size


def _expect_grid(value: object) -> Any:
    from glengine.ai.grid import Grid

    return expect(Grid, value)


@kind_for(Path)
class PathKind(Kind):
    name = "path"

    def plain(self, state: Any) -> tuple[Any, ...]:
        return state._grid, state._cells.tobytes(), state.length, state.cost

    def build(self, values: list[Any], source: Source) -> Any:
        grid, data, length, cost = map(source.value, values)
        cells = np.frombuffer(data, np.int32).reshape(-1, 2)
        if not (len(cells) and (cells >= 0).all() and (cells < _expect_grid(grid).size).all()):
            raise ValueError("a path leaves its grid")
        path = Path(grid, cells)
        path.length, path.cost = expect_number(length), expect_number(cost)
        return path


@kind_for(FlowField)
class FlowFieldKind(Kind):
    name = "flow"

    def read(self, thing: FlowField) -> Any:
        return thing._grid, thing.goal, thing._diagonal

    def write(self, thing: FlowField, state: Any) -> None:
        if thing.goal != state[1]:
            thing.goal = state[1]

    def build(self, values: list[Any], source: Source) -> Any:
        grid, goal, diagonal = map(source.value, values)
        return FlowField(_expect_grid(grid), goal, diagonal)
