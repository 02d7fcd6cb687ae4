from glengine._ext.physics.joint_solver cimport LOWER, MOTOR, UPPER, Joint


cdef extern from "physics/hinge_simd.h" nogil:
    enum:
        MEASURE_HINGES, WARM_START_HINGES, SOLVE_HINGES

    ctypedef struct HingeBatch:
        # Eight hinges with no spring, which share no body that can move.
        float* states[2][8]
        double[2][8] inverse_mass, inverse_inertia, impulse, arm_x, arm_y, start_angle, offset, gap
        double[8] low, high, motor_speed, max_impulse, motor_impulse, lower_impulse, upper_impulse
        double[8] relative_angle, angle
        double[4][8] applied

    ctypedef struct HingeJob:
        # What to do with a batch.
        int stage
        bint has_motor, has_limits
        double step, bias_rate, mass_scale

    ctypedef void (*HingePass)(HingeBatch*, int count, const HingeJob*) noexcept nogil
    HingePass hinge_pass_of_width(int width)


cdef inline void load_hinge(HingeBatch* batch, int lane, const Joint* joint) noexcept nogil:
    # From one that has just been prepared.
    cdef int i
    for i in range(2):
        batch.states[i][lane] = <float*>joint.ends[i].state
        batch.inverse_mass[i][lane] = joint.ends[i].inverse_mass
        batch.inverse_inertia[i][lane] = joint.ends[i].inverse_inertia
        batch.arm_x[i][lane], batch.arm_y[i][lane] = joint.ends[i].arm_x, joint.ends[i].arm_y
        batch.start_angle[i][lane], batch.impulse[i][lane] = joint.ends[i].angle, joint.impulses[i]
    batch.offset[0][lane], batch.offset[1][lane] = joint.offset_x, joint.offset_y
    batch.relative_angle[lane] = joint.relative_angle
    batch.low[lane], batch.high[lane] = joint.terms.low, joint.terms.high
    batch.motor_speed[lane] = joint.terms.motor_speed
    batch.max_impulse[lane] = joint.terms.max_force * joint.step
    batch.motor_impulse[lane] = joint.impulses[MOTOR]
    batch.lower_impulse[lane] = joint.impulses[LOWER]
    batch.upper_impulse[lane] = joint.impulses[UPPER]
    for i in range(4):
        batch.applied[i][lane] = 0


cdef inline void store_hinge(const HingeBatch* batch, int lane, Joint* joint) noexcept nogil:
    # Its impulses, and how far it is along its rows. The rows themselves are left stale.
    cdef int i
    joint.impulses[0], joint.impulses[1] = batch.impulse[0][lane], batch.impulse[1][lane]
    joint.impulses[MOTOR] = batch.motor_impulse[lane]
    joint.impulses[LOWER] = batch.lower_impulse[lane]
    joint.impulses[UPPER] = batch.upper_impulse[lane]
    joint.rows[0].value, joint.rows[1].value = batch.gap[0][lane], batch.gap[1][lane]
    joint.free_axis.value, joint.row_count = batch.angle[lane], 2
    for i in range(4):
        joint.applied[i] = batch.applied[i][lane]
