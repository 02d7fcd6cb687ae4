"""Islands: bodies that touch or are joined fall asleep, and wake, together."""

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport ANGULAR_VELOCITY, VELOCITY, Column, mark_cell_changed, reals
from glengine._ext.physics.body cimport JOINTED, Body
from glengine._ext.physics.body_set cimport BodyRecord, BodySet, mark_of, record_for
from glengine._ext.physics.body_state cimport StartVelocity
from glengine._ext.physics.contact cimport RESOLVED, Contact, surface_speed
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.joint_solver cimport Joint

cdef enum:
    MOVING = 1
    DRIFTING = 2    # slow, but with nothing of its own to stop it
    ANCHORED = 4    # something fixed holds it
    DRIVEN = 8      # by a motor or a belt
    STARTING = 16   # slow, but gathering speed, or only just slow
    TURNING = 32    # slow, as at the top of a climb
    SHIVERING = 64  # it rocks too fast for a tick to follow, and gets nowhere

cdef enum:
    MIN_PILE = 6  # bodies at rest in an island that counts as a pile

cdef double MIN_SPEED = 0.05       # px/s, under which gathering speed is taken for noise
cdef double MIN_ACCELERATION = 0.1  # px/s², likewise
cdef double MAX_SPEED_CHANGE = 2.5  # px/s; no steady acceleration does more to a body at rest
cdef double SHAKEN_SPEED = 2        # px/s that a body can get from a neighbour that shivers
cdef double MAX_SLOW_TIME = 20      # seconds, after which a slow body is at rest whatever it does
cdef double ROCKING_LOSS = 4  # in a pile, a slow body loses this many times the speed that it would
cdef double CRAWL = 10        # px/s, under which one that rolls on steadily has drag too
cdef double CRAWL_DRAG = 4    # a second
cdef double REVERSAL_RATE = 2  # a second; a body that keeps turning back faster only shivers
cdef float REVERSALS = 2       # more than that rate allows, after which it counts as at rest


cdef struct IslandNode:
    int parent
    int status, size, resting, pressed  # at a root: of the whole island
    bint is_pressed  # a contact pushes this body
    bint is_seated   # it lies flat on something, and does not slide


cdef inline int root_of(IslandNode* nodes, int i) noexcept nogil:
    while nodes[i].parent != i:
        nodes[i].parent = nodes[nodes[i].parent].parent
        i = nodes[i].parent
    return i


cdef inline void unite(IslandNode* nodes, int awake, int a, int b, bint supports) noexcept nogil:
    a, b = min(a, b), max(a, b)
    a = root_of(nodes, a)
    if b >= awake:
        nodes[a].status |= ANCHORED * supports
        return
    b = root_of(nodes, b)
    if a == b:
        return
    a, b = min(a, b), max(a, b)
    nodes[b].parent = a
    nodes[a].status |= nodes[b].status
    nodes[a].size += nodes[b].size
    nodes[a].resting += nodes[b].resting


cdef inline double speed_of(const Body* body, double vx, double vy, double spin) noexcept nogil:
    # The speed that would give it the same kinetic energy without spin.
    cdef double square = vx * vx + vy * vy
    if body.props.inverse_inertia > 0:
        square += spin * spin * (body.props.inverse_mass / body.props.inverse_inertia)
    return sqrt(square)


cdef inline int trend_of(
    const Body* body, const StartVelocity* start, double slow_time, double dt
) noexcept nogil:
    # Of a slow body: whether it is only passing through rest.
    cdef double speed = speed_of(body, body.vx, body.vy, body.spin)
    cdef double kept = 1 - body.props.damping_loss, spin_kept = 1 - body.props.angular_damping_loss
    if speed > MIN_SPEED and (
        speed - speed_of(body, start.vx, start.vy, start.spin) > MIN_ACCELERATION / 2 * dt
    ):
        return STARTING
    cdef double acceleration = speed_of(
        body, body.vx - start.vx * kept, body.vy - start.vy * kept,
        body.spin - start.spin * spin_kept,
    ) / dt
    return TURNING * (MIN_ACCELERATION < acceleration < MAX_SPEED_CHANGE / slow_time)


cdef inline int status_of(
    BodySet body_set, const Body* body, const StartVelocity* start, bint is_seated
) noexcept nogil:
    cdef const BodyRecord* record = record_for(body_set, body)
    if record.rocking > REVERSALS:
        return SHIVERING
    if record.sleep_time < time_to_sleep():
        return STARTING if speed_of(body, body.vx, body.vy, body.spin) < SHAKEN_SPEED else MOVING
    cdef int status = DRIFTING * (
        (fabs(body.vx) + fabs(body.vy) > 1e-4 and body.props.damping_loss == 0)
        or (fabs(body.spin) > 1e-6 and body.props.angular_damping_loss == 0)
    )
    if body.solver_index and not is_seated and record.sleep_time < MAX_SLOW_TIME:
        status |= trend_of(body, start, record.sleep_time, body_set.env.dt)
    return status


