"""Finds the pairs that each collision handler has yet to hear of, and calls it with them."""

cimport cython
from libc.stdlib cimport qsort

from glengine._ext.collision.pairs cimport Hit, PairList
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.environment cimport ENTITY, TILE
from glengine._ext.ecs.store cimport Store
from glengine._ext.vec2 cimport new_vec2
from glengine._ext.world.records cimport RecordMaker

from glengine.world.collisions import Contact, resolve

cdef RecordMaker contact_maker = RecordMaker(Contact)


cdef struct Call:
    Hit hit
    float time  # by which calls are made, and then by their number
    int handler, kind
    Py_ssize_t number


cdef int compare_calls(const void* first, const void* second) noexcept nogil:
    cdef const Call* a = <const Call*>first
    cdef const Call* b = <const Call*>second
    return 1 if a.time > b.time or (a.time == b.time and a.number > b.number) else -1


@cython.final
cdef class HandlerRunner:
    cdef Store store
    cdef object overlaps
    cdef Scratch memory  # None while it is in use

    def __cinit__(self, Store store not None, overlaps):
        self.store, self.overlaps = store, overlaps

    def run(self, tuple handlers not None, PairList solved not None, tuple layers not None):
        """All pairs are found before any handler runs, and a bullet hits what it reached first.

        `solved` has the contacts that the solver found in this tick.
        """
        cdef Scratch memory = Scratch() if self.memory is None else self.memory
        cdef PairList found = <PairList?>self.overlaps.found
        cdef Py_ssize_t i, count = 0
        cdef Store store = self.store
        cdef Call* calls = NULL
        cdef bint separation
        cdef int number, kind
        cdef const Hit* hit
        self.memory = None
        for number in range(len(handlers)):
            first, second, kind, separation, _, tracker = <tuple?>handlers[number][:]
            firsts, seconds = store.tables_of(first), store.tables_of(second)
            if kind == ENTITY:
                self.overlaps.entities(firsts, seconds, True)
            else:
                self.overlaps.tiles_or_walls(firsts, kind == TILE, True)
            tracker.update(store, found, solved, firsts, seconds)
            calls = <Call*>memory.reserve((count + found.count) * sizeof(Call))
            for i in range(found.count):
                hit = &found.hits[i]
                calls[count] = Call(hit[0], -1 if separation else hit.time, number, kind, count)
                count += 1
        if count > 1:
            qsort(calls, count, sizeof(Call), compare_calls)
        for i in range(count):
            hit, kind = &calls[i].hit, calls[i].kind
            first = store.entity(hit.first_id)
            if kind == ENTITY:
                second = store.entity(hit.second_id)
            else:
                second = resolve(store, layers, kind, hit.second_id)
            if first is not None and second is not None:
                handlers[calls[i].handler].call(first, second, contact_maker.make(
                    new_vec2(hit.touch.x, hit.touch.y),
                    new_vec2(hit.touch.normal_x, hit.touch.normal_y), hit.touch.depth, hit.impulse,
                ))
        self.memory = memory
