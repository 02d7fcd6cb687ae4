"""What is in a character's way.

A cast counts only what it would sink into, so a character rests exactly on a surface, slides
along it without catching, and fits a gap of exactly its size.
"""

cimport cython

from glengine._ext.collision.collider cimport (
    Collider,
    PieceWalk,
    all_pieces,
    load_collider,
    next_piece,
    touch_of,
)
from glengine._ext.collision.manifold cimport Manifold, least_separation, manifold_of
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.seams cimport Obstacle, Scenery, faces_up
from glengine._ext.collision.sweep cimport cast
from glengine._ext.ecs.columns cimport BODY, DYNAMIC, ONE_WAY, VELOCITY, code, flag, reals
from glengine._ext.ecs.store cimport Store
from glengine._ext.geometry.convex cimport (
    Extent,
    Gap,
    Piece,
    extent_of,
    gap_between,
    grown,
    height_over,
    shift,
    swept,
)

cdef double GRAZE = 1e-4  # pixels that a character may sink into something without meeting it
cdef double SUNK = 0.01   # deeper than this is an overlap
cdef double GIVE = 0.5    # how far a dynamic body that leans on it may be in it


cdef int gather(Feeler self, const Piece* piece, double x, double y) except -1 nogil:
    cdef Extent near = grown(extent_of(piece), 0.1)
    cdef Neighbour other
    cdef Collider shape
    cdef int i
    self.scenery.count = 0
    for i in range(self.neighbour_count):
        other = self.neighbours[i]
        if not (self.carried and id_at(self.store, other.columns, other.row) == self.floor):
            load_collider(other.columns, other.row, &shape)
            self.scenery.add_entity(
                &shape, swept(near, x, y), id_at(self.store, other.columns, other.row), i,
                flag(&other.columns[ONE_WAY], other.row) and not is_dynamic(other), False,
            )
    if self.tiled:
        self.scenery.add_tiles(&self.setting, near, x, y)
    if self.walled:
        self.scenery.add_walls(&self.setting, swept(near, x, y))
    return 0


cdef inline bint is_dynamic(Neighbour other) noexcept nogil:
    return code(&other.columns[BODY], other.row) == DYNAMIC


cdef void describe(Feeler self, int index, const Manifold* manifold, Bump* bump) noexcept nogil:
    cdef const Obstacle* obstacle = &self.scenery.obstacles[index]
    cdef const Piece* piece = &obstacle.piece
    cdef double x, y
    cdef int side
    bump.touch, bump.face_x, bump.face_y = touch_of(manifold), manifold.normal_x, manifold.normal_y
    bump.owner, bump.kind, bump.tag = obstacle.owner, obstacle.kind, obstacle.tag
    for side in range(piece.count if manifold.count == 1 and piece.radius == 0 else 0):
        x, y = piece.normal_x[side], piece.normal_y[side]
        if (
            (x - bump.face_x) * self.up_x + (y - bump.face_y) * self.up_y > 0
            and height_over(piece, side, manifold.x[0], manifold.y[0]) > -GRAZE
            and not self.scenery.overshadows(index, manifold.x[0], manifold.y[0], x, y)
        ):
            bump.face_x, bump.face_y = x, y


cdef bint is_in(const Piece* obstacle, const Piece* piece, double depth) noexcept nogil:
    cdef Gap gap
    gap_between(obstacle, piece, &gap)
    return gap.distance < -depth


cdef bint try_obstacle(
    Feeler self, int index, const Piece* piece, double x, double y, Bump* bump
) noexcept nogil:
    cdef const Obstacle* obstacle = &self.scenery.obstacles[index]
    cdef Manifold manifold
    cdef Piece there
    cdef double time
    cdef Gap gap
    if obstacle.buried or (obstacle.one_way and self.drops):
        return False
    if not (cast(&obstacle.piece, piece, x, y, GRAZE, &time, &gap) and time < bump.time):
        return False
    if obstacle.one_way and not faces_up(obstacle, gap.normal_x, gap.normal_y):
        return False
    if (obstacle.one_way or self.escaping) and is_in(&obstacle.piece, piece, SUNK):
        return False
    shift(piece, x * time, y * time, &there)
    gap.distance = 0
    manifold_of(&obstacle.piece, &there, &gap, SUNK, &manifold)
    if not self.scenery.is_open(index, &manifold):
        return False
    describe(self, index, &manifold, bump)
    bump.time = time
    return True


cdef bint must_leave(Feeler self, const Obstacle* obstacle, const Manifold* m) noexcept nogil:
    cdef double depth = -least_separation(m), rise = SUNK
    cdef const double* velocity
    cdef Neighbour other
    if obstacle.tag < 0:
        return not obstacle.one_way
    other = self.neighbours[obstacle.tag]
    if is_dynamic(other):
        return depth > GIVE or m.normal_x * self.up_x + m.normal_y * self.up_y > 0.5
    if not obstacle.one_way:
        return True
    # A one-way platform lifts it only if it has just come up from under its feet.
    velocity = reals(&other.columns[VELOCITY], other.row)
    rise += max(velocity[0] * m.normal_x + velocity[1] * m.normal_y, 0) * self.setting.dt
    return (
        not self.drops and faces_up(obstacle, m.normal_x, m.normal_y)
        and (depth <= rise or obstacle.owner == self.floor)
    )


@cython.final
cdef class Feeler:
    def __cinit__(self, Store store not None):
        self.store, self.scenery = store, Scenery()

    cdef int first_bump(self, double x, double y, Bump* bump) except -1 nogil:
        cdef PieceWalk walk = all_pieces(&self.shape)
        cdef bint found = False
        cdef Obstacle* obstacle
        cdef Piece piece
        cdef int i
        bump.time = 2
        while (x != 0 or y != 0) and next_piece(&walk, &piece):
            gather(self, &piece, x, y)
            for i in range(self.scenery.count):  # what it is inside cannot stand in for another
                obstacle = &self.scenery.obstacles[i]
                if obstacle.tag >= 0 and is_in(&obstacle.piece, &piece, SUNK):
                    obstacle.covers = False
            for i in range(self.scenery.count):
                found |= try_obstacle(self, i, &piece, x, y, bump)
        bump.time = min(bump.time, 1)
        return found

    cdef int deepest_overlap(self, Bump* bump) except -1 nogil:
        cdef PieceWalk walk = all_pieces(&self.shape)
        cdef const Obstacle* obstacle
        cdef double deepest = GRAZE / 2
        cdef Manifold manifold
        cdef Piece piece
        cdef Gap gap
        cdef int i
        while next_piece(&walk, &piece):
            gather(self, &piece, 0, 0)
            for i in range(self.scenery.count):
                obstacle = &self.scenery.obstacles[i]
                gap_between(&obstacle.piece, &piece, &gap)
                if (
                    not obstacle.buried
                    and manifold_of(&obstacle.piece, &piece, &gap, -GRAZE / 2, &manifold)
                    and self.scenery.expose(i, &piece, 0, &manifold)
                    and -least_separation(&manifold) > deepest
                    and must_leave(self, obstacle, &manifold)
                ):
                    deepest = -least_separation(&manifold)
                    describe(self, i, &manifold, bump)
        return deepest > GRAZE / 2
