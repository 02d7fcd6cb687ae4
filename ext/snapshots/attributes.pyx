"""Goes through the ordinary attributes of every entity, and leaves only the odd ones to Python."""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from glengine._ext.core.memory cimport Block
from glengine._ext.ecs.store cimport Handle, Store


cdef extern from "Python.h":
    object PyObject_GenericGetDict(thing, void* context)


cdef inline dict attributes_of(entity):
    return <dict?>PyObject_GenericGetDict(entity, NULL)


cdef bint is_unchanged(copy, default, is_alike) except -1:
    if type(copy) is type(default) and type(copy) in (list, dict, set):
        if len(copy) != len(default) or not copy:
            return len(copy) == len(default)
    return is_alike(copy, default)


cdef bint is_among(value, tuple copies) noexcept:
    for copy in copies:
        if copy is value:
            return True
    return False


cdef tuple row_of(entity, list names, dict attributes):
    cdef tuple row = PyTuple_New(1 + 2 * len(names))
    cdef Py_ssize_t i
    for i in range(len(row)):
        item = entity if i == 0 else names[i // 2] if i % 2 else attributes.get(names[i // 2 - 1])
        Py_INCREF(item)
        PyTuple_SET_ITEM(row, i, item)
    return row


def collect(Store store not None, tuple always_saved, str copies_key, is_alike, bint keeps):
    """The state, the copies of defaults that are not state, what to go back to, and the odd ones.

    The state has (entity, name, value, ...) for each entity that has any, with the names sorted.
    With `keeps`, the third has the same with all of its attributes, and the fourth has (entity, its
    attributes, the names in the state) for each that has more than its state.
    """
    cdef list state = [], unchanged = [], formers = [], odd = [], names = []
    cdef dict attributes
    cdef tuple copies
    cdef set declared = None
    cls = None
    for entity in store.handles[:]:
        if entity is None:
            continue
        attributes = attributes_of(entity)
        if not attributes:
            continue
        if type(entity) is not cls:
            cls = type(entity)
            declared = <set?>cls._schema.attributes
        copies = <tuple?>attributes.get(copies_key, ()) if len(attributes) > 1 else ()
        if copies:  # comparing them runs Python
            attributes = attributes.copy()
        del names[:]
        for name, value in attributes.items():
            if name not in declared and type(value) not in always_saved:
                continue
            if is_among(value, copies) and is_unchanged(value, getattr(cls, name, None), is_alike):
                unchanged.append(value)
            else:
                names.append(name)
        if len(names) > 1:
            names.sort()
        if names:
            state.append(row_of(entity, names, attributes))
        if keeps and len(names) == len(attributes):
            formers.append(state[len(state) - 1])
        elif keeps:
            formers.append(row_of(entity, list(attributes), attributes))
            odd.append((entity, attributes.copy(), tuple(names)))
    return tuple(state), tuple(unchanged), formers, odd


cdef bint is_as_in(tuple row, dict attributes) except -1:
    cdef Py_ssize_t i
    if len(row) != 1 + 2 * len(attributes):
        return False
    for i in range(1, len(row), 2):
        if attributes.get(row[i], row) is not row[i + 1]:
            return False
    return True


@cython.boundscheck(True)
def go_back(Store store not None, list formers not None):
    """Restore what is simple. Returns (entity, former attributes) for the rest that differ."""
    cdef Block met = Block(len(store.handles))
    cdef dict attributes, former
    cdef list rest = []
    cdef Handle entity
    cdef Py_ssize_t i
    cdef tuple row
    for row in formers:
        entity = <Handle?>row[0]
        attributes = attributes_of(entity)
        if entity.slot < met.size:
            met.data[entity.slot] = True
        if is_as_in(row, attributes):
            continue
        former = {row[i]: row[i + 1] for i in range(1, len(row), 2)}
        if attributes.keys() == former.keys() and type(entity)._schema.attributes >= former.keys():
            attributes.update(former)
        else:
            rest.append((entity, former))
    for i in range(min(met.size, len(store.handles))):
        if not met.data[i] and store.handles[i] is not None and attributes_of(store.handles[i]):
            rest.append((store.handles[i], {}))
    return rest
