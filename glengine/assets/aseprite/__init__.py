"""Aseprite's own files: each frame with its visible layers laid over each other, and the tags."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glengine.assets.aseprite.blending import lay_over

HEADER = struct.Struct("<IHHHHHI10xB")  # size, magic, frames, width, height, depth, flags, clear
FRAME = struct.Struct("<IHHH2xI")  # size, magic, chunks, milliseconds, chunks again
CHUNK = struct.Struct("<IH")
LAYER = struct.Struct("<HHH4xHB3xH")  # flags, type, level, blend mode, opacity, name's length
CEL = struct.Struct("<HhhBHh5x")  # layer, x, y, opacity, type, z
TILES = struct.Struct("<HHH4I10x")  # columns, rows, bits, and the masks of the id and three flips
TILESET = struct.Struct("<IIIHH16xH")  # id, flags, count, width, height, name's length
TAG = struct.Struct("<HHBH10xH")  # from, to, direction, repeat, name's length
SLICE = struct.Struct("<II4xH")  # keys, flags, name's length
SLICE_KEY = struct.Struct("<Iii8x")  # frame, x, y
SLICES, NINE_PATCH, HAS_PIVOT = 0x2022, 1, 2
OLD_PALETTE, LAYERS, CELS, TAGS, PALETTE, TILESETS = 0x0004, 0x2004, 0x2005, 0x2018, 0x2019, 0x2023
VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64
RAW, LINKED, TILE_MAP = 0, 1, 3
DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")

Pixels = NDArray[np.uint8]


class Tag(NamedTuple):
    name: str
    first: int
    last: int
    direction: str
    repeat: int  # 0 is for ever


class Sprite(NamedTuple):
    frames: list[Pixels]
    seconds: list[float]
    tags: list[Tag]
    slices: list[memoryview]  # for `read_pivots`


class Layer(NamedTuple):
    shown: bool
    flags: int
    mode: int
    opacity: float
    tileset: int


def is_aseprite(data: bytes) -> bool:
    return data[4:6] == b"\xe0\xa5" and data[132:134] == b"\xfa\xf1"


def read(data: bytes, most_pixels: int, most_frames: int = 1 << 16) -> Sprite:
    """Raises ValueError."""
    try:
        return Reader(memoryview(data), most_pixels).read(most_frames)
    except (struct.error, zlib.error, LookupError) as error:
        raise ValueError(f"it is cut short or corrupt ({error})") from None


def read_pivots(sprite: Sprite) -> dict[int, tuple[int, int]]:
    """The pivot of the first slice that has one, by the frames that set it. Raises ValueError."""
    try:
        for body in sprite.slices:
            count, flags, name = SLICE.unpack_from(body)
            at, pivots = SLICE.size + name, {}
            for _ in range(count if flags & HAS_PIVOT else 0):
                frame, left, top = SLICE_KEY.unpack_from(body, at)
                at += SLICE_KEY.size + 16 * (flags & NINE_PATCH) + 8
                x, y = struct.unpack_from("<ii", body, at - 8)
                pivots[frame] = left + x, top + y
            if pivots:
                return pivots
    except struct.error:
        raise ValueError("a slice is cut short") from None
    return {}


class Reader:
    def __init__(self, data: memoryview, most_pixels: int) -> None:
        self._data, self._most, self._budget = data, most_pixels, 4 * most_pixels
        header = HEADER.unpack_from(data)
        _, _, self._count, self._width, self._height, self._depth, self._flags, self._clear = header
        self._palette = np.full((256, 4), 255, np.uint8)
        self._layers: list[Layer] = []
        self._groups = [Layer(True, 0, 0, 1.0, 0)]  # the latest at each depth of their tree
        self._cels: list[dict[int, memoryview]] = []  # of each frame, by layer
        self._tilesets: dict[int, Pixels] = {}

    def read(self, most_frames: int) -> Sprite:
        count, area = min(self._count, most_frames), self._width * self._height
        if self._depth not in (8, 16, 32) or not 0 < count * area <= self._most:
            raise ValueError(
                f"it has {count} frames of {self._width} by {self._height} px and {self._depth} "
                f"bits, which is impossible or over {self._most:,} pixels"
            )
        sprite, at = Sprite([], [], [], []), 128
        for _ in range(count):
            size, _, old_chunks, milliseconds, chunks = FRAME.unpack_from(self._data, at)
            self._cels.append({})
            for kind, body in _chunks(self._data, at + FRAME.size, chunks or old_chunks):
                self._spend(0)
                self._take(kind, body, sprite)
            sprite.frames.append(self._compose())
            sprite.seconds.append((milliseconds or 100) / 1000)
            at += max(size, FRAME.size)
        return sprite

    def _spend(self, pixels: int) -> None:
        self._budget -= max(pixels, 1024)
        if self._budget < 0 or pixels > self._most:
            raise ValueError(f"its layers have over {4 * self._most:,} pixels")

    def _take(self, kind: int, body: memoryview, sprite: Sprite) -> None:
        if kind in (PALETTE, OLD_PALETTE):
            _read_palette(kind, body, self._palette)
        elif kind == LAYERS:
            self._read_layer(body)
        elif kind == CELS:
            self._cels[-1][CEL.unpack_from(body)[0]] = body
        elif kind == TAGS:
            sprite.tags.extend(_read_tags(body))
        elif kind == SLICES:
            sprite.slices.append(body)
        elif kind == TILESETS:
            number, flags, count, width, height, name = TILESET.unpack_from(body)
            if flags & 2:
                start = TILESET.size + name + 8 * (flags & 1) + 4
                tiles = self._inflate(body[start:], width, height * count, self._depth // 8)
                self._tilesets[number] = tiles.reshape(count, height, width, self._depth // 8)

    def _read_layer(self, body: memoryview) -> None:
        flags, kind, level, mode, opacity, name = LAYER.unpack_from(body)
        group = self._groups[level]
        shown = group.shown and flags & (VISIBLE | REFERENCE) == VISIBLE
        part = opacity / 255 if self._flags & (2 if kind == 1 else 1) else 1
        tileset = struct.unpack_from("<I", body, LAYER.size + name)[0] if kind == 2 else 0
        self._layers.append(Layer(shown, flags, mode, group.opacity * part, tileset))
        self._groups[level + 1 :] = self._layers[-1:]

    def _inflate(self, body: memoryview, width: int, height: int, depth: int) -> Pixels:
        self._spend(width * height)
        raw = zlib.decompressobj().decompress(body, width * height * depth or 1)
        return np.frombuffer(raw, np.uint8).reshape(height, width, depth)

    def _compose(self) -> Pixels:
        picture = np.zeros((self._height, self._width, 4), np.uint8)
        cels = [(CEL.unpack_from(body), body) for body in self._cels[-1].values()]
        for head, body in sorted(cels, key=lambda cel: (cel[0][0] + cel[0][5], cel[0][5])):
            (number, x, y, opacity, kind, _), layer = head, self._layers[head[0]]
            if not layer.shown:
                continue
            if kind == LINKED:
                body = self._cels[struct.unpack_from("<H", body, CEL.size)[0]][number]
                kind = CEL.unpack_from(body)[4]
            values = self._values(kind, body[CEL.size :], layer)
            part = values[max(-y, 0) : max(self._height - y, 0)]
            part = part[:, max(-x, 0) : max(self._width - x, 0)]
            if part.size:
                below = picture[max(y, 0) :, max(x, 0) :][: part.shape[0], : part.shape[1]]
                lay_over(below, self._rgba(part, layer), layer.mode, layer.opacity * opacity / 255)
        return picture

    def _values(self, kind: int, body: memoryview, layer: Layer) -> Pixels:
        width, height = struct.unpack_from("<HH", body)
        depth = self._depth // 8
        if kind == RAW:
            self._spend(width * height)
            values = np.frombuffer(body[4:], np.uint8, width * height * depth)
            return values.reshape(height, width, depth)
        if kind != TILE_MAP:
            return self._inflate(body[4:], width, height, depth)
        if layer.tileset not in self._tilesets:
            raise ValueError("a tile map's tiles are in another file: export it as PNG")
        _, _, _, id_mask, flip_x, flip_y, diagonal = TILES.unpack_from(body)
        cells = self._inflate(body[TILES.size :], width, height, 4).view("<u4")[..., 0]
        _, down, across, _ = (tileset := self._tilesets[layer.tileset]).shape
        self._spend(width * across * height * down)
        tiles: Pixels = tileset[np.where(cells & id_mask < len(tileset), cells & id_mask, 0)]
        if across == down:
            tiles[cells & diagonal != 0] = tiles[cells & diagonal != 0].swapaxes(1, 2)
        tiles[cells & flip_x != 0] = tiles[cells & flip_x != 0][:, :, ::-1]
        tiles[cells & flip_y != 0] = tiles[cells & flip_y != 0][:, ::-1]
        return tiles.swapaxes(1, 2).reshape(height * down, width * across, depth)

    def _rgba(self, values: Pixels, layer: Layer) -> Pixels:
        if self._depth != 8:
            return values[..., [0, 0, 0, 1] if self._depth == 16 else [0, 1, 2, 3]]
        pixels = self._palette[values[..., 0]]
        if not layer.flags & BACKGROUND:
            pixels[values[..., 0] == self._clear] = 0
        return pixels


def _chunks(data: memoryview, at: int, count: int) -> Iterator[tuple[int, memoryview]]:
    for _ in range(count):
        size, kind = CHUNK.unpack_from(data, at)
        if not CHUNK.size <= size <= len(data) - at:
            raise ValueError("it is cut short")
        yield kind, data[at + CHUNK.size : at + size]
        at += size


def _read_tags(body: memoryview) -> Iterator[Tag]:
    at = 10
    for _ in range(struct.unpack_from("<H", body)[0]):
        first, last, direction, repeat, length = TAG.unpack_from(body, at)
        at += TAG.size + length
        name = bytes(body[at - length : at]).decode(errors="replace")
        yield Tag(name, first, last, DIRECTIONS[direction], repeat)


def _read_palette(kind: int, body: memoryview, palette: Pixels) -> None:
    if kind == PALETTE:
        (first, last), at = struct.unpack_from("<4xII", body), 20
        for index in range(first, min(last, 255) + 1):
            has_name, *palette[index] = struct.unpack_from("<H4B", body, at)
            at += 6 + (2 + struct.unpack_from("<H", body, at + 6)[0] if has_name & 1 else 0)
        return
    at, index = 2, 0
    for _ in range(struct.unpack_from("<H", body)[0]):
        index, count = index + body[at], body[at + 1] or 256
        colors = np.frombuffer(body[at + 2 : at + 2 + 3 * count], np.uint8)
        palette[index : index + count, :3] = colors.reshape(count, 3)
        at, index = at + 2 + 3 * count, index + count
