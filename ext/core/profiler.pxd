cdef enum:
    OTHER, BROAD, NARROW, SOLVER

# The time from now on is that phase's. Returns the one before, to go back to.
cdef int lap(int phase) noexcept nogil
cdef void count_pairs(Py_ssize_t pairs) noexcept nogil
