"""Who has arrived, and how a crowd comes to rest around a goal that has room for only one.

The nearest agent takes the goal. Another stands still once it is up against one who stands nearer,
and is either within the room that the crowd needs or can get no further. That is decided anew in
every tick, so when those in the middle go, the rest close up. Where the crowds of two goals meet,
one also stands behind those of the other crowd, once it has tried for a while to get past.
"""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.ai.agent cimport (
    ARRIVED,
    AVOIDS,
    BUILT_OVER,
    HAS_GOAL,
    HELD,
    LEADS,
    SOLID,
    Agent,
    dot,
    gap,
    size_of,
)
from glengine._ext.collision.broad_phase cimport BroadPhase, FloatAABB
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.store cimport Handle, Store, check_thread, is_alive
from glengine._ext.vec2 cimport Pair, Vec2

cdef enum:
    # A record's flags, beside ARRIVED and HELD. Snapshots hold them.
    AT_GOAL = 1 << 0  # it has got to the goal itself, so that others can stand behind it
    TOLD = 1 << 1     # the game has heard of its arrival
    ALL_FLAGS = AT_GOAL | TOLD | ARRIVED | HELD

# Distances between two agents, as parts of the sum of their spans.
cdef double SQUEEZED = 0.7   # one does not drift any further into the other
cdef double TOUCHING = 1.15  # one can come to stand behind the other
cdef double BESIDE = 1.6     # it stays standing
cdef double PACKING = 0.62   # the part of a crowd's disc that its members cover
cdef double DRIFT = 0.7      # of the top speed: how fast a crowd shifts for newcomers
cdef double SETTLING = 3     # seconds after the last newcomer, by which it stands firm
cdef double PATIENCE = 0.7   # seconds without getting nearer, after which it gives up


cdef struct Crowd:
    # The agents with one goal, in a hash table by that point.
    Pair goal
    double area     # of those who have arrived, over pi
    Pair moment     # the sum of their offsets from the goal, each times its area
    double reach    # no one who is further out can be next to them, apart from its own size
    double nearest  # how far the leader has to go
    int leader      # an agent's index
    bint used
    bint is_soft    # only separation keeps them apart, so they pass through the other kind
    bint shared     # the leader has a neighbour
    bint grows      # one who has yet to arrive is up against it


cdef struct Near:
    # An agent that has a record in this tick, at the same index.
    Agent* agent
    Crowd* crowd  # NULL for one that takes no room
    uint32_t was  # its record's flags before this tick
    bint touches, stays  # it is that close behind one who stands
    bint is_squeezed  # it overlaps one who is in the way of the crowd's drift
    bint is_blocked   # one of another crowd stands between it and its goal


@cython.final
cdef class Arrivals:
    def __cinit__(self, Store store not None):
        self.store, self.broad, self.news = store, BroadPhase(), []
        self.memory, self.former, self.places = Scratch(), Scratch(), Scratch()
        self.crowds, self.near, self.boxes = Scratch(), Scratch(), Scratch()

    def take_news(self):
        """(entity id, goal) for each arrival since the last call."""
        news, self.news = self.news, []
        return news

    def dump(self):
        return (<char*>self.records)[:self.count * sizeof(Record)] if self.count else b""

    def load(self, data):
        """Take what `dump` gave, once `check` has accepted it."""
        cdef Borrowed given = Borrowed(data, sizeof(Record))
        self.records = <Record*>self.memory.reserve(given.count * sizeof(Record))
        memcpy(self.records, given.data, given.count * sizeof(Record))
        self.count, self.news = given.count, []
        index_records(self)

    @staticmethod
    def check(data, size_t slot_count):
        """Raise ValueError unless `dump` could have given it, in a world with that many slots."""
        cdef Borrowed given = Borrowed(data, sizeof(Record))
        cdef Record record
        cdef Py_ssize_t i
        cdef set slots = set()
        for i in range(given.count):
            memcpy(&record, given.data + i * sizeof(Record), sizeof(Record))
            slots.add(record.slot)
            if not (
                record.slot < slot_count and record.flags & ~ALL_FLAGS == 0 and len(slots) == i + 1
                and 0 <= record.best < INFINITY and 0 <= record.waited <= SETTLING
                and fabs(record.goal.x) < INFINITY and fabs(record.goal.y) < INFINITY
            ):
                raise ValueError("it has an impossible arrival")

    def digest(self):
        """Of those who stand in a crowd. A lone arrival moves nothing, and older games had none."""
        cdef uint64_t digest = 0
        cdef int i
        for i in range(self.count):
            if self.records[i].flags & HELD:
                digest = mix(digest, <uint64_t>self.records[i].slot << 32 | self.records[i].flags)
                digest = mix_real(mix_real(digest, self.records[i].best), self.records[i].waited)
        return digest

    def told(self):
        """The ids of the entities whose arrival the game has heard of."""
        return [id_in(&self.records[i]) for i in range(self.count) if self.records[i].flags & TOLD]

    def forget(self, Handle entity not None):
        """Have the game hear of its arrival again."""
        check_thread(self.store)
        if not (is_alive(entity) and entity.store is self.store):
            return
        cdef Record* record = record_of(self, self.records, self.count, entity.slot)
        if record != NULL:
            record.flags &= ~TOLD

    cdef int update(self, Agent* agents, int count, double dt) except -1:
        cdef Record* former = self.records
        cdef Record* record
        cdef Agent* agent
        cdef Near* near = <Near*>self.near.reserve(count * sizeof(Near))
        cdef int i, former_count = self.count, crowded = 0
        self.memory, self.former, self.count = self.former, self.memory, 0
        self.records = <Record*>self.memory.reserve(count * sizeof(Record))
        for i in range(count):  # those who have arrived, or may now
            agent = &agents[i]
            if not (agent.flags & HAS_GOAL and agent.remaining < INFINITY):
                continue
            record = recall(self, former, former_count, agent, dt) if former_count else NULL
            if agent.remaining <= zone(agent, dt) or record != NULL and record.flags:
                add_record(self, near, agent, record)
                crowded += agent.radius > 0
        if crowded:
            gather_crowds(self, agents, count, crowded, former, former_count, dt)
            link_neighbours(self, near, agents, dt)
        for i in range(self.count):
            decide(&near[i], &self.records[i], agents, dt)
            record = &self.records[i]
            if record.flags & (ARRIVED | TOLD) == ARRIVED and record.flags & (AT_GOAL | HELD):
                record.flags |= TOLD
                self.news.append((id_in(record), Vec2(near[i].agent.goal.x, near[i].agent.goal.y)))
        return index_records(self)


