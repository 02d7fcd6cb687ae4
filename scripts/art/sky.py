"""The duel's sea, planes and balloons."""

import numpy as np
from PIL import Image, ImageColor

from scripts.art import sprites
from scripts.art.pen import Pen

# From the deep up: the height at which each band starts, and its colour.
BANDS = {
    -9: "#1b4f8a", -0.62: "#1e5896", -0.36: "#2569a8", -0.16: "#3585bd", -0.03: "#bfe3ef",
    0: "#e6d6a3", 0.08: "#5fa463", 0.3: "#4a8f5a", 0.52: "#3b7a52",
}  # fmt: skip
ISLANDS = [(170, 150, 120), (275, 215, 70), (860, 490, 150), (640, 130, 52), (330, 530, 64)]


def sea(width: int = 1024, height: int = 640) -> Image.Image:
    y, x = np.mgrid[: 2 * height, : 2 * width] / 2
    rng = np.random.default_rng(7)
    land = np.sum(
        [1.6 * np.exp(-np.hypot(x - a, (y - b) * 1.25) / r) for a, b, r in ISLANDS], axis=0
    )
    for cells, strength in ((9, 0.1), (24, 0.05), (60, 0.018)):
        noise = Image.fromarray(
            rng.normal(size=(cells * height // width, cells)).astype(np.float32)
        )
        land += strength * np.asarray(noise.resize(x.shape[::-1], Image.Resampling.BICUBIC))
    colors = np.array([ImageColor.getrgb(color) for color in BANDS.values()], np.uint8)
    picture = Image.fromarray(colors[np.digitize(land - 1.02, list(BANDS)) - 1])
    return picture.resize((width, height), Image.Resampling.BOX).quantize(64)


def balloon() -> Image.Image:
    pen = Pen(50, 50)
    for across, color in ((22, "#8d7bd4"), (15, "#e6e0ff"), (7, "#8d7bd4")):
        pen.ellipse(0, 0, across, 22, color)
    pen.ellipse(-9, -11, 3, 2.4, "#ffffff")
    return pen.finish(sprites.INK)


def versus() -> dict[str, Image.Image]:
    shared = sprites.shooter()
    return {name: shared[name] for name in ("shot", "puff", "cloud")} | {
        "gold": sprites.fighter("#ffd166", "#d69e2e", "#39415c", size=52, sweep=5),
        "red": sprites.fighter("#ff6b6b", "#c23b4b", "#fff1e6", size=52, sweep=5),
        "kit": shared["star"],
        "balloon": balloon(),
        "sea": sea(),
    }
