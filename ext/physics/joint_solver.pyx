"""The mechanics of one joint.

Every kind is up to three rows that hold, solved together, and one free axis that a spring, a
motor and limits act on.
"""

from libc.math cimport INFINITY, M_PI, copysign, fabs, floor, isfinite, sqrt
from libc.string cimport memset

from glengine._ext.core.trig cimport sincos_radians, to_radians
from glengine._ext.ecs.columns cimport ANGLE, real
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState, Softness, make_softness

cdef double STIFFNESS = 0.25  # a joint's frequency, as a part of the sub-step's
cdef double DAMPING_RATIO = 2
cdef double LEAST_GAP = 4  # px that `close_gap` leaves, however small the bodies


cdef void load_end(
    const Body* body, const double* anchor, BodyState* states, JointBody* end
) noexcept nogil:
    end[0] = JointBody(
        &states[body.solver_index], body.props.inverse_mass, body.props.inverse_inertia,
        anchor[0] - body.props.centre_x, anchor[1] - body.props.centre_y,
        to_radians(real(&body.columns[ANGLE], body.row)) if body.id else 0,
    )


cdef void prepare_joint(
    Joint* joint, const Body* bodies, BodyState* states, double step, double nominal_step
) noexcept nogil:
    cdef const JointDef* terms = &joint.terms
    cdef const Body* a = &bodies[joint.a]
    cdef const Body* b = &bodies[joint.b]
    cdef double middle = 0, span = 0
    cdef int i
    load_end(a, terms.anchor_a, states, &joint.ends[0])
    load_end(b, terms.anchor_b, states, &joint.ends[1])
    joint.offset_x, joint.offset_y = b.x - a.x, b.y - a.y
    joint.relative_angle = joint.ends[1].angle - joint.ends[0].angle - terms.angle
    if terms.kind == REVOLUTE and isfinite(terms.low):
        middle, span = (terms.low + terms.high) / 2, terms.high - terms.low
    if span < 1.9 * M_PI:  # so that a game may keep its angles within one turn
        joint.relative_angle -= 2 * M_PI * floor((joint.relative_angle - middle) / (2 * M_PI) + 0.5)
    joint.stiff = make_softness(STIFFNESS / nominal_step, DAMPING_RATIO, step)
    if terms.hertz:
        joint.spring = make_softness(terms.hertz, terms.damping_ratio, step)
    for i in range(IMPULSES):
        if not isfinite(joint.impulses[i]):
            joint.impulses[i] = 0
        elif joint.step:
            joint.impulses[i] *= step / joint.step
    joint.step, joint.is_exact = step, False
    joint.size = terms.rest + (
        a.props.max_extent * (a.props.inverse_mass > 0)
        + b.props.max_extent * (b.props.inverse_mass > 0)
    )
    memset(joint.applied, 0, sizeof(joint.applied))


cdef inline void factorise(Joint* joint, int rows) noexcept nogil:
    # LDL^T, with the inverse of D on the diagonal. A row that nothing can move along gets 0.
    cdef double[3] pivots
    cdef double entry
    cdef int i, j, k
    for i in range(rows):
        for j in range(i + 1):
            entry = coupling(joint, &joint.rows[i], &joint.rows[j])
            for k in range(j):
                entry -= joint.factors[i][k] * joint.factors[j][k] * pivots[k]
            if j < i:
                joint.factors[i][j] = entry * joint.factors[j][j]
            else:
                pivots[i], joint.factors[i][i] = entry, 1 / entry if entry > 0 else 0


cdef inline JacobianRow make_row(
    double x, double y, const double* arms, double value
) noexcept nogil:
    return JacobianRow(x, y, arms[0] * y - arms[1] * x, arms[2] * y - arms[3] * x, value)


