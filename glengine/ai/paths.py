"""The results of pathfinding: paths and flow fields."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from glengine._core.kinds import Kind, Source, expect, expect_number, kind_for
from glengine._ext.ai.course import Course
from glengine._ext.ai.flow_aims import FlowAims
from glengine._ext.ai.flow_field import NativeFlowField
from glengine._ext.vec2 import Vec2, non_negative_number
from glengine.geometry.cells import Cell

if TYPE_CHECKING:
    from glengine.ai.grid import Grid


class Path:
    """A path across a grid, from its start to its goal.

    `length` is in cells, and a diagonal step counts the root of 2. `cost` weighs each step by the
    cell that it enters.
    """

    _radius = 0.0  # that it leaves room for
    _places: NDArray[np.float64] | None = None  # native (u, v), if not the cells' centres
    _points: tuple[Vec2, NDArray[np.float64]] | None = None  # with the grid's position then

    def __init__(self, grid: "Grid", cells: NDArray[np.int32]) -> None:
        self._grid, self._terrain = grid, grid._terrain
        self._cells = cells  # native
        self.length, self.cost = self._terrain.nav_grid.measure_path(cells)

    @cached_property
    def cells(self) -> list[Cell]:
        """Every cell (x, y), both ends included. In a smoothed path, only the corners."""
        return list(zip(*self._terrain.layout.cells_of(self._cells).T.tolist(), strict=True))

    @property
    def points(self) -> NDArray[np.float64]:
        """Where it passes each of those cells in the world, as a read-only (n, 2) array.

        That is the cell's centre, unless its `radius` needs more room than there is there.
        """
        position = self._terrain.position
        if self._points is None or self._points[0] != position:
            points = self._terrain.layout.points(self._way) + tuple(position)
            points.setflags(write=False)
            self._points = position, points
        return self._points[1]

    @points.setter
    def points(self, value: NDArray[np.float64]) -> None:
        self._points = self._terrain.position, value

    def smooth(self, *, radius: float | None = None) -> "Path":
        """The same path, straightened wherever there is a line of sight. It is never longer.

        Each short cut leaves room for `radius`, which by default is that of `find_path`. Its `cost`
        prices each stretch at the corner where it ends.
        """
        terrain = self._terrain
        radius = self._radius if radius is None else non_negative_number(radius, "radius")
        terrain.sync()
        if radius or self._places is not None or terrain.layout.is_hexagonal:
            kept = terrain.clearance(0).smooth(self._cells, self._way.astype(np.float64), radius)
        else:
            kept = terrain.nav_grid.smooth(self._cells)
        path = Path(self._grid, self._cells[kept])
        path._radius = radius if self._radius == 0 else self._radius
        path._places = None if self._places is None else self._places[kept]
        return path

    @property
    def _way(self) -> NDArray[Any]:
        return self._cells if self._places is None else self._places

    @cached_property
    def _course(self) -> Course:
        keep = np.ones(len(self._cells), bool)
        keep[1:-1] = (abs(np.diff(self._way, 2, axis=0)) > 1e-9).any(axis=1)
        corners = self._terrain.layout.points(self._way[keep])
        # Only a path that was searched for with a radius has room for it all the way.
        clearance = self._terrain.clearance(0 if self._places is None else self._radius)
        return Course(clearance, self._radius, None, corners, self._terrain.sync)

    def __repr__(self) -> str:
        return f"<Path from {self.cells[0]} to {self.cells[-1]}, {self.length:g} long>"


def path_between(
    grid: "Grid", nodes: NDArray[np.int32], ends: tuple[int, int, int, int], radius: float
) -> Path:
    """The path by those nodes of a clearance, with the native cells that it was asked to join."""
    if not radius:
        return Path(grid, nodes)
    clearance = grid._terrain.clearance(radius)
    first, last = nodes[0].tolist(), nodes[-1].tolist()
    before = _steps(ends[:2], first)[:-1] if clearance.covers(first, ends[:2]) else []
    after = _steps(last, ends[2:])[1:] if clearance.covers(last, ends[2:]) else []
    cells = np.array([*before, *nodes.tolist(), *after], np.int32) if before or after else nodes
    nodes = np.concatenate([nodes[[0] * len(before)], nodes, nodes[[-1] * len(after)]])
    path = Path(grid, cells)
    path._radius = radius
    path._places = np.frombuffer(clearance.places(cells, nodes, radius)).reshape(-1, 2)
    return path


def _steps(start: Sequence[int], end: Sequence[int]) -> list[Cell]:
    """From one cell to another in the same footprint, by steps that hexagons have too."""
    (x, y), cells = start, [(start[0], start[1])]
    while (x, y) != tuple(end):
        across, down = (end[0] > x) - (end[0] < x), (end[1] > y) - (end[1] < y)
        x, y = x + across, y + (0 if across == down else down)
        cells.append((x, y))
    return cells


class FlowField:
    """The cheapest path from every cell to the nearest goal: one search for any number of agents.

    When it is next used after the grid changes, it is repaired where that matters. After its `goal`
    changes, it is worked out again.
    """

    def __init__(
        self,
        grid: "Grid",
        goal: Cell | Sequence[Cell],
        diagonal: bool,
        *,
        radius: float = 0,
        nearest: bool = False,
    ) -> None:
        self._grid, self._terrain = grid, grid._terrain
        self._options = bool(diagonal), non_negative_number(radius, "radius"), bool(nearest)
        clearance = self._terrain.clearance(self._options[1])
        self._flow = NativeFlowField(clearance, diagonal, nearest)
        self._aims = FlowAims(self._flow)
        self._directions: tuple[int, NDArray[np.float64]] | None = None  # with their revision
        self._course = Course(clearance, self._options[1], self._aims, None, self._terrain.sync)
        self.goal = goal

    @property
    def goal(self) -> Cell | Sequence[Cell]:
        """A cell, or a list of cells. It can be assigned."""
        return self._goal

    @goal.setter
    def goal(self, value: Cell | Sequence[Cell]) -> None:
        several = np.ndim(value) == 2 or np.size(value) == 0
        cells = [self._terrain.check(cell, "goal") for cell in (value if several else [value])]
        self._flow.set_goals([self._terrain.layout.to_native(*cell) for cell in cells])
        self._goal = tuple(cells) if several else cells[0]

    @property
    def distance(self) -> NDArray[np.float64]:
        """A read-only array [y, x] of the cost of getting to a goal; `inf` if unreachable."""
        self._terrain.sync()
        return self._terrain.layout.gather(self._flow.distances())

    @property
    def direction(self) -> NDArray[np.float64]:
        """A new array [y, x, 2] of unit vectors in the world, or zero where no way leads.

        They point at any angle. On an orthogonal grid, their signs are a step to the next cell.
        """
        self._terrain.sync()
        self._flow.refresh()
        if self._directions is None or self._directions[0] != self._flow.revision:
            directions = self._terrain.layout.gather(self._aims.directions())
            self._directions = self._flow.revision, directions
        return self._directions[1].copy()


def course_of(way: Path | FlowField) -> Course:
    """What steering follows."""
    return way._course


def _expect_grid(value: object) -> Any:
    from glengine.ai.grid import Grid

    return expect(Grid, value)


@kind_for(Path)
class PathKind(Kind):
    name = "path"

    def plain(self, state: Path) -> tuple[Any, ...]:
        values = state._grid, state._cells.tobytes(), state.length, state.cost
        places = None if state._places is None else state._places.tobytes()
        return (*values, state._radius, places) if state._radius else values

    def build(self, values: list[Any], source: Source) -> Any:
        grid, data, length, cost, *sized = map(source.value, values)
        cells, size = (
            np.frombuffer(data, np.int32).reshape(-1, 2),
            _expect_grid(grid)._terrain.layout.native_size,
        )
        if not (len(cells) and (cells >= 0).all() and (cells < size).all()):
            raise ValueError("a path leaves its grid")
        path = Path(grid, cells)
        path.length, path.cost = expect_number(length), expect_number(cost)
        radius, places = sized or (0, None)
        path._radius = non_negative_number(radius, "a path's radius")
        if places is not None:
            path._places = np.frombuffer(places).reshape(cells.shape)
            if not ((path._places >= -1) & (path._places <= size)).all():
                raise ValueError("a path leaves its grid")
        return path


@kind_for(FlowField)
class FlowFieldKind(Kind):
    name = "flow"

    def read(self, thing: FlowField) -> Any:
        options = thing._options
        return thing._grid, thing.goal, *(options if any(options[1:]) else options[:1])

    def write(self, thing: FlowField, state: Any) -> None:
        if thing.goal != state[1]:
            thing.goal = state[1]

    def build(self, values: list[Any], source: Source) -> Any:
        grid, goal, diagonal, *rest = map(source.value, values)
        radius, nearest = rest or (0, False)
        return FlowField(_expect_grid(grid), goal, diagonal, radius=radius, nearest=nearest)
