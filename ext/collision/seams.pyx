"""Tiles, walls and fixed bodies around a mover, as one surface with no seams to catch on.

Where two shapes meet, each has a side or a corner that the other hides. A contact there is a
ghost collision. It is found by looking just off the surface: if another shape is nearer, the spot
is hidden. That needs no outline of the whole, so any tile shapes and bodies join up, and may
change at will.
"""

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, PartIterator, next_part, parts_near
from glengine._ext.collision.manifold cimport Manifold, clip_to_side, min_separation
from glengine._ext.collision.tile_grid cimport (
    TileIterator,
    is_enclosed,
    next_tile,
    tile_part,
    tiles_along,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport (
    ENTITY,
    LEFT,
    RIGHT,
    TILE,
    TOP,
    WALL,
    EnvState,
    depth_in_wall,
    tile_id,
)
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    Transform,
    aabbs_overlap,
    convex_aabb,
    distance_along_side,
    distance_from_side,
    inflated,
    make_box,
    mean_corner,
    next_corner,
    point_distance,
    side_facing,
    sweep_aabbs,
)

cdef enum:
    MAX_TILE_PARTS = 4096  # from one layer; those nearest to the start of the move are kept
    MAX_SEAM_OBSTACLES = 1024  # among more obstacles than this, seams are not looked for

cdef double PROBE = 0.02  # pixels off the surface


@cython.final
cdef class Obstacles:
    def __cinit__(self):
        self.memory = Scratch()

    cdef Obstacle* add(self, int kind, uint64_t owner, int part) except NULL nogil:
        self.items = <Obstacle*>self.memory.reserve((self.count + 1) * sizeof(Obstacle))
        cdef Obstacle* added = &self.items[self.count]
        added.kind, added.owner, added.part, added.user_index = kind, owner, part, -1
        added.one_way = added.enclosed = added.moves = False
        added.occludes, added.up_x, added.up_y = True, 0, -1
        self.count += 1
        return added

    cdef int add_entity(
        self, const Collider* shape, AABB near, uint64_t owner, int user_index, bint one_way,
        bint moves,
    ) except -1 nogil:
        cdef PartIterator it = parts_near(shape, near)
        cdef Obstacle* added = self.add(ENTITY, owner, 0)
        while next_part(&it, &added.convex):
            added.aabb = convex_aabb(&added.convex)
            if aabbs_overlap(&added.aabb, &near):
                added.part, added.user_index, added.moves = it.part, user_index, moves
                added.one_way, added.occludes = one_way, not one_way
                added.up_x, added.up_y = shape.sine, -shape.cosine
                added = self.add(ENTITY, owner, 0)
        self.count -= 1
        return 0

    cdef int add_tiles(
        self, const EnvState* env, AABB near, double x, double y
    ) except -1 nogil:
        cdef int layer
        for layer in range(env.layer_count):
            self.add_layer(env, layer, near, x, y)
        return 0

    cdef int add_layer(
        self, const EnvState* env, int layer, AABB near, double x, double y
    ) except -1 nogil:
        cdef TileIterator it = tiles_along(&env.layers[layer], near, x, y)
        cdef int part, most = self.count + MAX_TILE_PARTS
        cdef double first, last
        cdef Obstacle* added
        while self.count < most and next_tile(&it):
            for part in range(it.count):
                added = self.add(TILE, tile_id(layer, &it), part)
                tile_part(&it, part, &added.convex)
                added.aabb, added.enclosed = convex_aabb(&added.convex), is_enclosed(&it)
                added.one_way, added.occludes = it.one_way, not it.one_way
                first, last = 0, 1
                self.count -= not sweep_aabbs(&near, x, y, &added.aabb, &first, &last)
        return 0

    cdef int add_walls(self, const EnvState* env, AABB near) except -1 nogil:
        cdef Obstacle* added
        cdef int wall
        for wall in range(4):
            if depth_in_wall(env, near, wall) >= 0:
                added = self.add(WALL, wall, 0)
                wall_convex(env, near, wall, &added.convex)
                added.aabb = convex_aabb(&added.convex)
        return 0

    cdef bint is_occluded(
        self, int index, double x, double y, double normal_x, double normal_y
    ) noexcept nogil:
        return is_near(self, index, x + normal_x * PROBE, y + normal_y * PROBE, PROBE * (1 - 1e-8))

    cdef bint is_exposed(self, int index, const Manifold* m) noexcept nogil:
        cdef int last = m.count - 1
        cdef double x = (m.x[0] + m.x[last]) / 2, y = (m.y[0] + m.y[last]) / 2
        return not (
            is_hidden(self, index, x, y, m.normal_x, m.normal_y)
            and (last == 0 or is_hidden(self, index, m.x[0], m.y[0], m.normal_x, m.normal_y))
            and (last == 0 or is_hidden(self, index, m.x[1], m.y[1], m.normal_x, m.normal_y))
        )

    cdef bint fix_ghost_contact(
        self, int index, const Convex* mover, double skin, Manifold* manifold
    ) noexcept nogil:
        cdef const Convex* convex = &self.items[index].convex
        snap_normal(convex, mover, skin, manifold)
        if self.count == 1 or self.is_exposed(index, manifold):
            return True
        cdef double x, y, best = 4 * min(min_separation(manifold), 0) - 0.5
        cdef bint found = False
        cdef Manifold other
        cdef DistanceResult centre
        cdef int side
        mean_corner(mover, &x, &y)
        point_distance(convex, x, y, &centre)
        if centre.distance <= 0:  # it is inside, so any way out will do
            best = -1e300
        for side in range(convex.count if convex.count > 1 else 0):
            if (
                (centre.distance <= 0 or distance_from_side(convex, side, x, y) > 0)
                and clip_to_side(convex, side, mover, skin, &other)
                and min_separation(&other) > best
                and self.is_exposed(index, &other)
            ):
                found, best, manifold[0] = True, min_separation(&other), other
        return found


