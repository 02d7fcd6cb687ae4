"""Speculative contacts: what each awake body touches, or will touch within the tick.

A fast pair is followed to where it meets, and gets the contact that it will have there. So speed
carries nothing through a wall, and nothing bounces off what it would only have passed by.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB, pair_budget
from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    all_parts,
    next_part,
    parts_near,
    world_aabb,
)
from glengine._ext.collision.copy_pairs cimport CopyPairs, Member
from glengine._ext.collision.manifold cimport min_separation, one_point
from glengine._ext.collision.seams cimport Obstacle, Obstacles, faces_up, one_way_depth
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.profiler cimport BROAD_PHASE, NARROW_PHASE, enter_phase
from glengine._ext.core.rng cimport hashed_angle, mix, mix_real, scramble
from glengine._ext.core.task_pool cimport MAX_THREADS, part_start, run_parts
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    CHARACTER,
    FLOOR,
    copy_of,
    integer,
    serial_of,
)
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    convex_aabb,
    inflated,
    positive,
    swept,
)
from glengine._ext.physics.body cimport (
    BURIED,
    IN_ONE_WAY,
    JOINTED,
    NEAR_OBSTACLE,
    ON_ONE_WAY,
    Body,
    angular_bound_of,
    collider_of,
    contact_margin,
    core_of,
    displacement,
    should_collide,
)
from glengine._ext.physics.body_set cimport PRESSED_IN, BodySet, record_for
from glengine._ext.physics.burial_check cimport is_buried, is_ground, is_too_deep, is_wedged
from glengine._ext.physics.contact cimport CIRCLES, Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.time_of_impact cimport (
    Impact,
    begin_impact,
    collide_circles,
    collide_convexes,
    collide_primitives,
    fill_contact,
    skin_of,
    slow_motion_bound,
    sweep_circles,
)

cdef enum:
    CHUNK = 32  # pairs that go through both stages together, while their bodies are in the cache


cdef inline uint64_t key_of(uint64_t a, uint64_t b, uint64_t parts) noexcept nogil:
    return scramble(scramble(a + parts * 0x9E3779B97F4A7C15ULL) + b)


cdef inline Contact* add(NarrowPhase self, const Impact* m, uint64_t key) except NULL nogil:
    if <size_t>(self.count + 1) * sizeof(Contact) > self.memory.capacity:
        self.contacts = <Contact*>self.memory.reserve((self.count + 1) * sizeof(Contact))
    cdef Contact* c = &self.contacts[self.count]
    if <size_t>(self.count + 9) * sizeof(Contact) <= self.memory.capacity:
        prefetch(c + 8, sizeof(Contact))
    self.count += 1
    fill_contact(self.body_set.bodies, m, self.body_set.env.dt, c)
    c.key = key
    self.bouncy |= c.restitution > 0
    return c


cdef inline CandidatePair bodies_of(const int* solids, CandidatePair pair) noexcept nogil:
    return pair if solids == NULL else CandidatePair(solids[pair.first], solids[pair.second])


cdef Py_ssize_t filter_pairs(
    NarrowPhase self, const CandidatePair* found, Py_ssize_t count, CandidatePair* pairs
) noexcept nogil:
    # Turns the first CHUNK of the broad phase's pairs into bodies, and drops the circles that miss
    # each other. That is most of a gas's pairs, and which ones cannot be predicted, so it is done
    # without a branch. Meanwhile it asks for the memory of the next chunk's bodies.
    cdef const Body* bodies = self.body_set.bodies
    cdef double dt = self.body_set.env.dt
    cdef const int* solids = self.body_set.solids
    cdef Py_ssize_t i, kept = 0
    cdef CandidatePair later
    cdef const Body* a
    cdef const Body* b
    if self.body_set.solid_count == self.body_set.awake:
        solids = NULL
    for i in range(min(count, CHUNK)):
        later = bodies_of(solids, found[min(i + CHUNK, count - 1)])
        prefetch(&bodies[later.first], sizeof(Body))
        prefetch(&bodies[later.second], sizeof(Body))
        pairs[kept] = bodies_of(solids, found[i])
        a, b = &bodies[pairs[kept].first], &bodies[pairs[kept].second]
        kept += (a.props.radius * b.props.radius == 0) | sweep_circles(
            a, b, displacement(b.vx - a.vx, b.ax - a.ax, dt),
            displacement(b.vy - a.vy, b.ay - a.ay, dt),
        ).needs_contact
    return kept


cdef int collide_parts(NarrowPhase self, const Body* a, const Body* b, Impact* m) except -1 nogil:
    cdef Collider first = collider_of(a), second = collider_of(b)
    cdef double room = contact_margin() + m.sweep.angular_bound
    cdef Convex one, other, there
    cdef PartIterator inner, outer = parts_near(
        &second, swept(inflated(world_aabb(&first), room), -m.sweep.x, -m.sweep.y)
    )
    while next_part(&outer, &other):
        inner = parts_near(&first, swept(inflated(convex_aabb(&other), room), m.sweep.x, m.sweep.y))
        while next_part(&inner, &one):
            if collide_convexes(&one, &other, m, &there):
                add(self, m, key_of(a.id, b.id, <uint64_t>inner.part << 32 | outer.part))
    return 0


cdef int collide_core(NarrowPhase self, const Body* a, const Body* b, Impact* m) except -1 nogil:
    # A hit off its centre sets a fast body spinning, while its centre flies on. So the core of
    # the smaller body gets a contact of its own.
    cdef bint second = b.props.max_extent <= a.props.max_extent
    cdef const Body* small = b if second else a
    cdef const Body* large = a if second else b
    cdef double sign = 1 if second else -1
    cdef double way = fabs(m.sweep.x) + fabs(m.sweep.y)
    if small.props.turn_radius == 0 or way <= max(small.props.core_radius, slow_motion_bound()):
        return 0
    cdef Collider shape = collider_of(large)
    cdef Convex core, convex, there
    core_of(small, &core)
    (&m.sweep.second if second else &m.sweep.first).angle = 0
    m.sweep.angular_bound = angular_bound_of(large, self.body_set.env.dt)
    cdef PartIterator it = parts_near(
        &shape,
        swept(
            inflated(convex_aabb(&core), m.sweep.angular_bound), m.sweep.x * sign, m.sweep.y * sign
        ),
    )
    while next_part(&it, &convex):
        if collide_convexes(&convex if second else &core, &core if second else &convex, m, &there):
            add(self, m, key_of(a.id, b.id, ~<uint64_t>it.part))
    return 0


cdef inline bint passes_filter(NarrowPhase self, const Body* a, const Body* b) noexcept nogil:
    return should_collide(a.props, b.props) and not (
        b.flags & JOINTED and self.joints.disables_collision(a.id, b.id)
    )


cdef inline uint64_t name_of(const Body* body) noexcept nogil:
    # In place of its id, in a world with copies.
    return serial_of(body.columns, body.row) if copy_of(body.columns, body.row) else body.id


cdef inline int collide_bodies(NarrowPhase self, int first, int second) except -1 nogil:
    cdef const Body* bodies = self.body_set.bodies
    cdef bint is_reversed = bodies[first].id > bodies[second].id
    if self.body_set.has_copies:
        is_reversed = name_of(&bodies[first]) > name_of(&bodies[second])
    cdef int swap = (second - first) * is_reversed
    first, second = first + swap, second - swap
    cdef const Body* a = &bodies[first]
    cdef const Body* b = &bodies[second]
    cdef bint circles = a.props.radius > 0 and b.props.radius > 0
    cdef double x, y
    cdef Impact m
    if not passes_filter(self, a, b):
        return 0
    begin_impact(bodies, first, second, self.body_set.env.dt, &m)
    if a.x == b.x and a.y == b.y and (a.props.compound == b.props.compound):
        # No way out is the right one. A crowd that all took the same would spread into a line.
        if self.body_set.has_copies:  # whose ids and ticks depend on the other copies
            sincos_degrees(hashed_angle(mix_real(mix(name_of(a), name_of(b)), a.x + a.y)), &y, &x)
        else:
            sincos_degrees(hashed_angle(mix(mix(a.id, b.id), self.body_set.salt)), &y, &x)
        one_point(x, y, a.x, a.y, -2 * (a.props.core_radius + b.props.core_radius), &m.manifold)
    elif circles:
        collide_circles(a, b, &m)
    elif (
        m.motion_bound > slow_motion_bound() or a.props.compound != NULL or b.props.compound != NULL
    ):
        collide_parts(self, a, b, &m)
        return collide_core(self, a, b, &m)
    elif not collide_primitives(a, b, &m):
        return 0
    add(self, &m, key_of(a.id, b.id, 0)).flags = CIRCLES * circles
    return 0


cdef int collide_pairs(
    NarrowPhase self, const CandidatePair* found, Py_ssize_t count, Py_ssize_t limit
) except -1 nogil:
    # It stops once it has more than `limit` contacts.
    cdef CandidatePair[CHUNK] pairs
    cdef Py_ssize_t i, first = 0
    while first < count and self.count <= limit:
        for i in range(filter_pairs(self, found + first, count - first, pairs)):
            if self.count <= limit:
                collide_bodies(self, pairs[i].first, pairs[i].second)
        first += CHUNK
    return 0


cdef struct PairJob:
    const CandidatePair* pairs
    Py_ssize_t limit
    void** outputs
    Py_ssize_t[MAX_THREADS + 1] starts  # where each thread's contacts go, once all are found


cdef int collide_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const PairJob* m = <PairJob*>job
    return collide_pairs(<NarrowPhase>m.outputs[part], m.pairs + first, stop - first, m.limit)


cdef int copy_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    # Some of the contacts that the other threads found, whichever of them that was.
    cdef const PairJob* m = <PairJob*>job
    cdef Contact* contacts = (<NarrowPhase>m.outputs[0]).contacts
    cdef Py_ssize_t end
    cdef int source = 1
    first, stop = first + m.starts[1], stop + m.starts[1]
    while first < stop:
        end = min(m.starts[source + 1], stop)
        if first < end:
            memcpy(
                contacts + first,
                (<NarrowPhase>m.outputs[source]).contacts + (first - m.starts[source]),
                (end - first) * sizeof(Contact),
            )
            first = end
        source += 1
    return 0


cdef int collide_in_parallel(NarrowPhase self, Py_ssize_t limit) except -1 nogil:
    cdef int part, parts = self.body_set.threads
    cdef Py_ssize_t rest, count = self.broad.count
    cdef PairJob job
    job.pairs, job.limit, job.outputs = self.broad.pairs, limit, self.outputs
    for part in range(1, parts):
        (<NarrowPhase>self.outputs[part]).count = 0
        (<NarrowPhase>self.outputs[part]).bouncy = False
    run_parts(parts, collide_part, &job, count)
    job.starts[0] = 0
    for part in range(parts):
        job.starts[part + 1] = job.starts[part] + (<NarrowPhase>self.outputs[part]).count
    if job.starts[parts] > limit:  # again, to stop just where one thread would
        rest = part_start(count, 1, parts)
        return collide_pairs(self, job.pairs + rest, count - rest, limit)
    if job.starts[parts] > self.count:
        self.contacts = <Contact*>self.memory.reserve(job.starts[parts] * sizeof(Contact))
        run_parts(parts, copy_part, &job, job.starts[parts] - self.count)
        self.count = job.starts[parts]
        for part in range(1, parts):
            self.bouncy |= (<NarrowPhase>self.outputs[part]).bouncy
    return 0


cdef int gather_obstacles(
    NarrowPhase self, int index, const Convex* convex, const uint32_t* slots, Py_ssize_t count
) except -1 nogil:
    cdef const EnvState* env = &self.body_set.env
    cdef Body* body = &self.body_set.bodies[index]
    cdef double dt = env.dt, x = displacement(body.vx, body.ax, dt)
    cdef double y = displacement(body.vy, body.ay, dt)
    cdef AABB near = inflated(convex_aabb(convex), contact_margin() + angular_bound_of(body, dt))
    cdef const Body* other
    cdef Collider shape
    cdef Py_ssize_t i
    cdef int place
    self.obstacles.count = 0
    for i in range(count):
        place = self.body_set.load_passive(slots[i])
        other = &self.body_set.bodies[place]
        if passes_filter(self, other, body) and not (
            other.props.kind == CHARACTER
            and <uint64_t>integer(&other.columns[FLOOR], other.row)[0] == body.id
        ):
            shape = collider_of(other)
            self.obstacles.add_entity(
                &shape,
                swept(
                    inflated(near, angular_bound_of(other, dt)), x - other.vx * dt,
                    y - other.vy * dt,
                ),
                other.id, place, other.props.one_way,
                other.vx != 0 or other.vy != 0 or other.spin != 0,
            )
    if env.layer_count and body.props.mask & TILE_BITS:
        self.obstacles.add_tiles(env, near, x, y)
    if env.bounded and body.props.bounded:
        self.obstacles.add_walls(env, swept(near, x, y))
    body.flags |= NEAR_OBSTACLE * (self.obstacles.count > 0)
    return 0


cdef int collide_obstacle(
    NarrowPhase self, int index, const Convex* convex, int part, int i
) except -1 nogil:
    cdef Obstacle* obstacle = &self.obstacles.items[i]
    cdef Body* body = &self.body_set.bodies[index]
    cdef int owner = obstacle.user_index if obstacle.user_index >= 0 else self.body_set.awake
    cdef const Body* other = &self.body_set.bodies[owner]
    cdef uint64_t key = key_of(
        obstacle.owner, body.id, <uint64_t>(obstacle.kind << 28 | obstacle.part) << 32 | part
    )
    cdef Impact m
    cdef Convex there
    begin_impact(self.body_set.bodies, owner, index, self.body_set.env.dt, &m)
    if not collide_convexes(&obstacle.convex, convex, &m, &there):
        return 0
    body.penetration = max(
        positive(-min_separation(&m.manifold))
        + (fabs(other.vx) + fabs(other.vy)) * self.body_set.env.dt,
        body.penetration,
    )
    if is_too_deep(body, -min_separation(&m.manifold)):
        if m.time == 0 and self.obstacles.count > 1 and is_ground(self.body_set.bodies, obstacle):
            body.flags |= BURIED
    if m.time > 0:
        convex = &there
    if not self.obstacles.fix_ghost_contact(i, convex, skin_of(&m), &m.manifold):
        return 0
    cdef double gap = min_separation(&m.manifold)
    cdef int was_on = record_for(self.body_set, body).on_one_way
    cdef double max_depth = one_way_depth() + body.props.core_radius * was_on
    if obstacle.one_way:
        # Another body may have knocked it in during the last tick, when it had no contact here.
        max_depth += min(
            positive(-body.vx * obstacle.up_x - body.vy * obstacle.up_y) * self.body_set.env.dt,
            body.props.core_radius,
        )
        if not faces_up(obstacle, m.manifold.normal_x, m.manifold.normal_y) or (
            gap < -max_depth and was_on != PRESSED_IN and self.cache.find(key) == NULL
        ):
            return 0
        obstacle.occludes = True
        body.flags |= ON_ONE_WAY | IN_ONE_WAY * (was_on == PRESSED_IN and gap < -one_way_depth())
    cdef Contact* contact = add(self, &m, key)
    contact.owner, contact.kind = obstacle.owner, obstacle.kind
    # What only lies near a sleeper lets it sleep, or two could take turns to wake each other.
    if other.id and (gap < 0 or m.time > 0 or record_for(self.body_set, body).sleep_time == 0):
        self.body_set.request_wake(record_for(self.body_set, other))
    return 0


cdef int collide_obstacles(
    NarrowPhase self, int index, const uint32_t* slots, Py_ssize_t count
) except -1 nogil:
    cdef Collider shape = collider_of(&self.body_set.bodies[index])
    cdef PartIterator it = all_parts(&shape)
    cdef const Obstacle* obstacle
    cdef Convex convex
    cdef const Body* bodies = self.body_set.bodies
    cdef Body* body = &self.body_set.bodies[index]
    cdef Py_ssize_t first = self.count
    cdef bint buried = False
    cdef int i, one_way
    while not buried and next_part(&it, &convex):
        gather_obstacles(self, index, &convex, slots, count)
        buried = self.obstacles.count and is_buried(bodies, self.obstacles, body, &convex)
        for one_way in range(1, -1, -1):  # first, since those that hold it hide seams
            for i in range(self.obstacles.count):
                obstacle = &self.obstacles.items[i]
                if obstacle.one_way == one_way and not obstacle.enclosed:
                    collide_obstacle(self, index, &convex, it.part, i)
    if buried or body.flags & BURIED or (
        self.count > first + 1 and is_wedged(bodies, self.contacts + first, self.count - first)
    ):
        self.count, self.has_buried = first, True
        body.flags |= BURIED
        if record_for(self.body_set, body).on_one_way:
            body.flags |= ON_ONE_WAY | IN_ONE_WAY
    return 0


cdef inline bint near_walls(const EnvState* env, const FloatAABB* box) noexcept nogil:
    cdef double margin = contact_margin()
    return env.bounded and (
        (box.left <= <float>(env.low[0] + margin))
        | (box.top <= <float>(env.low[1] + margin))
        | (box.right >= <float>(env.high[0] - margin))
        | (box.bottom >= <float>(env.high[1] - margin))
    )


cdef uint32_t* list_copies(NarrowPhase self) except NULL nogil:
    # Those of the solid bodies, which `collide_awake_pairs` needs too.
    cdef int i, count = self.body_set.solid_count
    cdef uint32_t* copies = self.body_set.passives.reserve_copies(count)
    cdef const Body* body
    self.copies.reserve(count)
    for i in range(count):
        body = &self.body_set.bodies[self.body_set.solids[i]]
        copies[i] = copy_of(body.columns, body.row)
        self.copies.members[i] = Member(body.props.bits, body.props.mask, copies[i])
    return copies


@cython.final
cdef class NarrowPhase:
    def __cinit__(
        self, BodySet body_set not None, Joints joints not None, ContactCache cache not None
    ):
        self.body_set, self.joints, self.cache = body_set, joints, cache
        self.broad, self.obstacles = BroadPhase(), Obstacles()
        self.memory, self.buried_memory, self.worker_copies = Scratch(), Scratch(), []
        self.outputs[0], self.broad_outputs[0] = <void*>self, <void*>self.broad

    cdef int prepare(self) except -1:
        cdef NarrowPhase copy
        cdef int part
        for part in range(len(self.worker_copies) + 1, self.body_set.threads):
            copy = NarrowPhase(self.body_set, self.joints, self.cache)
            self.worker_copies.append(copy)
            self.outputs[part], self.broad_outputs[part] = <void*>copy, <void*>copy.broad
        if self.body_set.has_copies and self.copies is None:
            self.copies = CopyPairs()
        self.count = self.buried_count = self.has_buried = 0
        self.broad.threads, self.broad.outputs = self.body_set.threads, self.broad_outputs
        return 0

    cdef int collide_with_passive(self) except -1 nogil:
        cdef const EnvState* env = &self.body_set.env
        cdef FloatAABB* boxes = self.body_set.boxes
        cdef int i, count = self.body_set.solid_count
        self.count, self.bouncy = 0, False
        enter_phase(BROAD_PHASE)
        self.body_set.passives.search(
            boxes, count, list_copies(self) if self.body_set.has_copies else NULL
        )
        enter_phase(NARROW_PHASE)
        cdef const uint32_t* starts = self.body_set.passives.starts
        for i in range(count):
            if starts[i + 1] > starts[i] or env.layer_count or near_walls(env, &boxes[i]):
                collide_obstacles(
                    self, self.body_set.solids[i], self.body_set.passives.found + starts[i],
                    starts[i + 1] - starts[i],
                )
        return 0

    cdef int collide_awake_pairs(self) except -1 nogil:
        # Only a crowd of compounds on one spot has more. The rest meet as it spreads.
        cdef Py_ssize_t room = pair_budget(self.body_set.solid_count) + 4 * self.body_set.part_count
        enter_phase(BROAD_PHASE)
        if self.body_set.has_copies:
            self.broad.count = 0
            self.copies.find_self_pairs(self.broad, self.body_set.boxes, self.body_set.solid_count)
            room += 8 * self.broad.count
        else:
            self.broad.find_self_pairs(self.body_set.boxes, self.body_set.solid_count)
        enter_phase(NARROW_PHASE)
        if self.body_set.threads > 1:
            return collide_in_parallel(self, self.count + room)
        return collide_pairs(self, self.broad.pairs, self.broad.count, self.count + room)

    cdef int hold_buried(self) except -1 nogil:
        cdef Body* body
        cdef int i
        for i in range(self.body_set.awake if self.has_buried else 0):
            body = &self.body_set.bodies[i]
            if body.flags & BURIED:
                self.buried = <BuriedBody*>self.buried_memory.reserve(
                    (self.buried_count + 1) * sizeof(BuriedBody)
                )
                self.buried[self.buried_count] = BuriedBody(
                    body.id, body.vx, body.vy, body.spin, body.flags & JOINTED
                )
                self.buried_count += 1
                body.vx = body.vy = body.spin = body.ax = body.ay = body.angular_accel = 0
        return 0
