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
from glengine._ext.physics.body cimport INELASTIC, JOINTED, Body, displacement
from glengine._ext.physics.contact cimport (
    CIRCLES,
    RESOLVED,
    Contact,
    along_normal,
    max_push_speed,
    restitution_threshold,
    surface_speed,
)

cdef enum:
    TIME_BUCKETS = 32  # parts of a tick that impacts are sorted into
    PASSES = 16        # over the contacts, at most, so that a tick's time is bounded
    SEPARATION_PASSES = 8
    CHUNK = 768  # contacts, near each other, that are put in order together and fit in the cache
    PREFETCH_DISTANCE = 12  # contacts, by which a loop asks for memory early

cdef double HEAP_DEPTH = 0.1  # px by which bodies at rest overlap, if they were put there


cdef struct Entry:
    uint32_t contact, a, b
    uint32_t seen  # how many impacts there had been when it was last looked at


cdef inline double gap_at(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    return c.separation[point] + along_normal(
        c, point,
        b.delta_x - a.delta_x + displacement(b.vx - a.vx, b.ax - a.ax, time),
        b.delta_y - a.delta_y + displacement(b.vy - a.vy, b.ay - a.ay, time),
        a.delta_angle + displacement(a.spin, a.angular_accel, time),
        b.delta_angle + displacement(b.spin, b.angular_accel, time),
    )


cdef inline double speed_at(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    return along_normal(
        c, point, b.vx - a.vx + (b.ax - a.ax) * time, b.vy - a.vy + (b.ay - a.ay) * time,
        a.spin + a.angular_accel * time, b.spin + b.angular_accel * time,
    )


cdef inline double offset_x(const Body* a, const Body* b, double time) noexcept nogil:
    return b.x - a.x + (b.delta_x - a.delta_x) + displacement(b.vx - a.vx, b.ax - a.ax, time)


cdef inline double offset_y(const Body* a, const Body* b, double time) noexcept nogil:
    return b.y - a.y + (b.delta_y - a.delta_y) + displacement(b.vy - a.vy, b.ay - a.ay, time)


cdef inline double time_of_circles(const Body* a, const Body* b, double now) noexcept nogil:
    cdef double x = offset_x(a, b, now), y = offset_y(a, b, now)
    cdef double vx = b.vx - a.vx + (b.ax - a.ax) * now, vy = b.vy - a.vy + (b.ay - a.ay) * now
    cdef double radii = a.props.radius + b.props.radius
    cdef double closing = -(x * vx + y * vy), outside = positive(x * x + y * y - radii * radii)
    cdef double discriminant = closing * closing - (vx * vx + vy * vy) * outside
    return (
        now + outside / (closing + sqrt(discriminant))
        if (closing > 0) & (discriminant > 0) else INFINITY
    )


cdef inline double time_of_point(
    const Contact* c, int point, const Body* a, const Body* b, double now
) noexcept nogil:
    cdef double gap = positive(gap_at(c, point, a, b, now)), speed = speed_at(c, point, a, b, now)
    cdef double rate = along_normal(
        c, point, b.ax - a.ax, b.ay - a.ay, a.angular_accel, b.angular_accel
    )
    cdef double discriminant = speed * speed - 2 * rate * gap
    return (
        now + 2 * gap / (sqrt(discriminant) - speed)
        if speed < 0 and discriminant >= 0 else INFINITY
    )


cdef inline double time_of_impact(
    const Contact* c, const Body* a, const Body* b, int* point
) noexcept nogil:
    # When they next hit, in seconds into the tick.
    cdef double now = max(a.impact_time, b.impact_time), first, second
    point[0] = 0
    if c.flags & CIRCLES:
        return time_of_circles(a, b, now)
    first = time_of_point(c, 0, a, b, now)
    second = time_of_point(c, 1, a, b, now) if c.count == 2 else INFINITY
    point[0] = second < first
    return min(first, second)


cdef inline double update_circle_normal(
    Contact* c, const Body* a, const Body* b, double time
) noexcept nogil:
    # Turns the normal to their line of centres at that time, and returns their gap.
    cdef double x = offset_x(a, b, time), y = offset_y(a, b, time), distance = sqrt(x * x + y * y)
    if distance > 1e-100:
        c.normal_x, c.normal_y = x / distance, y / distance
    c.rn_a[0] = c.rn_b[0] = 0
    return distance - a.props.radius - b.props.radius


cdef inline bint is_lossless(const Contact* c, const Body* a, const Body* b) noexcept nogil:
    # Nothing presses them together, so they bounce however slowly they meet.
    return (
        c.restitution == 1 and fabs(a.ax) + fabs(a.ay) + fabs(b.ax) + fabs(b.ay) == 0
        and not (a.flags | b.flags) & JOINTED
    )


cdef inline void apply_impulse(
    Body* body, double x, double y, double turn, double time
) noexcept nogil:
    if body.props.inverse_mass == 0:
        return
    x, y = x * body.props.inverse_mass, y * body.props.inverse_mass
    turn *= body.props.inverse_inertia
    body.vx, body.delta_x = body.vx + x, body.delta_x - x * time
    body.vy, body.delta_y = body.vy + y, body.delta_y - y * time
    body.spin, body.delta_angle = body.spin + turn, body.delta_angle - turn * time
    body.impact_time = max(time, body.impact_time)


cdef inline double inverse_mass_at(
    const Body* a, double rn_a, const Body* b, double rn_b
) noexcept nogil:
    # The speed that a unit impulse gives a point of contact.
    return (
        a.props.inverse_mass + b.props.inverse_mass
        + a.props.inverse_inertia * rn_a * rn_a + b.props.inverse_inertia * rn_b * rn_b
    )


cdef inline double flat_impact_weight(
    const Contact* c, int point, const Body* a, const Body* b, double time
) noexcept nogil:
    # Sides that meet flat push where that turns neither against the other. Returns how far that
    # is on the way to the other point.
    cdef double turn_a = a.props.inverse_inertia, turn_b = b.props.inverse_inertia
    cdef double span = (c.rn_a[1 - point] - c.rn_a[point]) * (turn_a + turn_b)
    if c.count == 1 or span == 0 or not (
        gap_at(c, 1 - point, a, b, time) < 0.01 and speed_at(c, 1 - point, a, b, time) < 0
    ):
        return 0
    return min(max(-(turn_a * c.rn_a[point] + turn_b * c.rn_b[point]) / span, 0), 1)


cdef bint bounce(Contact* c, Body* a, Body* b, double dt) noexcept nogil:
    cdef int point
    cdef double time = time_of_impact(c, a, b, &point)
    if not time <= dt:
        return False
    if c.flags & CIRCLES:
        update_circle_normal(c, a, b, time)
    cdef double closing = -speed_at(c, point, a, b, time)
    cdef double weight = flat_impact_weight(c, point, a, b, time)
    cdef double rn_a = c.rn_a[point], rn_b = c.rn_b[point]
    if weight:
        closing += weight * (-speed_at(c, 1 - point, a, b, time) - closing)
        rn_a += weight * (c.rn_a[1 - point] - rn_a)
        rn_b += weight * (c.rn_b[1 - point] - rn_b)
    if not closing > (0 if is_lossless(c, a, b) else restitution_threshold(a, b, dt)):
        return False
    cdef double normal_impulse = (1 + c.restitution) * closing / inverse_mass_at(a, rn_a, b, rn_b)
    cdef double nx = c.normal_x, ny = c.normal_y, tangent_speed, tangent_impulse
    # A joint would fight a shifted start, so there the impact comes early.
    cdef double when = 0 if (a.flags | b.flags) & JOINTED else time
    apply_impulse(a, -nx * normal_impulse, -ny * normal_impulse, -rn_a * normal_impulse, when)
    apply_impulse(b, nx * normal_impulse, ny * normal_impulse, rn_b * normal_impulse, when)
    c.total_impulse += normal_impulse
    if c.friction > 0:
        tangent_speed = (
            nx * (b.vy - a.vy + (b.ay - a.ay) * time) - ny * (b.vx - a.vx + (b.ax - a.ax) * time)
            + c.rt_b * b.spin - c.rt_a * a.spin
        ) - surface_speed(c, a, b)
        tangent_impulse = -tangent_speed / inverse_mass_at(a, c.rt_a, b, c.rt_b)
        tangent_impulse = min(
            max(tangent_impulse, -c.friction * normal_impulse), c.friction * normal_impulse
        )
        apply_impulse(
            a, ny * tangent_impulse, -nx * tangent_impulse, -c.rt_a * tangent_impulse, when
        )
        apply_impulse(
            b, -ny * tangent_impulse, nx * tangent_impulse, c.rt_b * tangent_impulse, when
        )
    return True


cdef inline double speed_bound(const Body* body) noexcept nogil:
    return fabs(body.vx) + fabs(body.vy) + fabs(body.spin) * body.props.turn_radius


cdef inline bint is_still(const Body* a, const Body* b) noexcept nogil:
    return speed_bound(a) + speed_bound(b) == 0


cdef inline double lasting_overlap(
    const Contact* c, const Body* a, const Body* b, double dt
) noexcept nogil:
    # As a gap. More than their own speeds can have caused takes several ticks to go.
    cdef double gap = min(c.separation[0], c.separation[1]) + max_push_speed() * dt
    return min(gap + 4 * (speed_bound(a) + speed_bound(b)) * dt, 0) if gap < 0 else 0


cdef inline bint separate(Contact* c, Body* a, Body* b, double dt) noexcept nogil:
    # Takes away the overlap that the tick would end with, by moving them and not by speed.
    cdef double gap, x = offset_x(a, b, dt), y = offset_y(a, b, dt)
    if c.flags & CIRCLES:
        if x * x + y * y >= (a.props.radius + b.props.radius) * (a.props.radius + b.props.radius):
            return False
        gap = update_circle_normal(c, a, b, dt)
    else:
        gap = min(gap_at(c, 0, a, b, dt), gap_at(c, c.count - 1, a, b, dt))
    gap -= lasting_overlap(c, a, b, dt)
    if not gap < -1e-6:
        return False
    a.last_impact = b.last_impact = 1
    gap /= a.props.inverse_mass + b.props.inverse_mass
    a.delta_x += c.normal_x * gap * a.props.inverse_mass
    a.delta_y += c.normal_y * gap * a.props.inverse_mass
    b.delta_x -= c.normal_x * gap * b.props.inverse_mass
    b.delta_y -= c.normal_y * gap * b.props.inverse_mass
    return True


cdef bint needs_solver(const Contact* c, const Body* a, const Body* b, double dt) noexcept nogil:
    cdef double speed, slow = restitution_threshold(a, b, dt)
    cdef int point
    for point in range(c.count):
        speed = speed_at(c, point, a, b, max(a.impact_time, b.impact_time))
        if speed <= slow and (speed >= -slow or gap_at(c, point, a, b, dt) < 0):
            return True
    return (a.flags | b.flags) & JOINTED


cdef inline void fetch_ahead(
    const Body* bodies, const Contact* contacts, Py_ssize_t i, Py_ssize_t count
) noexcept nogil:
    if i + 2 * PREFETCH_DISTANCE < count:
        prefetch(&contacts[i + 2 * PREFETCH_DISTANCE], sizeof(Contact))
        prefetch(&bodies[contacts[i + PREFETCH_DISTANCE].a], <char*>&bodies.cosine - <char*>bodies)
        prefetch(&bodies[contacts[i + PREFETCH_DISTANCE].b], <char*>&bodies.cosine - <char*>bodies)


cdef Py_ssize_t sort_by_time(
    Body* bodies, const Contact* contacts, Py_ssize_t count, double dt, Entry* entries,
    uint32_t* buckets,
) noexcept nogil:
    # The contacts that bounce freely, roughly in the order in which they will.
    cdef uint32_t[TIME_BUCKETS + 3] starts
    cdef const Contact* c
    cdef Py_ssize_t i
    cdef double time
    cdef int point
    memset(starts, 0, sizeof(starts))
    for i in range(count):
        c = &contacts[i]
        fetch_ahead(bodies, contacts, i, count)
        buckets[i] = TIME_BUCKETS + 1
        if not (bodies[c.a].flags | bodies[c.b].flags) & INELASTIC:
            time = time_of_impact(c, &bodies[c.a], &bodies[c.b], &point)
            buckets[i] = clamp_floor(time * (TIME_BUCKETS / dt), 0, TIME_BUCKETS)
        starts[buckets[i] + 1] += 1
    for i in range(TIME_BUCKETS + 1):
        starts[i + 1] += starts[i]
    for i in range(count):  # one that will not hit needs no look until its bodies are hit
        entries[starts[buckets[i]]] = Entry(
            i, contacts[i].a, contacts[i].b, buckets[i] == TIME_BUCKETS
        )
        starts[buckets[i]] += 1
    return starts[TIME_BUCKETS]


cdef uint32_t bounce_all(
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
            if max(a.last_impact, b.last_impact, 1) <= entry.seen:
                continue
            entry.seen = impacts
            if bounce(&contacts[entry.contact], a, b, dt):
                impacts += 1
                a.last_impact, b.last_impact = impacts * (a.props.inverse_mass > 0), impacts
                entry.seen += contacts[entry.contact].flags & CIRCLES  # others may hit twice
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
    cdef bint is_heaped = False
    cdef Contact* c
    for i in range(count):
        c = &contacts[i]
        if i + 4 * PREFETCH_DISTANCE < count:
            prefetch(&contacts[i + 4 * PREFETCH_DISTANCE].restitution, 1)
            prefetch(contacts[i + 4 * PREFETCH_DISTANCE].separation, 1)
        if min(c.separation[0], c.separation[1]) < -HEAP_DEPTH:
            is_heaped |= is_still(&bodies[c.a], &bodies[c.b])
        if c.restitution == 0:
            bodies[c.a].flags |= INELASTIC * (bodies[c.a].props.inverse_mass > 0)
            bodies[c.b].flags |= INELASTIC
    while first < count:
        listed = sort_by_time(
            bodies, contacts + first, min(count - first, CHUNK), dt, entries, spare
        )
        impacts = bounce_all(bodies, contacts + first, entries, listed, dt, impacts)
        first += CHUNK
    for i in range(count):
        c = &contacts[i]
        fetch_ahead(bodies, contacts, i, count)
        if (bodies[c.a].flags | bodies[c.b].flags) & INELASTIC:
            continue
        if is_lossless(c, &bodies[c.a], &bodies[c.b]):
            if is_heaped and is_still(&bodies[c.a], &bodies[c.b]):
                continue  # there is no energy to lose, and the solver parts a crowd more evenly
            c.flags |= RESOLVED
            moved += separate(c, &bodies[c.a], &bodies[c.b], dt)
            spare[lossless] = i
            lossless += 1
        elif not needs_solver(c, &bodies[c.a], &bodies[c.b], dt):
            c.flags |= RESOLVED
    for _ in range(SEPARATION_PASSES):
        if moved * 16 <= lossless:
            break
        moved = 0
        for i in range(lossless):
            c = &contacts[spare[i]]
            moved += separate(c, &bodies[c.a], &bodies[c.b], dt)
    return 0