cdef inline void add_contact(IslandNode* nodes, BodySet body_set, const Contact* c) noexcept nogil:
    cdef const Body* b = &body_set.bodies[c.b]
    unite(nodes, body_set.awake, c.a, c.b, not c.flags & RESOLVED)
    if not c.total_impulse > 0:
        return
    nodes[c.b].is_pressed = nodes[c.a if c.a < body_set.awake else c.b].is_pressed = True
    if c.friction * fabs(surface_speed(c, &body_set.bodies[c.a], b)) > 1e-6:
        nodes[root_of(nodes, c.b)].status |= DRIVEN
    cdef int upper = c.b if c.normal_x * b.ax + c.normal_y * b.ay < 0 else c.a
    if upper < body_set.awake and min(c.normal_impulse[0], c.normal_impulse[1]) > 0:
        nodes[upper].is_seated |= (
            fabs(c.tangent_impulse)
            < 0.99 * c.friction * (c.normal_impulse[0] + c.normal_impulse[1])
        )


cdef inline bint is_pile(const IslandNode* island) noexcept nogil:
    return min(island.resting, island.pressed) >= MIN_PILE and 2 * island.resting > island.size


cdef inline void scale_cell(Column* column, const Body* body, double factor) noexcept nogil:
    cdef int axis
    if column.step:
        for axis in range(column.size // 8):
            reals(column, body.row)[axis] = reals(column, body.row)[axis] * factor + 0.0
        mark_cell_changed(column, <uint32_t>body.id)


cdef inline void scale_velocity(const Body* body, double factor) noexcept nogil:
    scale_cell(&body.columns[VELOCITY], body, min(max(factor, 0), 1))
    scale_cell(&body.columns[ANGULAR_VELOCITY], body, min(max(factor, 0), 1))


cdef float damp_rocking(
    const Body* body, const StartVelocity* start, float rocking, double dt
) noexcept nogil:
    # Rolling loses no energy, so one body that rocks in a hollow would keep a whole pile awake.
    # It is slowed only while it slows by itself, which never holds back one that is setting off.
    # Returns its new count of reversals.
    cdef double speed = speed_of(body, body.vx, body.vy, body.spin)
    cdef double before = speed_of(body, start.vx, start.vy, start.spin)
    cdef double change = speed_of(
        body, body.vx - start.vx, body.vy - start.vy, body.spin - start.spin
    )
    if not speed * speed < (fabs(body.ax) + fabs(body.ay)) * body.props.max_extent:
        return 0
    cdef double factor = 1 - ROCKING_LOSS * (before - speed) / max(speed, MIN_SPEED)
    if before > MIN_SPEED and (factor <= 0 or change * change > speed * speed + before * before):
        scale_velocity(body, 0)  # it has turned back, or is about to
        return min(rocking + 1, 2 * REVERSALS)
    if speed > MIN_SPEED and speed - before <= MIN_ACCELERATION / 2 * dt:
        scale_velocity(body, factor - CRAWL_DRAG * dt * (speed < CRAWL))
    return max(rocking - REVERSAL_RATE * dt, 0)


cdef inline bint can_sleep(const IslandNode* island) noexcept nogil:
    cdef int restless = MOVING | DRIVEN
    if not is_pile(island):
        restless |= STARTING | TURNING | SHIVERING
    elif not island.status & SHIVERING:  # which shakes the others
        restless |= STARTING
    if island.status & restless:
        return False
    return island.status & ANCHORED or not island.status & DRIFTING


cdef int sleep_islands(
    BodySet body_set, const Contact* contacts, Py_ssize_t count, Joints joints,
    const StartVelocity* starts, Scratch memory,
) except -1 nogil:
    cdef int root, awake = body_set.awake
    cdef IslandNode* nodes = <IslandNode*>memory.reserve(awake * sizeof(IslandNode))
    cdef const Joint* joint
    cdef BodyRecord* record
    cdef const Body* body
    cdef Py_ssize_t i
    for i in range(awake):
        record = record_for(body_set, &body_set.bodies[i])
        nodes[i] = IslandNode(i, 0, 1, record.sleep_time >= time_to_sleep(), 0, False, False)
    if body_set.has_copies:  # one with no body at rest would not come here by itself
        body_set.clear_copy_marks()
        for i in range(awake):
            mark_of(body_set, i)[0] |= nodes[i].resting
    for i in range(count):
        add_contact(nodes, body_set, &contacts[i])
    for i in range(joints.count):
        joint = joints.active[i]
        unite(nodes, awake, joint.a, joint.b, True)
        if joint.terms.motor_speed != 0 and joint.terms.max_force > 0:
            nodes[root_of(nodes, min(joint.a, joint.b))].status |= DRIVEN
    for i in range(awake):
        root, body = root_of(nodes, i), &body_set.bodies[i]
        nodes[root].pressed += nodes[i].is_pressed
        nodes[root].status |= status_of(
            body_set, body, starts + body.solver_index, nodes[i].is_seated
        )
    for i in range(awake):
        root, body = root_of(nodes, i), &body_set.bodies[i]
        record = record_for(body_set, body)
        if can_sleep(&nodes[root]):
            record.rocking, record.sleep_time = 0, max(record.sleep_time, time_to_sleep())
            body_set.put_to_sleep(body, <uint32_t>body_set.bodies[root].id + 1)
        elif (
            (nodes[i].is_pressed or body.flags & JOINTED) and body.solver_index
            and is_pile(&nodes[root]) and not nodes[root].status & DRIVEN
        ):
            record.rocking = damp_rocking(
                body, &starts[body.solver_index], record.rocking, body_set.env.dt
            )
        elif not body_set.has_copies or mark_of(body_set, i)[0]:
            record.rocking = 0
    return 0
