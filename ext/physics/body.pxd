from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.collision.collider cimport Collider, extent_around
from glengine._ext.ecs.columns cimport Column
from glengine._ext.geometry.compound cimport Figure
from glengine._ext.geometry.convex cimport Extent, Piece, Pose, grown, make_circle, swept


cdef struct Build:
    # What a body is made of. Rows that are alike share one.
    double inverse_mass, inverse_inertia  # 0 for what nothing can push
    double half_width, half_height, radius
    const Figure* figure
    double centre_x, centre_y  # of its mass, in its own frame
    double reach  # of its furthest point from there
    double swing  # the same, but 0 for a circle, whose turning moves no surface
    double core   # the radius of a circle deep inside it, which never enters scenery
    double friction, restitution
    double gravity_scale
    double drag, angular_drag  # the part of its speed that damping takes in a tick
    double pull, angular_pull  # what damping leaves of a tick's acceleration
    int64_t bits, mask
    uint32_t kind
    bint solid, one_way
    bint walled  # the bounds stop it


cdef enum:
    # A body's flags.
    JOINTED = 1
    HELD = 2    # it has a contact that does not bounce
    RIDING = 4  # it is on a one-way platform
    NEAR = 8    # there is scenery on its way


cdef struct Body:
    # A body during one tick. Angles are in radians.
    double x, y  # its centre of mass at the start
    double vx, vy
    double ax, ay  # from gravity, forces and damping
    const Build* build
    uint32_t flags
    uint32_t struck  # the number of its last impact in this tick, or 0
    double spin, spin_up
    # An impact changes the velocity as if from the start of the tick, and shifts the start to
    # make up for it. By the end of the tick this holds the whole move.
    double shift_x, shift_y, shift_angle
    double clock  # seconds into the tick of its last impact
    double cosine, sine
    Column* columns
    uint64_t id
    uint32_t row
    int lane  # its place in the contact solver, or 0
    float pressure  # how far scenery is in it, or will come


# Only a body that is `free` can be pushed.
cdef void load_build(
    const Column* columns, Py_ssize_t row, bint free, double dt, Build* out
) noexcept nogil
# Whether `load_build` gives the same for every row.
cdef bint is_uniform(const Column* columns) noexcept nogil
# Adds to the velocity of a row, or else to its force, as a push at a point of the world does.
# The columns must be spread.
cdef void push_row(
    Column* columns, Py_ssize_t row, bint at_once, double x, double y, const double* point
) noexcept nogil


cdef inline double contact_margin() noexcept nogil:
    # Bodies this near get a contact, so that it is there before they need it.
    return 0.5


cdef inline Pose pose_of_body(const Body* body) noexcept nogil:
    cdef double x = body.build.centre_x, y = body.build.centre_y
    return Pose(
        body.x - (x * body.cosine - y * body.sine), body.y - (x * body.sine + y * body.cosine),
        body.cosine, body.sine,
    )


cdef inline Collider collider_of(const Body* body) noexcept nogil:
    cdef const Build* build = body.build
    cdef Pose pose = pose_of_body(body)
    return Collider(
        pose.x, pose.y, build.half_width, build.half_height, build.radius, pose.cosine, pose.sine,
        build.figure,
    )


cdef inline void core_of(const Body* body, Piece* out) noexcept nogil:
    cdef const Figure* figure = body.build.figure
    cdef double x = 0 if figure == NULL else figure.inner_x - body.build.centre_x
    cdef double y = 0 if figure == NULL else figure.inner_y - body.build.centre_y
    make_circle(
        body.x + (x * body.cosine - y * body.sine), body.y + (x * body.sine + y * body.cosine),
        body.build.core, out,
    )


cdef inline double flight(double speed, double acceleration, double time) noexcept nogil:
    return (speed + acceleration * (time / 2)) * time


cdef inline bint builds_collide(const Build* a, const Build* b) noexcept nogil:
    return a.solid & b.solid & (a.bits & b.mask != 0) & (b.bits & a.mask != 0)


cdef inline double swing_of(const Body* body, double dt) noexcept nogil:
    # No less than turning moves its surface in a tick.
    return min(fabs(flight(body.spin, body.spin_up, dt)), 2) * body.build.swing


cdef inline Extent swept_extent(const Body* body, double dt) noexcept nogil:
    # Around all that it would pass through in a tick, with its half of the margin.
    cdef Collider shape = collider_of(body)
    return swept(
        grown(extent_around(&shape), contact_margin() / 2 + swing_of(body, dt)),
        flight(body.vx, body.ax, dt), flight(body.vy, body.ay, dt),
    )