cdef void measure_joint(Joint* joint) noexcept nogil:
    cdef const JointDef* terms = &joint.terms
    cdef const BodyState* a = joint.ends[0].state
    cdef const BodyState* b = joint.ends[1].state
    cdef double sine, cosine, length, x, y
    cdef double[4] arms
    cdef const JointBody* end
    cdef int i
    for i in range(1, -1, -1):  # which leaves the sine and cosine of `a`
        end = &joint.ends[i]
        sincos_radians(end.angle + end.state.angle, &sine, &cosine)
        arms[2 * i] = end.arm_x * cosine - end.arm_y * sine
        arms[2 * i + 1] = end.arm_x * sine + end.arm_y * cosine
    cdef double dx = joint.offset_x + (<double>b.x - a.x) + (arms[2] - arms[0])
    cdef double dy = joint.offset_y + (<double>b.y - a.y) + (arms[3] - arms[1])
    cdef JacobianRow turn = JacobianRow(
        0, 0, 1, 1, joint.relative_angle + (<double>b.angle - a.angle)
    )
    if terms.kind == DISTANCE:
        length = sqrt(dx * dx + dy * dy)
        x, y = (dx / length, dy / length) if length > 1e-9 else (0.0, 1.0)
        joint.free_axis = make_row(x, y, arms, length)
        joint.rows[0] = make_row(x, y, arms, length - terms.rest)
        joint.rows[1] = make_row(-y, x, arms, 0)
        joint.row_count = not (terms.hertz or terms.max_force or isfinite(terms.low))
    elif terms.kind == PRISMATIC or terms.kind == WHEEL:
        x = terms.axis[0] * cosine - terms.axis[1] * sine
        y = terms.axis[0] * sine + terms.axis[1] * cosine
        arms[0], arms[1] = arms[0] + dx, arms[1] + dy  # `a` is pushed where `b` is on its rail
        joint.free_axis = make_row(x, y, arms, dx * x + dy * y)
        joint.rows[0], joint.rows[1] = make_row(-y, x, arms, dy * x - dx * y), turn
        joint.row_count = 2 if terms.kind == PRISMATIC else 1
    else:
        joint.free_axis = joint.rows[2] = turn
        joint.rows[0], joint.rows[1] = make_row(1, 0, arms, dx), make_row(0, 1, arms, dy)
        joint.row_count = 3 if terms.kind == WELD and not terms.hertz else 2
    joint.motor_axis = turn if terms.kind == WHEEL else joint.free_axis
    if joint.row_count == 2:  # a constant, so that the commonest case has no loops
        factorise(joint, 2)
    else:
        factorise(joint, joint.row_count)


cdef void warm_start_joint(Joint* joint) noexcept nogil:
    # The solver has just repeated the last sub-step's impulses, but the rows have turned since.
    cdef const double* impulses = joint.impulses
    cdef int i
    apply_impulse(joint, -joint.applied[0], -joint.applied[1], -joint.applied[2], -joint.applied[3])
    for i in range(joint.row_count):
        apply_along(joint, &joint.rows[i], impulses[i])
    apply_along(joint, &joint.free_axis, impulses[SPRING] + impulses[LOWER] + impulses[UPPER])
    apply_along(joint, &joint.motor_axis, impulses[MOTOR])


cdef inline void solve_row(
    Joint* joint, const JacobianRow* row, int which, double bias, double mass_scale, double low,
    double high,
) noexcept nogil:
    cdef double inverse_mass = coupling(joint, row, row), impulse = joint.impulses[which]
    if inverse_mass > 0:
        impulse = mass_scale * (impulse - (speed_along(joint, row) + bias) / inverse_mass)
        impulse = min(max(impulse, low), high)
        apply_along(joint, row, impulse - joint.impulses[which])
        joint.impulses[which] = impulse


cdef inline void solve_limit(
    Joint* joint, int which, double limit, Softness soft, double low, double high
) noexcept nogil:
    cdef double error = joint.free_axis.value - limit
    if (error > 0) == (which == LOWER):  # there is room, so it may come as far as the limit
        soft = Softness(1 / joint.step, 1)
    solve_row(joint, &joint.free_axis, which, soft.bias_rate * error, soft.mass_scale, low, high)


