"""The part of a tick that needs no other entity: gravity, velocity, the bounds' edges, lifetime."""

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport uint32_t

from glengine._ext.arena cimport Arena, Setting, confine
from glengine._ext.collider cimport Collider, load_collider, reach_x, reach_y
from glengine._ext.store cimport Store, check_thread, id_of
from glengine._ext.table cimport (
    ANGLE,
    ANGULAR_VELOCITY,
    AT_BOUNDS,
    BODY,
    BOUNCE,
    DEAD,
    DESTROY,
    DYNAMIC,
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
    Table,
    always_zero,
    code,
    reals,
)

cdef enum:
    RUN = 512  # rows that go through every stage together, while they are in the nearest cache


cdef inline bint may_be(const Column* column, uint32_t value) noexcept nogil:
    return column.step != 0 or code(column, 0) == value


cdef void fall(Column* columns, Py_ssize_t count, const Setting* setting) noexcept nogil:
    cdef double* velocity = <double*>columns[VELOCITY].data
    cdef double x = setting.gravity[0] * setting.dt, y = setting.gravity[1] * setting.dt
    cdef Column body = columns[BODY]
    cdef Py_ssize_t row
    for row in range(count):
        if code(&body, row) == DYNAMIC:
            velocity[2 * row] += x
            velocity[2 * row + 1] += y


cdef void advance(
    Column* value, const Column* rate, const Column* body, Py_ssize_t first, Py_ssize_t stop,
    double dt,
) noexcept nogil:
    # value += rate * dt, for all but static bodies.
    cdef double* values = <double*>value.data
    cdef const double* rates = <const double*>rate.data
    cdef Py_ssize_t i, row, width = value.size // 8
    if rate.step and not may_be(body, STATIC):
        for i in range(first * width, stop * width):
            values[i] += rates[i] * dt
        return
    for row in range(first, stop):
        if code(body, row) != STATIC:
            for i in range(width):
                values[row * width + i] += reals(rate, row)[i] * dt


cdef void meet_edge(
    uint32_t rule, double* at, double* speed, double* last, double reach, double low, double high
) noexcept nogil:
    # One axis of one entity.
    cdef double shift, span = high - low + 2 * reach
    if rule == WRAP:
        if at[0] < low - reach or at[0] > high + reach:
            shift = floor((at[0] - (low - reach)) / span) * span
            at[0] -= shift
            last[0] -= shift
    elif rule == STOP:
        confine(at, reach, low, high)
    elif rule == BOUNCE:
        if at[0] < low + reach and speed[0] < 0:
            at[0], speed[0] = 2 * (low + reach) - at[0], -speed[0]
        elif at[0] > high - reach and speed[0] > 0:
            at[0], speed[0] = 2 * (high - reach) - at[0], -speed[0]
        confine(at, reach, low, high)


cdef inline double furthest(const double* at, double middle) noexcept nogil:
    # Of one coordinate of four rows.
    return max(
        max(max(at[0], at[2]), max(at[4], at[6])) - middle,
        middle - min(min(at[0], at[2]), min(at[4], at[6])),
    )


cdef inline Py_ssize_t next_near_edge(
    const double* position, Py_ssize_t row, Py_ssize_t count, double x, double y, double room_x,
    double room_y,
) noexcept nogil:
    cdef const double* at
    while row + 4 <= count:  # four rows to a branch
        at = position + 2 * row
        if not (furthest(at, x) < room_x and furthest(at + 1, y) < room_y):
            break
        row += 4
    while (
        row < count
        and fabs(position[2 * row] - x) < room_x and fabs(position[2 * row + 1] - y) < room_y
    ):
        row += 1
    return row


