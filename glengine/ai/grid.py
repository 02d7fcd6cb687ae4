"""A grid of cells for pathfinding."""

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.files import PathLike, find_file
from glengine._core.kinds import Kind, Source, kind_for
from glengine._core.profiling import phase
from glengine._ext.ai.nav_grid import MAX_CELLS, NavGrid
from glengine._ext.ai.path_search import PathSearch
from glengine._ext.vec2 import Vec2, finite_factors, finite_vector
from glengine.ai.grid_file import read_grid
from glengine.ai.path_evolution import evolve_cells
from glengine.ai.paths import FlowField, Path
from glengine.geometry.cells import Cell, cell_at, center_of
from glengine.geometry.types import VecLike
from glengine.maps.tile_layer import TileLayer, data_of

MIN_COST, MAX_COST = 1e-6, 1e9


class Grid:
    """A pathfinding grid of walkable and blocked cells, from a 2D bool array [y, x]. It is copied.

    `costs` gives the cost of entering each cell. `cell_size` and `position` place the grid in
    the world. Cells are (x, y), and `grid[x, y]` reads or changes one. A diagonal step never
    cuts a corner.
    """

    def __init__(
        self,
        walkable: ArrayLike,
        *,
        costs: ArrayLike | None = None,
        cell_size: VecLike | float = 1,
        position: VecLike = (0, 0),
    ) -> None:
        cells = _as_table(walkable, "walkable")
        if cells.dtype.kind not in "biu":
            raise TypeError(f"walkable must hold True and False, not {cells.dtype}")
        self._nav_grid = NavGrid(np.ascontiguousarray(cells, bool))
        self._cell_size = finite_factors(cell_size, "cell_size")
        if min(self._cell_size) < 1e-6:
            raise ValueError(f"cell_size must be greater than 0, not {cell_size!r}")
        self._position = finite_vector(position, "position")
        self._dumped: tuple[int, tuple[bytes, bytes, float]] | None = None  # with its version
        if costs is not None:
            cost_table = _as_table(costs, "costs").astype(np.float64, order="C")
            if cost_table.shape != cells.shape:
                raise ValueError(
                    f"costs has shape {cost_table.shape}, but walkable has {cells.shape}"
                )
            bad = ~((cost_table >= MIN_COST) & (cost_table <= MAX_COST))
            for y, x in np.argwhere(bad & (cells != 0))[:1]:
                raise _bad_cost((int(x), int(y)), cost_table[y, x])
            cost_table[bad] = cost_table[~bad].max(
                initial=1
            )  # a wall may have any cost, such as infinity
            self._nav_grid.set_costs(0, 0, cells.shape[1], cost_table)

    @staticmethod
    def load(path: PathLike, **options: Any) -> "Grid":
        """Read a Moving AI `.map` file, in which `.`, `G` and `S` are walkable. Raises FileError.

        A relative path is looked for beside the calling file, then in the working directory.
        """
        return Grid(read_grid(find_file(path)), **options)

    @staticmethod
    def from_layer(layer: TileLayer, *, costs: dict[int, float] | None = None) -> "Grid":
        """A tile layer as it is now, with its solid tiles blocked. `costs` goes by tile id."""
        ids, cost_table = data_of(layer).ids(), None
        if costs:
            cost_table = np.ones(ids.shape)
            for tile, cost in costs.items():
                cost_table[ids == tile] = cost
        walkable = ~np.isin(ids, list(layer.solid))
        return Grid(walkable, costs=cost_table, cell_size=layer.tile_size, position=layer.position)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height), in cells."""
        return self._nav_grid.width, self._nav_grid.height

    @property
    def cell_size(self) -> Vec2:
        return self._cell_size

    @property
    def position(self) -> Vec2:
        return self._position

    @property
    def walkable(self) -> NDArray[np.bool_]:
        """A read-only copy of the cells [y, x]."""
        return self._nav_grid.walkable()

    def __getitem__(self, cell: Cell) -> bool:
        return self._nav_grid.is_open(*self._check(cell, "cell"))

    def __setitem__(self, cell: Cell, walkable: bool) -> None:
        self._nav_grid.set_open(*self._check(cell, "cell"), walkable)

    def set_cost(self, cell: Cell, cost: float) -> None:
        """Change the cost of entering a cell. From then on the grid is searched with A*."""
        if not MIN_COST <= cost <= MAX_COST:
            raise _bad_cost(cell, cost)
        self._nav_grid.set_costs(*self._check(cell, "cell"), 1, np.array([cost], np.float64))

    def cell_at(self, point: VecLike) -> Cell | None:
        """The cell at a point in the world, or None outside the grid."""
        return cell_at(point, self._position, self._cell_size, self.size)

    def center_of(self, cell: Cell) -> Vec2:
        """The centre of a cell, in the world."""
        return center_of(cell, self._position, self._cell_size)

    @phase("AI")
    def find_path(self, start: Cell, goal: Cell, *, diagonal: bool = True) -> Path | None:
        """A cheapest path, or None at once if there is none, or either end is blocked."""
        ends = *self._check(start, "start"), *self._check(goal, "goal")
        return self._to_path(self._search.find(*ends, diagonal))

    @phase("AI")
    def evolve_path(
        self,
        start: Cell,
        goal: Cell,
        *,
        cost: Callable[[NDArray[np.int32]], float] | None = None,
        plain: bool = False,
        selection: str = "boltzmann",
        population: int = 60,
        generations: int = 100,
        genes: int | None = None,
        seed: int = 0,
    ) -> Path | None:
        """A four-way path by genetic algorithm, or None if it did not get there.

        It cannot beat `find_path` on the grid's own costs. Use it with `cost`, any function of a
        whole route's (n, 2) cells. `plain` is the textbook form, and `genes` the most steps.
        """
        ends = *self._check(start, "start"), *self._check(goal, "goal")
        cells = evolve_cells(
            self._nav_grid,
            ends,
            cost=cost,
            plain=plain,
            selection=selection,
            budget=(population, generations),
            genes=genes,
            seed=seed,
        )
        return self._to_path(cells)

    @phase("AI")
    def flow_field(self, goal: Cell | Sequence[Cell], *, diagonal: bool = True) -> FlowField:
        """A flow field that leads from every cell to a goal, or to the nearest of several."""
        return FlowField(self, goal, diagonal)

    def line_of_sight(self, start: Cell, end: Cell) -> bool:
        """Whether every cell that the line between two cells' centres touches is walkable."""
        return self._nav_grid.line_of_sight(*self._check(start, "start"), *self._check(end, "end"))

    @cached_property
    def _search(self) -> PathSearch:
        return PathSearch(self._nav_grid)

    def _dump(self) -> tuple[bytes, bytes, float]:
        if self._dumped is None or self._dumped[0] != self._nav_grid.version:
            self._dumped = self._nav_grid.version, self._nav_grid.dump()
        return self._dumped[1]

    def _load(self, dump: tuple[bytes, bytes, float]) -> None:
        if dump != self._dump():
            self._nav_grid.load(*dump)

    def _to_path(self, cells: Any) -> Path | None:
        return None if cells is None else Path(self, np.frombuffer(cells, np.int32).reshape(-1, 2))

    def _check(self, cell: Any, name: str) -> Cell:
        try:
            x, y = map(index, cell)
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"{name} must be a cell, two whole numbers (x, y), not {cell!r}: "
                "cell_at gives the cell at a point"
            ) from None
        width, height = self._nav_grid.width, self._nav_grid.height
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError(f"{name} ({x}, {y}) is outside the grid, which is {width} by {height}")
        return x, y


def _as_table(value: ArrayLike, name: str) -> NDArray[Any]:
    try:
        table = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if table.ndim != 2 or not 0 < table.size <= MAX_CELLS:
        raise ValueError(
            f"{name} must be a 2D array of 1 to {MAX_CELLS:,} cells, not of shape {table.shape}"
        )
    return table


def _bad_cost(cell: Cell, cost: float) -> ValueError:
    return ValueError(f"the cost of {cell} must be from {MIN_COST:g} to {MAX_COST:g}, not {cost}")


@kind_for(Grid)
class GridKind(Kind):
    name = "grid"

    def read(self, thing: Grid) -> Any:
        return thing.size, thing.cell_size, thing.position, thing._dump()

    def write(self, thing: Grid, state: Any) -> None:
        thing._load(state[3])

    def build(self, values: list[Any], source: Source) -> Any:
        (width, height), cell_size, position, dump = map(source.value, values)
        cells = np.frombuffer(dump[0], np.uint8).reshape(height, width)
        grid = Grid(cells, cell_size=cell_size, position=position)
        grid._load(dump)
        return grid
