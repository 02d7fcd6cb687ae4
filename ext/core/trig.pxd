# These use only operations that IEEE 754 defines exactly, so every CPU gives the same bits.

# Exact at multiples of 90 degrees. NaN for an angle that is not finite.
cdef void sincos_degrees(double angle, double* sine, double* cosine) noexcept nogil

# In (-180, 180]; 0 for (0, 0).
cdef double atan2_degrees(double y, double x) noexcept nogil

# e to the power of x.
cdef double exp(double x) noexcept nogil

# The natural logarithm of a positive, finite number.
cdef double log(double x) noexcept nogil


cdef inline double to_degrees(double radians) noexcept nogil:
    # From radians.
    return radians * 57.29577951308232


cdef inline double to_radians(double degrees) noexcept nogil:
    # From degrees.
    return degrees * 0.017453292519943295


cdef inline void sincos_radians(double angle, double* sine, double* cosine) noexcept nogil:
    # As `sincos_degrees`.
    sincos_degrees(to_degrees(angle), sine, cosine)
