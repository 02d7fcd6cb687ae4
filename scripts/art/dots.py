"""Pixel art: a small picture that is drawn without smoothing."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from scripts.art.sprites import INK


class Dots:
    """Corners are inclusive."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGBA", (width, height))
        self._draw = ImageDraw.Draw(self.image)

    def box(self, left: int, top: int, right: int, bottom: int, color: str) -> None:
        self._draw.rectangle((left, top, right, bottom), color)

    def dot(self, x: int, y: int, color: str) -> None:
        self._draw.point((x, y), color)

    def oval(self, left: int, top: int, right: int, bottom: int, color: str) -> None:
        self._draw.ellipse((left, top, right, bottom), color)

    def polygon(self, points: Sequence[tuple[int, int]], color: str) -> None:
        self._draw.polygon(list(points), color)

    def outlined(self) -> Image.Image:
        solid = np.pad(np.asarray(self.image)[..., 3] > 0, 1)
        near = solid[:-2, 1:-1] | solid[2:, 1:-1] | solid[1:-1, :-2] | solid[1:-1, 2:]
        edge = Image.new("RGBA", self.image.size, INK)
        edge.putalpha(Image.fromarray(near.astype(np.uint8) * 255))
        return Image.alpha_composite(edge, self.image)
