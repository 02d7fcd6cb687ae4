"""Tiles, walls and fixed bodies around a mover, as one surface with no seams to catch on.

Where two pieces meet, each has a side or a corner that the other hides. A contact there is a
ghost. It is found by looking just off the surface: if another piece is nearer, the spot is hidden.
That needs no outline of the whole, so any tile shapes and bodies join up, and may change at will.
"""

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, PieceWalk, next_piece, pieces_near
from glengine._ext.collision.manifold cimport Manifold, clip_to_side, least_separation
from glengine._ext.collision.tile_grid cimport (
    TileWalk,
    is_buried,
    next_tile,
    tile_piece,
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
    Setting,
    depth_in_wall,
    tile_id,
)
from glengine._ext.geometry.convex cimport (
    Extent,
    Gap,
    Piece,
    Pose,
    after,
    crossing,
    extent_of,
    extents_meet,
    gap_to_point,
    grown,
    height_over,
    make_box,
    middle_of,
    side_facing,
    way_along,
)

cdef enum:
    MOST_TILES = 4096  # pieces from one layer; those nearest to the start of the way are kept
    MOST_JOINED = 1024  # among more obstacles than this, seams are not looked for

cdef double PROBE = 0.02  # pixels off the surface


@cython.final
cdef class Scenery:
    def __cinit__(self):
        self.memory = Scratch()

    cdef Obstacle* add(self, int kind, uint64_t owner, int part) except NULL nogil:
        self.obstacles = <Obstacle*>self.memory.reserve((self.count + 1) * sizeof(Obstacle))
        cdef Obstacle* added = &self.obstacles[self.count]
        added.kind, added.owner, added.part, added.tag = kind, owner, part, -1
        added.one_way = added.buried = added.moves = False
        added.covers, added.up_x, added.up_y = True, 0, -1
        self.count += 1
        return added

    cdef int add_entity(
        self, const Collider* shape, Extent near, uint64_t owner, int tag, bint one_way,
        bint moves,
    ) except -1 nogil:
        cdef PieceWalk walk = pieces_near(shape, near)
        cdef Obstacle* added = self.add(ENTITY, owner, 0)
        while next_piece(&walk, &added.piece):
            added.extent = extent_of(&added.piece)
            if extents_meet(&added.extent, &near):
                added.part, added.tag, added.moves = walk.part, tag, moves
                added.one_way, added.covers = one_way, not one_way
                added.up_x, added.up_y = shape.sine, -shape.cosine
                added = self.add(ENTITY, owner, 0)
        self.count -= 1
        return 0

    cdef int add_tiles(
        self, const Setting* setting, Extent near, double x, double y
    ) except -1 nogil:
        cdef Obstacle* added
        cdef TileWalk walk
        cdef double first, last
        cdef int layer, part, most
        for layer in range(setting.layer_count):
            walk, most = tiles_along(&setting.layers[layer], near, x, y), self.count + MOST_TILES
            while self.count < most and next_tile(&walk):
                for part in range(walk.count):
                    added = self.add(TILE, tile_id(layer, &walk), part)
                    tile_piece(&walk, part, &added.piece)
                    added.extent, added.buried = extent_of(&added.piece), is_buried(&walk)
                    added.one_way, added.covers = walk.one_way, not walk.one_way
                    first, last = 0, 1
                    self.count -= not crossing(&near, x, y, &added.extent, &first, &last)
        return 0

    cdef int add_walls(self, const Setting* setting, Extent near) except -1 nogil:
        cdef Obstacle* added
        cdef int wall
        for wall in range(4):
            if depth_in_wall(setting, near, wall) >= 0:
                added = self.add(WALL, wall, 0)
                wall_piece(setting, near, wall, &added.piece)
                added.extent = extent_of(&added.piece)
        return 0

    cdef bint overshadows(
        self, int index, double x, double y, double normal_x, double normal_y
    ) noexcept nogil:
        return is_near(self, index, x + normal_x * PROBE, y + normal_y * PROBE, PROBE * (1 - 1e-8))

    cdef bint is_open(self, int index, const Manifold* m) noexcept nogil:
        cdef int last = m.count - 1
        cdef double x = (m.x[0] + m.x[last]) / 2, y = (m.y[0] + m.y[last]) / 2
        return not (
            hides(self, index, x, y, m.normal_x, m.normal_y)
            and (last == 0 or hides(self, index, m.x[0], m.y[0], m.normal_x, m.normal_y))
            and (last == 0 or hides(self, index, m.x[1], m.y[1], m.normal_x, m.normal_y))
        )

    cdef bint expose(
        self, int index, const Piece* mover, double skin, Manifold* manifold
    ) noexcept nogil:
        cdef const Piece* piece = &self.obstacles[index].piece
        square_up(piece, mover, skin, manifold)
        if self.count == 1 or self.is_open(index, manifold):
            return True
        cdef double x, y, best = 4 * min(least_separation(manifold), 0) - 0.5
        cdef bint found = False
        cdef Manifold other
        cdef Gap centre
        cdef int side
        middle_of(mover, &x, &y)
        gap_to_point(piece, x, y, &centre)
        if centre.distance <= 0:  # it is inside, so any way out will do
            best = -1e300
        for side in range(piece.count if piece.count > 1 else 0):
            if (
                (centre.distance <= 0 or height_over(piece, side, x, y) > 0)
                and clip_to_side(piece, side, mover, skin, &other)
                and least_separation(&other) > best
                and self.is_open(index, &other)
            ):
                found, best, manifold[0] = True, least_separation(&other), other
        return found