cdef inline uint64_t id_in(const Record* record) noexcept nogil:
    return <uint64_t>record.generation << 32 | record.slot


cdef int index_records(Arrivals self) except -1:
    # `places` is never cleared: an entry counts only if the record there is of that slot.
    cdef size_t slots = self.store.slot_count, had = self.places.capacity
    cdef int i
    for i in range(self.count):
        slots = max(slots, <size_t>self.records[i].slot + 1)
    cdef uint32_t* places = <uint32_t*>self.places.reserve(4 * slots)
    memset(<char*>places + had, 0, self.places.capacity - had)
    for i in range(self.count):
        places[self.records[i].slot] = i
    return 0


cdef inline Record* record_of(Arrivals self, Record* records, int count, uint32_t slot) noexcept:
    if 4 * (<size_t>slot + 1) > self.places.capacity:
        return NULL
    cdef uint32_t place = (<uint32_t*>self.places.data)[slot]
    if place >= <uint32_t>count or records[place].slot != slot:
        return NULL
    if records[place].generation != self.store.slots[slot].generation:
        return NULL
    return &records[place]


cdef inline double zone(const Agent* agent, double dt) noexcept nogil:
    # How near a goal the leader is, and how far one may be moved and still have arrived.
    return max(2.5 * agent.radius, 2 * agent.speed * dt)


cdef inline double span(const Agent* agent, double dt) noexcept nogil:
    # Its radius, or more for one so fast that it keeps further from others.
    return max(<double>agent.radius, agent.radius / 2 + 0.7 * agent.speed * dt)


cdef inline Record* recall(
    Arrivals self, Record* records, int count, const Agent* agent, double dt
) noexcept:
    # Its record from the last tick, unless its goal has moved or it has been taken far from it.
    cdef Record* record = record_of(self, records, count, agent.slot)
    cdef double jostle = 2 * zone(agent, dt) + (2 * agent.speed if agent.radius > 0 else 0)
    if record == NULL or agent.remaining > record.best + jostle:
        return NULL
    return record if gap(record.goal, agent.goal) <= zone(agent, dt) / 4 else NULL


cdef inline void add_record(
    Arrivals self, Near* near, Agent* agent, const Record* former
) noexcept:
    cdef Record* record = &self.records[self.count]
    if former != NULL:
        record[0] = former[0]
    else:
        record[0] = Record(
            agent.slot, self.store.slots[agent.slot].generation, agent.goal, agent.remaining, 0, 0
        )
    near[self.count] = Near(agent, NULL, record.flags, False, False, False, False)
    agent.flags |= ARRIVED  # for now, a mark that it has a record
    self.count += 1


