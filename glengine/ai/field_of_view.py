"""What viewers see of a grid."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._ext.ai.shadowcasting import cast_shadows, cells_under
from glengine._ext.ecs.store import Handle
from glengine.ai.terrain import Terrain
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group

Viewers = ArrayLike | Entity | Group[Any] | Sequence[Entity]


def field_of_view(terrain: Terrain, viewers: Viewers, radius: ArrayLike) -> NDArray[np.bool_]:
    terrain.sync()
    points = _positions_of(viewers)
    cells = _native(terrain, viewers) if points is None else cells_under(terrain.lattice, points)
    radii = _radii(radius, len(cells))
    if points is not None and terrain.layout.is_staggered:  # whose native grid has more cells
        inside = _are_inside(terrain, cells)
        cells, radii = cells[inside], radii[inside]
    return terrain.layout.gather(cast_shadows(terrain.nav_grid, cells, radii))


def _positions_of(viewers: Any) -> NDArray[np.float64] | None:
    """None unless they are entities."""
    if isinstance(viewers, Group):
        return np.ascontiguousarray(viewers.position, np.float64)
    listed: Any = [viewers] if isinstance(viewers, Handle) else viewers
    if isinstance(listed, Sequence) and listed and all(isinstance(e, Handle) for e in listed):
        return np.array([tuple(each.position) for each in listed], np.float64)
    return None


def _native(terrain: Terrain, viewers: Any) -> NDArray[np.int32]:
    try:
        cells = np.asarray(viewers)
    except ValueError:
        cells = np.asarray(None)
    if cells.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int32)
    if cells.dtype.kind not in "iu" or cells.shape[-1:] != (2,) or cells.ndim > 2:
        raise TypeError(
            f"viewers must be entities, or cells of two whole numbers (x, y), not {viewers!r:.60}: "
            "cell_at gives the cell at a point"
        )
    cells = cells.reshape(-1, 2)
    for cell in cells[((cells < 0) | (cells >= terrain.layout.size)).any(axis=1)][:1]:
        terrain.check(cell, "the viewer")
    return np.column_stack(terrain.layout.to_native(*cells.astype(np.int32).T))


def _are_inside(terrain: Terrain, native: NDArray[np.int32]) -> NDArray[np.bool_]:
    cells = terrain.layout.cells_of(native)
    return np.asarray(((cells >= 0) & (cells < terrain.layout.size)).all(axis=1))


def _radii(radius: Any, count: int) -> NDArray[np.float64]:
    radii = np.asarray(min(radius, 1 << 62) if type(radius) is int else radius)
    if radii.dtype.kind not in "iuf":
        raise TypeError(f"radius must be a number of cells, not {radius!r:.60}")
    if radii.shape not in ((), (count,)):
        raise ValueError(
            f"radius must be one number, or one for each of {count} viewers, "
            f"not of shape {radii.shape}"
        )
    if not (radii >= 0).all():
        raise ValueError(f"radius must be 0 or more, not {radii[~(radii >= 0)][0]}")
    return np.full(count, radii, np.float64)
