"""Planes, shots, effects and a bunny."""

import numpy as np
from PIL import Image

from scripts.art.pen import Pen

INK = "#141a2b"


def bunny() -> Image.Image:
    pen = Pen(26, 37, mirror=True)
    pen.ellipse(4.5, -9, 3.2, 8, "#ffffff")
    pen.ellipse(4.5, -9, 1.4, 5.5, "#ffb3c6")
    pen.ellipse(0, 10.5, 7.5, 6.5, "#e8e8f0")
    pen.ellipse(5.5, 15, 3.8, 2.2, "#ffffff")
    pen.ellipse(0, 2, 9.5, 7, "#ffffff")
    pen.ellipse(3.8, 1, 1.2, 1.6, INK)
    pen.ellipse(0, 4, 1.4, 1, "#ff8fab")
    return pen.finish(INK)


def fighter(body: str, shade: str, trim: str, *, size: int, sweep: float) -> Image.Image:
    """A plane with its nose up. `sweep` rakes the wings back, or forward if it is negative."""
    pen, k = Pen(size, size, mirror=True), size / 56

    def part(points: list[tuple[float, float]], color: str) -> None:
        pen.polygon([(x * k, y * k) for x, y in points], color)

    part([(0, 14), (11, 21), (11, 25), (0, 23)], shade)
    part([(0, -9), (24, sweep - 4), (26, sweep), (24, sweep + 4), (0, 7)], body)
    part([(0, 3), (25, sweep + 2), (24, sweep + 4), (0, 7)], shade)
    near, far = 17 / 24, 21 / 24
    front, back = (
        [(24 * t, y + (sweep + dy - y) * t) for t in (near, far)] for y, dy in ((-9, -4), (7, 4))
    )
    part([*front, *back[::-1]], trim)
    part([(9, -13), (11, -13), (11, -3), (9, -3)], "#39415c")
    pen.ellipse(0, -1 * k, 5.6 * k, 24 * k, shade)
    pen.ellipse(0, -2 * k, 4.2 * k, 22.5 * k, body)
    pen.ellipse(0, -21 * k, 2.6 * k, 4 * k, trim)
    pen.ellipse(0, -5 * k, 3 * k, 6.5 * k, "#1d3557")
    pen.ellipse(0, -7 * k, 1.6 * k, 3.2 * k, "#a8e6ff")
    return pen.finish(INK)


def bomber() -> Image.Image:
    pen = Pen(120, 88, mirror=True)
    body, shade, trim = "#8d7bd4", "#5e4fa2", "#ffd166"
    pen.polygon([(0, 26), (22, 33), (22, 40), (0, 38)], shade)
    pen.polygon([(0, -18), (54, -6), (58, 0), (54, 6), (0, 10)], body)
    pen.polygon([(0, 4), (56, 3), (54, 6), (0, 10)], shade)
    pen.ellipse(47, -1, 3.5, 3.5, trim)
    for x, y in ((20, -9), (35, -6)):
        pen.ellipse(x, y, 4.5, 13, shade)
        pen.ellipse(x, y - 2, 3, 10, "#b4a7ee")
        pen.ellipse(x, y - 13, 7, 1, "#dfe6f5")
    pen.ellipse(0, 0, 10, 42, shade)
    pen.ellipse(0, -1, 7.8, 40, body)
    pen.ellipse(0, -27, 5, 7, "#1d3557")
    pen.ellipse(0, -29, 3, 3.4, "#a8e6ff")
    pen.ellipse(0, 6, 4.5, 4.5, "#39415c")
    return pen.finish(INK)


def fortress() -> Image.Image:
    pen = Pen(270, 150, mirror=True)
    body, shade, trim = "#7c86a8", "#4d5678", "#ff6b6b"
    pen.polygon([(0, 40), (52, 54), (52, 68), (0, 64)], shade)
    pen.polygon([(44, 52), (52, 54), (52, 68), (44, 67)], trim)
    for x in (32, 80):
        pen.ellipse(x, -14, 9, 34, shade)
        pen.ellipse(x, -48, 15, 1.5, "#dfe6f5")
    pen.polygon([(0, -40), (120, -30), (132, -14), (124, 2), (0, 16)], body)
    pen.polygon([(0, 6), (128, -5), (124, 2), (0, 16)], shade)
    pen.polygon([(120, -30), (132, -14), (124, 2), (120, 2)], trim)
    pen.ellipse(0, 0, 25, 72, shade)
    pen.ellipse(0, -2, 21, 69, "#9aa4c4")
    pen.ellipse(0, -48, 11, 11, "#1d3557")
    pen.ellipse(0, -51, 7, 5, "#a8e6ff")
    for radius, color in ((14, "#23273a"), (10, "#ff2e88"), (5, "#ffd1e6")):
        pen.ellipse(0, 0, radius, radius, color)
    return pen.finish(INK)


