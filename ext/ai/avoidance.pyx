"""Collision avoidance between discs of any size, in two stages.

From afar, two agents whose relative velocity is inside their velocity obstacle share the turn that
takes it to the obstacle's edge (reciprocal velocity obstacles, van den Berg, Lin and Manocha 2008).

Up close that would end in a standstill, so there they take turns. Whoever has the right of way
picks its step first, and those in its way make room and pass the need on, as in priority
inheritance (Okumura, Machida, Defago and Tamura 2019). So in a corridor one side backs out.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from glengine._ext.ai.agent cimport ARRIVED, HAS_GOAL, HAS_WAY, Agent, dot, size_of
from glengine._ext.ai.course cimport Course
from glengine._ext.ai.half_planes cimport Choice, add_limit, begin_choice
from glengine._ext.ai.walls cimport Walls, limit_by_walls
from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB
from glengine._ext.core.memory cimport Scratch, clamp_floor
from glengine._ext.core.rng cimport hashed_angle, mix
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.vec2 cimport Pair

cdef double COMFORT = 1.15  # they plan to pass at this times the sum of their radii
cdef double FORWARD = 0.5   # the part of its wish that turning aside always leaves an agent
cdef double ROOMY = 5       # agents in a square of its horizon, beyond which that shortens
cdef double CLOSE = 1.5     # steps of each, within which two agents take turns
cdef double SLOP = 0.02     # of the smaller radius: an overlap that is left alone
cdef double HINDERED = 0.8  # one that gets less of its step than this makes others back out
cdef double RETREAT = 0.7   # of its top speed: how fast one backs out
cdef double CONFINED = 3    # radii from a wall, within which one has no room to step aside
cdef double LOOSENING = 4   # seconds between the tries to undo a deadlock
cdef double EASING = 0.25   # of its top speed: how fast one backs off then
cdef double START = 0.2     # the seconds in which one in a throng gets going again

cdef enum:
    MAX_NEIGHBOURS = 16  # that one agent heeds in a tick
    INDEX_BITS = 25      # as many as a world has entities
    DISTANCE_BITS = 18   # the lowest of a rank

cdef enum:
    WAITING, CALLED, DECIDED


cdef struct Neighbour:
    Pair normal   # towards it
    double gap
    int index


@cython.final
cdef class Avoidance:
    def __cinit__(self):
        self.broad, self.disc_memory, self.boxes = BroadPhase(), Scratch(), Scratch()
        self.counts, self.close_memory = Scratch(), Scratch()
        self.links, self.order = Scratch(), Scratch()

    cdef int begin(self, int most) except -1:
        self.discs, self.count = <Disc*>self.disc_memory.reserve(most * sizeof(Disc)), 0
        return 0

    cdef int anticipate(self, double dt) except -1:
        cdef FloatAABB* boxes = <FloatAABB*>self.boxes.reserve(self.count * sizeof(FloatAABB))
        cdef Py_ssize_t i
        cdef Disc* a
        cdef Disc* b
        cdef double x, y, half
        shorten_horizons(self)
        for i in range(self.count):
            a = &self.discs[i]
            x, y = a.wish.x * a.horizon, a.wish.y * a.horizon
            half = a.radius + CLOSE * a.reach
            boxes[i] = FloatAABB(
                a.at.x + min(x, 0) - half, a.at.y + min(y, 0) - half,
                a.at.x + max(x, 0) + half, a.at.y + max(y, 0) + half,
            )
        self.broad.find_self_pairs(boxes, self.count)
        cdef const CandidatePair* pairs = self.broad.pairs
        cdef CandidatePair* close = <CandidatePair*>self.close_memory.reserve(
            (self.broad.count + 1) * sizeof(CandidatePair)
        )
        cdef Py_ssize_t close_count = 0
        for i in range(self.broad.count):
            a, b = &self.discs[pairs[i].first], &self.discs[pairs[i].second]
            x, y = b.at.x - a.at.x, b.at.y - a.at.y
            half = a.radius + b.radius + CLOSE * (a.reach + b.reach)
            close[close_count] = pairs[i]
            close_count += x * x + y * y < half * half
            turn_aside(a, b, Pair(x, y))
        for i in range(close_count):
            note_jam(&self.discs[close[i].first], &self.discs[close[i].second])
        self.close, self.close_count = close, close_count
        for i in range(self.count):
            keep_going(&self.discs[i])
        return 0

    cdef int resolve(self, double dt, uint64_t tick) except -1:
        if self.close_count == 0:
            return 0
        cdef int count = self.count, i, first, waiting, done = 0
        cdef uint32_t* starts = link(self)
        cdef uint32_t* others = starts + count + 2
        cdef uint64_t* order = <uint64_t*>self.order.reserve(<size_t>count * 21)
        cdef int* queue = <int*>(order + 2 * count)
        cdef uint8_t* states = <uint8_t*>(queue + count)
        cdef Disc* disc
        cdef int listed = 0
        # One with the right of way can trap another in a corner, so now and then it lets go.
        cdef bint loosens = tick * dt % LOOSENING > 0.8 * LOOSENING
        for i in range(count):
            if starts[i] != starts[i + 1]:
                disc = &self.discs[i]
                disc.wish = Pair(disc.agent.velocity[0] * dt, disc.agent.velocity[1] * dt)
                order[listed], listed = rank_of(disc.agent) << INDEX_BITS | i, listed + 1
                disc.stream = order[listed - 1] >> INDEX_BITS + DISTANCE_BITS
                start_gently(disc, dt)
        memset(states, WAITING, <uint32_t>count)
        order = sort_by_rank(order, order + count, listed)
        for i in range(listed):
            first = order[i] & ((1 << INDEX_BITS) - 1)
            if states[first] != WAITING:
                continue
            if loosens:
                count = starts[first + 1] - starts[first]
                loosen(self.discs, first, others + starts[first], count, states)
            queue[done], waiting = first, done + 1
            while done < waiting:  # those whom it presses go next, whatever their own rank
                first, done = queue[done], done + 1
                waiting += choose_step(
                    self.discs, first, others + starts[first], starts[first + 1] - starts[first],
                    states, queue + waiting, tick, dt,
                )
        return 0


cdef int shorten_horizons(Avoidance self) except -1:
    # In a throng only the nearest matter, and looking far would make a pair with hundreds.
    cdef double side = 0
    cdef size_t size = 64
    cdef int i
    cdef Disc* disc
    for i in range(self.count):
        disc = &self.discs[i]
        side += 2 * disc.radius + disc.agent.speed * disc.horizon
    while size < 2 * <size_t>self.count:
        size *= 2
    cdef uint32_t* counts = <uint32_t*>self.counts.reserve((size + self.count) * 4)
    cdef uint32_t* cells = counts + size
    cdef double scale = self.count / side
    memset(counts, 0, size * 4)
    for i in range(self.count):
        disc = &self.discs[i]
        cells[i] = (
            <uint32_t>clamp_floor(disc.at.x * scale, -(1 << 30), 1 << 30)
            + <uint32_t>clamp_floor(disc.at.y * scale, -(1 << 30), 1 << 30) * 0x9E3779B1U
        ) & (size - 1)
        counts[cells[i]] += 1
    for i in range(self.count):
        self.discs[i].horizon *= min(ROOMY / counts[cells[i]], 1)
    return 0


cdef inline void turn_aside(Disc* a, Disc* b, Pair offset) noexcept:
    cdef Pair closing = Pair(a.wish.x - b.wish.x, a.wish.y - b.wish.y)
    cdef double towards = dot(closing, offset), square = dot(offset, offset)
    cdef double radius = (a.radius + b.radius) * COMFORT, tangent = square - radius * radius
    cdef double miss = towards * towards - dot(closing, closing) * tangent
    if not ((towards > 0) & (miss > 0) & (tangent > 0)):
        return
    cdef double horizon = max(a.horizon, b.horizon), time = tangent / (towards + sqrt(miss))
    if not (time < horizon and a.weight + b.weight > 0):
        return
    # They keep to the side on which they are passing already, and head on they keep right.
    cdef double x = closing.x + a.velocity.x - b.velocity.x
    cdef double y = closing.y + a.velocity.y - b.velocity.y
    cdef double side = 1 if offset.x * y - offset.y * x >= -0.2 * towards else -1
    tangent = side * sqrt(tangent)
    cdef Pair out = Pair(  # the normal of that edge of the obstacle
        (-offset.x * radius - offset.y * tangent) / square,
        (offset.x * tangent - offset.y * radius) / square,
    )
    cdef double turn = -dot(closing, out) * min(3 * (1 - time / horizon), 1) / (a.weight + b.weight)
    a.wish = Pair(a.wish.x + out.x * turn * a.weight, a.wish.y + out.y * turn * a.weight)
    b.wish = Pair(b.wish.x - out.x * turn * b.weight, b.wish.y - out.y * turn * b.weight)


cdef inline void note_jam(Disc* a, Disc* b) noexcept:
    # One is jammed behind another who has a different goal, and is not getting out of its way.
    cdef Pair offset = Pair(b.at.x - a.at.x, b.at.y - a.at.y)
    cdef const Agent* one = a.agent
    cdef const Agent* other = b.agent
    if not (a.weight > 0 and b.weight > 0 and one.flags & other.flags & HAS_WAY):
        return
    if one.goal.x != other.goal.x or one.goal.y != other.goal.y:
        if dot(one.desired, offset) > 0 and dot(one.desired, b.velocity) < one.speed / 5:
            a.veers = True
        if dot(other.desired, offset) < 0 and dot(other.desired, a.velocity) < other.speed / 5:
            b.veers = True


cdef inline bint is_confined(const Disc* disc) noexcept:
    cdef Walls walls
    return disc.course != NULL and (<Course>disc.course).walls_near(
        disc.agent, &walls, Pair(0, 0), CONFINED * disc.radius
    )


cdef inline void keep_going(Disc* disc) noexcept:
    # Gives the agent its new wish, which still has to take it some of its way.
    cdef Agent* agent = disc.agent
    cdef Pair own = agent.desired, wish = Pair(disc.wish.x / agent.speed, disc.wish.y / agent.speed)
    cdef double square = dot(own, own), lack = FORWARD * square - dot(wish, own)
    if lack > 0:
        wish = Pair(wish.x + own.x * lack / square, wish.y + own.y * lack / square)
    if disc.veers and not is_confined(disc):  # so a jam in the open turns, like a roundabout
        wish = Pair(own.x - own.y, own.y + own.x)
    disc.own, disc.retreats = own, False
    if disc.weight > 0:
        agent.desired = wish


cdef uint32_t* link(Avoidance self) except NULL:
    # Where each disc's neighbours start, for `count` + 1 discs, and after one more entry, those.
    cdef size_t entries = self.count + 2 + 2 * self.close_count
    cdef uint32_t* starts = <uint32_t*>self.links.reserve(entries * 4)
    cdef uint32_t* others = starts + self.count + 2
    cdef Py_ssize_t i
    cdef CandidatePair pair
    memset(starts, 0, (<size_t>self.count + 2) * 4)
    for i in range(self.close_count):
        starts[self.close[i].first + 2] += 1
        starts[self.close[i].second + 2] += 1
    for i in range(self.count):
        starts[i + 2] += starts[i + 1]
    for i in range(self.close_count):
        pair = self.close[i]
        others[starts[pair.first + 1]], others[starts[pair.second + 1]] = pair.second, pair.first
        starts[pair.first + 1] += 1
        starts[pair.second + 1] += 1
    return starts


cdef inline uint64_t rank_of(const Agent* agent) noexcept:
    # The lower goes first. Those on their way come before the rest. Then it goes by where the goal
    # is, so that one stream keeps the right of way over another, and last by how far off that is.
    cdef float place = 0, distance = 1e30
    cdef uint32_t[2] bits
    if agent.flags & HAS_WAY:
        distance = <float>min(agent.remaining, 1e30)
    if agent.flags & HAS_GOAL:
        place = <float>max(min(agent.goal.x + 0.618 * agent.goal.y, 1e30), -1e30) + 0
    memcpy(&bits[0], &place, 4)
    memcpy(&bits[1], &distance, 4)
    bits[0] = bits[0] if bits[0] >> 31 else ~bits[0] ^ 0x80000000U
    cdef uint64_t is_idle = agent.flags & ARRIVED != 0 or agent.desired.x == agent.desired.y == 0
    return is_idle << 38 | <uint64_t>(bits[0] >> 12) << DISTANCE_BITS | bits[1] >> 13


cdef uint64_t* sort_by_rank(uint64_t* items, uint64_t* spare, int count) noexcept:
    # A radix sort, which keeps the order of equals. Returns whichever array has the result.
    cdef uint32_t[256] starts
    cdef uint32_t total
    cdef int i, shift
    for shift in range(24, 64, 8):
        memset(starts, 0, sizeof(starts))
        for i in range(count):
            starts[items[i] >> shift & 255] += 1
        total = 0
        for i in range(256):
            total, starts[i] = total + starts[i], total
        for i in range(count):
            spare[starts[items[i] >> shift & 255]] = items[i]
            starts[items[i] >> shift & 255] += 1
        items, spare = spare, items
    return items


cdef inline int find_neighbours(
    const Disc* discs, int own, const uint32_t* others, int count, Neighbour* out, uint64_t tick
) noexcept:
    # Up to MAX_NEIGHBOURS of the nearest.
    cdef const Disc* disc = &discs[own]
    cdef int i, j, found = 0, furthest
    cdef double distance
    cdef Neighbour near
    for i in range(count):
        near.index = others[i]
        near.normal = Pair(discs[near.index].at.x - disc.at.x, discs[near.index].at.y - disc.at.y)
        distance = size_of(near.normal)
        near.gap = distance - disc.radius - discs[near.index].radius
        near.gap += SLOP * min(disc.radius, discs[near.index].radius)
        if distance > 1e-9:
            near.normal = Pair(near.normal.x / distance, near.normal.y / distance)
        else:
            sincos_degrees(hashed_angle(mix(own, tick)), &near.normal.y, &near.normal.x)
        if found < MAX_NEIGHBOURS:
            out[found], found = near, found + 1
            continue
        furthest = 0
        for j in range(1, found):
            furthest = j if out[j].gap > out[furthest].gap else furthest
        if near.gap < out[furthest].gap:
            out[furthest] = near
    return found


cdef inline void start_gently(Disc* disc, double dt) noexcept:
    # Or one who has given way would spring back in the next tick, and the throng would shake.
    # However slow its own acceleration, it stops going backwards as soon as the others do.
    cdef double length = size_of(disc.own)
    if not length > 0:
        return
    cdef Pair way = Pair(disc.own.x / length, disc.own.y / length)
    cdef double before = dot(disc.velocity, way) * dt, gain = dot(disc.wish, way) - before
    cdef double most = disc.agent.speed * dt * dt / START
    cdef double change = min(max(gain, min(most, -before)) if before < 0 else gain, most) - gain
    disc.wish = Pair(disc.wish.x + way.x * change, disc.wish.y + way.y * change)
    length = size_of(disc.wish)
    if length > disc.reach:
        disc.wish = Pair(disc.wish.x * disc.reach / length, disc.wish.y * disc.reach / length)


cdef int choose_step(
    Disc* discs, int own, const uint32_t* others, int count, uint8_t* states, int* called,
    uint64_t tick, double dt,
) noexcept:
    # Lists those who now have to make room for it in `called`, and returns how many they are.
    cdef Disc* disc = &discs[own]
    cdef const Disc* other
    cdef Neighbour[MAX_NEIGHBOURS] near
    cdef Choice choice
    cdef Walls walls
    cdef double most
    cdef int i, wall_count
    count = find_neighbours(discs, own, others, count, near, tick)
    begin_choice(&choice, disc.wish, max(disc.reach, size_of(disc.wish)))
    if disc.course != NULL and (<Course>disc.course).walls_near(
        disc.agent, &walls, disc.wish, disc.reach
    ):
        limit_by_walls((<Course>disc.course).lattice, &walls, &choice)
    wall_count = choice.count
    for i in range(count):  # its claim: to leave room for the next step of those who went before
        other = &discs[near[i].index]
        if states[near[i].index] != DECIDED:
            continue
        most = near[i].gap + dot(other.wish, near[i].normal)
        if other.stream <= disc.stream:
            most += min(dot(other.claim, near[i].normal), 0)
        most = max(most, -0.95 * choice.speed)
        if most < choice.speed and not add_limit(&choice, near[i].normal, most):
            if not add_limit(&choice, near[i].normal, most / 2):
                add_limit(&choice, near[i].normal, most / 6)
    disc.claim = choice.wanted = choice.best
    choice.count = wall_count
    for i in range(wall_count):  # so that standing still meets every limit
        choice.planes[i].most = max(choice.planes[i].most, 0)
    for i in range(count):  # its step: as much of that as is safe, whatever the rest then do
        other = &discs[near[i].index]
        most = near[i].gap
        if states[near[i].index] == DECIDED:
            most += dot(other.wish, near[i].normal)
        # Those who are deep in each other, as on one spot, have to pass through to get apart.
        if most < choice.speed and near[i].gap > -min(disc.radius, other.radius):
            add_limit(&choice, near[i].normal, max(most, 0))
    disc.wish, states[own] = choice.best, DECIDED
    disc.agent.velocity[0], disc.agent.velocity[1] = disc.wish.x / dt, disc.wish.y / dt
    return call_on(discs, disc, near, count, states, called)


cdef void back_out(Disc* disc, double pace) noexcept:
    cdef double own = size_of(disc.own), step = pace * disc.reach
    cdef Pair way = Pair(-disc.own.x / own, -disc.own.y / own)
    if disc.course != NULL:
        way = (<Course>disc.course).way_back(disc.agent, disc.own)
    disc.retreats, disc.wish = True, Pair(way.x * step, way.y * step)


cdef void loosen(
    Disc* discs, int own, const uint32_t* others, int count, const uint8_t* states
) noexcept:
    # One who is wedged between walls eases back, while those who face it go on backing out.
    cdef Disc* disc = &discs[own]
    cdef Disc* other
    cdef int i
    cdef bint is_hindered = False
    cdef double speed = size_of(disc.velocity) / disc.agent.speed
    if speed > EASING * 1.1 or size_of(disc.own) < 0.5 or disc.agent.flags & ARRIVED:
        return
    if dot(disc.velocity, disc.own) > 0.12 * disc.agent.speed or not is_confined(disc):
        return
    for i in range(count):
        other = &discs[others[i]]
        if states[others[i]] != WAITING:
            continue
        is_hindered = True
        if other.stream > disc.stream and other.weight > 0:
            back_out(other, RETREAT)
    if is_hindered:
        back_out(disc, EASING)


cdef void give_way(Disc* disc, const Disc* to, Pair normal, double length) noexcept:
    # Between walls it backs out, and those behind it do too. In the open it steps aside.
    cdef double step = RETREAT * disc.reach, own = size_of(disc.own)
    cdef Pair way = Pair(to.claim.x / length, to.claim.y / length)
    if own > 0 and not disc.agent.flags & ARRIVED and (to.retreats or is_confined(disc)):
        back_out(disc, RETREAT)
        return
    cdef double side = 1 if way.x * normal.y - way.y * normal.x > 0.05 else -1
    disc.wish = Pair((0.3 * way.x - side * way.y) * step, (0.3 * way.y + side * way.x) * step)


cdef inline int call_on(
    Disc* discs, Disc* disc, const Neighbour* near, int count, uint8_t* states, int* called
) noexcept:
    # Those in the way of its claim go next. If it is held up, those who face it turn back.
    cdef double length = size_of(disc.claim), pressure, scale
    cdef bint insists = disc.retreats or dot(disc.wish, disc.claim) < HINDERED * length * length
    cdef Disc* other
    cdef int i, calls = 0
    if insists and not disc.retreats:  # at the speed that it is trying to reach
        scale = max(disc.reach * size_of(disc.own) / length, 1)
        disc.claim, length = Pair(disc.claim.x * scale, disc.claim.y * scale), length * scale
    for i in range(count):
        other = &discs[near[i].index]
        if states[near[i].index] == DECIDED or other.stream < disc.stream:
            continue
        pressure = max(dot(disc.claim, near[i].normal), 0)
        if insists and pressure > 0 and dot(other.own, disc.claim) <= 0 and (
            pressure > 0.3 * length or near[i].gap < pressure + 0.1 * disc.reach
        ) and not disc.agent.flags & ARRIVED:
            give_way(other, disc, near[i].normal, length)
        elif dot(disc.wish, near[i].normal) + pressure <= near[i].gap:
            continue
        if states[near[i].index] == WAITING:
            states[near[i].index], called[calls] = CALLED, near[i].index
            calls += 1
    return calls
