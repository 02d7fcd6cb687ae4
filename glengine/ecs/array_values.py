"""Checks values given for many entities at once: an array of them, or one for all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glengine._ext.ecs.columns import DERIVED, KINDS, OBJECTS
from glengine._ext.ecs.field import Field
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2
from glengine._lazy import np
from glengine.assets.color import warn_of_unit_color
from glengine.ecs.codecs import Scale

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ACCEPTED = {"real": "biuf", "vector": "biuf", "integer": "biu", "flag": "biu"}


def to_cells(field: Field, store: Store, value: Any, count: int) -> NDArray[np.uint8]:
    """Checked bytes for a column: a row for each of `count` entities, or a single row for all."""
    if not _is_series(field, value):
        return np.frombuffer(field.to_bytes(store, value), np.uint8).reshape(1, -1)
    if len(value) != count:
        shape = f"shape {value.shape}" if isinstance(value, np.ndarray) else f"{len(value)} values"
        raise ValueError(f"{field.label} needs one value, or one for each of {count}, not {shape}")
    if count == 0:
        return np.zeros((0, 1), np.uint8)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if field.kind == "color":
            return _colors(field, value)
        if field.kind in _ACCEPTED and not field.flags & OBJECTS:
            return _numbers(field, value).view(np.uint8).reshape(count, -1)
    cells = b"".join([field.to_bytes(store, item) for item in value])
    return np.frombuffer(cells, np.uint8).reshape(count, -1)


def _has_parts(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence | Vec2) and not isinstance(value, str | bytes)


def _is_series(field: Field, value: Any) -> bool:
    if not _has_parts(value):
        return False
    if len(value) == 0 or _has_parts(value[0]):
        return True
    if field.kind == "color":
        return isinstance(value[0], str)
    if isinstance(field.codec, Scale):  # a tuple is one (x, y); a list or array, one for each
        return not isinstance(value, tuple | Vec2)
    return field.kind != "vector"


def _numbers(field: Field, array: NDArray[Any]) -> NDArray[Any]:
    dtype, cell_shape = KINDS[field.kind]
    if isinstance(field.codec, Scale) and array.ndim == 1:
        array = np.column_stack([array, array])
    if array.shape[1:] != cell_shape:
        wanted = (len(array), *cell_shape)
        raise ValueError(f"{field.label} needs an array of shape {wanted}, not {array.shape}")
    if array.dtype.kind not in _ACCEPTED[field.kind]:
        raise TypeError(f"{field.label} holds {np.dtype(dtype)} values, not {array.dtype}")
    if array.dtype == np.uint64 and field.kind == "integer" and array.max() >> np.uint64(63):
        raise ValueError(f"{field.label} must fit in 64 bits, not be {array.max()}")
    cells = np.array(array, dtype, order="C")
    field.check(cells)
    if field.flags & DERIVED and not (cells >= 1e-30).all():
        raise ValueError(f"{field.label} must be greater than 0, not {cells.min()}")
    return cells


def _colors(field: Field, array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.shape[1:] not in ((3,), (4,)):
        raise ValueError(f"{field.label} needs an array of shape (n, 3 or 4), not {array.shape}")
    if not ((array >= 0) & (array <= 255)).all():
        raise ValueError(f"{field.label} must be from 0 to 255, not {array.min()} to {array.max()}")
    if array.dtype.kind == "f" and array.max() <= 1 and array[:, :3].any():
        warn_of_unit_color(array[array[:, :3].sum(axis=1).argmax()].tolist(), field.label)
    cells = np.full((len(array), 4), 255, np.uint8)
    cells[:, : array.shape[1]] = np.rint(array)
    return cells
