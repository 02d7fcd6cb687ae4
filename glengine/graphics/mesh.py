"""Checks the arguments of `Canvas.triangles`, and packs its vertices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine.assets.color import ColorLike, as_color
from glengine.geometry.points import finite_points

MAX_VERTICES = 3_000_000


def checked_points(value: Any, name: str, limit: int) -> NDArray[np.float64]:
    """An (n, 2) array. The length is checked first, since converting a huge one is slow."""
    if hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0 and len(value) > limit:
        raise ValueError(f"{name} can have at most {limit:,} points, not {len(value):,}")
    return finite_points(value, name)


def pack_vertices(
    points: ArrayLike,
    indices: ArrayLike | None,
    color: ColorLike,
    colors: Sequence[ColorLike] | ArrayLike | None,
    region: tuple[int, int, int, int, int] | None,
    uv: ArrayLike | None,
    origin: tuple[int, int],
) -> bytes:
    """Eight floats for each corner of each triangle: its place, its texel and its colour."""
    places = checked_points(points, "points", MAX_VERTICES)
    vertices = np.zeros((len(places), 8), np.float32)
    vertices[:, :2] = places - origin
    if (region is None) != (uv is None):
        raise ValueError("image and uv go together: uv has each point's place in the image")
    if region is not None:
        shares = checked_points(uv, "uv", MAX_VERTICES)
        if len(shares) != len(places):
            raise ValueError(f"there are {len(places)} points but {len(shares)} in uv")
        if shares.min(initial=0) < -1e-6 or shares.max(initial=0) > 1 + 1e-6:
            raise ValueError("uv must be from 0 to 1: an image does not repeat")
        vertices[:, 2:4] = shares * region[3:] + region[1:3]
    vertices[:, 4:] = np.divide(as_color(color, "color"), 255)
    if colors is not None:
        given = _read_colors(colors, len(places))
        vertices[:, 4 : 4 + given.shape[1]] *= given / 255
    if indices is not None:
        vertices = vertices[_read_indices(indices, len(places))]
    if len(vertices) % 3:
        name = "points" if indices is None else "indices"
        raise ValueError(f"triangles need three {name} each, but there are {len(vertices)}")
    return vertices.tobytes()


def _read_colors(colors: Any, count: int) -> NDArray[Any]:
    if isinstance(colors, str) or not hasattr(colors, "__len__") or len(colors) != count:
        raise ValueError(f"colors must have a colour for each of the {count} points")
    if not isinstance(colors, np.ndarray) or colors.dtype.kind not in "iuf":
        return np.array([as_color(each, "each of colors") for each in colors]).reshape(-1, 4)
    if colors.shape[1:] not in ((3,), (4,)) or not ((colors >= 0) & (colors <= 255)).all():
        raise ValueError("an array of colors must be (n, 3) or (n, 4), with values from 0 to 255")
    return colors


def _read_indices(indices: ArrayLike, count: int) -> NDArray[np.intp]:
    given = np.asarray(indices)
    if given.size > MAX_VERTICES:
        raise ValueError(f"there can be at most {MAX_VERTICES:,} indices, not {given.size:,}")
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
        raise ValueError(f"indices must be whole numbers from 0 to {count - 1}")
    return given.astype(np.intp).ravel()
