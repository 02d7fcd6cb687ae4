"""What is in the way of a character, or of a body that a platform moves.

A cast counts only what it would sink into, so a character rests exactly on a surface, slides
along it without catching, and fits a gap of exactly its size.
"""

cimport cython
from libc.math cimport INFINITY

from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    all_parts,
    is_solid,
    load_collider,
    next_part,
    touch_of,
)
from glengine._ext.collision.manifold cimport Manifold, manifold_of, min_separation, one_point
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.seams cimport Obstacle, Obstacles, faces_up, one_way_depth
from glengine._ext.collision.sweep cimport cast_convex
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.ecs.columns cimport (
    AT_BOUNDS,
    BODY,
    COLLISION_MASK,
    DEFAULT_AT_BOUNDS,
    DYNAMIC,
    FLOOR,
    ONE_WAY,
    Column,
    code,
    flag,
    integer,
    is_fixed,
)
from glengine._ext.ecs.environment cimport WALL
from glengine._ext.ecs.store cimport Store
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    convex_aabb,
    convex_distance,
    distance_from_side,
    inflated,
    mean_corner,
    point_distance,
    swept,
    translate_convex,
)

cdef double CAST_DEPTH = 1e-4  # pixels that a character may sink into something without hitting it
cdef double OVERLAP_DEPTH = 0.01   # deeper than this is an overlap
cdef double MAX_DYNAMIC_OVERLAP = 0.5    # how far a dynamic body that leans on it may be in it
cdef double GRAZE_DEPTH = 0.02  # how much further a dynamic body may sink in during a move


cdef inline bint is_dynamic(Neighbour other) noexcept nogil:
    return code(&other.columns[BODY], other.row) == DYNAMIC


cdef void fill_hit(
    ShapeCaster self, int index, const Manifold* manifold, CastHit* hit
) noexcept nogil:
    cdef const Obstacle* obstacle = &self.obstacles.items[index]
    cdef const Convex* convex = &obstacle.convex
    cdef double x, y
    cdef int side
    hit.touch, hit.face_x, hit.face_y = touch_of(manifold), manifold.normal_x, manifold.normal_y
    hit.owner, hit.kind, hit.user_index = obstacle.owner, obstacle.kind, obstacle.user_index
    hit.one_way = obstacle.one_way
    for side in range(convex.count if manifold.count == 1 and convex.radius == 0 else 0):
        x, y = convex.normal_x[side], convex.normal_y[side]
        if (
            (x - hit.face_x) * self.up_x + (y - hit.face_y) * self.up_y > 0
            and distance_from_side(convex, side, manifold.x[0], manifold.y[0]) > -CAST_DEPTH
            and not self.obstacles.is_occluded(index, manifold.x[0], manifold.y[0], x, y)
        ):
            hit.face_x, hit.face_y = x, y


cdef bint overlaps(const Convex* obstacle, const Convex* convex, double depth) noexcept nogil:
    cdef DistanceResult gap
    convex_distance(obstacle, convex, &gap)
    return gap.distance < -depth


cdef bint try_obstacle(
    ShapeCaster self, int index, const Convex* convex, double x, double y, CastHit* hit
) noexcept nogil:
    cdef const Obstacle* obstacle = &self.obstacles.items[index]
    cdef Manifold manifold
    cdef Convex there
    cdef double time, depth = one_way_depth() if self.soft else OVERLAP_DEPTH
    cdef DistanceResult gap
    if obstacle.enclosed or (obstacle.one_way and self.drops):
        return False
    if not (
        cast_convex(&obstacle.convex, convex, x, y, CAST_DEPTH, &time, &gap) and time < hit.time
    ):
        return False
    if self.soft and (x * gap.normal_x + y * gap.normal_y) * (1 - time) > -GRAZE_DEPTH:
        return False
    if obstacle.one_way and not faces_up(obstacle, gap.normal_x, gap.normal_y):
        return False
    if (obstacle.one_way or self.escaping) and overlaps(&obstacle.convex, convex, depth):
        return False
    translate_convex(convex, x * time, y * time, &there)
    gap.distance = 0
    manifold_of(&obstacle.convex, &there, &gap, OVERLAP_DEPTH, &manifold)
    if not self.obstacles.is_exposed(index, &manifold):
        return False
    fill_hit(self, index, &manifold, hit)
    hit.time = time
    return True


