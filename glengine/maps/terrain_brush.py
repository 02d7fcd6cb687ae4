"""Auto-tiling: paints a cell with a terrain, and fits the cells around it."""

from collections.abc import Iterator
from itertools import product

from glengine.errors import suggestion
from glengine.maps.orientation import GridLayout
from glengine.maps.terrain_set import (
    EMPTY,
    FLAG_SHIFT,
    POINTS,
    TerrainSet,
    WangId,
    flipped,
)
from glengine.maps.terrain_solver import Cell, TerrainSolver
from glengine.maps.tile_data import ID_BITS, TileData

MAX_REACH = 5  # cells from the painted one
# For each point of a cell: the steps to the cells that share it, and which point it is of theirs.
SHARED = [
    [
        (i, j, POINTS.index((x - 2 * i, y - 2 * j)))
        for i, j in product(sorted({0, x}), sorted({0, y}))
    ]
    for x, y in POINTS
]


def terrain_at(data: TileData, cell: Cell, set_name: str | None) -> str | None:
    for terrain_set in _sets_named(data, set_name):
        if found := [terrain for terrain in _wang_id(data, terrain_set, cell) or () if terrain]:
            return terrain_set.terrains[max(sorted(found), key=found.count)]
    return None


def paint_terrain(data: TileData, cell: Cell, terrain: str | None, set_name: str | None) -> None:
    if not (terrain is None or isinstance(terrain, str)):
        raise TypeError(f"terrain must be a name, or None to erase, not {terrain!r:.60}")
    listed = _sets_named(data, set_name)
    sets = [each for each in listed if terrain in each.terrains]
    if not sets:
        names = [name for each in listed for name in each.terrains if name]
        hint = suggestion(terrain, names) if terrain and names else ""
        raise ValueError(
            f"there is no terrain {terrain!r}{hint}"
            if listed
            else "this layer's tileset has no terrain sets: make one in Tiled"
        )
    around = [cell] if terrain is None else [cell, *_neighbours(data, cell)]
    in_use = (each for at in around for each in sets if any(_wang_id(data, each, at) or ()))
    chosen = next(in_use, None if terrain is None else sets[0])
    if chosen is None:
        changes = {cell: 0}
    else:
        changes = Stroke(data, chosen, cell, chosen.terrains.index(terrain)).plan()
    for (x, y), value in changes.items():
        if data.cells[y, x] != value:
            data.editable()[y, x] = value


