"""The solver: sub-steps of soft contacts, each warm started and then relaxed.

The method is Catto's ("Solver2D", 2024). It works in floats on how far bodies have moved, so it
is as steady far from the origin as near it.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.body cimport Body
from glengine._ext.colouring cimport LANES, Plan, colour
from glengine._ext.contact cimport EXEMPT, Contact, opening_speed, resting_speed
from glengine._ext.joints cimport Joints
from glengine._ext.memory cimport Scratch
from glengine._ext.roster cimport Roster
from glengine._ext.state cimport Softness, State, softness
from glengine._ext.table cimport KINEMATIC


cdef extern from "contact_lanes.h" nogil:
    enum:
        WARM, PUSH, RELAX, REBOUND

    ctypedef struct Batch:
        uint32_t[8] a, b
        float[8] share_a, share_b, turn_a, turn_b, normal_x, normal_y
        float[2][8] lever_a, lever_b, give, start, separation, impulse
        float[8] grip_a, grip_b, grip_mass, friction, rub, rate, softness, total, coupling

    ctypedef void (*Pass)(Batch*, int, State*, int, float, float) noexcept nogil
    Pass pass_of_width(int width)

cdef enum:
    PUSHES = 2    # passes in a sub-step; with one, contacts could be only half as stiff
    REBOUNDS = 4  # passes that spread a bounce through what holds the bodies

cdef float MOST_PUSH = 120  # px/s at which an overlap is pushed apart
# A contact's frequency, as a part of the sub-step's. Much more makes a tall stack shiver.
cdef double STIFFNESS = 0.18
cdef double DAMPING = 10
cdef double FAR = 1e15  # the gap at a second point that a contact does not have


cdef struct Drive:
    float[4] gain  # of velocity in a sub-step, from gravity and forces
    float[4] free  # the velocity that it had before the constraints of this sub-step


cdef inline void enlist(SoftStep self, int index, double step) noexcept nogil:
    cdef Body* body = &self.roster.bodies[index]
    if body.lane or (body.build.inverse_mass == 0 and body.build.kind != KINEMATIC):
        return
    cdef Drive* drive = <Drive*>self.drives.data + self.lanes
    body.lane = self.lanes
    self.lanes += 1
    self.states[body.lane] = State(
        body.vx, body.vy, body.spin, 0, body.shift_x, body.shift_y, body.shift_angle, 0
    )
    drive.gain = [body.ax * step, body.ay * step, body.spin_up * step, 0]
    drive.free = [body.vx, body.vy, body.spin, 0]
    (<int*>self.owners.data)[body.lane] = index


cdef inline void clear(Batch* batch) noexcept nogil:
    # Lanes that stay empty join the ground to itself.
    cdef int lane
    memset(batch, 0, sizeof(Batch))
    for lane in range(LANES):
        batch.give[0][lane] = batch.give[1][lane] = 1


cdef const uint32_t* arrange(SoftStep self, Contact* contacts, Py_ssize_t count) except NULL nogil:
    cdef Plan plan
    colour(contacts, count, self.roster.bodies, self.lanes, self.places, &plan)
    cdef char* memory = <char*>self.batch_memory.reserve(plan.batches * sizeof(Batch) + 64)
    cdef int i
    self.batches, self.batch_count = memory + (-<size_t>memory & 63), plan.batches
    for i in range(plan.overflow):
        clear(<Batch*>self.batches + i)
    for i in range(plan.unfilled_count):
        clear(<Batch*>self.batches + plan.unfilled[i])
    return plan.places


cdef inline void fill_lane(
    Batch* batch, int lane, const Contact* c, const Body* a, const Body* b, const Softness* soft
) noexcept nogil:
    cdef double whole = 1 / (a.build.inverse_mass + b.build.inverse_mass)
    cdef float turn_a = a.build.inverse_inertia * whole, turn_b = b.build.inverse_inertia * whole
    cdef float lever_a, lever_b, one = 1
    cdef int i
    batch.a[lane], batch.b[lane] = a.lane, b.lane
    batch.share_a[lane] = a.build.inverse_mass * whole
    batch.share_b[lane] = b.build.inverse_mass * whole
    batch.turn_a[lane], batch.turn_b[lane] = turn_a, turn_b
    batch.normal_x[lane], batch.normal_y[lane] = c.normal_x, c.normal_y
    for i in range(2):
        lever_a, lever_b = c.lever_a[i], c.lever_b[i]
        batch.lever_a[i][lane], batch.lever_b[i][lane] = lever_a, lever_b
        batch.give[i][lane] = one + turn_a * lever_a * lever_a + turn_b * lever_b * lever_b
        batch.start[i][lane] = batch.separation[i][lane] = c.separation[i] + FAR * (i >= c.count)
        batch.impulse[i][lane] = c.warm[i]
    batch.coupling[lane] = <float>(c.count - 1) * (
        one + turn_a * lever_a * batch.lever_a[0][lane] + turn_b * lever_b * batch.lever_b[0][lane]
    )
    lever_a, lever_b = c.grip_a, c.grip_b
    batch.grip_a[lane], batch.grip_b[lane] = lever_a, lever_b
    batch.grip_mass[lane] = one / (one + turn_a * lever_a * lever_a + turn_b * lever_b * lever_b)
    batch.friction[lane], batch.rub[lane], batch.total[lane] = c.friction, c.warm_rub, 0
    soft += a.build.inverse_mass == 0
    batch.rate[lane], batch.softness[lane] = soft.rate, 1 / soft.firmness - 1


cdef void accelerate(State* states, Drive* drives, int count) noexcept nogil:
    # What the constraints did in the last sub-step is their warm start in this one.
    cdef float* velocity
    cdef float warm
    cdef int i, axis
    for i in range(1, count):
        velocity = &states[i].vx
        for axis in range(4):
            warm = velocity[axis] - drives[i].free[axis]
            drives[i].free[axis] = velocity[axis] + drives[i].gain[axis]
            velocity[axis] = drives[i].free[axis] + warm


cdef void advance(State* states, int count, float step) noexcept nogil:
    cdef int i, axis
    for i in range(1, count):
        for axis in range(4):
            (&states[i].x)[axis] += (&states[i].vx)[axis] * step


cdef inline float flushed(float value) noexcept nogil:
    # What fades away would reach the denormals, which some CPUs are very slow with. NaN gives 0.
    return value if 1e-12 < fabs(value) < 1e30 else 0


cdef inline bint aim_rebound(
    Batch* batch, int lane, const Contact* c, const Body* a, const Body* b, double dt, double step
) noexcept nogil:
    cdef bint bounces = False
    cdef double speed
    cdef int i
    for i in range(c.count):
        speed = opening_speed(c, i, a, b) if c.restitution > 0 and batch.total[lane] > 0 else 0
        if speed < 0 and speed < -resting_speed(a, b, dt):
            batch.separation[i][lane], bounces = c.restitution * speed * step, True
        else:
            batch.separation[i][lane] = max(batch.separation[i][lane], 0)
    return bounces


cdef void rebound(
    SoftStep self, const Contact* contacts, Py_ssize_t count, const uint32_t* places, double step
) noexcept nogil:
    cdef const Body* bodies = self.roster.bodies
    cdef const Contact* c
    cdef bint bounces = False
    cdef Py_ssize_t i
    for i in range(count):
        c = &contacts[i]
        if not c.flags & EXEMPT:
            bounces |= aim_rebound(
                <Batch*>self.batches + places[i] // LANES, places[i] % LANES, c, &bodies[c.a],
                &bodies[c.b], self.roster.setting.dt, step,
            )
    for _ in range(REBOUNDS if bounces else 0):
        run(self, REBOUND, step)


cdef inline void run(SoftStep self, int stage, double step) noexcept nogil:
    pass_of_width(self.width)(
        <Batch*>self.batches, self.batch_count, self.states, stage, 1 / step, MOST_PUSH
    )
    memset(self.states, 0, sizeof(State))


cdef void hand_back(SoftStep self) noexcept nogil:
    cdef const State* state
    cdef Body* body
    cdef int i
    for i in range(1, self.lanes):
        state, body = &self.states[i], &self.roster.bodies[(<int*>self.owners.data)[i]]
        # The bits that did not fit in a float are kept, so what nothing pushed is unchanged.
        body.vx = (body.vx - <float>body.vx) + flushed(state.vx)
        body.vy = (body.vy - <float>body.vy) + flushed(state.vy)
        body.spin = (body.spin - <float>body.spin) + flushed(state.spin)
        body.shift_x, body.shift_y = flushed(state.x), flushed(state.y)
        body.shift_angle = flushed(state.angle)


@cython.final
cdef class SoftStep:
    def __cinit__(self, Roster roster not None, Joints joints not None):
        self.roster, self.joints, self.width = roster, joints, max(widths())
        self.state_memory, self.drives, self.owners = Scratch(), Scratch(), Scratch()
        self.batch_memory, self.places = Scratch(), Scratch()

    def use_width(self, int width):
        """Solve with vectors of one of `widths()`, and not the widest."""
        if width not in widths():
            raise ValueError(f"this machine has vectors of {widths()} floats, not of {width}")
        self.width = width

    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil:
        cdef size_t most = self.roster.loaded + 1
        cdef double step = self.roster.setting.dt / substeps
        cdef const Body* bodies = self.roster.bodies
        cdef Drive* drives = <Drive*>self.drives.reserve(most * sizeof(Drive))
        cdef Py_ssize_t i
        self.states, self.lanes = <State*>self.state_memory.reserve(most * sizeof(State)), 1
        self.owners.reserve(most * sizeof(int))
        memset(self.states, 0, sizeof(State))
        for i in range(self.joints.count):
            enlist(self, self.joints.active[i].a, step)
            enlist(self, self.joints.active[i].b, step)
        for i in range(count):
            if not contacts[i].flags & EXEMPT:
                enlist(self, contacts[i].a, step)
                enlist(self, contacts[i].b, step)
        if self.lanes == 1:
            return 0
        cdef const uint32_t* places = arrange(self, contacts, count)
        cdef double hertz = STIFFNESS / self.roster.setting.usual_step
        cdef Softness[2] soft = [softness(hertz, DAMPING, step), softness(2 * hertz, DAMPING, step)]
        cdef Batch* batch
        cdef Contact* c
        cdef bint bouncy = False
        cdef int lane
        for i in range(count):
            c = &contacts[i]
            if not c.flags & EXEMPT:
                batch, lane = <Batch*>self.batches + places[i] // LANES, places[i] % LANES
                fill_lane(batch, lane, c, &bodies[c.a], &bodies[c.b], soft)
                bouncy |= c.restitution > 0
        self.joints.prepare(bodies, self.states, step)
        for i in range(substeps):
            accelerate(self.states, drives, self.lanes)
            self.joints.warm_start()
            if i == 0:
                run(self, WARM, step)
            self.joints.solve(True)
            for _ in range(PUSHES):
                run(self, PUSH, step)
            advance(self.states, self.lanes, step)
            self.joints.measure()
            self.joints.solve(False)
            run(self, RELAX, step)
        read_back(self, contacts, count, places, True, not bouncy)
        if bouncy:  # after the warm impulses are taken, since a bounce does not come again
            rebound(self, contacts, count, places, step)
            read_back(self, contacts, count, places, False, True)
        hand_back(self)
        return 0


cdef inline void read_back(
    SoftStep self, Contact* contacts, Py_ssize_t count, const uint32_t* places, bint warm,
    bint total,
) noexcept nogil:
    cdef const Body* bodies = self.roster.bodies
    cdef const Batch* batch
    cdef Contact* c
    cdef Py_ssize_t i
    cdef int lane
    for i in range(count):
        c = &contacts[i]
        if c.flags & EXEMPT:
            continue
        batch, lane = <Batch*>self.batches + places[i] // LANES, places[i] % LANES
        if warm:
            c.warm[0], c.warm[1] = flushed(batch.impulse[0][lane]), flushed(batch.impulse[1][lane])
            c.warm_rub = flushed(batch.rub[lane])
        if total:
            c.impulse += flushed(batch.total[lane]) / (
                bodies[c.a].build.inverse_mass + bodies[c.b].build.inverse_mass
            )


def widths():
    """How many floats a vector can have here: 1, 4 (SSE2, NEON), 8 (AVX2)."""
    return [width for width in (1, 4, 8) if pass_of_width(width) != NULL]
