cimport cython

from glengine._ext.ai.agent cimport Agent
from glengine._ext.ai.clearance cimport Clearance
from glengine._ext.ai.flow_aims cimport FlowAims
from glengine._ext.ai.lattice cimport Lattice
from glengine._ext.ai.walls cimport Walls
from glengine._ext.core.memory cimport Borrowed
from glengine._ext.vec2 cimport Pair


@cython.final
cdef class Course:
    # A flow field or a path, as steering follows it.
    cdef Lattice lattice
    cdef Clearance clearance
    cdef FlowAims flow     # or None
    cdef Borrowed route    # a path's corners, from the grid's position
    cdef double radius     # that it was made for
    cdef object sync       # what to call so that the grid is as its layer is

    # Brings it up to date with its grid. It runs no Python.
    cdef int refresh(self) except -1
    # Sets where a follower heads, how far it has to go, and whether the walls apply to it.
    cdef int lead(self, Agent* agent, double speed, double dt) except -1
    # A follower's step, turned and shortened so that its shape stays out of the walls.
    cdef Pair guide(self, const Agent* agent, Pair step, double reach) noexcept
    # A unit vector that leads a follower back the way that it came. `ahead` is its way on.
    cdef Pair way_back(self, const Agent* agent, Pair ahead) noexcept
    # Finds the walls around a follower, as `find_walls` does.
    cdef bint walls_near(
        self, const Agent* agent, Walls* walls, Pair step, double reach
    ) noexcept
