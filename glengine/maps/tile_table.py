"""Everything that is known of each tile id: its image, shape, properties and animation."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from glengine._ext.geometry.compound import CompoundShape
from glengine._lazy import np
from glengine.assets.image import Image
from glengine.geometry.shapes import Shape, check_shape, native_shape

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glengine.maps.terrain_set import TerrainSet

MAX_TILE_ID = (1 << 20) - 1


def lookup_table(ids: Iterable[int]) -> NDArray[np.bool_]:
    """True at each id, and False at least once after the last."""
    listed = np.fromiter(ids, np.intp)
    table = np.zeros(listed.max(initial=0) + 2, bool)
    table[listed] = True
    return table


@dataclass(frozen=True)
class TileSheet:
    """Tiles in rows across one image."""

    image: Image
    tile_size: tuple[int, int]
    margin: int = 0
    spacing: int = 0

    def fit(self, axis: int) -> int:
        room = self.image.size[axis] - self.margin + self.spacing
        return max(room // (self.tile_size[axis] + self.spacing), 0)

    def __len__(self) -> int:
        return self.fit(0) * self.fit(1)

    def cut(self, number: int) -> Image:
        row, column = divmod(number, self.fit(0))
        width, height = self.tile_size
        x = self.margin + column * (width + self.spacing)
        y = self.margin + row * (height + self.spacing)
        return self.image.crop(x, y, width, height)


@dataclass(frozen=True)
class TileRange:
    """Tiles numbered from `first_id`: a sheet's, or separate images by their own number."""

    first_id: int
    sheet: TileSheet | None = None
    images: Mapping[int, Image] = field(default_factory=dict)
    offset: tuple[int, int] = (0, 0)
    fills_cell: bool = False  # its tiles are drawn at the size of a cell
    keeps_aspect: bool = False

    def fit(self, size: tuple[int, int], box: Iterable[float]) -> tuple[float, float]:
        """The size at which a tile is drawn in a box."""
        width, height = box
        scale = min(width / size[0], height / size[1])
        return (size[0] * scale, size[1] * scale) if self.keeps_aspect else (width, height)

    def numbers(self) -> Iterable[int]:
        return self.images if self.sheet is None else range(len(self.sheet))

    def size_of(self, number: int) -> tuple[int, int]:
        return self.images[number].size if self.sheet is None else self.sheet.tile_size


class TileTable:
    """What is behind a Tileset. A map's tilesets make one table, under the map's own ids."""

    def __init__(self, tile_size: tuple[int, int], ranges: list[TileRange]) -> None:
        self.tile_size = tile_size
        self.ranges = sorted(ranges, key=lambda tile_range: tile_range.first_id)
        self._first_ids = [tile_range.first_id for tile_range in self.ranges]
        self.ids = frozenset(
            tile_range.first_id + number
            for tile_range, end in zip(
                self.ranges, [*self._first_ids[1:], MAX_TILE_ID + 1], strict=False
            )
            for number in tile_range.numbers()
            if tile_range.first_id + number < end
        )
        self.allowed = lookup_table(self.ids | {0})  # what a cell may hold
        self.last_id = max(self.ids, default=0)
        # The most pixels that a tile is drawn beyond its cell.
        self.overhang = max((self._overhang_of(tile_range) for tile_range in ranges), default=0)
        self.properties: dict[int, Mapping[str, Any]] = {}
        self.terrain_sets: list[TerrainSet] = []
        # Each shape comes with the size and the offset of its tile.
        self.shapes: dict[int, tuple[CompoundShape, tuple[int, int], tuple[int, int]]] = {}
        self._images: dict[int, Image] = {}
        self._animations: dict[int, tuple[list[int], list[float]]] = {}  # frames, and their ends
        self._frames, self._frames_time = np.zeros(0, np.uint32), -1.0

    def set_shape(self, tile: int, shape: Shape) -> None:
        tile_range = self._range_of(tile)
        compound = native_shape(check_shape(shape, f"the shape of tile {tile}"))
        self.shapes[int(tile)] = (
            compound,
            tile_range.size_of(tile - tile_range.first_id),
            tile_range.offset,
        )

    def set_animation(self, tile: int, frames: list[tuple[int, float]]) -> None:
        if sum(seconds for _, seconds in frames):
            ends = list(accumulate(seconds for _, seconds in frames))
            self._animations[tile] = [shown for shown, _ in frames], ends

    def image(self, tile: int) -> Image:
        if tile not in self._images:
            tile_range = self._range_of(tile)
            number = tile - tile_range.first_id
            self._images[tile] = (
                tile_range.sheet.cut(number) if tile_range.sheet else tile_range.images[number]
            )
        return self._images[tile]

    def frames_at(self, time: float) -> NDArray[np.uint32]:
        """The id that each tile shows at that time, up to the last animated tile."""
        if self._animations and time != self._frames_time:
            if not len(self._frames):
                self._frames = np.arange(max(self._animations) + 1, dtype=np.uint32)
            for tile, (shown, ends) in self._animations.items():
                self._frames[tile] = shown[bisect_right(ends, (time + 1e-9) % ends[-1])]
            self._frames_time = time
        return self._frames

    def draw_box(self, tile: int) -> tuple[float, float, float, float]:
        """How far a tile is shifted, and the size that it is drawn at."""
        tile_range = self._range_of(tile)
        size, (x, y) = tile_range.size_of(tile - tile_range.first_id), tile_range.offset
        box = self.tile_size if tile_range.fills_cell else size
        width, height = tile_range.fit(size, box)
        x, y = x * width / size[0], y * height / size[1]  # type: ignore[assignment]
        return x + (box[0] - width) / 2, y - (box[1] - height) / 2, width, height

    def no_such_tile(self, tile: object) -> str:
        return f"there is no tile {tile}: the last id in the tileset is {self.last_id}"

    def _range_of(self, tile: int) -> TileRange:
        return self.ranges[bisect_right(self._first_ids, tile) - 1]

    def _overhang_of(self, tile_range: TileRange) -> int:
        sizes = (
            [tile_range.sheet.tile_size]
            if tile_range.sheet
            else [im.size for im in tile_range.images.values()]
        )
        sizes = [self.tile_size] if tile_range.fills_cell else sizes
        longest = max(map(max, sizes), default=0)  # either side, since a tile can be turned
        return max(longest - min(self.tile_size), 0) + max(map(abs, tile_range.offset))
