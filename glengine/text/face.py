"""What layout and drawing need of any kind of font."""

from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_GLYPH_SIDE = 2040  # texels

# Glyphs from left to right, as HarfBuzz's infos and positions, and what to add to their clusters.
Shaped = tuple[Sequence[Any], Sequence[Any], int]

_serials = count(1)


class GlyphImage(NamedTuple):
    pixels: NDArray[np.uint8]  # coverage, or RGBA that is not premultiplied
    left: int  # from the pen
    top: int
    is_colored: bool = False  # so the text's colour does not tint it


class Face:
    """One font at one weight and slant. Lengths are in its own units, unless they say not."""

    name: str
    units_per_em: float
    ascent, descent = 0.98, 0.27  # of a line, in ems. They centre capitals in it
    is_bitmap = has_color = False

    def __init__(self) -> None:
        self.serial = next(_serials)

    def has(self, character: str) -> bool:
        raise NotImplementedError

    def shape(
        self, text: str, start: int, end: int, script: str | None, right_to_left: bool
    ) -> Shaped:
        """A run of a text. Its neighbours count for how letters join."""
        raise NotImplementedError

    def lone_glyph(self, character: str) -> tuple[int, float]:
        """Its glyph and advance, which is negative unless only its neighbours can change it."""
        raise NotImplementedError

    def kerning(self, first: str, second: str) -> float:
        """Between two such characters. It is infinite if more than that happens to the pair."""
        raise NotImplementedError

    def draw(
        self, glyph: int, pixels: float, shift: float, outline: float, hinted: bool
    ) -> GlyphImage | None:
        """At `pixels` to the em, and `shift` of one to the right. An `outline` is filled."""
        raise NotImplementedError


def outlined(image: GlyphImage, width: float) -> GlyphImage:
    """The coverage of an RGBA glyph, grown by a disc."""
    reach, alpha = max(round(width), 1), image.pixels[..., 3]
    rows, columns = alpha.shape
    grown = np.zeros((rows + 2 * reach, columns + 2 * reach), np.uint8)
    wide, half = np.pad(alpha, ((0, 0), (reach, reach))), 0
    for up in range(reach, -1, -1):
        while (half + 1) ** 2 + up**2 <= reach * (reach + 1):
            wide, half = (
                np.maximum(wide, np.maximum(np.roll(wide, 1, 1), np.roll(wide, -1, 1))),
                half + 1,
            )
        for top in (reach - up, reach + up):
            np.maximum(grown[top : top + rows], wide, out=grown[top : top + rows])
    return GlyphImage(grown, image.left - reach, image.top - reach)
