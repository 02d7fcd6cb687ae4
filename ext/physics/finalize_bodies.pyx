"""The end of a tick for awake bodies, and continuous collision against what is not dynamic.

Contacts foresee where a body is heading. They do not foresee where a bounce sends it, and they
yield under a great enough weight. So a small circle in each body's middle is swept along its true
move, and the body stops where that meets anything fixed.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t
from libc.string cimport memmove

from glengine._ext.collision.broad_phase cimport FloatAABB, box_of
from glengine._ext.collision.collider cimport Collider, Touch, collide_with_convex, load_collider
from glengine._ext.collision.seams cimport Obstacle, Obstacles, faces_up, one_way_depth
from glengine._ext.collision.sweep cimport cast_convex
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.task_pool cimport parallel_for, part_start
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
    copy_of,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport EnvState, keep_inside
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Convex, DistanceResult, convex_aabb, inflated, swept
from glengine._ext.physics.body cimport (
    IN_ONE_WAY,
    JOINTED,
    NEAR_OBSTACLE,
    ON_ONE_WAY,
    Body,
    collider_of,
    core_of,
    displacement,
    should_collide,
)
from glengine._ext.physics.body_set cimport PRESSED_IN, BodyRecord, BodySet, record_for
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.vec2 cimport clamp_to_world

cdef enum:
    MOVING, MOVING_FLOORS, FIXED  # when a body is crushed between two things, the later one holds

cdef double SLEEP_SPEED = 1  # px/s, of any point of a body


cdef struct Path:
    # Of a body's core.
    Convex core
    double x, y


cdef inline void rotation_displacement(const Body* body, double* x, double* y) noexcept nogil:
    # Replaces an arm in the body's frame with how far this tick's turn moves its end.
    cdef double sine, cosine
    cdef double arm_x = x[0] * body.cosine - y[0] * body.sine
    cdef double arm_y = x[0] * body.sine + y[0] * body.cosine
    sincos_radians(body.delta_angle, &sine, &cosine)
    x[0], y[0] = arm_x * (cosine - 1) - arm_y * sine, arm_x * sine + arm_y * (cosine - 1)


cdef void core_path(const Body* body, Path* path) noexcept nogil:
    cdef double x = 0, y = 0
    core_of(body, &path.core)
    if body.props.compound != NULL:
        x = body.props.compound.inner_x - body.props.centre_x
        y = body.props.compound.inner_y - body.props.centre_y
        rotation_displacement(body, &x, &y)
    path.x, path.y = body.delta_x + x, body.delta_y + y


cdef bint is_above(const Body* body, const Obstacle* one_way) noexcept nogil:
    cdef Collider shape = collider_of(body)
    cdef Touch touch
    if body.flags & ON_ONE_WAY:
        return True
    return not collide_with_convex(&shape, &one_way.convex, -one_way_depth(), &touch)


cdef void clamp_motion(
    Obstacles obstacles, Body* body, Path* path, double carried_x, double carried_y, bint floors
) noexcept nogil:
    # Against obstacles that all move by the same (carried_x, carried_y), or only their floors.
    cdef double x = path.x - carried_x, y = path.y - carried_y, time, first = 1
    cdef const Obstacle* obstacle
    cdef DistanceResult gap
    cdef int i
    for i in range(obstacles.count):
        obstacle = &obstacles.items[i]
        if (
            cast_convex(&obstacle.convex, &path.core, x, y, 0, &time, &gap) and time < first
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
        path.x, body.delta_x = path.x + x, body.delta_x + x
        path.y, body.delta_y = path.y + y, body.delta_y + y


cdef int solve_continuous(
    BodyFinalizer self, Body* body, const uint32_t* slots, Py_ssize_t count
) except -1 nogil:
    cdef double x, y, dt = self.body_set.env.dt
    cdef const Body* other
    cdef Collider shape
    cdef Py_ssize_t i
    cdef int stage
    cdef Path path
    core_path(body, &path)
    for stage in range(MOVING, FIXED + 1):
        self.obstacles.count = 0
        for i in range(count):
            other = &self.body_set.bodies[self.body_set.load_passive(slots[i])]
            x, y = other.vx * dt, other.vy * dt
            if (
                (x != 0 or y != 0) == (stage == FIXED) or other.props.kind in (DYNAMIC, CHARACTER)
                or not should_collide(body.props, other.props)
                or (body.flags & JOINTED and self.joints.disables_collision(body.id, other.id))
            ):
                continue
            shape = collider_of(other)
            self.obstacles.add_entity(
                &shape, swept(convex_aabb(&path.core), path.x - x, path.y - y), other.id, 0,
                other.props.one_way, False,
            )
            if stage != FIXED:
                clamp_motion(self.obstacles, body, &path, x, y, stage == MOVING_FLOORS)
                self.obstacles.count = 0
    if body.props.mask & TILE_BITS:
        self.obstacles.add_tiles(&self.body_set.env, convex_aabb(&path.core), path.x, path.y)
    clamp_motion(self.obstacles, body, &path, 0, 0, False)
    return 0


cdef int solve_continuous_all(
    BodyFinalizer self, const int* fast_bodies, int count
) except -1 nogil:
    cdef int i, total = count + self.body_set.passives.count
    cdef FloatAABB* boxes = <FloatAABB*>self.boxes.reserve(total * sizeof(FloatAABB))
    cdef Body* body
    cdef Path path
    cdef uint32_t* copies = self.body_set.passives.reserve_copies(count)
    for i in range(count):
        body = &self.body_set.bodies[fast_bodies[i]]
        copies[i] = copy_of(body.columns, body.row)
        core_path(body, &path)  # with room for what moves to take it along
        boxes[i] = box_of(
            swept(inflated(convex_aabb(&path.core), body.penetration), path.x, path.y)
        )
    self.body_set.passives.search(boxes, count, copies if self.body_set.has_copies else NULL)
    cdef const uint32_t* starts = self.body_set.passives.starts
    for i in range(count):
        if starts[i + 1] > starts[i] or self.body_set.env.layer_count:
            solve_continuous(
                self, &self.body_set.bodies[fast_bodies[i]],
                self.body_set.passives.found + starts[i], starts[i + 1] - starts[i],
            )
    return 0


cdef inline int uniform_column(const Body* body, bint writes_travel) noexcept nogil:
    # A column that has to be spread before the body is written back, or 0. That is put off for as
    # long as it can be, since balls that never turn draw faster.
    cdef const Column* columns = body.columns
    if not columns[VELOCITY].step:
        return VELOCITY
    if not columns[ANGLE].step and body.delta_angle != 0:
        return ANGLE
    if not columns[ANGULAR_VELOCITY].step:  # also if it is unchanged, so that sleep can stop it
        if body.spin != 0 or real(&columns[ANGULAR_VELOCITY], 0) != 0:
            return ANGULAR_VELOCITY
    return TRAVEL if writes_travel and not columns[TRAVEL].step else 0


cdef int spread(BodySet body_set, const Body* body, int index) except -1 with gil:
    cdef Table table = body_set.store.tables[body_set.store.slots[<uint32_t>body.id].table]
    return table.spread(index)


cdef inline double write_back(
    BodySet body_set, const Body* body, bint writes_travel
) noexcept nogil:
    # Returns for how long it has been at rest.
    cdef const EnvState* env = &body_set.env
    cdef double* position = reals(&body.columns[POSITION], body.row)
    cdef double* cell = reals(&body.columns[VELOCITY], body.row)
    cdef double x = body.props.centre_x, y = body.props.centre_y
    cdef double start_x = position[0], start_y = position[1], room = 2 * body.props.max_extent
    cdef Collider shape
    cell[0], cell[1] = clamp_to_world(body.vx), clamp_to_world(body.vy)
    cell = reals(&body.columns[ANGULAR_VELOCITY], body.row)
    if body.spin != to_radians(cell[0]):
        cell[0] = clamp_to_world(to_degrees(body.spin))
    if body.delta_angle != 0:
        cell = reals(&body.columns[ANGLE], body.row)
        cell[0] = clamp_to_world(cell[0] + to_degrees(body.delta_angle))
    if x != 0 or y != 0:
        rotation_displacement(body, &x, &y)
    position[0] = clamp_to_world(start_x + (body.delta_x - x))
    position[1] = clamp_to_world(start_y + (body.delta_y - y))
    if env.bounded and body.props.bounded and not (
        env.low[0] + room < body.x + body.delta_x < env.high[0] - room
        and env.low[1] + room < body.y + body.delta_y < env.high[1] - room
    ):
        load_collider(body.columns, body.row, &shape)
        keep_inside(env, &shape, position)
    x, y = position[0] - start_x, position[1] - start_y
    if writes_travel:
        cell = reals(&body.columns[TRAVEL], body.row)
        cell[0], cell[1] = x, y
    cdef BodyRecord* record = record_for(body_set, body)
    cdef double speed = fabs(body.vx) + fabs(body.vy) + fabs(body.spin) * body.props.max_extent
    cdef double distance = fabs(x) + fabs(y) + fabs(body.delta_angle) * body.props.max_extent
    record.on_one_way = PRESSED_IN if body.flags & IN_ONE_WAY else body.flags & ON_ONE_WAY != 0
    distance = max(speed * env.dt, distance)
    record.sleep_time = record.sleep_time + env.dt if distance < SLEEP_SPEED * env.dt else 0
    return record.sleep_time


cdef inline void finalize_range(BodyFinalizer self, int first, int stop, int part) noexcept nogil:
    # Lists those that it cannot write back yet, from index `first` on: a fast body as ~index.
    cdef int* deferred = <int*>self.deferred.data + first
    cdef bint has_obstacles = self.body_set.passives.count or self.body_set.env.layer_count
    has_obstacles |= self.body_set.passives.copies.count > 0
    cdef double distance, dt = self.body_set.env.dt, longest = 0
    cdef int i, count = 0
    cdef bint may_tunnel, is_fast
    cdef Body* body
    for i in range(first, stop):
        body = &self.body_set.bodies[i]
        if not body.solver_index:
            body.delta_x += displacement(body.vx, body.ax, dt)
            body.delta_y += displacement(body.vy, body.ay, dt)
            body.delta_angle += displacement(body.spin, body.angular_accel, dt)
            body.vx, body.vy = body.vx + body.ax * dt, body.vy + body.ay * dt
            body.spin += body.angular_accel * dt
        distance = fabs(body.delta_x) + fabs(body.delta_y) + body.penetration
        if body.props.compound != NULL:
            distance += fabs(body.delta_angle) * body.props.max_extent
        may_tunnel = body.solver_index | body.last_impact | body.flags & NEAR_OBSTACLE != 0
        is_fast = (
            (distance > body.props.core_radius) & may_tunnel & has_obstacles & body.props.solid
        )
        if is_fast or uniform_column(body, self.writes_travel):
            deferred[count] = ~i if is_fast else i
            count += 1
        else:
            longest = max(write_back(self.body_set, body, self.writes_travel), longest)
    self.deferred_count[part], self.longest[part] = count, longest


cdef int finalize_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    finalize_range(<BodyFinalizer>job, first, stop, part)
    return 0


@cython.final
cdef class BodyFinalizer:
    def __cinit__(self, BodySet body_set not None, Joints joints not None):
        self.body_set = body_set
        self.joints = joints
        self.obstacles = Obstacles()
        self.deferred, self.fast_bodies, self.boxes = Scratch(), Scratch(), Scratch()

    cdef double finalize(self, bint writes_travel) except -1 nogil:
        cdef int i, awake = self.body_set.awake, count = 0
        cdef int* deferred = <int*>self.deferred.reserve(awake * sizeof(int))
        cdef int* fast_bodies = <int*>self.fast_bodies.reserve(awake * sizeof(int))
        cdef const Body* body
        cdef int total = 0, parts = self.body_set.threads
        cdef double longest = 0
        self.writes_travel = writes_travel
        parallel_for(parts, finalize_part, <void*>self, awake)
        for i in range(parts):
            memmove(
                deferred + total, deferred + part_start(awake, i, parts),
                self.deferred_count[i] * sizeof(int),
            )
            total, longest = total + self.deferred_count[i], max(self.longest[i], longest)
        for i in range(total):
            if deferred[i] < 0:
                deferred[i] = ~deferred[i]
                fast_bodies[count] = deferred[i]
                count += 1
        if count:
            solve_continuous_all(self, fast_bodies, count)
        for i in range(total):
            body = &self.body_set.bodies[deferred[i]]
            while uniform_column(body, writes_travel):
                spread(self.body_set, body, uniform_column(body, writes_travel))
            longest = max(write_back(self.body_set, body, writes_travel), longest)
        return longest
