cimport cython

from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Pair


@cython.final
cdef class Pose:
    # A camera in one frame.
    cdef double x, y
    cdef readonly double zoom, angle
    cdef readonly Rect viewport


# Makes a Pose that fills the screen.
cdef Pose new_pose(double x, double y, double zoom, double angle)

# A camera as it was `lag` of a tick ago.
cpdef Pose pose_of(object camera, double lag)

# Half the size of the upright box around a turned one.
cdef Pair upright_half(Pair half, double angle) noexcept nogil
