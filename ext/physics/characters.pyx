"""Moves every character in a tick, between their columns and `gait`."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport Box, BroadPhase, Candidate, box_of, end_of_run
from glengine._ext.collision.collider cimport (
    Collider,
    extent_around,
    is_solid,
    load_collider,
    mass_of,
    may_collide,
)
from glengine._ext.collision.pairs cimport PairList
from glengine._ext.collision.proxies cimport Census, columns_at, id_at
from glengine._ext.collision.tile_grid cimport TILE_BITS
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGULAR_VELOCITY,
    AT_BOUNDS,
    BODY,
    CHARACTER,
    COLLISION_MASK,
    DEFAULT_EDGE,
    DYNAMIC,
    FLOOR,
    FORCE,
    GRAVITY_SCALE,
    NO_BODY,
    POSITION,
    TORQUE,
    TRAVEL,
    VELOCITY,
    Column,
    Layout,
    always,
    cell,
    code,
    flag,
    integer,
    mark_changed,
    may_be,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport ENTITY, Environment, Setting, keep_inside
from glengine._ext.ecs.store cimport Slot, Store, check_thread, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport grown
from glengine._ext.physics.body cimport push_row
from glengine._ext.physics.character_cast cimport Feeler, Neighbour
from glengine._ext.physics.character_move cimport Gait, Walker
from glengine._ext.vec2 cimport Pair, tamed

# A character's own fields, with their kinds. Those from ON_FLOOR on are written in every tick.
FIELDS = {
    "max_slope": "real", "step_height": "real", "push_strength": "real", "drop_through": "flag",
    "on_floor": "flag", "on_wall": "flag", "on_ceiling": "flag", "floor_normal": "vector",
    "wall_normal": "vector", "_foot": "vector", "_foot_on_floor": "vector",
}

cdef enum:
    MAX_SLOPE, STEP_HEIGHT, PUSH_STRENGTH, DROP_THROUGH
    ON_FLOOR, ON_WALL, ON_CEILING, FLOOR_NORMAL, WALL_NORMAL
    FOOT, FOOT_ON_FLOOR  # where it last stood: in the world, and in the frame of its floor
    OWN


cdef struct Actor:
    Column* columns
    Py_ssize_t row
    Column* own[OWN]
    Pair carry
    double lift  # how fast its floor is rising


cdef inline void write_pair(Column* column, Py_ssize_t row, double x, double y) noexcept nogil:
    reals(column, row)[0], reals(column, row)[1] = tamed(x) + 0.0, tamed(y) + 0.0


@cython.final
cdef class Characters:
    """Moves the characters of a store, which the caller holds."""

    cdef Store store
    cdef Environment arena
    cdef Census census
    cdef BroadPhase broad
    cdef Feeler feeler
    cdef Gait gait
    cdef Scratch actors, boxes, neighbours
    cdef int count

    def __cinit__(self, Store store not None, Environment arena not None):
        self.store, self.arena, self.census, self.broad = store, arena, Census(store), BroadPhase()
        self.feeler = Feeler(store)
        self.gait = Gait(self.feeler)
        self.actors, self.boxes, self.neighbours = Scratch(), Scratch(), Scratch()

    def move(self, tuple tables not None, PairList touches):
        """Run a tick for the characters in `tables`, and add what they touch to any `touches`."""
        cdef Table table
        cdef int index
        places = [find_fields(table) for table in tables]
        pinned = self.arena.pin(&self.feeler.setting)
        check_thread(self.store)
        self.gait.touches, self.count = touches, 0
        for table, own in zip(tables, places):
            self.enlist(table, own)
        if self.count == 0:
            return
        self.census.clear()
        for table in self.store.tables:
            if not always(&table.columns[BODY], NO_BODY):
                self.census.add(table, 0)
            if may_be(&table.columns[BODY], DYNAMIC):
                for index in (VELOCITY, ANGULAR_VELOCITY, FORCE, TORQUE):
                    table.spread(index)
        with nogil:
            self.move_all()
        del pinned

    cdef int enlist(self, Table table, list own) except -1:
        cdef Actor* actors = <Actor*>self.actors.reserve((self.count + table.count) * sizeof(Actor))
        cdef Actor actor
        cdef Py_ssize_t row
        cdef int index
        self.store.compact(table)
        for index in (POSITION, VELOCITY, TRAVEL, FLOOR, *own[ON_FLOOR:]):
            table.spread(index)
            mark_changed(&table.columns[index])
        actor.columns = table.columns
        for index in range(OWN):
            actor.own[index] = &table.columns[<int>own[index]]
        for row in range(table.count):
            if code(&table.columns[BODY], row) == CHARACTER:
                actor.row = row
                self.follow_floor(&actor)
                actors[self.count] = actor
                self.count += 1
        return 0

    cdef int follow_floor(self, Actor* actor) except -1:
        # By where the floor is and not by its velocity, so that a game may move it either way.
        cdef uint64_t floor = integer(&actor.columns[FLOOR], actor.row)[0]
        cdef const double* foot = reals(actor.own[FOOT], actor.row)
        cdef const double* local = reals(actor.own[FOOT_ON_FLOOR], actor.row)
        cdef const double* gravity = self.feeler.setting.gravity
        cdef const double* velocity
        cdef Collider shape
        actor.carry, actor.lift = Pair(0, 0), 0
        if not (floor and is_live(self.store, floor)):
            return 0
        cdef Slot slot = self.store.slots[<unsigned>floor]
        cdef Table table = self.store.tables[slot.table]
        load_collider(table.columns, slot.row, &shape)
        actor.carry = Pair(
            tamed(shape.x + (local[0] * shape.cosine - local[1] * shape.sine) - foot[0]),
            tamed(shape.y + (local[0] * shape.sine + local[1] * shape.cosine) - foot[1]),
        )
        if fabs(actor.carry.x) + fabs(actor.carry.y) < 1e-9:
            actor.carry = Pair(0, 0)
        elif gravity[0] != 0 or gravity[1] != 0:
            velocity = reals(&table.columns[VELOCITY], slot.row)
            actor.lift = -(velocity[0] * gravity[0] + velocity[1] * gravity[1]) / length(gravity)
        return 0

    cdef int move_all(self) except -1 nogil:
        cdef Actor* actors = <Actor*>self.actors.data
        cdef int i, total = self.count + self.census.count
        cdef Box* boxes = <Box*>self.boxes.reserve(total * sizeof(Box))
        cdef Py_ssize_t first, last = 0
        cdef double reach, furthest = 0
        cdef Collider shape
        for i in range(self.count):
            furthest = max(reach_of(&actors[i], &self.feeler.setting), furthest)
        for i in range(self.count):  # with room for another character to come towards it
            load_collider(actors[i].columns, actors[i].row, &shape)
            reach = reach_of(&actors[i], &self.feeler.setting)
            boxes[i] = box_of(grown(extent_around(&shape), reach + min(furthest, 64)))
        memcpy(boxes + self.count, self.census.boxes, self.census.count * sizeof(Box))
        self.broad.surroundings(boxes, self.count, total)
        for i in range(self.count):
            first, last = last, end_of_run(self.broad, last, i)
            self.look_around(&actors[i], self.broad.pairs + first, last - first)
            self.move_one(&actors[i])
        return 0

    cdef int look_around(
        self, const Actor* actor, const Candidate* pairs, Py_ssize_t count
    ) except -1 nogil:
        cdef Column* columns = actor.columns
        cdef Py_ssize_t i, index, row = actor.row
        cdef bint solid = load_collider(columns, row, &self.feeler.shape) and is_solid(columns, row)
        cdef Neighbour other
        self.feeler.neighbours = <Neighbour*>self.neighbours.reserve(count * sizeof(Neighbour))
        self.feeler.neighbour_count = 0
        for i in range(count if solid else 0):
            index = pairs[i].second - self.count
            other = Neighbour(columns_at(self.census, index), self.census.sources[index].row)
            if (
                (other.columns != columns or other.row != row)
                and is_solid(other.columns, other.row)
                and may_collide(columns, row, other.columns, other.row)
            ):
                self.feeler.neighbours[self.feeler.neighbour_count] = other
                self.feeler.neighbour_count += 1
        self.feeler.tiled = solid and integer(&columns[COLLISION_MASK], row)[0] & TILE_BITS
        self.feeler.walled = (
            solid and self.feeler.setting.walled and code(&columns[AT_BOUNDS], row) == DEFAULT_EDGE
        )
        self.feeler.drops = flag(actor.own[DROP_THROUGH], row)
        self.feeler.floor = integer(&columns[FLOOR], row)[0]
        return 0

    cdef int move_one(self, Actor* actor) except -1 nogil:
        cdef const Setting* setting = &self.feeler.setting
        cdef double* position = reals(&actor.columns[POSITION], actor.row)
        cdef Walker* w = &self.gait.walker
        load_walker(actor, setting, w, &self.feeler.up_x, &self.feeler.up_y)
        w.id = id_at(self.store, actor.columns, actor.row)
        cdef double up_x = self.feeler.up_x, up_y = self.feeler.up_y
        cdef bint jumps = w.on_floor and w.vx * up_x + w.vy * up_y > 1e-9
        self.gait.go()
        if jumps and actor.lift > 0 and not (w.on_floor or w.on_ceiling):
            w.vx, w.vy = w.vx + up_x * actor.lift, w.vy + up_y * actor.lift
        cdef Pair end = Pair(self.feeler.shape.x, self.feeler.shape.y)
        if self.feeler.walled:
            keep_inside(setting, &self.feeler.shape, &end.x)
        cdef bint moved = end.x != position[0] or end.y != position[1]
        write_pair(&actor.columns[TRAVEL], actor.row, end.x - position[0], end.y - position[1])
        write_pair(&actor.columns[POSITION], actor.row, end.x, end.y)
        store_walker(actor, w)
        if w.on_floor and w.floor.kind == ENTITY:
            rest_on(actor, w, self.feeler.neighbours[w.floor.tag], moved)
        return 0


cdef list find_fields(Table table):
    cdef dict layouts = {(<Layout?>layout).name: layout for layout in table.layouts}
    for name, kind in FIELDS.items():
        if name not in layouts or layouts[name].kind != kind:
            raise TypeError(f"{table.entity_class.__name__} lacks the fields of a ge.Character")
    return [layouts[name].index for name in FIELDS]


cdef inline double length(const double* vector) noexcept nogil:
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1])


cdef inline double steepest_of(const Actor* actor) noexcept nogil:
    cdef double sine, cosine
    sincos_degrees(min(max(real(actor.own[MAX_SLOPE], actor.row), 0), 85) + 0.01, &sine, &cosine)
    return cosine


cdef inline double amount(const Actor* actor, int field) noexcept nogil:
    return max(tamed(real(actor.own[field], actor.row)), 0)


cdef double reach_of(const Actor* actor, const Setting* setting) noexcept nogil:
    # No less than it can move, or look down for a floor, in this tick.
    cdef double scale = real(&actor.columns[GRAVITY_SCALE], actor.row)
    cdef double fall = length(setting.gravity) * fabs(scale)
    cdef double speed = length(reals(&actor.columns[VELOCITY], actor.row)) + fall * setting.dt
    return (
        speed * setting.dt * (2 / steepest_of(actor) if fall else 1) + length(&actor.carry.x)
        + amount(actor, STEP_HEIGHT) + 1
    )


cdef void load_walker(
    const Actor* actor, const Setting* setting, Walker* w, double* up_x, double* up_y
) noexcept nogil:
    cdef const double* velocity = reals(&actor.columns[VELOCITY], actor.row)
    cdef const double* normal = reals(actor.own[FLOOR_NORMAL], actor.row)
    cdef double scale = real(&actor.columns[GRAVITY_SCALE], actor.row)
    cdef double pull = length(setting.gravity)
    memset(w, 0, sizeof(Walker))
    w.vx, w.vy, w.carry_x, w.carry_y = velocity[0], velocity[1], actor.carry.x, actor.carry.y
    w.ax, w.ay, w.top_down = setting.gravity[0] * scale, setting.gravity[1] * scale, pull == 0
    pull = -pull if scale < 0 else pull
    up_x[0] = 0 if w.top_down else -setting.gravity[0] / pull
    up_y[0] = -1 if w.top_down else -setting.gravity[1] / pull
    w.mass, w.steepest = mass_of(actor.columns, actor.row), steepest_of(actor)
    w.strength, w.step_height = amount(actor, PUSH_STRENGTH), amount(actor, STEP_HEIGHT)
    w.floor_x, w.floor_y = tamed(normal[0]), tamed(normal[1])
    w.on_floor = (
        flag(actor.own[ON_FLOOR], actor.row)
        and w.floor_x * up_x[0] + w.floor_y * up_y[0] >= w.steepest
    )


cdef void store_walker(Actor* actor, const Walker* w) noexcept nogil:
    cdef Py_ssize_t row = actor.row
    write_pair(&actor.columns[VELOCITY], row, w.vx, w.vy)
    cell(actor.own[ON_FLOOR], row)[0] = w.on_floor
    cell(actor.own[ON_WALL], row)[0] = w.on_wall
    cell(actor.own[ON_CEILING], row)[0] = w.on_ceiling
    write_pair(actor.own[FLOOR_NORMAL], row, w.floor_x * w.on_floor, w.floor_y * w.on_floor)
    write_pair(actor.own[WALL_NORMAL], row, w.wall_x, w.wall_y)
    integer(&actor.columns[FLOOR], row)[0] = 0


cdef void rest_on(Actor* actor, const Walker* w, Neighbour floor, bint moved) noexcept nogil:
    cdef const double* velocity = reals(&floor.columns[VELOCITY], floor.row)
    cdef Collider shape
    load_collider(floor.columns, floor.row, &shape)
    cdef double x = w.floor.touch.x - shape.x, y = w.floor.touch.y - shape.y
    integer(&actor.columns[FLOOR], actor.row)[0] = w.floor.owner
    write_pair(actor.own[FOOT], actor.row, w.floor.touch.x, w.floor.touch.y)
    write_pair(
        actor.own[FOOT_ON_FLOOR], actor.row, x * shape.cosine + y * shape.sine,
        y * shape.cosine - x * shape.sine,
    )
    # Its weight tips a seesaw, but does not wake what has come to rest under it.
    if code(&floor.columns[BODY], floor.row) == DYNAMIC and (moved or length(velocity) > 0):
        push_row(floor.columns, floor.row, False, w.ax * w.mass, w.ay * w.mass, &w.floor.touch.x)
