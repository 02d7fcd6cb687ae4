"""The solver: sub-steps of soft contacts, each warm started and then relaxed.

The method is Catto's ("Solver2D", 2024). It works in floats on how far bodies have moved, so it
is as steady far from the origin as near it.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.task_pool cimport share
from glengine._ext.ecs.columns cimport KINEMATIC
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.body_state cimport Softness, State, softness
from glengine._ext.physics.contact cimport EXEMPT, Contact, opening_speed, resting_speed
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.graph_colouring cimport COLOURS, LANES, Plan, Tie, batches_for, colour
from glengine._ext.physics.joint_set cimport Joints


cdef extern from "physics/contact_simd.h" nogil:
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
    AHEAD = 12    # contacts, by which a loop asks for memory early
    MANY = 48     # batches of one colour that are worth sharing

cdef float MOST_PUSH = 120  # px/s at which an overlap is pushed apart
# A contact's frequency, as a part of the sub-step's. Much more makes a tall stack shiver.
cdef double STIFFNESS = 0.18
cdef double DAMPING_RATIO = 10
cdef double FAR = 1e15  # the gap at a second point that a contact does not have


cdef struct Drive:
    float[4] gain  # of velocity in a sub-step, from gravity and forces
    float[4] free  # the velocity that it had before the constraints of this sub-step


cdef struct Work:
    # What the loops of one tick share. Each loop is a `Task`, so that the partner can take half.
    Body* bodies
    Contact* contacts
    Py_ssize_t count
    void* cache
    Tie* ties
    const Plan* plan
    Batch* batches
    State* states  # by lane. The first is the ground's
    Drive* drives
    int* owners    # each lane's body
    int* lane_of   # each body's lane, or 0
    int lanes
    bint helped
    bint[2] bouncy
    double dt, step
    Softness[2] soft  # between bodies, and against what cannot move
    Pass run


cdef struct Colour:
    # One pass over the batches of one colour.
    const Work* work
    Batch* batches
    int stage


cdef int tie_up(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef Work* w = <Work*>job
    cdef Py_ssize_t i, guess = -1
    cdef bint bouncy = False
    cdef Contact* c
    for i in range(first, stop):
        c = &w.contacts[i]
        if c.flags & EXEMPT:
            w.ties[i] = Tie(0, 0, 0, 0)
            continue
        guess = (<ContactCache>w.cache).recall(c, guess)
        bouncy |= c.restitution > 0
        w.ties[i] = Tie((c.a + 1) * (w.bodies[c.a].build.inverse_mass > 0), c.b + 1, 0, c.colour)
    w.bouncy[part] = bouncy
    return 0


cdef inline void enlist(Work* w, int index) noexcept nogil:
    if not w.lane_of[index]:
        w.lane_of[index], w.owners[w.lanes] = w.lanes, index
        w.lanes += 1


cdef inline void enlist_if_moving(Work* w, int index) noexcept nogil:
    if w.bodies[index].build.inverse_mass > 0 or w.bodies[index].build.kind == KINEMATIC:
        enlist(w, index)


cdef void enlist_all(Work* w, Joints joints) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(joints.count):
        enlist_if_moving(w, joints.active[i].a)
        enlist_if_moving(w, joints.active[i].b)
    for i in range(w.count):
        if w.ties[i].a:
            enlist(w, w.ties[i].a - 1)
        elif w.ties[i].b:
            enlist_if_moving(w, w.contacts[i].a)
        if w.ties[i].b:
            enlist(w, w.ties[i].b - 1)


cdef int take_in(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const Work* w = <Work*>job
    cdef Py_ssize_t lane
    cdef Body* body
    for lane in range(max(first, 1), stop):
        body = &w.bodies[w.owners[lane]]
        body.lane = lane
        w.states[lane] = State(
            body.vx, body.vy, body.spin, 0, body.shift_x, body.shift_y, body.shift_angle, 0
        )
        w.drives[lane].gain = [body.ax * w.step, body.ay * w.step, body.spin_up * w.step, 0]
        w.drives[lane].free = [body.vx, body.vy, body.spin, 0]
    return 0


cdef inline void clear(Batch* batch) noexcept nogil:
    # Lanes that stay empty join the ground to itself.
    cdef int lane
    memset(batch, 0, sizeof(Batch))
    for lane in range(LANES):
        batch.give[0][lane] = batch.give[1][lane] = 1


cdef Batch* lay_out(const Plan* plan, Scratch memory) except NULL nogil:
    cdef int i, count = plan.overflow
    for i in range(COLOURS):
        count += batches_for(plan.sizes[i])
    cdef char* start = <char*>memory.reserve(count * sizeof(Batch) + 64)
    cdef Batch* batches = <Batch*>(start + (-<size_t>start & 63))
    for i in range(plan.overflow):
        clear(batches + i)
    count = plan.overflow
    for i in range(COLOURS):
        count += batches_for(plan.sizes[i])
        if plan.sizes[i] % LANES:
            clear(batches + count - 1)
    return batches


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


cdef int fill_lanes(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const Work* w = <Work*>job
    cdef uint32_t place
    cdef Py_ssize_t i
    cdef Contact* c
    for i in range(first, stop):
        if w.ties[i].b:
            c, place = &w.contacts[i], w.ties[i].place
            c.colour = w.ties[i].colour
            if place % LANES == 0:  # the next batch of this colour
                prefetch(w.batches + place // LANES + 1, sizeof(Batch))
            fill_lane(
                w.batches + place // LANES, place % LANES, c, &w.bodies[c.a], &w.bodies[c.b], w.soft
            )
    return 0


cdef int accelerate(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # What the constraints did in the last sub-step is their warm start in this one.
    cdef State* states = (<Work*>job).states
    cdef Drive* drives = (<Work*>job).drives
    cdef float* velocity
    cdef float warm
    cdef Py_ssize_t i
    cdef int axis
    for i in range(max(first, 1), stop):
        velocity = &states[i].vx
        for axis in range(4):
            warm = velocity[axis] - drives[i].free[axis]
            drives[i].free[axis] = velocity[axis] + drives[i].gain[axis]
            velocity[axis] = drives[i].free[axis] + warm
    return 0


cdef int advance(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef State* states = (<Work*>job).states
    cdef float step = (<Work*>job).step
    cdef Py_ssize_t i
    cdef int axis
    for i in range(max(first, 1), stop):
        for axis in range(4):
            (&states[i].x)[axis] += (&states[i].vx)[axis] * step
    return 0


cdef int run_colour(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const Colour* c = <Colour*>job
    c.work.run(c.batches + first, stop - first, c.work.states, c.stage, 1 / c.work.step, MOST_PUSH)
    return 0


cdef int run(Work* w, int stage) except -1 nogil:
    # What cannot be pushed may be in many contacts of one colour, so those stay on one thread.
    cdef Colour job = Colour(w, w.batches, stage)
    cdef int i, count = w.plan.overflow
    cdef bint helped
    run_colour(&job, 0, count, 0)
    for i in range(COLOURS):
        job.batches += count
        count = batches_for(w.plan.sizes[i])
        helped = w.helped and count >= MANY and not w.plan.anchored >> i & 1
        if count:
            share(helped, run_colour, &job, count)
    memset(w.states, 0, sizeof(State))
    return 0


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


cdef int rebound(Work* w) except -1 nogil:
    cdef const Contact* c
    cdef bint bounces = False
    cdef uint32_t place
    cdef Py_ssize_t i
    for i in range(w.count):
        if w.ties[i].b:
            c, place = &w.contacts[i], w.ties[i].place
            bounces |= aim_rebound(
                w.batches + place // LANES, place % LANES, c, &w.bodies[c.a], &w.bodies[c.b], w.dt,
                w.step,
            )
    for _ in range(REBOUNDS if bounces else 0):
        run(w, REBOUND)
    return 0


cdef inline void read_back(
    const Work* w, Py_ssize_t first, Py_ssize_t stop, bint warm, bint total
) noexcept nogil:
    cdef const Batch* batch
    cdef Contact* c
    cdef Py_ssize_t i
    cdef int lane
    for i in range(first, stop):
        if not w.ties[i].b:
            continue
        c, lane = &w.contacts[i], w.ties[i].place % LANES
        batch = w.batches + w.ties[i].place // LANES
        if lane == 0:
            prefetch(batch[1].impulse, <char*>(batch + 2) - <char*>batch[1].impulse)
        if i + AHEAD < stop:
            prefetch(c + AHEAD, sizeof(Contact))
        if warm:
            c.warm[0], c.warm[1] = flushed(batch.impulse[0][lane]), flushed(batch.impulse[1][lane])
            c.warm_rub = flushed(batch.rub[lane])
        if total:
            c.impulse += flushed(batch.total[lane]) / (
                w.bodies[c.a].build.inverse_mass + w.bodies[c.b].build.inverse_mass
            )


cdef int read_warm(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # With no bounce to come, the totals too.
    cdef const Work* w = <Work*>job
    read_back(w, first, stop, True, not (w.bouncy[0] or w.bouncy[1]))
    return 0


cdef int read_totals(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    read_back(<Work*>job, first, stop, False, True)
    return 0


cdef int hand_back(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const Work* w = <Work*>job
    cdef const State* state
    cdef Body* body
    cdef Py_ssize_t i
    for i in range(max(first, 1), stop):
        state, body = &w.states[i], &w.bodies[w.owners[i]]
        # The bits that did not fit in a float are kept, so what nothing pushed is unchanged.
        body.vx = (body.vx - <float>body.vx) + flushed(state.vx)
        body.vy = (body.vy - <float>body.vy) + flushed(state.vy)
        body.spin = (body.spin - <float>body.spin) + flushed(state.spin)
        body.shift_x, body.shift_y = flushed(state.x), flushed(state.y)
        body.shift_angle = flushed(state.angle)
    return 0


cdef int set_up(SoftStep self, Work* w, int substeps) except -1 nogil:
    cdef size_t most = self.roster.loaded + 1
    w.bodies, w.cache, w.plan = self.roster.bodies, <void*>self.cache, &self.plan
    w.dt, w.helped, w.run = self.roster.setting.dt, self.roster.helped, pass_of_width(self.width)
    w.step, w.lanes, w.bouncy[1] = w.dt / substeps, 1, False
    cdef double hertz = STIFFNESS / self.roster.setting.usual_step
    w.soft[0] = softness(hertz, DAMPING_RATIO, w.step)
    w.soft[1] = softness(2 * hertz, DAMPING_RATIO, w.step)
    w.ties = <Tie*>self.tie_memory.reserve(w.count * sizeof(Tie))
    w.drives = <Drive*>self.drive_memory.reserve(most * sizeof(Drive))
    w.states = <State*>self.state_memory.reserve(most * sizeof(State))
    w.owners = <int*>self.lane_memory.reserve(2 * most * sizeof(int))
    w.lane_of = w.owners + most
    memset(w.states, 0, sizeof(State))
    memset(w.lane_of, 0, most * sizeof(int))
    return 0


@cython.final
cdef class SoftStep:
    def __cinit__(
        self, Roster roster not None, Joints joints not None, ContactCache cache not None
    ):
        self.roster, self.joints, self.cache, self.width = roster, joints, cache, max(widths())
        self.state_memory, self.drive_memory, self.tie_memory = Scratch(), Scratch(), Scratch()
        self.batch_memory, self.lane_memory, self.spare = Scratch(), Scratch(), Scratch()

    def use_width(self, int width):
        """Solve with vectors of one of `widths()`, and not the widest."""
        if width not in widths():
            raise ValueError(f"this machine has vectors of {widths()} floats, not of {width}")
        self.width = width

    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil:
        cdef int i, bodies = self.roster.loaded
        cdef Work w
        w.contacts, w.count = contacts, count
        set_up(self, &w, substeps)
        share(w.helped, tie_up, &w, count)
        enlist_all(&w, self.joints)
        if w.lanes == 1:
            return 0
        cdef uint32_t* spare = <uint32_t*>self.spare.reserve((count + bodies + 1) * 4)
        colour(w.ties, count, bodies, spare, &self.plan)
        w.batches = lay_out(&self.plan, self.batch_memory)
        share(w.helped, take_in, &w, w.lanes)
        share(w.helped, fill_lanes, &w, count)
        self.joints.prepare(w.bodies, w.states, w.step)
        for i in range(substeps):
            share(w.helped, accelerate, &w, w.lanes)
            self.joints.warm_start()
            if i == 0:
                run(&w, WARM)
            self.joints.solve(True)
            for _ in range(PUSHES):
                run(&w, PUSH)
            share(w.helped, advance, &w, w.lanes)
            self.joints.measure()
            self.joints.solve(False)
            run(&w, RELAX)
        share(w.helped, read_warm, &w, count)
        if w.bouncy[0] or w.bouncy[1]:  # only now, since a bounce does not come again
            rebound(&w)
            share(w.helped, read_totals, &w, count)
        return share(w.helped, hand_back, &w, w.lanes)


def widths():
    """How many floats a vector can have here: 1, 4 (SSE2, NEON), 8 (AVX2)."""
    return [width for width in (1, 4, 8) if pass_of_width(width) != NULL]
