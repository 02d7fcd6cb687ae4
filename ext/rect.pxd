cimport cython


@cython.final
cdef class Rect:
    # An immutable rectangle.
    cdef readonly double x, y, width, height


# Reads a Rect or any four numbers. `name` is what an error calls the value.
cpdef Rect as_rect(object value, str name)
