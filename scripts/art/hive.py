"""The swarm's bugs, ship and floor."""

import numpy as np
from PIL import Image

from scripts.art import sprites
from scripts.art.dots import Dots
from scripts.art.pen import Pen


def bug() -> Image.Image:
    """Two frames, in greys for a game to tint. It is round, so it need not turn."""
    sheet = Image.new("RGBA", (32, 16))
    for frame in range(2):
        pen = Pen(16, 16)
        for leg in range(6):
            a = (leg + frame / 2) * np.pi / 3
            spike = [(a - 0.5, 3.0), (a, 7.6), (a + 0.5, 3.0)]
            pen.polygon([(r * np.cos(turn), r * np.sin(turn)) for turn, r in spike], "#8a8a8a")
        pen.ellipse(0, 0, 5, 5, "#303030")
        pen.ellipse(0, 0, 4.1, 4.1, "#c8c8c8")
        pen.ellipse(-1, -1, 2, 2, "#ffffff")
        sheet.paste(pen.finish(), (16 * frame, 0))
    return sheet


def ship() -> Image.Image:
    pen = Pen(44, 44, mirror=True)
    pen.polygon([(0, -6), (13, -14), (18, 6), (11, 17), (0, 10)], "#4cc9f0")
    pen.polygon([(0, -20), (9, -2), (7, 14), (0, 11)], "#f4f7ff")
    pen.ellipse(0, -1, 3.6, 6, "#1d3557")
    return pen.finish(sprites.INK)


def cell() -> Image.Image:
    pen = Pen(44, 44, mirror=True)
    pen.ellipse(0, 0, 20, 20, "#f4f7ff")
    pen.ellipse(0, 0, 17, 17, "#12a474")
    pen.polygon(
        [(0, -11), (4, -11), (4, -4), (11, -4), (11, 4), (4, 4), (4, 11), (0, 11)], "#f4f7ff"
    )
    return pen.finish(sprites.INK)


def tiles() -> Image.Image:
    art = Dots(128, 32)
    for n, color in enumerate(("#171c2e", "#181e31", "#1a2034")):
        art.box(32 * n, 0, 32 * n + 31, 31, "#141928")
        art.box(32 * n + 1, 1, 32 * n + 31, 31, color)
    art.box(96, 0, 127, 31, "#2b3350")
    art.box(96, 0, 126, 28, "#66739f")
    art.box(98, 2, 126, 28, "#4d5980")
    return art.image


def swarm() -> dict[str, Image.Image]:
    spark = sprites.layered(8, 8, ["#4cc9f0", "#e6f9ff"], None)
    made = {draw.__name__: draw() for draw in (bug, ship, cell, tiles)}
    return made | {"spark": spark, "ring": sprites.ring(256)}