def turret() -> Image.Image:
    pen = Pen(52, 52, mirror=True)
    pen.polygon([(3, -24), (7, -24), (7, 0), (3, 0)], "#23273a")
    for radius, color in ((15, "#b23a48"), (12, "#ef5b5b"), (5, "#ffe8d6")):
        pen.ellipse(0, 0, radius, radius, color)
    return pen.finish(INK)


def badge(ground: str, emblem: list[tuple[float, float]]) -> Image.Image:
    """`emblem` is its right half."""
    pen = Pen(34, 34, mirror=True)
    pen.ellipse(0, 0, 15.5, 15.5, "#ffffff")
    pen.ellipse(0, 0, 13.5, 13.5, ground)
    pen.polygon(emblem, "#fff3b0")
    return pen.finish(INK)


def layered(width: int, height: int, colors: list[str], outline: str | None) -> Image.Image:
    """Ellipses inside each other, from the edge to the core."""
    pen = Pen(width, height)
    for i, color in enumerate(colors):
        part = 1 - i / (len(colors) + 0.5)
        pen.ellipse(0, 0, (width / 2 - 1.5) * part, (height / 2 - 1.5) * part, color)
    return pen.finish(outline)


def star() -> Image.Image:
    pen = Pen(34, 34)
    pen.ellipse(0, 0, 15.5, 15.5, "#ffffff")
    pen.ellipse(0, 0, 13.5, 13.5, "#12a474")
    turns = np.arange(10) * np.pi / 5
    radii = np.tile([11.5, 5], 5)
    pen.polygon(list(zip(radii * np.sin(turns), -radii * np.cos(turns), strict=True)), "#fff3b0")
    return pen.finish(INK)


def puff(size: tuple[int, int], blobs: list[tuple[int, int, int]], edge: float) -> Image.Image:
    """White, fading out at the rim of some blobs (x, y, radius). A game tints it."""
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    inside = np.max([1 - np.hypot(x - bx, y - by) / radius for bx, by, radius in blobs], axis=0)
    alpha = np.clip(inside / edge, 0, 1)
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    pixels[..., 3] = np.rint(255 * alpha * alpha * (3 - 2 * alpha))
    return Image.fromarray(pixels)


def ring(size: int) -> Image.Image:
    far = np.hypot(*(np.mgrid[:size, :size] - (size - 1) / 2)) / (size / 2 - 1)
    pixels = np.full((size, size, 4), (168, 230, 255, 0), np.uint8)
    pixels[..., 3] = 255 * np.clip(far, 0, 1) ** 5 * np.clip((1 - far) * 30, 0, 1)
    return Image.fromarray(pixels)


def shooter() -> dict[str, Image.Image]:
    cloud = [(60, 84, 46), (112, 62, 60), (168, 70, 54), (208, 88, 40), (130, 92, 46)]
    return {
        "player": fighter("#f4f7ff", "#aebbd8", "#2f80ed", size=60, sweep=6),
        "scout": fighter("#ef5b5b", "#b23a48", "#ffe8d6", size=46, sweep=10),
        "gunner": fighter("#f9a03f", "#c46d1c", "#39415c", size=58, sweep=-5),
        "ace": fighter("#3a3f52", "#23273a", "#7dffd4", size=50, sweep=13),
        "bomber": bomber(),
        "shot": layered(10, 26, ["#ffb703", "#ffe97f", "#ffffff"], None),
        "flak": layered(17, 17, ["#ff2e88", "#ff9ecb", "#ffffff"], INK),
        "star": star(),
        "shield": badge("#2f80ed", [(0, -10), (8, -7), (7, 3), (0, 10)]),
        "bomb": badge("#e8452c", [(0, -7), (5, -10), (5, -6), (2, -4), (5, -1), (5, 6), (0, 11)]),
        "fortress": fortress(),
        "turret": turret(),
        "bubble": ring(84),
        "puff": puff((48, 48), [(24, 24, 24)], 0.6),
        "cloud": puff((256, 144), cloud, 0.45),
    }
