"""Steering: sets velocities so that entities seek, flee, arrive, follow and keep apart."""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ai.agent cimport (
    ARRIVED,
    AVOIDS,
    HAS_GOAL,
    HAS_WAY,
    HELD,
    LEADS,
    ROOMY,
    SOLID,
    WALLED,
    Agent,
    dot,
    gap,
    size_of,
)
from glengine._ext.ai.arrivals cimport Arrivals
from glengine._ext.ai.avoidance cimport Avoidance, Disc
from glengine._ext.ai.course cimport Course
from glengine._ext.ai.separation cimport SeparationGrid
from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB
from glengine._ext.collision.collider cimport (
    Collider,
    collider_support,
    is_solid,
    load_collider,
    local_aabb,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.rng cimport hashed_angle, mix
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    POSITION,
    SLOT,
    VELOCITY,
    code,
    mark_cell_changed,
    mark_changed,
    reals,
)
from glengine._ext.ecs.store cimport Handle, Store, check_thread, is_alive
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, Convex, positive
from glengine._ext.snapshots.encoder cimport Encoder, NativeState, room
from glengine._ext.snapshots.msgpack cimport put_array, put_tag
from glengine._ext.vec2 cimport Pair, Vec2

cdef double HORIZON = 8  # how far avoidance looks ahead, in radii, if it can turn at once
cdef double STICTION = 0.2  # of its top speed: a weaker push does not move one who stands
cdef int CHUNK = 128  # agents that go through several stages together, while in the nearest cache
cdef size_t passes = 0  # of steering in any world, so that each syncs a grid once


@cython.final
cdef class Rule(NativeState):
    """What one entity, or the entities of some tables, want. A target is a Vec2 or an entity."""

    cdef public Handle entity
    cdef public tuple tables
    cdef public tuple arguments  # that it was made from, which a snapshot holds
    cdef public double speed, acceleration, separation, flee_within
    cdef public object seek, flee, arrive
    cdef public double avoid  # the radius to avoid others with: 0 not to, or -1 for its shape's
    cdef public Course course
    cdef double far  # from a goal, beyond which it has no need to brake
    # The targets' places in this tick.
    cdef Pair[3] places
    cdef bint[3] present

    def __cinit__(self):
        self.tables = self.arguments = ()

    cdef int describe(self, Encoder out, bint tracked) except -1:
        cdef tuple arguments = self.arguments or ()
        out.at = put_tag(put_array(room(out, 10), len(arguments) + 1), 0xC0)
        for argument in arguments:
            out.write(argument, tracked, 0)
        return 0

    def for_entity(self, Handle entity not None):
        """The same order, to that entity."""
        cdef Rule rule = Rule.__new__(Rule)
        rule.entity, rule.arguments = entity, (entity, *self.arguments[1:])
        rule.speed, rule.acceleration = self.speed, self.acceleration
        rule.separation, rule.flee_within = self.separation, self.flee_within
        rule.seek, rule.flee, rule.arrive = self.seek, self.flee, self.arrive
        rule.avoid, rule.course = self.avoid, self.course
        return rule

    cdef int prepare(self, double dt) except -1:
        self.far = self.speed * (2 * dt + self.speed / self.acceleration)
        self.locate(0, self.seek)
        self.locate(1, self.flee)
        self.locate(2, self.arrive)
        return 0 if self.course is None else self.course.refresh()

    cdef void locate(self, int index, target) noexcept:
        cdef const double* place
        cdef Handle handle
        self.present[index] = False
        if type(target) is Vec2:
            self.places[index], self.present[index] = Pair((<Vec2>target).x, (<Vec2>target).y), True
        elif isinstance(target, Handle) and is_alive(<Handle>target):
            handle = <Handle>target
            place = reals(&handle.table.columns[POSITION], handle.store.slots[handle.slot].row)
            self.places[index], self.present[index] = Pair(place[0], place[1]), True


