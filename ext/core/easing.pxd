cdef enum:
    # The families of curves.
    QUAD, CUBIC, QUART, QUINT, SINE, EXPO, CIRC, BACK, ELASTIC, BOUNCE

cdef enum:
    LINEAR, IN, OUT, IN_OUT  # an easing is 4 * its family + one of these


# The number of an easing's name. Raises for an unknown one.
cdef int easing_of(object name) except -1
# The ease-in curve of a family that is not a power.
cdef double ease_in_curve(int family, double t) noexcept nogil


cdef inline double ease_in(int family, double t) noexcept nogil:
    # The ease-in curve of any family.
    if family > QUINT:
        return ease_in_curve(family, t)
    cdef double square = t * t
    if family <= CUBIC:
        return square if family == QUAD else square * t
    return square * square if family == QUART else square * square * t


cdef inline double eased(int easing, double t) noexcept nogil:
    # From 0 at a `t` of 0 to 1 at 1, with the same bits on every CPU.
    if easing == LINEAR or t <= 0 or t >= 1:
        return min(max(t, 0), 1)
    cdef int family = easing >> 2
    if easing & 3 == IN:
        return ease_in(family, t)
    if easing & 3 == OUT:
        return 1 - ease_in(family, 1 - t)
    return ease_in(family, 2 * t) / 2 if t < 0.5 else 1 - ease_in(family, 2 - 2 * t) / 2
