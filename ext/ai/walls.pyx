"""Keeps a follower's shape out of the blocked cells of its grid, and takes it round their corners.

A shape counts as the smallest outline around it that has the sides of a cell. Its gap to a cell is
then the largest of their gaps along the grid's axes.
"""

from libc.math cimport INFINITY, fabs

from glengine._ext.ai.agent cimport dot, size_of
from glengine._ext.ai.half_planes cimport Choice, add_limit, begin_choice
from glengine._ext.ai.lattice cimport Lattice, along_axis, axis_direction, cell_under, world_offset
from glengine._ext.ai.nav_grid cimport NavGrid
from glengine._ext.core.memory cimport clamp_floor
from glengine._ext.vec2 cimport Pair

cdef double TOUCH = 1e-4   # of a cell: a shape that is no deeper in a wall is beside it
cdef double FURTHEST = 8   # cells of a step that are looked at


cdef bint find_walls(Lattice lattice, Walls* walls, Pair step, double reach) noexcept:
    cdef NavGrid grid = lattice.grid
    cdef double wide = walls.half[0] + 0.5, tall = walls.half[1] + 0.5
    cdef double cells = min(reach * lattice.most_per_pixel, FURTHEST)
    if grid.hexagonal:
        wide = tall = (max(wide, tall, walls.half[2] + 0.5) + cells) * 4 / 3 - cells
    cdef int left = clamp_floor(walls.place.x - wide - cells + 1, 0, grid.width + 1)
    cdef int right = clamp_floor(walls.place.x + wide + cells, 0, grid.width + 1)
    cdef int top = clamp_floor(walls.place.y - tall - cells + 1, 0, grid.height + 1)
    cdef int bottom = clamp_floor(walls.place.y + tall + cells, 0, grid.height + 1)
    cdef int u, v, face
    cdef bint found = False
    for v in range(top, bottom + 1):
        for u in range(left, right + 1):
            if grid.open[v * grid.stride + u]:
                continue
            if not found:
                if not grid.open[cell_under(grid, walls.place)]:
                    return False
                found, step = True, Pair(dot(step, lattice.to_u), dot(step, lattice.to_v))
                for face in range(6):
                    walls.room[face] = INFINITY
                for face in range(4):
                    walls.line[face] = -1
            add_cell(lattice, walls, u, v, step, cells)
    return found


cdef void add_cell(
    Lattice lattice, Walls* walls, int u, int v, Pair step, double reach
) noexcept:
    # One face of a cell is enough to keep the shape out: the one that hinders the step least.
    # A face that another blocked cell covers is not one, or the seams of a wall would catch.
    cdef NavGrid grid = lattice.grid
    cdef int axis, beside, face = -1, cell = v * grid.stride + u, along
    cdef double offset, gap, rate, score, best = -INFINITY, room = 0, closing = 0
    cdef bint is_apart = False, is_ahead
    for axis in range(lattice.axes):
        offset = along_axis(lattice, axis, u - walls.place.x, v - walls.place.y)
        gap, is_ahead = fabs(offset) - 0.5 - walls.half[axis], offset > 0
        if gap >= -TOUCH and not is_apart:
            is_apart, face, best = True, -1, -INFINITY
        beside = cell + grid.steps[axis_direction(axis) ^ (2 if is_ahead else 0)]
        if (is_apart and gap < -TOUCH) or not (0 <= beside < grid.size and grid.open[beside]):
            continue
        rate = along_axis(lattice, axis, step.x, step.y) * (1 if is_ahead else -1)
        score = gap - rate if is_apart else gap
        if score > best:
            best, face, room, closing = score, 2 * axis + (not is_ahead), gap, rate
    if face < 0:
        return
    walls.room[face] = min(walls.room[face], max(room, -reach / 2 if room < -1e-9 else 0))
    if lattice.axes == 2 and closing > max(room, 0) + 1e-9:
        along = u if face & 2 else v
        if walls.line[face] < 0:
            walls.line[face], walls.first[face] = v if face & 2 else u, along
            walls.last[face] = along
        walls.first[face] = min(walls.first[face], along)
        walls.last[face] = max(walls.last[face], along)


