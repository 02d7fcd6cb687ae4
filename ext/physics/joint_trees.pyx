"""Solves the joints of a chain, a bridge or a ragdoll all at once.

Solved one by one, joints pass a load along only as fast as their lightest body can, so a heavy one
stretches them. Joints that form a tree can be solved exactly in linear time, by eliminating them
from the leaves to the root (Baraff, "Linear-Time Dynamics using Lagrange Multipliers", 1996).
"""

from libc.math cimport copysign, fabs, isfinite
from libc.string cimport memset

from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.joint_solver cimport (
    DISTANCE,
    IMPULSES,
    LOWER,
    MOTOR,
    UPPER,
    WHEEL,
    JacobianRow,
    Joint,
    apply_along,
    coupling,
    drive_joint,
    error_of,
    is_linear,
    measure_joint,
    speed_along,
)

cdef enum:
    SWAY = IMPULSES  # a row that damps the sideways shiver of a taut distance joint
    MAX_ROUNDS = 8   # in which limits take hold and let go
    NEWTON_STEPS = 3  # that close the joints of bodies that were pushed apart

# A row is a spring that stiffens with its load. With no give, a straight bridge could bear nothing.
cdef double COMPLIANCE = 2.5e-4  # with no load, as a part of the row's own inverse mass
cdef double LEAST_COMPLIANCE = 1e-8
cdef double MAX_STRETCH = 0.006  # that a load causes, as a part of the size of the joint's bodies
cdef double ANGULAR_COMPLIANCE = 1e-7
# Small errors are corrected gently, or stiff joints and contacts would set each other shaking.
cdef double SMALL_ERROR = 0.5  # px
cdef double GENTLE = 0.25      # as a part of the usual rate
# A chain cannot push, so a load keeps the speed at which it is pulled back into place.
cdef double MAX_CORRECTION = 8  # px of larger errors that a whole tree is shown
cdef double MAX_TURN = 0.3  # radians, in one of the NEWTON_STEPS
cdef double NEAR_LIMIT = 2     # px
cdef double LIMIT_TOLERANCE = 1e-3  # the speed at which a limit that does not hold may be passed


cdef inline double dot(const double* p, const double* q) noexcept nogil:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


cdef inline double dot_state(const double* p, const BodyState* state) noexcept nogil:
    return p[0] * state.vx + p[1] * state.vy + p[2] * state.spin


cdef inline double dragged_inverse_inertia(const TreeBody* body) noexcept nogil:
    return body.inverse_inertia / (1 + body.drag * body.inverse_inertia)


cdef inline void reset_mobility(TreeBody* body) noexcept nogil:
    # A light link under great tension would flap faster than a sub-step can follow, and blow up.
    # Drag stops that (Andrews and others, "Geometric Stiffness for Real-time Constrained Multibody
    # Dynamics", 2017). `drag` comes as that stiffness times the square of the step.
    cdef double excess = max(body.drag * body.inverse_inertia - 1, 0)
    body.drag = excess / body.inverse_inertia if excess else 0
    memset(body.mobility, 0, sizeof(body.mobility))
    body.mobility[0][0] = body.mobility[1][1] = body.inverse_mass
    body.mobility[2][2] = body.inverse_inertia / (1 + excess) if excess else body.inverse_inertia


cdef inline void add_row(
    TreeJoint* t, const JacobianRow* row, int kind, double compliance
) noexcept nogil:
    cdef int i = t.row_count
    cdef double* on_a = &t.on_parent[i][0] if t.is_reversed else &t.on_child[i][0]
    cdef double* on_b = &t.on_child[i][0] if t.is_reversed else &t.on_parent[i][0]
    t.rows[i], t.kinds[i], t.compliance[i], t.row_count = row[0], kind, compliance, i + 1
    on_a[0], on_a[1], on_a[2] = -row.x, -row.y, -row.lever_a
    on_b[0], on_b[1], on_b[2] = row.x, row.y, row.lever_b


cdef inline double compliance_of(const TreeJoint* t, const JacobianRow* row) noexcept nogil:
    cdef double own = coupling(t.joint, row, row)
    if not is_linear(row):
        return own * ANGULAR_COMPLIANCE
    cdef double most = MAX_STRETCH * max(t.joint.size, 1) * t.joint.stiff.bias_rate * GENTLE
    return own * max(COMPLIANCE * most / (most + COMPLIANCE * own * t.tension), LEAST_COMPLIANCE)


