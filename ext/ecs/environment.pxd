cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, Touch, exact_reach
from glengine._ext.collision.tile_grid cimport Tiles, TileWalk
from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.convex cimport Extent, moved

cdef enum:
    LEFT, RIGHT, TOP, BOTTOM

cdef enum:
    # What an id stands for. A wall's is its number, and a tile's is from `tile_id`.
    ENTITY, TILE, WALL


cdef struct Setting:
    # What entities move in.
    double dt
    double usual_step  # a sub-step at a time scale of 1, which sets how stiff things are
    double[2] gravity
    bint walled
    double[2] low, high  # the corners of the bounds
    const Tiles* layers
    int layer_count


@cython.final
cdef class Environment:
    cdef Setting setting
    cdef public tuple grids
    cdef Scratch layers

    # A copy of the setting for loops without the GIL, and what must stay alive meanwhile.
    cdef list pin(self, Setting* out)


cdef inline uint64_t tile_id(int layer, const TileWalk* walk) noexcept nogil:
    return <uint64_t>layer << 32 | <uint64_t>(walk.row * walk.tiles.columns + walk.column)


cdef inline double depth_in_wall(const Setting* setting, Extent extent, int wall) noexcept nogil:
    # A wall fills the whole outside of its side, so no speed gets a body through it.
    if wall == LEFT:
        return setting.low[0] - extent.left
    if wall == RIGHT:
        return extent.right - setting.high[0]
    return setting.low[1] - extent.top if wall == TOP else extent.bottom - setting.high[1]


cdef inline bint hit_wall(
    const Setting* setting, const Collider* c, int wall, double skin, Touch* touch
) noexcept nogil:
    cdef double x = (wall == RIGHT) - (wall == LEFT), y = (wall == BOTTOM) - (wall == TOP)
    cdef double depth = depth_in_wall(setting, moved(exact_reach(c), c.x, c.y), wall)
    if not depth > -skin:
        return False
    touch.normal_x, touch.normal_y, touch.depth = x, y, depth
    touch.x = c.x if x == 0 else setting.low[0] if x < 0 else setting.high[0]
    touch.y = c.y if y == 0 else setting.low[1] if y < 0 else setting.high[1]
    return True


cdef inline void confine(double* at, double low, double high) noexcept nogil:
    # Keeps one coordinate in a range. If there is no room, it is centred.
    at[0] = (low + high) / 2 if high < low else min(max(at[0], low), high)


cdef inline void keep_inside(const Setting* setting, const Collider* c, double* at) noexcept nogil:
    # Moves `at`, the position of a shape, so that all of it is within the bounds.
    cdef Extent reach = exact_reach(c)
    confine(at, setting.low[0] - reach.left, setting.high[0] - reach.right)
    confine(at + 1, setting.low[1] - reach.top, setting.high[1] - reach.bottom)
