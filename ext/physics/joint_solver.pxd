from libc.stdint cimport uint64_t

from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport Softness, State

cdef enum:
    DISTANCE, REVOLUTE, PRISMATIC, WELD, WHEEL, MOUSE

cdef enum:
    # A joint's impulses: three that hold it together, and those along its freedom.
    SPRING = 3
    MOTOR, LOWER, UPPER, IMPULSES


cdef struct Terms:
    # What a game asks of a joint. Angles are in radians.
    int kind
    double[2] anchor_a, anchor_b  # each in its body's frame
    double[2] axis                # in the frame of `a`
    double angle                  # of `b` against `a`, that counts as 0
    double rest                   # where a spring pulls to
    double low, high              # infinite for no limit
    double motor_speed, most_force
    double hertz, damping_ratio
    bint collide


cdef struct Row:
    # One direction that a joint acts in.
    double x, y, lever_a, lever_b
    double value  # where the bodies are along it


cdef struct End:
    State* state
    double inverse_mass, inverse_inertia
    double arm_x, arm_y  # from its centre of mass to its anchor, in its frame
    double angle         # at the start of the tick


cdef struct Joint:
    Terms terms
    uint64_t first, second  # ids, or 0 for the world
    double[IMPULSES] impulses
    double[4] applied  # all that it has done in this sub-step: x, y, and the turn of each end
    double step
    bint edited
    # For one tick.
    int a, b  # indices of bodies
    End[2] ends
    double apart_x, apart_y, turned
    Softness hold, spring
    int held  # how many of `rows` there are
    Row[3] rows
    double[3][3] factors
    Row freedom, driven


cdef void prepare_joint(
    Joint* joint, const Body* bodies, State* states, double step, double usual_step
) noexcept nogil
# Takes its rows from where the bodies are now.
cdef void measure_joint(Joint* joint) noexcept nogil
cdef void warm_start_joint(Joint* joint) noexcept nogil
# With `push`, it also works to close its error.
cdef void solve_joint(Joint* joint, bint push) noexcept nogil
