"""The geometry of a grid: cells that are rectangles, diamonds or hexagons, placed in the world."""

cimport cython
from libc.math cimport fabs, sqrt

from glengine._ext.ai.nav_grid cimport NavGrid, cost_of
from glengine._ext.core.memory cimport clamp_floor
from glengine._ext.vec2 cimport Pair, Vec2


@cython.final
cdef class Lattice:
    def __cinit__(
        self, NavGrid grid not None, Vec2 first not None, Vec2 across not None, Vec2 down not None
    ):
        """`first` is the centre of the grid's cell (0, 0), from the grid's position."""
        cdef double area = across.x * down.y - across.y * down.x, x, y
        cdef int axis
        if not fabs(area) > 0:
            raise ValueError("a grid's cells must have an area")
        self.grid, self.axes = grid, 2 + grid.hexagonal
        self.across, self.down = Pair(across.x, across.y), Pair(down.x, down.y)
        self.first = self.origin = Pair(first.x - across.x - down.x, first.y - across.y - down.y)
        self.to_u = Pair(down.y / area, 0 - down.x / area)
        self.to_v = Pair(0 - across.y / area, across.x / area)
        self.least_pitch, self.least_side = 1e300, min(across.length, down.length)
        for axis in range(self.axes):
            x = along_axis(self, axis, self.to_u.x, self.to_v.x)
            y = along_axis(self, axis, self.to_u.y, self.to_v.y)
            self.per_pixel[axis] = sqrt(x * x + y * y)
            self.pitch[axis] = 1 / self.per_pixel[axis]
            self.normals[axis] = Pair(x / self.per_pixel[axis], y / self.per_pixel[axis])
            self.most_per_pixel = max(self.most_per_pixel, self.per_pixel[axis])
            self.least_pitch = min(self.least_pitch, self.pitch[axis])

    def move_to(self, Vec2 position not None):
        self.position = Pair(position.x, position.y)
        self.origin = Pair(position.x + self.first.x, position.y + self.first.y)

    def line_of_sight(self, int x0, int y0, int x1, int y1):
        """Whether every cell that the line between two centres touches is open."""
        cdef double[3] half = [1e-9, 1e-9, 1e-9]
        cdef Pair start = place_of(self.grid, self.grid.cell_at(x0, y0))
        return self.is_clear(start, place_of(self.grid, self.grid.cell_at(x1, y1)), half, 1e300)

    cdef bint is_clear(
        self, Pair start, Pair end, const double* half, double max_cost
    ) noexcept:
        # Row by row, it looks only at the cells near the part of the line that can reach that row.
        cdef NavGrid grid = self.grid
        cdef double wide = half[0] + 0.5, tall = half[1] + 0.5, rise = end.y - start.y
        cdef double one = start.x, other = end.x
        cdef int u, v, cell
        if grid.hexagonal:
            wide = tall = (max(half[0], half[1], half[2]) + 0.5) * 4 / 3
        for v in range(
            clamp_floor(min(start.y, end.y) - tall + 1, 0, grid.height + 1),
            clamp_floor(max(start.y, end.y) + tall, 0, grid.height + 1) + 1,
        ):
            if rise != 0:
                one = start.x + (end.x - start.x) * min(max((v - tall - start.y) / rise, 0), 1)
                other = start.x + (end.x - start.x) * min(max((v + tall - start.y) / rise, 0), 1)
            for u in range(
                clamp_floor(min(one, other) - wide, 0, grid.width + 1),
                clamp_floor(max(one, other) + wide + 1, 0, grid.width + 1) + 1,
            ):
                cell = v * grid.stride + u
                if (not grid.open[cell] or cost_of(grid, cell) > max_cost) and meets(
                    self, Pair(start.x - u, start.y - v), Pair(end.x - u, end.y - v), half
                ):
                    return False
        return True


cdef bint meets(Lattice self, Pair start, Pair end, const double* half) noexcept:
    # Whether a line enters the cell at (0, 0), once that is widened by `half`: the slab test.
    cdef double enter = 0, leave = 1, at, rate, one, other
    cdef int axis
    for axis in range(self.axes):
        at = along_axis(self, axis, start.x, start.y)
        rate = along_axis(self, axis, end.x, end.y) - at
        if rate != 0:
            one, other = (-0.5 - half[axis] - at) / rate, (0.5 + half[axis] - at) / rate
            enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
        elif fabs(at) >= 0.5 + half[axis]:
            return False
    return enter < leave
