"""Solves four joints at a time, with the same operations in each lane as `joint_solver` does.

A joint goes in a later batch than any older joint of its bodies, so each body gets its impulses in
the same order as if the joints were solved one by one.

Hinges, which ragdolls and robots are made of, can go eight at a time through every stage. They stay
in their batches for the whole tick, so that is only for a world with `exact_joints` off.
"""

cimport cython
from libc.math cimport isfinite
from libc.string cimport memset

from glengine._ext.core.doubles cimport (
    Doubles,
    add,
    div,
    gather_doubles,
    gather_floats,
    if_positive,
    larger,
    mul,
    scatter_doubles,
    scatter_floats,
    smaller,
    splat,
    sub,
    to_floats,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.hinge_batch cimport (
    MEASURE_HINGES,
    SOLVE_HINGES,
    WARM_START_HINGES,
    HingeBatch,
    HingeJob,
    hinge_pass_of_width,
    load_hinge,
    store_hinge,
)
from glengine._ext.physics.joint_solver cimport (
    LOWER,
    MOTOR,
    MOUSE,
    REVOLUTE,
    SPRING,
    UPPER,
    JacobianRow,
    Joint,
    measure_joint,
    solve_joint,
    warm_start_joint,
)

cdef enum:
    # A pattern is a count of rows that hold, and these flags.
    HAS_SPRING = 4
    HAS_MOTOR = 8
    HAS_LIMITS = 16
    ALONE = 32
    KEPT = 64  # a hinge for the hinge kernel
    WINDOW = 64  # the newest batches, among which a place is sought


cdef struct Rows:
    Doubles x, y, lever_a, lever_b, value


cdef struct Ends:
    # The first or the second body of each joint.
    Doubles vx, vy, spin, inverse_mass, inverse_inertia


cdef struct Work:
    Joint* joints[LANES]
    Ends a, b
    Doubles[4] applied


cdef inline Doubles load(Work* work, const double* field) noexcept nogil:
    return gather_doubles(<void**>work.joints, field)


cdef inline void store(Work* work, const double* field, Doubles values) noexcept nogil:
    scatter_doubles(<void**>work.joints, field, values)


cdef inline void load_rows(Work* work, const JacobianRow* row, Rows* rows) noexcept nogil:
    rows.x, rows.y, rows.value = load(work, &row.x), load(work, &row.y), load(work, &row.value)
    rows.lever_a, rows.lever_b = load(work, &row.lever_a), load(work, &row.lever_b)


cdef inline void load_ends(Work* work, int side, BodyState** states, Ends* ends) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        states[lane] = work.joints[lane].ends[side].state
    ends.vx = gather_floats(<void**>states, &states[0].vx)
    ends.vy = gather_floats(<void**>states, &states[0].vy)
    ends.spin = gather_floats(<void**>states, &states[0].spin)
    ends.inverse_mass = load(work, &work.joints[0].ends[side].inverse_mass)
    ends.inverse_inertia = load(work, &work.joints[0].ends[side].inverse_inertia)


cdef inline void store_ends(BodyState** states, const Ends* ends) noexcept nogil:
    scatter_floats(<void**>states, &states[0].vx, ends.vx)
    scatter_floats(<void**>states, &states[0].vy, ends.vy)
    scatter_floats(<void**>states, &states[0].spin, ends.spin)


cdef inline Doubles speed_along(const Work* work, const Rows* rows) noexcept nogil:
    cdef Doubles linear = add(
        mul(rows.x, sub(work.b.vx, work.a.vx)), mul(rows.y, sub(work.b.vy, work.a.vy))
    )
    return sub(add(linear, mul(rows.lever_b, work.b.spin)), mul(rows.lever_a, work.a.spin))


cdef inline Doubles inverse_mass_along(const Work* work, const Rows* rows) noexcept nogil:
    cdef Doubles total = mul(
        add(work.a.inverse_mass, work.b.inverse_mass), add(mul(rows.x, rows.x), mul(rows.y, rows.y))
    )
    total = add(total, mul(mul(work.a.inverse_inertia, rows.lever_a), rows.lever_a))
    return add(total, mul(mul(work.b.inverse_inertia, rows.lever_b), rows.lever_b))


cdef inline void set_impulse(
    Work* work, const Rows* rows, int which, Doubles impulse
) noexcept nogil:
    cdef Doubles size = sub(impulse, load(work, &work.joints[0].impulses[which]))
    cdef Doubles x = mul(rows.x, size), y = mul(rows.y, size)
    cdef Doubles on_a = mul(rows.lever_a, size), on_b = mul(rows.lever_b, size)
    store(work, &work.joints[0].impulses[which], impulse)
    work.a.vx = to_floats(sub(work.a.vx, mul(x, work.a.inverse_mass)))
    work.a.vy = to_floats(sub(work.a.vy, mul(y, work.a.inverse_mass)))
    work.b.vx = to_floats(add(work.b.vx, mul(x, work.b.inverse_mass)))
    work.b.vy = to_floats(add(work.b.vy, mul(y, work.b.inverse_mass)))
    work.a.spin = to_floats(sub(work.a.spin, mul(on_a, work.a.inverse_inertia)))
    work.b.spin = to_floats(add(work.b.spin, mul(on_b, work.b.inverse_inertia)))
    work.applied[0], work.applied[1] = add(work.applied[0], x), add(work.applied[1], y)
    work.applied[2], work.applied[3] = add(work.applied[2], on_a), add(work.applied[3], on_b)


cdef inline Doubles rigid_impulse(
    Work* work, const Rows* rows, int which, Doubles bias
) noexcept nogil:
    # The accumulated impulse that would bring the speed along a row to -bias.
    return sub(
        load(work, &work.joints[0].impulses[which]),
        div(add(speed_along(work, rows), bias), inverse_mass_along(work, rows)),
    )


cdef inline void solve_spring(Work* work) noexcept nogil:
    cdef const Joint* joint = work.joints[0]
    cdef Rows axis
    load_rows(work, &joint.free_axis, &axis)
    cdef Doubles error = sub(axis.value, load(work, &joint.terms.rest))
    cdef Doubles impulse = rigid_impulse(
        work, &axis, SPRING, mul(load(work, &joint.spring.bias_rate), error)
    )
    set_impulse(work, &axis, SPRING, mul(load(work, &joint.spring.mass_scale), impulse))


cdef inline void solve_motor(Work* work) noexcept nogil:
    cdef const Joint* joint = work.joints[0]
    cdef Doubles most = mul(load(work, &joint.terms.max_force), splat(joint.step))
    cdef Rows axis
    load_rows(work, &joint.motor_axis, &axis)
    cdef Doubles impulse = rigid_impulse(
        work, &axis, MOTOR, mul(load(work, &joint.terms.motor_speed), splat(-1))
    )
    set_impulse(work, &axis, MOTOR, smaller(most, larger(mul(most, splat(-1)), impulse)))


cdef inline void solve_limits(Work* work, Doubles bias_rate, Doubles mass_scale) noexcept nogil:
    # Where there is room, a joint may come as far as its limit.
    cdef const Joint* joint = work.joints[0]
    cdef Doubles impulse, per_step = splat(1 / joint.step), one = splat(1)
    cdef Rows axis
    load_rows(work, &joint.free_axis, &axis)
    cdef Doubles error = sub(axis.value, load(work, &joint.terms.low))
    impulse = rigid_impulse(work, &axis, LOWER, mul(if_positive(error, per_step, bias_rate), error))
    impulse = mul(if_positive(error, one, mass_scale), impulse)
    set_impulse(work, &axis, LOWER, larger(splat(0), impulse))
    error = sub(axis.value, load(work, &joint.terms.high))
    impulse = rigid_impulse(work, &axis, UPPER, mul(if_positive(error, bias_rate, per_step), error))
    impulse = mul(if_positive(error, mass_scale, one), impulse)
    set_impulse(work, &axis, UPPER, smaller(splat(0), impulse))


cdef inline void solve_block(
    Work* work, int count, Doubles bias_rate, Doubles mass_scale
) noexcept nogil:
    cdef const Joint* joint = work.joints[0]
    cdef Doubles[3] change
    cdef Rows[3] rows
    cdef int i, j
    for i in range(count):
        load_rows(work, &joint.rows[i], &rows[i])
        change[i] = add(speed_along(work, &rows[i]), mul(bias_rate, rows[i].value))
        for j in range(i):
            change[i] = sub(change[i], mul(load(work, &joint.factors[i][j]), change[j]))
    for i in range(count - 1, -1, -1):
        change[i] = mul(change[i], load(work, &joint.factors[i][i]))
        for j in range(i + 1, count):
            change[i] = sub(change[i], mul(load(work, &joint.factors[j][i]), change[j]))
    for i in range(count):
        set_impulse(
            work, &rows[i], i, mul(mass_scale, sub(load(work, &joint.impulses[i]), change[i]))
        )


cdef void solve_batch(const JointBatch* batch, bint use_bias) noexcept nogil:
    cdef const Joint* joint = batch.joints[0]
    cdef Doubles bias_rate = splat(joint.stiff.bias_rate if use_bias else 0)
    cdef Doubles mass_scale = splat(joint.stiff.mass_scale if use_bias else 1)
    cdef BodyState* states[2][LANES]
    cdef Work work
    cdef int i
    for i in range(LANES):
        work.joints[i] = batch.joints[i]
    for i in range(4):
        work.applied[i] = load(&work, &joint.applied[i])
    load_ends(&work, 0, states[0], &work.a)
    load_ends(&work, 1, states[1], &work.b)
    if batch.pattern & HAS_SPRING:
        solve_spring(&work)
    if batch.pattern & HAS_MOTOR:
        solve_motor(&work)
    if batch.pattern & HAS_LIMITS:
        solve_limits(&work, bias_rate, mass_scale)
    if joint.row_count == 1:  # constants, so that each has no loops
        solve_block(&work, 1, bias_rate, mass_scale)
    elif joint.row_count == 2:
        solve_block(&work, 2, bias_rate, mass_scale)
    elif joint.row_count == 3:
        solve_block(&work, 3, bias_rate, mass_scale)
    store_ends(states[0], &work.a)
    store_ends(states[1], &work.b)
    for i in range(4):
        store(&work, &joint.applied[i], work.applied[i])


cdef inline int pattern_of(Joint* joint, bint keeps_hinges) noexcept nogil:
    # A batch cannot skip a row that nothing moves along, as when neither body may turn.
    cdef bint turns = joint.ends[0].inverse_inertia + joint.ends[1].inverse_inertia > 0
    cdef int flags = (
        HAS_SPRING * (joint.terms.hertz != 0)
        | HAS_MOTOR * (joint.terms.max_force * joint.step != 0)
        | HAS_LIMITS * (isfinite(joint.terms.low) != 0)
    )
    if keeps_hinges:
        if joint.terms.kind == REVOLUTE and turns and not (
            flags & HAS_SPRING or joint.impulses[SPRING]
        ):
            return KEPT | flags
        measure_joint(joint)
    return joint.row_count | flags if turns and joint.terms.kind != MOUSE else ALONE


cdef inline bint is_full(JointBatches self, const JointBatch* batch) noexcept nogil:
    return self.width == 1 or batch.count == (MAX_LANES if batch.pattern & KEPT else LANES)


cdef inline bint is_kept(const JointBatch* batch) noexcept nogil:
    return batch.pattern & KEPT != 0 and batch.count > 1


cdef inline void run_hinges(
    JointBatches self, const JointBatch* batch, int stage, HingeJob* job
) noexcept nogil:
    job.stage, job.has_motor, job.has_limits = (
        stage, batch.pattern & HAS_MOTOR, batch.pattern & HAS_LIMITS
    )
    self.run_hinges(batch.hinges, batch.count, job)


cdef inline void prefetch_batch(JointBatches self, int i) noexcept nogil:
    cdef const Joint* joint
    cdef int lane
    for lane in range(self.batches[i].count if i < self.count else 0):
        joint = self.batches[i].joints[lane]
        prefetch(&joint.terms.low, <char*>&joint.rows[2] - <char*>&joint.terms.low)


cdef int keep_hinges(JointBatches self) except -1 nogil:
    cdef int i, lane, count = 0
    cdef JointBatch* batch
    cdef HingeJob job
    for i in range(self.count):
        count += is_kept(&self.batches[i])
    cdef char* start = <char*>self.hinge_memory.reserve(count * sizeof(HingeBatch) + 64)
    cdef HingeBatch* hinges = <HingeBatch*>(start + (-<size_t>start & 63))
    self.run_hinges = hinge_pass_of_width(self.width)
    for i in range(self.count):
        batch = &self.batches[i]
        if is_kept(batch):
            batch.hinges, hinges = hinges, hinges + 1
            prefetch_batch(self, i + 1)
            for lane in range(MAX_LANES):  # spare lanes repeat the last, which shares their vector
                load_hinge(batch.hinges, lane, batch.joints[min(lane, batch.count - 1)])
            run_hinges(self, batch, MEASURE_HINGES, &job)
        elif batch.pattern & KEPT:
            measure_joint(batch.joints[0])
    return 0


@cython.final
cdef class JointBatches:
    def __cinit__(self):
        self.batch_memory, self.body_memory, self.hinge_memory = Scratch(), Scratch(), Scratch()
        self.width = MAX_LANES

    cdef int build(
        self, Joint** active, int count, const Body* bodies, bint keeps_hinges
    ) except -1 nogil:
        # The solver numbers the bodies of joints first, and gives 0 to all that stand still.
        cdef size_t size = (2 * <size_t>count + 1) * sizeof(int)
        cdef int* next_free
        cdef int i, a, b, at, pattern, first_open = 0
        cdef JointBatch* batch
        cdef Joint* joint
        self.count = 0
        if not count:
            return 0
        next_free = <int*>memset(self.body_memory.reserve(size), 0, size)
        self.batches = <JointBatch*>self.batch_memory.reserve(count * sizeof(JointBatch))
        for i in range(count):
            joint = active[i]
            if joint.is_exact:
                continue
            a, b = bodies[joint.a].solver_index, bodies[joint.b].solver_index
            pattern = pattern_of(joint, keeps_hinges)
            at = max(next_free[a], next_free[b], first_open, self.count - WINDOW)
            while at < self.count and (
                self.batches[at].pattern != pattern or is_full(self, &self.batches[at])
                or pattern == ALONE
            ):
                first_open += at == first_open and is_full(self, &self.batches[at])
                at += 1
            batch = &self.batches[at]
            if at == self.count:
                batch.joints[1] = batch.joints[2] = batch.joints[3] = joint
                batch.count, batch.pattern, batch.hinges, self.count = 0, pattern, NULL, at + 1
            batch.joints[batch.count] = joint
            batch.count += 1
            next_free[a] = next_free[b] = at + 1
            next_free[0] = 0
        return keep_hinges(self) if keeps_hinges else 0

    cdef void warm_start(self) noexcept nogil:
        cdef HingeJob job
        cdef int i, lane
        for i in range(self.count):
            if self.batches[i].hinges != NULL:
                run_hinges(self, &self.batches[i], WARM_START_HINGES, &job)
                continue
            for lane in range(self.batches[i].count):
                warm_start_joint(self.batches[i].joints[lane])

    cdef void solve(self, bint use_bias) noexcept nogil:
        if not self.count:
            return
        cdef const Joint* joint = self.batches[0].joints[0]
        cdef HingeJob job = HingeJob(
            0, 0, 0, joint.step, joint.stiff.bias_rate if use_bias else 0,
            joint.stiff.mass_scale if use_bias else 1,
        )
        cdef int i
        for i in range(self.count):
            if self.batches[i].hinges != NULL:
                run_hinges(self, &self.batches[i], SOLVE_HINGES, &job)
            elif self.batches[i].count > 1:
                solve_batch(&self.batches[i], use_bias)
            else:
                solve_joint(self.batches[i].joints[0], use_bias)

    cdef void measure(self) noexcept nogil:
        cdef HingeJob job
        cdef int i, lane
        for i in range(self.count):
            if self.batches[i].hinges != NULL:
                run_hinges(self, &self.batches[i], MEASURE_HINGES, &job)
                continue
            for lane in range(self.batches[i].count):
                measure_joint(self.batches[i].joints[lane])

    cdef void finish(self) noexcept nogil:
        cdef int i, lane
        for i in range(self.count):
            prefetch_batch(self, i + 1)
            for lane in range(0 if self.batches[i].hinges == NULL else self.batches[i].count):
                store_hinge(self.batches[i].hinges, lane, self.batches[i].joints[lane])
