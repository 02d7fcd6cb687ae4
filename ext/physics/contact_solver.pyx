"""The solver: sub-steps of soft contacts, each warm started and then relaxed.

The method is Catto's ("Solver2D", 2024). It works in floats on how far bodies have moved, so it
is as steady far from the origin as near it.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int16_t, uint32_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.task_pool cimport MAX_THREADS, parallel_for
from glengine._ext.ecs.columns cimport KINEMATIC
from glengine._ext.ecs.environment cimport WALL
from glengine._ext.physics.body cimport JOINTED, Body, BodyProps
from glengine._ext.physics.body_set cimport BodySet, mark_of
from glengine._ext.physics.body_state cimport (
    BodyState,
    Softness,
    StartVelocity,
    is_moving,
    make_softness,
)
from glengine._ext.physics.contact cimport (
    FULL_ROLLING,
    HIDDEN,
    RESOLVED,
    Contact,
    max_push_speed,
    normal_velocity,
    restitution_threshold,
    rolling_arm,
    surface_speed,
)
from glengine._ext.physics.contact_batch cimport ContactBatch, SurfaceBatch, no_point
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.copy_solving cimport undo_unmarked
from glengine._ext.physics.graph_colouring cimport (
    COLOURS,
    LANES,
    Colouring,
    GraphEdge,
    batches_for,
    colour,
)
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.overlap_recovery cimport (
    PushJob,
    apply_push,
    clear_impulses,
    even_out_masses,
    hide_overlap,
    measure_overlaps,
)
from glengine._ext.physics.tangles cimport untangle


cdef extern from "physics/contact_simd.h" nogil:
    enum:
        WARM_START, SOLVE, RELAX, RESTITUTION, PUSH

    ctypedef void (*Pass)(
        ContactBatch*, SurfaceBatch*, int, BodyState*, int, float, float
    ) noexcept nogil
    Pass pass_of_width(int width)

cdef enum:
    SOLVE_PASSES = 2           # in a sub-step; with one, contacts could be only half as stiff
    RESTITUTION_PASSES = 4     # passes that spread a bounce through what holds the bodies
    PUSH_PASSES = 3            # passes that move bodies out of each other
    EVEN_PUSH_PASSES = 2       # and then those that ignore their masses
    PREFETCH_DISTANCE = 12     # contacts, by which a loop asks for memory early
    BATCHES_PER_THREAD = 24    # of one colour, at the least

cdef enum:
    # What a tick's contacts need, besides the usual.
    BOUNCES = 1
    PUSHES = 2  # an overlap that is not from a load

cdef enum:
    # How soft a contact is.
    BETWEEN_BODIES, AGAINST_FIXED, RIGID

# A contact's frequency, as a part of the sub-step's. Much more makes a tall stack shiver.
cdef double STIFFNESS = 0.18
cdef double DAMPING_RATIO = 10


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
    void* copies  # the body set, if it has any
    GraphEdge* edges
    const Colouring* colouring
    ContactBatch* batches
    SurfaceBatch* surfaces  # one for each batch, or NULL
    BodyState* states  # by solver index. The first is the ground's
    BodyState* pushes  # the same, with moves out of overlaps in place of velocities
    StartVelocity* starts
    Integrator* integrators
    int* owners    # the body at each solver index
    int* index_of  # each body's solver index, or 0
    int* is_held   # whether it has a contact with anything but the bounds
    int body_count, batch_count
    int threads
    int[MAX_THREADS] found_needs  # by each thread
    int needs
    int run_count
    ColourRun[COLOURS + 1] runs
    double dt, step
    Softness[RIGID + 1] soft
    Pass run


cdef struct ColourJob:
    # One pass over the batches of one colour.
    const StepContext* context
    ContactBatch* batches
    SurfaceBatch* surfaces
    BodyState* states
    int stage


cdef inline bint has_surface(const BodyProps* props) noexcept nogil:
    return props.is_belt | (props.rolling_resistance > 0)


cdef bint has_surfaces(BodySet body_set) noexcept nogil:
    cdef bint found = False
    cdef int i
    for i in range(body_set.props_count):
        found |= has_surface(&body_set.props_pool[i])
    for i in range(body_set.awake, body_set.loaded):
        found |= has_surface(body_set.bodies[i].props)
    return found


cdef int make_edges(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef StepContext* ctx = <StepContext*>job
    cdef Py_ssize_t i, guess = -1
    cdef int needs = 0
    cdef Contact* c
    for i in range(first, stop):
        c = &ctx.contacts[i]
        if c.flags & RESOLVED:
            ctx.edges[i] = GraphEdge(0, 0, 0, 0)
            continue
        c.rolling = 0
        guess = (<ContactCache>ctx.cache).warm_start_contact(c, guess)
        needs |= BOUNCES * (c.restitution > 0)
        ctx.edges[i] = GraphEdge(
            (c.a + 1) * (ctx.bodies[c.a].props.inverse_mass > 0), c.b + 1, 0, c.colour
        )
    ctx.found_needs[part] = needs
    return 0


cdef void join_needs(StepContext* ctx) noexcept nogil:
    cdef int part
    for part in range(ctx.threads):
        ctx.needs |= ctx.found_needs[part]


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
            ctx.is_held[ctx.edges[i].a - 1] = ctx.is_held[ctx.edges[i].b - 1] = True
        elif ctx.edges[i].b:
            add_body_if_moving(ctx, ctx.contacts[i].a)
            ctx.is_held[ctx.edges[i].b - 1] |= ctx.contacts[i].kind != WALL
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


cdef ContactBatch* allocate_batches(StepContext* ctx, Scratch memory) except NULL nogil:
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
    ctx.batch_count = count
    return batches


cdef inline int softness_of(const StepContext* ctx, const Contact* c) noexcept nogil:
    # Each tick ends by putting bodies back inside the bounds. That would let go of a spring there,
    # and shake all that leans on it.
    if ctx.bodies[c.a].props.inverse_mass > 0:
        return BETWEEN_BODIES
    if c.kind == WALL and (ctx.is_held[c.b] or ctx.bodies[c.b].flags & JOINTED):
        return RIGID
    return AGAINST_FIXED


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
        batch.separation[i][lane] = c.separation[i] + no_point() * (i >= c.count)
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
    batch.bias_rate[lane], batch.compliance[lane] = soft.bias_rate, 1 / soft.mass_scale - 1


cdef inline void prepare_surface(
    SurfaceBatch* surface, const ContactBatch* batch, int lane, const Contact* c, const Body* a,
    const Body* b,
) noexcept nogil:
    cdef float inverse_inertia = batch.inv_inertia_a[lane] + batch.inv_inertia_b[lane]
    surface.speed[lane] = surface_speed(c, a, b)
    if inverse_inertia > 1e-30:
        surface.rolling_arm[lane] = min(rolling_arm(c, a, b), 1e6)
        surface.rolling_mass[lane] = 1 / inverse_inertia
        surface.rolling_impulse[lane] = (
            surface.rolling_arm[lane] * (c.normal_impulse[0] + c.normal_impulse[1]) * c.rolling
            / <float>FULL_ROLLING
        )


cdef int prepare_contacts(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef StepContext* ctx = <StepContext*>job
    cdef ContactBatch* batch
    cdef bint hidden = False
    cdef const Body* a
    cdef const Body* b
    cdef Py_ssize_t i
    cdef Contact* c
    cdef int lane
    for i in range(first, stop):
        if not ctx.edges[i].b:
            continue
        c, lane = &ctx.contacts[i], ctx.edges[i].place % LANES
        a, b = &ctx.bodies[c.a], &ctx.bodies[c.b]
        batch, c.colour = ctx.batches + ctx.edges[i].place // LANES, ctx.edges[i].colour
        if lane == 0:  # the next batch of this colour
            prefetch(batch + 1, sizeof(ContactBatch))
        prepare_contact(batch, lane, c, a, b, &ctx.soft[softness_of(ctx, c)])
        if hide_overlap(batch, lane, c, a, b, ctx.dt, ctx.step):
            hidden = True
            c.flags |= HIDDEN
        if ctx.surfaces != NULL:
            prepare_surface(ctx.surfaces + (batch - ctx.batches), batch, lane, c, a, b)
    ctx.found_needs[part] = PUSHES * hidden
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
        c.batches + first, c.surfaces + first if c.surfaces != NULL else NULL, stop - first,
        c.states, c.stage, 1 / c.context.step, max_push_speed(),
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


cdef int run_on(
    StepContext* ctx, int stage, BodyState* states, SurfaceBatch* surfaces
) except -1 nogil:
    cdef ColourJob job = ColourJob(ctx, ctx.batches, surfaces, states, stage)
    cdef int i
    for i in range(ctx.run_count):
        parallel_for(ctx.runs[i].threads, run_colour, &job, ctx.runs[i].count)
        job.batches += ctx.runs[i].count
        if surfaces != NULL:
            job.surfaces += ctx.runs[i].count
    memset(states, 0, sizeof(BodyState))
    return 0


cdef inline int run(StepContext* ctx, int stage) except -1 nogil:
    return run_on(ctx, stage, ctx.states, ctx.surfaces)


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
    if ctx.copies != NULL:
        (<BodySet>ctx.copies).clear_copy_marks()
    for i in range(ctx.count):
        c, place = &ctx.contacts[i], ctx.edges[i].place
        if ctx.edges[i].b and prepare_restitution(
            ctx.batches + place // LANES, place % LANES, c, &ctx.bodies[c.a], &ctx.bodies[c.b],
            ctx.dt, ctx.step,
        ):
            bounces = True
            if ctx.copies != NULL:
                mark_of(<BodySet>ctx.copies, c.b)[0] = True
    if bounces and ctx.copies != NULL:
        return bounce_marked_copies(ctx)
    for _ in range(RESTITUTION_PASSES if bounces else 0):
        run(ctx, RESTITUTION)
    return parallel_for(ctx.threads, store_totals, ctx, ctx.count)


cdef int bounce_marked_copies(StepContext* ctx) except -1 nogil:
    cdef Py_ssize_t i
    cdef int marked
    memcpy(ctx.pushes, ctx.states, ctx.body_count * sizeof(BodyState))
    for marked in range(2):
        for _ in range(RESTITUTION_PASSES * marked):
            run(ctx, RESTITUTION)
        for i in range(ctx.count):
            if mark_of(<BodySet>ctx.copies, ctx.contacts[i].b)[0] == marked:
                store_impulses(ctx, i, i + 1, False, True)
    undo_unmarked(<BodySet>ctx.copies, ctx.owners, ctx.body_count, ctx.states, ctx.pushes)
    return 0


cdef inline int16_t rolling_of(
    const SurfaceBatch* surface, int lane, const Contact* c
) noexcept nogil:
    cdef float most = surface.rolling_arm[lane] * (c.normal_impulse[0] + c.normal_impulse[1])
    cdef float part = flush_tiny(surface.rolling_impulse[lane] / most) if most > 0 else 0
    return <int16_t>(min(max(part, -1), 1) * <float>FULL_ROLLING)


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
            if ctx.surfaces != NULL:
                c.rolling = rolling_of(ctx.surfaces + (batch - ctx.batches), lane, c)
        if total:
            c.total_impulse += flush_tiny(batch.total_impulse[lane]) / (
                ctx.bodies[c.a].props.inverse_mass + ctx.bodies[c.b].props.inverse_mass
            )


cdef int store_warm_start(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # With no bounce to come, the totals too.
    cdef const StepContext* ctx = <StepContext*>job
    store_impulses(ctx, first, stop, True, not ctx.needs & BOUNCES)
    return 0


cdef int store_totals(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    store_impulses(<StepContext*>job, first, stop, False, True)
    return 0


cdef int push_apart(StepContext* ctx, PushJob* job) except -1 nogil:
    cdef int i
    memset(ctx.pushes, 0, ctx.body_count * sizeof(BodyState))
    parallel_for(ctx.threads, clear_impulses, job, ctx.batch_count)
    for i in range(PUSH_PASSES + EVEN_PUSH_PASSES):
        if i == PUSH_PASSES:
            parallel_for(ctx.threads, even_out_masses, job, ctx.batch_count)
        run_on(ctx, PUSH, ctx.pushes, NULL)
    if ctx.copies != NULL:
        (<BodySet>ctx.copies).clear_copy_marks()
        for i in range(ctx.count):
            mark_of(<BodySet>ctx.copies, ctx.contacts[i].b)[0] |= ctx.contacts[i].flags & HIDDEN
        undo_unmarked(<BodySet>ctx.copies, ctx.owners, ctx.body_count, ctx.pushes, NULL)
    for i in range(1, ctx.body_count):
        if is_moving(&ctx.pushes[i]):
            apply_push(&ctx.pushes[i], &ctx.bodies[ctx.owners[i]], ctx.dt, &ctx.states[i])
    return 0


cdef int store_states(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const StepContext* ctx = <StepContext*>job
    cdef const BodyState* state
    cdef Body* body
    cdef Py_ssize_t i
    for i in range(max(first, 1), stop):
        state, body = &ctx.states[i], &ctx.bodies[ctx.owners[i]]
        ctx.starts[i] = StartVelocity(body.vx, body.vy, body.spin)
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
    ctx.copies = <void*>self.body_set if self.body_set.has_copies else NULL
    ctx.threads = self.body_set.threads
    ctx.run = pass_of_width(self.width)
    ctx.step, ctx.body_count, ctx.needs, ctx.surfaces = ctx.dt / substeps, 1, 0, NULL
    cdef double hertz = STIFFNESS / self.body_set.env.nominal_step
    ctx.soft[BETWEEN_BODIES] = make_softness(hertz, DAMPING_RATIO, ctx.step)
    ctx.soft[AGAINST_FIXED] = make_softness(2 * hertz, DAMPING_RATIO, ctx.step)
    ctx.soft[RIGID] = Softness(ctx.soft[AGAINST_FIXED].bias_rate, 1)
    ctx.edges = <GraphEdge*>self.edge_memory.reserve(ctx.count * sizeof(GraphEdge))
    ctx.integrators = <Integrator*>self.integrator_memory.reserve(most * sizeof(Integrator))
    ctx.states = <BodyState*>self.state_memory.reserve(2 * most * sizeof(BodyState))
    ctx.pushes = ctx.states + most
    self.starts = <StartVelocity*>self.start_memory.reserve(most * sizeof(StartVelocity))
    ctx.starts = self.starts
    ctx.owners = <int*>self.index_memory.reserve(3 * most * sizeof(int))
    ctx.index_of, ctx.is_held = ctx.owners + most, ctx.owners + 2 * most
    memset(ctx.states, 0, sizeof(BodyState))
    memset(ctx.index_of, 0, 2 * most * sizeof(int))
    return 0


@cython.final
cdef class ContactSolver:
    def __cinit__(
        self, BodySet body_set not None, Joints joints not None, ContactCache cache not None
    ):
        self.body_set, self.joints, self.cache, self.width = body_set, joints, cache, max(widths())
        self.state_memory = Scratch()
        self.integrator_memory = Scratch()
        self.edge_memory, self.start_memory, self.surface_memory = Scratch(), Scratch(), Scratch()
        self.batch_memory, self.index_memory, self.spare = Scratch(), Scratch(), Scratch()

    def use_width(self, int width):
        """Solve with vectors of one of `widths()`, and not the widest."""
        if width not in widths():
            raise ValueError(f"this machine has vectors of {widths()} floats, not of {width}")
        self.width = self.joints.batches.width = width

    cdef int solve(self, Contact* contacts, Py_ssize_t count, int substeps) except -1 nogil:
        cdef int i, solve_pass, bodies = self.body_set.loaded
        cdef StepContext ctx
        cdef PushJob pushes
        cdef size_t size
        ctx.contacts, ctx.count = contacts, count
        set_up(self, &ctx, substeps)
        parallel_for(ctx.threads, make_edges, &ctx, count)
        join_needs(&ctx)
        add_bodies(&ctx, self.joints)
        if ctx.body_count == 1:
            return 0
        cdef uint32_t* spare = <uint32_t*>self.spare.reserve((count + bodies + 1) * 4)
        colour(ctx.edges, count, bodies, spare, &self.colouring)
        list_runs(&ctx)
        ctx.batches = allocate_batches(&ctx, self.batch_memory)
        if has_surfaces(self.body_set):
            size = ctx.batch_count * sizeof(SurfaceBatch)
            ctx.surfaces = <SurfaceBatch*>memset(self.surface_memory.reserve(size), 0, size)
        parallel_for(ctx.threads, load_states, &ctx, ctx.body_count)
        parallel_for(ctx.threads, prepare_contacts, &ctx, count)
        join_needs(&ctx)
        self.joints.prepare(ctx.bodies, ctx.states, ctx.step)
        for i in range(substeps):
            parallel_for(ctx.threads, integrate_velocities, &ctx, ctx.body_count)
            self.joints.warm_start()
            if i == 0:
                run(&ctx, WARM_START)
            self.joints.solve(True)
            for solve_pass in range(SOLVE_PASSES):
                if solve_pass:  # so that a light plank can bear a heavy crate
                    self.joints.solve_exactly(True)
                run(&ctx, SOLVE)
            parallel_for(ctx.threads, integrate_positions, &ctx, ctx.body_count)
            self.joints.measure()
            self.joints.solve(False)
            run(&ctx, RELAX)
        self.joints.finish()
        parallel_for(ctx.threads, store_warm_start, &ctx, count)
        if ctx.needs & PUSHES:
            pushes = PushJob(ctx.bodies, contacts, ctx.edges, ctx.batches, ctx.dt)
            parallel_for(ctx.threads, measure_overlaps, &pushes, count)
        if ctx.needs & BOUNCES:  # only now, since a bounce does not come again
            apply_restitution(&ctx)
        if ctx.needs & PUSHES:
            if self.body_set.part_count or self.joints.count:
                untangle(&pushes, count, self.body_set.awake, self.joints, self.spare)
            push_apart(&ctx, &pushes)
            self.joints.follow_pushes(ctx.pushes)
        return parallel_for(ctx.threads, store_states, &ctx, ctx.body_count)


def widths():
    """How many floats a vector can have here: 1, 4 (SSE2, NEON), 8 (AVX2)."""
    return [width for width in (1, 4, 8) if pass_of_width(width) != NULL]