cdef inline void square_up(
    const Piece* piece, const Piece* mover, double skin, Manifold* manifold
) noexcept nogil:
    # A box that lies flat to within rounding takes the floor's normal, or each seam would slow it.
    cdef int side = side_facing(piece, manifold.normal_x, manifold.normal_y)
    cdef double x = piece.normal_x[side] - manifold.normal_x
    cdef double y = piece.normal_y[side] - manifold.normal_y
    cdef Manifold flat
    if piece.count > 1 and 0 < x * x + y * y < 1e-5:
        if clip_to_side(piece, side, mover, skin, &flat):
            manifold[0] = flat


cdef bint is_near(Scenery self, int index, double x, double y, double room) noexcept nogil:
    # Whether a point is within `room` of an obstacle that can hide that one.
    cdef Extent near = grown(Extent(x, y, x, y), room)
    cdef const Obstacle* own = &self.obstacles[index]
    cdef const Obstacle* other
    cdef Gap gap
    cdef int i
    for i in range(self.count if self.count <= MOST_JOINED else 0):
        other = &self.obstacles[i]
        if (
            extents_meet(&other.extent, &near) and i != index and other.moves <= own.moves
            and (other.covers or (other.one_way and own.one_way))
        ):
            gap_to_point(&other.piece, x, y, &gap)
            if gap.distance < room:
                return True
    return False


cdef bint hides(
    Scenery self, int index, double x, double y, double normal_x, double normal_y
) noexcept nogil:
    # A side is open right up to an inner corner. A corner is hidden by whatever stands out.
    cdef const Piece* piece = &self.obstacles[index].piece
    cdef int side = side_facing(piece, normal_x, normal_y), end = after(piece, side)
    cdef double facing = piece.normal_x[side] * normal_x + piece.normal_y[side] * normal_y
    if piece.count == 1 or facing < 1 - 1e-9:
        return self.overshadows(index, x, y, normal_x, normal_y)
    # From a little further in along the side, or the look could pass over a slanted seam.
    cdef double inward = way_along(piece, side, piece.x[end], piece.y[end]) / 2
    cdef double most = PROBE * (50 if piece.seams >> side & 1 else 4)
    inward = min(max(inward - way_along(piece, side, x, y), -most), most)
    x, y = x - normal_y * inward, y + normal_x * inward
    return is_near(self, index, x + normal_x * PROBE, y + normal_y * PROBE, PROBE * 1e-3)


cdef void wall_piece(const Setting* setting, Extent near, int wall, Piece* out) noexcept nogil:
    cdef double size = (near.right - near.left) + (near.bottom - near.top)
    cdef double half = 2 * (max(depth_in_wall(setting, near, wall), 0) + size)
    cdef double x = (near.left + near.right) / 2, y = (near.top + near.bottom) / 2
    cdef Extent box = grown(Extent(x, y, x, y), half)
    if wall == LEFT:
        box.left, box.right = setting.low[0] - 2 * half, setting.low[0]
    elif wall == RIGHT:
        box.left, box.right = setting.high[0], setting.high[0] + 2 * half
    elif wall == TOP:
        box.top, box.bottom = setting.low[1] - 2 * half, setting.low[1]
    else:
        box.top, box.bottom = setting.high[1], setting.high[1] + 2 * half
    make_box(Pose(0, 0, 1, 0), 0, 0, out)
    out.x[:4] = [box.left, box.right, box.right, box.left]
    out.y[:4] = [box.top, box.top, box.bottom, box.bottom]
