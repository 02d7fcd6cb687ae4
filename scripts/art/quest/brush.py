"""The palette, and a brush that shades with it. Light comes from the top left."""

import math
from collections.abc import Mapping, Sequence
from random import Random

from PIL import Image, ImageChops, ImageDraw

Ramp = Sequence[str]


def ramp(text: str) -> Ramp:
    """Five colours, from shadow to highlight."""
    return [f"#{each}" for each in text.split()]


GRASS = ramp("2d5a45 47854c 5c9c50 6fae56 a3d066")
LEAF = ramp("1b3540 24524a 32734d 4f9a52 86c460")
PINE = ramp("142733 1b3c42 245850 357a5c 5aa070")
BLOSSOM = ramp("5a2f52 934468 cc6b85 eb9aa6 fcd0cc")
AMBER = ramp("5a2e30 9a4a30 d07a34 eeab48 f8d878")
EARTH = ramp("3a2630 5e3b35 7a4e3c 966646 b88858")
SAND = ramp("8f6a48 b8905c d0ad72 dfc288 f4e4b4")
WOOD = ramp("35202a 5a3532 83513a ad7648 d4a266")
STONE = ramp("2a2a40 474a63 6b7088 969cad c6ccd2")
CRYPT = ramp("14121f 2b2942 43436a 5a5d85 8085a8")
WATER = ramp("1f3a68 2a62a2 3682bf 5ab0d8 c4ecf4")
RED = ramp("4a1c34 842a3c bc4444 e06e54 f8a880")
BLUE = ramp("1e2448 2c3e78 3e62a4 5c8cc8 9cc4e8")
STRAW = ramp("5e3b35 9a6c38 c89c48 e4c464 f8e8a0")
PLASTER = ramp("7a6468 b09c90 dccbb0 f0e4c8 fffaf0")
VIOLET = ramp("261a40 4a2c70 7848a4 a878d0 dcbcf0")
TEAL = ramp("16384a 1e6468 2c9c88 62d0a4 c8f8d8")
FIRE = ramp("a02c30 e05828 f89c30 fcd858 fffce0")
INK, SHADOW = "#1c1428", "#14102850"


class Brush:
    def __init__(self, width: int, height: int, seed: int = 0) -> None:
        self.image = Image.new("RGBA", (width, height))
        self.draw, self.chance = ImageDraw.Draw(self.image), Random(seed)

    def dot(self, x: float, y: float, color: str) -> None:
        self.draw.point((x, y), color)

    def box(self, x: int, y: int, width: int, height: int, color: str) -> None:
        self.draw.rectangle((x, y, x + width - 1, y + height - 1), color)

    def line(self, color: str, *points: tuple[float, float], width: int = 1) -> None:
        self.draw.line(points, color, width)

    def block(self, x: int, y: int, width: int, height: int, colors: Ramp, tone: int = 2) -> None:
        """A bevelled box."""
        self.box(x, y, width, height, colors[tone - 1])
        self.box(x, y, width - 1, height - 1, colors[tone])
        self.box(x, y, width - 1, 1, colors[tone + 1])

    def bricks(self, x: int, y: int, width: int, height: int, colors: Ramp) -> None:
        wall = Brush(width, height)
        for row in range(0, height, 4):
            for column in range(-(row % 8), width, 8):
                wall.block(column, row, 8, 4, colors, self.chance.choice((2, 2, 2, 3)))
        self.put(wall.image, x, y)

    def ball(
        self, x: float, y: float, across: float, down: float, colors: Ramp, lift: float = 0
    ) -> None:
        """A lit ellipsoid. `lift` brightens it by that many steps of the ramp."""
        for row in range(math.floor(y - down), math.ceil(y + down)):
            for column in range(math.floor(x - across), math.ceil(x + across)):
                u, v = (column + 0.5 - x) / across, (row + 0.5 - y) / down
                if (depth := 1 - u * u - v * v) > 0:
                    light = 1.5 - 0.7 * u - 1.1 * v + 1.1 * math.sqrt(depth) + lift
                    self.dot(column, row, colors[min(max(round(light), 0), len(colors) - 1)])

    def rows(self, text: str, x: int, y: int, colors: Mapping[str, str]) -> None:
        """A picture in letters, with a word for each row."""
        for row, word in enumerate(text.split()):
            for column, letter in enumerate(word):
                if letter != ".":
                    self.dot(x + column, y + row, colors[letter])

    def speckle(self, count: int, *colors: str, width: int = 1) -> None:
        for _ in range(count):
            x, y = (self.chance.randrange(side) for side in self.image.size)
            if self.image.getchannel("A").getpixel((x, y)):
                self.box(x, y, width, 1, self.chance.choice(colors))

    def put(self, image: Image.Image, x: int = 0, y: int = 0) -> None:
        self.image.alpha_composite(image, (x, y))

    def outlined(
        self, shadow: tuple[float, float, float, float] | None = None, ink: str = INK
    ) -> Image.Image:
        """The picture with a line around it, on a shadow with that centre and those radii."""
        (width, height), alpha = self.image.size, self.image.getchannel("A")
        edge, result = alpha, Brush(width, height)
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            edge = ImageChops.lighter(edge, alpha.crop((dx, dy, width + dx, height + dy)))
        if shadow:
            result.ball(*shadow, [SHADOW])
        result.image.paste(ink, mask=edge)
        result.put(self.image)
        return result.image


def digits(colors: Ramp) -> dict[str, str]:
    """For `Brush.rows`: the ramp as 0 to 4."""
    return {str(number): color for number, color in enumerate(colors)}
