"""A grid of cells for pathfinding."""

from collections.abc import Callable, Sequence
from operator import index
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.files import PathLike, find_file
from glengine._core.kinds import Kind, Missing, Source, Untracked, expect, expect_number, kind_for
from glengine._core.profiling import phase
from glengine._ext.ai.nav_grid import MAX_CELLS
from glengine._ext.vec2 import Vec2, finite_factors, finite_vector, non_negative_number
from glengine.ai.cell_layout import CellLayout, tiles_from
from glengine.ai.field_of_view import Viewers, field_of_view
from glengine.ai.grid_file import read_grid
from glengine.ai.layer_mirror import SKIP_CELL, SKIP_COST, Seen, costs_of, is_walkable
from glengine.ai.path_evolution import evolve_cells
from glengine.ai.paths import FlowField, Path, path_between
from glengine.ai.terrain import Dump, Terrain
from glengine.geometry.cells import Cell, cell_at, center_of
from glengine.geometry.types import VecLike
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_layer import TileLayer, data_of

Block = tuple[slice, int | slice] | tuple[int, slice]

MIN_COST, MAX_COST = 1e-6, 1e9


class Grid:
    """A pathfinding grid of walkable and blocked cells, from a 2D bool array [y, x]. It is copied.

    `costs` gives the cost of entering each cell. `cell_size` and `position` place the grid in
    the world. Cells are (x, y), and `grid[x, y]` reads or changes one, or a block of them if it
    has slices. A diagonal step never cuts a corner.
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
        size = finite_factors(cell_size, "cell_size")
        if min(size) < 1e-6:
            raise ValueError(f"cell_size must be greater than 0, not {cell_size!r}")
        layout = CellLayout((cells.shape[1], cells.shape[0]), size)
        self._terrain = Terrain(layout, cells, finite_vector(position, "position"))
        if costs is not None:
            self._terrain.set_all_costs(_checked_costs(costs, cells))

    @staticmethod
    def load(path: PathLike, **options: Any) -> "Grid":
        """Read a Moving AI `.map` file, in which `.`, `G` and `S` are walkable. Raises FileError.

        A relative path is looked for beside the calling file, then in the working directory.
        """
        return Grid(read_grid(find_file(path)), **options)

    @staticmethod
    def from_layer(layer: TileLayer, *, costs: dict[int, float] | None = None) -> "Grid":
        """A grid that follows a tile layer, with its solid tiles blocked. `costs` goes by tile id.

        It has the layer's orientation and position, and changes when the layer's tiles do. A cell
        that you set on the grid itself stays so until its tile next changes.
        """
        if not isinstance(layer, TileLayer):
            raise TypeError(
                f"from_layer needs a ge.TileLayer, such as map.layers[name], not {layer!r:.60}"
            )
        tiles, costs = data_of(layer), dict(costs or {})
        walkable = _as_table(is_walkable(tiles.cells, tiles.solid), "a layer")
        grid = _grid_of(Terrain(_layout_of(layer), walkable, layer.position))
        if costs:
            grid._terrain.set_all_costs(_checked_costs(costs_of(tiles.cells, costs), walkable))
        grid._terrain.follow(layer, _usable_costs(costs))
        return grid

    @property
    def size(self) -> tuple[int, int]:
        """(width, height), in cells."""
        return self._terrain.layout.size

    @property
    def cell_size(self) -> Vec2:
        return self._terrain.layout.cell_size

    @property
    def position(self) -> Vec2:
        return self._terrain.position

    @property
    def walkable(self) -> NDArray[np.bool_]:
        """A read-only copy of the cells [y, x]."""
        self._terrain.sync()
        return self._terrain.layout.gather(self._terrain.nav_grid.walkable())

    @overload
    def __getitem__(self, cell: Cell) -> bool: ...
    @overload
    def __getitem__(self, cell: Block) -> NDArray[np.bool_]: ...
    def __getitem__(self, cell: Cell | Block) -> bool | NDArray[np.bool_]:
        terrain = self._terrain
        if _is_block(cell):
            us, vs = terrain.layout.to_native(*self._cells_in(cell))
            return terrain.nav_grid.are_open(us, vs)
        return terrain.nav_grid.is_open(*self._one_cell(cell))

    def __setitem__(self, cell: Cell | Block, walkable: ArrayLike) -> None:
        terrain = self._terrain
        if not _is_block(cell):
            terrain.nav_grid.set_open(*self._one_cell(cell), walkable)
            return
        xs, ys = self._cells_in(cell)
        values = _for_block(walkable, xs, "walkable")
        if values.dtype.kind not in "biu":
            raise TypeError(f"walkable must hold True and False, not {values.dtype}")
        if xs.size:
            terrain.nav_grid.set_cells(*terrain.layout.scatter(xs, ys, values != 0, SKIP_CELL))

    def set_cost(self, cell: Cell | Block, cost: float | ArrayLike) -> None:
        """Change the cost of entering a cell, or a block such as `np.s_[2:6, 3:7]`.

        From then on the grid is searched with A*.
        """
        terrain = self._terrain
        if not _is_block(cell):
            if not MIN_COST <= cost <= MAX_COST:  # type: ignore[operator]
                raise _bad_cost(cell, cost)
            terrain.nav_grid.set_costs(*self._one_cell(cell), 1, np.array([cost], np.float64))
            return
        xs, ys = self._cells_in(cell)
        costs = _for_block(cost, xs, "cost").astype(np.float64)
        for bad in np.flatnonzero(~((costs >= MIN_COST) & (costs <= MAX_COST)))[:1]:
            raise _bad_cost((int(xs.flat[bad]), int(ys.flat[bad])), costs.flat[bad])
        if xs.size:
            terrain.nav_grid.set_costs(*terrain.layout.scatter(xs, ys, costs, SKIP_COST))

    def cell_at(self, point: VecLike) -> Cell | None:
        """The cell at a point in the world, or None outside the grid."""
        layout, position = self._terrain.layout, self._terrain.position
        if layout.tiles is None:
            return cell_at(point, position, layout.cell_size, layout.size)
        x, y = layout.tiles.cell_at(finite_vector(point, "point") - position)
        return (x, y) if 0 <= x < layout.size[0] and 0 <= y < layout.size[1] else None

    def center_of(self, cell: Cell) -> Vec2:
        """The centre of a cell, in the world."""
        layout, position = self._terrain.layout, self._terrain.position
        if layout.tiles is None:
            return center_of(cell, position, layout.cell_size)
        x, y = finite_vector(cell, "cell")
        return position + layout.tiles.center_of(x, y)  # type: ignore[arg-type]

    @phase("AI")
    def find_path(
        self,
        start: Cell,
        goal: Cell,
        *,
        diagonal: bool = True,
        radius: float = 0,
        nearest: bool = False,
    ) -> Path | None:
        """A cheapest path, or None at once if there is none, or either end is blocked.

        It leaves room for an agent that reaches `radius` pixels each way. With `nearest`, a goal
        that cannot be reached gives way to the nearest cell that can, and so does a blocked start.
        """
        terrain, radius = self._terrain, non_negative_number(radius, "radius")
        wanted = *terrain.native(start, "start"), *terrain.native(goal, "goal")
        terrain.sync()
        clearance, search = terrain.search(radius)
        ends = clearance.ends(*wanted, nearest) if radius or nearest else wanted
        nodes: Any = None if ends is None else search.find(*ends, diagonal)
        if nodes is None:
            return None
        return path_between(self, np.frombuffer(nodes, np.int32).reshape(-1, 2), wanted, radius)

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
        terrain = self._terrain
        ends = *terrain.native(start, "start"), *terrain.native(goal, "goal")
        terrain.sync()
        cells = evolve_cells(
            terrain.nav_grid,
            ends,
            cost=cost and (lambda route: cost(terrain.layout.cells_of(route))),
            plain=plain,
            selection=selection,
            budget=(population, generations),
            genes=genes,
            seed=seed,
        )
        return None if cells is None else Path(self, np.frombuffer(cells, np.int32).reshape(-1, 2))

    @phase("AI")
    def flow_field(
        self,
        goal: Cell | Sequence[Cell],
        *,
        diagonal: bool = True,
        radius: float = 0,
        nearest: bool = False,
    ) -> FlowField:
        """A flow field that leads from every cell to a goal, or to the nearest of several.

        It leaves room for agents that reach `radius` pixels each way. With `nearest`, those who
        cannot get to a goal are led as near to one as they can get.
        """
        return FlowField(self, goal, diagonal, radius=radius, nearest=nearest)

    def line_of_sight(self, start: Cell, end: Cell) -> bool:
        """Whether every cell that the line between two cells' centres touches is walkable."""
        terrain, layout = self._terrain, self._terrain.layout
        start, end = terrain.check(start, "start"), terrain.check(end, "end")
        terrain.sync_between(start, end)
        cells = terrain.lattice if layout.is_hexagonal else terrain.nav_grid
        return cells.line_of_sight(*layout.to_native(*start), *layout.to_native(*end))

    @phase("AI")
    def field_of_view(self, viewers: Viewers, radius: ArrayLike) -> NDArray[np.bool_]:
        """The cells that any of the viewers can see, as a new bool array [y, x].

        `viewers` is a cell, an entity, a list of either, an (n, 2) array of cells or a group.
        `radius` is in cells: one number, or one for each viewer. Blocked cells are seen, and hide
        what is behind them. A cell outside the grid raises ValueError, and an entity there
        sees nothing.
        """
        return field_of_view(self._terrain, viewers, radius)

    def _one_cell(self, cell: Any) -> Cell:
        """Native, and up to date."""
        terrain = self._terrain
        cell = terrain.check(cell, "cell")
        terrain.sync_between(cell, cell)
        return terrain.layout.to_native(*cell)

    def _cells_in(self, block: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """The x and the y of each, as arrays [y, x], which are up to date."""
        self._terrain.check([0 if type(each) is slice else each for each in block], "cell")
        xs, ys = (
            np.arange(*each.indices(length)) if type(each) is slice else np.array(index(each))
            for each, length in zip(block, self.size, strict=True)
        )
        if xs.size and ys.size and self._terrain.mirror is not None:
            first, last = (int(xs.min()), int(ys.min())), (int(xs.max()), int(ys.max()))
            self._terrain.sync_between(first, last)
        blank = np.zeros(ys.shape + xs.shape, np.int32)
        return blank + xs, (blank.T + ys).T


def terrain_of(grid: Grid) -> Terrain:
    return grid._terrain


def _grid_of(terrain: Terrain) -> Grid:
    grid = Grid.__new__(Grid)
    grid._terrain = terrain
    return grid


def _layout_of(layer: TileLayer) -> CellLayout:
    tiles: GridLayout = data_of(layer).layout
    rows, columns = data_of(layer).cells.shape
    is_plain = tiles.orientation == "orthogonal"
    return CellLayout((columns, rows), Vec2(*tiles.size), None if is_plain else tiles)


def _is_block(cell: Any) -> bool:
    return type(cell) is tuple and len(cell) == 2 and slice in (type(cell[0]), type(cell[1]))


def _for_block(values: Any, xs: NDArray[Any], name: str) -> NDArray[Any]:
    given = np.asarray(values)
    if given.shape not in ((), xs.shape):
        raise ValueError(
            f"{name} must be one value, or an array [y, x] of shape {xs.shape}, not {given.shape}"
        )
    return given if given.shape else np.full(xs.shape, given)


def _checked_costs(costs: ArrayLike, walkable: NDArray[Any]) -> NDArray[np.float64]:
    table = _as_table(costs, "costs").astype(np.float64, order="C")
    if table.shape != walkable.shape:
        raise ValueError(f"costs has shape {table.shape}, but walkable has {walkable.shape}")
    bad = ~((table >= MIN_COST) & (table <= MAX_COST))
    for y, x in np.argwhere(bad & (walkable != 0))[:1]:
        raise _bad_cost((int(x), int(y)), table[y, x])
    table[bad] = table[~bad].max(initial=1)  # a wall may have any cost, such as infinity
    return table


def _usable_costs(costs: dict[Any, Any]) -> dict[int, float]:
    """A tile that is solid or absent at first can have any cost, and may be walked on later."""
    numbers = {
        int(tile): float(np.float64(costs[tile]))
        for tile in costs
        if isinstance(tile, int | float | np.number)
    }
    return {tile: max(x, MIN_COST) if x <= MAX_COST else MAX_COST for tile, x in numbers.items()}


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


def _bad_cost(cell: object, cost: object) -> ValueError:
    return ValueError(f"the cost of {cell} must be from {MIN_COST:g} to {MAX_COST:g}, not {cost}")


class GridState(NamedTuple):
    terrain: Terrain
    position: Vec2
    dump: Dump
    seen: Seen | None


@kind_for(Grid)
class GridKind(Kind):
    name = "grid"

    def read(self, thing: Grid) -> GridState:
        terrain = thing._terrain
        seen = None if terrain.mirror is None else terrain.mirror.save()
        return GridState(terrain, terrain.position, terrain.dump(), seen)

    def write(self, thing: Grid, state: GridState) -> None:
        terrain = thing._terrain
        terrain.load(state.dump)
        if terrain.mirror is not None and state.seen is not None:
            terrain.mirror.restore(state.seen)

    def plain(self, state: GridState) -> tuple[Any, ...]:
        layout = state.terrain.layout
        values = layout.size, layout.cell_size, state.position, state.dump
        return values if layout.tiles is None else (*values, layout.describe())

    def unhashed(self, state: GridState) -> tuple[Any, ...]:
        """Its layer, so that the checksums of games from before grids followed theirs hold."""
        if (mirror := state.terrain.mirror) is None:
            return ()
        link = Untracked(mirror.layer), tuple(mirror.costs.items())
        return link if state.terrain.layout.tiles is not None else (None, *link)

    def build(self, values: list[Any], source: Source) -> Any:
        size, cell_size, position, dump, *tiles = map(source.value, values[:5])
        width, height = (expect_number(expect(int, each), 1, MAX_CELLS) for each in size)
        if tiles in ([], [None]):
            cells = np.frombuffer(dump[0], np.uint8).reshape(height, width)
            grid = Grid(cells, cell_size=cell_size, position=position)
        else:
            layout = CellLayout((width, height), expect(Vec2, cell_size), tiles_from(*tiles))
            native = np.frombuffer(dump[0], np.uint8).reshape(layout.native_size[::-1])
            if np.count_nonzero(cells := layout.gather(native)) != np.count_nonzero(native):
                raise ValueError("a grid has a walkable cell outside itself")
            grid = _grid_of(Terrain(layout, cells, finite_vector(position, "position")))
        grid._terrain.load(dump)
        if len(values) > 5:
            self._link(grid._terrain, values[5:], source)
        return grid

    def _link(self, terrain: Terrain, values: list[Any], source: Source) -> None:
        try:
            layer, costs = map(source.value, values)
        except Missing:  # a layer that was in no world or scene: the grid keeps the cells it had
            return
        if layer is None:
            return
        layout, own = _layout_of(expect(TileLayer, layer)), terrain.layout
        if (layout.size, layout.cell_size, layout.tiles) != (own.size, own.cell_size, own.tiles):
            raise ValueError(f"a grid is not of the layer {layer.name!r}")
        checked = {
            expect(int, tile): expect_number(cost, MIN_COST, MAX_COST) for tile, cost in costs
        }
        source.on_commit(lambda: terrain.follow(layer, checked))
