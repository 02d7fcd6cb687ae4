"""The part of a tick that needs no other entity: velocity, the bounds' edges and lifetime."""

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from glengine._ext.collision.collider cimport Collider, is_solid, load_collider, local_aabb
from glengine._ext.ecs.columns cimport (
    ANGLE,
    ANGULAR_VELOCITY,
    AT_BOUNDS,
    BODY,
    BOUNCE,
    DEAD,
    DEFAULT_AT_BOUNDS,
    DESTROY,
    KINEMATIC,
    LAST_POSITION,
    LIFETIME,
    PASS,
    POSITION,
    SHAPE,
    SLOT,
    STATIC,
    STOP,
    VELOCITY,
    WRAP,
    Column,
    always,
    always_zero,
    code,
    mark_cell_changed,
    mark_changed,
    may_be,
    moves_by_velocity,
    reals,
)
from glengine._ext.ecs.environment cimport Environment, EnvState, clamp_or_centre
from glengine._ext.ecs.store cimport Store, check_thread, id_of
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, translated

cdef enum:
    CHUNK = 512  # rows that go through every stage together, while they are in the nearest cache


cdef void integrate(
    Column* value, const Column* rate, const Column* body, Py_ssize_t first, Py_ssize_t stop,
    double dt,
) noexcept nogil:
    # value += rate * dt, for those that nothing else moves.
    cdef double* values = <double*>value.data
    cdef const double* rates = <const double*>rate.data
    cdef Py_ssize_t i, row, width = value.size // 8
    cdef bint any_moves = False
    if rate.step and body.step == 0:
        for i in range(first * width, stop * width):
            values[i] += rates[i] * dt
        mark_changed(value)
        return
    for row in range(first, stop):
        if moves_by_velocity(code(body, row)):
            any_moves = True
            for i in range(width):
                values[row * width + i] += reals(rate, row)[i] * dt
    if any_moves:
        mark_changed(value)


cdef void apply_bounds_rule(
    uint32_t rule, double* at, double* speed, double* last, double size, double low, double high
) noexcept nogil:
    # One axis of one entity, which is wholly inside the bounds from `low` to `high`.
    cdef double shift, span = high - low + 2 * size
    if rule == WRAP:
        if at[0] < low - size or at[0] > high + size:
            shift = floor((at[0] - (low - size)) / span) * span
            at[0] -= shift
            last[0] -= shift
    elif rule == STOP:
        clamp_or_centre(at, low, high)
    elif rule == BOUNCE:
        if at[0] < low and speed[0] < 0:
            at[0], speed[0] = 2 * low - at[0], -speed[0]
        elif at[0] > high and speed[0] > 0:
            at[0], speed[0] = 2 * high - at[0], -speed[0]
        clamp_or_centre(at, low, high)


cdef inline double furthest(const double* at, double middle) noexcept nogil:
    # Of one coordinate of four rows.
    return max(
        max(max(at[0], at[2]), max(at[4], at[6])) - middle,
        middle - min(min(at[0], at[2]), min(at[4], at[6])),
    )


cdef inline Py_ssize_t next_near_edge(
    const double* position, Py_ssize_t row, Py_ssize_t count, double x, double y,
    double clearance_x, double clearance_y,
) noexcept nogil:
    cdef const double* at
    while row + 4 <= count:  # four rows to a branch
        at = position + 2 * row
        if not (furthest(at, x) < clearance_x and furthest(at + 1, y) < clearance_y):
            break
        row += 4
    while (
        row < count
        and fabs(position[2 * row] - x) < clearance_x
        and fabs(position[2 * row + 1] - y) < clearance_y
    ):
        row += 1
    return row