cdef inline void solve_block(
    Joint* joint, int rows, Softness soft, double max_impulse
) noexcept nogil:
    cdef double[3] impulse
    cdef double size = 0
    cdef int i, j
    for i in range(rows):
        impulse[i] = speed_along(joint, &joint.rows[i]) + soft.bias_rate * joint.rows[i].value
        for j in range(i):
            impulse[i] -= joint.factors[i][j] * impulse[j]
    for i in range(rows - 1, -1, -1):
        impulse[i] *= joint.factors[i][i]
        for j in range(i + 1, rows):
            impulse[i] -= joint.factors[j][i] * impulse[j]
    for i in range(rows):
        impulse[i] = soft.mass_scale * (joint.impulses[i] - impulse[i])
        size += impulse[i] * impulse[i]
    for i in range(rows):
        if size > max_impulse * max_impulse:
            impulse[i] *= max_impulse / sqrt(size)
        apply_along(joint, &joint.rows[i], impulse[i] - joint.impulses[i])
        joint.impulses[i] = impulse[i]


cdef inline void drive(Joint* joint) noexcept nogil:
    cdef const JointDef* terms = &joint.terms
    cdef double max_impulse = terms.max_force * joint.step
    if terms.hertz:
        solve_row(
            joint, &joint.free_axis, SPRING,
            joint.spring.bias_rate * (joint.free_axis.value - terms.rest), joint.spring.mass_scale,
            -INFINITY, INFINITY,
        )
    if max_impulse:
        solve_row(joint, &joint.motor_axis, MOTOR, -terms.motor_speed, 1, -max_impulse, max_impulse)


cdef void drive_joint(Joint* joint) noexcept nogil:
    drive(joint)


cdef void solve_joint(Joint* joint, bint use_bias) noexcept nogil:
    cdef const JointDef* terms = &joint.terms
    cdef Softness stiff = joint.stiff if use_bias else Softness(0, 1)
    if terms.kind == MOUSE:  # with a little drag on turning, or what hangs from it would spin on
        solve_row(joint, &joint.free_axis, SPRING, 0, 4 * joint.step, -INFINITY, INFINITY)
        solve_block(joint, 2, joint.spring, terms.max_force * joint.step)
        return
    drive(joint)
    if isfinite(terms.low):
        solve_limit(joint, LOWER, terms.low, stiff, 0, INFINITY)
        solve_limit(joint, UPPER, terms.high, stiff, -INFINITY, 0)
    if joint.row_count == 1:  # constants, so that each has no loops
        solve_block(joint, 1, stiff, INFINITY)
    elif joint.row_count == 2:
        solve_block(joint, 2, stiff, INFINITY)
    elif joint.row_count == 3:
        solve_block(joint, 3, stiff, INFINITY)


cdef inline double in_pixels(
    const Joint* joint, const JacobianRow* row, double error
) noexcept nogil:
    return error if is_linear(row) else error * joint.size / 2


cdef double error_of(const Joint* joint) noexcept nogil:
    cdef double at = joint.free_axis.value
    cdef double error = in_pixels(
        joint, &joint.free_axis, max(joint.terms.low - at, at - joint.terms.high, 0)
    )
    cdef int i
    for i in range(joint.row_count * (joint.terms.kind != MOUSE)):
        error = max(in_pixels(joint, &joint.rows[i], fabs(joint.rows[i].value)), error)
    return error


cdef inline void close_along(Joint* joint, const JacobianRow* row, double error) noexcept nogil:
    cdef const JointBody* a = &joint.ends[0]
    cdef const JointBody* b = &joint.ends[1]
    cdef double excess = fabs(error) - max(joint.size, LEAST_GAP)
    if excess > 0 and is_linear(row):
        excess = copysign(excess, error) * (joint.stiff.bias_rate * joint.step) / (
            a.inverse_mass + b.inverse_mass
        )
        a.state.x += row.x * excess * a.inverse_mass
        a.state.y += row.y * excess * a.inverse_mass
        b.state.x -= row.x * excess * b.inverse_mass
        b.state.y -= row.y * excess * b.inverse_mass


cdef void close_gap(Joint* joint) noexcept nogil:
    cdef double at = joint.free_axis.value
    cdef int i
    close_along(joint, &joint.free_axis, at - min(max(at, joint.terms.low), joint.terms.high))
    for i in range(joint.row_count):
        close_along(joint, &joint.rows[i], joint.rows[i].value)
