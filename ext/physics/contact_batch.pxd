from libc.stdint cimport uint32_t


cdef extern from "physics/contact_batch.h" nogil:
    ctypedef struct ContactBatch:
        # Eight contacts that share no body which can move.
        uint32_t[8] a, b
        float[8] inv_mass_a, inv_mass_b, inv_inertia_a, inv_inertia_b, normal_x, normal_y
        float[2][8] rn_a, rn_b, inverse_normal_mass, base_separation, separation, normal_impulse
        float[8] rt_a, rt_b, tangent_mass, friction, tangent_impulse
        float[8] bias_rate, compliance, total_impulse, coupling

    ctypedef struct SurfaceBatch:
        # Their belts and rolling resistance.
        float[8] speed, rolling_arm, rolling_mass, rolling_impulse


cdef inline double no_point() noexcept nogil:
    # The gap at a second point that a contact does not have.
    return 1e15
