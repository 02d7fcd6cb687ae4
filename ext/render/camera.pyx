"""The part of ge.Camera that runs in each tick and frame.

A camera stays a plain Python object, since games' pickles hold its attributes.
"""

cimport cython
from libc.math cimport fabs, pow, sin

from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.rect cimport Rect
from glengine._ext.vec2 cimport Pair, Vec2, new_vec2, read_pair

cdef Rect WHOLE = Rect(0, 0, 1, 1)
FULL_VIEWPORT = WHOLE


@cython.final
@cython.freelist(8)
cdef class Pose:
    """A camera in one frame."""

    def __cinit__(self):
        self.zoom, self.viewport = 1, WHOLE

    def __init__(self, Vec2 position not None):
        self.x, self.y = position.x, position.y

    @property
    def position(self):
        return new_vec2(self.x, self.y)

    def moved(self, Vec2 way not None):
        return new_pose(self.x + way.x, self.y + way.y, self.zoom, self.angle)


cdef Pose new_pose(double x, double y, double zoom, double angle):
    cdef Pose pose = Pose.__new__(Pose)
    pose.x, pose.y, pose.zoom, pose.angle = x, y, zoom, angle
    return pose


cdef Pair upright_half(Pair half, double angle) noexcept nogil:
    cdef double sine, cosine
    if angle == 0:
        return half
    sincos_degrees(angle, &sine, &cosine)
    sine, cosine = fabs(sine), fabs(cosine)
    return Pair(half.x * cosine + half.y * sine, half.x * sine + half.y * cosine)


def rotated_half_size(Vec2 half not None, double angle):
    """Half the size of the upright box around a turned one."""
    cdef Pair upright = upright_half(Pair(half.x, half.y), angle)
    return new_vec2(upright.x, upright.y)


cdef inline double clamp(double way, double room) noexcept nogil:
    room = max(room, 0)
    return min(max(way, -room), room)


cdef Pair half_screen(camera) except *:
    cdef Pair screen = read_pair(camera._screen, "size")
    cdef Rect viewport = <Rect?>camera.viewport
    return Pair(screen.x * viewport.width / 2, screen.y * viewport.height / 2)


cdef Pair half_view(camera) except *:
    cdef Pair half = half_screen(camera)
    cdef double zoom = camera.zoom
    return upright_half(Pair(half.x / zoom, half.y / zoom), camera.angle)


def position_of(camera):
    """The point of the world that is in the middle of the viewport."""
    cdef Pair half
    place, given = camera._position, camera.limits
    if place is None:
        half = half_screen(camera)
        place = new_vec2(half.x, half.y)
    if given is None:
        return place
    cdef Rect limits = <Rect?>given
    cdef Pair at = read_pair(place, "position")
    cdef double x = limits.x + limits.width / 2, y = limits.y + limits.height / 2
    half = half_view(camera)
    return new_vec2(
        x + clamp(at.x - x, limits.width / 2 - half.x),
        y + clamp(at.y - y, limits.height / 2 - half.y),
    )


def view_of(camera):
    """The part of the world that it shows or, if it is turned, the box around that."""
    cdef Pair at = read_pair(camera.position, "position"), half = half_view(camera)
    return Rect(at.x - half.x, at.y - half.y, 2 * half.x, 2 * half.y)


@cython.cdivision(False)
@cython.boundscheck(True)
cpdef Pose pose_of(object camera, double lag):
    """As it was `lag` of a tick ago."""
    cdef Pair at = read_pair(camera.position, "position"), before
    cdef Pose pose = new_pose(at.x, at.y, camera.zoom, camera.angle)
    cdef double strength, length, left, reach
    pose.viewport = <Rect?>camera.viewport
    last = camera._last
    if lag and last is not None:
        before = read_pair(last[0], "position")
        pose.x += (before.x - pose.x) * lag
        pose.y += (before.y - pose.y) * lag
        pose.zoom += (<double>last[1] - pose.zoom) * lag
        pose.angle += ((<double>last[2] - pose.angle + 180) % 360 - 180) * lag
    strength, length, left = camera._shake
    if left:
        left = min(left + lag * <double>camera._dt, length)
        reach = strength * pow(left / length, 2) / pose.zoom
        pose.x += sin(left * 97) * reach
        pose.y += sin(left * 71 + 1) * reach
    shift = camera._pixel_shift
    if shift is not None:
        at = read_pair(shift, "shift")
        pose.x, pose.y = pose.x + at.x, pose.y + at.y
    return pose


def begin_tick(cameras):
    """Keep the poses that frames will blend from."""
    for camera in cameras:
        camera._last = camera.position, camera.zoom, camera.angle


def follow_targets(cameras, double dt):
    """Move those that follow an entity."""
    cdef Pair goal, offset, at, zone
    cdef double x, y, smoothing, part
    for camera in cameras:
        target = camera._target
        if target is None or not target.alive:
            continue
        goal, at = read_pair(target.position, "position"), read_pair(camera.position, "position")
        offset = read_pair(camera._follow_offset, "offset")
        zone, smoothing = read_pair(camera._half_dead_zone, "dead_zone"), camera._smoothing
        x, y = goal.x + offset.x - at.x, goal.y + offset.y - at.y
        part = dt / (dt + smoothing) if smoothing else 1
        camera._position = new_vec2(
            at.x + (x - clamp(x, zone.x)) * part, at.y + (y - clamp(y, zone.y)) * part
        )


def advance_shakes(cameras, double dt):
    cdef double left
    for camera in cameras:
        strength, length, left = camera._shake
        if left:
            camera._shake = strength, length, max(left - dt, 0)
        camera._dt = dt
