"""The end of a tick for awake bodies, and the last guard against going through scenery.

Contacts foresee where a body is heading. They do not foresee where a bounce sends it, and they
give under a great enough weight. So a small circle in each body's middle is swept along its true
move, and the body stops where that meets anything fixed.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memmove

from glengine._ext.collision.broad_phase cimport Box, BroadPhase, Candidate, box_of, end_of_run
from glengine._ext.collision.collider cimport Collider, Touch, collide_with_piece, load_collider
from glengine._ext.collision.seams cimport Obstacle, Scenery, faces_up, ledge_depth
from glengine._ext.collision.sweep cimport cast
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.task_pool cimport middle_of, share
from glengine._ext.core.trig cimport sincos_radians, to_degrees, to_radians
from glengine._ext.ecs.columns cimport (
    ANGLE,
    ANGULAR_VELOCITY,
    CHARACTER,
    DYNAMIC,
    POSITION,
    TRAVEL,
    VELOCITY,
    Column,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport Setting, keep_inside
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Gap, Piece, extent_of, grown, swept
from glengine._ext.physics.body cimport (
    JOINTED,
    NEAR,
    RIDING,
    Body,
    builds_collide,
    collider_of,
    core_of,
    flight,
)
from glengine._ext.physics.body_set cimport Record, Roster, record_for
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.vec2 cimport tamed

cdef enum:
    MOVERS, LIFTS, FIXTURES  # when a body is crushed between two things, the later one holds

cdef double RESTING = 1  # px/s, of any point of a body


cdef struct Path:
    # Of a body's core.
    Piece core
    double x, y


cdef inline void swing_arm(const Body* body, double* x, double* y) noexcept nogil:
    # Replaces an arm in the body's frame with how far this tick's turn moves its end.
    cdef double sine, cosine
    cdef double arm_x = x[0] * body.cosine - y[0] * body.sine
    cdef double arm_y = x[0] * body.sine + y[0] * body.cosine
    sincos_radians(body.shift_angle, &sine, &cosine)
    x[0], y[0] = arm_x * (cosine - 1) - arm_y * sine, arm_x * sine + arm_y * (cosine - 1)


cdef void trace(const Body* body, Path* path) noexcept nogil:
    cdef double x = 0, y = 0
    core_of(body, &path.core)
    if body.build.figure != NULL:
        x = body.build.figure.inner_x - body.build.centre_x
        y = body.build.figure.inner_y - body.build.centre_y
        swing_arm(body, &x, &y)
    path.x, path.y = body.shift_x + x, body.shift_y + y


cdef bint is_above(const Body* body, const Obstacle* one_way) noexcept nogil:
    cdef Collider shape = collider_of(body)
    cdef Touch touch
    if body.flags & RIDING:
        return True
    return not collide_with_piece(&shape, &one_way.piece, -ledge_depth(), &touch)


cdef void stop_short(
    Scenery scenery, Body* body, Path* path, double carried_x, double carried_y, bint floors
) noexcept nogil:
    # Against obstacles that all move by the same (carried_x, carried_y), or only their floors.
    cdef double x = path.x - carried_x, y = path.y - carried_y, time, first = 1
    cdef const Obstacle* obstacle
    cdef Gap gap
    cdef int i
    for i in range(scenery.count):
        obstacle = &scenery.obstacles[i]
        if (
            cast(&obstacle.piece, &path.core, x, y, 0, &time, &gap) and time < first
            and gap.distance > -path.core.radius - 1e-6  # or it was put there, and contacts free it
            and not (floors and gap.normal_x * body.ax + gap.normal_y * body.ay >= 0)
            and (
                not obstacle.one_way
                or (faces_up(obstacle, gap.normal_x, gap.normal_y) and is_above(body, obstacle))
            )
        ):
            first = time
    if first < 1:
        first = max(first - 1e-3 / (fabs(x) + fabs(y)), 0)
        x, y = x * (first - 1), y * (first - 1)
        path.x, body.shift_x = path.x + x, body.shift_x + x
        path.y, body.shift_y = path.y + y, body.shift_y + y


cdef int guard(
    Landing self, Body* body, const Candidate* pairs, Py_ssize_t count, int first
) except -1 nogil:
    cdef double x, y, dt = self.roster.setting.dt
    cdef const Body* other
    cdef Collider shape
    cdef Py_ssize_t i
    cdef int turn
    cdef Path path
    trace(body, &path)
    for turn in range(MOVERS, FIXTURES + 1):
        self.scenery.count = 0
        for i in range(count):
            other = &self.roster.bodies[self.roster.load_still(pairs[i].second - first)]
            x, y = other.vx * dt, other.vy * dt
            if (
                (x != 0 or y != 0) == (turn == FIXTURES) or other.build.kind in (DYNAMIC, CHARACTER)
                or not builds_collide(body.build, other.build)
                or (body.flags & JOINTED and self.joints.keep_apart(body.id, other.id))
            ):
                continue
            shape = collider_of(other)
            self.scenery.add_entity(
                &shape, swept(extent_of(&path.core), path.x - x, path.y - y), other.id, 0,
                other.build.one_way, False,
            )
            if turn != FIXTURES:
                stop_short(self.scenery, body, &path, x, y, turn == LIFTS)
                self.scenery.count = 0
    if body.build.mask & TILE_BITS:
        self.scenery.add_tiles(&self.roster.setting, extent_of(&path.core), path.x, path.y)
    stop_short(self.scenery, body, &path, 0, 0, False)
    return 0


cdef int guard_all(Landing self, const int* suspects, int count) except -1 nogil:
    cdef int i, total = count + self.roster.still_count
    cdef Box* boxes = <Box*>self.boxes.reserve(total * sizeof(Box))
    cdef Py_ssize_t first, last = 0
    cdef Body* body
    cdef Path path
    for i in range(count):
        body = &self.roster.bodies[suspects[i]]
        trace(body, &path)  # with room for what moves to take it along
        boxes[i] = box_of(swept(grown(extent_of(&path.core), body.pressure), path.x, path.y))
    memcpy(boxes + count, self.roster.still_boxes, self.roster.still_count * sizeof(Box))
    self.broad.surroundings(boxes, count, total)
    for i in range(count):
        first, last = last, end_of_run(self.broad, last, i)
        if last > first or self.roster.setting.layer_count:
            body = &self.roster.bodies[suspects[i]]
            guard(self, body, self.broad.pairs + first, last - first, count)
    return 0


cdef inline int lacking(const Body* body, bint reports) noexcept nogil:
    # A column that has to be spread before the body is written back, or 0. That is put off for as
    # long as it can be, since balls that never turn draw faster.
    cdef const Column* columns = body.columns
    if not columns[VELOCITY].step:
        return VELOCITY
    if not columns[ANGLE].step and body.shift_angle != 0:
        return ANGLE
    if not columns[ANGULAR_VELOCITY].step:  # also if it is unchanged, so that sleep can stop it
        if body.spin != 0 or real(&columns[ANGULAR_VELOCITY], 0) != 0:
            return ANGULAR_VELOCITY
    return TRAVEL if reports and not columns[TRAVEL].step else 0


cdef int spread(Roster roster, const Body* body, int index) except -1 with gil:
    cdef Table table = roster.store.tables[roster.store.slots[<uint32_t>body.id].table]
    return table.spread(index)


cdef inline double write_back(Roster roster, const Body* body, bint reports) noexcept nogil:
    # Returns for how long it has been at rest.
    cdef const Setting* setting = &roster.setting
    cdef double* position = reals(&body.columns[POSITION], body.row)
    cdef double* cell = reals(&body.columns[VELOCITY], body.row)
    cdef double x = body.build.centre_x, y = body.build.centre_y
    cdef double start_x = position[0], start_y = position[1], room = 2 * body.build.reach
    cdef Collider shape
    cell[0], cell[1] = tamed(body.vx), tamed(body.vy)
    cell = reals(&body.columns[ANGULAR_VELOCITY], body.row)
    if body.spin != to_radians(cell[0]):
        cell[0] = tamed(to_degrees(body.spin))
    if body.shift_angle != 0:
        cell = reals(&body.columns[ANGLE], body.row)
        cell[0] = tamed(cell[0] + to_degrees(body.shift_angle))
    if x != 0 or y != 0:
        swing_arm(body, &x, &y)
    position[0] = tamed(start_x + (body.shift_x - x))
    position[1] = tamed(start_y + (body.shift_y - y))
    if setting.walled and body.build.walled and not (
        setting.low[0] + room < body.x + body.shift_x < setting.high[0] - room
        and setting.low[1] + room < body.y + body.shift_y < setting.high[1] - room
    ):
        load_collider(body.columns, body.row, &shape)
        keep_inside(setting, &shape, position)
    x, y = position[0] - start_x, position[1] - start_y
    if reports:
        cell = reals(&body.columns[TRAVEL], body.row)
        cell[0], cell[1] = x, y
    cdef Record* record = record_for(roster, body)
    cdef double speed = fabs(body.vx) + fabs(body.vy) + fabs(body.spin) * body.build.reach
    cdef double way = fabs(x) + fabs(y) + fabs(body.shift_angle) * body.build.reach
    record.riding = body.flags & RIDING != 0
    way = max(speed * setting.dt, way)
    record.rest = record.rest + setting.dt if way < RESTING * setting.dt else 0
    return record.rest


cdef inline void land_some(Landing self, int first, int stop, int part) noexcept nogil:
    # Lists those that it cannot write back yet, from the place `first` on: a suspect as ~index.
    cdef int* waiting = <int*>self.waiting.data + first
    cdef bint guarded = self.roster.still_count or self.roster.setting.layer_count
    cdef double way, dt = self.roster.setting.dt, longest = 0
    cdef int i, count = 0
    cdef bint unforeseen, suspect
    cdef Body* body
    for i in range(first, stop):
        body = &self.roster.bodies[i]
        if not body.lane:
            body.shift_x += flight(body.vx, body.ax, dt)
            body.shift_y += flight(body.vy, body.ay, dt)
            body.shift_angle += flight(body.spin, body.spin_up, dt)
            body.vx, body.vy = body.vx + body.ax * dt, body.vy + body.ay * dt
            body.spin += body.spin_up * dt
        way = fabs(body.shift_x) + fabs(body.shift_y) + body.pressure
        if body.build.figure != NULL:
            way += fabs(body.shift_angle) * body.build.reach
        unforeseen = body.lane | body.struck | body.flags & NEAR != 0
        suspect = (way > body.build.core) & unforeseen & guarded & body.build.solid
        if suspect or lacking(body, self.reports):
            waiting[count] = ~i if suspect else i
            count += 1
        else:
            longest = max(write_back(self.roster, body, self.reports), longest)
    self.waiting_count[part], self.longest[part] = count, longest


cdef int land_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    land_some(<Landing>job, first, stop, part)
    return 0


@cython.final
cdef class Landing:
    def __cinit__(self, Roster roster not None, Joints joints not None):
        self.roster, self.joints, self.broad, self.scenery = roster, joints, BroadPhase(), Scenery()
        self.waiting, self.suspects, self.boxes = Scratch(), Scratch(), Scratch()

    cdef double land(self, bint reports) except -1 nogil:
        cdef int i, awake = self.roster.awake, count = 0
        cdef int* waiting = <int*>self.waiting.reserve(awake * sizeof(int))
        cdef int* suspects = <int*>self.suspects.reserve(awake * sizeof(int))
        cdef const Body* body
        self.reports, self.waiting_count[1], self.longest[1] = reports, 0, 0
        share(self.roster.helped, land_part, <void*>self, awake)
        cdef int total = self.waiting_count[0] + self.waiting_count[1]
        cdef double longest = max(self.longest[0], self.longest[1])
        memmove(
            waiting + self.waiting_count[0], waiting + middle_of(awake),
            self.waiting_count[1] * sizeof(int),
        )
        for i in range(total):
            if waiting[i] < 0:
                waiting[i] = ~waiting[i]
                suspects[count] = waiting[i]
                count += 1
        if count:
            guard_all(self, suspects, count)
        for i in range(total):
            body = &self.roster.bodies[waiting[i]]
            while lacking(body, reports):
                spread(self.roster, body, lacking(body, reports))
            longest = max(write_back(self.roster, body, reports), longest)
        return longest
