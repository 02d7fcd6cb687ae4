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
from glengine._ext.core.task_pool cimport MAX_THREADS, parallel_for
from glengine._ext.ecs.columns cimport KINEMATIC
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.body_state cimport BodyState, Softness, make_softness
from glengine._ext.physics.contact cimport RESOLVED, Contact, normal_velocity, restitution_threshold
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.graph_colouring cimport (
    COLOURS,
    LANES,
    Colouring,
    GraphEdge,
    batches_for,
    colour,
)
from glengine._ext.physics.joint_set cimport Joints


cdef extern from "physics/contact_simd.h" nogil:
    enum:
        WARM_START, SOLVE, RELAX, RESTITUTION

    ctypedef struct ContactBatch:
        uint32_t[8] a, b
        float[8] inv_mass_a, inv_mass_b, inv_inertia_a, inv_inertia_b, normal_x, normal_y
        float[2][8] rn_a, rn_b, inverse_normal_mass, base_separation, separation, normal_impulse
        float[8] rt_a, rt_b, tangent_mass, friction, tangent_impulse
        float[8] bias_rate, compliance, total_impulse, coupling

    ctypedef void (*Pass)(ContactBatch*, int, BodyState*, int, float, float) noexcept nogil
    Pass pass_of_width(int width)

cdef enum:
    SOLVE_PASSES = 2           # in a sub-step; with one, contacts could be only half as stiff
    RESTITUTION_PASSES = 4     # passes that spread a bounce through what holds the bodies
    PREFETCH_DISTANCE = 12     # contacts, by which a loop asks for memory early
    BATCHES_PER_THREAD = 24    # of one colour, at the least

cdef float MAX_PUSH_SPEED = 120  # px/s at which an overlap is pushed apart
# A contact's frequency, as a part of the sub-step's. Much more makes a tall stack shiver.
cdef double STIFFNESS = 0.18
cdef double DAMPING_RATIO = 10
cdef double NO_POINT = 1e15  # the gap at a second point that a contact does not have


cdef struct Integrator:
    float[4] velocity_step  # what gravity and forces add in a sub-step
    float[4] unconstrained  # the velocity that it had before the constraints of this sub-step


cdef struct ColourRun:
    # The batches of one colour that has any, or those that have no colour.
    int count, threads


cdef struct StepContext:
    # What the loops of one tick share. Each loop is a `Task`, so that threads can share it.
    Body* bodies
    Contact* contacts
    Py_ssize_t count
    void* cache
    GraphEdge* edges
    const Colouring* colouring
    ContactBatch* batches
    BodyState* states  # by solver index. The first is the ground's
    Integrator* integrators
    int* owners    # the body at each solver index
    int* index_of  # each body's solver index, or 0
    int body_count
    int threads
    bint[MAX_THREADS] found_bouncy  # by each thread
    bint bouncy
    int run_count
    ColourRun[COLOURS + 1] runs
    double dt, step
    Softness[2] soft  # between bodies, and against what cannot move
    Pass run


cdef struct ColourJob:
    # One pass over the batches of one colour.
    const StepContext* context
    ContactBatch* batches
    int stage


