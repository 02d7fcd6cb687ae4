"""Pictures for the ordinary games, as RGBA bytes that either engine can load."""

from typing import NamedTuple


class Picture(NamedTuple):
    size: tuple[int, int]
    rgba: bytes


def blob(width: int, height: int, color: tuple[int, int, int], *, power: int = 2) -> Picture:
    """An ellipse with a darker rim. A higher `power` makes it squarer."""
    pixels = bytearray()
    for y in range(height):
        for x in range(width):
            r = abs((2 * x + 1) / width - 1) ** power + abs((2 * y + 1) / height - 1) ** power
            shade = 1 if r < 0.6 else 0.7
            pixels += bytes((*(int(part * shade) for part in color), 255 * (r <= 1)))
    return Picture((width, height), bytes(pixels))


def tiles(side: int, *colors: tuple[int, int, int]) -> Picture:
    """A column of opaque squares, each with a darker line along two edges."""
    pixels = bytearray()
    for color in colors:
        for y in range(side):
            for x in range(side):
                pixels += bytes((*(int(part * (1 if x and y else 0.85)) for part in color), 255))
    return Picture((side, side * len(colors)), bytes(pixels))
