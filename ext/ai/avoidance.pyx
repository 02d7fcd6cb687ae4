"""Collision avoidance between discs of any size, in two stages.

From afar, two agents whose relative velocity is inside their velocity obstacle share the turn that
takes it to the obstacle's edge (reciprocal velocity obstacles, van den Berg, Lin and Manocha 2008).

Up close that would end in a standstill, so there they take turns. Whoever has least far to go picks
its step first, and those in its way make room and pass the need on, as in priority inheritance
(Okumura, Machida, Defago and Tamura 2019). So in a corridor one side backs out for the other.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from glengine._ext.ai.agent cimport ARRIVED, HAS_WAY, Agent, dot, size_of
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
cdef double PUSH = 0.2      # of the smaller radius: how far one may press into another who yields
cdef double SLOP = 0.02     # of the same: an overlap that is left alone
cdef double ROOMY = 3       # neighbours in a square of its horizon, beyond which that shortens

cdef enum:
    MAX_NEIGHBOURS = 16  # that one agent heeds in a tick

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
            x, y, half = a.wish.x * a.horizon, a.wish.y * a.horizon, a.radius + a.reach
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
            x, y, half = b.at.x - a.at.x, b.at.y - a.at.y, a.radius + b.radius + a.reach + b.reach
            close[close_count] = pairs[i]
            close_count += x * x + y * y < half * half
            turn_aside(a, b, Pair(x, y))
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
        for i in range(count):
            if starts[i] != starts[i + 1]:
                disc = &self.discs[i]
                disc.wish = Pair(disc.agent.velocity[0] * dt, disc.agent.velocity[1] * dt)
                order[listed], listed = <uint64_t>rank_of(disc.agent) << 32 | i, listed + 1
        memset(states, WAITING, <uint32_t>count)
        order = sort_by_rank(order, order + count, listed)
        for i in range(listed):
            first = <uint32_t>order[i]
            if states[first] != WAITING:
                continue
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
    cdef double side = 1 if offset.x * y - offset.y * x >= -0.05 * towards else -1
    tangent = side * sqrt(tangent)
    cdef Pair out = Pair(  # the normal of that edge of the obstacle
        (-offset.x * radius - offset.y * tangent) / square,
        (offset.x * tangent - offset.y * radius) / square,
    )
    cdef double turn = -dot(closing, out) * min(3 * (1 - time / horizon), 1) / (a.weight + b.weight)
    a.wish = Pair(a.wish.x + out.x * turn * a.weight, a.wish.y + out.y * turn * a.weight)
    b.wish = Pair(b.wish.x - out.x * turn * b.weight, b.wish.y - out.y * turn * b.weight)


cdef inline void keep_going(Disc* disc) noexcept:
    # Gives the agent its new wish, which still has to take it some of its way.
    cdef Agent* agent = disc.agent
    cdef Pair own = agent.desired, wish = Pair(disc.wish.x / agent.speed, disc.wish.y / agent.speed)
    cdef double square = dot(own, own), lack = FORWARD * square - dot(wish, own)
    if lack > 0:
        wish = Pair(wish.x + own.x * lack / square, wish.y + own.y * lack / square)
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


cdef inline uint32_t rank_of(const Agent* agent) noexcept:
    # The lower goes first: those on their way, those with no goal, and then those who have arrived.
    cdef float distance = <float>min(agent.remaining, 1e30) if agent.flags & HAS_WAY else 1e30
    cdef uint32_t bits
    memcpy(&bits, &distance, 4)
    cdef bint is_idle = agent.desired.x == 0 and agent.desired.y == 0
    return bits >> 9 & 0x3FFFFF | (1 << 23 if agent.flags & ARRIVED or is_idle else 0)


cdef uint64_t* sort_by_rank(uint64_t* items, uint64_t* spare, int count) noexcept:
    # A radix sort on 24 bits, which keeps the order of equals. Returns whichever has the result.
    cdef uint32_t[256] starts
    cdef uint32_t total
    cdef int i, shift
    for shift in range(32, 56, 8):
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


cdef int choose_step(
    Disc* discs, int own, const uint32_t* others, int count, uint8_t* states, int* called,
    uint64_t tick, double dt,
) noexcept:
    # Lists those who now have to make room for it in `called`, and returns how many they are.
    cdef Disc* disc = &discs[own]
    cdef const Disc* other
    cdef Neighbour[MAX_NEIGHBOURS] near
    cdef double[MAX_NEIGHBOURS] needs
    cdef Choice choice
    cdef Walls walls
    cdef double most, small
    cdef int i, calls = 0
    count = find_neighbours(discs, own, others, count, near, tick)
    begin_choice(&choice, disc.wish, max(disc.reach, size_of(disc.wish)))
    if disc.course != NULL and (<Course>disc.course).walls_near(
        disc.agent, &walls, disc.wish, disc.reach
    ):
        limit_by_walls((<Course>disc.course).lattice, &walls, &choice)
    for i in range(count):  # what standing still would meet
        other = &discs[near[i].index]
        small = min(disc.radius, other.radius)
        near[i].gap += SLOP * small
        if states[near[i].index] == DECIDED:
            most = near[i].gap + dot(other.wish, near[i].normal)
        else:
            most = max(near[i].gap + PUSH * small, 0)
        needs[i] = most
        if most < choice.speed and near[i].gap > -small:
            add_limit(&choice, near[i].normal, max(most, 0))
    for i in range(count):  # and then the room that it has to make, as far as it can
        most = max(needs[i], -0.95 * choice.speed)
        if most < 0 and not add_limit(&choice, near[i].normal, most):
            if not add_limit(&choice, near[i].normal, most / 2):
                add_limit(&choice, near[i].normal, most / 6)
    if choice.best.x != disc.wish.x or choice.best.y != disc.wish.y:
        disc.wish = choice.best
        disc.agent.velocity[0], disc.agent.velocity[1] = disc.wish.x / dt, disc.wish.y / dt
    states[own] = DECIDED
    for i in range(count):
        other = &discs[near[i].index]
        if states[near[i].index] == WAITING and (
            dot(disc.wish, near[i].normal) - min(dot(other.wish, near[i].normal), 0) > near[i].gap
        ):
            states[near[i].index], called[calls] = CALLED, near[i].index
            calls += 1
    return calls
