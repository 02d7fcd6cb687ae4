"""Many points at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glengine._ext.vec2 import LIMIT
from glengine._lazy import np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def finite_points(value: ArrayLike, name: str) -> NDArray[np.float64]:
    """`value`, a point or an array of them, as an (n, 2) array."""
    try:
        points = np.ascontiguousarray(value, float)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be a point or an (n, 2) array: {error}") from None
    if points.size and (points.ndim > 2 or points.shape[-1] != 2):
        raise ValueError(f"{name} must be a point or an (n, 2) array, not of shape {points.shape}")
    if not np.abs(points).max(initial=0) <= LIMIT:
        raise ValueError(f"{name} must be finite and at most 1e12 in size")
    return points.reshape(-1, 2)
