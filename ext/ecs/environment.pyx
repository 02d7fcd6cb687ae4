"""What entities move in: the tick's length, gravity, the bounds and solid tiles."""

cimport cython

from glengine._ext.collision.tile_grid cimport TileGrid, Tiles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.rect cimport Rect


@cython.final
cdef class Environment:
    def __cinit__(self, double dt):
        self.env.dt = dt
        self.grids = ()
        self.layers = Scratch()

    def set_dt(self, double dt, double nominal_step):
        self.env.dt, self.env.nominal_step = dt, nominal_step

    def set_gravity(self, double x, double y):
        self.env.gravity = [x, y]

    def set_bounds(self, Rect bounds):
        self.env.bounded = bounds is not None
        if bounds is not None:
            self.env.low = [bounds.x, bounds.y]
            self.env.high = [bounds.x + bounds.width, bounds.y + bounds.height]

    cdef list pin(self, EnvState* out):
        cdef tuple grids = self.grids
        cdef list pinned = [grids]
        cdef Tiles* layers = <Tiles*>self.layers.reserve(len(grids) * sizeof(Tiles))
        cdef TileGrid grid
        cdef int i
        for i in range(len(grids)):
            grid = <TileGrid?>grids[i]
            layers[i] = grid.tiles
            pinned.append(grid.solid)
        out[0] = self.env
        out.layers, out.layer_count = layers, len(grids)
        return pinned
