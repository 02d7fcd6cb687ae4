"""Aseprite's blend modes, by the formulas of W3C's Compositing and Blending."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS = 128  # at a time, to keep the floats few


def _hard_light(b: Any, s: Any) -> Any:
    return np.where(s < 0.5, 2 * b * s, 1 - 2 * (1 - b) * (1 - s))


def _soft_light(b: Any, s: Any) -> Any:
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    return b + (2 * s - 1) * np.where(s <= 0.5, b * (1 - b), lifted - b)


MODES: dict[int, Callable[[Any, Any], Any]] = {
    1: np.multiply,
    2: lambda b, s: b + s - b * s,
    3: lambda b, s: _hard_light(s, b),
    4: np.minimum,
    5: np.maximum,
    6: lambda b, s: b / np.maximum(1 - s, 1e-4),
    7: lambda b, s: 1 - (1 - b) / np.maximum(s, 1e-4),
    8: _hard_light,
    9: _soft_light,
    10: lambda b, s: abs(b - s),
    11: lambda b, s: b + s - 2 * b * s,
    16: np.add,
    17: np.subtract,
    18: lambda b, s: b / np.maximum(s, 1e-4),
}


def lay_over(below: NDArray[np.uint8], above: NDArray[np.uint8], mode: int, opacity: float) -> None:
    """Changes `below`, and may change `above`."""
    import PIL.Image

    if mode and mode not in MODES:
        raise ValueError("a layer blends by hue, saturation, colour or luminosity: export a PNG")
    for top in range(0, len(above), ROWS):
        low, high = below[top : top + ROWS], above[top : top + ROWS]
        if mode:
            b, s = low / 255, high[..., :3] / 255
            mixed = s + (MODES[mode](b[..., :3], s).clip(0, 1) - s) * b[..., 3:]
            high[..., :3] = np.rint(mixed * 255)
        high[..., 3] = np.rint(high[..., 3] * opacity)
        pictures = (PIL.Image.fromarray(np.ascontiguousarray(each)) for each in (low, high))
        low[:] = np.asarray(PIL.Image.alpha_composite(*pictures))