cdef bint needs_depenetration(
    ShapeCaster self, const Obstacle* obstacle, const Manifold* m
) noexcept nogil:
    cdef double depth = -min_separation(m)
    cdef Neighbour other
    if obstacle.user_index < 0:
        return not obstacle.one_way
    other = self.neighbours[obstacle.user_index]
    if is_dynamic(other):
        return depth > MAX_DYNAMIC_OVERLAP or m.normal_x * self.up_x + m.normal_y * self.up_y > 0.5
    if not obstacle.one_way:
        return True
    return (
        not self.drops and faces_up(obstacle, m.normal_x, m.normal_y)
        and (depth <= OVERLAP_DEPTH or obstacle.owner == self.floor)
    )


cdef inline bint is_ground(ShapeCaster self, const Obstacle* obstacle) noexcept nogil:
    # Whether a shape can be buried in it.
    if obstacle.one_way or obstacle.user_index < 0:
        return not obstacle.one_way and obstacle.kind != WALL
    cdef Neighbour other = self.neighbours[obstacle.user_index]
    return is_fixed(code(&other.columns[BODY], other.row))


cdef bint try_core(ShapeCaster self, double x, double y, CastHit* hit) except -1 nogil:
    # A body that is pressed into a corner can hide the very surfaces that should stop it. One that
    # is pressed into a one-way platform looks like one that is passing through.
    cdef const Obstacle* obstacle
    cdef bint found = False
    cdef DistanceResult gap
    cdef Manifold manifold
    cdef Convex core
    cdef double time
    cdef int i
    make_core(&self.shape, &core)
    if self.shape.compound != NULL:
        self.gather(&core, x, y)
    for i in range(self.obstacles.count):
        obstacle = &self.obstacles.items[i]
        if (
            (obstacle.one_way or is_ground(self, obstacle))
            and cast_convex(&obstacle.convex, &core, x, y, CAST_DEPTH, &time, &gap)
            and time < hit.time and gap.distance > -core.radius
            and (not obstacle.one_way or faces_up(obstacle, gap.normal_x, gap.normal_y))
        ):
            one_point(gap.normal_x, gap.normal_y, gap.x, gap.y, 0, &manifold)
            fill_hit(self, i, &manifold, hit)
            found, hit.time = True, time
    return found


cdef double burial_depth(const Obstacle* ground, const Convex* convex, double depth) noexcept nogil:
    # Where other parts may be in the way out of this one, its own depth says too little.
    cdef DistanceResult centre
    cdef double x, y
    mean_corner(convex, &x, &y)
    point_distance(&ground.convex, x, y, &centre)
    return INFINITY if centre.distance <= 0 or (ground.enclosed and depth > 1) else depth


