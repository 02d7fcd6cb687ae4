"""Which bodies are awake in a tick, and which have to wake.

Each body that is not awake has a fingerprint of its WAKES_BODY columns. It is taken again when the
change tracker reports a write, and only one that differs wakes anything, so writing the same value
back does not. A sleeper's also covers the tiles around it, whose cells are not tracked, so among
tiles it is taken in every tick. Snapshots store fingerprints: their bits must stay as they are.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport BroadPhase, FloatAABB, aabb_of_box, box_of
from glengine._ext.collision.tile_grid cimport TileIterator, next_tile, tiles_along
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.core.task_pool cimport parallel_for
from glengine._ext.core.trig cimport sincos_degrees, to_radians
from glengine._ext.ecs.columns cimport (
    ANGLE,
    ANGULAR_VELOCITY,
    BODY,
    BUILT_IN_COUNT,
    DYNAMIC,
    FLAG,
    FORCE,
    KINEMATIC,
    LOG_LENGTH,
    NO_BODY,
    OUTLINE,
    POSITION,
    SLOT,
    SPARSE_HASH,
    STATIC,
    TORQUE,
    TRAVEL,
    VELOCITY,
    WAKES_BODY,
    Column,
    cell,
    code,
    compound_in,
    mark_cell_changed,
    mark_changed,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store, id_of
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.physics.body cimport Body, BodyProps, is_uniform, load_props, swept_aabb


cdef struct RowHasher:
    # Takes the fingerprints of a table's rows. They are sums, so how a column is stored is no part.
    uint64_t shared
    int count
    int[BUILT_IN_COUNT] varied


cdef inline uint64_t hash_word(uint64_t word, int salt) noexcept nogil:
    word = (word ^ word >> 32) * (0x9E3779B97F4A7C15ULL + 0x3C6EF372FE94F82AULL * salt)
    return word ^ word >> 29


cdef inline uint64_t hash_cell(const Column* column, const char* source) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>source
    cdef int salt = 4 * column.checksum_id
    if column.kind == FLAG:
        return hash_word(source[0] != 0, salt)
    if column.size == 4:
        return hash_word((<const uint32_t*>source)[0], salt)
    cdef const Compound* compound
    if column.kind == OUTLINE:  # a compound's number depends on what else the world has had
        compound = compound_in(column, <const double*>words)
        if compound != NULL:
            return hash_word(compound.digest, salt + 3)
    cdef uint64_t total = hash_word(words[0], salt)
    if column.size > 8:
        total += hash_word(words[1], salt + 1)
    if column.size > 16:
        total += hash_word(words[2], salt + 2)
    return total


cdef RowHasher hasher_for(const Column* columns) noexcept nogil:
    cdef const Column* column
    cdef RowHasher hasher
    cdef int index
    hasher.shared = hasher.count = 0
    for index in range(BUILT_IN_COUNT):
        column = &columns[index]
        if not column.flags & WAKES_BODY:
            continue
        if column.flags & SPARSE_HASH:
            hasher.shared -= hash_cell(column, <const char*>column.engine_default)
        if column.step:
            hasher.varied[hasher.count] = index
            hasher.count += 1
        else:
            hasher.shared += hash_cell(column, column.data)
    return hasher


cdef uint64_t hash_tiles(const EnvState* env, FloatAABB box) noexcept nogil:
    cdef uint64_t total = 0, tile
    cdef TileIterator it
    cdef int layer
    for layer in range(env.layer_count):
        it = tiles_along(&env.layers[layer], aabb_of_box(box), 0, 0)
        while next_tile(&it):
            tile = 0 if it.compound == NULL else it.compound.digest
            tile += 2 * it.flips + it.one_way
            total += mix_real(mix_real(tile, it.middle_x), it.middle_y)
    return total


cdef inline uint64_t fingerprint(
    const RowHasher* hasher, const Column* columns, Py_ssize_t row, const BodyRecord* record,
    const EnvState* env,
) noexcept nogil:
    cdef uint64_t total = hasher.shared
    cdef const Column* column
    cdef int i
    for i in range(hasher.count):
        column = &columns[hasher.varied[i]]
        total += hash_cell(column, cell(column, row))
    if record.island and env.layer_count:
        total += hash_tiles(env, record.box)
    return total


cdef uint64_t hash_environment(const EnvState* env, bint may_sleep) noexcept nogil:
    cdef uint64_t total = mix(env.bounded, may_sleep)
    cdef int axis
    for axis in range(2):
        total = mix_real(total, env.gravity[axis])
        total = mix_real(mix_real(total, env.low[axis]), env.high[axis])
    return total


cdef inline void load_body(
    Column* columns, Py_ssize_t row, const BodyProps* props, const EnvState* env, Body* out
) noexcept nogil:
    cdef const double* position = reals(&columns[POSITION], row)
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef const double* force = reals(&columns[FORCE], row)
    cdef double angle = real(&columns[ANGLE], row), rate = 1 / env.dt
    out.props, out.columns, out.row = props, columns, row
    out.delta_x = out.delta_y = out.delta_angle = out.impact_time = 0
    out.solver_index = 0
    out.flags = 0
    out.last_impact = 0
    out.penetration = 0
    out.cosine = 1
    out.sine = 0
    if angle != 0 and props.turn_radius > 0:
        sincos_degrees(angle, &out.sine, &out.cosine)
    out.x = position[0] + (props.centre_x * out.cosine - props.centre_y * out.sine)
    out.y = position[1] + (props.centre_x * out.sine + props.centre_y * out.cosine)
    out.vx, out.vy = velocity[0], velocity[1]
    out.spin = to_radians(real(&columns[ANGULAR_VELOCITY], row))
    if props.inverse_mass == 0:
        out.ax = out.ay = out.angular_accel = 0
        if props.kind != KINEMATIC:
            out.vx = out.vy = out.spin = 0
        return
    out.ax = env.gravity[0] * props.gravity_scale + force[0] * props.inverse_mass
    out.ay = env.gravity[1] * props.gravity_scale + force[1] * props.inverse_mass
    out.angular_accel = real(&columns[TORQUE], row) * props.inverse_inertia
    out.ax = out.ax * props.accel_scale - out.vx * (props.damping_loss * rate)
    out.ay = out.ay * props.accel_scale - out.vy * (props.damping_loss * rate)
    out.angular_accel = (
        out.angular_accel * props.angular_accel_scale
        - out.spin * (props.angular_damping_loss * rate)
    )


cdef FloatAABB box_of_passive(Column* columns, Py_ssize_t row, const EnvState* env) noexcept nogil:
    cdef BodyProps props
    cdef Body body
    load_props(columns, row, False, 0, &props)
    load_body(columns, row, &props, env, &body)
    return box_of(swept_aabb(&body, env.dt))


cdef inline void add_awake(
    BodySet self, Column* columns, Py_ssize_t row, int props, BodyRecord* record
) noexcept nogil:
    # If `props` is 0, it gets its own.
    self.pending[self.awake] = PendingBody(columns, row, props if props else ~self.props_count)
    self.props_count += props == 0
    record.index = self.awake
    self.awake += 1


cdef inline void mark_moving(Column* columns) noexcept nogil:
    # What `finalize_bodies` is about to write, in a table that has an awake body.
    mark_changed(&columns[POSITION])
    mark_changed(&columns[VELOCITY])
    mark_changed(&columns[ANGLE])
    mark_changed(&columns[ANGULAR_VELOCITY])
    mark_changed(&columns[TRAVEL])


cdef struct LoadJob:
    void* body_set
    int first  # of the pending bodies
    Py_ssize_t[2] part_count, non_solid  # counted by each half


cdef int load_half(void* job, Py_ssize_t first, Py_ssize_t stop, int half) except -1 nogil:
    return load_pending(<BodySet>(<LoadJob*>job).body_set, <LoadJob*>job, first, stop, half)


cdef inline int load_pending(
    BodySet self, LoadJob* job, Py_ssize_t first, Py_ssize_t stop, int half
) noexcept nogil:
    cdef EnvState env = self.env
    cdef Py_ssize_t i, part_count = 0, non_solid = 0
    cdef PendingBody entry
    cdef BodyProps* props
    cdef Body* body
    for i in range(first, stop):
        entry, body = self.pending[job.first + i], &self.bodies[job.first + i]
        props = &self.props_pool[max(entry.props, ~entry.props)]
        if entry.props < 0:
            load_props(entry.columns, entry.row, True, env.dt, props)
        load_body(entry.columns, entry.row, props, &env, body)
        body.id = id_of(self.store.slots, code(&entry.columns[SLOT], entry.row))
        self.boxes[self.solid_count + i] = box_of(swept_aabb(body, env.dt))
        self.solids[self.solid_count + i] = job.first + i
        non_solid += not props.solid
        part_count += props.compound.count if props.solid and props.compound != NULL else 0
    job.part_count[half], job.non_solid[half] = part_count, non_solid
    return 0


cdef int load_awake(BodySet self, int first) except -1 nogil:
    # Loads the pending bodies from `first` on, and then the ground.
    cdef LoadJob job
    cdef int i, end = self.solid_count + self.awake - first
    memset(&job, 0, sizeof(LoadJob))
    job.body_set, job.first = <void*>self, first
    parallel_for(self.parallel, load_half, &job, self.awake - first)
    self.part_count += job.part_count[0] + job.part_count[1]
    if job.non_solid[0] + job.non_solid[1] == 0:
        self.solid_count = end
    for i in range(self.solid_count, end):
        self.boxes[self.solid_count] = self.boxes[i]
        self.solids[self.solid_count] = self.solids[i]
        self.solid_count += self.bodies[self.solids[i]].props.solid
    add_ground(self)
    return 0


cdef inline void add_passive(
    BodySet self, Column* columns, Py_ssize_t row, uint32_t slot
) noexcept nogil:
    self.passives[self.passive_count] = PassiveBody(columns, row, slot, -1)
    self.passive_boxes[self.passive_count] = self.records[slot].box
    self.records[slot].index = ~self.passive_count
    self.passive_count += 1


cdef void add_ground(BodySet self) noexcept nogil:
    # What tiles, walls and the fixed ends of joints belong to. Its props are the pool's first.
    memset(&self.bodies[self.awake], 0, sizeof(Body))
    self.bodies[self.awake].props, self.bodies[self.awake].cosine = self.props_pool, 1
    self.loaded = self.awake + 1


cdef int add_changed_box(BodySet self, FloatAABB box) except -1 nogil:
    cdef FloatAABB* boxes = <FloatAABB*>self.changed_boxes.reserve(
        (self.changed_count + 1) * sizeof(FloatAABB)
    )
    boxes[self.changed_count] = box
    self.changed_count += 1
    return 0


cdef int clear_passive(BodySet self, BodyRecord* record) except -1 nogil:
    # A passive body has gone from where it was.
    if record.passive:
        add_changed_box(self, record.box)
        self.request_wake(record)
    record.passive, record.island, record.sleep_time = False, 0, 0
    return 0


cdef int check_passive(
    BodySet self, Column* columns, Py_ssize_t row, const RowHasher* hasher, BodyRecord* record
) except -1 nogil:
    cdef uint64_t current = fingerprint(hasher, columns, row, record, &self.env)
    self.rehashed += 1
    if record.passive and current == record.fingerprint:
        return 0
    record.changed_at = self.tick
    if record.island and code(&columns[BODY], row) == DYNAMIC:
        self.request_wake(record)
        return 0
    clear_passive(self, record)
    record.passive, record.box = True, box_of_passive(columns, row, &self.env)
    record.fingerprint = fingerprint(hasher, columns, row, record, &self.env)
    return add_changed_box(self, record.box)


cdef bint note_writes(BodySet self, Table table) noexcept:
    # Flags the records of the entities that were written to. True if any may have been.
    cdef uint32_t[LOG_LENGTH] slots
    cdef int i, count = table.changed_slots(WAKES_BODY, self.updated_at, slots)
    for i in range(count):
        if slots[i] < self.record_count:
            self.records[slots[i]].written = True
    return count == ALL_SLOTS


cdef int classify_table(
    BodySet self, Column* columns, Py_ssize_t rows, bint all_written
) except -1 nogil:
    cdef RowHasher hasher
    cdef bint has_hasher = False  # most tables need none in most ticks
    cdef bint tiled = self.env.layer_count or self.had_tiles
    cdef int awake_before = self.awake
    cdef bint uniform = is_uniform(columns)
    cdef int props = 0  # that all its rows share
    cdef BodyRecord* record
    cdef Py_ssize_t row
    cdef uint32_t kind, slot
    for row in range(rows):
        kind, slot = code(&columns[BODY], row), code(&columns[SLOT], row)
        if kind == NO_BODY:
            continue
        record = &self.records[slot]
        if record.id != id_of(self.store.slots, slot) or record.seen_at != self.tick - 1:
            clear_passive(self, record)
            record.id, record.on_one_way = id_of(self.store.slots, slot), False
        record.seen_at = self.tick
        if kind == DYNAMIC and not record.island:
            if record.passive:
                clear_passive(self, record)
            if uniform and not props:
                props, self.props_count = self.props_count, self.props_count + 1
                load_props(columns, row, True, self.env.dt, &self.props_pool[props])
            add_awake(self, columns, row, props, record)
        else:
            if all_written or record.written or not record.passive or (tiled and record.island):
                if not has_hasher:
                    hasher, has_hasher = hasher_for(columns), True
                check_passive(self, columns, row, &hasher, record)
                record.written = False
            add_passive(self, columns, row, slot)
            self.sleepers += record.island != 0
    if self.awake > awake_before:
        mark_moving(columns)
    return 0


cdef int wake_near_changes(BodySet self) except -1 nogil:
    cdef int i, count = self.changed_count, total = count + self.passive_count
    cdef FloatAABB* boxes = <FloatAABB*>self.changed_boxes.reserve(total * sizeof(FloatAABB))
    memcpy(boxes + count, self.passive_boxes, self.passive_count * sizeof(FloatAABB))
    self.broad.find_cross_pairs(boxes, count, total)
    for i in range(self.broad.count):
        self.request_wake(&self.records[self.passives[self.broad.pairs[i].second - count].slot])
    return 0


cdef inline void zero_cell(Column* column, const Body* body) noexcept nogil:
    if column.step:
        memset(cell(column, body.row), 0, column.size)
        mark_cell_changed(column, <uint32_t>body.id)


cdef int reserve_memory(BodySet self, list tables) except -1:
    cdef Table table
    cdef size_t rows = 1, slots = self.store.slot_count
    for table in tables:
        rows += table.count
    self.records = <BodyRecord*>self.record_memory.reserve(slots * sizeof(BodyRecord))
    memset(self.records + self.record_count, 0, (slots - self.record_count) * sizeof(BodyRecord))
    self.record_count = slots
    self.bodies = <Body*>self.body_memory.reserve(rows * sizeof(Body))
    self.props_pool = <BodyProps*>self.props_memory.reserve(2 * rows * sizeof(BodyProps))
    self.passive_boxes = <FloatAABB*>self.box_memory.reserve(2 * rows * sizeof(FloatAABB))
    self.boxes = self.passive_boxes + rows
    self.solids = <int*>self.solid_memory.reserve(rows * sizeof(int))
    self.pending = <PendingBody*>self.pending_memory.reserve(rows * sizeof(PendingBody))
    self.passives = <PassiveBody*>self.old_passives.reserve(rows * sizeof(PassiveBody))
    self.passive_memory, self.old_passives = self.old_passives, self.passive_memory
    return 0


@cython.final
cdef class BodySet:
    def __cinit__(self, Store store not None):
        self.store, self.broad, self.tick = store, BroadPhase(), 1
        self.record_memory, self.body_memory, self.props_memory = Scratch(), Scratch(), Scratch()
        self.passive_memory, self.old_passives, self.box_memory = Scratch(), Scratch(), Scratch()
        self.changed_boxes, self.solid_memory, self.pending_memory = Scratch(), Scratch(), Scratch()

    cdef int update(self, list tables, const EnvState* env, bint may_sleep) except -1:
        cdef const PassiveBody* before = self.passives
        cdef int i, before_count = self.passive_count
        cdef Table table
        reserve_memory(self, tables)
        self.env, self.tick = env[0], self.tick + 1
        self.awake = self.passive_count = self.sleepers = self.changed_count = 0
        self.solid_count = self.part_count = self.rehashed = 0
        memset(self.props_pool, 0, sizeof(BodyProps))
        self.props_pool[0].kind, self.props_count = STATIC, 1
        for table in tables:
            classify_table(self, table.columns, table.count, note_writes(self, table))
        self.had_tiles = env.layer_count != 0
        for i in range(before_count):
            if self.records[before[i].slot].seen_at != self.tick:
                clear_passive(self, &self.records[before[i].slot])
        if self.env_fingerprint != hash_environment(env, may_sleep):
            self.env_fingerprint = hash_environment(env, may_sleep)
            for i in range(self.passive_count):
                self.request_wake(&self.records[self.passives[i].slot])
        elif self.sleepers and self.changed_count:
            wake_near_changes(self)
        with nogil:
            load_awake(self, 0)
        return 0

    cdef BodyRecord* record_of(self, uint64_t identity) noexcept nogil:
        if <uint32_t>identity >= self.record_count:
            return NULL
        cdef BodyRecord* record = &self.records[<uint32_t>identity]
        return record if record.id == identity and record.seen_at == self.tick else NULL

    cdef void request_wake(self, const BodyRecord* record) noexcept nogil:
        if record.island:
            self.records[record.island - 1].wake_requested_at, self.wake_pending = self.tick, True

    cdef bint wake(self) except -1 nogil:
        if not self.wake_pending:
            return False
        cdef int i, count = self.passive_count, first = self.awake
        cdef BodyRecord* record
        cdef PassiveBody passive
        self.wake_pending, self.passive_count = False, 0
        for i in range(count):
            passive = self.passives[i]
            record = &self.records[passive.slot]
            if record.island and self.records[record.island - 1].wake_requested_at == self.tick:
                record.passive, record.island, record.sleep_time = False, 0, 0
                self.sleepers -= 1
                add_awake(self, passive.columns, passive.row, 0, record)
                mark_moving(passive.columns)
            else:
                add_passive(self, passive.columns, passive.row, passive.slot)
        load_awake(self, first)
        return True

    cdef int load_passive(self, int index) noexcept nogil:
        cdef PassiveBody* passive = &self.passives[index]
        cdef Body* body = &self.bodies[self.loaded]
        cdef BodyProps* props
        if passive.body < 0:
            # From the far half of the pool, by index, so that loading again takes no more room.
            props = &self.props_pool[self.awake + self.passive_count + 1 + index]
            load_props(passive.columns, passive.row, False, 0, props)
            load_body(passive.columns, passive.row, props, &self.env, body)
            body.id, passive.body = self.records[passive.slot].id, self.loaded
            self.loaded += 1
        return passive.body

    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil:
        cdef BodyRecord* record = record_for(self, body)
        zero_cell(&body.columns[VELOCITY], body)
        zero_cell(&body.columns[ANGULAR_VELOCITY], body)
        zero_cell(&body.columns[TRAVEL], body)
        cdef RowHasher hasher = hasher_for(body.columns)
        record.passive, record.island = True, island
        record.box = box_of_passive(body.columns, body.row, &self.env)
        record.fingerprint = fingerprint(&hasher, body.columns, body.row, record, &self.env)
        add_passive(self, body.columns, body.row, <uint32_t>body.id)
        self.sleepers += 1
