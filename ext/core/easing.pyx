"""Curves from 0 to 1. Each family is given by its ease-in, and its other forms are mirrors."""

from libc.math cimport sqrt

from glengine._ext.core.trig cimport exp, sincos_degrees
from glengine._ext.vec2 cimport read_number

from glengine.errors import suggestion

FAMILIES = ("quad", "cubic", "quart", "quint", "sine", "expo", "circ", "back", "elastic", "bounce")
EASINGS = ("linear", *[f"{name}_{way}" for name in FAMILIES for way in ("in", "out", "in_out")])
cdef dict NUMBERS = {name: 4 * (i // 3) + 1 + i % 3 for i, name in enumerate(EASINGS[1:])}
NUMBERS["linear"] = LINEAR

cdef double OVERSHOOT = 1.70158  # with which `back` goes a tenth too far


cdef int easing_of(object name) except -1:
    if not isinstance(name, str):
        raise TypeError(f"ease must be a name such as 'quad_out', not {name!r}")
    if name not in NUMBERS:
        raise ValueError(f"there is no easing called {name!r}{suggestion(name, EASINGS)}")
    return NUMBERS[name]


cdef inline double expo_in(double t) noexcept nogil:
    # Doubles ten times on its way, lowered so that it starts at exactly 0.
    return (exp(6.931471805599453 * t) - 1) / 1023


cdef inline double bounce_in(double t) noexcept nogil:
    # Backwards in time, a fall and three bounces that are each a quarter as high as the last.
    cdef double time = (1 - t) * 2.75, top = 0, half = 1
    while time > top + half and half > 0.125:
        top, half = top + 1.5 * half, half / 2
    return half * half - (time - top) * (time - top)


cdef double ease_in_curve(int family, double t) noexcept nogil:
    cdef double sine, cosine
    if family == SINE:
        sincos_degrees(90 * t, &sine, &cosine)
        return 1 - cosine
    if family == ELASTIC:
        sincos_degrees(1200 * (1 - t), &sine, &cosine)
        return expo_in(t) * cosine
    if family == BACK:
        return t * t * ((OVERSHOOT + 1) * t - OVERSHOOT)
    return expo_in(t) if family == EXPO else 1 - sqrt(1 - t * t) if family == CIRC else bounce_in(t)


def ease(name, t):
    """An easing such as "quad_out" at `t`, which is held to 0 to 1. Some overshoot on the way."""
    return eased(easing_of(name), read_number(t, "t"))
