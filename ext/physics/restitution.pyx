"""Bounces, each at its own moment within the tick and in double precision.

A soft solver loses energy in every bounce. These keep it to rounding error, so a gas stays warm
and a ball returns to its height. What is held by other contacts bounces in the solver instead.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch, clamp_floor
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.geometry.convex cimport positive
from glengine._ext.physics.body cimport HELD, JOINTED, Body, flight
from glengine._ext.physics.contact cimport EXEMPT, ROUND, Contact, along_normal, resting_speed

cdef enum:
    MOMENTS = 32  # parts of a tick that impacts are sorted into
    PASSES = 16   # over the contacts, at most, so that a tick's time is bounded
    PARTINGS = 8
    RUN = 768     # contacts, near each other, that are put in order together and fit in the cache
    AHEAD = 6     # contacts, by which a loop asks for memory early


cdef struct Entry:
    uint32_t contact, a, b
    uint32_t seen  # how many impacts there had been when it was last looked at


cdef inline double gap_at(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    return c.separation[point] + along_normal(
        c, point,
        b.shift_x - a.shift_x + flight(b.vx - a.vx, b.ax - a.ax, time),
        b.shift_y - a.shift_y + flight(b.vy - a.vy, b.ay - a.ay, time),
        a.shift_angle + flight(a.spin, a.spin_up, time),
        b.shift_angle + flight(b.spin, b.spin_up, time),
    )


cdef inline double speed_at(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    return along_normal(
        c, point, b.vx - a.vx + (b.ax - a.ax) * time, b.vy - a.vy + (b.ay - a.ay) * time,
        a.spin + a.spin_up * time, b.spin + b.spin_up * time,
    )


cdef inline double apart_x(const Body* a, const Body* b, double time) noexcept nogil:
    return b.x - a.x + (b.shift_x - a.shift_x) + flight(b.vx - a.vx, b.ax - a.ax, time)


cdef inline double apart_y(const Body* a, const Body* b, double time) noexcept nogil:
    return b.y - a.y + (b.shift_y - a.shift_y) + flight(b.vy - a.vy, b.ay - a.ay, time)


cdef inline double time_of_circles(const Body* a, const Body* b, double now) noexcept nogil:
    cdef double x = apart_x(a, b, now), y = apart_y(a, b, now)
    cdef double vx = b.vx - a.vx + (b.ax - a.ax) * now, vy = b.vy - a.vy + (b.ay - a.ay) * now
    cdef double radii = a.build.radius + b.build.radius
    cdef double closing = -(x * vx + y * vy), outside = positive(x * x + y * y - radii * radii)
    cdef double room = closing * closing - (vx * vx + vy * vy) * outside
    return now + outside / (closing + sqrt(room)) if (closing > 0) & (room > 0) else INFINITY


cdef inline double time_of_point(
    const Contact* c, int point, const Body* a, const Body* b, double now
) noexcept nogil:
    cdef double gap = positive(gap_at(c, point, a, b, now)), speed = speed_at(c, point, a, b, now)
    cdef double rate = along_normal(c, point, b.ax - a.ax, b.ay - a.ay, a.spin_up, b.spin_up)
    cdef double room = speed * speed - 2 * rate * gap
    return now + 2 * gap / (sqrt(room) - speed) if speed < 0 and room >= 0 else INFINITY


cdef inline double time_of(
    const Contact* c, const Body* a, const Body* b, int* point
) noexcept nogil:
    # When they next hit, in seconds into the tick.
    cdef double now = max(a.clock, b.clock), first, second
    point[0] = 0
    if c.flags & ROUND:
        return time_of_circles(a, b, now)
    first = time_of_point(c, 0, a, b, now)
    second = time_of_point(c, 1, a, b, now) if c.count == 2 else INFINITY
    point[0] = second < first
    return min(first, second)


cdef inline double aim_circles(
    Contact* c, const Body* a, const Body* b, double time
) noexcept nogil:
    # Turns the normal to their line of centres at that time, and returns their gap.
    cdef double x = apart_x(a, b, time), y = apart_y(a, b, time), distance = sqrt(x * x + y * y)
    if distance > 1e-100:
        c.normal_x, c.normal_y = x / distance, y / distance
    c.lever_a[0] = c.lever_b[0] = 0
    return distance - a.build.radius - b.build.radius


cdef inline bint is_lossless(const Contact* c, const Body* a, const Body* b) noexcept nogil:
    # Nothing presses them together, so they bounce however slowly they meet.
    return (
        c.restitution == 1 and fabs(a.ax) + fabs(a.ay) + fabs(b.ax) + fabs(b.ay) == 0
        and not (a.flags | b.flags) & JOINTED
    )


cdef inline void kick(Body* body, double x, double y, double turn, double time) noexcept nogil:
    if body.build.inverse_mass == 0:
        return
    x, y = x * body.build.inverse_mass, y * body.build.inverse_mass
    turn *= body.build.inverse_inertia
    body.vx, body.shift_x = body.vx + x, body.shift_x - x * time
    body.vy, body.shift_y = body.vy + y, body.shift_y - y * time
    body.spin, body.shift_angle = body.spin + turn, body.shift_angle - turn * time
    body.clock = max(time, body.clock)


cdef inline double give_of(
    const Body* a, double lever_a, const Body* b, double lever_b
) noexcept nogil:
    # The speed that a unit impulse gives a point of contact.
    return (
        a.build.inverse_mass + b.build.inverse_mass
        + a.build.inverse_inertia * lever_a * lever_a + b.build.inverse_inertia * lever_b * lever_b
    )


cdef inline double flat_share(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    # Sides that meet flat push where that turns neither against the other. Returns how far that
    # is on the way to the other point.
    cdef double turn_a = a.build.inverse_inertia, turn_b = b.build.inverse_inertia
    cdef double span = (c.lever_a[1 - point] - c.lever_a[point]) * (turn_a + turn_b)
    if c.count == 1 or span == 0 or not (
        gap_at(c, 1 - point, a, b, time) < 0.01 and speed_at(c, 1 - point, a, b, time) < 0
    ):
        return 0
    return min(max(-(turn_a * c.lever_a[point] + turn_b * c.lever_b[point]) / span, 0), 1)


cdef bint strike(Contact* c, Body* a, Body* b, double dt) noexcept nogil:
    cdef int point
    cdef double time = time_of(c, a, b, &point)
    if not time <= dt:
        return False
    if c.flags & ROUND:
        aim_circles(c, a, b, time)
    cdef double closing = -speed_at(c, point, a, b, time), share = flat_share(c, point, a, b, time)
    cdef double lever_a = c.lever_a[point], lever_b = c.lever_b[point]
    if share:
        closing += share * (-speed_at(c, 1 - point, a, b, time) - closing)
        lever_a += share * (c.lever_a[1 - point] - lever_a)
        lever_b += share * (c.lever_b[1 - point] - lever_b)
    if not closing > (0 if is_lossless(c, a, b) else resting_speed(a, b, dt)):
        return False
    cdef double push = (1 + c.restitution) * closing / give_of(a, lever_a, b, lever_b)
    cdef double nx = c.normal_x, ny = c.normal_y, slide, rub
    # A joint would fight a shifted start, so there the impact comes early.
    cdef double when = 0 if (a.flags | b.flags) & JOINTED else time
    kick(a, -nx * push, -ny * push, -lever_a * push, when)
    kick(b, nx * push, ny * push, lever_b * push, when)
    c.impulse += push
    if c.friction > 0:
        slide = (
            nx * (b.vy - a.vy + (b.ay - a.ay) * time) - ny * (b.vx - a.vx + (b.ax - a.ax) * time)
            + c.grip_b * b.spin - c.grip_a * a.spin
        )
        rub = -slide / give_of(a, c.grip_a, b, c.grip_b)
        rub = min(max(rub, -c.friction * push), c.friction * push)
        kick(a, ny * rub, -nx * rub, -c.grip_a * rub, when)
        kick(b, -ny * rub, nx * rub, c.grip_b * rub, when)
    return True


cdef inline bint part(Contact* c, Body* a, Body* b, double dt) noexcept nogil:
    # Takes away the overlap that the tick would end with, by moving them and not by speed.
    cdef double gap, x = apart_x(a, b, dt), y = apart_y(a, b, dt)
    if c.flags & ROUND:
        if x * x + y * y >= (a.build.radius + b.build.radius) * (a.build.radius + b.build.radius):
            return False
        gap = aim_circles(c, a, b, dt)
    else:
        gap = min(gap_at(c, 0, a, b, dt), gap_at(c, c.count - 1, a, b, dt))
    if not gap < -1e-6:
        return False
    a.struck = b.struck = 1
    gap /= a.build.inverse_mass + b.build.inverse_mass
    a.shift_x += c.normal_x * gap * a.build.inverse_mass
    a.shift_y += c.normal_y * gap * a.build.inverse_mass
    b.shift_x -= c.normal_x * gap * b.build.inverse_mass
    b.shift_y -= c.normal_y * gap * b.build.inverse_mass
    return True


cdef bint needs_holding(const Contact* c, const Body* a, const Body* b, double dt) noexcept nogil:
    cdef double speed, slow = resting_speed(a, b, dt)
    cdef int point
    for point in range(c.count):
        speed = speed_at(c, point, a, b, max(a.clock, b.clock))
        if speed <= slow and (speed >= -slow or gap_at(c, point, a, b, dt) < 0):
            return True
    return (a.flags | b.flags) & JOINTED


cdef inline void fetch_ahead(
    const Body* bodies, const Contact* contacts, Py_ssize_t i, Py_ssize_t count
) noexcept nogil:
    if i + 2 * AHEAD < count:
        prefetch(&contacts[i + 2 * AHEAD], sizeof(Contact))
        prefetch(&bodies[contacts[i + AHEAD].a], <char*>&bodies.cosine - <char*>bodies)
        prefetch(&bodies[contacts[i + AHEAD].b], <char*>&bodies.cosine - <char*>bodies)


cdef Py_ssize_t list_in_time(
    Body* bodies, const Contact* contacts, Py_ssize_t count, double dt, Entry* entries,
    uint32_t* moments,
) noexcept nogil:
    # The contacts that bounce freely, roughly in the order in which they will.
    cdef uint32_t[MOMENTS + 3] starts
    cdef const Contact* c
    cdef Py_ssize_t i
    cdef double time
    cdef int point
    memset(starts, 0, sizeof(starts))
    for i in range(count):
        c = &contacts[i]
        fetch_ahead(bodies, contacts, i, count)
        moments[i] = MOMENTS + 1
        if not (bodies[c.a].flags | bodies[c.b].flags) & HELD:
            time = time_of(c, &bodies[c.a], &bodies[c.b], &point)
            moments[i] = clamp_floor(time * (MOMENTS / dt), 0, MOMENTS)
        starts[moments[i] + 1] += 1
    for i in range(MOMENTS + 1):
        starts[i + 1] += starts[i]
    for i in range(count):  # one that will not hit needs no look until its bodies are struck
        entries[starts[moments[i]]] = Entry(i, contacts[i].a, contacts[i].b, moments[i] == MOMENTS)
        starts[moments[i]] += 1
    return starts[MOMENTS]


cdef uint32_t strike_all(
    Body* bodies, Contact* contacts, Entry* entries, Py_ssize_t count, double dt, uint32_t impacts
) noexcept nogil:
    # Takes and returns the number of the last impact.
    cdef uint32_t before
    cdef Entry* entry
    cdef Py_ssize_t i
    cdef Body* a
    cdef Body* b
    for _ in range(PASSES):
        before = impacts
        for i in range(count):
            entry = &entries[i]
            a, b = &bodies[entry.a], &bodies[entry.b]
            if max(a.struck, b.struck, 1) <= entry.seen:
                continue
            entry.seen = impacts
            if strike(&contacts[entry.contact], a, b, dt):
                impacts += 1
                a.struck, b.struck = impacts * (a.build.inverse_mass > 0), impacts
                entry.seen += contacts[entry.contact].flags & ROUND  # others may hit twice
        if (impacts - before) * 64 <= count:  # what little is left can wait for the next tick
            break
    return impacts


cdef int resolve_impacts(
    Body* bodies, Contact* contacts, Py_ssize_t count, double dt, Scratch memory
) except -1 nogil:
    cdef Entry* entries = <Entry*>memory.reserve(count * (sizeof(Entry) + 4))
    cdef uint32_t* spare = <uint32_t*>(entries + count)
    cdef Py_ssize_t i, moved = 0, lossless = 0
    cdef Py_ssize_t listed, first = 0
    cdef uint32_t impacts = 1
    cdef Contact* c
    for i in range(count):
        c = &contacts[i]
        if c.restitution == 0:
            bodies[c.a].flags |= HELD * (bodies[c.a].build.inverse_mass > 0)
            bodies[c.b].flags |= HELD
    while first < count:
        listed = list_in_time(bodies, contacts + first, min(count - first, RUN), dt, entries, spare)
        impacts = strike_all(bodies, contacts + first, entries, listed, dt, impacts)
        first += RUN
    for i in range(count):
        c = &contacts[i]
        fetch_ahead(bodies, contacts, i, count)
        if (bodies[c.a].flags | bodies[c.b].flags) & HELD:
            continue
        if is_lossless(c, &bodies[c.a], &bodies[c.b]):
            c.flags |= EXEMPT
            moved += part(c, &bodies[c.a], &bodies[c.b], dt)
            spare[lossless] = i
            lossless += 1
        elif not needs_holding(c, &bodies[c.a], &bodies[c.b], dt):
            c.flags |= EXEMPT
    for _ in range(PARTINGS):
        if moved * 16 <= lossless:
            break
        moved = 0
        for i in range(lossless):
            c = &contacts[spare[i]]
            moved += part(c, &bodies[c.a], &bodies[c.b], dt)
    return 0
