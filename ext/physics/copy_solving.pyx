"""Keeps copies of a game apart in the stages that a solver runs only if some contact needs them.

Such a stage moves every body a little, so a copy that does not need it must not get it.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport copy_of
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_set cimport BodySet, mark_of
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.restitution cimport resolve_impacts


cdef inline uint32_t copy_of_contact(const Body* bodies, const Contact* c) noexcept nogil:
    return copy_of(bodies[c.b].columns, bodies[c.b].row)


cdef int sort_by_copy(
    BodySet body_set, Contact* contacts, Py_ssize_t count, Scratch memory
) except -1 nogil:
    cdef size_t size = count * sizeof(Contact)
    cdef Contact* unsorted = <Contact*>memory.reserve(size + 4 * body_set.copy_limit)
    cdef uint32_t* starts = <uint32_t*>memset(unsorted + count, 0, 4 * body_set.copy_limit)
    cdef uint32_t copy, total = 0
    cdef Py_ssize_t i
    memcpy(unsorted, contacts, size)
    for i in range(count):
        starts[copy_of_contact(body_set.bodies, &unsorted[i])] += 1
    for copy in range(body_set.copy_limit):
        total, starts[copy] = total + starts[copy], total
    for i in range(count):
        copy = copy_of_contact(body_set.bodies, &unsorted[i])
        contacts[starts[copy]] = unsorted[i]
        starts[copy] += 1
    return 0


cdef int resolve_impacts_by_copy(
    BodySet body_set, Contact* contacts, Py_ssize_t count, Scratch memory
) except -1 nogil:
    cdef Py_ssize_t first = 0, i
    cdef bint bouncy = False
    body_set.clear_copy_marks()
    sort_by_copy(body_set, contacts, count, memory)
    for i in range(1, count + 1):
        bouncy |= contacts[i - 1].restitution > 0
        if i == count or mark_of(body_set, contacts[i].b) != mark_of(body_set, contacts[first].b):
            if bouncy:
                resolve_impacts(
                    body_set.bodies, contacts + first, i - first, body_set.env.dt, memory
                )
            first, bouncy = i, False
    return 0


cdef void undo_unmarked(
    BodySet body_set, const int* owners, int count, BodyState* states, const BodyState* before
) noexcept nogil:
    cdef int i
    for i in range(1, count):
        if owners[i] < body_set.awake and not mark_of(body_set, owners[i])[0]:
            states[i] = BodyState(0, 0, 0, 0, 0, 0, 0, 0) if before == NULL else before[i]
