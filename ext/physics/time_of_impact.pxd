# Where two bodies meet within a tick, and the contact that stands for it.

from libc.math cimport fabs, sqrt

from glengine._ext.collision.collider cimport Collider, Touch, collide
from glengine._ext.collision.manifold cimport (
    Manifold,
    least_separation,
    manifold_of,
    manifold_of_boxes,
    one_point,
)
from glengine._ext.collision.sweep cimport Sweep, Turn, advance_to_touch
from glengine._ext.ecs.environment cimport ENTITY
from glengine._ext.geometry.convex cimport Gap, Piece, gap_between, positive
from glengine._ext.physics.body cimport (
    Body,
    collider_of,
    contact_margin,
    flight,
    pose_of_body,
    swing_of,
)
from glengine._ext.physics.contact cimport NO_COLOUR, Contact, along_normal


cdef struct Meeting:
    # Two bodies, and where a piece of each will meet.
    int a, b
    Sweep sweep
    double reach  # no less than they move towards each other
    double time   # as a part of the tick
    Manifold manifold  # at that time, if `a` stayed in its place


cdef inline Turn turn_of(const Body* body, double dt) noexcept nogil:
    return Turn(body.x, body.y, flight(body.spin, body.spin_up, dt) * (body.build.swing > 0))


cdef inline void begin(const Body* bodies, int a, int b, double dt, Meeting* m) noexcept nogil:
    cdef const Body* first = &bodies[a]
    cdef const Body* second = &bodies[b]
    m.a, m.b, m.time = a, b, 0
    m.sweep = Sweep(
        flight(second.vx - first.vx, second.ax - first.ax, dt),
        flight(second.vy - first.vy, second.ay - first.ay, dt),
        turn_of(first, dt), turn_of(second, dt), swing_of(first, dt) + swing_of(second, dt),
    )
    m.reach = fabs(m.sweep.x) + fabs(m.sweep.y) + m.sweep.swing


cdef inline double skin_of(const Meeting* m) noexcept nogil:
    return contact_margin() + m.reach


cdef inline double slow_reach() noexcept nogil:
    # Pixels in a tick, under which a pair is taken where it is.
    return 2


cdef inline bint meet_pieces(
    const Piece* a, const Piece* b, Meeting* m, Piece* there
) noexcept nogil:
    # If the meeting's time is not 0, `there` is `b` at that time.
    cdef Gap gap, later
    cdef Piece turned
    gap_between(a, b, &gap)
    m.time = 0
    cdef double closing = m.sweep.swing - (m.sweep.x * gap.normal_x + m.sweep.y * gap.normal_y)
    if not gap.distance < contact_margin() + max(closing, 0):
        return False
    if m.reach > slow_reach() and gap.distance > 0.1:
        turned, there[0], later = a[0], b[0], gap
        if advance_to_touch(&turned, there, &m.sweep, &m.time, &later):
            return manifold_of(&turned, there, &later, skin_of(m), &m.manifold)
        m.time = 0
        if gap.distance > contact_margin():
            return False
    return manifold_of(a, b, &gap, skin_of(m), &m.manifold)


cdef struct Approach:
    # Of two circles: the terms of the quadratic for when they meet, and what it says.
    double outside, closing, room
    bint hits, matters


cdef inline Approach approach(const Body* a, const Body* b, double dx, double dy) noexcept nogil:
    cdef double x = b.x - a.x, y = b.y - a.y, radii = a.build.radius + b.build.radius
    cdef double square = x * x + y * y, near = radii + contact_margin(), speed = dx * dx + dy * dy
    cdef Approach out
    out.outside, out.closing = square - radii * radii, -(x * dx + y * dy)
    out.room = out.closing * out.closing - speed * out.outside
    out.hits = (out.outside > 0) & (out.closing > 0) & (out.room > 0) & (
        (out.closing < speed) | (out.outside + speed < 2 * out.closing)
    )
    out.matters = out.hits | (square < near * near)
    return out


cdef inline void meet_circles(const Body* a, const Body* b, Meeting* m) noexcept nogil:
    cdef double x = b.x - a.x, y = b.y - a.y, radii = a.build.radius + b.build.radius
    cdef Approach near = approach(a, b, m.sweep.x, m.sweep.y)
    m.time = near.outside * near.hits / (fabs(near.closing) + sqrt(fabs(near.room)) + 1e-300)
    x, y = x + m.sweep.x * m.time, y + m.sweep.y * m.time
    cdef double distance = max(sqrt(x * x + y * y), 1e-150)
    x, y = x / distance, y / distance
    one_point(
        x, y, a.x + x * a.build.radius, a.y + y * a.build.radius, distance - radii, &m.manifold
    )


cdef inline bint meet_plain(const Body* a, const Body* b, Meeting* m) noexcept nogil:
    # Circles and boxes, where they are.
    if a.build.radius == 0 and b.build.radius == 0:
        return manifold_of_boxes(
            pose_of_body(a), a.build.half_width, a.build.half_height,
            pose_of_body(b), b.build.half_width, b.build.half_height, skin_of(m), &m.manifold,
        )
    cdef Collider first = collider_of(a), second = collider_of(b)
    cdef Touch t
    if not collide(&first, &second, skin_of(m), &t):
        return False
    one_point(
        t.normal_x, t.normal_y, t.x + t.normal_x * t.depth / 2, t.y + t.normal_y * t.depth / 2,
        -t.depth, &m.manifold,
    )
    return True


cdef inline void fill_contact(
    const Body* bodies, const Meeting* m, double dt, Contact* c
) noexcept nogil:
    cdef const Body* a = &bodies[m.a]
    cdef const Body* b = &bodies[m.b]
    cdef const Manifold* points = &m.manifold
    cdef double nx = points.normal_x, ny = points.normal_y
    cdef double dx = b.x + m.sweep.x * m.time - a.x, dy = b.y + m.sweep.y * m.time - a.y
    cdef int i, point, last = points.count - 1
    c.a, c.b, c.normal_x, c.normal_y = m.a, m.b, nx, ny
    for i in range(2):
        point = min(i, last)
        c.lever_a[i] = (points.x[point] - a.x) * ny - (points.y[point] - a.y) * nx
        c.lever_b[i] = c.lever_a[i] - (dx * ny - dy * nx)
        c.separation[i] = points.separation[point]
        c.separation[i] -= m.time * along_normal(
            c, i, m.sweep.x, m.sweep.y, m.sweep.first.angle, m.sweep.second.angle
        )
        c.separation[i] += positive(-c.separation[i]) * (m.time > 0)
    # Friction acts at one point for both, or else on the surface of the one that can move.
    cdef double out = least_separation(points) * (0.5 if a.build.inverse_mass > 0 else 1)
    c.x = (points.x[0] + points.x[last]) / 2 + nx * out
    c.y = (points.y[0] + points.y[last]) / 2 + ny * out
    c.grip_a = (c.x - a.x) * nx + (c.y - a.y) * ny
    c.grip_b = c.grip_a - (dx * nx + dy * ny)
    c.x += a.vx * (m.time * dt)
    c.y += a.vy * (m.time * dt)
    c.friction, c.restitution = b.build.friction, max(a.build.restitution, b.build.restitution)
    if a.id and a.build.friction != c.friction:  # tiles and walls have no material of their own
        c.friction = sqrt(a.build.friction * c.friction)
    c.impulse = c.warm[0] = c.warm[1] = c.warm_rub = 0
    c.owner, c.kind, c.count, c.colour, c.flags = a.id, ENTITY, points.count, NO_COLOUR, 0
