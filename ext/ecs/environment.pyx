"""What entities move in: the tick's length, gravity, the bounds and solid tiles."""

cimport cython

from glengine._ext.collision.tile_grid cimport TileGrid, Tiles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.rect cimport Rect


@cython.final
cdef class Environment:
    def __cinit__(self, double dt):
        self.setting.dt = dt
        self.grids = ()
        self.layers = Scratch()

    def set_dt(self, double dt, double usual_step):
        self.setting.dt, self.setting.usual_step = dt, usual_step

    def set_gravity(self, double x, double y):
        self.setting.gravity = [x, y]

    def set_bounds(self, Rect bounds):
        self.setting.walled = bounds is not None
        if bounds is not None:
            self.setting.low = [bounds.x, bounds.y]
            self.setting.high = [bounds.x + bounds.width, bounds.y + bounds.height]

    cdef list pin(self, Setting* out):
        cdef tuple grids = self.grids
        cdef list pinned = [grids]
        cdef Tiles* layers = <Tiles*>self.layers.reserve(len(grids) * sizeof(Tiles))
        cdef TileGrid grid
        cdef int i
        for i in range(len(grids)):
            grid = <TileGrid?>grids[i]
            layers[i] = grid.tiles
            pinned.append(grid.solid)
        out[0] = self.setting
        out.layers, out.layer_count = layers, len(grids)
        return pinned
