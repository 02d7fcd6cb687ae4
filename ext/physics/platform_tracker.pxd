cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Store
from glengine._ext.vec2 cimport Pair


cdef struct Motion:
    # A rigid move: a turn about a pivot, and then a shift.
    Pair pivot, shift
    double angle, cosine, sine  # in degrees


cdef struct Platform:
    # Something solid that has moved, and is now where its move ended.
    Column* columns  # or NULL for a tile layer
    uint32_t row     # or the layer's index
    uint32_t table
    uint64_t id      # or 0 for a tile layer
    Motion motion


cdef struct Pose:
    # Where a static or kinematic body was when it was last looked at.
    double x, y, angle
    uint32_t generation  # or 0 if that is not known
    uint32_t moved_at    # the value of `PlatformTracker.looks` when it last moved


@cython.final
cdef class PlatformTracker:
    # Finds out which static bodies, kinematic bodies and tile layers have moved, by any means.
    cdef Store store
    cdef Environment environment
    cdef Platform* platforms  # that the last look found, in the order of tables, rows and layers
    cdef int count
    cdef set jumps  # the ids that were teleported before the last look
    cdef Pose* poses  # by slot
    cdef Py_ssize_t pose_count
    cdef uint8_t* had_fixed  # by table: whether it has had a body that is tracked
    cdef Py_ssize_t table_count
    cdef tuple layers  # the solid ones at the last look
    cdef Pair* layer_positions
    cdef uint64_t moved_layers  # a bit for each that moved in this tick, by its index mod 64
    cdef uint64_t version  # of the columns at the last look, or 0 before the first
    cdef uint32_t looks
    cdef uint32_t tick_start  # the value of `looks` when this tick began
    cdef Scratch platform_memory, pose_memory, table_memory, layer_memory

    # Lists the moves since the last look. A tick looks twice: before the solver, and after motion.
    cdef int look(self, bint starts_tick) except -1
    # Whether an entity or one of its ancestors was teleported before the last look.
    cdef bint has_jumped(self, uint64_t identity) except -1


cdef inline double max_platform_move() noexcept nogil:
    # Pixels in a tick. Games recycle platforms by assigning a far position, so more is a jump.
    return 128


cdef inline Motion translation(double x, double y) noexcept nogil:
    # A move with no turn.
    return Motion(Pair(0, 0), Pair(x, y), 0, 1, 0)


cdef inline Pair displacement_at(const Motion* motion, double x, double y) noexcept nogil:
    # How far a move takes a point.
    if motion.angle == 0:
        return motion.shift
    x, y = x - motion.pivot.x, y - motion.pivot.y
    return Pair(
        motion.shift.x + (x * (motion.cosine - 1) - y * motion.sine),
        motion.shift.y + (x * motion.sine + y * (motion.cosine - 1)),
    )


cdef inline uint32_t looks_since_move(PlatformTracker tracker, uint32_t slot) noexcept nogil:
    # 0 if the last look found that the body in a slot had moved.
    if slot >= tracker.pose_count or not tracker.poses[slot].moved_at:
        return 0xFFFFFFFFU
    return tracker.looks - tracker.poses[slot].moved_at
