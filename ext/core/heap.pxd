from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Scratch


cdef struct Item:
    # A grid cell and its priority.
    uint64_t key
    int cell


cdef struct Heap:
    # A binary heap of cells, lowest key first. It counts from 1.
    Item* items
    Py_ssize_t count


cdef inline int push(Heap* heap, Scratch memory, uint64_t key, int cell) except -1 nogil:
    # Adds a cell. The heap's items are in `memory`, which grows.
    cdef Py_ssize_t at = heap.count + 1
    if (at + 2) * sizeof(Item) > memory.capacity or heap.items == NULL:
        heap.items = <Item*>memory.reserve((at + 2) * sizeof(Item))
    cdef Item* items = heap.items
    heap.count = at
    while at > 1 and items[at >> 1].key > key:
        items[at] = items[at >> 1]
        at >>= 1
    items[at].key, items[at].cell = key, cell
    return 0


cdef inline uint64_t key_of(double cost) noexcept nogil:
    # Doubles that are not negative sort as their bits do.
    cdef uint64_t key
    memcpy(&key, &cost, 8)
    return key


cdef inline int pop(Heap* heap) noexcept nogil:
    # Sinks the hole to a leaf and then raises the last item, which takes fewer unsure branches.
    cdef Item* items = heap.items
    cdef int cell = items[1].cell
    cdef Item last = items[heap.count]
    cdef Py_ssize_t at = 1, child, count = heap.count - 1
    heap.count = count
    while 2 * at <= count:
        child = 2 * at + (items[2 * at + 1].key < items[2 * at].key)
        child = min(child, count)
        items[at] = items[child]
        at = child
    while at > 1 and items[at >> 1].key > last.key:
        items[at] = items[at >> 1]
        at >>= 1
    items[at] = last
    return cell
