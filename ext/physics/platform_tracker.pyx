"""Which platforms have moved, and how.

It compares each body that has been written to with the pose that it last had, so a tween, an
assignment, an array and a parent all count alike. A snapshot holds only the poses that differ from
the columns. A checksum holds none, so that those of older replays stay as they were. A difference
in them shows one tick later, in what they move.
"""

cimport cython
from libc.math cimport fabs, floor
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from glengine._ext.collision.collider cimport Collider, is_solid, load_collider
from glengine._ext.collision.tile_grid cimport TileGrid
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport (
    ANGLE,
    AT_BOUNDS,
    BODY,
    BODY_DEF,
    BOUNDS,
    DEAD,
    DEFAULT_AT_BOUNDS,
    KINEMATIC,
    LOG_LENGTH,
    PARENT,
    POSITION,
    SLOT,
    STOP,
    VELOCITY,
    WRAP,
    Column,
    Value,
    always_zero,
    code,
    integer,
    is_fixed,
    mark_cell_changed,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport Environment, EnvState, keep_inside
from glengine._ext.ecs.hierarchy cimport Ancestry, RowRef, follow_parents, trace_ancestors
from glengine._ext.ecs.store cimport Slot, Store, check_thread, id_of, is_live
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.vec2 cimport Pair

cdef double MAX_TURN = 45  # degrees in a tick; more is a jump

cdef enum:
    # What a stored pose says.
    KNOWN = 1       # it has a pose
    TELEPORTED = 2  # it has no more than an id
    LAYER = 4       # its id is a place among the world's tile layers


cdef struct StoredPose:
    uint64_t id, flags
    double x, y, angle


cdef inline bint may_be_fixed(Table table) noexcept:
    return table.columns[BODY].step or is_fixed(code(&table.columns[BODY], 0))


cdef int make_room(PlatformTracker self) except -1:
    cdef Py_ssize_t count = len(self.store.tables)
    if count > self.table_count or self.had_fixed == NULL:
        self.had_fixed = <uint8_t*>self.table_memory.reserve(count)
        memset(self.had_fixed + self.table_count, 0, count - self.table_count)
        self.table_count = count
    return 0


cdef Pose* pose_in(PlatformTracker self, uint32_t slot) except NULL:
    cdef Py_ssize_t count = min(2 * <Py_ssize_t>slot + 1, self.store.slot_count)
    if slot >= self.pose_count:
        self.poses = <Pose*>self.pose_memory.reserve(count * sizeof(Pose))
        memset(self.poses + self.pose_count, 0, (count - self.pose_count) * sizeof(Pose))
        self.pose_count = count
    return &self.poses[slot]


cdef inline bint is_known(PlatformTracker self, uint32_t slot) noexcept:
    return (
        slot < self.pose_count and self.poses[slot].generation == self.store.slots[slot].generation
    )


cdef inline bint is_at(const Pose* pose, const Column* columns, Py_ssize_t row) noexcept:
    cdef const double* position = reals(&columns[POSITION], row)
    return (
        pose.x == position[0] and pose.y == position[1] and pose.angle == real(&columns[ANGLE], row)
    )


cdef inline Platform* add(PlatformTracker self) except NULL:
    if <size_t>(self.count + 1) * sizeof(Platform) > self.platform_memory.capacity:
        self.platforms = <Platform*>self.platform_memory.reserve(
            (self.count + 1) * sizeof(Platform)
        )
    self.count += 1
    return &self.platforms[self.count - 1]


cdef bint is_jump(const EnvState* env, const Column* columns, Py_ssize_t row, Pair shift) noexcept:
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef double x = fabs(shift.x), y = fabs(shift.y)
    if env.bounded and code(&columns[AT_BOUNDS], row) == WRAP and (
        2 * x > env.high[0] - env.low[0] or 2 * y > env.high[1] - env.low[1]
    ):
        return True
    return not (
        max(x - fabs(velocity[0]) * env.dt, y - fabs(velocity[1]) * env.dt) <= max_platform_move()
    )


cdef int stop_at_bounds(const EnvState* env, Table table, Py_ssize_t row) except -1:
    # Motion would put it back later in the tick, but not the riders that it had carried.
    cdef const Column* columns = table.columns
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef uint32_t rule = code(&columns[AT_BOUNDS], row)
    cdef Collider shape
    cdef Value place
    if not (
        code(&columns[BODY], row) == KINEMATIC and (rule == DEFAULT_AT_BOUNDS or rule == STOP)
        and velocity[0] == 0 and velocity[1] == 0 and is_solid(columns, row)
        and load_collider(columns, row, &shape) and integer(&columns[PARENT], row)[0] == 0
    ):
        return 0
    place.words[0], place.words[1] = shape.x, shape.y
    keep_inside(env, &shape, place.words)
    if place.words[0] != shape.x or place.words[1] != shape.y:
        table.write(POSITION, row, &place)
    return 0


cdef int look_at(PlatformTracker self, Table table, Py_ssize_t row) except -1:
    cdef Column* columns = table.columns
    cdef uint32_t slot = code(&columns[SLOT], row)
    if slot == DEAD:
        return 0
    if not is_fixed(code(&columns[BODY], row)):
        if slot < self.pose_count:
            self.poses[slot].generation = 0
        return 0
    cdef bint known = is_known(self, slot)
    cdef Pose* pose = pose_in(self, slot)
    if known and is_at(pose, columns, row):
        return 0
    if known and self.environment.env.bounded:
        stop_at_bounds(&self.environment.env, table, row)
        if is_at(pose, columns, row):
            return 0
    cdef Pose old = pose[0]
    cdef const double* position = reals(&columns[POSITION], row)
    pose[0] = Pose(
        position[0], position[1], real(&columns[ANGLE], row), self.store.slots[slot].generation, 0
    )
    self.had_fixed[table.number] = True
    cdef Motion motion = Motion(
        Pair(old.x, old.y), Pair(pose.x - old.x, pose.y - old.y), pose.angle - old.angle, 1, 0
    )
    if motion.angle != 0:
        motion.angle -= 360 * floor(motion.angle / 360 + 0.5)
    cdef uint64_t identity = id_of(self.store.slots, slot)
    if (
        not (known and is_solid(columns, row) and fabs(motion.angle) <= MAX_TURN)
        or is_jump(&self.environment.env, columns, row, motion.shift) or self.has_jumped(identity)
    ):
        return 0
    if motion.angle != 0:
        sincos_degrees(motion.angle, &motion.sine, &motion.cosine)
    pose.moved_at = self.looks
    add(self)[0] = Platform(columns, row, table.number, identity, motion)
    return 0


cdef int compare_rows(const void* first, const void* second) noexcept nogil:
    return <int>(<const uint32_t*>first)[0] - <int>(<const uint32_t*>second)[0]


cdef int written_rows(PlatformTracker self, Table table, uint32_t* rows) noexcept:
    # In order and once each, or ALL_SLOTS.
    if not (may_be_fixed(table) or self.had_fixed[table.number]):
        return 0
    if not self.version:
        return ALL_SLOTS
    cdef int i, kept = 0, count = table.changed_slots(BOUNDS | BODY_DEF, self.version, rows)
    if count <= 0:
        return count
    for i in range(count):
        if <int>self.store.slots[rows[i]].table == table.number:
            rows[kept] = self.store.slots[rows[i]].row
            kept += 1
    qsort(rows, kept, sizeof(uint32_t), compare_rows)
    count, kept = kept, 0
    for i in range(count):
        if i == 0 or rows[i] != rows[kept - 1]:
            rows[kept] = rows[i]
            kept += 1
    return kept


cdef int look_at_entities(PlatformTracker self) except -1:
    cdef uint32_t[LOG_LENGTH] rows
    cdef Py_ssize_t i, count
    cdef Table table
    make_room(self)
    for table in self.store.tables:  # a child would otherwise move a tick after its parent
        if not always_zero(&table.columns[PARENT]) and may_be_fixed(table):
            follow_parents(self.store, table, 0, table.count, None)
    cdef uint64_t now = self.store.changes.poll()
    for table in self.store.tables:
        if table.log.changed_at <= self.version and self.version:
            continue
        count = written_rows(self, table, rows)
        for i in range(table.count if count == ALL_SLOTS else count):
            look_at(self, table, i if count == ALL_SLOTS else rows[i])
        self.had_fixed[table.number] &= count != ALL_SLOTS or may_be_fixed(table)
    self.version = now
    return 0


cdef int set_layers(PlatformTracker self, dict positions) except -1:
    self.layers = ()
    self.layer_positions = <Pair*>self.layer_memory.reserve(len(positions) * sizeof(Pair))
    cdef int i
    for i, (x, y) in enumerate(positions.values()):
        self.layer_positions[i] = Pair(x, y)
    self.layers = tuple(positions)
    return 0


cdef dict last_layer_positions(PlatformTracker self):
    cdef int i
    return {
        self.layers[i]: (self.layer_positions[i].x, self.layer_positions[i].y)
        for i in range(len(self.layers))
    }


cdef dict layer_positions(Environment environment):
    # Of the solid layers, at the last `place_tiles`.
    return {
        layer: ((<TileGrid>grid).tiles.x, (<TileGrid>grid).tiles.y)
        for layer, grid in zip(environment.solid_layers, environment.grids)
    }


cdef int note_new_layers(PlatformTracker self) except -1:
    cdef tuple layers = self.environment.solid_layers
    if layers is not self.layers:
        last, current = last_layer_positions(self), layer_positions(self.environment)
        set_layers(self, {layer: last.get(layer, current[layer]) for layer in layers})
        self.layers = layers
    return 0


cdef int look_at_layers(PlatformTracker self) except -1:
    cdef tuple layers = self.environment.solid_layers, grids = self.environment.grids
    cdef Pair now, shift
    cdef int i
    note_new_layers(self)
    for i in range(len(layers)):
        now = Pair((<TileGrid>grids[i]).tiles.x, (<TileGrid>grids[i]).tiles.y)
        shift = Pair(now.x - self.layer_positions[i].x, now.y - self.layer_positions[i].y)
        self.layer_positions[i] = now
        if 0 < max(fabs(shift.x), fabs(shift.y)) <= max_platform_move():
            self.moved_layers |= 1ULL << (i & 63)
            add(self)[0] = Platform(NULL, i, 0, 0, translation(shift.x, shift.y))
    return 0


cdef inline int store_pose(bytearray out, StoredPose pose) except -1:
    out += (<char*>&pose)[:sizeof(StoredPose)]
    return 0


cdef int dump_row(PlatformTracker self, Table table, Py_ssize_t row, bytearray out) except -1:
    cdef uint32_t slot = code(&table.columns[SLOT], row)
    if slot == DEAD:
        return 0
    cdef bint fixed = is_fixed(code(&table.columns[BODY], row))
    cdef uint64_t identity = id_of(self.store.slots, slot)
    if not is_known(self, slot):
        return store_pose(out, StoredPose(identity, 0, 0, 0, 0)) if fixed else 0
    cdef const Pose* pose = &self.poses[slot]
    if fixed and is_at(pose, table.columns, row):
        return 0
    return store_pose(out, StoredPose(identity, KNOWN, pose.x, pose.y, pose.angle))


cdef int load_pose(PlatformTracker self, StoredPose stored, dict layers) except -1:
    cdef uint32_t slot = <uint32_t>stored.id
    if stored.flags & LAYER:
        for layer in self.environment.tile_layers[slot:<Py_ssize_t>slot + 1]:
            layers.pop(layer, None)
            if stored.flags & KNOWN:
                layers[layer] = stored.x, stored.y
    elif stored.flags & TELEPORTED:
        self.store.teleported.add(stored.id)
    elif is_live(self.store, stored.id):
        pose_in(self, slot)[0] = Pose(
            stored.x, stored.y, stored.angle, stored.id >> 32 if stored.flags & KNOWN else 0, 0
        )
        self.had_fixed[self.store.slots[slot].table] = True
    return 0


@cython.final
cdef class PlatformTracker:
    def __cinit__(self, Store store not None, Environment environment not None):
        self.store, self.environment, self.layers = store, environment, ()
        self.jumps, store.teleported = set(), set()
        self.platform_memory, self.pose_memory = Scratch(), Scratch()
        self.table_memory, self.layer_memory = Scratch(), Scratch()

    cdef int look(self, bint starts_tick) except -1:
        self.count, self.looks = 0, self.looks + 1
        if self.jumps or self.store.teleported:
            self.jumps, self.store.teleported = self.store.teleported, set()
        look_at_entities(self)
        if starts_tick:
            self.tick_start, self.moved_layers = self.looks, 0
            look_at_layers(self)
        return 0

    cdef bint has_jumped(self, uint64_t identity) except -1:
        if not (self.jumps and is_live(self.store, identity)):
            return False
        cdef Slot place = self.store.slots[<uint32_t>identity]
        cdef Ancestry ancestry
        cdef RowRef each
        cdef int i
        trace_ancestors(
            self.store, (<Table>self.store.tables[place.table]).columns, place.row, &ancestry
        )
        for i in range(ancestry.count):
            each = ancestry.rows[i]
            if id_of(self.store.slots, code(&each.columns[SLOT], each.row)) in self.jumps:
                return True
        return False

    def note_newcomers(self):
        """Take the poses of platforms that no look has found, so that their first move counts."""
        cdef uint32_t[LOG_LENGTH] rows
        cdef Py_ssize_t i, row, count
        cdef uint32_t slot
        cdef Table table
        check_thread(self.store)
        make_room(self)
        self.store.changes.poll()
        for table in self.store.tables:
            if table.log.changed_at <= self.version and self.version:
                continue
            count = written_rows(self, table, rows)
            for i in range(table.count if count == ALL_SLOTS else count):
                row = i if count == ALL_SLOTS else rows[i]
                slot = code(&table.columns[SLOT], row)
                if slot != DEAD and not is_known(self, slot):
                    if integer(&table.columns[PARENT], row)[0]:
                        follow_parents(self.store, table, row, row + 1, None)
                    look_at(self, table, row)
        self.environment.place_tiles()
        note_new_layers(self)

    def dump(self):
        """What `load` could not tell from the world as it is now. Most often that is nothing."""
        cdef uint32_t[LOG_LENGTH] rows
        cdef bytearray out = bytearray()
        cdef Py_ssize_t i, count
        cdef Table table
        check_thread(self.store)
        if not self.version:
            return b""
        self.environment.place_tiles()
        last, current = last_layer_positions(self), layer_positions(self.environment)
        for i, layer in enumerate(self.environment.tile_layers):
            if last.get(layer) != current.get(layer):
                x, y = last.get(layer, (0, 0))
                store_pose(out, StoredPose(i, LAYER | KNOWN * (layer in last), x, y, 0))
        for identity in sorted(self.store.teleported):
            store_pose(out, StoredPose(identity, TELEPORTED, 0, 0, 0))
        make_room(self)
        self.store.changes.poll()
        for table in self.store.tables:
            count = written_rows(self, table, rows)
            for i in range(table.count if count == ALL_SLOTS else count):
                dump_row(self, table, i if count == ALL_SLOTS else rows[i], out)
        return bytes(out)

    def load(self, data, bint has_ticked):
        """Take a dump that has passed `check`, once the entities and layers are restored."""
        cdef Borrowed poses = Borrowed(data, sizeof(StoredPose))
        cdef StoredPose stored
        cdef Py_ssize_t i
        cdef Table table
        check_thread(self.store)
        self.pose_count = self.table_count = self.version = self.count = 0
        self.layers, self.store.teleported = (), set()
        if not has_ticked:
            return
        self.environment.place_tiles()
        layers = layer_positions(self.environment)
        make_room(self)
        for table in self.store.tables:
            for i in range(table.count if may_be_fixed(table) else 0):
                look_at(self, table, i)
        for i in range(poses.count):
            memcpy(&stored, poses.data + i * sizeof(StoredPose), sizeof(StoredPose))
            load_pose(self, stored, layers)
        set_layers(self, layers)
        self.version = self.store.changes.poll()
        for i in range(poses.count):  # so that the next look reads their rows
            memcpy(&stored, poses.data + i * sizeof(StoredPose), sizeof(StoredPose))
            if not stored.flags & (LAYER | TELEPORTED) and is_live(self.store, stored.id):
                table = self.store.tables[self.store.slots[<uint32_t>stored.id].table]
                mark_cell_changed(&table.columns[POSITION], <uint32_t>stored.id)


def check(data):
    """Raise ValueError or TypeError unless `dump` could have given it."""
    cdef Borrowed poses = Borrowed(data, sizeof(StoredPose))
    cdef StoredPose stored
    cdef Py_ssize_t i
    for i in range(poses.count):
        memcpy(&stored, poses.data + i * sizeof(StoredPose), sizeof(StoredPose))
        if not (
            stored.flags <= LAYER | KNOWN
            and fabs(stored.x) + fabs(stored.y) + fabs(stored.angle) < 1e30
        ):
            raise ValueError(f"platform {i} is impossible")
