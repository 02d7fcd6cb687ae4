"""The first frame of an Aseprite file, with its visible layers laid over each other."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

HEADER = struct.Struct("<IHHHHHI10xB")  # size, magic, frames, width, height, depth, flags, clear
FRAME = struct.Struct("<IHH4xI")
CHUNK = struct.Struct("<IH")
LAYER = struct.Struct("<HHH4xHB")  # flags, type, level, blend mode, opacity
CEL = struct.Struct("<HhhBHh5xHH")  # layer, x, y, opacity, type, z, width, height
OLD_PALETTE, PALETTE, LAYERS, CELS = 0x0004, 0x2019, 0x2004, 0x2005
VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64


def is_aseprite(data: bytes) -> bool:
    return data[4:6] == b"\xe0\xa5" and data[132:134] == b"\xfa\xf1"


def first_frame(data: bytes, most_pixels: int) -> NDArray[np.uint8]:
    """Raises ValueError."""
    try:
        return _compose(memoryview(data), most_pixels)
    except (struct.error, zlib.error, IndexError) as error:
        raise ValueError(f"it is cut short or corrupt ({error})") from None


def _chunks(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    _, _, old_count, count = FRAME.unpack_from(data, 128)
    at = 128 + FRAME.size
    for _ in range(count or old_count):
        size, kind = CHUNK.unpack_from(data, at)
        if not CHUNK.size <= size <= len(data) - at:
            raise ValueError("it is cut short")
        yield kind, data[at + CHUNK.size : at + size]
        at += size


def _read_palette(kind: int, body: memoryview, palette: NDArray[np.uint8]) -> None:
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


def _compose(data: memoryview, most_pixels: int) -> NDArray[np.uint8]:
    import PIL.Image

    _, _, _, width, height, depth, flags, clear = HEADER.unpack_from(data)
    if depth not in (8, 16, 32) or not 0 < width * height <= most_pixels:
        raise ValueError(f"it is {width} by {height} px of {depth} bits, or over {most_pixels:,}")
    palette, budget = np.full((256, 4), 255, np.uint8), 4 * most_pixels
    layers: list[tuple[bool, int, int, int]] = []  # shown, flags, blend mode and opacity
    shown, cels = [True], []  # by depth in the tree of groups
    for kind, body in _chunks(data):
        if kind in (PALETTE, OLD_PALETTE):
            _read_palette(kind, body, palette)
        elif kind == LAYERS:
            bits, _, level, mode, opacity = LAYER.unpack_from(body)
            shown[level + 1 :] = [shown[level] and bits & (VISIBLE | REFERENCE) == VISIBLE]
            layers.append((shown[-1], bits, mode, opacity if flags & 1 else 255))
        elif kind == CELS:
            cels.append((CEL.unpack_from(body), body[CEL.size :]))
    picture = PIL.Image.new("RGBA", (width, height))
    for cel, body in sorted(cels, key=lambda each: (each[0][0] + each[0][5], each[0][5])):
        layer, x, y, opacity, kind, _, across, down = cel
        is_shown, bits, mode, layer_opacity = layers[layer]
        if not is_shown:
            continue
        if mode or kind not in (0, 2):
            raise ValueError("it has a blend mode or a tile map: export it as PNG")
        if (budget := budget - max(across * down, 4096)) < 0 or across * down > most_pixels:
            raise ValueError(f"its layers have over {4 * most_pixels:,} pixels")
        size = across * down * depth // 8
        raw = zlib.decompressobj().decompress(body, size or 1) if kind else body[:size]
        values = np.frombuffer(raw, np.uint8).reshape(down, across, depth // 8)
        pixels = (
            palette[values[..., 0]]
            if depth == 8
            else values[..., [0, 0, 0, 1] if depth == 16 else [0, 1, 2, 3]]
        )
        if depth == 8 and not bits & BACKGROUND:
            pixels[values[..., 0] == clear] = 0
        pixels[..., 3] = np.rint(pixels[..., 3] * (opacity * layer_opacity / 255**2))
        part = pixels[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
        if part.size:
            picture.alpha_composite(
                PIL.Image.fromarray(np.ascontiguousarray(part)), (max(x, 0), max(y, 0))
            )
    return np.asarray(picture)