cdef inline bint belongs(const Agent* agent, const Crowd* crowd) noexcept nogil:
    return crowd.goal.x == agent.goal.x and crowd.goal.y == agent.goal.y and (
        crowd.is_soft == (agent.flags & (SOLID | AVOIDS) == 0)
    )


cdef inline Crowd* crowd_of(Crowd* crowds, size_t mask, const Agent* agent) noexcept nogil:
    # Its entry, or else the unused one where it would go.
    cdef size_t place = mix_real(mix_real(0, agent.goal.x), agent.goal.y) & mask
    while crowds[place].used and not belongs(agent, &crowds[place]):
        place = (place + 1) & mask
    return &crowds[place]


cdef inline double width_of(double area) noexcept nogil:
    # Of a crowd in the open, or from a wall that it stands against to its far side.
    return 2 * sqrt(area / PACKING)


cdef int gather_crowds(
    Arrivals self, Agent* agents, int count, int crowded, Record* former, int former_count,
    double dt,
) except -1:
    # Sizes up the crowd at each goal, and gives a record to all who are near enough to join one.
    cdef Near* near = <Near*>self.near.data
    cdef size_t size = 4
    cdef int spare = crowded + 8  # entries for crowds that have yet to get near their goals
    while size < 3 * <size_t>spare:
        size *= 2
    cdef Crowd* crowds = <Crowd*>self.crowds.reserve(size * sizeof(Crowd))
    cdef Crowd* crowd = NULL
    cdef Agent* agent
    cdef double area, largest = 0
    cdef int i
    memset(crowds, 0, size * sizeof(Crowd))
    for i in range(self.count):
        agent = near[i].agent
        if agent.radius > 0:
            crowd = near[i].crowd = crowd_of(crowds, size - 1, agent)
            if not crowd.used or agent.remaining < crowd.nearest:
                crowd.used, crowd.goal = True, agent.goal
                crowd.is_soft = agent.flags & (SOLID | AVOIDS) == 0
                crowd.nearest, crowd.leader = agent.remaining, agent - agents
            if near[i].was & ARRIVED:
                area = span(agent, dt) * span(agent, dt)
                crowd.area += area
                largest = max(0 if crowd.is_soft else crowd.area, largest)
                crowd.moment.x += (agent.at.x - agent.goal.x) * area
                crowd.moment.y += (agent.at.y - agent.goal.y) * area
            crowd.reach = max(crowd.reach, agent.remaining + 2 * BESIDE * span(agent, dt))
    cdef double widest = width_of(largest)
    for i in range(count):
        agent = &agents[i]
        if agent.flags & (HAS_GOAL | ARRIVED) != HAS_GOAL or not agent.radius > 0:
            continue
        if not (crowd.used and belongs(agent, crowd)):
            crowd = crowd_of(crowds, size - 1, agent)
        if not crowd.used and spare and agent.flags & (SOLID | AVOIDS) and (
            agent.remaining <= widest + zone(agent, dt)
        ):  # another crowd may be standing on its goal
            crowd.used, crowd.goal, crowd.leader, spare = True, agent.goal, i, spare - 1
            crowd.reach = widest + zone(agent, dt)
        if crowd.used and agent.remaining <= crowd.reach + 2 * BESIDE * span(agent, dt):
            add_record(self, near, agent, recall(self, former, former_count, agent, dt))
            near[self.count - 1].crowd = crowd
    return 0


cdef inline bint stands_in_way(const Near* one, const Near* other, double dt) noexcept nogil:
    cdef Pair at = other.agent.at, goal = other.agent.goal
    cdef Pair offset = Pair(one.agent.at.x - at.x, one.agent.at.y - at.y)
    cdef double sum = span(one.agent, dt) + span(other.agent, dt)
    if not one.was & (AT_GOAL | HELD) or one.crowd.is_soft != other.crowd.is_soft:
        return False
    if gap(one.crowd.goal, goal) > width_of(one.crowd.area) + zone(other.agent, dt):
        return False  # it only has to get past that crowd
    if other.was & HELD:
        return size_of(offset) <= BESIDE * sum and gap(one.agent.at, goal) < gap(at, goal) + sum
    return size_of(offset) <= TOUCHING * sum and dot(offset, Pair(goal.x - at.x, goal.y - at.y)) > 0


