from libc.stdint cimport uint64_t

from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState, Softness

cdef enum:
    # The kinds of joint.
    DISTANCE, REVOLUTE, PRISMATIC, WELD, WHEEL, MOUSE

cdef enum:
    # A joint's impulses: three that hold it together, and those along its free axis.
    SPRING = 3
    MOTOR, LOWER, UPPER, IMPULSES


cdef struct JointDef:
    # What a game asks of a joint. Angles are in radians.
    int kind
    double[2] anchor_a, anchor_b  # each in its body's frame
    double[2] axis                # in the frame of `a`
    double angle                  # of `b` against `a`, that counts as 0
    double rest                   # where a spring pulls to
    double low, high              # infinite for no limit
    double motor_speed, max_force
    double hertz, damping_ratio
    bint collide


cdef struct JointSettings:
    # A joint in the game's own units, so that it reads back what it wrote. A setting that its
    # kind lacks is 0, or infinite for the limits.
    double[2] anchor_a, anchor_b, axis  # as in JointDef
    double angle
    double[2] target
    double length, low, high, motor_speed, max_force, frequency, damping_ratio


cdef struct JacobianRow:
    # One direction that a joint acts in.
    double x, y, lever_a, lever_b
    double value  # where the bodies are along it


cdef struct JointBody:
    # One of a joint's two bodies, during a tick.
    BodyState* state
    double inverse_mass, inverse_inertia
    double arm_x, arm_y  # from its centre of mass to its anchor, in its frame
    double angle         # at the start of the tick


cdef struct Joint:
    # A joint's definition, its accumulated impulses and its working data.
    JointDef terms
    uint64_t first, second  # ids, or 0 for the world
    double[IMPULSES] impulses
    double[4] applied  # all that it has done in this sub-step: x, y, and the turn of each end
    double step
    bint edited
    bint strained  # its tree has once come apart, and has been solved exactly since
    # For one tick.
    int a, b  # indices of bodies
    int tree  # once there is a JointForest: of the body that it moves
    bint in_tree, is_exact
    double size  # of its bodies, in pixels
    JointBody[2] ends
    double offset_x, offset_y, relative_angle
    Softness stiff, spring
    int row_count  # how many of `rows` hold. A distance joint's second is across it
    JacobianRow[3] rows
    double[3][3] factors
    JacobianRow free_axis, motor_axis


# Loads its bodies and its softness for a tick. It has to be measured next.
cdef void prepare_joint(
    Joint* joint, const Body* bodies, BodyState* states, double step, double nominal_step
) noexcept nogil
# Takes its rows from where the bodies are now.
cdef void measure_joint(Joint* joint) noexcept nogil
# Applies its accumulated impulses.
cdef void warm_start_joint(Joint* joint) noexcept nogil
# With `use_bias`, it also works to close its error.
cdef void solve_joint(Joint* joint, bint use_bias) noexcept nogil
# The same for its spring and motor alone.
cdef void drive_joint(Joint* joint) noexcept nogil
# How far it has come apart, or past a limit, in pixels.
cdef double error_of(const Joint* joint) noexcept nogil
# Moves bodies that are further apart than their size, as after a teleport, a part of the way back.
cdef void close_gap(Joint* joint) noexcept nogil


cdef inline bint is_linear(const JacobianRow* row) noexcept nogil:
    # Whether it is in pixels, and not radians.
    return row.x != 0 or row.y != 0


cdef inline double coupling(
    const Joint* joint, const JacobianRow* p, const JacobianRow* q
) noexcept nogil:
    # The speed along one row from a unit impulse along another.
    return (
        (joint.ends[0].inverse_mass + joint.ends[1].inverse_mass) * (p.x * q.x + p.y * q.y)
        + joint.ends[0].inverse_inertia * p.lever_a * q.lever_a
        + joint.ends[1].inverse_inertia * p.lever_b * q.lever_b
    )


cdef inline void apply_impulse(
    Joint* joint, double x, double y, double on_a, double on_b
) noexcept nogil:
    # To `b`, and the opposite to `a`.
    cdef const JointBody* a = &joint.ends[0]
    cdef const JointBody* b = &joint.ends[1]
    a.state.vx, a.state.vy = a.state.vx - x * a.inverse_mass, a.state.vy - y * a.inverse_mass
    b.state.vx, b.state.vy = b.state.vx + x * b.inverse_mass, b.state.vy + y * b.inverse_mass
    a.state.spin -= on_a * a.inverse_inertia
    b.state.spin += on_b * b.inverse_inertia
    joint.applied[0], joint.applied[1] = joint.applied[0] + x, joint.applied[1] + y
    joint.applied[2], joint.applied[3] = joint.applied[2] + on_a, joint.applied[3] + on_b


cdef inline void apply_along(Joint* joint, const JacobianRow* row, double size) noexcept nogil:
    # An impulse of that size.
    apply_impulse(joint, row.x * size, row.y * size, row.lever_a * size, row.lever_b * size)


cdef inline double speed_along(const Joint* joint, const JacobianRow* row) noexcept nogil:
    # How fast the row's value grows.
    cdef const BodyState* a = joint.ends[0].state
    cdef const BodyState* b = joint.ends[1].state
    return (
        row.x * (<double>b.vx - a.vx) + row.y * (<double>b.vy - a.vy)
        + row.lever_b * b.spin - row.lever_a * a.spin
    )
