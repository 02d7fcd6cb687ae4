cimport cython
from libc.stdint cimport int64_t, uint32_t

from glengine._ext.collision.broad_phase cimport BroadPhase, FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.copy_passives cimport CopyPassives


cdef struct PassiveEntry:
    uint32_t slot      # or DEAD, for one that has left while it is in the grid
    uint32_t added_at  # a value of `PassiveSet.tick`


@cython.final
cdef class PassiveSet:
    # The boxes of the bodies that the solver does not move, by their slots.
    cdef Store store
    cdef PassiveEntry* entries
    cdef FloatAABB* boxes  # of the entries
    cdef uint32_t* places  # of each slot's entry
    cdef int count, length  # of bodies, and of entries
    cdef int gridded        # leading entries that `grid` holds
    cdef int added          # in this tick
    cdef uint32_t tick
    cdef int64_t debt       # entries that searches have read for want of a new grid
    cdef readonly int64_t searched  # boxes that searches have read or put in a grid, in all
    # What the last search found: for box `i`, the slots from `starts[i]` up to `starts[i + 1]`.
    cdef uint32_t* found
    cdef uint32_t* starts
    cdef BroadPhase grid, broad
    cdef CopyPassives copies  # the rest of this set is of the shared bodies alone
    cdef Scratch entry_memory, box_memory, place_memory, found_memory, start_memory
    cdef Scratch sort_memory, order_memory, merged_memory, query_memory

    # Makes room for a body in each of the store's slots, and starts a tick.
    cdef int begin_tick(self, bint has_copies) except -1
    # Removes every body.
    cdef void clear(self) noexcept nogil
    # Adds a body that is not in it.
    cdef void add(self, uint32_t slot, FloatAABB box, uint32_t copy) noexcept nogil
    # Removes one that is. Only an entry after its own can move.
    cdef void remove(self, uint32_t slot) noexcept nogil
    # Sets `found` to the bodies that each box overlaps, in the order of `sort_slots`. `boxes` has
    # room for all the bodies' to follow. False if there was a crowd, and it was thinned.
    # `copies` has the copy number of each box, or is NULL in a world with none.
    cdef bint search(self, FloatAABB* boxes, int count, const uint32_t* copies) except -1 nogil
    # Room for those numbers.
    cdef uint32_t* reserve_copies(self, int count) except NULL nogil
    # Puts the slots of live entities in the order of their tables, and then of their rows.
    cdef int sort_slots(self, uint32_t* slots, Py_ssize_t count) except -1 nogil


cdef inline int listed_count(PassiveSet passives) noexcept nogil:
    # For `listed_slot`. Removing one moves only those after it.
    return passives.length + passives.copies.count


cdef inline uint32_t listed_slot(PassiveSet passives, int i) noexcept nogil:
    # Or DEAD.
    if i < passives.length:
        return passives.entries[i].slot
    return passives.copies.slots[i - passives.length]
