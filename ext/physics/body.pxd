from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.collision.collider cimport Collider, world_aabb
from glengine._ext.ecs.columns cimport Column
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.geometry.convex cimport AABB, Convex, Transform, inflated, make_circle, swept


cdef struct BodyProps:
    # A body's shape, mass and material, from its BODY_DEF columns. Rows that are alike share one.
    double inverse_mass, inverse_inertia  # 0 for what nothing can push
    double half_width, half_height, radius
    const Compound* compound
    double centre_x, centre_y  # of its mass, in its own frame
    double max_extent  # of its furthest point from there
    double turn_radius  # the same, but 0 for a circle, whose rotation moves no surface
    double core_radius  # the radius of a circle deep inside it, which never enters an obstacle
    double friction, restitution
    double rolling_resistance
    double gravity_scale
    double damping_loss, angular_damping_loss  # the part of its speed that damping takes in a tick
    double accel_scale, angular_accel_scale  # what damping leaves of a tick's acceleration
    int64_t bits, mask
    uint32_t kind
    bint solid, one_way
    bint bounded  # the bounds stop it
    bint is_belt  # it has a surface velocity


cdef enum:
    # A body's flags.
    JOINTED = 1
    INELASTIC = 2      # it has a contact that does not bounce
    ON_ONE_WAY = 4     # it is on a one-way platform
    NEAR_OBSTACLE = 8  # a tile, a wall or a passive body is on its way
    BURIED = 16        # too deep in tiles or fixed bodies for contacts to get it out
    IN_ONE_WAY = 32    # it was buried while on a one-way platform, and is not yet back on top


cdef struct Body:
    # A body during one tick. Angles are in radians.
    double x, y  # its centre of mass at the start
    double vx, vy
    double ax, ay  # from gravity, forces and damping
    const BodyProps* props
    uint32_t flags
    uint32_t last_impact  # the number of its last impact in this tick, or 0
    double spin, angular_accel
    # An impact changes the velocity as if from the start of the tick, and shifts the start to
    # make up for it. By the end of the tick this holds the whole move.
    double delta_x, delta_y, delta_angle
    double impact_time  # seconds into the tick of its last impact
    double cosine, sine
    Column* columns
    uint64_t id
    uint32_t row
    int solver_index  # its index in the contact solver, or 0
    float penetration  # how far an obstacle is in it, or will come


# Only a body that is `free` can be pushed.
cdef void load_props(
    const Column* columns, Py_ssize_t row, bint free, double dt, BodyProps* out
) noexcept nogil
# Whether `load_props` gives the same for every row.
cdef bint is_uniform(const Column* columns) noexcept nogil
# Adds to the velocity of a row, or else to its force, as a push at a point of the world does.
# The columns must be spread.
cdef void push_row(
    Column* columns, Py_ssize_t row, bint is_impulse, double x, double y, const double* point
) noexcept nogil


cdef inline double contact_margin() noexcept nogil:
    # Bodies this near get a contact, so that it is there before they need it.
    return 0.5


cdef inline Transform body_transform(const Body* body) noexcept nogil:
    # Of its shape's origin, at the start of the tick.
    cdef double x = body.props.centre_x, y = body.props.centre_y
    return Transform(
        body.x - (x * body.cosine - y * body.sine), body.y - (x * body.sine + y * body.cosine),
        body.cosine, body.sine,
    )


cdef inline Collider collider_of(const Body* body) noexcept nogil:
    # Its shape, at the start of the tick.
    cdef const BodyProps* props = body.props
    cdef Transform transform = body_transform(body)
    return Collider(
        transform.x, transform.y, props.half_width, props.half_height, props.radius,
        transform.cosine, transform.sine, props.compound,
    )


cdef inline void core_of(const Body* body, Convex* out) noexcept nogil:
    # The circle of `core_radius` that continuous collision sweeps.
    cdef const Compound* compound = body.props.compound
    cdef double x = 0 if compound == NULL else compound.inner_x - body.props.centre_x
    cdef double y = 0 if compound == NULL else compound.inner_y - body.props.centre_y
    make_circle(
        body.x + (x * body.cosine - y * body.sine), body.y + (x * body.sine + y * body.cosine),
        body.props.core_radius, out,
    )


cdef inline double displacement(double speed, double acceleration, double time) noexcept nogil:
    # How far something goes in that time, at a constant acceleration.
    return (speed + acceleration * (time / 2)) * time


cdef inline bint should_collide(const BodyProps* a, const BodyProps* b) noexcept nogil:
    # Whether both are solid and pass each other's collision filter.
    return a.solid & b.solid & (a.bits & b.mask != 0) & (b.bits & a.mask != 0)


cdef inline double angular_bound_of(const Body* body, double dt) noexcept nogil:
    # No less than turning moves its surface in a tick.
    return min(fabs(displacement(body.spin, body.angular_accel, dt)), 2) * body.props.turn_radius


cdef inline AABB swept_aabb(const Body* body, double dt) noexcept nogil:
    # Around all that it would pass through in a tick, with its half of the margin.
    cdef Collider shape = collider_of(body)
    return swept(
        inflated(world_aabb(&shape), contact_margin() / 2 + angular_bound_of(body, dt)),
        displacement(body.vx, body.ax, dt), displacement(body.vy, body.ay, dt),
    )
