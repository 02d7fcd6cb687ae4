"""What is in a character's way.

A cast counts only what it would sink into, so a character rests exactly on a surface, slides
along it without catching, and fits a gap of exactly its size.
"""

cimport cython

from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    all_parts,
    load_collider,
    next_part,
    touch_of,
)
from glengine._ext.collision.manifold cimport Manifold, manifold_of, min_separation
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.seams cimport Obstacle, Obstacles, faces_up
from glengine._ext.collision.sweep cimport cast_convex
from glengine._ext.ecs.columns cimport BODY, DYNAMIC, ONE_WAY, VELOCITY, code, flag, reals
from glengine._ext.ecs.store cimport Store
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    convex_aabb,
    convex_distance,
    distance_from_side,
    inflated,
    swept,
    translate_convex,
)

cdef double CAST_DEPTH = 1e-4  # pixels that a character may sink into something without hitting it
cdef double OVERLAP_DEPTH = 0.01   # deeper than this is an overlap
cdef double MAX_DYNAMIC_OVERLAP = 0.5    # how far a dynamic body that leans on it may be in it


cdef int gather(CharacterCaster self, const Convex* convex, double x, double y) except -1 nogil:
    cdef AABB near = inflated(convex_aabb(convex), 0.1)
    cdef Neighbour other
    cdef Collider shape
    cdef int i
    self.obstacles.count = 0
    for i in range(self.neighbour_count):
        other = self.neighbours[i]
        if not (self.carried and id_at(self.store, other.columns, other.row) == self.floor):
            load_collider(other.columns, other.row, &shape)
            self.obstacles.add_entity(
                &shape, swept(near, x, y), id_at(self.store, other.columns, other.row), i,
                flag(&other.columns[ONE_WAY], other.row) and not is_dynamic(other), False,
            )
    if self.tiled:
        self.obstacles.add_tiles(&self.env, near, x, y)
    if self.bounded:
        self.obstacles.add_walls(&self.env, swept(near, x, y))
    return 0


cdef inline bint is_dynamic(Neighbour other) noexcept nogil:
    return code(&other.columns[BODY], other.row) == DYNAMIC


cdef void fill_hit(
    CharacterCaster self, int index, const Manifold* manifold, CastHit* hit
) noexcept nogil:
    cdef const Obstacle* obstacle = &self.obstacles.items[index]
    cdef const Convex* convex = &obstacle.convex
    cdef double x, y
    cdef int side
    hit.touch, hit.face_x, hit.face_y = touch_of(manifold), manifold.normal_x, manifold.normal_y
    hit.owner, hit.kind, hit.user_index = obstacle.owner, obstacle.kind, obstacle.user_index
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
    CharacterCaster self, int index, const Convex* convex, double x, double y, CastHit* hit
) noexcept nogil:
    cdef const Obstacle* obstacle = &self.obstacles.items[index]
    cdef Manifold manifold
    cdef Convex there
    cdef double time
    cdef DistanceResult gap
    if obstacle.enclosed or (obstacle.one_way and self.drops):
        return False
    if not (
        cast_convex(&obstacle.convex, convex, x, y, CAST_DEPTH, &time, &gap) and time < hit.time
    ):
        return False
    if obstacle.one_way and not faces_up(obstacle, gap.normal_x, gap.normal_y):
        return False
    if (obstacle.one_way or self.escaping) and overlaps(&obstacle.convex, convex, OVERLAP_DEPTH):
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
    CharacterCaster self, const Obstacle* obstacle, const Manifold* m
) noexcept nogil:
    cdef double depth = -min_separation(m), rise = OVERLAP_DEPTH
    cdef const double* velocity
    cdef Neighbour other
    if obstacle.user_index < 0:
        return not obstacle.one_way
    other = self.neighbours[obstacle.user_index]
    if is_dynamic(other):
        return depth > MAX_DYNAMIC_OVERLAP or m.normal_x * self.up_x + m.normal_y * self.up_y > 0.5
    if not obstacle.one_way:
        return True
    # A one-way platform lifts it only if it has just come up from under its feet.
    velocity = reals(&other.columns[VELOCITY], other.row)
    rise += max(velocity[0] * m.normal_x + velocity[1] * m.normal_y, 0) * self.env.dt
    return (
        not self.drops and faces_up(obstacle, m.normal_x, m.normal_y)
        and (depth <= rise or obstacle.owner == self.floor)
    )


@cython.final
cdef class CharacterCaster:
    def __cinit__(self, Store store not None):
        self.store, self.obstacles = store, Obstacles()

    cdef int first_hit(self, double x, double y, CastHit* hit) except -1 nogil:
        cdef PartIterator it = all_parts(&self.shape)
        cdef bint found = False
        cdef Obstacle* obstacle
        cdef Convex convex
        cdef int i
        hit.time = 2
        while (x != 0 or y != 0) and next_part(&it, &convex):
            gather(self, &convex, x, y)
            for i in range(self.obstacles.count):  # what it is inside cannot stand in for another
                obstacle = &self.obstacles.items[i]
                if obstacle.user_index >= 0 and overlaps(&obstacle.convex, &convex, OVERLAP_DEPTH):
                    obstacle.occludes = False
            for i in range(self.obstacles.count):
                found |= try_obstacle(self, i, &convex, x, y, hit)
        hit.time = min(hit.time, 1)
        return found

    cdef int deepest_overlap(self, CastHit* hit) except -1 nogil:
        cdef PartIterator it = all_parts(&self.shape)
        cdef const Obstacle* obstacle
        cdef double deepest = CAST_DEPTH / 2
        cdef Manifold manifold
        cdef Convex convex
        cdef DistanceResult gap
        cdef int i
        while next_part(&it, &convex):
            gather(self, &convex, 0, 0)
            for i in range(self.obstacles.count):
                obstacle = &self.obstacles.items[i]
                convex_distance(&obstacle.convex, &convex, &gap)
                if (
                    not obstacle.enclosed
                    and manifold_of(&obstacle.convex, &convex, &gap, -CAST_DEPTH / 2, &manifold)
                    and self.obstacles.fix_ghost_contact(i, &convex, 0, &manifold)
                    and -min_separation(&manifold) > deepest
                    and needs_depenetration(self, obstacle, &manifold)
                ):
                    deepest = -min_separation(&manifold)
                    fill_hit(self, i, &manifold, hit)
        return deepest > CAST_DEPTH / 2
