cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.collision.bvh cimport Bvh, BvhCursor, end_walk
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Slot, Store
from glengine._ext.ecs.table cimport Table


@cython.final
cdef class LeafMap:
    # By slot, the leaf that an entity last had in its table's tree.
    cdef uint32_t* leaves
    cdef Py_ssize_t count
    cdef Scratch memory


@cython.final
cdef class TableIndex:
    # The shapes of one class's own entities, in a tree whose items are their slots.
    cdef Store store
    cdef Table table
    cdef LeafMap map
    cdef Bvh tree
    cdef uint64_t version      # of the columns that the tree has, or 0 if it has none
    # For searches for pairs: the version at the last, and the longest move with its version and dt.
    cdef uint64_t searched_at, moves_at
    cdef double longest_move, moves_dt
    cdef Scratch copies        # of its positions and angles, while numpy can write to them
    cdef Py_ssize_t copied     # how many bytes of that are as the tree has them
    cdef readonly Py_ssize_t loaded  # how many boxes it has ever worked out

    # Brings the tree up to date with a version that `poll` has just given. It runs no Python.
    cdef int update(self, uint64_t now) except -1
    # Builds the tree afresh from the columns.
    cdef int sort(self) except -1 nogil


@cython.final
cdef class SpatialIndex:
    # A world's trees. One is made for a class when that is first searched.
    cdef Store store
    cdef LeafMap map
    cdef readonly dict by_class

    # That of a table, which may be out of date.
    cdef TableIndex of(self, Table table)


cdef inline Py_ssize_t row_at(TableIndex index, int leaf) noexcept nogil:
    # The row of a leaf's entity, or -1 if it has gone.
    cdef uint32_t slot = index.tree.items[leaf]
    cdef const Slot* place = &index.store.slots[slot]
    if <int>place.table != index.table.number or index.map.leaves[slot] != <uint32_t>leaf:
        return -1
    return place.row


cdef inline int end_search(TableIndex index, const BvhCursor* cursor) except -1 nogil:
    # Call it after each walk through the tree.
    return index.sort() if end_walk(index.tree, cursor) else 0
