"""What entities move in: the tick's length, gravity, the bounds and solid tiles."""

cimport cython

from glengine._ext.collision.tile_grid cimport TileGrid, Tiles
from glengine._ext.core.memory cimport Scratch
from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Vec2


@cython.final
cdef class Environment:
    def __cinit__(self, double dt):
        self.env.dt, self.env.exact_joints = dt, True
        self.tile_layers = self.solid_layers = self.grids = ()
        self.layers = Scratch()

    def set_dt(self, double dt, double nominal_step):
        self.env.dt, self.env.nominal_step = dt, nominal_step

    def set_gravity(self, double x, double y):
        self.env.gravity = [x, y]

    def set_exact_joints(self, bint exact):
        self.env.exact_joints = exact

    def set_bounds(self, Rect bounds):
        self.env.bounded = bounds is not None
        if bounds is not None:
            self.env.low = [bounds.x, bounds.y]
            self.env.high = [bounds.x + bounds.width, bounds.y + bounds.height]

    def set_tile_layers(self, tuple layers not None):
        self.tile_layers, self.solid_layers, self.grids = layers, (), ()

    cpdef tuple place_tiles(self):
        """Find out where the tile layers are now, and return those that have solid tiles."""
        cdef list layers = None, grids = None  # while they are the same as before
        cdef Py_ssize_t count = 0
        cdef TileGrid grid
        cdef Vec2 position
        cdef tuple known_layers = self.solid_layers, known_grids = self.grids
        for layer in self.tile_layers:
            data = layer._data
            if not (data.solid or data.one_way):
                continue
            grid, position = <TileGrid?>data.grid, <Vec2?>layer.position
            grid.tiles.x, grid.tiles.y = position.x, position.y
            if layers is None and not (
                count < len(known_grids) and known_grids[count] is grid
                and known_layers[count] is layer
            ):
                layers, grids = list(known_layers[:count]), list(known_grids[:count])
            if layers is not None:
                layers.append(layer)
                grids.append(grid)
            count += 1
        if layers is not None:
            self.solid_layers, self.grids = tuple(layers), tuple(grids)
        elif count < len(known_grids):
            self.solid_layers, self.grids = known_layers[:count], known_grids[:count]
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
