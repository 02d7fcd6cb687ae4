"""Following a flow field or a path: where to head next, and how far there is still to go."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, uint8_t
from libc.string cimport memset

from glengine._ext.ai.agent cimport (
    BUILT_OVER,
    HAS_GOAL,
    HAS_WAY,
    ROOMY,
    SOLID,
    WALLED,
    Agent,
    gap,
    size_of,
)
from glengine._ext.ai.clearance cimport Clearance, node_place, node_under
from glengine._ext.ai.flow_aims cimport Aim, FlowAims, aim_from
from glengine._ext.ai.flow_field cimport Seed
from glengine._ext.ai.lattice cimport cell_under, to_lattice, to_world
from glengine._ext.ai.nav_grid cimport NO_CELL, NavGrid, can_step, x_step, y_step
from glengine._ext.ai.walls cimport Walls, find_walls, round_corner, slide
from glengine._ext.core.memory cimport Borrowed
from glengine._ext.vec2 cimport Pair

cdef double MARGIN = 0.02  # of a cell, between a shape and a wall, so that a body does not rub

cdef enum:
    DETOUR = 16  # how many cells from its path a follower looks for the way back
    SIDE = 2 * DETOUR + 1


@cython.final
cdef class Course:
    def __cinit__(self, Clearance clearance not None, double radius, FlowAims flow, route, sync):
        """Of a flow field, or else of the corners of a route, which are float64 pairs."""
        self.clearance, self.lattice, self.radius = clearance, clearance.lattice, radius
        self.flow, self.sync = flow, sync
        if flow is None:
            self.route = Borrowed(route, sizeof(Pair))
            if self.route.count == 0:
                raise ValueError("a route needs a point")
        elif flow.field.clearance is not clearance:
            raise ValueError("a flow field is of another grid")

    cdef int refresh(self) except -1:
        return self.clearance.refresh() if self.flow is None else self.flow.refresh()

    cdef int lead(self, Agent* agent, double speed, double dt) except -1:
        if self.flow is not None:
            return follow_flow(self, agent)
        follow_route(self, agent, speed * dt)
        return 0

    cdef Pair guide(self, const Agent* agent, Pair step, double reach) noexcept:
        cdef Walls walls
        cdef Pair turned
        cdef int axis
        if agent.flags & SOLID and is_oversize(self, agent):
            # The course promises it no room, so it is not stopped, and only helped past corners.
            walls.place = to_lattice(self.lattice, agent.at)
            for axis in range(2):
                walls.half[axis] = min(agent.half[axis] / self.lattice.pitch[axis], 16) + MARGIN
            if find_walls(self.lattice, &walls, step, reach):
                step = round_corner(self.lattice, &walls, step, False)
        if not self.walls_near(agent, &walls, step, reach):
            return step
        turned = round_corner(self.lattice, &walls, step, True)
        if turned.x != step.x or turned.y != step.y:
            find_walls(self.lattice, &walls, turned, reach)
        return slide(self.lattice, &walls, turned, reach)

    cdef Pair way_back(self, const Agent* agent, Pair ahead) noexcept:
        cdef NavGrid nodes = self.clearance.nodes
        cdef double length = size_of(ahead), scale = self.lattice.least_side / length
        cdef int node = node_under(self.clearance, to_lattice(self.lattice, agent.at))
        cdef Pair behind = Pair(agent.at.x - ahead.x * scale, agent.at.y - ahead.y * scale)
        cdef int direction, onward, near, best = node
        cdef double distance, most = 0
        if self.flow is not None and nodes.open[node] and not nodes.open[
            node_under(self.clearance, to_lattice(self.lattice, behind))
        ]:  # at a bend it goes up the field, looking two steps on so as not to end in the corner
            for direction in range(8):
                near = node + nodes.steps[direction]
                for onward in range(8 if can_step(nodes, node, direction) else 0):
                    distance = self.flow.field.distance[near + nodes.steps[onward]]
                    distance += self.flow.field.distance[near] / 1024
                    if distance > most and can_step(nodes, near, onward):
                        most, best = distance, near
        if best != node:
            behind = to_world(self.lattice, node_place(self.clearance, best))
            ahead = Pair(agent.at.x - behind.x, agent.at.y - behind.y)
            length = size_of(ahead)
        return Pair(-ahead.x / length, -ahead.y / length)

    cdef bint walls_near(
        self, const Agent* agent, Walls* walls, Pair step, double reach
    ) noexcept:
        cdef int axis
        walls.place = to_lattice(self.lattice, agent.at)
        for axis in range(self.lattice.axes):
            walls.half[axis] = half_of(self, agent, axis)
        return find_walls(self.lattice, walls, step, reach)


cdef inline double half_of(Course self, const Agent* agent, int axis) noexcept:
    # How far it keeps from walls, in cells: never more than the course has room for.
    cdef double half = max(<double>agent.half[axis], self.radius) * self.lattice.per_pixel[axis]
    return min(half + MARGIN, self.clearance.room[axis])


cdef inline bint is_oversize(Course self, const Agent* agent) noexcept:
    return self.lattice.axes == 2 and (
        agent.half[0] > self.clearance.room[0] * self.lattice.pitch[0]
        or agent.half[1] > self.clearance.room[1] * self.lattice.pitch[1]
    )


cdef inline bint is_blocked(NavGrid grid, Pair place) noexcept:
    # Outside the grid does not count, since a crowd of bodies at its edge spills over.
    return not grid.open[cell_under(grid, place)] and (
        0.5 <= place.x < grid.width + 0.5 and 0.5 <= place.y < grid.height + 0.5
    )


cdef inline int follow_flow(Course self, Agent* agent) except -1:
    cdef Pair here = to_lattice(self.lattice, agent.at)
    cdef const Aim* aim = aim_from(self.flow, node_under(self.clearance, here))
    cdef const Seed* seed
    agent.flags |= WALLED | (ROOMY if aim.is_roomy else 0)
    if aim.node == NO_CELL:
        return 0
    cdef Pair offset = self.clearance.offset, goal
    cdef Pair place = Pair(aim.u + offset.x, aim.v + offset.y)
    if aim.seed == NO_CELL:
        goal = place
    else:
        seed = &self.flow.field.seeds[aim.seed]
        goal = Pair(seed.u, seed.v)
        if seed.node == aim.node:
            place = goal if seed.centred else nearest_with_room(self, agent, place, goal)
        agent.flags |= HAS_GOAL
        if not aim.is_roomy and is_blocked(self.lattice.grid, here):
            agent.flags |= BUILT_OVER
    agent.target, agent.goal = to_world(self.lattice, place), to_world(self.lattice, goal)
    agent.remaining = gap(agent.at, agent.target) + aim.beyond
    agent.flags |= HAS_WAY
    return 0


cdef Pair nearest_with_room(Course self, const Agent* agent, Pair node, Pair goal) noexcept:
    # From a node towards a goal, as far as the node's footprint lets it.
    if self.lattice.axes == 3:
        return node
    cdef double across = min(self.clearance.room[0] - half_of(self, agent, 0), 0.49)
    cdef double down = min(self.clearance.room[1] - half_of(self, agent, 1), 0.49)
    return Pair(
        min(max(goal.x, node.x - across), node.x + across),
        min(max(goal.y, node.y - down), node.y + down),
    )


cdef inline Pair corner_of(Course self, Py_ssize_t index) noexcept:
    cdef Pair point = (<const Pair*>self.route.data)[index]
    return Pair(point.x + self.lattice.position.x, point.y + self.lattice.position.y)


cdef void follow_route(Course self, Agent* agent, double stride) noexcept:
    # Heads a little way on from the nearest point of the route, so it keeps no state.
    cdef Py_ssize_t i, leg = 0, last = self.route.count - 1
    cdef double part, distance, nearest = INFINITY, left = 0
    cdef Pair way, point, start, end = corner_of(self, 0), target = end
    for i in range(last):
        start, end = end, corner_of(self, i + 1)
        way = Pair(end.x - start.x, end.y - start.y)
        part = (agent.at.x - start.x) * way.x + (agent.at.y - start.y) * way.y
        part = min(max(part / (way.x * way.x + way.y * way.y + 1e-200), 0), 1)
        point = Pair(start.x + way.x * part, start.y + way.y * part)
        distance = gap(agent.at, point)
        if distance <= nearest:
            nearest, leg, target = distance, i, point
    cdef bint walled = agent.flags & SOLID or self.radius > 0
    cdef double ahead = max(self.lattice.least_side / 2, 1.5 * stride)
    if walled:  # past a corner that the shape is up against
        ahead = max(ahead, 1.25 * min(max(agent.half[0], agent.half[1]), self.lattice.least_side))
    point = target
    for i in range(leg, last):
        end = corner_of(self, i + 1)
        way = Pair(end.x - point.x, end.y - point.y)
        distance = size_of(way)
        if left < ahead and distance > 0:
            part = min((ahead - left) / distance, 1)
            target = Pair(point.x + way.x * part, point.y + way.y * part)
        left, point = left + distance, end
    agent.target, agent.goal = target, corner_of(self, last)
    agent.remaining = max(left, gap(agent.at, agent.goal))
    agent.flags |= HAS_WAY | HAS_GOAL
    if not walled:
        return
    # A path does not follow edits, so where it has been built over, it is taken as it is.
    target = to_lattice(self.lattice, target)
    if self.lattice.grid.open[cell_under(self.lattice.grid, target)]:
        agent.flags |= WALLED
        if nearest > self.lattice.least_pitch / 2:
            find_way_back(self, agent, target)


cdef void find_way_back(Course self, Agent* agent, Pair target) noexcept:
    # For one that has swung wide, or been pushed, behind a wall: a small breadth-first search.
    cdef NavGrid nodes = self.clearance.nodes
    cdef Pair place = to_lattice(self.lattice, agent.at)
    cdef double[3] core
    cdef int i, direction, count = 1, x, y, node, near, spot
    for i in range(self.lattice.axes):
        core[i] = max(self.clearance.room[i] - 0.5, 1e-9)
    cdef int start = node_under(self.clearance, place), end = node_under(self.clearance, target)
    if not nodes.open[start] or self.lattice.is_clear(place, target, core, INFINITY):
        return
    cdef uint8_t[SIDE * SIDE] first  # 1 + the direction of the first step towards each spot
    cdef int16_t[SIDE * SIDE] waiting
    memset(first, 0, sizeof(first))
    waiting[0], first[DETOUR * SIDE + DETOUR], i = DETOUR * SIDE + DETOUR, 1, 0
    while i < count:
        spot, i = waiting[i], i + 1
        x, y = spot % SIDE, spot // SIDE
        node = start + (y - DETOUR) * nodes.stride + x - DETOUR
        if node == end and node != start:
            near = start + nodes.steps[first[spot] - 1]
            agent.target = to_world(self.lattice, node_place(self.clearance, near))
            return
        for direction in range(8 if 0 < x < SIDE - 1 and 0 < y < SIDE - 1 else 0):
            near = spot + y_step(direction) * SIDE + x_step(direction)
            if not first[near] and can_step(nodes, node, direction):
                first[near], waiting[count] = first[spot] if i > 1 else 1 + direction, near
                count += 1
