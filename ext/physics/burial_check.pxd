# Whether contacts can still free a body from the ground. If not, `burial` digs it out.

from libc.math cimport INFINITY, fabs

from glengine._ext.collision.seams cimport Obstacle, Obstacles
from glengine._ext.ecs.columns cimport KINEMATIC, is_fixed
from glengine._ext.ecs.environment cimport TILE
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    aabbs_overlap,
    convex_distance,
    point_distance,
)
from glengine._ext.physics.body cimport Body, core_of
from glengine._ext.physics.contact cimport Contact

cdef enum:
    WEDGED_DEPTH = 1  # pixels
    BURIED_DEPTH = 4  # the least that counts as buried while a body's centre is free
    SHOT_SPEED = 240  # px/s at which a body leaves one convex shape by itself


cdef inline bint is_too_deep(const Body* body, double depth) noexcept nogil:
    return depth > 2 * body.props.core_radius and depth > BURIED_DEPTH


cdef inline bint is_ground(const Body* bodies, const Obstacle* obstacle) noexcept nogil:
    # Whether a body can be buried in it.
    return not obstacle.one_way and (
        obstacle.kind == TILE if obstacle.user_index < 0
        else is_fixed(bodies[obstacle.user_index].props.kind)
    )


cdef inline bint is_buried(
    const Body* bodies, Obstacles obstacles, const Body* body, const Convex* convex
) noexcept nogil:
    # A contact knows the way out of one convex shape, but not of several.
    cdef const Obstacle* obstacle
    cdef DistanceResult gap
    cdef Convex core
    cdef int i
    core_of(body, &core)
    cdef AABB centre = AABB(core.x[0], core.y[0], core.x[0], core.y[0])
    for i in range(obstacles.count):
        obstacle = &obstacles.items[i]
        if obstacle.enclosed:
            convex_distance(&obstacle.convex, convex, &gap)
            if -gap.distance > WEDGED_DEPTH:
                return True
        elif aabbs_overlap(&obstacle.aabb, &centre) and is_ground(bodies, obstacle) and (
            obstacles.count > 1 or obstacle.kind == TILE or obstacle.convex.seams
            or fabs(body.vx) + fabs(body.vy) < SHOT_SPEED
        ):
            point_distance(&obstacle.convex, centre.left, centre.top, &gap)
            if gap.distance <= 0:
                return True
    return False


cdef inline double depth_in_ground(const Body* bodies, const Contact* c) noexcept nogil:
    cdef const Body* ground = &bodies[c.a]
    if is_fixed(ground.props.kind) and ground.vx == 0 and ground.vy == 0 and ground.spin == 0:
        return -min(c.separation[0], c.separation[1])
    return -INFINITY


cdef inline bint is_backed(
    const Body* bodies, const Contact* contacts, Py_ssize_t count, const Contact* deep
) noexcept nogil:
    # Whether the way out of one contact is straight into the ground of another.
    cdef double lack = depth_in_ground(bodies, deep) - 2.0 * WEDGED_DEPTH
    cdef const Contact* c
    cdef Py_ssize_t i
    for i in range(count):
        c = &contacts[i]
        if c.normal_x * deep.normal_x + c.normal_y * deep.normal_y < -0.9:
            if lack + depth_in_ground(bodies, c) > 0:
                return True
    return False


cdef inline bint is_wedged(
    const Body* bodies, const Contact* contacts, Py_ssize_t count
) noexcept nogil:
    # Whether one body's contacts push against each other: it has too little room.
    cdef double x = 0, y = 0, least = 0.1
    cdef const Contact* c
    cdef Py_ssize_t i
    cdef int deep = 0
    for i in range(count):
        c = &contacts[i]
        if depth_in_ground(bodies, c) > WEDGED_DEPTH:
            if is_backed(bodies, contacts, count, c):
                return True
            x, y, deep = x + c.normal_x, y + c.normal_y, deep + 1
            if bodies[c.a].props.kind == KINEMATIC:
                least = 0.5  # friction holds it in a wider wedge, where only a platform can put it
    for i in range(count if deep > 1 else 0):
        c = &contacts[i]
        if depth_in_ground(bodies, c) > WEDGED_DEPTH and c.normal_x * x + c.normal_y * y < least:
            return True
    return False
