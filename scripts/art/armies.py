"""The skirmish's units, buildings and ground. Pieces are in greys for a team to tint."""

import random
from collections.abc import Iterator

import numpy as np
from PIL import Image

from scripts.art.pen import FINE, Pen

CELL = 24
INK, DARK, MID, LIGHT, WHITE = "#14161c", "#4a4a4a", "#8f8f8f", "#cfcfcf", "#ffffff"


def box(pen: Pen, left: float, top: float, right: float, bottom: float, color: str) -> None:
    pen.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], color)


def octagon(pen: Pen, half: float, color: str) -> None:
    cut = half * 0.62
    quarter = [(-cut, -half), (cut, -half), (half, -cut), (half, cut)]
    pen.polygon(quarter + [(-x, -y) for x, y in quarter], color)


def trooper() -> Image.Image:
    """It faces right, as does the tank."""
    pen = Pen(20, 20)
    box(pen, 0, 1.6, 8.5, 3.2, DARK)
    pen.ellipse(-0.5, 0, 3.2, 5.4, LIGHT)
    pen.ellipse(0, 0, 3.3, 3.3, MID)
    pen.ellipse(0, 0, 2.7, 2.7, WHITE)
    return pen.finish(INK)


def tank() -> Image.Image:
    pen = Pen(44, 32)
    box(pen, -14, -12, 14, 12, "#303030")
    for x in range(-13, 13, 4):
        box(pen, x, -12, x + 2, 12, "#5c5c5c")
    pen.polygon([(-13, -8), (10, -8), (14, -5), (14, 5), (10, 8), (-13, 8)], LIGHT)
    box(pen, -12, -5, -9, 5, MID)
    box(pen, 0, -2.4, 20, 2.4, DARK)
    box(pen, 0, -1.3, 19, 1.3, WHITE)
    pen.ellipse(-1, 0, 7.4, 6.8, DARK)
    pen.ellipse(-1, 0, 6.3, 5.7, WHITE)
    pen.ellipse(-2.5, -1, 2, 2, MID)
    return pen.finish(INK)


def turret() -> Image.Image:
    pen = Pen(2 * CELL, 2 * CELL)
    octagon(pen, 22, DARK)
    octagon(pen, 19, MID)
    box(pen, -21, -2.5, 21, 2.5, INK)
    box(pen, -2.5, -21, 2.5, 21, INK)
    for radius, color in ((14, INK), (12.5, LIGHT), (9, WHITE), (4, DARK)):
        pen.ellipse(0, 0, radius, radius, color)
    return pen.finish(INK)


def factory() -> Image.Image:
    pen = Pen(3 * CELL, 3 * CELL)
    box(pen, -34, -34, 34, 34, DARK)
    for top in (-31, -15, 1):
        for down, color in ((0, WHITE), (6, LIGHT), (12, MID)):
            box(pen, -31, top + down, 14, top + 15, color)
    box(pen, 17, -31, 31, 16, MID)
    for y in (-22, -7, 8):
        pen.ellipse(24, y, 5.5, 5.5, LIGHT)
        pen.ellipse(24, y, 3.5, 3.5, INK)
    box(pen, -31, 19, 31, 31, "#262626")
    for x in range(-30, 24, 10):
        pen.polygon([(x, 31), (x + 5, 19), (x + 10, 19), (x + 5, 31)], LIGHT)
    return pen.finish(INK)


def base() -> Image.Image:
    pen = Pen(4 * CELL, 4 * CELL, mirror=True)
    box(pen, 0, -41, 41, 41, MID)
    box(pen, 0, -36, 36, 36, DARK)
    for y in (-34, 34):
        for radius, color in ((12.5, INK), (11.5, LIGHT), (7.5, WHITE), (3.5, DARK)):
            pen.ellipse(34, y, radius, radius, color)
    for half, color in ((29, INK), (27.5, LIGHT), (22, WHITE)):
        octagon(pen, half, color)
    pen.polygon([(0, -17), (4, -5.5), (16, -5), (6.5, 2.5), (10, 14), (0, 7)], DARK)
    return pen.finish(INK)


def well() -> Image.Image:
    pen = Pen(72, 72)
    for half, color in ((34, "#7d7a62"), (30, "#a39f84"), (21, "#4b4a42"), (18, "#c9c5ad")):
        octagon(pen, half, color)
    pen.ellipse(0, 0, 13, 13, INK)
    return pen.finish()


def shores() -> Iterator[Image.Image]:
    """For marching squares: bits 0 to 3 of a tile's number say which of its corners are wet."""
    steps = (np.arange(CELL * FINE) + 0.5) / (CELL * FINE)
    x, y = np.meshgrid(steps, steps)
    weights = (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y
    bands = np.array(
        [
            (190, 176, 124, 0),
            (190, 176, 124, 255),
            (176, 220, 226, 255),
            (72, 146, 186, 255),
            (52, 120, 170, 255),
        ],
        np.uint8,
    )
    for corners in range(16):
        depth = sum(weight * (corners >> bit & 1) for bit, weight in enumerate(weights))
        tile = Image.fromarray(bands[np.digitize(depth, (0.25, 0.46, 0.53, 0.85))])
        yield tile.resize((CELL, CELL), Image.Resampling.BOX)


def decks() -> Iterator[Image.Image]:
    pen = Pen(CELL, CELL)
    box(pen, -12, -12, 12, 12, "#5e4128")
    for n, left in enumerate(range(-12, 12, 6)):
        box(pen, left + 0.5, -11.6, left + 5.5, 11.6, ("#b08654", "#a37a4a")[n % 2])
    yield pen.finish()
    yield pen.finish().rotate(90)


def plants() -> Iterator[Image.Image]:
    """Four trees, and then six tufts."""
    chance = random.Random(1)
    for _ in range(4):
        pen, (x, y) = Pen(CELL, CELL), (chance.uniform(-1.5, 1.5) for _ in "xy")
        pen.ellipse(0, 0, 12.5, 12.5, "#1c3a28")
        for shift, radius, color in ((0, 10, "#24553a"), (1.5, 7.5, "#2f6e44"), (3, 4, "#468a50")):
            pen.ellipse(x - shift, y - shift, radius, radius, color)
        yield pen.finish()
    for flower in (None, None, None, None, "#e8e4c8", "#8c9484"):
        pen = Pen(CELL, CELL)
        for _ in range(3):
            x, y = chance.uniform(-8, 8), chance.uniform(-6, 9)
            pen.polygon(
                [(x - 2.5, y - 4), (x, y - 1.5), (x + 2, y - 5), (x + 0.5, y + 1)], "#38623c"
            )
        if flower:
            pen.ellipse(x, y - 3, 1.8, 1.6, flower)
        yield pen.finish()


def tiles() -> Image.Image:
    made = [*shores(), *decks(), *plants()]
    sheet = Image.new("RGBA", (CELL * len(made), CELL))
    for n, tile in enumerate(made):
        sheet.paste(tile, (CELL * n, 0))
    return sheet


def skirmish() -> dict[str, Image.Image]:
    return {draw.__name__: draw() for draw in (trooper, tank, turret, factory, base, well, tiles)}