@cython.final
cdef class ShapeCaster:
    def __cinit__(self, Store store not None):
        self.store, self.obstacles = store, Obstacles()

    cdef bint load(self, const Column* columns, Py_ssize_t row) noexcept nogil:
        cdef bint solid = load_collider(columns, row, &self.shape) and is_solid(columns, row)
        cdef bint tiled = solid and integer(&columns[COLLISION_MASK], row)[0] & TILE_BITS
        self.first_layer, self.stop_layer = 0, self.env.layer_count if tiled else 0
        self.skipped_layer, self.neighbour_count = NO_LAYER, 0
        self.bounded = (
            solid and self.env.bounded and code(&columns[AT_BOUNDS], row) == DEFAULT_AT_BOUNDS
        )
        self.soft, self.drops = code(&columns[BODY], row) == DYNAMIC, False
        self.floor = integer(&columns[FLOOR], row)[0]
        return solid

    cdef int gather(self, const Convex* convex, double x, double y) except -1 nogil:
        cdef AABB near = inflated(convex_aabb(convex), 0.1)
        cdef Neighbour other
        cdef Collider shape
        cdef int i, first, part
        self.obstacles.count = 0
        for i in range(self.neighbour_count):
            other = self.neighbours[i]
            if not other.ignored:
                load_collider(other.columns, other.row, &shape)
                self.obstacles.add_entity(
                    &shape, swept(near, x, y), id_at(self.store, other.columns, other.row), i,
                    flag(&other.columns[ONE_WAY], other.row) and not is_dynamic(other), False,
                )
        for i in range(self.first_layer, self.stop_layer):
            first = self.obstacles.count
            if i != self.skipped_layer:
                self.obstacles.add_layer(&self.env, i, near, x, y)
            for part in range(first, self.obstacles.count if self.moved_layers else first):
                self.obstacles.items[part].moves = self.moved_layers >> (i & 63) & 1
        if self.bounded:
            self.obstacles.add_walls(&self.env, swept(near, x, y))
        return 0

    cdef int move(self, double x, double y, CastHit* hit) except -1 nogil:
        cdef bint has_hit = self.first_hit(x, y, hit)
        self.shape.x += x * hit.time
        self.shape.y += y * hit.time
        return has_hit

    cdef int slide(self, double x, double y) except -1 nogil:
        cdef double[2] left = [x, y], last_normal = [0, 0]
        cdef CastHit hit
        cdef int i
        for i in range(MAX_SLIDES):
            if not self.move(left[0], left[1], &hit):
                return i > 0
            if not deflect(&hit, left, last_normal):
                break
        return True

    cdef int first_hit(self, double x, double y, CastHit* hit) except -1 nogil:
        cdef PartIterator it = all_parts(&self.shape)
        cdef bint found = False
        cdef Obstacle* obstacle
        cdef Convex convex
        cdef int i
        hit.time, self.part_pairs = 2, 0
        while (x != 0 or y != 0) and next_part(&it, &convex):
            self.gather(&convex, x, y)
            for i in range(self.obstacles.count):  # what it is inside cannot stand in for another
                obstacle = &self.obstacles.items[i]
                self.part_pairs += obstacle.user_index >= 0
                if obstacle.user_index >= 0 and overlaps(&obstacle.convex, &convex, OVERLAP_DEPTH):
                    obstacle.occludes = False
            for i in range(self.obstacles.count):
                found |= try_obstacle(self, i, &convex, x, y, hit)
        if self.soft and (x != 0 or y != 0):
            found |= try_core(self, x, y, hit)
        hit.time = min(hit.time, 1)
        return found

    cdef int deepest_overlap(self, CastHit* hit) except -1 nogil:
        cdef PartIterator it = all_parts(&self.shape)
        cdef Obstacle* obstacle
        cdef double deepest = CAST_DEPTH / 2
        cdef Manifold manifold
        cdef Convex convex
        cdef DistanceResult gap
        cdef int i
        self.fixed_depth = 0
        while next_part(&it, &convex):
            self.gather(&convex, 0, 0)
            for i in range(self.obstacles.count):  # or a crowd on one spot would hide each other
                obstacle = &self.obstacles.items[i]
                if obstacle.user_index >= 0 and not is_ground(self, obstacle):
                    obstacle.occludes = False
            for i in range(self.obstacles.count):
                obstacle = &self.obstacles.items[i]
                convex_distance(&obstacle.convex, &convex, &gap)
                if gap.distance < -OVERLAP_DEPTH and is_ground(self, obstacle):
                    self.fixed_depth = max(
                        burial_depth(obstacle, &convex, -gap.distance), self.fixed_depth
                    )
                if (
                    not obstacle.enclosed
                    and manifold_of(&obstacle.convex, &convex, &gap, -CAST_DEPTH / 2, &manifold)
                    and self.obstacles.fix_ghost_contact(i, &convex, 0, &manifold)
                    and -min_separation(&manifold) > deepest
                    and needs_depenetration(self, obstacle, &manifold)
                ):
                    deepest = -min_separation(&manifold)
                    fill_hit(self, i, &manifold, hit)
                    if is_ground(self, obstacle):
                        self.fixed_depth = max(deepest, self.fixed_depth)
        return deepest > CAST_DEPTH / 2