cdef inline void list_rows(TreeJoint* t) noexcept nogil:
    cdef Joint* joint = t.joint
    cdef const JacobianRow* row
    cdef double stiffness
    cdef int i, kind
    t.row_count = 0
    for i in range(joint.row_count + (t.limit != 0)):
        if i < joint.row_count:
            row, kind = &joint.rows[i], i
        else:
            row, kind = &joint.free_axis, t.limit
        add_row(t, row, kind, compliance_of(t, row))
    t.has_motor &= not t.limit or joint.terms.kind == WHEEL
    if t.has_motor:
        add_row(t, &joint.motor_axis, MOTOR, compliance_of(t, &joint.motor_axis))
    if joint.terms.kind == DISTANCE and joint.free_axis.value > 1e-3:
        stiffness = joint.step * t.tension / joint.free_axis.value
        stiffness -= 0.25 / (joint.ends[0].inverse_mass + joint.ends[1].inverse_mass)
        if stiffness > 0:
            add_row(t, &joint.rows[1], SWAY, 1 / stiffness)


cdef inline void eliminate(TreeJoint* t, int rows) noexcept nogil:
    # Factorises its rows as LDL^T, and lets the parent feel all that hangs from it.
    cdef double[3][3] on_child
    cdef double[3] pivots
    cdef double entry
    cdef int i, j, k
    for i in range(rows):
        for k in range(3):
            on_child[i][k] = dot(t.child.mobility[k], t.on_child[i])
            t.response[i][k] = dot(t.parent.mobility[k], t.on_parent[i])
        for j in range(i + 1):
            entry = dot(t.on_child[j], on_child[i]) + dot(t.on_parent[j], t.response[i])
            for k in range(j):
                entry -= t.factors[i][k] * t.factors[j][k] * pivots[k]
            if j < i:
                t.factors[i][j] = entry * t.factors[j][j]
            else:
                pivots[i] = max(entry, 0) + t.compliance[i]
                t.factors[i][i] = 1 / pivots[i] if pivots[i] > 0 else 0
    for i in range(rows):
        for j in range(i):
            for k in range(3):
                t.response[i][k] -= t.factors[i][j] * t.response[j][k]
        for j in range(3):
            entry = t.response[i][j] * t.factors[i][i]
            for k in range(3):
                t.parent.mobility[j][k] -= entry * t.response[i][k]


cdef void factorise(TreeJoint* joints, Tree* tree) noexcept nogil:
    cdef TreeJoint* t
    cdef int i
    for i in range(tree.first, tree.stop):
        joints[i].child.drag = joints[i].parent.drag = 0
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        t.child.drag += t.joint.step * t.tension * t.child_arm
        t.parent.drag += t.joint.step * t.tension * t.parent_arm
    for i in range(tree.first, tree.stop):  # each body but the root is the child of one joint
        reset_mobility(joints[i].child)
    reset_mobility(root_body(joints, tree))
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        list_rows(t)
        if t.row_count == 2:  # constants, so that the commonest cases have no loops
            eliminate(t, 2)
        elif t.row_count == 3:
            eliminate(t, 3)
        else:
            eliminate(t, t.row_count)
    tree.is_factorised = True


cdef inline double limit_error(const Joint* joint, int limit) noexcept nogil:
    return joint.free_axis.value - (joint.terms.low if limit == LOWER else joint.terms.high)


cdef inline double correction(
    const Joint* joint, const JacobianRow* row, double error, double urgency
) noexcept nogil:
    # The speed at which an error is closed. An urgency of 0 is for relaxing.
    cdef double small = SMALL_ERROR if is_linear(row) else 2 * SMALL_ERROR / max(joint.size, 1)
    small = min(max(error, -small), small)
    return joint.stiff.bias_rate * (GENTLE * small + urgency * (error - small)) if urgency else 0


cdef inline double limit_bias(const Joint* joint, int limit, double urgency) noexcept nogil:
    cdef double error = limit_error(joint, limit)
    if (error > 0) == (limit == LOWER):  # there is room, so it may come as far as the limit
        return error / joint.step
    return correction(joint, &joint.free_axis, error, urgency)


