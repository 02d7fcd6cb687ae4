# Where two bodies meet within a tick, and the contact that stands for it.

from libc.math cimport fabs, sqrt

from glengine._ext.collision.collider cimport Collider, Touch, collide
from glengine._ext.collision.manifold cimport (
    Manifold,
    manifold_of,
    manifold_of_boxes,
    min_separation,
    one_point,
)
from glengine._ext.collision.sweep cimport Rotation, Sweep, conservative_advance
from glengine._ext.ecs.environment cimport ENTITY
from glengine._ext.geometry.convex cimport Convex, DistanceResult, convex_distance, positive
from glengine._ext.physics.body cimport (
    Body,
    angular_bound_of,
    body_transform,
    collider_of,
    contact_margin,
    displacement,
)
from glengine._ext.physics.contact cimport NO_COLOUR, Contact, along_normal


cdef struct Impact:
    # Two bodies, and where a convex part of each will meet.
    int a, b
    Sweep sweep
    double motion_bound  # no less than they move towards each other
    double time          # as a part of the tick
    Manifold manifold    # at that time, if `a` stayed in its place


cdef inline Rotation rotation_of(const Body* body, double dt) noexcept nogil:
    # How it turns in a tick. A circle's turning counts as none.
    return Rotation(
        body.x, body.y,
        displacement(body.spin, body.angular_accel, dt) * (body.props.turn_radius > 0),
    )


cdef inline void begin_impact(
    const Body* bodies, int a, int b, double dt, Impact* m
) noexcept nogil:
    # Sets up the sweep of two bodies.
    cdef const Body* first = &bodies[a]
    cdef const Body* second = &bodies[b]
    m.a, m.b, m.time = a, b, 0
    m.sweep = Sweep(
        displacement(second.vx - first.vx, second.ax - first.ax, dt),
        displacement(second.vy - first.vy, second.ay - first.ay, dt), rotation_of(first, dt),
        rotation_of(second, dt), angular_bound_of(first, dt) + angular_bound_of(second, dt),
    )
    m.motion_bound = fabs(m.sweep.x) + fabs(m.sweep.y) + m.sweep.angular_bound


cdef inline double skin_of(const Impact* m) noexcept nogil:
    # The speculative distance: points further apart than this make no contact.
    return contact_margin() + m.motion_bound


cdef inline double slow_motion_bound() noexcept nogil:
    # Pixels in a tick, under which a pair is taken where it is.
    return 2


cdef inline bint collide_convexes(
    const Convex* a, const Convex* b, Impact* m, Convex* there
) noexcept nogil:
    # If the impact's time is not 0, `there` is `b` at that time.
    cdef DistanceResult gap, later
    cdef Convex turned
    convex_distance(a, b, &gap)
    m.time = 0
    cdef double closing = (
        m.sweep.angular_bound - (m.sweep.x * gap.normal_x + m.sweep.y * gap.normal_y)
    )
    if not gap.distance < contact_margin() + max(closing, 0):
        return False
    if m.motion_bound > slow_motion_bound() and gap.distance > 0.1:
        turned, there[0], later = a[0], b[0], gap
        if conservative_advance(&turned, there, &m.sweep, &m.time, &later):
            return manifold_of(&turned, there, &later, skin_of(m), &m.manifold)
        m.time = 0
        if gap.distance > contact_margin():
            return False
    return manifold_of(a, b, &gap, skin_of(m), &m.manifold)


cdef struct CircleSweep:
    # Of two circles: the terms of the quadratic for when they meet, and what it says.
    double outside, closing, discriminant
    bint hits, needs_contact