cdef void keep_in_bounds(
    Table table, Py_ssize_t first, Py_ssize_t stop, const Setting* setting
) noexcept nogil:
    cdef Column* columns = table.columns
    cdef const double* position = <const double*>columns[POSITION].data
    cdef bint alike = columns[SHAPE].step == 0 and reals(&columns[SHAPE], 0)[0] == 0
    cdef double radius = reals(&columns[SHAPE], 0)[2]
    # Circles and points within this room of the middle are clear of the edges.
    cdef double x = (setting.low[0] + setting.high[0]) / 2
    cdef double y = (setting.low[1] + setting.high[1]) / 2
    cdef double room_x = x - setting.low[0] - radius - 1e-3 if alike else 0
    cdef double room_y = y - setting.low[1] - radius - 1e-3
    cdef double unused = 0
    cdef double[2] reach
    cdef Collider shape
    cdef Py_ssize_t row = first - 1
    cdef int axis
    while True:
        row = next_near_edge(position, row + 1, stop, x, y, room_x, room_y)
        if row == stop:
            return
        if code(&columns[AT_BOUNDS], row) <= PASS or code(&columns[BODY], row) == STATIC:
            continue
        load_collider(columns, row, &shape)
        reach = [reach_x(&shape), reach_y(&shape)]
        for axis in range(2):
            meet_edge(
                code(&columns[AT_BOUNDS], row),
                reals(&columns[POSITION], row) + axis,
                reals(&columns[VELOCITY], row) + axis,
                reals(&columns[LAST_POSITION], row) + axis if row < table.recorded else &unused,
                reach[axis], setting.low[axis], setting.high[axis],
            )


def move(Store store not None, Arena arena not None):
    """Move every entity by one tick. The caller holds the store."""
    cdef Setting setting = arena.setting
    cdef double dt = setting.dt
    cdef bint pulls = setting.gravity[0] != 0 or setting.gravity[1] != 0
    cdef bint falls, moves, turns, edged
    cdef Py_ssize_t first, stop
    cdef Column* columns
    cdef Table table
    check_thread(store)
    for table in store.tables:
        columns = table.columns
        falls = pulls and may_be(&columns[BODY], DYNAMIC)
        turns = not always_zero(&columns[ANGULAR_VELOCITY])
        edged = setting.walled and (columns[AT_BOUNDS].step or code(&columns[AT_BOUNDS], 0) > PASS)
        if falls or edged:
            table.spread(VELOCITY)
        if turns:
            table.spread(ANGLE)
        if store.remembers and table.recorded < table.count:
            table.record(table.recorded)
        moves = not always_zero(&columns[VELOCITY])
        with nogil:
            if falls:
                fall(columns, table.count, &setting)
            first = 0 if moves or turns or edged else table.count
            while first < table.count:
                stop = min(first + RUN, table.count)
                if moves:
                    advance(&columns[POSITION], &columns[VELOCITY], &columns[BODY], first, stop, dt)
                if turns:
                    advance(
                        &columns[ANGLE], &columns[ANGULAR_VELOCITY], &columns[BODY], first, stop, dt
                    )
                if edged:
                    keep_in_bounds(table, first, stop, &setting)
                first = stop


cdef inline bint has_left(const Column* columns, Py_ssize_t row, const Setting* s) noexcept nogil:
    # Wholly outside and not on its way in, so that an enemy can start off screen.
    cdef Collider shape
    load_collider(columns, row, &shape)
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    return (
        (shape.x + reach_x(&shape) < s.low[0] and velocity[0] <= 0)
        or (shape.x - reach_x(&shape) > s.high[0] and velocity[0] >= 0)
        or (shape.y + reach_y(&shape) < s.low[1] and velocity[1] <= 0)
        or (shape.y - reach_y(&shape) > s.high[1] and velocity[1] >= 0)
    )


def age(Store store not None, Arena arena not None):
    """Take a tick off every lifetime. Returns the ids of the entities whose time is up."""
    cdef Setting setting = arena.setting
    cdef double nearly = setting.dt * 1e-3  # so that rounding never adds a tick
    cdef list over = []
    cdef bint mortal, leaves, ends
    cdef Column* columns
    cdef Table table
    cdef Py_ssize_t row
    cdef uint32_t slot
    check_thread(store)
    for table in store.tables:
        columns = table.columns
        mortal = columns[LIFETIME].step != 0 or reals(&columns[LIFETIME], 0)[0] != INFINITY
        leaves = setting.walled and may_be(&columns[AT_BOUNDS], DESTROY)
        if not (mortal or leaves):
            continue
        if mortal:
            table.spread(LIFETIME)
        for row in range(table.count):
            ends = False
            if mortal:
                reals(&columns[LIFETIME], row)[0] -= setting.dt
                ends = reals(&columns[LIFETIME], row)[0] <= nearly
            if leaves and code(&columns[AT_BOUNDS], row) == DESTROY:
                ends = ends or has_left(columns, row, &setting)
            if ends:
                slot = code(&columns[SLOT], row)
                if slot != DEAD:
                    over.append(id_of(store.slots, slot))
    return over