cdef inline double bias_of(const TreeJoint* t, int row, double urgency) noexcept nogil:
    cdef int kind = t.kinds[row]
    if kind == SWAY:
        return t.compliance[row] * t.sway_impulse
    if kind == MOTOR:
        return -t.joint.terms.motor_speed
    cdef double give = t.compliance[row] * t.joint.impulses[kind] if urgency else 0
    if kind < LOWER:
        return correction(t.joint, &t.rows[row], t.rows[row].value, urgency) + give
    if (limit_error(t.joint, kind) > 0) == (kind == LOWER):
        give = 0
    return limit_bias(t.joint, kind, urgency) + give


cdef inline double drag_error(const TreeBody* body) noexcept nogil:
    return body.drag_impulse + body.drag * body.state.spin


cdef inline void load_velocity(TreeBody* body) noexcept nogil:
    cdef const BodyState* state = body.state
    body.velocity[0], body.velocity[1], body.velocity[2] = state.vx, state.vy, state.spin
    body.impulse[0] = body.impulse[1] = body.impulse[2] = 0
    if body.drag or body.drag_impulse:
        body.velocity[2] -= drag_error(body) * dragged_inverse_inertia(body)


cdef inline void solve_upwards(TreeJoint* t, int rows) noexcept nogil:
    # Leaves in `change` what it would be if the parent had no later joints, without L^T's part.
    cdef int i, j
    for i in range(rows):
        t.change[i] = -(
            dot(t.on_child[i], t.child.velocity) + dot(t.on_parent[i], t.parent.velocity)
            + t.change[i]
        )
        for j in range(i):
            t.change[i] -= t.factors[i][j] * t.change[j]
    for i in range(rows):
        for j in range(3):
            t.parent.velocity[j] += t.response[i][j] * (t.change[i] * t.factors[i][i])


cdef inline void solve_downwards(TreeJoint* t, int rows) noexcept nogil:
    cdef int i, j
    for i in range(rows - 1, -1, -1):
        t.change[i] = (t.change[i] - dot(t.response[i], t.parent.impulse)) * t.factors[i][i]
        for j in range(i + 1, rows):
            t.change[i] -= t.factors[j][i] * t.change[j]
    for i in range(rows):
        for j in range(3):
            t.parent.impulse[j] += t.on_parent[i][j] * t.change[i]
            t.child.impulse[j] += t.on_child[i][j] * t.change[i]


cdef void load_velocities(TreeJoint* joints, const Tree* tree, bint use_bias) noexcept nogil:
    cdef TreeJoint* t
    cdef int i, row
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        for row in range(t.row_count):
            t.change[row] = bias_of(t, row, tree.urgency * use_bias)
            if t.child.inverse_mass == 0:  # which may be kinematic
                t.change[row] += dot_state(t.on_child[row], t.joint.ends[t.is_reversed].state)
        if t.child.inverse_mass > 0:
            load_velocity(t.child)
    load_velocity(root_body(joints, tree))


