"""The shooter's tileset, and a Tiled map of islands that repeats from top to bottom."""

import base64
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from scripts.art.pen import Pen

TILE = 32
COLUMNS, ROWS = 20, 120
SCREEN_ROWS = 25  # the first rows come again at the end, so that scrolling can wrap

# Each kind of ground is a row of 16 tiles, one for each choice of corners that it covers.
# Its bands run from the outside in: (how far in the band starts, its colour).
GROUNDS = {
    "Shallows": [(0.3, "#2374a0"), (0.62, "#2f93b5")],
    "Sand": [(0.26, "#6cc5cf"), (0.4, "#e3f6f5"), (0.48, "#d9bf85"), (0.6, "#ecd9a3")],
    "Grass": [(0.38, "#4a9455"), (0.5, "#63b063")],
}
LEVELS = (0.25, 0.72, 1.12)  # how high each one starts
SEA_ROW = len(GROUNDS)
SEA, WAVE = "#1b5c8a", "#2a72a3"


def ground_tile(corners: int, bands: list[tuple[float, str]]) -> Image.Image:
    y, x = (np.mgrid[: TILE * 4, : TILE * 4] + 0.5) / (TILE * 4)
    weights = [(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y]
    height = sum((weights[i] for i in range(4) if corners >> i & 1), np.zeros_like(x))
    pixels = np.zeros((*x.shape, 4), np.uint8)
    for level, color in bands:
        pixels[height > level] = ImageColor.getcolor(color, "RGBA")
    return Image.fromarray(pixels).resize((TILE, TILE), Image.Resampling.BOX)


def sea_tile(wave: tuple[int, int] | None) -> Image.Image:
    pen = Pen(TILE, TILE)
    pen.ellipse(0, 0, TILE, TILE, SEA)
    if wave:
        for dx in (-4, 4):
            pen.ellipse(wave[0] + dx, wave[1], 4.6, 3, WAVE)
            pen.ellipse(wave[0] + dx, wave[1] - 1.8, 4.6, 3, SEA)
    return pen.finish()


def trees(places: list[tuple[int, int, int]]) -> Image.Image:
    pen = Pen(TILE, TILE)
    for x, y, radius in places:
        pen.ellipse(x + 2, y + 2.5, radius, radius, "#478c50")
    for x, y, radius in places:
        pen.ellipse(x, y, radius, radius, "#2a6b45")
        pen.ellipse(x - 1, y - 1.2, radius * 0.7, radius * 0.7, "#398552")
    return pen.finish()


def hut() -> Image.Image:
    pen = Pen(TILE, TILE)
    pen.polygon([(-7, -4), (12, -4), (12, 10), (-7, 10)], "#478c50")
    pen.polygon([(-10, -7), (9, -7), (9, 7), (-10, 7)], "#a9714b")
    pen.polygon([(-10, -7), (9, -7), (9, 0), (-10, 0)], "#cf9a68")
    return pen.finish()


def tileset() -> Image.Image:
    rows = [[ground_tile(corners, bands) for corners in range(16)] for bands in GROUNDS.values()]
    rows.append([sea_tile(wave) for wave in (None, (-4, -6), (5, 7))])
    rows[-1] += [trees([(-1, -1, 9)]), trees([(-7, -6, 7), (5, -3, 7), (-3, 6, 7)]), hut()]
    sheet = Image.new("RGBA", (16 * TILE, len(rows) * TILE))
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            sheet.paste(tile, (x * TILE, y * TILE))
    return sheet


def layers() -> dict[str, NDArray[np.int64]]:
    random = np.random.default_rng(11)
    # Filtered noise wraps round by itself.
    down, across = np.meshgrid(np.fft.fftfreq(ROWS), np.fft.fftfreq(2 * COLUMNS), indexing="ij")
    spectrum = np.fft.fft2(random.normal(size=down.shape)) * np.exp(-150 * (down**2 + across**2))
    height = np.fft.ifft2(spectrum).real[:, : COLUMNS + 1]
    height /= height.std()
    first = 1 + 16 * SEA_ROW
    result = {"Sea": first + random.choice(3, (ROWS, COLUMNS), p=(0.8, 0.1, 0.1))}
    for row, (name, level) in enumerate(zip(GROUNDS, LEVELS, strict=True)):
        top = height > level
        bottom = np.roll(top, -1, axis=0)
        corners = top[:, :-1] + 2 * top[:, 1:] + 4 * bottom[:, :-1] + 8 * bottom[:, 1:]
        result[name] = np.where(corners, 1 + 16 * row + corners, 0)
    things = random.choice(
        (0, first + 3, first + 4, first + 5), corners.shape, p=(0.4, 0.2, 0.34, 0.06)
    )
    result["Trees"] = np.where(corners == 15, things, 0)
    return {name: np.vstack([cells, cells[:SCREEN_ROWS]]) for name, cells in result.items()}


def write(folder: Path) -> None:
    sheet = tileset()
    sheet.save(folder / "islands.png", optimize=True)
    header, tile = (
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'tilewidth="{TILE}" tileheight="{TILE}"',
    )
    (folder / "islands.tsx").write_text(
        f'{header}\n<tileset version="1.8" name="islands" {tile} tilecount="64" columns="16">\n'
        f' <image source="islands.png" width="{sheet.width}" height="{sheet.height}"/>\n'
        "</tileset>\n"
    )
    size = f'width="{COLUMNS}" height="{ROWS + SCREEN_ROWS}"'
    lines = [
        header,
        f'<map version="1.8" orientation="orthogonal" renderorder="right-down" {size} {tile}>',
        ' <tileset firstgid="1" source="islands.tsx"/>',
    ]
    for number, (name, cells) in enumerate(layers().items(), 1):
        data = base64.b64encode(zlib.compress(cells.astype("<u4").tobytes(), 9)).decode()
        lines += [
            f' <layer id="{number}" name="{name}" {size}>',
            f'  <data encoding="base64" compression="zlib">{data}</data>',
            " </layer>",
        ]
    (folder / "islands.tmx").write_text("\n".join([*lines, "</map>\n"]))
