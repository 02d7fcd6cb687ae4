from libc.math cimport M_PI


cdef extern from "physics/body_state.h" nogil:
    ctypedef struct BodyState:
        # A body in the solver. The first is the ground, which stands for all that is at rest.
        float vx, vy, spin, unused
        float x, y, angle, spare


cdef struct StartVelocity:
    # What a body came to the solver with.
    float vx, vy, spin


cdef struct Softness:
    # The coefficients of a soft constraint.
    double bias_rate   # the speed that a pixel of error asks for
    double mass_scale  # from 0, which does nothing, to 1, which is rigid


cdef inline bint is_moving(const BodyState* state) noexcept nogil:
    # Whether it has any velocity.
    return state.vx != 0 or state.vy != 0 or state.spin != 0


cdef inline Softness make_softness(double hertz, double damping_ratio, double step) noexcept nogil:
    # A spring and damper as a constraint. Catto, "Soft Constraints", 2011.
    cdef double omega = 2 * M_PI * hertz, a1 = 2 * damping_ratio + step * omega
    cdef double a2 = step * omega * a1
    return Softness(omega / a1, a2 / (1 + a2))
