from glengine._ext.ai.half_planes cimport Choice
from glengine._ext.ai.lattice cimport Lattice
from glengine._ext.vec2 cimport Pair


cdef struct Walls:
    # The blocked cells near a shape. Face 2 * axis is the way along an axis, and the next is back.
    Pair place        # of the shape's centre, as (u, v)
    double[3] half    # how far it reaches along each axis, in cells
    double[6] room    # how far it may move towards each face in this tick, in cells
    int[4] line, first, last  # the row or column of the cells that stop it there, and their run


# Finds the walls that a shape could meet with a step of up to `reach` pixels. `step` is the one
# that it plans. Returns False if there are none, or its centre is inside one.
cdef bint find_walls(Lattice lattice, Walls* walls, Pair step, double reach) noexcept
# A step that goes round the corner which the planned one would catch on. `slides` also turns it
# where it is on its way to a wall's end already.
cdef Pair round_corner(Lattice lattice, const Walls* walls, Pair step, bint slides) noexcept
# What the walls leave of a step. They also push out a shape that is partly in them.
cdef Pair slide(Lattice lattice, const Walls* walls, Pair step, double reach) noexcept
# Adds the walls as limits on a step.
cdef void limit_by_walls(Lattice lattice, const Walls* walls, Choice* choice) noexcept
