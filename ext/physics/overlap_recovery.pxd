from libc.math cimport fabs

from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_batch cimport ContactBatch
from glengine._ext.physics.graph_colouring cimport GraphEdge


cdef struct PushJob:
    # The solver's contacts, after their last sub-step.
    const Body* bodies
    const Contact* contacts
    const GraphEdge* edges
    ContactBatch* batches
    double dt


# A task over contacts. Leaves in `base_separation` how far each point may close, or has to open.
cdef int measure_overlaps(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil
# A task over batches. It readies them for their PUSH stage.
cdef int clear_impulses(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil
# A task over batches. In the passes that follow, a heavy body gives way as much as a light one.
cdef int even_out_masses(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil
# Adds a push, within the speed limit, to how far a body has moved.
cdef void apply_push(
    const BodyState* push, const Body* body, double dt, BodyState* state
) noexcept nogil


cdef inline double least_slop() noexcept nogil:
    # Pixels, for a contact that bears weight.
    return 0.5


cdef inline bint bears_weight(const Contact* c, double gravity, double step) noexcept nogil:
    return (gravity > 0) & (c.normal_impulse[0] + c.normal_impulse[1] > 0.01 * gravity * step)


cdef inline double slop_of(
    const Contact* c, const Body* a, const Body* b, double gravity, double dt, double step
) noexcept nogil:
    # The overlap that is left to a contact's spring. With no gravity, any speed from it would last.
    if gravity == 0:
        return 0
    cdef double speed = (
        fabs(b.vx - a.vx) + fabs(b.vy - a.vy) + fabs(a.spin) * a.props.turn_radius
        + fabs(b.spin) * b.props.turn_radius
    )
    if speed <= 2 and not bears_weight(c, gravity, step):
        return 1e-6 + speed * dt
    return least_slop() if a.props.inverse_mass > 0 else 2  # those among bodies add up


cdef inline bint hide_overlap(
    ContactBatch* batch, int lane, const Contact* c, const Body* a, const Body* b, double dt,
    double step,
) noexcept nogil:
    # Takes from a prepared contact the overlap that its load does not account for, and returns
    # whether that is worth a push.
    cdef double deepest = -min(c.separation[0], c.separation[1]), gravity = fabs(b.ax) + fabs(b.ay)
    if deepest <= least_slop() * bears_weight(c, gravity, step):
        return False
    cdef double slop = slop_of(c, a, b, gravity, dt, step)
    cdef float softness = batch.compliance[lane] / batch.bias_rate[lane]
    cdef float[2] depths
    cdef int i
    for i in range(2):
        depths[i] = c.normal_impulse[i] * batch.inverse_normal_mass[i][lane] * softness
    if deepest <= slop + 2 * (depths[0] + depths[1]):
        return False
    for i in range(c.count):
        batch.separation[i][lane] = max(batch.separation[i][lane], -depths[i])
        batch.base_separation[i][lane] = batch.separation[i][lane]
    return deepest > 1e-6
