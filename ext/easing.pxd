# The number of an easing's name. Raises for an unknown one.
cdef int easing_of(object name) except -1

# From 0 at a `t` of 0 to 1 at 1, with the same bits on every CPU.
cdef double eased(int easing, double t) noexcept nogil
