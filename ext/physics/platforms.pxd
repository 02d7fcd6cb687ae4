cimport cython

from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.store cimport Store
from glengine._ext.physics.carrying cimport Carrier
from glengine._ext.physics.character_fields cimport CharacterFields
from glengine._ext.physics.platform_tracker cimport Platform, PlatformTracker
from glengine._ext.physics.pusher cimport Pusher
from glengine._ext.physics.solver cimport Solver
from glengine._ext.physics.yielding cimport Yielding


cdef struct Overlapped:
    # A character that could not get out of something by itself.
    Column* columns
    Py_ssize_t row
    bint buried, blocked  # as in CharacterState


@cython.final
cdef class Platforms:
    # The passes of a tick that move characters and bodies outside the solver.
    cdef Store store
    cdef Solver solver
    cdef CharacterFields fields
    cdef readonly PlatformTracker tracker
    cdef Pusher pusher
    cdef Carrier carrier
    cdef Yielding yielding
    cdef readonly list crushed  # the ids of the characters that the game has yet to be told of

    # Carries what rests on characters that have walked, and frees those that are stuck.
    cdef int after_characters(
        self, const Platform* walkers, int walker_count, const Overlapped* stuck, int stuck_count
    ) except -1
