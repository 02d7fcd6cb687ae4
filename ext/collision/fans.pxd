from glengine._ext.collision.search cimport Scope
from glengine._ext.vec2 cimport Pair


# How far each ray gets from a point, to the same bits as `find_first` gives. A ray's x is its angle
# from `facing`, and its y is its length.
cdef int cast_fan(
    const Scope* scope, Pair start, double facing, const Pair* rays, Py_ssize_t count,
    double* distances,
) except -1 nogil
