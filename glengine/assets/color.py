"""Colours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from glengine.errors import suggestion


class Color(NamedTuple):
    """Red, green, blue and opacity, each from 0 to 255.

    Wherever one is expected, these will do: "#rgb", "#rrggbb", "#rrggbbaa", a CSS name such as
    "red", and three or four numbers.
    """

    r: int
    g: int
    b: int
    a: int = 255


ColorLike = str | Sequence[float]


def pack_color(color: ColorLike, name: str = "color") -> int:
    """The colour as the 32 bits that the renderer reads: red lowest."""
    if type(color) is str or type(color) is tuple:
        try:
            return _pack_cached(color, name)
        except TypeError:
            pass  # something unhashable inside: the next line gives the real error
    return _pack(color, name)


def unpack_color(bits: int) -> Color:
    return Color(*bits.to_bytes(4, "little"))


def as_color(color: ColorLike, name: str) -> Color:
    return unpack_color(pack_color(color, name))


def _pack(color: Any, name: str) -> int:
    if isinstance(color, str):
        from PIL import ImageColor

        try:
            color = ImageColor.getrgb(color)
        except ValueError:
            hint = suggestion(color, ImageColor.colormap)
            raise ValueError(f"{name}: {color!r} is not a colour{hint}") from None
    rule = f"{name} must be a name, '#rrggbb', or 3 or 4 numbers from 0 to 255, not {color!r}"
    try:
        valid = len(color) in (3, 4) and all(0 <= part <= 255 for part in color)
    except TypeError:
        raise TypeError(rule) from None
    if not valid:
        raise ValueError(rule)
    return int.from_bytes(bytes(Color(*(round(float(part)) for part in color))), "little")


_pack_cached = lru_cache(maxsize=1024)(_pack)
