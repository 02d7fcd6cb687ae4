"""Speculative contacts: what each awake body touches, or will touch within the tick.

A fast pair is followed to where it meets, and gets the contact that it will have there. So speed
carries nothing through a wall, and nothing bounces off what it would only have passed by.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from glengine._ext.collision.broad_phase cimport Box, BroadPhase, Candidate, end_of_run, plenty_for
from glengine._ext.collision.collider cimport (
    Collider,
    PieceWalk,
    all_pieces,
    extent_around,
    next_piece,
    pieces_near,
)
from glengine._ext.collision.manifold cimport least_separation, one_point
from glengine._ext.collision.seams cimport Obstacle, Scenery, faces_up, ledge_depth
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.profiler cimport BROAD, NARROW, lap
from glengine._ext.core.rng cimport angle_of, mix, scramble
from glengine._ext.core.task_pool cimport halve, middle_of
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport CHARACTER, FLOOR, integer
from glengine._ext.ecs.environment cimport Setting
from glengine._ext.geometry.convex cimport Extent, Piece, extent_of, grown, positive, swept
from glengine._ext.physics.body cimport (
    JOINTED,
    NEAR,
    RIDING,
    Body,
    builds_collide,
    collider_of,
    contact_margin,
    core_of,
    flight,
    swing_of,
)
from glengine._ext.physics.body_set cimport Roster, record_for
from glengine._ext.physics.contact cimport ROUND, Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.time_of_impact cimport (
    Meeting,
    approach,
    begin,
    fill_contact,
    meet_circles,
    meet_pieces,
    meet_plain,
    skin_of,
    slow_reach,
)

cdef enum:
    RUN = 32  # pairs that go through both stages together, while their bodies are in the cache


cdef inline uint64_t key_of(uint64_t a, uint64_t b, uint64_t parts) noexcept nogil:
    return scramble(scramble(a + parts * 0x9E3779B97F4A7C15ULL) + b)


cdef inline Contact* add(NarrowPhase self, const Meeting* m, uint64_t key) except NULL nogil:
    if <size_t>(self.count + 1) * sizeof(Contact) > self.memory.capacity:
        self.contacts = <Contact*>self.memory.reserve((self.count + 1) * sizeof(Contact))
    cdef Contact* c = &self.contacts[self.count]
    self.count += 1
    fill_contact(self.roster.bodies, m, self.roster.setting.dt, c)
    c.key = key
    self.bouncy |= c.restitution > 0
    return c


cdef Py_ssize_t sift(
    NarrowPhase self, const Candidate* found, Py_ssize_t count, Candidate* pairs
) noexcept nogil:
    # Turns the broad phase's pairs into bodies, and drops the circles that miss each other. That is
    # most of a gas's pairs, and which ones cannot be predicted, so it is done without a branch.
    cdef const Body* bodies = self.roster.bodies
    cdef double dt = self.roster.setting.dt
    cdef const int* members = self.roster.members
    cdef Py_ssize_t i, kept = 0
    cdef const Body* a
    cdef const Body* b
    for i in range(count):
        pairs[i] = Candidate(members[found[i].first], members[found[i].second])
        prefetch(&bodies[pairs[i].first], sizeof(Body))
        prefetch(&bodies[pairs[i].second], sizeof(Body))
    for i in range(count):
        pairs[kept] = pairs[i]
        a, b = &bodies[pairs[kept].first], &bodies[pairs[kept].second]
        kept += (a.build.radius * b.build.radius == 0) | approach(
            a, b, flight(b.vx - a.vx, b.ax - a.ax, dt), flight(b.vy - a.vy, b.ay - a.ay, dt)
        ).matters
    return kept


cdef int meet_figures(NarrowPhase self, const Body* a, const Body* b, Meeting* m) except -1 nogil:
    cdef Collider first = collider_of(a), second = collider_of(b)
    cdef double room = contact_margin() + m.sweep.swing
    cdef Piece one, other, there
    cdef PieceWalk inner, outer = pieces_near(
        &second, swept(grown(extent_around(&first), room), -m.sweep.x, -m.sweep.y)
    )
    while next_piece(&outer, &other):
        inner = pieces_near(&first, swept(grown(extent_of(&other), room), m.sweep.x, m.sweep.y))
        while next_piece(&inner, &one):
            if meet_pieces(&one, &other, m, &there):
                add(self, m, key_of(a.id, b.id, <uint64_t>inner.part << 32 | outer.part))
    return 0


cdef int meet_core(NarrowPhase self, const Body* a, const Body* b, Meeting* m) except -1 nogil:
    # A hit off its centre sets a fast body spinning, while its centre flies on. So the core of
    # the smaller body gets a contact of its own.
    cdef bint second = b.build.reach <= a.build.reach
    cdef const Body* small = b if second else a
    cdef const Body* large = a if second else b
    cdef double sign = 1 if second else -1
    cdef double way = fabs(m.sweep.x) + fabs(m.sweep.y)
    if small.build.swing == 0 or way <= max(small.build.core, slow_reach()):
        return 0
    cdef Collider shape = collider_of(large)
    cdef Piece core, piece, there
    core_of(small, &core)
    (&m.sweep.second if second else &m.sweep.first).angle = 0
    m.sweep.swing = swing_of(large, self.roster.setting.dt)
    cdef PieceWalk walk = pieces_near(
        &shape, swept(grown(extent_of(&core), m.sweep.swing), m.sweep.x * sign, m.sweep.y * sign)
    )
    while next_piece(&walk, &piece):
        if meet_pieces(&piece if second else &core, &core if second else &piece, m, &there):
            add(self, m, key_of(a.id, b.id, ~<uint64_t>walk.part))
    return 0


cdef inline bint may_meet(NarrowPhase self, const Body* a, const Body* b) noexcept nogil:
    return builds_collide(a.build, b.build) and not (
        b.flags & JOINTED and self.joints.keep_apart(a.id, b.id)
    )


cdef inline int meet_bodies(NarrowPhase self, int first, int second) except -1 nogil:
    cdef const Body* bodies = self.roster.bodies
    cdef int swap = (second - first) * (bodies[first].id > bodies[second].id)
    first, second = first + swap, second - swap
    cdef const Body* a = &bodies[first]
    cdef const Body* b = &bodies[second]
    cdef bint round = a.build.radius > 0 and b.build.radius > 0
    cdef double x, y
    cdef Meeting m
    if not may_meet(self, a, b):
        return 0
    begin(bodies, first, second, self.roster.setting.dt, &m)
    if a.x == b.x and a.y == b.y and (a.build.figure == b.build.figure):
        # No way out is the right one. A crowd that all took the same would spread into a line.
        sincos_degrees(angle_of(mix(mix(a.id, b.id), self.roster.now)), &y, &x)
        one_point(x, y, a.x, a.y, -2 * (a.build.core + b.build.core), &m.manifold)
    elif round:
        meet_circles(a, b, &m)
    elif m.reach > slow_reach() or a.build.figure != NULL or b.build.figure != NULL:
        meet_figures(self, a, b, &m)
        return meet_core(self, a, b, &m)
    elif not meet_plain(a, b, &m):
        return 0
    add(self, &m, key_of(a.id, b.id, 0)).flags = ROUND * round
    return 0


cdef int meet_pairs(
    NarrowPhase self, const Candidate* found, Py_ssize_t count, Py_ssize_t most
) except -1 nogil:
    # It stops once it has more than `most` contacts.
    cdef Candidate[RUN] pairs
    cdef Py_ssize_t i, first = 0
    while first < count and self.count <= most:
        for i in range(sift(self, found + first, min(count - first, RUN), pairs)):
            if self.count <= most:
                meet_bodies(self, pairs[i].first, pairs[i].second)
        first += RUN
    return 0


cdef struct Meetings:
    const Candidate* pairs
    Py_ssize_t most
    void* finders[2]


cdef int meet_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef const Meetings* m = <Meetings*>job
    return meet_pairs(<NarrowPhase>m.finders[part], m.pairs + first, stop - first, m.most)


cdef int gather_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    memcpy(
        (<NarrowPhase>job).contacts + (<NarrowPhase>job).count + first,
        (<NarrowPhase>job).twin.contacts + first, (stop - first) * sizeof(Contact),
    )
    return 0


cdef int meet_in_halves(NarrowPhase self, Py_ssize_t most) except -1 nogil:
    cdef Py_ssize_t count = self.broad.count
    cdef Meetings job
    job.pairs, job.most = self.broad.pairs, most
    job.finders[0], job.finders[1] = <void*>self, <void*>self.twin
    self.twin.count, self.twin.bouncy = 0, False
    halve(meet_part, &job, count)
    if self.count + self.twin.count > most:  # again, to stop just where one thread would
        return meet_pairs(self, job.pairs + middle_of(count), count - middle_of(count), most)
    if self.twin.count:
        self.contacts = <Contact*>self.memory.reserve(
            (self.count + self.twin.count) * sizeof(Contact)
        )
        halve(gather_part, <void*>self, self.twin.count)
        self.count, self.bouncy = self.count + self.twin.count, self.bouncy | self.twin.bouncy
    return 0


cdef int gather_scenery(
    NarrowPhase self, int index, const Piece* piece, const Candidate* pairs, Py_ssize_t count
) except -1 nogil:
    cdef const Setting* setting = &self.roster.setting
    cdef Body* body = &self.roster.bodies[index]
    cdef double dt = setting.dt, x = flight(body.vx, body.ax, dt), y = flight(body.vy, body.ay, dt)
    cdef Extent near = grown(extent_of(piece), contact_margin() + swing_of(body, dt))
    cdef const Body* other
    cdef Collider shape
    cdef Py_ssize_t i
    cdef int place
    self.scenery.count = 0
    for i in range(count):
        place = self.roster.load_still(pairs[i].second - self.roster.member_count)
        other = &self.roster.bodies[place]
        if may_meet(self, other, body) and not (
            other.build.kind == CHARACTER
            and <uint64_t>integer(&other.columns[FLOOR], other.row)[0] == body.id
        ):
            shape = collider_of(other)
            self.scenery.add_entity(
                &shape,
                swept(grown(near, swing_of(other, dt)), x - other.vx * dt, y - other.vy * dt),
                other.id, place, other.build.one_way,
                other.vx != 0 or other.vy != 0 or other.spin != 0,
            )
    if setting.layer_count and body.build.mask & TILE_BITS:
        self.scenery.add_tiles(setting, near, x, y)
    if setting.walled and body.build.walled:
        self.scenery.add_walls(setting, swept(near, x, y))
    body.flags |= NEAR * (self.scenery.count > 0)
    return 0


cdef int meet_obstacle(
    NarrowPhase self, int index, const Piece* piece, int part, int i
) except -1 nogil:
    cdef Obstacle* obstacle = &self.scenery.obstacles[i]
    cdef Body* body = &self.roster.bodies[index]
    cdef int owner = obstacle.tag if obstacle.tag >= 0 else self.roster.awake
    cdef const Body* other = &self.roster.bodies[owner]
    cdef uint64_t key = key_of(
        obstacle.owner, body.id, <uint64_t>(obstacle.kind << 28 | obstacle.part) << 32 | part
    )
    cdef Meeting m
    cdef Piece there
    begin(self.roster.bodies, owner, index, self.roster.setting.dt, &m)
    if not meet_pieces(&obstacle.piece, piece, &m, &there):
        return 0
    body.pressure = max(
        positive(-least_separation(&m.manifold))
        + (fabs(other.vx) + fabs(other.vy)) * self.roster.setting.dt,
        body.pressure,
    )
    if m.time > 0:
        piece = &there
    if not self.scenery.expose(i, piece, skin_of(&m), &m.manifold):
        return 0
    cdef double gap = least_separation(&m.manifold)
    cdef double ledge = ledge_depth() + body.build.core * record_for(self.roster, body).riding
    if obstacle.one_way:
        if not faces_up(obstacle, m.manifold.normal_x, m.manifold.normal_y) or (
            gap < -ledge and self.cache.find(key) == NULL
        ):
            return 0
        obstacle.covers = True
        body.flags |= RIDING
    cdef Contact* contact = add(self, &m, key)
    contact.owner, contact.kind = obstacle.owner, obstacle.kind
    # What only lies near a sleeper lets it sleep, or two could take turns to wake each other.
    if other.id and (gap < 0 or m.time > 0 or record_for(self.roster, body).rest == 0):
        self.roster.rouse(record_for(self.roster, other))
    return 0


cdef int meet_surroundings(
    NarrowPhase self, int index, const Candidate* pairs, Py_ssize_t count
) except -1 nogil:
    cdef Collider shape = collider_of(&self.roster.bodies[index])
    cdef PieceWalk walk = all_pieces(&shape)
    cdef const Obstacle* obstacle
    cdef Piece piece
    cdef int i, one_way
    while next_piece(&walk, &piece):
        gather_scenery(self, index, &piece, pairs, count)
        for one_way in range(1, -1, -1):  # first, since those that hold it hide seams
            for i in range(self.scenery.count):
                obstacle = &self.scenery.obstacles[i]
                if obstacle.one_way == one_way and not obstacle.buried:
                    meet_obstacle(self, index, &piece, walk.part, i)
    return 0


cdef inline bint near_walls(const Setting* setting, const Box* box) noexcept nogil:
    cdef double margin = contact_margin()
    return setting.walled and (
        (box.left <= <float>(setting.low[0] + margin))
        | (box.top <= <float>(setting.low[1] + margin))
        | (box.right >= <float>(setting.high[0] - margin))
        | (box.bottom >= <float>(setting.high[1] - margin))
    )


@cython.final
cdef class NarrowPhase:
    def __cinit__(
        self, Roster roster not None, Joints joints not None, ContactCache cache not None
    ):
        self.roster, self.joints, self.cache = roster, joints, cache
        self.broad, self.scenery = BroadPhase(), Scenery()
        self.memory = Scratch()

    cdef int get_ready(self) except -1:
        if self.roster.helped and self.twin is None:
            self.twin = NarrowPhase(self.roster, self.joints, self.cache)
        self.count, self.broad.twin = 0, self.twin.broad if self.roster.helped else None
        return 0

    cdef int meet_scenery(self) except -1 nogil:
        cdef const Setting* setting = &self.roster.setting
        cdef Box* boxes = self.roster.boxes
        cdef Py_ssize_t first, last = 0
        cdef int i, count = self.roster.member_count, stills = self.roster.still_count
        memcpy(boxes + count, self.roster.still_boxes, stills * sizeof(Box))
        self.count, self.bouncy = 0, False
        lap(BROAD)
        self.broad.surroundings(boxes, count, count + stills)
        lap(NARROW)
        for i in range(count):
            first, last = last, end_of_run(self.broad, last, i)
            if last > first or setting.layer_count or near_walls(setting, &boxes[i]):
                meet_surroundings(
                    self, self.roster.members[i], self.broad.pairs + first, last - first
                )
        return 0

    cdef int meet_each_other(self) except -1 nogil:
        # Only a crowd of figures on one spot has more. The rest meet as it spreads.
        cdef Py_ssize_t room = plenty_for(self.roster.member_count) + 4 * self.roster.pieces
        lap(BROAD)
        self.broad.neighbours(self.roster.boxes, self.roster.member_count)
        lap(NARROW)
        if self.roster.helped:
            return meet_in_halves(self, self.count + room)
        return meet_pairs(self, self.broad.pairs, self.broad.count, self.count + room)
