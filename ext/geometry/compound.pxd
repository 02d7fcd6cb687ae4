cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.geometry.aabb_tree cimport Node
from glengine._ext.geometry.convex cimport AABB, Convex


cdef struct Compound:
    # A shape other than a plain circle or box, as convex parts.
    Convex* parts
    Node* tree
    AABB aabb  # that of the tree's root, which would be a further miss in the cache
    int count
    double area
    double centre_x, centre_y              # of its mass
    double unit_inertia                    # its inertia about there, for a mass of 1
    double max_extent                      # of its furthest point from there
    double inner_x, inner_y, inner_radius  # a circle inside its thickest part
    uint64_t digest


@cython.final
cdef class CompoundShape:
    # Owns a compound, which never changes.
    cdef Compound compound
    cdef Block memory


# From parts whose normals need not be set.
cdef CompoundShape shape_of(const Convex* parts, int count)


cdef struct CompoundArray:
    # A library's compounds, for loops without the GIL.
    const Compound** items  # by number; NULL for 0 and for a free place
    Py_ssize_t count


@cython.final
cdef class Library:
    # The compounds that a world's shape columns name by number.
    cdef CompoundArray compounds
    cdef Scratch memory
    cdef list shapes, owners, free
    cdef dict numbers
    cdef Py_ssize_t kept  # how many were in use at the last `keep_only`

    # A shape's number, which it gets on its first use.
    cdef Py_ssize_t number_of(self, object shape) except -1
    # Whether it has grown enough for `keep_only` to be worth a pass over the columns.
    cdef bint needs_pruning(self) noexcept
    # Forgets the compounds whose byte in `used` is 0.
    cdef int keep_only(self, const char* used) except -1