cdef int link_neighbours(Arrivals self, Near* near, Agent* agents, double dt) except -1:
    cdef FloatAABB* boxes = <FloatAABB*>self.boxes.reserve(self.count * (sizeof(FloatAABB) + 4))
    cdef int* members = <int*>(boxes + self.count)
    cdef int count = 0
    cdef Py_ssize_t i
    cdef double half, distance, sum
    cdef Near* front
    cdef Near* back
    cdef Pair at
    for i in range(self.count):
        if near[i].crowd != NULL:
            at, half = near[i].agent.at, span(near[i].agent, dt) * BESIDE
            boxes[count] = FloatAABB(at.x - half, at.y - half, at.x + half, at.y + half)
            members[count], count = i, count + 1
    self.broad.find_self_pairs(boxes, count)
    for i in range(self.broad.count):
        front = &near[members[self.broad.pairs[i].first]]
        back = &near[members[self.broad.pairs[i].second]]
        if front.crowd != back.crowd:
            front.is_blocked |= stands_in_way(back, front, dt)
            back.is_blocked |= stands_in_way(front, back, dt)
            continue
        if back.agent.remaining < front.agent.remaining or (
            back.agent.remaining == front.agent.remaining and back.agent < front.agent
        ):
            front, back = back, front
        distance = gap(front.agent.at, back.agent.at)
        sum = span(front.agent, dt) + span(back.agent, dt)
        # If one has much further to go, there is a wall between them.
        if distance > BESIDE * sum or back.agent.remaining - front.agent.remaining > 3 * sum:
            continue
        front.crowd.shared |= front.agent == agents + front.crowd.leader
        if distance < SQUEEZED * (front.agent.radius + back.agent.radius):
            at = Pair(back.agent.at.x - front.agent.at.x, back.agent.at.y - front.agent.at.y)
            (back if dot(at, back.crowd.moment) > 0 else front).is_squeezed = True
        if front.was & (AT_GOAL | HELD):
            back.stays = True
            back.crowd.grows |= not back.was & ARRIVED
            back.touches |= distance <= TOUCHING * sum
    return 0


cdef inline bint has_stopped(const Agent* agent, double dt) noexcept nogil:
    # Whether it is at its goal, and slow enough to stay.
    cdef double step = agent.speed * dt, change = agent.acceleration * dt
    return agent.remaining <= max(min(step, change * dt), step / 16) and (
        size_of(Pair(agent.velocity[0], agent.velocity[1])) <= max(2 * change, agent.speed / 8)
    )


cdef void decide(const Near* near, Record* record, const Agent* agents, double dt) noexcept nogil:
    cdef Agent* agent = near.agent
    cdef const Crowd* crowd = near.crowd
    cdef bint leads = crowd != NULL and agent == agents + crowd.leader, held = False
    cdef double scale
    leads &= agent.remaining <= zone(agent, dt)
    cdef double progress = min(<double>agent.radius, agent.speed * PATIENCE) / 4
    if agent.remaining < record.best - progress and not near.was & HELD:
        record.best, record.waited = agent.remaining, 0
    elif crowd != NULL:
        record.waited = <float>min(record.waited + dt, SETTLING)
    cdef bint is_stuck = record.waited >= PATIENCE
    cdef bint at_goal = has_stopped(agent, dt)
    cdef bint is_kept_off = near.is_blocked and not at_goal
    if leads:
        at_goal |= near.was & (AT_GOAL | HELD) != 0 or (
            is_stuck and agent.remaining <= 1.5 * agent.radius and agent.speed < (
                agent.acceleration * PATIENCE * 2
            )
        )
    elif near.stays:
        held = near.was & (AT_GOAL | HELD) != 0 or is_stuck or (
            near.touches and agent.remaining <= sqrt(crowd.area / PACKING) + agent.radius
        )
    held |= is_kept_off and (near.was & HELD != 0 or record.waited >= SETTLING)
    if agent.flags & BUILT_OVER:
        held = at_goal = False
    record.flags = near.was & (ARRIVED | TOLD) | (HELD if held else AT_GOAL if at_goal else 0)
    if agent.remaining > record.best + 2 * zone(agent, dt) or agent.flags & BUILT_OVER:
        record.flags &= ~ARRIVED
    if held or at_goal:
        record.flags |= ARRIVED
        record.best = agent.remaining
        if (not near.was & HELD or crowd.grows) if held else not is_kept_off:
            record.waited = 0
    agent.firmness = <float>(record.waited / SETTLING)
    agent.flags = agent.flags & ~ARRIVED | record.flags & (ARRIVED | HELD)
    if leads and crowd.shared:
        agent.flags |= LEADS
    agent.drift = [0, 0]
    if held and crowd.grows and crowd.area > 0 and not near.is_squeezed and (
        agent.remaining < 1.1 * gap(agent.at, agent.goal) + 4 * agent.radius
    ):  # Those in sight of the goal make room, by centring the crowd on it.
        scale = -min(DRIFT, agent.radius / (4 * agent.speed * dt))
        scale /= max(size_of(crowd.moment), crowd.area * sqrt(crowd.area) / 4)
        agent.drift = [<float>(crowd.moment.x * scale), <float>(crowd.moment.y * scale)]
