"""What entities move in: the tick's length, gravity, the bounds and solid tiles."""

cimport cython

from glengine._ext.collision.tile_grid cimport TileGrid, Tiles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Vec2


@cython.final
cdef class Environment:
    def __cinit__(self, double dt):
        self.env.dt = dt
        self.tile_layers = self.solid_layers = self.grids = ()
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

    def set_tile_layers(self, tuple layers not None):
        self.tile_layers, self.solid_layers, self.grids = layers, (), ()

    cpdef tuple place_tiles(self):
        """Find out where the tile layers are now, and return those that have solid tiles."""
        if not self.tile_layers:
            return ()
        cdef list layers = [], grids = []
        cdef TileGrid grid
        cdef Vec2 position
        for layer in self.tile_layers:
            data = layer._data
            if data.solid or data.one_way:
                grid, position = <TileGrid?>data.grid, <Vec2?>layer.position
                grid.tiles.x, grid.tiles.y = position.x, position.y
                layers.append(layer)
                grids.append(grid)
        self.solid_layers, self.grids = tuple(layers), tuple(grids)
        return self.solid_layers

    cdef int load(self, EnvState* out) except -1:
        cdef int i, count = len(self.grids)
        cdef Tiles* layers = <Tiles*>self.layers.reserve(count * sizeof(Tiles)) if count else NULL
        for i in range(count):
            layers[i] = (<TileGrid>self.grids[i]).tiles
        out[0] = self.env
        out.layers, out.layer_count = layers, count
        return 0

    cdef list pin(self, EnvState* out):
        cdef list pinned = [self.grids]
        cdef TileGrid grid
        for grid in self.grids:
            pinned.append(grid.solid)
        self.load(out)
        return pinned
