"""The nearest way out for a shape that is inside tiles or fixed bodies.

Contacts cannot find it, since each knows of one convex part. So the shape is tried along several
rays, always on the one that has gone least far, in steps that each clear the parts that it is in.
"""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.collision.collider cimport Collider, PartIterator, all_parts, next_part
from glengine._ext.collision.seams cimport Obstacle, faces_up
from glengine._ext.collision.sweep cimport cast_convex
from glengine._ext.ecs.columns cimport BODY, CRUSH, KINEMATIC, code, integer
from glengine._ext.ecs.environment cimport TILE, WALL
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    aabb_union,
    convex_aabb,
    convex_distance,
    inflated,
    make_circle,
    point_distance,
    swept,
    translate_convex,
)
from glengine._ext.physics.character_fields cimport FREE
from glengine._ext.physics.platform_tracker cimport PlatformTracker, looks_since_move
from glengine._ext.physics.pusher cimport FIXED, MOVABLE, Movable, Pusher
from glengine._ext.physics.shape_cast cimport Neighbour, ShapeCaster, make_core
from glengine._ext.vec2 cimport Pair

cdef double SPEED = 240  # px/s
cdef double TOLERANCE = 0.01  # pixels of overlap that count as none
cdef double EXACT_REACH = 256  # beyond this, steps grow and may pass over a small cave
cdef double MAX_REACH = 4096
cdef double JOINTED_UP_BIAS = 3  # so that bodies that are joined agree on a way
cdef double DIAGONAL = 0.7071067811865476

cdef enum:
    MAX_RAYS = 16
    MAX_SOLIDS = 16
    PROBE_COST = 10  # of the pusher's budget


cdef struct Ray:
    double x, y
    double distance  # that it must go at least; infinite once it is ruled out
    double checked   # up to here, it crosses nothing that it may not
    double weight    # what a pixel along it counts as, which is 1 straight up


cdef struct Solid:
    # An entity or a tile layer.
    uint64_t owner
    double depth
    bint holds_centre
    bint passable     # at first, only if it holds the centre
    bint is_platform  # it can have moved onto the shape


cdef struct Search:
    const Movable* movable
    Collider shape
    Pair centre
    Ray[MAX_RAYS] rays
    int ray_count
    Solid[MAX_SOLIDS] solids  # that it is in
    int solid_count
    bint squeezed
    double up_bias


cdef inline uint64_t owner_of(const Obstacle* obstacle) noexcept:
    # No entity has an id as low as a layer's index.
    return obstacle.owner >> 32 if obstacle.kind == TILE else obstacle.owner


cdef Solid* solid_of(Search* search, const Obstacle* obstacle) noexcept:
    cdef int i
    for i in range(search.solid_count if obstacle.kind != WALL else 0):
        if search.solids[i].owner == owner_of(obstacle):
            return &search.solids[i]
    return NULL


cdef bint is_centre_buried(const Search* search) noexcept:
    cdef int i
    for i in range(search.solid_count):
        if search.solids[i].passable:
            return True
    return False


cdef int gather(Pusher pusher, const Search* search, const Convex* convex, Pair move) except -1:
    cdef int first = pusher.find(
        swept(inflated(convex_aabb(convex), 0.2), move.x, move.y), FIXED, search.movable.columns,
        search.movable.row,
    )
    pusher.caster.neighbours = pusher.found + first
    pusher.caster.neighbour_count, pusher.found_count = pusher.found_count - first, first
    pusher.caster.gather(convex, move.x, move.y)
    pusher.budget -= PROBE_COST + pusher.caster.obstacles.count // 4
    return 0


cdef inline bint is_in(const Obstacle* obstacle, const Convex* convex) noexcept:
    cdef DistanceResult gap
    if obstacle.one_way:
        return False
    convex_distance(&obstacle.convex, convex, &gap)
    return gap.distance < -TOLERANCE


cdef void add_ray(Search* search, ShapeCaster caster, double x, double y) noexcept:
    cdef int i
    for i in range(search.ray_count):
        if search.rays[i].x * x + search.rays[i].y * y > 0.9999:
            return
    if search.ray_count < MAX_RAYS:  # of two that are equally near, the upper one wins
        search.rays[search.ray_count] = Ray(
            x, y, 0, 0, 1 + search.up_bias * (1 - (x * caster.up_x + y * caster.up_y))
        )
        search.ray_count += 1


