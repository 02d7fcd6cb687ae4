cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, Touch
from glengine._ext.collision.seams cimport Obstacles
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store


cdef struct Neighbour:
    # The row of a solid entity near the character.
    Column* columns
    Py_ssize_t row


cdef struct CastHit:
    # What a cast hit, or what the character overlaps.
    double time  # as a part of the move
    Touch touch  # from the thing to the character
    double face_x, face_y  # the normal of the thing's open side there that faces up the most
    uint64_t owner
    int kind
    int user_index  # the thing's place among the neighbours, or -1


@cython.final
cdef class CharacterCaster:
    # Tells one character what is in its way. The fields are set for each in turn.
    cdef Store store
    cdef EnvState env
    cdef Obstacles obstacles
    cdef Collider shape
    cdef Neighbour* neighbours
    cdef int neighbour_count
    cdef bint tiled, bounded  # tiles and the bounds stop it
    cdef bint drops           # through one-way platforms
    cdef double up_x, up_y
    cdef uint64_t floor      # the entity that it stood on
    cdef bint carried        # by that entity, which is then no obstacle
    cdef bint escaping       # from an overlap, so nothing that it is already in is an obstacle

    # The first thing in the way of a move.
    cdef int first_hit(self, double x, double y, CastHit* hit) except -1 nogil
    # The deepest overlap that it should get out of.
    cdef int deepest_overlap(self, CastHit* hit) except -1 nogil
