from glengine._ext.physics.platform_tracker cimport PlatformTracker
from glengine._ext.physics.pusher cimport Movable, Pusher
from glengine._ext.vec2 cimport Pair


# Moves a character or a body a tick's way out of the tiles and fixed bodies that it is in. Returns
# whether there is a way out, and then sets `direction`. One that a platform has squeezed never
# leaves through anything else.
cdef bint dig_out(
    Pusher pusher, PlatformTracker tracker, Movable* movable, bint is_jointed, Pair* direction
) except -1
