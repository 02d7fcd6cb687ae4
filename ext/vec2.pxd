cimport cython
from libc.math cimport fabs


@cython.final
cdef class Vec2:
    # An immutable vector, for Python.
    cdef readonly double x, y


cdef struct Pair:
    # A vector by value, for native code.
    double x, y


# Makes a Vec2 without calling `__init__`.
cdef Vec2 new_vec2(double x, double y)

# Reads a Vec2 or any two numbers. `name` is what an error calls the value.
cdef Pair read_pair(object value, str name) except *

# The same, refusing NaN and anything beyond the world's range.
cdef Pair read_finite(object value, str name) except *

# Reads one number, refusing NaN and anything beyond the world's range.
cdef double read_any_number(object value, str name) except? -1


cdef inline double world_limit() noexcept nogil:
    # The largest coordinate, speed or size. Products of a few such numbers cannot overflow.
    return 1e12


cdef inline double clamp_to_world(double value) noexcept nogil:
    # Within that limit. NaN gives 0.
    return value if fabs(value) <= world_limit() else world_limit() * ((value > 0) - (value < 0))


cdef inline double read_number(object value, str name) except? -1:
    # `read_any_number`, without the call for a good float.
    if type(value) is float and fabs(<double>value) <= world_limit():
        return <double>value
    return read_any_number(value, name)
