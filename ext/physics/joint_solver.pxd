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
    # For one tick.
    int a, b  # indices of bodies
    JointBody[2] ends
    double offset_x, offset_y, relative_angle
    Softness stiff, spring
    int row_count  # how many of `rows` there are
    JacobianRow[3] rows
    double[3][3] factors
    JacobianRow free_axis, motor_axis


# Loads its bodies and its softness for a tick.
cdef void prepare_joint(
    Joint* joint, const Body* bodies, BodyState* states, double step, double nominal_step
) noexcept nogil
# Takes its rows from where the bodies are now.
cdef void measure_joint(Joint* joint) noexcept nogil
# Applies its accumulated impulses.
cdef void warm_start_joint(Joint* joint) noexcept nogil
# With `use_bias`, it also works to close its error.
cdef void solve_joint(Joint* joint, bint use_bias) noexcept nogil
