"""Steering: sets velocities so that entities seek, flee, arrive, follow and keep apart."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.ai.flow_field cimport NO_DIRECTION, NativeFlowField
from glengine._ext.ai.nav_grid cimport step_length, x_step, y_step
from glengine._ext.ai.separation cimport SeparationGrid
from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB
from glengine._ext.core.memory cimport Borrowed, Scratch, clamp_floor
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
from glengine._ext.geometry.convex cimport positive
from glengine._ext.snapshots.encoder cimport Encoder, NativeState, room
from glengine._ext.snapshots.msgpack cimport put_array, put_tag
from glengine._ext.vec2 cimport Pair, Vec2


@cython.final
cdef class Rule(NativeState):
    """What one entity, or the entities of some tables, want. A target is a Vec2 or an entity."""

    cdef public Handle entity
    cdef public tuple tables
    cdef public tuple arguments  # that it was made from, which a snapshot holds
    cdef public double speed, acceleration, separation, flee_within
    cdef public object seek, flee, arrive
    cdef NativeFlowField flow
    cdef Borrowed route
    cdef Pair corner, cell  # of the grid that it follows, in the world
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

    def follow(self, NativeFlowField flow, route, Vec2 corner not None, Vec2 cell not None):
        """Follow a flow field, or else the corners of a route, which are float64 pairs."""
        self.flow, self.route = flow, None if route is None else Borrowed(route, 16)
        self.corner, self.cell = Pair(corner.x, corner.y), Pair(cell.x, cell.y)

    cdef int prepare(self) except -1:
        self.locate(0, self.seek)
        self.locate(1, self.flee)
        self.locate(2, self.arrive)
        if self.flow is not None:
            self.flow.refresh()
        return 0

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


cdef struct Agent:
    Pair at, desired  # the velocity that it wants, as a part of its top speed
    double* velocity
    void* rule
    double spacing  # its rule's separation
    int cell, row   # on its flow field


cdef Pair[8] DIRECTIONS
for step in range(8):
    DIRECTIONS[step] = Pair(x_step(step) / step_length(step), y_step(step) / step_length(step))


cdef inline double size_of(Pair vector) noexcept nogil:
    return sqrt(vector.x * vector.x + vector.y * vector.y)


cdef inline void steer_towards(Agent* agent, Pair target, double strength) noexcept nogil:
    cdef Pair way = Pair(target.x - agent.at.x, target.y - agent.at.y)
    cdef double distance = size_of(way)
    if distance > 1e-9:
        agent.desired.x += way.x / distance * strength
        agent.desired.y += way.y / distance * strength


cdef inline double braking(Rule rule, double distance, double dt) noexcept nogil:
    # The part of its top speed from which it can still stop within `distance`, tick by tick.
    cdef double speed = distance / dt, loss = rule.acceleration * dt
    if loss < speed:
        speed = max(sqrt(2 * loss * speed + loss * loss / 4) - loss, loss)
    return min(speed / rule.speed, 1)


cdef inline double gap(const Agent* agent, Pair target) noexcept nogil:
    return size_of(Pair(target.x - agent.at.x, target.y - agent.at.y))


cdef void follow_route(Agent* agent, Rule rule, double dt) noexcept nogil:
    # Heads a little way on from the nearest point of the route, so it keeps no state.
    cdef const Pair* points = <const Pair*>rule.route.data
    cdef Py_ssize_t i, leg = 0, last = rule.route.count - 1
    cdef double part, distance, nearest = INFINITY, left = 0
    cdef Pair way, point, target = points[0]
    for i in range(last):
        way = Pair(points[i + 1].x - points[i].x, points[i + 1].y - points[i].y)
        part = (agent.at.x - points[i].x) * way.x + (agent.at.y - points[i].y) * way.y
        part = min(max(part / (way.x * way.x + way.y * way.y + 1e-200), 0), 1)
        point = Pair(points[i].x + way.x * part, points[i].y + way.y * part)
        distance = gap(agent, point)
        if distance <= nearest:
            nearest, leg, target = distance, i, point
    cdef double ahead = max(min(rule.cell.x, rule.cell.y) / 2, 1.5 * rule.speed * dt)
    point = target
    for i in range(leg, last):
        way = Pair(points[i + 1].x - point.x, points[i + 1].y - point.y)
        distance = size_of(way)
        if left < ahead and distance > 0:
            part = min((ahead - left) / distance, 1)
            target = Pair(point.x + way.x * part, point.y + way.y * part)
        left, point = left + distance, points[i + 1]
    steer_towards(agent, target, braking(rule, max(left, gap(agent, points[last])), dt))


cdef inline int column_under(Rule rule, double x) noexcept nogil:
    # Anywhere outside the grid is in its blocked border.
    return clamp_floor((x - rule.corner.x) / rule.cell.x, -1, rule.flow.grid.width) + 1


cdef inline int row_under(Rule rule, double y) noexcept nogil:
    # The row's first cell.
    cdef int row = clamp_floor((y - rule.corner.y) / rule.cell.y, -1, rule.flow.grid.height)
    return (row + 1) * rule.flow.grid.stride


cdef inline Pair centre_of(Rule rule, int cell) noexcept nogil:
    return Pair(
        rule.corner.x + (cell % rule.flow.grid.stride - 0.5) * rule.cell.x,
        rule.corner.y + (cell // rule.flow.grid.stride - 0.5) * rule.cell.y,
    )


cdef void follow_flow(Agent* agent, Rule rule, double dt) noexcept nogil:
    agent.row = row_under(rule, agent.at.y)
    agent.cell = agent.row + column_under(rule, agent.at.x)
    cdef int cell = agent.cell, way = rule.flow.directions[cell], near
    cdef int best = cell
    if way != NO_DIRECTION:
        agent.desired.x += DIRECTIONS[way].x
        agent.desired.y += DIRECTIONS[way].y
        return
    if not rule.flow.grid.open[cell]:  # in a wall or off the grid: out by the best neighbour
        for way in range(8):
            near = cell + rule.flow.grid.steps[way]
            if 0 <= near < rule.flow.grid.size and (
                rule.flow.distance[near] < rule.flow.distance[best]
            ):
                best = near
    if rule.flow.distance[best] < INFINITY:
        steer_towards(
            agent, centre_of(rule, best), braking(rule, gap(agent, centre_of(rule, best)), dt)
        )


cdef void add_behaviours(Agent* agent, Rule rule, double dt) noexcept nogil:
    if rule.present[0]:
        steer_towards(agent, rule.places[0], 1)
    if rule.present[1] and gap(agent, rule.places[1]) < rule.flee_within:
        steer_towards(agent, rule.places[1], -2)  # stronger than a goal that lies beyond the danger
    if rule.present[2]:
        steer_towards(agent, rule.places[2], braking(rule, gap(agent, rule.places[2]), dt))
    if rule.flow is not None:
        follow_flow(agent, rule, dt)
    elif rule.route is not None and rule.route.count:
        follow_route(agent, rule, dt)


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


cdef void slide(const Agent* agent, Rule rule, double dt) noexcept nogil:
    # Along walls, or the crowd behind would push it through them.
    cdef double* velocity = agent.velocity
    if rule.flow is None or not rule.flow.grid.open[agent.cell]:
        return
    cdef int column = column_under(rule, agent.at.x + velocity[0] * dt)
    if not rule.flow.grid.open[agent.row + column]:
        velocity[0], column = 0, agent.cell - agent.row
    if not rule.flow.grid.open[row_under(rule, agent.at.y + velocity[1] * dt) + column]:
        velocity[1] = 0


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
    cdef Scratch agents, places, points, boxes, members
    cdef int count

    def __cinit__(self, Store store not None):
        self.store, self.broad, self.grid = store, BroadPhase(), SeparationGrid()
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
        self.agents.reserve(self.store.alive * sizeof(Agent))
        self.places.reserve(self.store.slot_count * 4)
        self.count = 0
        for table in self.store.tables:
            self.store.compact(table)
        for rule in kept:
            rule.prepare()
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
        cdef Agent* agents = <Agent*>self.agents.data
        # Apart, since each is a chain of divisions, and short loops let the CPU overlap them.
        for row in range(self.count):
            add_behaviours(&agents[row], <Rule>agents[row].rule, dt)
        for row in range(self.count):
            apply_acceleration(&agents[row], <Rule>agents[row].rule, dt)
        for row in range(self.count):
            slide(&agents[row], <Rule>agents[row].rule, dt)
        return gone

    cdef inline void add_agent(self, Table table, Py_ssize_t row, Rule rule) noexcept nogil:
        # `places` is never cleared: an entry counts only if the agent there is this entity.
        cdef Agent* agents = <Agent*>self.agents.data
        cdef uint32_t* place = <uint32_t*>self.places.data + code(&table.columns[SLOT], row)
        cdef double* velocity = reals(&table.columns[VELOCITY], row)
        cdef const double* at = reals(&table.columns[POSITION], row)
        if place[0] >= <uint32_t>self.count or agents[place[0]].velocity != velocity:
            place[0] = self.count
            self.count += 1
        agents[place[0]] = Agent(
            Pair(at[0], at[1]), Pair(0, 0), velocity, <void*>rule, rule.separation, 0, 0
        )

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
