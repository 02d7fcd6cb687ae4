cimport cython

from glengine._ext.collider cimport Collider, Touch, reach_x, reach_y
from glengine._ext.memory cimport Scratch
from glengine._ext.tile_grid cimport Tiles

cdef enum:
    LEFT, RIGHT, TOP, BOTTOM


cdef struct Setting:
    # What entities move in.
    double dt
    double[2] gravity
    bint walled
    double[2] low, high  # the corners of the bounds
    const Tiles* layers
    int layer_count


@cython.final
cdef class Arena:
    cdef Setting setting
    cdef public tuple grids
    cdef Scratch layers

    # A copy of the setting for loops without the GIL, and what must stay alive meanwhile.
    cdef list pin(self, Setting* out)


cdef inline bint hit_wall(
    const Setting* setting, const Collider* c, int wall, double skin, Touch* touch
) noexcept nogil:
    # A wall fills the whole outside of its side, so no speed gets a body through it.
    cdef double x = 0, y = 0, depth
    if wall == LEFT:
        x, depth = -1, setting.low[0] - (c.x - reach_x(c))
    elif wall == RIGHT:
        x, depth = 1, c.x + reach_x(c) - setting.high[0]
    elif wall == TOP:
        y, depth = -1, setting.low[1] - (c.y - reach_y(c))
    else:
        y, depth = 1, c.y + reach_y(c) - setting.high[1]
    if not depth > -skin:
        return False
    touch.normal_x, touch.normal_y, touch.depth = x, y, depth
    touch.x = c.x if x == 0 else setting.low[0] if x < 0 else setting.high[0]
    touch.y = c.y if y == 0 else setting.low[1] if y < 0 else setting.high[1]
    return True


cdef inline void confine(double* at, double reach, double low, double high) noexcept nogil:
    # Keeps one coordinate of a shape inside. What cannot fit is centred.
    if high - low < 2 * reach:
        at[0] = (low + high) / 2
    elif at[0] < low + reach:
        at[0] = low + reach
    elif at[0] > high - reach:
        at[0] = high - reach
