from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.contact cimport Contact


# Sorts the contacts by copy, and calls `resolve_impacts` for each copy that has a bouncy one.
cdef int resolve_impacts_by_copy(
    BodySet body_set, Contact* contacts, Py_ssize_t count, Scratch memory
) except -1 nogil
# For each solver index from 1 whose body's copy is not marked, takes `before`'s state, or zeros.
cdef void undo_unmarked(
    BodySet body_set, const int* owners, int count, BodyState* states, const BodyState* before
) noexcept nogil
