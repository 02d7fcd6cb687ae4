"""Moves every character in a tick, by loading each from its columns into a CharacterMover."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport (
    BroadPhase,
    CandidatePair,
    FloatAABB,
    box_of,
    end_of_run,
    pair_budget,
)
from glengine._ext.collision.collider cimport (
    Collider,
    is_solid,
    load_collider,
    mass_of,
    may_collide,
    world_aabb,
)
from glengine._ext.collision.copy_pairs cimport CopyPairs, member_at
from glengine._ext.collision.nearby_rows cimport NearbyRows
from glengine._ext.collision.pairs cimport PairList, max_pairs, raise_too_many_pairs
from glengine._ext.collision.proxies cimport (
    Proxies,
    any_has_copies,
    columns_at,
    id_at,
    list_members,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGULAR_VELOCITY,
    BODY,
    CHARACTER,
    CRUSH,
    DYNAMIC,
    FLOOR,
    FORCE,
    GRAVITY_SCALE,
    NO_BODY,
    POSITION,
    SLOT,
    TORQUE,
    TRAVEL,
    VELOCITY,
    Column,
    always,
    cell,
    code,
    flag,
    has_copies,
    integer,
    is_fixed,
    mark_cell_changed,
    mark_changed,
    may_be,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport ENTITY, Environment, EnvState, keep_inside
from glengine._ext.ecs.store cimport Slot, Store, check_thread, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport inflated
from glengine._ext.physics.body cimport push_row
from glengine._ext.physics.carrying cimport carry_of
from glengine._ext.physics.character_fields cimport (
    DROP_THROUGH,
    FIELD_COUNT,
    FLOOR_NORMAL,
    FOOT,
    FOOT_ON_FLOOR,
    FREE,
    MAX_SLOPE,
    ON_CEILING,
    ON_FLOOR,
    ON_WALL,
    PUSH_STRENGTH,
    STEP_HEIGHT,
    WALL_NORMAL,
    field_column,
    field_index,
)
from glengine._ext.physics.character_move cimport CharacterMover, CharacterState, max_depenetration
from glengine._ext.physics.platform_tracker cimport Platform, max_platform_move, translation
from glengine._ext.physics.platforms cimport Overlapped, Platforms
from glengine._ext.physics.shape_cast cimport Neighbour, ShapeCaster
from glengine._ext.vec2 cimport Pair, clamp_to_world


cdef struct CharacterRow:
    Column* columns
    Py_ssize_t row
    Column* own[FIELD_COUNT]
    Pair carry   # how far its floor has taken it
    double lift  # how fast that is rising


cdef inline void write_pair(Column* column, Py_ssize_t row, double x, double y) noexcept nogil:
    reals(column, row)[0], reals(column, row)[1] = clamp_to_world(x) + 0.0, clamp_to_world(y) + 0.0


@cython.final
cdef class Characters:
    """Moves the characters of a store, which the caller holds."""

    cdef Store store
    cdef Environment environment
    cdef Proxies proxies
    cdef NearbyRows nearby
    cdef BroadPhase broad
    cdef CopyPairs copies
    cdef ShapeCaster caster
    cdef CharacterMover mover
    cdef Platforms platforms
    cdef Scratch characters, boxes, neighbours
    cdef Scratch walkers  # that a dynamic body may rest on
    cdef Scratch stuck
    cdef int count, walker_count, stuck_count
    cdef bint near_body  # the one that is being moved is near a dynamic body

    def __cinit__(self, Platforms platforms not None):
        cdef Store store = platforms.store
        self.store, self.nearby = store, NearbyRows(platforms.pusher.index)
        self.platforms, self.environment = platforms, platforms.pusher.environment
        self.walkers, self.stuck = Scratch(), Scratch()
        self.proxies = Proxies(store)
        self.broad, self.copies = BroadPhase(), CopyPairs()
        self.caster = ShapeCaster(store)
        self.mover = CharacterMover(self.caster)
        self.characters, self.boxes, self.neighbours = Scratch(), Scratch(), Scratch()

    def move(self, PairList touches):
        """Run a tick for the characters, and add what they touch to any `touches`."""
        cdef Table table
        cdef int index
        self.platforms.fields.update()
        pinned = self.environment.pin(&self.caster.env)
        check_thread(self.store)
        self.caster.moved_layers = self.platforms.tracker.moved_layers
        self.mover.touches, self.count, self.walker_count, self.stuck_count = touches, 0, 0, 0
        for table in self.platforms.fields.tables:
            self.add_table(table)
        if self.count == 0:
            return
        self.load_boxes()
        # A crowd's pairs are thinned by how many bodies there are, so it has to be given them all.
        if not self.find_pairs(True):
            self.find_pairs(False)
        for table in self.store.tables:
            if may_be(&table.columns[BODY], DYNAMIC):
                for index in (VELOCITY, ANGULAR_VELOCITY, FORCE, TORQUE):
                    table.spread(index)
        with nogil:
            self.move_all()
        self.platforms.after_characters(
            <Platform*>self.walkers.data, self.walker_count, <Overlapped*>self.stuck.data,
            self.stuck_count,
        )
        del pinned

    cdef int add_table(self, Table table) except -1:
        cdef CharacterRow* characters = <CharacterRow*>self.characters.reserve(
            (self.count + table.count) * sizeof(CharacterRow)
        )
        cdef CharacterRow character
        cdef Py_ssize_t row
        cdef int index
        self.store.compact(table)
        for index in (POSITION, VELOCITY, TRAVEL, FLOOR):
            table.spread(index)
            mark_changed(&table.columns[index])
        character.columns = table.columns
        for index in range(FIELD_COUNT):
            character.own[index] = field_column(self.platforms.fields, table, index)
            if index >= ON_FLOOR:
                table.spread(field_index(self.platforms.fields, table, index))
                mark_changed(character.own[index])
        for row in range(table.count):
            if code(&table.columns[BODY], row) == CHARACTER:
                character.row = row
                self.note_carry(&character)
                characters[self.count] = character
                self.count += 1
        return 0

    cdef int note_carry(self, CharacterRow* character) except -1:
        cdef uint64_t floor = integer(&character.columns[FLOOR], character.row)[0]
        cdef const double* gravity = self.caster.env.gravity
        cdef Pair carry = carry_of(
            self.platforms.carrier, code(&character.columns[SLOT], character.row)
        )
        character.carry, character.lift = carry, 0
        if (carry.x == 0 and carry.y == 0) or length(gravity) == 0:
            return 0
        cdef Pair speed = Pair(carry.x / self.caster.env.dt, carry.y / self.caster.env.dt)
        if max(fabs(carry.x), fabs(carry.y)) > max_platform_move():
            speed = Pair(0, 0)
        cdef const double* velocity
        cdef Table table
        cdef Slot slot
        if floor and is_live(self.store, floor):
            slot = self.store.slots[<unsigned>floor]
            table = self.store.tables[slot.table]
            velocity = reals(&table.columns[VELOCITY], slot.row)
            if length(velocity) or not is_fixed(code(&table.columns[BODY], slot.row)):
                speed = Pair(velocity[0], velocity[1])
        character.lift = -(speed.x * gravity[0] + speed.y * gravity[1]) / length(gravity)
        return 0

    cdef int load_boxes(self) except -1:
        cdef CharacterRow* characters = <CharacterRow*>self.characters.data
        cdef FloatAABB* boxes = <FloatAABB*>self.boxes.reserve(self.count * sizeof(FloatAABB))
        cdef int i
        cdef double reach, furthest = max_depenetration()
        cdef Collider shape
        for i in range(self.count):
            furthest = max(max_travel(&characters[i], &self.caster.env), furthest)
        for i in range(self.count):  # with room for another character to come towards it
            load_collider(characters[i].columns, characters[i].row, &shape)
            reach = max_travel(&characters[i], &self.caster.env)
            boxes[i] = box_of(inflated(world_aabb(&shape), reach + min(furthest, 64)))
        return 0

    cdef bint find_pairs(self, bint nearby_only) except -1:
        cdef FloatAABB* boxes = <FloatAABB*>self.boxes.data
        cdef Table table
        self.proxies.clear()
        for table in self.store.tables:
            if always(&table.columns[BODY], NO_BODY):
                continue
            self.store.compact(table)
            if nearby_only and not has_copies(table.columns) and self.nearby.find_in(
                table, boxes, self.count
            ):
                self.proxies.add_rows(table, 0, self.nearby.rows, self.nearby.count)
            else:
                self.proxies.add(table, 0)
        cdef int total = self.count + self.proxies.count
        boxes = <FloatAABB*>self.boxes.reserve(total * sizeof(FloatAABB))
        memcpy(boxes + self.count, self.proxies.boxes, self.proxies.count * sizeof(FloatAABB))
        self.broad.count = 0
        if any_has_copies(self.proxies):
            self.find_pairs_by_copy(boxes, total)
        elif not nearby_only:
            self.broad.find_cross_pairs(boxes, self.count, total)
        elif self.broad.find_pairs_between(
            boxes, 0, self.count, self.count, total, pair_budget(total), False
        ):
            self.broad.sort(total)
        else:
            return False
        return True

    cdef int find_pairs_by_copy(self, const FloatAABB* boxes, int total) except -1:
        cdef const CharacterRow* characters = <CharacterRow*>self.characters.data
        cdef int i
        self.copies.reserve(total)
        for i in range(self.count):
            self.copies.members[i] = member_at(characters[i].columns, characters[i].row)
        list_members(self.proxies, self.copies.members + self.count)
        if not self.copies.find_pairs_between(
            self.broad, boxes, 0, self.count, self.count, total, max_pairs()
        ):
            raise_too_many_pairs()
        return self.broad.sort(total)

    cdef int move_all(self) except -1 nogil:
        cdef CharacterRow* characters = <CharacterRow*>self.characters.data
        cdef Py_ssize_t first, last = 0
        cdef int i
        for i in range(self.count):
            first, last = last, end_of_run(self.broad, last, i)
            self.find_neighbours(&characters[i], self.broad.pairs + first, last - first)
            self.move_one(&characters[i])
        return 0

    cdef int find_neighbours(
        self, const CharacterRow* character, const CandidatePair* pairs, Py_ssize_t count
    ) except -1 nogil:
        cdef Column* columns = character.columns
        cdef Py_ssize_t i, index, row = character.row
        cdef bint solid = self.caster.load(columns, row)
        cdef Neighbour other
        self.caster.neighbours = <Neighbour*>self.neighbours.reserve(count * sizeof(Neighbour))
        self.near_body = False
        for i in range(count if solid else 0):
            index = pairs[i].second - self.count
            other = Neighbour(
                columns_at(self.proxies, index), self.proxies.owners[index].row, False, False
            )
            if (
                (other.columns != columns or other.row != row)
                and is_solid(other.columns, other.row)
                and may_collide(columns, row, other.columns, other.row)
            ):
                self.caster.neighbours[self.caster.neighbour_count] = other
                self.caster.neighbour_count += 1
                self.near_body |= code(&other.columns[BODY], other.row) == DYNAMIC
        self.caster.drops = flag(character.own[DROP_THROUGH], row)
        return 0

    cdef int move_one(self, CharacterRow* character) except -1 nogil:
        cdef const EnvState* env = &self.caster.env
        cdef double* position = reals(&character.columns[POSITION], character.row)
        cdef CharacterState* w = &self.mover.state
        load_state(character, env, w, &self.caster.up_x, &self.caster.up_y)
        w.id = id_at(self.store, character.columns, character.row)
        cdef double up_x = self.caster.up_x, up_y = self.caster.up_y
        cdef bint jumps = w.on_floor and w.vx * up_x + w.vy * up_y > 1e-9
        self.mover.step()
        if jumps and character.lift > 0 and not (w.on_floor or w.on_ceiling):
            w.vx, w.vy = w.vx + up_x * character.lift, w.vy + up_y * character.lift
        cdef Pair end = Pair(self.caster.shape.x, self.caster.shape.y)
        if self.caster.bounded:
            keep_inside(env, &self.caster.shape, &end.x)
        cdef Pair way = Pair(end.x - position[0], end.y - position[1])
        cdef Pair travel = Pair(way.x + character.carry.x, way.y + character.carry.y)
        cdef bint moved = travel.x != 0 or travel.y != 0
        write_pair(&character.columns[TRAVEL], character.row, travel.x, travel.y)
        write_pair(&character.columns[POSITION], character.row, end.x, end.y)
        store_state(character, w)
        if w.on_floor and w.floor.kind == ENTITY:
            attach_to_floor(character, w, self.caster.neighbours[w.floor.user_index], moved)
        return self.list_for_platforms(character, way)

    cdef int list_for_platforms(self, CharacterRow* character, Pair way) except -1 nogil:
        cdef const CharacterState* w = &self.mover.state
        cdef Column* columns = character.columns
        if self.near_body and not w.top_down and (way.x != 0 or way.y != 0):
            self.walker_count += 1
            self.walkers.reserve(self.walker_count * sizeof(Platform))
            (<Platform*>self.walkers.data)[self.walker_count - 1] = Platform(
                columns, character.row, self.store.slots[<unsigned>w.id].table, w.id,
                translation(way.x, way.y),
            )
        if w.overlapped:
            self.stuck_count += 1
            self.stuck.reserve(self.stuck_count * sizeof(Overlapped))
            (<Overlapped*>self.stuck.data)[self.stuck_count - 1] = Overlapped(
                columns, character.row, w.buried, w.blocked
            )
        elif columns[CRUSH].step and integer(&columns[CRUSH], character.row)[0] != FREE:
            integer(&columns[CRUSH], character.row)[0] = FREE
            mark_cell_changed(&columns[CRUSH], <unsigned>w.id)
        return 0


cdef inline double length(const double* vector) noexcept nogil:
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1])


cdef inline double min_floor_cosine(const CharacterRow* character) noexcept nogil:
    cdef double sine, cosine
    sincos_degrees(
        min(max(real(character.own[MAX_SLOPE], character.row), 0), 85) + 0.01, &sine, &cosine
    )
    return cosine


cdef inline double non_negative_field(const CharacterRow* character, int field) noexcept nogil:
    return max(clamp_to_world(real(character.own[field], character.row)), 0)


cdef double max_travel(const CharacterRow* character, const EnvState* env) noexcept nogil:
    # No less than it can move, or look down for a floor, in this tick.
    cdef double scale = real(&character.columns[GRAVITY_SCALE], character.row)
    cdef double fall = length(env.gravity) * fabs(scale)
    cdef double speed = length(reals(&character.columns[VELOCITY], character.row)) + fall * env.dt
    return (
        speed * env.dt * (2 / min_floor_cosine(character) if fall else 1)
        + non_negative_field(character, STEP_HEIGHT) + 1
    )


cdef void load_state(
    const CharacterRow* character, const EnvState* env, CharacterState* w, double* up_x,
    double* up_y,
) noexcept nogil:
    cdef const double* velocity = reals(&character.columns[VELOCITY], character.row)
    cdef const double* normal = reals(character.own[FLOOR_NORMAL], character.row)
    cdef double scale = real(&character.columns[GRAVITY_SCALE], character.row)
    cdef double gravity = length(env.gravity)
    memset(w, 0, sizeof(CharacterState))
    w.vx = velocity[0]
    w.vy = velocity[1]
    w.ax, w.ay, w.top_down = env.gravity[0] * scale, env.gravity[1] * scale, gravity == 0
    gravity = -gravity if scale < 0 else gravity
    up_x[0] = 0 if w.top_down else -env.gravity[0] / gravity
    up_y[0] = -1 if w.top_down else -env.gravity[1] / gravity
    w.mass, w.min_floor_cos = mass_of(character.columns, character.row), min_floor_cosine(character)
    w.strength = non_negative_field(character, PUSH_STRENGTH)
    w.step_height = non_negative_field(character, STEP_HEIGHT)
    w.floor_x, w.floor_y = clamp_to_world(normal[0]), clamp_to_world(normal[1])
    w.on_floor = (
        flag(character.own[ON_FLOOR], character.row)
        and w.floor_x * up_x[0] + w.floor_y * up_y[0] >= w.min_floor_cos
    )


cdef void store_state(CharacterRow* character, const CharacterState* w) noexcept nogil:
    cdef Py_ssize_t row = character.row
    write_pair(&character.columns[VELOCITY], row, w.vx, w.vy)
    cell(character.own[ON_FLOOR], row)[0] = w.on_floor
    cell(character.own[ON_WALL], row)[0] = w.on_wall
    cell(character.own[ON_CEILING], row)[0] = w.on_ceiling
    write_pair(character.own[FLOOR_NORMAL], row, w.floor_x * w.on_floor, w.floor_y * w.on_floor)
    write_pair(character.own[WALL_NORMAL], row, w.wall_x, w.wall_y)
    integer(&character.columns[FLOOR], row)[0] = 0


cdef void attach_to_floor(
    CharacterRow* character, const CharacterState* w, Neighbour floor, bint moved
) noexcept nogil:
    cdef const double* velocity = reals(&floor.columns[VELOCITY], floor.row)
    cdef Collider shape
    load_collider(floor.columns, floor.row, &shape)
    cdef double x = w.floor.touch.x - shape.x, y = w.floor.touch.y - shape.y
    integer(&character.columns[FLOOR], character.row)[0] = w.floor.owner
    write_pair(character.own[FOOT], character.row, w.floor.touch.x, w.floor.touch.y)
    write_pair(
        character.own[FOOT_ON_FLOOR], character.row, x * shape.cosine + y * shape.sine,
        y * shape.cosine - x * shape.sine,
    )
    # Its weight tips a seesaw, but does not wake what has come to rest under it.
    if code(&floor.columns[BODY], floor.row) == DYNAMIC and (moved or length(velocity) > 0):
        push_row(floor.columns, floor.row, False, w.ax * w.mass, w.ay * w.mass, &w.floor.touch.x)
