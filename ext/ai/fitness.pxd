ctypedef double (*Function)(const double* x, int length) noexcept nogil


cdef class Fitness:
    # Scores `count` individuals of `length` numbers each.
    cdef int evaluate(self, const double* x, int count, int length, double* out) except -1
