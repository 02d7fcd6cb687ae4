cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.platform_tracker cimport Platform, PlatformTracker
from glengine._ext.physics.pusher cimport Movable, Pusher
from glengine._ext.vec2 cimport Pair


cdef struct Rider:
    # An entry in the order of carrying.
    int level
    double lead  # how far it is along its own move
    Movable* movable


cdef struct Link:
    # One end of a joint.
    uint64_t id, other


cdef struct Carry:
    # How far its floor has taken a character in a tick.
    Pair move
    uint32_t tick_start  # the tracker's, in that tick


@cython.final
cdef class Carrier:
    # Moves what rests on something that has moved.
    cdef Pusher pusher
    cdef PlatformTracker tracker
    cdef Joints joints
    cdef Rider* riders
    cdef int count
    cdef int searched  # how many of them have had their own riders listed
    cdef int carried   # how many the last `carry` moved, which are still there, the lowest first
    cdef Link* links  # in order. They are listed when a pass first needs them
    cdef Py_ssize_t link_count
    cdef uint64_t linked_at  # the pusher's version at that time
    cdef Carry* carries  # by slot
    cdef Py_ssize_t carry_count
    cdef Scratch rider_memory, link_memory, carry_memory

    # Lists the bodies of those kinds that rested on a platform before its move.
    cdef int add_riders_of(self, const Platform* platform, int kinds) except -1
    # Lists those that rested on what has been pushed in this pass.
    cdef int add_riders_of_pushed(self) except -1
    # Whether any character's floor has moved from under it, or is a conveyor belt.
    cdef bint has_left_behind(self) except -1
    # Lists those characters.
    cdef int add_left_behind(self) except -1
    # Counts a character as having gone as far as its floor has.
    cdef int set_foot(self, const Movable* character) except -1
    # Moves the listed ones and all that rests on them, and empties the list.
    cdef int carry(self) except -1


cdef inline Pair carry_of(Carrier carrier, uint32_t slot) noexcept nogil:
    # How far the character in a slot has been carried in this tick.
    if slot >= carrier.carry_count:
        return Pair(0, 0)
    if carrier.carries[slot].tick_start == carrier.tracker.tick_start:
        return carrier.carries[slot].move
    return Pair(0, 0)
