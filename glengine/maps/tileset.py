"""The pictures that a tile layer's numbers stand for."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._core.files import PathLike
from glengine._core.validation import whole_number, whole_size
from glengine._ext.geometry.compound import CompoundShape
from glengine.assets.image import MAX_DRAWN_SIDE, Image, as_image
from glengine.geometry.shapes import Shape, check_shape

MAX_TILE_ID = (1 << 20) - 1


def lookup_table(ids: Iterable[int]) -> NDArray[np.bool_]:
    """True at each id, and False at least once after the last."""
    listed = np.fromiter(ids, np.intp)
    table = np.zeros(listed.max(initial=0) + 2, bool)
    table[listed] = True
    return table


@dataclass(frozen=True)
class Sheet:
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
class Run:
    """Tiles numbered from `first_id`: a sheet's, or separate images by their own number."""

    first_id: int
    sheet: Sheet | None = None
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


class Tileset:
    """An image cut into tiles of `tile_size`, numbered from 1, row by row. Id 0 is no tile.

    `margin` is the border around the image and `spacing` the gap between tiles, in pixels. A
    relative file name is looked for beside the calling file, then in the working directory.
    `shapes` gives ids a shape to collide with, about the tile's centre, in place of its square.
    """

    def __init__(
        self,
        image: PathLike | Image,
        tile_size: tuple[int, int],
        *,
        margin: int = 0,
        spacing: int = 0,
        shapes: Mapping[int, Shape] | None = None,
    ) -> None:
        image = as_image(image)
        size = whole_size(tile_size, "tile_size", MAX_DRAWN_SIDE)
        sheet = Sheet(image, size, whole_number(margin, "margin"), whole_number(spacing, "spacing"))
        if not 0 < len(sheet) <= MAX_TILE_ID:
            raise ValueError(
                f"{image!r} holds {len(sheet):,} tiles of {size[0]} by {size[1]} px, "
                f"and a tileset needs from 1 to {MAX_TILE_ID:,}"
            )
        self._set_up(size, [Run(1, sheet)])
        self._set_shapes(shapes or {})

    @classmethod
    def _from_runs(
        cls, tile_size: tuple[int, int], runs: list[Run], shapes: Mapping[int, Shape]
    ) -> "Tileset":
        """All the tilesets of a map as one, under the map's own ids."""
        tileset = cls.__new__(cls)
        tileset._set_up(tile_size, runs)
        tileset._set_shapes({tile: shapes[tile] for tile in shapes if tile in tileset})
        return tileset

    def _set_up(self, tile_size: tuple[int, int], runs: list[Run]) -> None:
        self._tile_size = tile_size
        self._runs = sorted(runs, key=lambda run: run.first_id)
        self._first_ids = [run.first_id for run in self._runs]
        self._cut: dict[int, Image] = {}
        self._properties: dict[int, Mapping[str, Any]] = {}
        self._animations: dict[int, tuple[list[int], list[float]]] = {}  # frames, and their ends
        self._frames, self._frames_time = np.zeros(0, np.uint32), -1.0
        self._ids = frozenset(
            run.first_id + number
            for run, end in zip(self._runs, [*self._first_ids[1:], MAX_TILE_ID + 1], strict=False)
            for number in run.numbers()
            if run.first_id + number < end
        )
        self._allowed = lookup_table(self._ids | {0})  # what a cell may hold
        self._last_id = max(self._ids, default=0)
        self._overhang = max((self._overhang_of(run) for run in runs), default=0)

    def _set_shapes(self, shapes: Mapping[int, Shape]) -> None:
        self._compounds: dict[int, tuple[CompoundShape, tuple[int, int], tuple[int, int]]] = {}
        for tile, shape in shapes.items():
            if tile not in self._ids:
                raise ValueError(f"shapes: {self._unknown(tile)}")
            run = self._run_of(tile)
            compound = check_shape(shape, f"the shape of tile {tile}")._compound
            self._compounds[int(tile)] = (compound, run.size_of(tile - run.first_id), run.offset)

    def _overhang_of(self, run: Run) -> int:
        sizes = [run.sheet.tile_size] if run.sheet else [im.size for im in run.images.values()]
        sizes = [self._tile_size] if run.fills_cell else sizes
        longest = max(map(max, sizes), default=0)  # either side, since a tile can be turned
        return max(longest - min(self._tile_size), 0) + max(map(abs, run.offset))

    @property
    def tile_size(self) -> tuple[int, int]:
        """The (width, height) of a cell."""
        return self._tile_size

    def __len__(self) -> int:
        return len(self._ids)

    def __contains__(self, tile: object) -> bool:
        return tile in self._ids

    def image(self, tile: int) -> Image:
        """The picture of a tile. It can be an entity's `image` too."""
        if tile not in self._ids:
            raise ValueError(self._unknown(tile))
        if tile not in self._cut:
            run = self._run_of(tile)
            number = tile - run.first_id
            self._cut[tile] = run.sheet.cut(number) if run.sheet else run.images[number]
        return self._cut[tile]

    def properties(self, tile: int) -> Mapping[str, Any]:
        """Those that a map's editor gave a tile."""
        if tile not in self._ids:
            raise ValueError(self._unknown(tile))
        return self._properties.get(tile, {})

    def _animate(self, tile: int, frames: list[tuple[int, float]]) -> None:
        if sum(seconds for _, seconds in frames):
            ends = list(accumulate(seconds for _, seconds in frames))
            self._animations[tile] = [shown for shown, _ in frames], ends

    def _frames_at(self, time: float) -> NDArray[np.uint32]:
        """The id that each shows then, as far as the last that is animated."""
        if self._animations and time != self._frames_time:
            if not len(self._frames):
                self._frames = np.arange(max(self._animations) + 1, dtype=np.uint32)
            for tile, (shown, ends) in self._animations.items():
                self._frames[tile] = shown[bisect_right(ends, (time + 1e-9) % ends[-1])]
            self._frames_time = time
        return self._frames

    def _placing(self, tile: int) -> tuple[float, float, float, float]:
        """How far a tile is shifted, and the size that it is drawn at."""
        run = self._run_of(tile)
        size, (x, y) = run.size_of(tile - run.first_id), run.offset
        box = self._tile_size if run.fills_cell else size
        width, height = run.fit(size, box)
        x, y = x * width / size[0], y * height / size[1]  # type: ignore[assignment]
        return x + (box[0] - width) / 2, y - (box[1] - height) / 2, width, height

    def _run_of(self, tile: int) -> Run:
        return self._runs[bisect_right(self._first_ids, tile) - 1]

    def _unknown(self, tile: object) -> str:
        return f"there is no tile {tile}: the last id in the tileset is {self._last_id}"