cdef void find_impulses(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # From the bodies' `velocity` and the rows' biases, to their `impulse` and `change`.
    cdef TreeJoint* t
    cdef int i
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        if t.row_count == 2:
            solve_upwards(t, 2)
        elif t.row_count == 3:
            solve_upwards(t, 3)
        else:
            solve_upwards(t, t.row_count)
    for i in range(tree.stop - 1, tree.first - 1, -1):
        t = &joints[i]
        if t.row_count == 2:
            solve_downwards(t, 2)
        elif t.row_count == 3:
            solve_downwards(t, 3)
        else:
            solve_downwards(t, t.row_count)


cdef inline void release(Joint* joint, int limit) noexcept nogil:
    apply_along(joint, &joint.free_axis, -joint.impulses[limit])
    joint.impulses[limit] = 0


cdef bint release_limits(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # Those that would have to pull let go. Returns whether there were any.
    cdef bint released = False
    cdef double impulse
    cdef TreeJoint* t
    cdef int i
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        if t.limit:
            impulse = t.joint.impulses[t.limit] + t.change[t.joint.row_count]
            if impulse < 0 if t.limit == LOWER else impulse > 0:
                release(t.joint, t.limit)
                t.limit, released = 0, True
    return released


cdef bint saturate_motors(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # Those that are too weak give all that they can. Returns whether there were any.
    cdef bint saturated = False
    cdef double impulse, most
    cdef Joint* joint
    cdef TreeJoint* t
    cdef int i
    for i in range(tree.first, tree.stop):
        t, joint = &joints[i], joints[i].joint
        if t.has_motor:
            impulse = joint.impulses[MOTOR] + t.change[joint.row_count + (t.limit != 0)]
            most = joint.terms.max_force * joint.step
            if fabs(impulse) > most:
                impulse = copysign(most, impulse)
                apply_along(joint, &joint.motor_axis, impulse - joint.impulses[MOTOR])
                joint.impulses[MOTOR], t.has_motor, saturated = impulse, False, True
    return saturated


cdef void drive_tree(TreeJoint* joints, Tree* tree) noexcept nogil:
    cdef Joint* joint
    cdef int i
    for i in range(tree.first, tree.stop):
        joint = joints[i].joint
        drive_joint(joint)
        if not tree.is_factorised:
            joints[i].has_motor = fabs(joint.impulses[MOTOR]) < joint.terms.max_force * joint.step


cdef bint engage_limits(TreeJoint* joints, const Tree* tree, bint use_bias) noexcept nogil:
    # Those that would be passed take hold. Returns whether there were any.
    cdef bint engaged = False
    cdef double speed
    cdef const Joint* joint
    cdef int i
    for i in range(tree.first, tree.stop):
        joint = joints[i].joint
        if joints[i].limit or not isfinite(joint.terms.low):
            continue
        speed = speed_along(joint, &joint.free_axis)
        if speed + limit_bias(joint, LOWER, tree.urgency * use_bias) < -LIMIT_TOLERANCE:
            joints[i].limit, engaged = LOWER, True
        elif speed + limit_bias(joint, UPPER, tree.urgency * use_bias) > LIMIT_TOLERANCE:
            joints[i].limit, engaged = UPPER, True
    return engaged


cdef void engage_near_limits(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # A rope that snaps taut would otherwise take a round for each of its joints.
    cdef const Joint* joint
    cdef double below, above
    cdef int i
    for i in range(tree.first, tree.stop):
        joint = joints[i].joint
        if not joints[i].limit and is_linear(&joint.free_axis):
            below, above = limit_error(joint, LOWER), -limit_error(joint, UPPER)
            if min(below, above) < NEAR_LIMIT:
                joints[i].limit = LOWER if below < above else UPPER


cdef bint raise_tensions(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # Returns whether a jerk needs much more drag or stiffness than the factors allow for.
    cdef bint is_jerked = False
    cdef double x, y, excess
    cdef TreeJoint* t
    cdef int i, j
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        x, y = t.joint.applied[0], t.joint.applied[1]
        for j in range(t.row_count):
            x, y = x + t.rows[j].x * t.change[j], y + t.rows[j].y * t.change[j]
        excess = 2 * t.tension + t.safe_tension
        if x * x + y * y > excess * excess:
            t.tension, is_jerked = size_of(x, y), True
    return is_jerked


cdef inline void apply_to_body(TreeBody* body) noexcept nogil:
    cdef double turn = body.impulse[2], drag_change
    if body.drag or body.drag_impulse:
        drag_change = -(drag_error(body) + body.drag * body.inverse_inertia * turn) / (
            1 + body.drag * body.inverse_inertia
        )
        body.drag_impulse += drag_change
        turn += drag_change
    body.state.vx += body.impulse[0] * body.inverse_mass
    body.state.vy += body.impulse[1] * body.inverse_mass
    body.state.spin += turn * body.inverse_inertia


cdef void apply_impulses(TreeJoint* joints, const Tree* tree) noexcept nogil:
    cdef const JacobianRow* row
    cdef double* applied
    cdef TreeJoint* t
    cdef double size
    cdef int i, j
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        applied = t.joint.applied
        for j in range(t.row_count):
            row, size = &t.rows[j], t.change[j]
            (&t.sway_impulse if t.kinds[j] == SWAY else &t.joint.impulses[t.kinds[j]])[0] += size
            applied[0], applied[1] = applied[0] + row.x * size, applied[1] + row.y * size
            applied[2] += row.lever_a * size
            applied[3] += row.lever_b * size
        if t.child.inverse_mass > 0:
            apply_to_body(t.child)
    apply_to_body(root_body(joints, tree))


cdef void measure_tree(TreeJoint* joints, Tree* tree) noexcept nogil:
    cdef double total = 0
    cdef int i
    for i in range(tree.first, tree.stop):
        joints[i].tension = size_of(joints[i].joint.applied[0], joints[i].joint.applied[1])
        total += max(error_of(joints[i].joint) - SMALL_ERROR, 0)
    tree.urgency = MAX_CORRECTION / total if total > MAX_CORRECTION else 1
    tree.is_factorised = False


cdef void begin_tree(TreeJoint* joints, Tree* tree) noexcept nogil:
    cdef double held
    cdef TreeJoint* t
    cdef int i
    tree.is_exact = True
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        held = t.joint.impulses[LOWER] + t.joint.impulses[UPPER]
        t.joint.is_exact, t.joint.strained, t.has_motor = True, True, False
        t.limit = LOWER if held > 0 else UPPER if held < 0 else 0
        if t.limit != LOWER:
            release(t.joint, LOWER)
        if t.limit != UPPER:
            release(t.joint, UPPER)
    measure_tree(joints, tree)


cdef void solve_tree(TreeJoint* joints, Tree* tree, bint use_bias) noexcept nogil:
    cdef int rounds, engagements = 0
    if tree.is_driven:
        drive_tree(joints, tree)
    for rounds in range(2 * MAX_ROUNDS):
        if not tree.is_factorised:
            factorise(joints, tree)
        load_velocities(joints, tree, use_bias)
        find_impulses(joints, tree)
        if not (
            (tree.is_driven and saturate_motors(joints, tree))
            or (tree.has_limits and release_limits(joints, tree))
            or (rounds < MAX_ROUNDS and raise_tensions(joints, tree))
        ):
            apply_impulses(joints, tree)
            if not (
                tree.has_limits and rounds < MAX_ROUNDS and engage_limits(joints, tree, use_bias)
            ):
                return
            engagements += 1
            if engagements == 2:
                engage_near_limits(joints, tree)
        tree.is_factorised = False


cdef void close_joints(TreeJoint* joints, Tree* tree) noexcept nogil:
    # One step of Newton's method, which solves for moves in place of velocities.
    cdef double low, high, turn = MAX_TURN
    cdef TreeBody* body
    cdef TreeJoint* t
    cdef int i, row
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        measure_joint(t.joint)
        low, high = min(t.joint.terms.low, t.before[3]), max(t.joint.terms.high, t.before[3])
        if not low <= t.joint.free_axis.value <= high:
            t.limit = LOWER if t.joint.free_axis.value < low else UPPER
    factorise(joints, tree)
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        for row in range(t.joint.row_count):
            t.change[row] = t.rows[row].value - t.before[row]
        if t.limit:
            low, high = min(t.joint.terms.low, t.before[3]), max(t.joint.terms.high, t.before[3])
            t.change[t.joint.row_count] = t.joint.free_axis.value - (
                low if t.limit == LOWER else high
            )
    for i in range(tree.first, tree.stop + 1):
        body = body_at(joints, tree, i)
        body.velocity, body.impulse = [0, 0, 0], [0, 0, 0]
    find_impulses(joints, tree)
    for i in range(tree.first, tree.stop + 1):
        body = body_at(joints, tree, i)
        turn = max(fabs(body.impulse[2] * body.inverse_inertia), turn)
    for i in range(tree.first, tree.stop + 1):
        body = body_at(joints, tree, i)
        if body.inverse_mass > 0:
            body.state.x += body.impulse[0] * body.inverse_mass * (MAX_TURN / turn)
            body.state.y += body.impulse[1] * body.inverse_mass * (MAX_TURN / turn)
            body.state.angle += body.impulse[2] * body.inverse_inertia * (MAX_TURN / turn)


cdef void follow_push(TreeJoint* joints, Tree* tree) noexcept nogil:
    cdef TreeJoint* t
    cdef int i, row
    for i in range(tree.first, tree.stop):
        t = &joints[i]
        t.tension, t.limit, t.has_motor, t.before[3] = 0, 0, False, t.joint.free_axis.value
        for row in range(t.joint.row_count):
            t.before[row] = t.joint.rows[row].value
    for _ in range(NEWTON_STEPS):
        close_joints(joints, tree)