cdef int make_edges(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef StepContext* ctx = <StepContext*>job
    cdef Py_ssize_t i, guess = -1
    cdef bint bouncy = False
    cdef Contact* c
    for i in range(first, stop):
        c = &ctx.contacts[i]
        if c.flags & RESOLVED:
            ctx.edges[i] = GraphEdge(0, 0, 0, 0)
            continue
        guess = (<ContactCache>ctx.cache).warm_start_contact(c, guess)
        bouncy |= c.restitution > 0
        ctx.edges[i] = GraphEdge(
            (c.a + 1) * (ctx.bodies[c.a].props.inverse_mass > 0), c.b + 1, 0, c.colour
        )
    ctx.found_bouncy[part] = bouncy
    return 0


cdef inline void add_body(StepContext* ctx, int index) noexcept nogil:
    if not ctx.index_of[index]:
        ctx.index_of[index], ctx.owners[ctx.body_count] = ctx.body_count, index
        ctx.body_count += 1


cdef inline void add_body_if_moving(StepContext* ctx, int index) noexcept nogil:
    if ctx.bodies[index].props.inverse_mass > 0 or ctx.bodies[index].props.kind == KINEMATIC:
        add_body(ctx, index)


cdef void add_bodies(StepContext* ctx, Joints joints) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(joints.count):
        add_body_if_moving(ctx, joints.active[i].a)
        add_body_if_moving(ctx, joints.active[i].b)
    for i in range(ctx.count):
        if ctx.edges[i].a:
            add_body(ctx, ctx.edges[i].a - 1)
        elif ctx.edges[i].b:
            add_body_if_moving(ctx, ctx.contacts[i].a)
        if ctx.edges[i].b:
            add_body(ctx, ctx.edges[i].b - 1)


cdef int load_states(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const StepContext* ctx = <StepContext*>job
    cdef Py_ssize_t index
    cdef Body* body
    for index in range(max(first, 1), stop):
        body = &ctx.bodies[ctx.owners[index]]
        body.solver_index = index
        ctx.states[index] = BodyState(
            body.vx, body.vy, body.spin, 0, body.delta_x, body.delta_y, body.delta_angle, 0
        )
        ctx.integrators[index].velocity_step = [
            body.ax * ctx.step, body.ay * ctx.step, body.angular_accel * ctx.step, 0
        ]
        ctx.integrators[index].unconstrained = [body.vx, body.vy, body.spin, 0]
    return 0


cdef inline void clear(ContactBatch* batch) noexcept nogil:
    # Lanes that stay empty join the ground to itself.
    cdef int lane
    memset(batch, 0, sizeof(ContactBatch))
    for lane in range(LANES):
        batch.inverse_normal_mass[0][lane] = batch.inverse_normal_mass[1][lane] = 1


cdef ContactBatch* allocate_batches(const StepContext* ctx, Scratch memory) except NULL nogil:
    cdef int i, count = 0
    for i in range(ctx.run_count):
        count += ctx.runs[i].count
    cdef char* start = <char*>memory.reserve(count * sizeof(ContactBatch) + 64)
    cdef ContactBatch* batches = <ContactBatch*>(start + (-<size_t>start & 63))
    for i in range(ctx.colouring.overflow - 1):
        clear(batches + i)
    count = 0
    for i in range(ctx.run_count):
        count += ctx.runs[i].count
        clear(batches + count - 1)
    return batches


cdef inline void prepare_contact(
    ContactBatch* batch, int lane, const Contact* c, const Body* a, const Body* b,
    const Softness* soft,
) noexcept nogil:
    cdef double pair_mass = 1 / (a.props.inverse_mass + b.props.inverse_mass)
    cdef float inv_inertia_a = a.props.inverse_inertia * pair_mass
    cdef float inv_inertia_b = b.props.inverse_inertia * pair_mass
    cdef float rn_a, rn_b, rt_a = c.rt_a, rt_b = c.rt_b, one = 1
    cdef int i
    batch.a[lane], batch.b[lane] = a.solver_index, b.solver_index
    batch.inv_mass_a[lane] = a.props.inverse_mass * pair_mass
    batch.inv_mass_b[lane] = b.props.inverse_mass * pair_mass
    batch.inv_inertia_a[lane], batch.inv_inertia_b[lane] = inv_inertia_a, inv_inertia_b
    batch.normal_x[lane], batch.normal_y[lane] = c.normal_x, c.normal_y
    for i in range(2):
        rn_a, rn_b = c.rn_a[i], c.rn_b[i]
        batch.rn_a[i][lane], batch.rn_b[i][lane] = rn_a, rn_b
        batch.inverse_normal_mass[i][lane] = (
            one + inv_inertia_a * rn_a * rn_a + inv_inertia_b * rn_b * rn_b
        )
        batch.separation[i][lane] = c.separation[i] + NO_POINT * (i >= c.count)
        batch.base_separation[i][lane] = batch.separation[i][lane]
        batch.normal_impulse[i][lane] = c.normal_impulse[i]
    batch.coupling[lane] = <float>(c.count - 1) * (
        one + inv_inertia_a * rn_a * batch.rn_a[0][lane]
        + inv_inertia_b * rn_b * batch.rn_b[0][lane]
    )
    batch.rt_a[lane], batch.rt_b[lane] = rt_a, rt_b
    batch.tangent_mass[lane] = (
        one / (one + inv_inertia_a * rt_a * rt_a + inv_inertia_b * rt_b * rt_b)
    )
    batch.friction[lane] = c.friction
    batch.tangent_impulse[lane] = c.tangent_impulse
    batch.total_impulse[lane] = 0
    soft += a.props.inverse_mass == 0
    batch.bias_rate[lane], batch.compliance[lane] = soft.bias_rate, 1 / soft.mass_scale - 1


cdef int prepare_contacts(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const StepContext* ctx = <StepContext*>job
    cdef uint32_t place
    cdef Py_ssize_t i
    cdef Contact* c
    for i in range(first, stop):
        if ctx.edges[i].b:
            c, place = &ctx.contacts[i], ctx.edges[i].place
            c.colour = ctx.edges[i].colour
            if place % LANES == 0:  # the next batch of this colour
                prefetch(ctx.batches + place // LANES + 1, sizeof(ContactBatch))
            prepare_contact(
                ctx.batches + place // LANES, place % LANES, c, &ctx.bodies[c.a], &ctx.bodies[c.b],
                ctx.soft,
            )
    return 0


cdef int integrate_velocities(
    void* job, Py_ssize_t first, Py_ssize_t stop, int part
) except -1 nogil:
    # What the constraints did in the last sub-step is their warm start in this one.
    cdef BodyState* states = (<StepContext*>job).states
    cdef Integrator* integrators = (<StepContext*>job).integrators
    cdef float* velocity
    cdef float warm
    cdef Py_ssize_t i
    cdef int axis
    for i in range(max(first, 1), stop):
        velocity = &states[i].vx
        for axis in range(4):
            warm = velocity[axis] - integrators[i].unconstrained[axis]
            integrators[i].unconstrained[axis] = velocity[axis] + integrators[i].velocity_step[axis]
            velocity[axis] = integrators[i].unconstrained[axis] + warm
    return 0


cdef int integrate_positions(
    void* job, Py_ssize_t first, Py_ssize_t stop, int part
) except -1 nogil:
    cdef BodyState* states = (<StepContext*>job).states
    cdef float step = (<StepContext*>job).step
    cdef Py_ssize_t i
    cdef int axis
    for i in range(max(first, 1), stop):
        for axis in range(4):
            (&states[i].x)[axis] += (&states[i].vx)[axis] * step
    return 0


cdef int run_colour(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const ColourJob* c = <ColourJob*>job
    c.context.run(
        c.batches + first, stop - first, c.context.states, c.stage, 1 / c.context.step,
        MAX_PUSH_SPEED,
    )
    return 0


cdef inline void add_run(StepContext* ctx, int count, bint is_shared) noexcept nogil:
    if count:
        ctx.runs[ctx.run_count] = ColourRun(
            count, min(ctx.threads, count // BATCHES_PER_THREAD) if is_shared else 1
        )
        ctx.run_count += 1


cdef void list_runs(StepContext* ctx) noexcept nogil:
    # What cannot be pushed may be in many contacts of one colour, so those stay on one thread.
    cdef int i
    ctx.run_count = 0
    add_run(ctx, ctx.colouring.overflow, False)
    for i in range(COLOURS):
        if ctx.colouring.sizes[i]:
            add_run(
                ctx, batches_for(ctx.colouring.sizes[i]), not ctx.colouring.static_colours >> i & 1
            )


cdef int run(StepContext* ctx, int stage) except -1 nogil:
    cdef ColourJob job = ColourJob(ctx, ctx.batches, stage)
    cdef int i
    for i in range(ctx.run_count):
        parallel_for(ctx.runs[i].threads, run_colour, &job, ctx.runs[i].count)
        job.batches += ctx.runs[i].count
    memset(ctx.states, 0, sizeof(BodyState))
    return 0


cdef inline float flush_tiny(float value) noexcept nogil:
    # What fades away would reach the denormals, which some CPUs are very slow with. NaN gives 0.
    return value if 1e-12 < fabs(value) < 1e30 else 0


cdef inline bint prepare_restitution(
    ContactBatch* batch, int lane, const Contact* c, const Body* a, const Body* b, double dt,
    double step,
) noexcept nogil:
    cdef bint bounces = False
    cdef double speed
    cdef int i
    for i in range(c.count):
        speed = (
            normal_velocity(c, i, a, b)
            if c.restitution > 0 and batch.total_impulse[lane] > 0 else 0
        )
        if speed < 0 and speed < -restitution_threshold(a, b, dt):
            batch.separation[i][lane], bounces = c.restitution * speed * step, True
        else:
            batch.separation[i][lane] = max(batch.separation[i][lane], 0)
    return bounces


cdef int apply_restitution(StepContext* ctx) except -1 nogil:
    cdef const Contact* c
    cdef bint bounces = False
    cdef uint32_t place
    cdef Py_ssize_t i
    for i in range(ctx.count):
        if ctx.edges[i].b:
            c, place = &ctx.contacts[i], ctx.edges[i].place
            bounces |= prepare_restitution(
                ctx.batches + place // LANES, place % LANES, c, &ctx.bodies[c.a], &ctx.bodies[c.b],
                ctx.dt, ctx.step,
            )
    for _ in range(RESTITUTION_PASSES if bounces else 0):
        run(ctx, RESTITUTION)
    return 0


cdef inline void store_impulses(
    const StepContext* ctx, Py_ssize_t first, Py_ssize_t stop, bint warm, bint total
) noexcept nogil:
    cdef const ContactBatch* batch
    cdef Contact* c
    cdef Py_ssize_t i
    cdef int lane
    for i in range(first, stop):
        if not ctx.edges[i].b:
            continue
        c, lane = &ctx.contacts[i], ctx.edges[i].place % LANES
        batch = ctx.batches + ctx.edges[i].place // LANES
        if lane == 0:
            prefetch(batch[1].normal_impulse, <char*>(batch + 2) - <char*>batch[1].normal_impulse)
        if i + PREFETCH_DISTANCE < stop:
            prefetch(c + PREFETCH_DISTANCE, sizeof(Contact))
        if warm:
            c.normal_impulse[0], c.normal_impulse[1] = (
                flush_tiny(batch.normal_impulse[0][lane]), flush_tiny(batch.normal_impulse[1][lane])
            )
            c.tangent_impulse = flush_tiny(batch.tangent_impulse[lane])
        if total:
            c.total_impulse += flush_tiny(batch.total_impulse[lane]) / (
                ctx.bodies[c.a].props.inverse_mass + ctx.bodies[c.b].props.inverse_mass
            )


cdef int store_warm_start(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # With no bounce to come, the totals too.
    cdef const StepContext* ctx = <StepContext*>job
    store_impulses(ctx, first, stop, True, not ctx.bouncy)
    return 0


cdef int store_totals(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    store_impulses(<StepContext*>job, first, stop, False, True)
    return 0


cdef int store_states(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const StepContext* ctx = <StepContext*>job
    cdef const BodyState* state
    cdef Body* body
    cdef Py_ssize_t i
    for i in range(max(first, 1), stop):
        state, body = &ctx.states[i], &ctx.bodies[ctx.owners[i]]
        # The bits that did not fit in a float are kept, so what nothing pushed is unchanged.
        body.vx = (body.vx - <float>body.vx) + flush_tiny(state.vx)
        body.vy = (body.vy - <float>body.vy) + flush_tiny(state.vy)
        body.spin = (body.spin - <float>body.spin) + flush_tiny(state.spin)
        body.delta_x, body.delta_y = flush_tiny(state.x), flush_tiny(state.y)
        body.delta_angle = flush_tiny(state.angle)
    return 0


cdef int set_up(ContactSolver self, StepContext* ctx, int substeps) except -1 nogil:
    cdef size_t most = self.body_set.loaded + 1
    ctx.bodies, ctx.cache, ctx.colouring = self.body_set.bodies, <void*>self.cache, &self.colouring
    ctx.dt = self.body_set.env.dt
    ctx.threads = self.body_set.threads
    ctx.run = pass_of_width(self.width)
    ctx.step, ctx.body_count, ctx.bouncy = ctx.dt / substeps, 1, False
    cdef double hertz = STIFFNESS / self.body_set.env.nominal_step
    ctx.soft[0] = make_softness(hertz, DAMPING_RATIO, ctx.step)
    ctx.soft[1] = make_softness(2 * hertz, DAMPING_RATIO, ctx.step)
    ctx.edges = <GraphEdge*>self.edge_memory.reserve(ctx.count * sizeof(GraphEdge))
    ctx.integrators = <Integrator*>self.integrator_memory.reserve(most * sizeof(Integrator))
    ctx.states = <BodyState*>self.state_memory.reserve(most * sizeof(BodyState))
    ctx.owners = <int*>self.index_memory.reserve(2 * most * sizeof(int))
    ctx.index_of = ctx.owners + most
    memset(ctx.states, 0, sizeof(BodyState))
    memset(ctx.index_of, 0, most * sizeof(int))
    return 0


@cython.final
cdef class ContactSolver:
    def __cinit__(
        self, BodySet body_set not None, Joints joints not None, ContactCache cache not None
    ):
        self.body_set, self.joints, self.cache, self.width = body_set, joints, cache, max(widths())
        self.state_memory = Scratch()
        self.integrator_memory = Scratch()
        self.edge_memory = Scratch()
        self.batch_memory, self.index_memory, self.spare = Scratch(), Scratch(), Scratch()

    def use_width(self, int width):
        """Solve with vectors of one of `widths()`, and not the widest."""
        if width not in widths():
            raise ValueError(f"this machine has vectors of {widths()} floats, not of {width}")
        self.width = width

    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil:
        cdef int i, bodies = self.body_set.loaded
        cdef StepContext ctx
        ctx.contacts, ctx.count = contacts, count
        set_up(self, &ctx, substeps)
        parallel_for(ctx.threads, make_edges, &ctx, count)
        for i in range(ctx.threads):
            ctx.bouncy |= ctx.found_bouncy[i]
        add_bodies(&ctx, self.joints)
        if ctx.body_count == 1:
            return 0
        cdef uint32_t* spare = <uint32_t*>self.spare.reserve((count + bodies + 1) * 4)
        colour(ctx.edges, count, bodies, spare, &self.colouring)
        list_runs(&ctx)
        ctx.batches = allocate_batches(&ctx, self.batch_memory)
        parallel_for(ctx.threads, load_states, &ctx, ctx.body_count)
        parallel_for(ctx.threads, prepare_contacts, &ctx, count)
        self.joints.prepare(ctx.bodies, ctx.states, ctx.step)
        for i in range(substeps):
            parallel_for(ctx.threads, integrate_velocities, &ctx, ctx.body_count)
            self.joints.warm_start()
            if i == 0:
                run(&ctx, WARM_START)
            self.joints.solve(True)
            for _ in range(SOLVE_PASSES):
                run(&ctx, SOLVE)
            parallel_for(ctx.threads, integrate_positions, &ctx, ctx.body_count)
            self.joints.measure()
            self.joints.solve(False)
            run(&ctx, RELAX)
        parallel_for(ctx.threads, store_warm_start, &ctx, count)
        if ctx.bouncy:  # only now, since a bounce does not come again
            apply_restitution(&ctx)
            parallel_for(ctx.threads, store_totals, &ctx, count)
        return parallel_for(ctx.threads, store_states, &ctx, ctx.body_count)


def widths():
    """How many floats a vector can have here: 1, 4 (SSE2, NEON), 8 (AVX2)."""
    return [width for width in (1, 4, 8) if pass_of_width(width) != NULL]