cdef inline void snap_normal(
    const Convex* convex, const Convex* mover, double skin, Manifold* manifold
) noexcept nogil:
    # A box that lies flat to within rounding takes the floor's normal, or each seam would slow it.
    cdef int side = side_facing(convex, manifold.normal_x, manifold.normal_y)
    cdef double x = convex.normal_x[side] - manifold.normal_x
    cdef double y = convex.normal_y[side] - manifold.normal_y
    cdef Manifold flat
    if convex.count > 1 and 0 < x * x + y * y < 1e-5:
        if clip_to_side(convex, side, mover, skin, &flat):
            manifold[0] = flat


cdef bint is_near(Obstacles self, int index, double x, double y, double margin) noexcept nogil:
    # Whether a point is within `margin` of an obstacle that can hide that one.
    cdef AABB near = inflated(AABB(x, y, x, y), margin)
    cdef const Obstacle* own = &self.items[index]
    cdef const Obstacle* other
    cdef DistanceResult gap
    cdef int i
    for i in range(self.count if self.count <= MAX_SEAM_OBSTACLES else 0):
        other = &self.items[i]
        if (
            aabbs_overlap(&other.aabb, &near) and i != index and other.moves <= own.moves
            and (other.occludes or (other.one_way and own.one_way))
        ):
            point_distance(&other.convex, x, y, &gap)
            if gap.distance < margin:
                return True
    return False


cdef inline bint is_covered(
    Obstacles self, int index, double x, double y, double normal_x, double normal_y
) noexcept nogil:
    return is_near(self, index, x + normal_x * PROBE, y + normal_y * PROBE, PROBE * 1e-3)


cdef bint is_hidden(
    Obstacles self, int index, double x, double y, double normal_x, double normal_y
) noexcept nogil:
    # A side is open right up to an inner corner. A corner is hidden by whatever stands out.
    cdef const Convex* convex = &self.items[index].convex
    cdef int side = side_facing(convex, normal_x, normal_y), end = next_corner(convex, side)
    cdef double facing = convex.normal_x[side] * normal_x + convex.normal_y[side] * normal_y
    if convex.count == 1 or facing < 1 - 1e-9:
        return self.is_occluded(index, x, y, normal_x, normal_y)
    # From a little further in along the side, or the look could pass over a slanted seam.
    cdef double length = distance_along_side(convex, side, convex.x[end], convex.y[end])
    cdef double along = distance_along_side(convex, side, x, y)
    cdef double most = PROBE * (50 if convex.seams >> side & 1 else 4)
    cdef double inward = min(max(length / 2 - along, -most), most)
    if not is_covered(
        self, index, x - normal_y * inward, y + normal_x * inward, normal_x, normal_y
    ):
        return False
    # A slope that runs into a floor has its inner corner part of the way along its side.
    return not 2 * most < along < length - 2 * most or (
        is_covered(self, index, x + normal_y * inward, y - normal_x * inward, normal_x, normal_y)
    )


cdef void wall_convex(const EnvState* env, AABB near, int wall, Convex* out) noexcept nogil:
    cdef double size = (near.right - near.left) + (near.bottom - near.top)
    cdef double half = 2 * (max(depth_in_wall(env, near, wall), 0) + size)
    cdef double x = (near.left + near.right) / 2, y = (near.top + near.bottom) / 2
    cdef AABB box = inflated(AABB(x, y, x, y), half)
    if wall == LEFT:
        box.left, box.right = env.low[0] - 2 * half, env.low[0]
    elif wall == RIGHT:
        box.left, box.right = env.high[0], env.high[0] + 2 * half
    elif wall == TOP:
        box.top, box.bottom = env.low[1] - 2 * half, env.low[1]
    else:
        box.top, box.bottom = env.high[1], env.high[1] + 2 * half
    make_box(Transform(0, 0, 1, 0), 0, 0, out)
    out.x[:4] = [box.left, box.right, box.right, box.left]
    out.y[:4] = [box.top, box.top, box.bottom, box.bottom]