cdef inline void steer_towards(Agent* agent, Pair target, double strength) noexcept nogil:
    cdef Pair way = Pair(target.x - agent.at.x, target.y - agent.at.y)
    cdef double distance = size_of(way)
    if distance > 1e-9:
        agent.desired.x += way.x / distance * strength
        agent.desired.y += way.y / distance * strength


cdef inline double braking(Rule rule, double distance, double dt) noexcept nogil:
    # The part of its top speed from which it can still stop within `distance`, tick by tick.
    if distance > rule.far:
        return 1
    cdef double speed = distance / dt, loss = rule.acceleration * dt
    if loss < speed:
        speed = max(sqrt(2 * loss * speed + loss * loss / 4) - loss, loss)
    return min(speed / rule.speed, 1)


cdef inline void measure(Agent* agent, Table table, Py_ssize_t row, Rule rule) noexcept nogil:
    # Takes what steering needs of its shape.
    cdef Collider shape
    cdef AABB box
    cdef Pair centre = Pair(0, 0), normal
    cdef double radius, high, low
    cdef int axis
    if not load_collider(table.columns, row, &shape):
        agent.radius = <float>(rule.avoid if rule.avoid > 0 else rule.separation / 2)
        return
    agent.flags |= SOLID if is_solid(table.columns, row) else 0
    radius = shape.radius
    agent.half[0] = agent.half[1] = agent.half[2] = <float>radius
    if shape.half_width > 0:
        box = local_aabb(&shape)
        centre = Pair((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        radius = outer_radius(&shape, centre)
        shape.x = shape.y = 0
        for axis in range(0 if rule.course is None else rule.course.lattice.axes):
            normal = rule.course.lattice.normals[axis]
            if normal.x == 0 or normal.y == 0:
                high = box.right - centre.x if normal.y == 0 else box.bottom - centre.y
            else:
                high = collider_support(&shape, normal.x, normal.y) - dot(centre, normal)
                low = collider_support(&shape, -normal.x, -normal.y) + dot(centre, normal)
                high = max(high, low)
            agent.half[axis] = <float>high
    if rule.course is not None:
        agent.at = Pair(agent.at.x + centre.x, agent.at.y + centre.y)
    else:
        agent.off_centre = [<float>centre.x, <float>centre.y]
    if rule.avoid:
        agent.radius = <float>(rule.avoid if rule.avoid > 0 else radius)
    else:
        agent.radius = <float>max(rule.separation / 2, radius if agent.flags & SOLID else 0)


cdef double outer_radius(const Collider* shape, Pair centre) noexcept nogil:
    # Of the circle about `centre` that holds it.
    cdef const Convex* part
    cdef double most = 0
    cdef int i, corner
    if shape.compound == NULL:
        return size_of(Pair(shape.half_width, shape.half_height)) + shape.radius
    centre = Pair(
        centre.x * shape.cosine + centre.y * shape.sine,
        centre.y * shape.cosine - centre.x * shape.sine,
    )
    for i in range(shape.compound.count):
        part = &shape.compound.parts[i]
        for corner in range(part.count):
            most = max(most, gap(centre, Pair(part.x[corner], part.y[corner])) + part.radius)
    return most


cdef inline int find_way(Agent* agent, Rule rule, double dt) except -1:
    if rule.course is not None:
        return rule.course.lead(agent, rule.speed, dt)
    if rule.present[2] or rule.present[0] and rule.avoid:
        agent.target = agent.goal = rule.places[2 if rule.present[2] else 0]
        agent.remaining = gap(agent.at, agent.goal)
        agent.flags |= HAS_WAY | (HAS_GOAL if rule.present[2] else 0)
    return 0


cdef inline void stand(Agent* agent, double dt) noexcept nogil:
    # One who has arrived gives way to a firm push, and by so little in a tick that none overshoots.
    cdef double push = size_of(agent.desired), scale = 0
    cdef double stiction = max(STICTION, 2.0 * agent.firmness * agent.firmness * agent.firmness)
    if push > stiction:
        scale = min(agent.spacing / (10 * agent.speed * dt), 1) * (1 - stiction / 2 / push)
        scale = min(scale, sqrt(agent.acceleration * agent.spacing / push) / (4 * agent.speed))
    agent.desired = Pair(
        agent.desired.x * scale + agent.drift[0], agent.desired.y * scale + agent.drift[1]
    )


cdef void add_behaviours(Agent* agent, Rule rule, double dt) noexcept nogil:
    cdef double strength
    cdef Pair way
    if agent.flags & LEADS:
        agent.desired = Pair(0, 0)
    elif agent.flags & HELD:
        stand(agent, dt)
    if rule.present[0]:
        steer_towards(agent, rule.places[0], 1)
    if rule.present[1] and gap(agent.at, rule.places[1]) < rule.flee_within:
        steer_towards(agent, rule.places[1], -2)  # stronger than a goal that lies beyond the danger
    if agent.flags & HELD:
        return
    if rule.present[2]:
        steer_towards(agent, rule.places[2], braking(rule, gap(agent.at, rule.places[2]), dt))
    if rule.course is not None and agent.flags & HAS_WAY:
        strength = braking(rule, agent.remaining, dt)
        way = Pair(agent.target.x - agent.at.x, agent.target.y - agent.at.y)
        if rule.course.flow is not None and dot(way, way) < rule.speed * dt * rule.speed * dt:
            strength = min(strength, size_of(way) / (rule.speed * dt))  # not past a turning
        steer_towards(agent, agent.target, strength)


cdef void apply_acceleration(Agent* agent, Rule rule, double dt) noexcept nogil:
    cdef double* velocity = agent.velocity
    cdef double scale = rule.speed / max(size_of(agent.desired), 1)
    cdef Pair change = Pair(
        agent.desired.x * scale - velocity[0], agent.desired.y * scale - velocity[1]
    )
    cdef double most = rule.acceleration * dt, wanted = size_of(change)
    scale = most / wanted
    scale = scale if scale < 1 else 1
    velocity[0] += change.x * scale
    velocity[1] += change.y * scale


cdef inline void keep_off_walls(const Agent* agent, Course course, double dt) noexcept:
    cdef Pair planned = Pair(agent.velocity[0] * dt, agent.velocity[1] * dt)
    if agent.flags & (ROOMY | SOLID) == ROOMY and (
        fabs(planned.x) + fabs(planned.y) < 0.45 * course.lattice.least_pitch
    ):
        return
    cdef Pair step = course.guide(agent, planned, max(size_of(planned), agent.speed * dt))
    if step.x != planned.x or step.y != planned.y:
        agent.velocity[0], agent.velocity[1] = step.x / dt, step.y / dt


cdef void move_all(Agent* agents, int count, double dt, bint adds_behaviours) noexcept:
    # Each stage is a chain of divisions, and short loops let the CPU overlap them.
    cdef int i, first = 0, stop
    while first < count:
        stop = min(first + CHUNK, count)
        for i in range(first, stop if adds_behaviours else 0):
            add_behaviours(&agents[i], <Rule>agents[i].rule, dt)
        for i in range(first, stop):
            apply_acceleration(&agents[i], <Rule>agents[i].rule, dt)
        for i in range(first, stop):
            if agents[i].flags & WALLED:
                keep_off_walls(&agents[i], (<Rule>agents[i].rule).course, dt)
        first = stop


cdef inline void load_disc(Disc* disc, Agent* agent, Rule rule, double dt) noexcept nogil:
    cdef double scale = 1 / max(size_of(agent.desired), 1)
    agent.desired = Pair(agent.desired.x * scale, agent.desired.y * scale)
    disc.at = Pair(agent.at.x + agent.off_centre[0], agent.at.y + agent.off_centre[1])
    disc.wish = Pair(agent.desired.x * agent.speed, agent.desired.y * agent.speed)
    disc.velocity = Pair(agent.velocity[0], agent.velocity[1])
    disc.radius, disc.reach = agent.radius, max(rule.speed, size_of(disc.velocity)) * dt
    disc.horizon = min(max(HORIZON * disc.radius / rule.speed, 6 * dt), 4)
    disc.horizon += min(rule.speed / rule.acceleration, 1)
    if agent.flags & HAS_GOAL:  # what lies beyond that is not in its way
        disc.horizon = min(disc.horizon, agent.remaining / rule.speed)
    # The smaller turns more, and one who stands is walked round.
    disc.weight = 0 if agent.flags & ARRIVED or dot(disc.wish, disc.wish) == 0 else 1 / disc.radius
    disc.veers = False
    disc.agent, disc.course = agent, <void*>rule.course if agent.flags & WALLED else NULL


cdef void repel(Agent* a, Agent* b, uint64_t salt) noexcept nogil:
    cdef Pair way = Pair(b.at.x - a.at.x, b.at.y - a.at.y)
    cdef double spacing = (a.spacing + b.spacing) / 2, distance = size_of(way)
    cdef double strength = 2 * positive(1 - distance / spacing)
    if not distance < INFINITY:
        return
    if distance > 1e-9:
        strength /= distance
    else:
        sincos_degrees(hashed_angle(salt), &way.y, &way.x)
    a.desired = Pair(a.desired.x - way.x * strength, a.desired.y - way.y * strength)
    b.desired = Pair(b.desired.x + way.x * strength, b.desired.y + way.y * strength)


cdef inline bint is_finite(const Agent* agent) noexcept nogil:
    cdef double sum = fabs(agent.at.x) + fabs(agent.at.y) + fabs(agent.desired.x + agent.desired.y)
    return sum + fabs(agent.velocity[0]) + fabs(agent.velocity[1]) + agent.radius < 1e30


cdef int sync_grids(list rules) except -1:
    # Before any pointer is taken, since it runs Python.
    global passes
    cdef Rule rule
    passes += 1
    for rule in rules:
        if rule.course is not None and rule.course.lattice.synced != passes:
            rule.course.lattice.synced = passes
            rule.course.sync()
    return 0


def still_apply(rules):
    """Those that are not for a destroyed entity."""
    cdef list kept = []
    cdef Rule rule
    for rule in rules:
        if rule is not None and (rule.entity is None or is_alive(rule.entity)):
            kept.append(rule)
    return kept


@cython.final
cdef class Steering:
    """Applies rules to a store, which the caller holds. For an entity, the last rule wins."""

    cdef Store store
    cdef BroadPhase broad
    cdef SeparationGrid grid
    cdef Avoidance avoidance
    cdef readonly Arrivals arrivals
    cdef Scratch agents, places, points, boxes, members
    cdef int count

    def __cinit__(self, Store store not None):
        self.store, self.broad, self.grid = store, BroadPhase(), SeparationGrid()
        self.avoidance, self.arrivals = Avoidance(), Arrivals(store)
        self.agents, self.places = Scratch(), Scratch()
        self.points, self.boxes, self.members = Scratch(), Scratch(), Scratch()

    def apply(self, rules, double dt, uint64_t tick):
        """Returns the entities of those rules that are gone."""
        cdef list kept = [<Rule?>item for item in rules]
        cdef list gone = []
        cdef Py_ssize_t row
        cdef Table table
        cdef Rule rule
        check_thread(self.store)
        sync_grids(kept)
        self.agents.reserve(self.store.alive * sizeof(Agent))
        self.places.reserve(self.store.slot_count * 4)
        self.count = 0
        for table in self.store.tables:
            self.store.compact(table)
        for rule in kept:
            rule.prepare(dt)
            for table in rule.tables:
                table.spread(VELOCITY)
                mark_changed(&table.columns[VELOCITY])
                for row in range(table.count):
                    self.add_agent(table, row, rule)
            if rule.entity is None:
                continue
            if is_alive(rule.entity) and rule.entity.store is self.store:
                rule.entity.table.spread(VELOCITY)
                mark_cell_changed(&rule.entity.table.columns[VELOCITY], rule.entity.slot)
                self.add_agent(rule.entity.table, self.store.slots[rule.entity.slot].row, rule)
            else:
                gone.append(rule.entity)
        self.separate(tick)
        self.set_velocities(dt, tick)
        return gone

    cdef int set_velocities(self, double dt, uint64_t tick) except -1:
        cdef Agent* agents = <Agent*>self.agents.data
        cdef Avoidance avoidance = self.avoidance
        cdef Agent* agent
        cdef int i
        cdef uint32_t any_flags = 0
        for i in range(self.count):
            find_way(&agents[i], <Rule>agents[i].rule, dt)
            any_flags |= agents[i].flags
        self.arrivals.update(agents, self.count, dt)
        if not any_flags & AVOIDS:
            move_all(agents, self.count, dt, True)
            return 0
        avoidance.begin(self.count)
        for i in range(self.count):
            agent = &agents[i]
            add_behaviours(agent, <Rule>agent.rule, dt)
            if agent.flags & AVOIDS and agent.radius > 0 and is_finite(agent):
                load_disc(&avoidance.discs[avoidance.count], agent, <Rule>agent.rule, dt)
                avoidance.count += 1
        avoidance.anticipate(dt)
        move_all(agents, self.count, dt, False)
        return avoidance.resolve(dt, tick)

    cdef inline void add_agent(self, Table table, Py_ssize_t row, Rule rule) noexcept nogil:
        # `places` is never cleared: an entry counts only if the agent there is this entity.
        cdef Agent* agents = <Agent*>self.agents.data
        cdef uint32_t* place = <uint32_t*>self.places.data + code(&table.columns[SLOT], row)
        cdef double* velocity = reals(&table.columns[VELOCITY], row)
        cdef const double* at = reals(&table.columns[POSITION], row)
        if place[0] >= <uint32_t>self.count or agents[place[0]].velocity != velocity:
            place[0] = self.count
            self.count += 1
        cdef Agent* agent = &agents[place[0]]
        agent.at, agent.desired, agent.velocity = Pair(at[0], at[1]), Pair(0, 0), velocity
        agent.rule, agent.spacing = <void*>rule, rule.separation
        agent.speed, agent.acceleration = <float>max(rule.speed, 1e-30), <float>rule.acceleration
        agent.half, agent.off_centre, agent.radius = [0, 0, 0], [0, 0], 0
        agent.slot, agent.flags = code(&table.columns[SLOT], row), AVOIDS if rule.avoid else 0
        if rule.course is not None or rule.avoid or rule.present[2]:
            measure(agent, table, row, rule)

    cdef int separate(self, uint64_t tick) except -1 nogil:
        cdef Agent* agents = <Agent*>self.agents.data
        cdef int* members = <int*>self.members.reserve(self.count * sizeof(int))
        cdef Pair* points = <Pair*>self.points.reserve(self.count * sizeof(Pair))
        cdef double spacing = 0
        cdef int i, count = 0, sizes = 0
        for i in range(self.count):
            if agents[i].spacing > 0:
                sizes, spacing = sizes + (agents[i].spacing != spacing), agents[i].spacing
                points[count], members[count] = agents[i].at, i
                count += 1
        if not (sizes == 1 and self.grid.separate(points, count, spacing, tick)):
            return self.separate_pairs(members, count, tick)
        for i in range(count):
            agents[members[i]].desired = points[i]
        return 0

    cdef int separate_pairs(self, const int* members, int count, uint64_t tick) except -1 nogil:
        cdef Agent* agents = <Agent*>self.agents.data
        cdef FloatAABB* boxes = <FloatAABB*>self.boxes.reserve(count * sizeof(FloatAABB))
        cdef Py_ssize_t i
        cdef CandidatePair pair
        cdef double half
        cdef Pair at
        for i in range(count):
            at, half = agents[members[i]].at, agents[members[i]].spacing / 2
            boxes[i] = FloatAABB(at.x - half, at.y - half, at.x + half, at.y + half)
        self.broad.find_self_pairs(boxes, count)
        for i in range(self.broad.count):
            pair = self.broad.pairs[min(i + 24, self.broad.count - 1)]
            prefetch(&agents[members[pair.second]], 32)
            pair = self.broad.pairs[i]
            repel(&agents[members[pair.first]], &agents[members[pair.second]], mix(i, tick))
        return 0