cdef inline bint is_open(NavGrid grid, int axis, int line, int along) noexcept:
    cdef int u = along if axis else line, v = line if axis else along
    return 0 < u <= grid.width and 0 < v <= grid.height and grid.open[v * grid.stride + u]


cdef Pair round_corner(Lattice lattice, const Walls* walls, Pair step, bint slides) noexcept:
    # What the wall takes from the step goes sideways instead, until the shape is past the corner.
    cdef double[2] rates = [dot(step, lattice.to_u), dot(step, lattice.to_v)]
    cdef double place, lost, aside, needed, onward, length = size_of(step)
    cdef int face, axis, side, end
    for face in range(4 if lattice.axes == 2 else 0):
        if walls.line[face] < 0:
            continue
        axis = face >> 1
        place, aside = walls.place.x if axis else walls.place.y, rates[1 - axis]
        side = (place > walls.last[face] + 0.5) - (place < walls.first[face] - 0.5)
        if side == 0 and slides:
            side = (aside > 0) - (aside < 0)
        end = walls.last[face] if side > 0 else walls.first[face]
        lost = (fabs(rates[axis]) - max(walls.room[face], 0))
        lost *= lattice.pitch[axis] / lattice.pitch[1 - axis]
        if side == 0 or -aside * side > lost or not is_open(
            lattice.grid, axis, walls.line[face], end + side
        ):
            continue
        needed = (end - place) * side + 0.5 + walls.half[1 - axis]
        rates[1 - axis] = side * max(aside * side, min(max(aside * side, 0) + lost, needed))
        # Pressing on would let friction hold it. It keeps a little, in case it need not fit.
        onward = max(walls.room[face], 0 if slides else min(needed, fabs(rates[axis])) / 8)
        rates[axis] = -onward if face & 1 else onward
        step = world_offset(lattice, rates[0], rates[1])
        lost = min(length / max(size_of(step), 1e-300), 1)
        return Pair(step.x * lost, step.y * lost)
    return step


cdef inline double room_towards(const Walls* walls, int face) noexcept:
    # A shape that is wider than the gap between two walls keeps to the middle.
    cdef double own = walls.room[face], opposite = walls.room[face ^ 1]
    return (own - opposite) / 2 if own + opposite < 0 else own


cdef Pair slide(Lattice lattice, const Walls* walls, Pair step, double reach) noexcept:
    cdef Choice choice
    if lattice.axes == 3:
        begin_choice(&choice, step, reach)
        limit_by_walls(lattice, walls, &choice)
        return choice.best
    cdef Pair planned = Pair(dot(step, lattice.to_u), dot(step, lattice.to_v))
    cdef double u = min(max(planned.x, -room_towards(walls, 1)), room_towards(walls, 0))
    cdef double v = min(max(planned.y, -room_towards(walls, 3)), room_towards(walls, 2))
    if u == planned.x and v == planned.y:
        return step
    step = world_offset(lattice, u, v)
    u = min(reach / max(size_of(step), 1e-300), 1)
    return Pair(step.x * u, step.y * u)


cdef void limit_by_walls(Lattice lattice, const Walls* walls, Choice* choice) noexcept:
    cdef int face
    cdef double most, sign
    cdef Pair normal
    for face in range(2 * lattice.axes):
        if walls.room[face] < INFINITY:
            normal, sign = lattice.normals[face >> 1], -1 if face & 1 else 1
            normal = Pair(normal.x * sign, normal.y * sign)
            most = room_towards(walls, face) * lattice.pitch[face >> 1]
            if not add_limit(choice, normal, most):
                add_limit(choice, normal, max(most, 0))
