cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, Touch
from glengine._ext.collision.seams cimport Obstacles
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.geometry.convex cimport Convex, make_circle

cdef enum:
    MAX_SLIDES = 6  # surfaces that one move can slide along
    NO_LAYER = -1


cdef struct Neighbour:
    # The row of a solid entity near the shape.
    Column* columns
    Py_ssize_t row
    bint ignored
    bint pushed  # for the caller's own use


cdef struct CastHit:
    # What a cast hit, or what the shape overlaps.
    double time  # as a part of the move
    Touch touch  # from the thing to the shape
    double face_x, face_y  # the normal of the thing's open side there that faces up the most
    uint64_t owner
    int kind
    int user_index  # the thing's place among the neighbours, or -1
    bint one_way


@cython.final
cdef class ShapeCaster:
    # Tells one character or body what is in its way. The fields are set for each in turn.
    cdef Store store
    cdef EnvState env
    cdef Obstacles obstacles
    cdef Collider shape
    cdef Neighbour* neighbours
    cdef int neighbour_count
    cdef int first_layer, stop_layer, skipped_layer  # the tile layers that stop it
    cdef uint64_t moved_layers  # as in PlatformTracker
    cdef bint bounded    # the bounds stop it
    cdef bint drops      # through one-way platforms
    cdef bint soft       # it is a dynamic body, which rests a little way inside things
    cdef double up_x, up_y
    cdef uint64_t floor  # the entity that it stood on
    cdef bint escaping   # from an overlap, so nothing that it is already in is an obstacle
    cdef double fixed_depth  # from `deepest_overlap`: how far it is in tiles and fixed bodies
    cdef Py_ssize_t part_pairs  # from `first_hit`: its parts that it tried against an entity's

    # Takes the shape of an entity, and which tiles and walls stop it. Returns whether it is solid.
    cdef bint load(self, const Column* columns, Py_ssize_t row) noexcept nogil
    # Fills `obstacles` with what a part of the shape may meet as it moves by (x, y).
    cdef int gather(self, const Convex* convex, double x, double y) except -1 nogil
    # The first thing in the way of a move.
    cdef int first_hit(self, double x, double y, CastHit* hit) except -1 nogil
    # Moves the shape as far as it can go. Returns whether it hit something.
    cdef int move(self, double x, double y, CastHit* hit) except -1 nogil
    # The same, and then along what it hit.
    cdef int slide(self, double x, double y) except -1 nogil
    # The deepest overlap that it should get out of.
    cdef int deepest_overlap(self, CastHit* hit) except -1 nogil


cdef inline bint deflect(const CastHit* hit, double* move, double* last_normal) noexcept nogil:
    # Turns a move into what is left of it along the surface. False if it is in a corner.
    cdef double x = hit.touch.normal_x, y = hit.touch.normal_y, into = move[0] * x + move[1] * y
    move[0], move[1] = (move[0] - x * into) * (1 - hit.time), (move[1] - y * into) * (1 - hit.time)
    if move[0] * last_normal[0] + move[1] * last_normal[1] < 0 and hit.time == 0:
        return False
    last_normal[0], last_normal[1] = x, y
    return True


cdef inline void make_core(const Collider* shape, Convex* out) noexcept nogil:
    # The circle deep inside a body that never enters a wall, as `core_of` in body.pxd.
    cdef const Compound* compound = shape.compound
    if compound == NULL:
        make_circle(
            shape.x, shape.y, (min(shape.half_width, shape.half_height) + shape.radius) / 2, out
        )
    else:
        make_circle(
            shape.x + (compound.inner_x * shape.cosine - compound.inner_y * shape.sine),
            shape.y + (compound.inner_x * shape.sine + compound.inner_y * shape.cosine),
            compound.inner_radius / 2, out,
        )
