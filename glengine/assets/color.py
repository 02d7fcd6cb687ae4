"""Colours."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple

from glengine._core.slips import warn_once
from glengine._ext.vec2 import finite_number
from glengine.errors import suggestion


class Color(NamedTuple):
    """Red, green, blue and opacity, each from 0 to 255.

    Wherever one is expected, you can also give: "#rgb", "#rrggbb", "#rrggbbaa", a CSS name such as
    "red", and three or four numbers.
    """

    r: int
    g: int
    b: int
    a: int = 255


ColorLike = str | Sequence[float]

MAX_USUAL_ALPHA = 16.0  # well past 1, since a fade such as `lifetime * 4` starts there


def pack_color(color: ColorLike, name: str = "color") -> int:
    """The colour as the 32 bits that the renderer reads: red lowest."""
    if type(color) is str or type(color) is tuple:
        try:
            return _pack_cached(color, name)
        except TypeError:
            pass  # it cannot be cached, or is no colour: the next line gives the real error
    return _pack(color, name)


def unpack_color(bits: int) -> Color:
    return Color(*bits.to_bytes(4, "little"))


def as_color(color: ColorLike, name: str) -> Color:
    return unpack_color(pack_color(color, name))


def as_opacity(value: float, name: str) -> float:
    number = finite_number(value, name)
    if number > MAX_USUAL_ALPHA:
        warn_of_byte_alpha(number, name)
    return number


def warn_of_byte_alpha(value: float, name: str) -> None:
    warn_once(
        "alpha from 0 to 255",
        f"{name} goes from 0 to 1, so {value:g} is fully opaque. "
        f"If you meant {value:g} out of 255, write {value:g} / 255",
    )


def warn_of_unit_color(color: Sequence[float], name: str) -> None:
    given = ", ".join(f"{float(part):g}" for part in color)
    warn_once(
        "color from 0 to 1",
        f"{name} takes numbers from 0 to 255, so ({given}) is almost black. "
        f"If you meant them from 0 to 1, write {tuple(round(255 * float(c)) for c in color)}",
    )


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
    if max(color) <= 1 and any(part and not isinstance(part, Integral) for part in [*color][:3]):
        warn_of_unit_color(color, name)
    elif (
        len(color) == 4 and 0 < color[3] < 1 and all(isinstance(c, Integral) for c in [*color][:3])
    ):
        warn_once(
            "color with an alpha from 0 to 1",
            f"{name}'s fourth number goes from 0 to 255, so {float(color[3]):g} is transparent. "
            f"If you meant it from 0 to 1, write {round(255 * float(color[3]))}",
        )
    return int.from_bytes(bytes(Color(*(round(float(part)) for part in color))), "little")


@lru_cache(maxsize=1024)
def _pack_cached(color: str | tuple[float, ...], name: str) -> int:
    if type(color) is tuple and 1 in color[:3] and {*color} <= {0, 1}:
        raise TypeError("a cache takes (1.0, 0, 0), which is a slip, for (1, 0, 0), which is not")
    return _pack(color, name)