cdef inline CircleSweep sweep_circles(
    const Body* a, const Body* b, double dx, double dy
) noexcept nogil:
    # For `b` moving by (dx, dy) relative to `a`.
    cdef double x = b.x - a.x, y = b.y - a.y, radii = a.props.radius + b.props.radius
    cdef double square = x * x + y * y, near = radii + contact_margin(), speed = dx * dx + dy * dy
    cdef CircleSweep out
    out.outside, out.closing = square - radii * radii, -(x * dx + y * dy)
    out.discriminant = out.closing * out.closing - speed * out.outside
    out.hits = (out.outside > 0) & (out.closing > 0) & (out.discriminant > 0) & (
        (out.closing < speed) | (out.outside + speed < 2 * out.closing)
    )
    out.needs_contact = out.hits | (square < near * near)
    return out


cdef inline void collide_circles(const Body* a, const Body* b, Impact* m) noexcept nogil:
    # Finds the time and the manifold of two circles.
    cdef double x = b.x - a.x, y = b.y - a.y, radii = a.props.radius + b.props.radius
    cdef CircleSweep near = sweep_circles(a, b, m.sweep.x, m.sweep.y)
    m.time = (
        near.outside * near.hits / (fabs(near.closing) + sqrt(fabs(near.discriminant)) + 1e-300)
    )
    x, y = x + m.sweep.x * m.time, y + m.sweep.y * m.time
    cdef double distance = max(sqrt(x * x + y * y), 1e-150)
    x, y = x / distance, y / distance
    one_point(
        x, y, a.x + x * a.props.radius, a.y + y * a.props.radius, distance - radii, &m.manifold
    )


cdef inline bint collide_primitives(const Body* a, const Body* b, Impact* m) noexcept nogil:
    # Circles and boxes, where they are.
    if a.props.radius == 0 and b.props.radius == 0:
        return manifold_of_boxes(
            body_transform(a), a.props.half_width, a.props.half_height,
            body_transform(b), b.props.half_width, b.props.half_height, skin_of(m), &m.manifold,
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
    const Body* bodies, const Impact* m, double dt, Contact* c
) noexcept nogil:
    # Turns an impact into a contact, with separations as at the start of the tick.
    cdef const Body* a = &bodies[m.a]
    cdef const Body* b = &bodies[m.b]
    cdef const Manifold* points = &m.manifold
    cdef double nx = points.normal_x, ny = points.normal_y
    cdef double dx = b.x + m.sweep.x * m.time - a.x, dy = b.y + m.sweep.y * m.time - a.y
    cdef int i, point, last = points.count - 1
    c.a, c.b, c.normal_x, c.normal_y = m.a, m.b, nx, ny
    for i in range(2):
        point = min(i, last)
        c.rn_a[i] = (points.x[point] - a.x) * ny - (points.y[point] - a.y) * nx
        c.rn_b[i] = c.rn_a[i] - (dx * ny - dy * nx)
        c.separation[i] = points.separation[point]
        c.separation[i] -= m.time * along_normal(
            c, i, m.sweep.x, m.sweep.y, m.sweep.first.angle, m.sweep.second.angle
        )
        c.separation[i] += positive(-c.separation[i]) * (m.time > 0)
    # Friction acts at one point for both, or else on the surface of the one that can move.
    cdef double out = min_separation(points) * (0.5 if a.props.inverse_mass > 0 else 1)
    c.x = (points.x[0] + points.x[last]) / 2 + nx * out
    c.y = (points.y[0] + points.y[last]) / 2 + ny * out
    c.rt_a = (c.x - a.x) * nx + (c.y - a.y) * ny
    c.rt_b = c.rt_a - (dx * nx + dy * ny)
    c.x += a.vx * (m.time * dt)
    c.y += a.vy * (m.time * dt)
    c.friction, c.restitution = b.props.friction, max(a.props.restitution, b.props.restitution)
    if a.id and a.props.friction != c.friction:  # tiles and walls have no material of their own
        c.friction = sqrt(a.props.friction * c.friction)
    c.total_impulse = c.normal_impulse[0] = c.normal_impulse[1] = c.tangent_impulse = 0
    c.owner, c.kind, c.count, c.colour, c.flags = a.id, ENTITY, points.count, NO_COLOUR, 0