class Stroke:
    """Works out what one call changes, without changing anything."""

    def __init__(self, data: TileData, terrain_set: TerrainSet, start: Cell, terrain: int) -> None:
        self._data, self._set, self._start, self._terrain = data, terrain_set, start, terrain
        self._fills_empty = 0 in terrain_set.distances(terrain)
        self._painted: dict[Cell, list[int]] = {}  # the points that the brush covers
        for point in terrain_set.points:
            for cell, theirs in self._sharing(start, point):
                self._painted.setdefault(cell, []).append(theirs)

    def plan(self) -> dict[Cell, int]:
        """The new values of cells. Raises ValueError if one has no tile."""
        variants = self._set.variants
        new = {cell: self._wanted(cell) for cell in self._painted}
        if unfit := [cell for cell, wang_id in new.items() if wang_id not in variants]:
            missing = [cell for cell in unfit if self._is_missing(new[cell])]
            tries = () if missing else map(self._search, range(1, MAX_REACH + 1))
            if (found := next(filter(None, tries), None)) is None:
                cell = (missing or unfit)[0]
                raise ValueError(
                    f'terrain set "{self._set.name}" has no tile for cell {cell}, which needs '
                    f"{self._set.describe(new[cell])}: mark such a tile in Tiled"
                )
            new = found
        return {
            at: _choose(variants[each], at) for at, each in new.items() if each != self._old(at)
        }

    def _old(self, cell: Cell) -> WangId | None:
        """None for a cell that takes no part."""
        if not _is_inside(self._data, cell):
            return None
        old = _wang_id(self._data, self._set, cell)
        if cell == self._start:
            return old or EMPTY
        return None if old == EMPTY and not self._fills_empty else old

    def _wanted(self, cell: Cell) -> WangId:
        painted, old = self._painted.get(cell, ()), self._old(cell) or EMPTY
        return tuple(self._terrain if n in painted else each for n, each in enumerate(old))

    def _sharing(self, cell: Cell, point: int) -> Iterator[tuple[Cell, int]]:
        for across, down, theirs in SHARED[point]:
            if self._old(other := _step(self._data.layout, cell, across, down)):
                yield other, theirs

    def _is_missing(self, wang_id: WangId) -> bool:
        """Whether the set ought to have this tile, since it is between two terrains that meet."""
        points = self._set.points
        present = sorted({wang_id[n] for n in points})
        if len(present) > 2 or self._set.distances(present[0]).get(present[-1]) not in (0, 1):
            return False
        if wang_id[1] == wang_id[5] != wang_id[3] == wang_id[7]:
            return False  # few sets have tiles for two opposite corners
        # A mixed set's edges may give way: a blob set has no corner without its two edges.
        return len(points) < 8 or all(each[1::2] != wang_id[1::2] for each in self._set.variants)

    def _search(self, reach: int) -> dict[Cell, WangId] | None:
        """Wang ids that fit together, for the cells within `reach` steps. The outer ones stay."""
        steps = product(range(-reach, reach + 1), repeat=2)
        inwards = sorted(steps, key=lambda step: -(step[0] ** 2 + step[1] ** 2))
        cells = (_step(self._data.layout, self._start, *step) for step in inwards)
        wanted = {
            cell: self._wanted(cell)
            for cell in cells
            if cell in self._painted or self._old(cell) in self._set.variants
        }
        solver = TerrainSolver(self._set, wanted)
        for cell, point in product(wanted, self._set.points):
            if point in self._painted.get(cell, ()):
                solver.pin(cell, point)
            for other, theirs in self._sharing(cell, point):
                if other not in wanted:
                    solver.pin(cell, point)
                elif other != cell and wanted[other][theirs] == wanted[cell][point]:
                    solver.link(cell, point, other, theirs)
        return solver.solve()


def _sets_named(data: TileData, name: str | None) -> list[TerrainSet]:
    sets = data.table.terrain_sets
    if name is None:
        return sets
    if not (named := [each for each in sets if each.name == name]):
        hint = suggestion(name, [each.name for each in sets])
        raise ValueError(f"there is no terrain set {name!r}{hint}")
    return named


def _wang_id(data: TileData, terrain_set: TerrainSet, cell: Cell) -> WangId | None:
    """None if the cell's tile is not in that set."""
    value = data.cells.item(cell[1], cell[0])
    tile, flags = value & ID_BITS, value >> FLAG_SHIFT
    if tile not in data.table.ids:
        return EMPTY
    found = terrain_set.wang_ids.get(tile) if tile in terrain_set.span else None
    return flipped(found, flags) if found and flags else found


def _is_inside(data: TileData, cell: Cell) -> bool:
    rows, columns = data.cells.shape
    return bool(0 <= cell[0] < columns and 0 <= cell[1] < rows)


def _neighbours(data: TileData, cell: Cell) -> Iterator[Cell]:
    around = (_step(data.layout, cell, *step) for step in POINTS)
    return (other for other in around if _is_inside(data, other))


def _step(layout: GridLayout, cell: Cell, across: int, down: int) -> Cell:
    """A staggered map's neighbours lie as an isometric one's do: `across` is down to the right."""
    x, y = cell
    if not layout.is_staggered:
        return x + across, y + down
    right, lower = across - down, across + down  # in half cells
    if layout.staggers_x:
        return x + right, (2 * y + (x % 2 != layout.staggers_even) + lower) // 2
    return (2 * x + (y % 2 != layout.staggers_even) + right) // 2, y + lower


def _choose(variants: list[tuple[int, int]], cell: Cell) -> int:
    """One of them by its weight, always the same for a cell."""
    bits = (cell[0] << 32 | cell[1]) + 0x9E3779B97F4A7C15
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        bits %= 1 << 64
        bits = (bits ^ bits >> shift) * factor
    left = bits % (1 << 64) * sum(weight for _, weight in variants) >> 64
    for value, weight in variants:
        if (left := left - weight) < 0:
            return value
    return variants[0][0]
