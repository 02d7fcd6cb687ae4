from libc.math cimport M_PI


cdef extern from "physics/body_state.h" nogil:
    ctypedef struct State:
        # A body in the solver. The first is the ground, which stands for all that is at rest.
        float vx, vy, spin, unused
        float x, y, angle, spare


cdef struct Softness:
    double rate      # the speed that a pixel of error asks for
    double firmness  # from 0, which does nothing, to 1, which is rigid


cdef inline Softness softness(double hertz, double damping_ratio, double step) noexcept nogil:
    # A spring and damper as a constraint. Catto, "Soft Constraints", 2011.
    cdef double omega = 2 * M_PI * hertz, drag = 2 * damping_ratio + step * omega
    cdef double pull = step * omega * drag
    return Softness(omega / drag, pull / (1 + pull))