cdef bint is_moving(PlatformTracker tracker, const Obstacle* obstacle) noexcept:
    if obstacle.user_index < 0:
        return obstacle.kind == TILE and tracker.moved_layers >> (owner_of(obstacle) & 63) & 1
    return looks_since_move(tracker, <uint32_t>obstacle.owner) <= tracker.looks - tracker.tick_start


cdef bint is_platform(Pusher pusher, const Search* search, const Obstacle* obstacle) noexcept:
    # A squeezed character is in nothing else, whereas a body sinks into both sides.
    if search.movable.is_character:
        return integer(&search.movable.columns[CRUSH], search.movable.row)[0] != FREE
    if obstacle.user_index < 0:
        return False
    cdef Neighbour other = pusher.caster.neighbours[obstacle.user_index]
    return code(&other.columns[BODY], other.row) == KINEMATIC


cdef bint open_platforms(Search* search, bint every) noexcept:
    # For a shape that is shut in: all, or those that hold its centre. Returns whether any is new.
    cdef bint opened = False
    cdef Solid* solid
    cdef int i
    for i in range(search.solid_count):
        solid = &search.solids[i]
        if solid.is_platform and not solid.passable and (every or solid.holds_centre):
            solid.passable = opened = True
    for i in range(search.ray_count):
        search.rays[i].distance = search.rays[i].checked = 0
    search.squeezed = True
    return opened


cdef int survey(Pusher pusher, PlatformTracker tracker, Search* search) except -1:
    # Lists what it is in, and adds a ray through each outer side of what it is in.
    cdef PartIterator it = all_parts(&search.shape)
    cdef ShapeCaster caster = pusher.caster
    cdef const Obstacle* obstacle
    cdef DistanceResult gap
    cdef Convex convex
    cdef Solid* solid
    cdef int i, side
    while next_part(&it, &convex):
        gather(pusher, search, &convex, Pair(0, 0))
        for i in range(caster.obstacles.count):
            obstacle = &caster.obstacles.items[i]
            if obstacle.kind == WALL or not is_in(obstacle, &convex):
                continue
            search.squeezed |= is_moving(tracker, obstacle)
            solid = solid_of(search, obstacle)
            if solid == NULL:
                search.solid_count = min(search.solid_count + 1, MAX_SOLIDS)
                solid = &search.solids[search.solid_count - 1]
                solid[0] = Solid(
                    owner_of(obstacle), 0, False, False, is_platform(pusher, search, obstacle)
                )
            convex_distance(&obstacle.convex, &convex, &gap)
            solid.depth = max(-gap.distance, solid.depth)
            point_distance(&obstacle.convex, search.centre.x, search.centre.y, &gap)
            solid.passable = solid.holds_centre = solid.holds_centre or gap.distance <= 0
            if obstacle.convex.radius > 0:
                add_ray(search, caster, gap.normal_x, gap.normal_y)
            for side in range(obstacle.convex.count if obstacle.convex.count > 1 else 0):
                if not obstacle.convex.seams >> side & 1:
                    add_ray(
                        search, caster, obstacle.convex.normal_x[side],
                        obstacle.convex.normal_y[side],
                    )
    if search.squeezed and not search.movable.is_character:  # also after the platform has stopped
        pusher.squeeze(search.movable)
    search.squeezed |= integer(&search.movable.columns[CRUSH], search.movable.row)[0] != FREE
    if search.squeezed and search.solid_count > 1 and not search.movable.is_character:
        for i in range(search.solid_count):  # it goes through a press only as a last resort
            search.solids[i].passable &= not search.solids[i].is_platform
    return 0


cdef bint is_barred(
    Pusher pusher, Search* search, const Convex* convex, Pair move, bint is_part
) except -1:
    # Whether a move takes the centre, or a part of a squeezed shape, further into something that
    # is not passable. Rock that is made of many pieces counts as one.
    cdef bint may_cross = not search.squeezed and is_centre_buried(search)
    cdef const Obstacle* obstacle
    cdef const Solid* solid
    cdef DistanceResult gap
    cdef double time, depth
    cdef int i
    gather(pusher, search, convex, move)
    for i in range(pusher.caster.obstacles.count):
        obstacle = &pusher.caster.obstacles.items[i]
        solid = solid_of(search, obstacle)
        if (solid != NULL and solid.passable) or (may_cross and obstacle.kind != WALL):
            continue
        depth = TOLERANCE / 2 + (solid.depth if solid != NULL and is_part else 0)
        if cast_convex(&obstacle.convex, convex, move.x, move.y, depth, &time, &gap) and (
            not obstacle.one_way or faces_up(obstacle, gap.normal_x, gap.normal_y)
        ):
            return True
    return False