cdef void keep_in_bounds(
    Table table, Py_ssize_t first, Py_ssize_t stop, const EnvState* env
) noexcept nogil:
    cdef Column* columns = table.columns
    cdef const double* position = <const double*>columns[POSITION].data
    cdef bint uniform_circles = columns[SHAPE].step == 0 and reals(&columns[SHAPE], 0)[0] == 0
    cdef double radius = reals(&columns[SHAPE], 0)[2]
    # Circles and points within this room of the middle are clear of the edges.
    cdef double x = (env.low[0] + env.high[0]) / 2
    cdef double y = (env.low[1] + env.high[1]) / 2
    cdef double clearance_x = x - env.low[0] - radius - 1e-3 if uniform_circles else 0
    cdef double clearance_y = y - env.low[1] - radius - 1e-3
    cdef double unused = 0
    cdef double[2] before, beyond
    cdef double low, high, old_position, old_velocity
    cdef double* at
    cdef double* speed
    cdef AABB local
    cdef uint32_t rule
    cdef Collider shape
    cdef Py_ssize_t row = first - 1
    cdef int axis
    while True:
        row = next_near_edge(position, row + 1, stop, x, y, clearance_x, clearance_y)
        if row == stop:
            return
        rule = code(&columns[AT_BOUNDS], row)
        if rule == DEFAULT_AT_BOUNDS and code(&columns[BODY], row) == KINEMATIC:
            rule = STOP if is_solid(columns, row) and load_collider(columns, row, &shape) else PASS
        if rule <= PASS or code(&columns[BODY], row) == STATIC:
            continue
        load_collider(columns, row, &shape)
        local = local_aabb(&shape)
        before, beyond = [local.left, local.top], [local.right, local.bottom]
        for axis in range(2):
            at, speed = reals(&columns[POSITION], row) + axis, reals(&columns[VELOCITY], row) + axis
            low, high = env.low[axis] - before[axis], env.high[axis] - beyond[axis]
            if low < at[0] < high:
                continue
            old_position, old_velocity = at[0], speed[0]
            apply_bounds_rule(
                rule, at, speed,
                reals(&columns[LAST_POSITION], row) + axis if row < table.recorded else &unused,
                beyond[axis] - before[axis], low, high,
            )
            if memcmp(at, &old_position, 8):
                mark_cell_changed(&columns[POSITION], code(&columns[SLOT], row))
            if speed[0] != old_velocity:
                mark_cell_changed(&columns[VELOCITY], code(&columns[SLOT], row))


def move(Store store not None, Environment environment not None):
    """End this tick's forces, move what drifts, and apply `at_bounds`. The caller holds the store.
    """
    cdef EnvState env = environment.env
    cdef double dt = env.dt
    cdef bint free_moving, moves, turns, has_bounds_rule
    cdef Py_ssize_t first, stop
    cdef Column* columns
    cdef Table table
    check_thread(store)
    store.clear_forces()
    for table in store.tables:
        columns = table.columns
        free_moving = columns[BODY].step or moves_by_velocity(code(&columns[BODY], 0))
        turns = free_moving and not always_zero(&columns[ANGULAR_VELOCITY])
        has_bounds_rule = env.bounded and (
            may_be(&columns[BODY], KINEMATIC) if always(&columns[AT_BOUNDS], DEFAULT_AT_BOUNDS)
            else not always(&columns[AT_BOUNDS], PASS)
        )
        if has_bounds_rule:
            table.spread(VELOCITY)
        if turns:
            table.spread(ANGLE)
        store.record_new_rows(table)
        moves = free_moving and not always_zero(&columns[VELOCITY])
        with nogil:
            first = 0 if moves or turns or has_bounds_rule else table.count
            while first < table.count:
                stop = min(first + CHUNK, table.count)
                if moves:
                    integrate(
                        &columns[POSITION], &columns[VELOCITY], &columns[BODY], first, stop, dt
                    )
                if turns:
                    integrate(
                        &columns[ANGLE], &columns[ANGULAR_VELOCITY], &columns[BODY], first, stop, dt
                    )
                if has_bounds_rule:
                    keep_in_bounds(table, first, stop, &env)
                first = stop


cdef inline bint has_left(const Column* columns, Py_ssize_t row, const EnvState* s) noexcept nogil:
    # Wholly outside and not on its way in, so that an enemy can start off screen.
    cdef Collider shape
    load_collider(columns, row, &shape)
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef AABB aabb = translated(local_aabb(&shape), shape.x, shape.y)
    return (
        (aabb.right < s.low[0] and velocity[0] <= 0)
        or (aabb.left > s.high[0] and velocity[0] >= 0)
        or (aabb.bottom < s.low[1] and velocity[1] <= 0)
        or (aabb.top > s.high[1] and velocity[1] >= 0)
    )


def age(Store store not None, Environment environment not None):
    """Take a tick off every lifetime. Returns the ids of the entities whose time is up."""
    cdef EnvState env = environment.env
    cdef double epsilon = env.dt * 1e-3  # so that rounding never adds a tick
    cdef list over = []
    cdef bint expires, leaves, ends
    cdef Column* columns
    cdef Table table
    cdef Py_ssize_t row
    cdef uint32_t slot
    check_thread(store)
    for table in store.tables:
        columns = table.columns
        expires = columns[LIFETIME].step != 0 or reals(&columns[LIFETIME], 0)[0] != INFINITY
        leaves = env.bounded and may_be(&columns[AT_BOUNDS], DESTROY)
        if not (expires or leaves):
            continue
        if expires:
            table.spread(LIFETIME)
            mark_changed(&columns[LIFETIME])
        for row in range(table.count):
            ends = False
            if expires:
                reals(&columns[LIFETIME], row)[0] -= env.dt
                ends = reals(&columns[LIFETIME], row)[0] <= epsilon
            if leaves and code(&columns[AT_BOUNDS], row) == DESTROY:
                ends = ends or has_left(columns, row, &env)
            if ends:
                slot = code(&columns[SLOT], row)
                if slot != DEAD:
                    over.append(id_of(store.slots, slot))
    return over
