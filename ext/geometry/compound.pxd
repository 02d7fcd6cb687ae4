cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.geometry.aabb_tree cimport Node
from glengine._ext.geometry.convex cimport Piece


cdef struct Figure:
    # A shape other than a plain circle or box, as convex pieces.
    Piece* pieces
    Node* tree
    int count
    double area
    double centre_x, centre_y  # of its mass
    double gyration            # its inertia about there, for a mass of 1
    double reach               # of its furthest point from there
    double inner_x, inner_y, inner_radius  # a circle inside its thickest piece
    uint64_t digest


@cython.final
cdef class Mould:
    # Owns a figure, which never changes.
    cdef Figure figure
    cdef Block memory


cdef struct Shelf:
    const Figure** figures  # by number; NULL for 0 and for a free place
    Py_ssize_t count


@cython.final
cdef class Library:
    # The figures that a world's shape columns name by number.
    cdef Shelf shelf
    cdef Scratch memory
    cdef list shapes, moulds, free
    cdef dict numbers
    cdef Py_ssize_t kept  # how many were in use at the last `keep_only`

    cdef Py_ssize_t number_of(self, object shape) except -1
    cdef bint is_cluttered(self) noexcept
    # Forgets the figures whose byte in `used` is 0.
    cdef int keep_only(self, const char* used) except -1
