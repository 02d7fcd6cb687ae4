"""Tiled's terrain sets (Wang sets): which terrain each tile has on its corners and edges."""

from collections.abc import Container, Iterator
from functools import cached_property
from itertools import product

from glengine.maps.tile_table import MAX_TILE_ID
from glengine.maps.xml_tree import Element

# The edges and corners of a cell, clockwise from the top, in the order of Tiled's Wang ids.
POINTS = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
POINT_NAMES = (
    "top", "top right", "right", "bottom right", "bottom", "bottom left", "left", "top left",
)  # fmt: skip
EDGES, CORNERS = (0, 2, 4, 6), (1, 3, 5, 7)
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 4, 2, 1  # a cell's flags, shifted down
FLAG_SHIFT = 29
MAX_TERRAINS = 255

WangId = tuple[int, ...]  # a terrain for each of POINTS, counted from 1. 0 is none.
EMPTY: WangId = (0,) * 8


def flipped(wang_id: WangId, flags: int) -> WangId:
    moved = [0] * 8
    for (x, y), terrain in zip(POINTS, wang_id, strict=True):
        x, y = (y, x) if flags & FLIP_DIAGONAL else (x, y)
        moved[POINTS.index((-x if flags & FLIP_X else x, -y if flags & FLIP_Y else y))] = terrain
    return tuple(moved)


class TerrainSet:
    """A <wangset>, or the older <terraintypes>. A fault in it raises only when it is used.

    `span` is its tileset's part of the map's ids, and `known` the ids that have a picture.
    """

    def __init__(
        self, element: Element, tileset: Element, span: range, known: Container[int]
    ) -> None:
        self._element, self._tileset, self.span, self._known = element, tileset, span, known
        self.name = element.text("name", tileset.text("name", ""))
        listed = element.all("wangcolor" if element.tag == "wangset" else "terrain")
        self.terrains: list[str | None] = [None, *(each.text("name", "") for each in listed)]
        self._distances: dict[int, dict[int, int]] = {}

    @cached_property
    def wang_ids(self) -> dict[int, WangId]:
        """By tile id."""
        if len(self.terrains) > MAX_TERRAINS + 1:
            raise self._element.error(f'terrain set "{self.name}" has over {MAX_TERRAINS} terrains')
        kept = {"corner": CORNERS, "edge": EDGES}.get(self._element.text("type", ""), range(8))
        found = {}
        for number, given in self._read_tiles():
            tile = self.span.start + number
            wang_id = tuple(terrain * (point in kept) for point, terrain in enumerate(given))
            if any(wang_id) and tile in self.span and tile in self._known:
                found[tile] = wang_id
        return found

    @cached_property
    def points(self) -> tuple[int, ...]:
        """Those that its tiles use: the edges, the corners or both."""
        used = {n % 2 for wang_id in self.wang_ids.values() for n in range(8) if wang_id[n]}
        return tuple(n for n in range(8) if n % 2 in (used or (1,)))

    @cached_property
    def variants(self) -> dict[WangId, list[tuple[int, int]]]:
        """What a cell can hold to show a Wang id, each with its probability in millionths."""
        weights = {
            self.span.start + tile.whole("id", 0, MAX_TILE_ID): tile.number("probability", 1)
            for tile in self._tileset.all("tile")
        }
        rules = self._tileset.first("transformations") or self._element
        across, down, turns, prefers_plain = (
            bool(rules.number(name, 0))
            for name in ("hflip", "vflip", "rotate", "preferuntransformed")
        )
        allowed = [x | y for x in (0, FLIP_X)[: 1 + across] for y in (0, FLIP_Y)[: 1 + down]]
        if turns:
            quarters = [0, FLIP_DIAGONAL | FLIP_X, FLIP_X | FLIP_Y, FLIP_DIAGONAL | FLIP_Y]
            allowed = list(range(8)) if across or down else quarters
        plain = set(self.wang_ids.values()) if prefers_plain else set()
        found = {EMPTY: [(0, 1)]}
        for flags, (tile, wang_id) in product(allowed, sorted(self.wang_ids.items())):
            shown = flipped(wang_id, flags)
            if not (flags and shown in plain):
                weight = max(round(weights.get(tile, 1) * 1e6), 0)
                found.setdefault(shown, []).append((tile | flags << FLAG_SHIFT, weight))
        return found

    @cached_property
    def masks(self) -> list[dict[int, int]]:
        """For each point and terrain, a bit for each Wang id in `variants` that has it there."""
        masks: list[dict[int, int]] = [{} for _ in POINTS]
        for number, wang_id in enumerate(self.variants):
            for at_point, terrain in zip(masks, wang_id, strict=True):
                at_point[terrain] = at_point.get(terrain, 0) | 1 << number
        return masks

    def distances(self, start: int) -> dict[int, int]:
        """How many transitions lead from a terrain to each one that it can reach."""
        if start not in self._distances:
            found, queue = {start: 0}, [start]
            for terrain in queue:
                for other in sorted(self._borders[terrain] - found.keys()):
                    found[other] = found[terrain] + 1
                    queue.append(other)
            self._distances[start] = found
        return self._distances[start]

    def describe(self, wang_id: WangId) -> str:
        names = ((self.terrains[wang_id[n]], POINT_NAMES[n]) for n in self.points)
        return ", ".join(f"{name!r} at the {point}" for name, point in names)

    @cached_property
    def _borders(self) -> list[set[int]]:
        """For each terrain, those that share a tile with it."""
        borders = [set[int]() for _ in self.terrains]
        for wang_id in self.wang_ids.values():
            together = {wang_id[n] for n in self.points}
            for terrain in together:
                borders[terrain] |= together
        return borders

    def _read_tiles(self) -> Iterator[tuple[int, WangId]]:
        if self._element.tag == "wangset":
            for tile in self._element.all("wangtile"):
                yield tile.whole("tileid", 0, MAX_TILE_ID), self._read_list(tile, "wangid", 8, 0)
            return
        for tile in self._tileset.all("tile"):
            if "terrain" in tile.attributes:
                top_left, top_right, low_left, low_right = self._read_list(tile, "terrain", 4, -1)
                wang_id = 0, top_right, 0, low_right, 0, low_left, 0, top_left
                yield tile.whole("id", 0, MAX_TILE_ID), wang_id

    def _read_list(self, tile: Element, name: str, count: int, none: int) -> tuple[int, ...]:
        text = tile.text(name)
        try:
            terrains = tuple(int(part or none) - none for part in text.split(","))
        except ValueError:
            terrains = ()
        if len(terrains) != count or not all(0 <= each < len(self.terrains) for each in terrains):
            raise tile.error(
                f'terrain set "{self.name}": {name} must be {count} numbers from {none} to '
                f"{none + len(self.terrains) - 1}, not {text!r:.60}"
            )
        return terrains


def read_terrain_sets(tileset: Element, span: range, known: Container[int]) -> list[TerrainSet]:
    elements = [each for group in tileset.all("wangsets") for each in group.all("wangset")]
    elements += tileset.all("terraintypes")
    return [TerrainSet(element, tileset, span, known) for element in elements]
