"""Takes bodies out of each other without giving them speed.

A soft contact is a spring, and among many bodies one pass of relaxing cannot take back all the
speed that springs give. So the solver is shown only the overlap that a contact's load accounts for.
The rest goes at the end of the tick, by solving the same contacts for moves (split impulses).
"""

from libc.math cimport fabs, sqrt
from libc.string cimport memset

from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.contact cimport Contact, max_push_speed
from glengine._ext.physics.contact_batch cimport ContactBatch
from glengine._ext.physics.graph_colouring cimport LANES

# A body that is pinched by a load would be thrown from side to side if it got out at once.
cdef float LOADED = 0.1      # px/s of impulse in a sub-step
cdef double LOADED_RATE = 8  # parts of such an overlap that go in a second


cdef int measure_overlaps(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const PushJob* p = <PushJob*>job
    cdef float hidden, part_to_remove, most = max_push_speed() * p.dt
    cdef float gentle = min(LOADED_RATE * p.dt, 1)
    cdef ContactBatch* batch
    cdef const Contact* c
    cdef int lane, point
    cdef Py_ssize_t i
    for i in range(first, stop):
        if not p.edges[i].b:
            continue
        c, lane = &p.contacts[i], p.edges[i].place % LANES
        batch = p.batches + p.edges[i].place // LANES
        part_to_remove = gentle if c.normal_impulse[0] + c.normal_impulse[1] > LOADED else 1
        for point in range(c.count):
            hidden = batch.base_separation[point][lane] - <float>c.separation[point]
            hidden *= part_to_remove
            batch.base_separation[point][lane] = max(
                max(batch.separation[point][lane], 0) - hidden, -most
            )
    return 0


cdef int clear_impulses(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef ContactBatch* batches = (<PushJob*>job).batches
    cdef Py_ssize_t i
    for i in range(first, stop):
        memset(batches[i].normal_impulse, 0, sizeof(batches[i].normal_impulse))
    return 0


cdef inline void even_out(ContactBatch* batch, int lane) noexcept nogil:
    cdef float half = 0.5, one = 1, rn_a, rn_b
    cdef float turn_a = batch.inv_inertia_a[lane] / batch.inv_mass_a[lane] * half
    cdef float turn_b = batch.inv_inertia_b[lane] / batch.inv_mass_b[lane] * half
    cdef int point
    batch.inv_mass_a[lane] = batch.inv_mass_b[lane] = half
    batch.inv_inertia_a[lane], batch.inv_inertia_b[lane] = turn_a, turn_b
    for point in range(2):
        rn_a, rn_b = batch.rn_a[point][lane], batch.rn_b[point][lane]
        batch.inverse_normal_mass[point][lane] = one + turn_a * rn_a * rn_a + turn_b * rn_b * rn_b
        batch.normal_impulse[point][lane] = 0
    if batch.coupling[lane] != 0:
        batch.coupling[lane] = (
            one + turn_a * rn_a * batch.rn_a[0][lane] + turn_b * rn_b * batch.rn_b[0][lane]
        )


cdef int even_out_masses(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # Or a light body between two heavy ones would stay there.
    cdef ContactBatch* batches = (<PushJob*>job).batches
    cdef Py_ssize_t i
    cdef int lane
    for i in range(first, stop):
        for lane in range(LANES):
            if 1e-6 < min(batches[i].inv_mass_a[lane], batches[i].inv_mass_b[lane]) < 0.25:
                even_out(&batches[i], lane)
    return 0


cdef void apply_push(
    const BodyState* push, const Body* body, double dt, BodyState* state
) noexcept nogil:
    cdef double most = max_push_speed() * dt
    cdef double size = max(
        sqrt(<double>push.vx * push.vx + <double>push.vy * push.vy),
        fabs(push.spin) * body.props.turn_radius,
    )
    cdef double part = most / size if size > most else 1
    state.x += part * push.vx
    state.y += part * push.vy
    state.angle += part * push.spin
