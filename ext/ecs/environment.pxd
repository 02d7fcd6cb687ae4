cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Collider, Touch, local_aabb
from glengine._ext.collision.tile_grid cimport TileIterator, Tiles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.convex cimport AABB, translated

cdef enum:
    # The walls, which are the sides of the bounds.
    LEFT, RIGHT, TOP, BOTTOM

cdef enum:
    # What an id stands for. A wall's is its number, and a tile's is from `tile_id`.
    ENTITY, TILE, WALL


cdef struct EnvState:
    # What entities move in.
    double dt
    double nominal_step  # a sub-step at a time scale of 1, which sets how stiff things are
    double[2] gravity
    bint bounded
    bint exact_joints  # a tree of joints that comes apart is solved all at once
    double[2] low, high  # the corners of the bounds
    const Tiles* layers
    int layer_count


@cython.final
cdef class Environment:
    # Owns a world's EnvState.
    cdef EnvState env
    cdef readonly tuple tile_layers   # all that the world collides with
    cdef readonly tuple solid_layers  # those that had solid tiles at the last `place_tiles`
    cdef tuple grids                  # theirs
    cdef Scratch layers

    # Finds out where the tile layers are now, and which of them have solid tiles. Returns those.
    cpdef tuple place_tiles(self)
    # A copy of the state, which holds until Python code next runs.
    cdef int load(self, EnvState* out) except -1
    # A copy of the state for loops without the GIL, and what must stay alive meanwhile.
    cdef list pin(self, EnvState* out)


cdef inline uint64_t tile_id(int layer, const TileIterator* walk) noexcept nogil:
    # The id of an iterator's current tile: its layer and its cell.
    return <uint64_t>layer << 32 | <uint64_t>(walk.row * walk.tiles.columns + walk.column)


cdef inline double depth_in_wall(const EnvState* env, AABB aabb, int wall) noexcept nogil:
    # A wall fills the whole outside of its side, so no speed gets a body through it.
    if wall == LEFT:
        return env.low[0] - aabb.left
    if wall == RIGHT:
        return aabb.right - env.high[0]
    return env.low[1] - aabb.top if wall == TOP else aabb.bottom - env.high[1]


cdef inline bint hit_wall(
    const EnvState* env, const Collider* c, int wall, double skin, Touch* touch
) noexcept nogil:
    # Whether a shape is within `skin` of a wall, and if so how they touch.
    cdef double x = (wall == RIGHT) - (wall == LEFT), y = (wall == BOTTOM) - (wall == TOP)
    cdef double depth = depth_in_wall(env, translated(local_aabb(c), c.x, c.y), wall)
    if not depth > -skin:
        return False
    touch.normal_x, touch.normal_y, touch.depth = x, y, depth
    touch.x = c.x if x == 0 else env.low[0] if x < 0 else env.high[0]
    touch.y = c.y if y == 0 else env.low[1] if y < 0 else env.high[1]
    return True


cdef inline void clamp_or_centre(double* at, double low, double high) noexcept nogil:
    # Keeps one coordinate in a range. If there is no room, it is centred.
    at[0] = (low + high) / 2 if high < low else min(max(at[0], low), high)


cdef inline void keep_inside(const EnvState* env, const Collider* c, double* at) noexcept nogil:
    # Moves `at`, the position of a shape, so that all of it is within the bounds.
    cdef AABB local = local_aabb(c)
    clamp_or_centre(at, env.low[0] - local.left, env.high[0] - local.right)
    clamp_or_centre(at + 1, env.low[1] - local.top, env.high[1] - local.bottom)
