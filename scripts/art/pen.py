"""Smooth vector drawing with Pillow: draw large, then scale down."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter

FINE = 8
Point = tuple[float, float]


class Pen:
    """Coordinates count from the picture's centre. With `mirror`, everything is drawn at -x too."""

    def __init__(self, width: int, height: int, *, mirror: bool = False) -> None:
        self.size = (width, height)
        self.sides = (1, -1) if mirror else (1,)
        self.image = Image.new("RGBA", (width * FINE, height * FINE))
        self.draw = ImageDraw.Draw(self.image)

    def _place(self, x: float, y: float) -> Point:
        return (x + self.size[0] / 2) * FINE, (y + self.size[1] / 2) * FINE

    def polygon(self, points: Sequence[Point], color: str) -> None:
        for side in self.sides:
            self.draw.polygon([self._place(side * x, y) for x, y in points], color)

    def ellipse(self, x: float, y: float, across: float, down: float, color: str) -> None:
        for side in self.sides:
            corners = [self._place(side * x + k * across, y + k * down) for k in (-1, 1)]
            self.draw.ellipse(corners, color)

    def finish(self, outline: str | None = None) -> Image.Image:
        image = self.image
        if outline:
            edge = Image.new("RGBA", image.size, outline)
            edge.putalpha(image.getchannel("A").filter(ImageFilter.MaxFilter(2 * FINE + 1)))
            image = Image.alpha_composite(edge, image)
        return image.resize(self.size, Image.Resampling.BOX)