cdef int check_crossing(Pusher pusher, Search* search, Ray* ray) except -1:
    cdef Pair start = Pair(ray.x * ray.checked, ray.y * ray.checked)
    cdef Pair move = Pair(ray.x * ray.distance - start.x, ray.y * ray.distance - start.y)
    cdef PartIterator it = all_parts(&search.shape)
    cdef Convex convex
    ray.checked = ray.distance
    make_circle(search.centre.x + start.x, search.centre.y + start.y, TOLERANCE, &convex)
    if is_barred(pusher, search, &convex, move, False):
        ray.distance = INFINITY
    while search.squeezed and next_part(&it, &convex):
        translate_convex(&convex, start.x, start.y, &convex)
        if is_barred(pusher, search, &convex, move, True):
            ray.distance = INFINITY
    return 0


cdef double step_along(Pusher pusher, const Search* search, const Ray* ray) except -1:
    # How much further the shape must go to leave all that it is in there.
    cdef Collider shape = search.shape
    shape.x, shape.y = shape.x + ray.x * ray.distance, shape.y + ray.y * ray.distance
    cdef PartIterator it = all_parts(&shape)
    cdef double time, length, most = 0
    cdef const Obstacle* obstacle
    cdef Convex convex, beyond
    cdef DistanceResult gap
    cdef AABB both
    cdef int i
    while next_part(&it, &convex):
        gather(pusher, search, &convex, Pair(0, 0))
        for i in range(pusher.caster.obstacles.count):
            obstacle = &pusher.caster.obstacles.items[i]
            if not is_in(obstacle, &convex):
                continue
            both = aabb_union(obstacle.aabb, convex_aabb(&convex))
            length = (both.right - both.left) + (both.bottom - both.top)
            translate_convex(&convex, ray.x * length, ray.y * length, &beyond)
            if not cast_convex(
                &obstacle.convex, &beyond, -ray.x * length, -ray.y * length, 0, &time, &gap
            ):
                time = 1
            most = max(length * (1 - time), TOLERANCE, most)
    return most


cdef Ray* nearest_way_out(Pusher pusher, Search* search) except? NULL:
    cdef Ray* best
    cdef double step
    cdef int i
    while pusher.budget >= 0:
        best = search.rays
        for i in range(1, search.ray_count):
            if search.rays[i].distance * search.rays[i].weight < best.distance * best.weight:
                best = &search.rays[i]
        if best.distance == INFINITY:
            break
        if best.checked < best.distance:
            check_crossing(pusher, search, best)
            continue
        step = step_along(pusher, search, best)
        if step == 0:
            return best
        best.distance += max(step, best.distance / 4 if best.distance > EXACT_REACH else 0)
        if not best.distance <= MAX_REACH:
            best.distance = INFINITY
    return NULL


cdef bint dig_out(
    Pusher pusher, PlatformTracker tracker, Movable* movable, bint is_jointed, Pair* direction
) except -1:
    cdef ShapeCaster caster = pusher.caster
    cdef Search search
    cdef int x, y
    if pusher.budget < 0 or not pusher.load(movable):
        return False
    cdef Convex core
    make_core(&caster.shape, &core)
    search.movable, search.shape, search.centre = movable, caster.shape, Pair(core.x[0], core.y[0])
    search.ray_count = search.solid_count = search.squeezed = 0
    search.up_bias = JOINTED_UP_BIAS if is_jointed else 0.001
    for y in range(-1, 2):
        for x in range(-1, 2):
            if x or y:
                add_ray(&search, caster, x * (DIAGONAL if y else 1), y * (DIAGONAL if x else 1))
    survey(pusher, tracker, &search)
    cdef const Ray* ray = nearest_way_out(pusher, &search)
    if ray == NULL and open_platforms(&search, False):
        ray = nearest_way_out(pusher, &search)
    if ray == NULL and open_platforms(&search, True):
        ray = nearest_way_out(pusher, &search)
    if not movable.is_character and pusher.budget >= 0 and (
        ray == NULL or ray.distance < 2 * SPEED * caster.env.dt
    ):
        pusher.set_crush(movable, FREE)
    if ray == NULL:
        return False
    cdef double distance = min(ray.distance, SPEED * caster.env.dt)
    direction[0] = Pair(ray.x, ray.y)
    pusher.push(movable, Pair(ray.x * distance, ray.y * distance), NULL, MOVABLE, 0)
    return True
