cdef enum:
    # The phases that native code reports.
    OTHER, BROAD_PHASE, NARROW_PHASE, SOLVER, QUERIES

# The time from now on is that phase's. Returns the one before, to go back to.
cdef int enter_phase(int phase) noexcept nogil
# Adds to the frame's count of touching pairs.
cdef void count_pairs(Py_ssize_t pairs) noexcept nogil
