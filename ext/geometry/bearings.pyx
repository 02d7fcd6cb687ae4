"""Angles and directions for whole arrays, to the same bits on every CPU."""

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.core.trig cimport atan2_degrees, sincos_degrees

from glengine._lazy import np


def directions_of(angles):
    """directions_of(angles)

    A unit vector for each angle in degrees, as `Vec2.from_angle` gives it, along a new last axis.

    Use it in place of numpy's `cos` and `sin`, whose last bits differ from one CPU to another.
    """
    angles = np.asarray(angles, float)
    result = np.empty((*angles.shape, 2))
    cdef Borrowed given = Borrowed(angles.ravel(), 8), out = Borrowed(result.ravel(), 16)
    cdef double* pairs = <double*>out.data
    cdef Py_ssize_t i
    for i in range(given.count):
        sincos_degrees((<double*>given.data)[i], &pairs[2 * i + 1], &pairs[2 * i])
    return result


def angles_of(vectors):
    """angles_of(vectors)

    The angle in degrees of each (x, y) along the last axis, as `Vec2.angle` gives it.

    Use it in place of numpy's `arctan2`, whose last bits differ from one CPU to another.
    """
    vectors = np.asarray(vectors, float)
    if vectors.shape[max(vectors.ndim - 1, 0):] != (2,):
        raise ValueError(f"vectors must have a last axis of 2, not the shape {vectors.shape}")
    result = np.empty(vectors.shape[:len(vectors.shape) - 1])
    cdef Borrowed given = Borrowed(vectors.ravel(), 16), out = Borrowed(result.ravel(), 8)
    cdef const double* pairs = <double*>given.data
    cdef Py_ssize_t i
    for i in range(given.count):
        (<double*>out.data)[i] = atan2_degrees(pairs[2 * i + 1], pairs[2 * i])
    return result
