"""Which bodies are awake in a tick, and which have to wake.

Each body that is not awake has a fingerprint of its WAKES_BODY columns. It is taken again when the
change tracker reports a write, and only one that differs wakes anything, so writing the same value
back does not. A sleeper's also covers the tiles around it, whose cells are not tracked, so among
tiles it is taken in every tick.

In a table of mostly passive bodies, an update reads only the rows that were awake or written to.
It takes them in the rows' order, so the result is that of reading them all.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memset

from glengine._ext.collision.broad_phase cimport FloatAABB, box_of
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.task_pool cimport MAX_THREADS, parallel_for
from glengine._ext.core.trig cimport sincos_degrees, to_radians
from glengine._ext.ecs.columns cimport (
    ANGLE,
    ANGULAR_VELOCITY,
    BODY,
    DEAD,
    DYNAMIC,
    FORCE,
    KINEMATIC,
    LOG_LENGTH,
    NO_BODY,
    POSITION,
    SLOT,
    STATIC,
    TORQUE,
    TRAVEL,
    VELOCITY,
    WAKES_BODY,
    Column,
    always,
    cell,
    code,
    copy_of,
    has_copies,
    mark_cell_changed,
    mark_changed,
    may_be,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.ecs.store cimport Store, id_of, is_live
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.physics.body cimport Body, BodyProps, is_uniform, load_props, swept_aabb
from glengine._ext.physics.copy_passives cimport copy_in
from glengine._ext.physics.fingerprint cimport (
    RowHasher,
    hash_environment,
    hash_row,
    hash_tiles,
    hasher_for,
)
from glengine._ext.physics.passive_set cimport PassiveSet, listed_count, listed_slot

cdef enum:
    SPARSE = 8  # rows for each awake body, above which the rest are not read
    PREFETCH_DISTANCE = 16  # bodies
    MIN_UNLOCKED_LOADS = 256  # awake bodies that are worth releasing the GIL to load


cdef inline uint64_t fingerprint(
    BodySet self, const RowHasher* hasher, const Column* columns, Py_ssize_t row, uint32_t slot
) noexcept nogil:
    cdef uint64_t total = hash_row(hasher, columns, row)
    if self.records[slot].island and self.env.layer_count:
        total += hash_tiles(&self.env, self.passive_records[slot].box)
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
    BodySet self, Column* columns, Py_ssize_t row, uint32_t slot, int props
) noexcept nogil:
    # If `props` is 0, it gets its own.
    self.pending[self.awake] = PendingBody(
        columns, row, slot, props if props else ~self.props_count
    )
    self.props_count += props == 0
    self.records[slot].index = self.awake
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
    Py_ssize_t[MAX_THREADS] part_count, non_solid  # counted by each thread


cdef int load_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    return load_pending(<BodySet>(<LoadJob*>job).body_set, <LoadJob*>job, first, stop, part)


cdef inline int load_pending(
    BodySet self, LoadJob* job, Py_ssize_t first, Py_ssize_t stop, int part
) noexcept nogil:
    cdef EnvState env = self.env
    cdef Py_ssize_t i, part_count = 0, non_solid = 0
    cdef PendingBody entry
    cdef BodyProps* props
    cdef Body* body
    cdef const PendingBody* pending = self.pending + job.first
    cdef Body* bodies = self.bodies + job.first
    cdef FloatAABB* boxes = self.boxes + self.solid_count
    cdef int* solids = self.solids + self.solid_count
    for i in range(first, stop):
        entry, body = pending[i], &bodies[i]
        prefetch(body + min(PREFETCH_DISTANCE, stop - 1 - i), sizeof(Body))
        props = &self.props_pool[max(entry.props, ~entry.props)]
        if entry.props < 0:
            load_props(entry.columns, entry.row, True, env.dt, props)
        load_body(entry.columns, entry.row, props, &env, body)
        body.id = id_of(self.store.slots, entry.slot)
        boxes[i] = box_of(swept_aabb(body, env.dt))
        solids[i] = job.first + i
        non_solid += not props.solid
        part_count += props.compound.count if props.solid and props.compound != NULL else 0
    job.part_count[part], job.non_solid[part] = part_count, non_solid
    return 0


cdef int load_awake(BodySet self, int first) except -1 nogil:
    # Loads the pending bodies from `first` on, and then the ground.
    cdef LoadJob job
    cdef int i, end = self.solid_count + self.awake - first
    cdef Py_ssize_t non_solid = 0
    job.body_set, job.first = <void*>self, first
    parallel_for(self.threads, load_part, &job, self.awake - first)
    for i in range(self.threads):
        self.part_count += job.part_count[i]
        non_solid += job.non_solid[i]
    if non_solid == 0:
        self.solid_count = end
    for i in range(self.solid_count, end):
        self.boxes[self.solid_count] = self.boxes[i]
        self.solids[self.solid_count] = self.solids[i]
        self.solid_count += self.bodies[self.solids[i]].props.solid
    add_ground(self)
    return 0


cdef void add_ground(BodySet self) noexcept nogil:
    # What tiles, walls and the fixed ends of joints belong to. Its props are the pool's first.
    memset(&self.bodies[self.awake], 0, sizeof(Body))
    self.bodies[self.awake].props, self.bodies[self.awake].cosine = self.props_pool, 1
    self.loaded = self.awake + 1


cdef int add_changed_box(BodySet self, uint32_t slot) except -1 nogil:
    # That of a passive body.
    cdef size_t count = self.changed_count + 1
    cdef FloatAABB* boxes = <FloatAABB*>self.changed_boxes.reserve(count * sizeof(FloatAABB))
    cdef uint32_t* copies = <uint32_t*>self.changed_copies.reserve(4 * count)
    boxes[count - 1] = self.passive_records[slot].box
    copies[count - 1] = copy_in(self.passives.copies, slot)
    self.changed_count = count
    return 0


cdef void remove_passive(BodySet self, uint32_t slot) noexcept nogil:
    cdef BodyRecord* record = &self.records[slot]
    cdef PassiveRecord* links = self.passive_records
    cdef uint32_t previous = links[slot].previous, following = links[slot].next
    self.passives.remove(slot)
    self.tables[links[slot].table].passive_count -= 1
    if record.island:
        self.sleepers -= 1
        if following:
            links[following - 1].previous = previous
        if previous:
            links[previous - 1].next = following
        else:
            links[record.island - 1].first_sleeper = following
    record.passive, record.island, record.sleep_time = False, 0, 0


cdef int clear_passive(BodySet self, uint32_t slot) except -1 nogil:
    # A body has gone from where it was.
    cdef BodyRecord* record = &self.records[slot]
    if record.passive:
        add_changed_box(self, slot)
        self.request_wake(record)
        remove_passive(self, slot)
    record.sleep_time = record.rocking = 0
    return 0


cdef int check_passive(
    BodySet self, Column* columns, Py_ssize_t row, const RowHasher* hasher, uint32_t slot
) except -1 nogil:
    cdef BodyRecord* record = &self.records[slot]
    cdef PassiveRecord* passive = &self.passive_records[slot]
    cdef uint64_t current = fingerprint(self, hasher, columns, row, slot)
    cdef bint slept = record.island != 0
    self.rehashed += 1
    if record.passive and current == passive.fingerprint:
        return 0
    record.changed_at = self.tick
    if slept and code(&columns[BODY], row) == DYNAMIC:
        self.request_wake(record)
        return 0
    clear_passive(self, slot)
    passive.box = box_of_passive(columns, row, &self.env)
    passive.fingerprint = fingerprint(self, hasher, columns, row, slot) if slept else current
    self.add_passive(slot, copy_of(columns, row))
    return add_changed_box(self, slot)


cdef inline int add_visit(BodySet self, uint32_t slot) except -1 nogil:
    (<uint32_t*>self.visits.reserve((<size_t>self.visit_count + 1) * 4))[self.visit_count] = slot
    self.visit_count += 1
    return 0


cdef int note_writes(BodySet self, Table table, uint64_t since) except -1:
    # Chooses how to read a table, and flags the records of the entities that were written to.
    cdef BodyTable* known = &self.tables[table.number + 1]
    cdef uint32_t[LOG_LENGTH] slots
    cdef int i, count = ALL_SLOTS
    cdef BodyRecord* record
    if since and known.rows:
        count = table.changed_slots(WAKES_BODY, since, slots)
    known.all_written = count == ALL_SLOTS
    known.reads_all = known.all_written or SPARSE * known.awake_count >= known.rows or (
        (self.env.layer_count or self.had_tiles) and self.sleepers
        and may_be(&table.columns[BODY], DYNAMIC)
    )
    for i in range(count):
        if slots[i] >= self.record_count:
            continue
        record = &self.records[slots[i]]
        record.written = True
        if known.reads_all:
            continue
        if record.passive and not is_live(self.store, record.id):
            clear_passive(self, slots[i])
        if <int>self.store.slots[slots[i]].table == table.number:
            add_visit(self, slots[i])
    return 0


cdef int list_visits(BodySet self, uint64_t since) except -1:
    # The rows to read in the tables that are not read in full.
    cdef bint has_awake = False
    cdef const BodyTable* known
    cdef uint32_t slot, number
    cdef Table table
    cdef int i
    self.visit_count = 0
    for table in self.store.tables:
        note_writes(self, table, since)
        known = &self.tables[table.number + 1]
        has_awake |= known.awake_count and not known.reads_all
    for i in range(self.awake if has_awake else 0):
        slot = self.pending[i].slot
        number = self.store.slots[slot].table
        if number != DEAD and not self.tables[number + 1].reads_all:
            add_visit(self, slot)
    return self.passives.sort_slots(<uint32_t*>self.visits.data, self.visit_count)


cdef int classify_rows(
    BodySet self, BodyTable* table, const uint32_t* slots, Py_ssize_t count
) except -1 nogil:
    # Those of the slots, which are in order, or else the first `count`.
    cdef Column* columns = table.columns
    cdef RowHasher hasher
    cdef bint has_hasher = False  # most tables need none in most ticks
    cdef bint tiled = self.env.layer_count or self.had_tiles
    cdef int awake_before = self.awake
    cdef int props = -1  # that all its rows share, or 0 if they differ
    cdef BodyRecord* record
    cdef Py_ssize_t i, row
    cdef uint32_t kind, slot
    for i in range(count):
        if slots != NULL and i and slots[i] == slots[i - 1]:
            continue
        row = i if slots == NULL else self.store.slots[slots[i]].row
        kind, slot = code(&columns[BODY], row), code(&columns[SLOT], row)
        record = &self.records[slot]
        if kind == NO_BODY:
            if slots != NULL:
                clear_passive(self, slot)
            continue
        if record.id != id_of(self.store.slots, slot) or not (
            record.passive or record.seen_at == self.tick - 1
        ):
            clear_passive(self, slot)
            record.id, record.on_one_way = id_of(self.store.slots, slot), False
        record.seen_at = self.tick
        if kind == DYNAMIC and not record.island:
            if record.passive:
                clear_passive(self, slot)
            if props < 0:
                props = self.props_count if is_uniform(columns) else 0
                if props:
                    self.props_count += 1
                    load_props(columns, row, True, self.env.dt, &self.props_pool[props])
            add_awake(self, columns, row, slot, props)
            continue
        if table.all_written or record.written or not record.passive or (tiled and record.island):
            if not has_hasher:
                hasher, has_hasher = hasher_for(columns), True
            check_passive(self, columns, row, &hasher, slot)
            record.written = False
        table.passives_seen += 1
    table.awake_count = self.awake - awake_before
    if table.awake_count:
        mark_moving(columns)
    self.visited += count
    return 0


cdef int classify(BodySet self) except -1 nogil:
    cdef const uint32_t* visits = <const uint32_t*>self.visits.reserve(0)
    cdef int number, first, stop = 0
    cdef BodyTable* table
    for number in range(self.table_count):
        table, first = &self.tables[number], stop
        table.awake_count = table.passives_seen = 0
        while stop < self.visit_count and <int>self.store.slots[visits[stop]].table == number - 1:
            stop += 1
        if stop > first:
            classify_rows(self, table, visits + first, stop - first)
        elif table.reads_all and table.rows:
            classify_rows(self, table, NULL, table.rows)
    return 0


cdef int clear_missing(BodySet self) except -1 nogil:
    # The passive bodies that were not found in the tables that were read in full. What comes and
    # goes is likeliest to be among the newest.
    cdef int i, missing = 0
    cdef uint32_t slot
    for i in range(self.table_count):
        if self.tables[i].reads_all:
            missing += self.tables[i].passive_count - self.tables[i].passives_seen
    i = listed_count(self.passives)
    while missing and i:
        i -= 1
        slot = listed_slot(self.passives, i)
        if (
            slot != DEAD and self.records[slot].seen_at != self.tick
            and self.tables[self.passive_records[slot].table].reads_all
        ):
            clear_passive(self, slot)
            missing -= 1
    return 0


cdef int compare_boxes(const void* first, const void* second) noexcept nogil:
    return memcmp(first, second, sizeof(FloatAABB))


cdef int wake_near_changes(BodySet self) except -1 nogil:
    cdef int count = self.changed_count
    cdef FloatAABB* boxes = <FloatAABB*>self.changed_boxes.reserve(
        (count + self.passives.count) * sizeof(FloatAABB)
    )
    cdef uint32_t i
    cdef const uint32_t* copies = <uint32_t*>self.changed_copies.data if self.has_copies else NULL
    if not self.passives.search(boxes, count, copies):  # thinning must not follow their order
        qsort(boxes, count, sizeof(FloatAABB), compare_boxes)
        self.passives.search(boxes, count, NULL)
    for i in range(self.passives.starts[count]):
        self.request_wake(&self.records[self.passives.found[i]])
    return 0


cdef void wake_all(BodySet self) noexcept nogil:
    cdef int i
    for i in range(listed_count(self.passives) if self.sleepers else 0):
        if listed_slot(self.passives, i) != DEAD:
            self.request_wake(&self.records[listed_slot(self.passives, i)])


cdef inline void zero_cell(Column* column, const Body* body) noexcept nogil:
    if column.step:
        memset(cell(column, body.row), 0, column.size)
        mark_cell_changed(column, <uint32_t>body.id)


cdef int reserve_records(BodySet self) except -1:
    cdef size_t slots = self.store.slot_count, known = self.record_count
    cdef int count = len(self.store.tables) + 1
    cdef Table table
    self.has_copies = False
    for table in self.store.tables:
        self.has_copies |= has_copies(table.columns) and not always(&table.columns[BODY], NO_BODY)
    if slots > known or self.records == NULL:
        self.records = <BodyRecord*>self.record_memory.reserve(slots * sizeof(BodyRecord))
        self.passive_records = <PassiveRecord*>self.passive_memory.reserve(
            slots * sizeof(PassiveRecord)
        )
        self.requests = <uint32_t*>self.request_memory.reserve(slots * 4)
        memset(self.records + known, 0, (slots - known) * sizeof(BodyRecord))
        memset(self.passive_records + known, 0, (slots - known) * sizeof(PassiveRecord))
        self.record_count = slots
    if count > self.table_count:
        self.tables = <BodyTable*>self.table_memory.reserve(count * sizeof(BodyTable))
        memset(self.tables + self.table_count, 0, (count - self.table_count) * sizeof(BodyTable))
        self.table_count, self.tables[0].reads_all = count, True
    return self.passives.begin_tick(self.has_copies)


cdef int prepare_tables(BodySet self) except -1:
    cdef size_t rows = 1
    cdef BodyTable* known
    cdef Table table
    reserve_records(self)
    for table in self.store.tables:
        known = &self.tables[table.number + 1]
        known.columns, known.rows = table.columns, 0
        if not always(&table.columns[BODY], NO_BODY):
            self.store.compact(table)
            self.store.record_new_rows(table)
            known.rows = table.count
            rows += table.count
    cdef char* start = <char*>self.body_memory.reserve(rows * sizeof(Body) + 64)
    self.bodies = <Body*>(start + (-<size_t>start & 63))  # so that each is on fewer cache lines
    self.props_pool = <BodyProps*>self.props_memory.reserve(2 * rows * sizeof(BodyProps))
    self.boxes = <FloatAABB*>self.box_memory.reserve(rows * sizeof(FloatAABB))
    self.solids = <int*>self.solid_memory.reserve(rows * sizeof(int))
    self.pending = <PendingBody*>self.pending_memory.reserve(rows * sizeof(PendingBody))
    return 0


@cython.final
cdef class BodySet:
    def __cinit__(self, Store store not None):
        self.store, self.passives, self.tick, self.threads = store, PassiveSet(store), 1, 1
        self.record_memory, self.body_memory, self.props_memory = Scratch(), Scratch(), Scratch()
        self.passive_memory, self.table_memory, self.box_memory = Scratch(), Scratch(), Scratch()
        self.changed_boxes, self.solid_memory, self.pending_memory = Scratch(), Scratch(), Scratch()
        self.request_memory, self.visits = Scratch(), Scratch()
        self.changed_copies, self.mark_memory = Scratch(), Scratch()

    cdef int update(self, const EnvState* env, bint may_sleep) except -1:
        cdef uint64_t since = self.updated_at, environment = hash_environment(env, may_sleep)
        self.updated_at = 0  # so that all is read again if memory runs out
        prepare_tables(self)
        self.env, self.tick = env[0], self.tick + 1
        self.changed_count = self.request_count = 0
        list_visits(self, since)
        self.awake = self.solid_count = self.part_count = self.visited = self.rehashed = 0
        memset(self.props_pool, 0, sizeof(BodyProps))
        self.props_pool[0].kind, self.props_count = STATIC, 1
        classify(self)
        self.had_tiles = env.layer_count != 0
        clear_missing(self)
        if self.env_fingerprint != environment:
            self.env_fingerprint = environment
            wake_all(self)
        elif self.sleepers and self.changed_count:
            wake_near_changes(self)
        if self.threads == 1 and self.awake < MIN_UNLOCKED_LOADS:
            return load_awake(self, 0)
        with nogil:
            load_awake(self, 0)
        return 0

    cdef int reset(self) except -1:
        self.record_count = self.table_count = self.sleepers = self.request_count = 0
        self.updated_at = 0
        self.passives.clear()
        return reserve_records(self)

    cdef void add_passive(self, uint32_t slot, uint32_t copy) noexcept nogil:
        cdef BodyRecord* record = &self.records[slot]
        cdef PassiveRecord* links = self.passive_records
        record.passive, links[slot].table = True, 0
        if is_live(self.store, record.id):
            links[slot].table = self.store.slots[slot].table + 1
        self.tables[links[slot].table].passive_count += 1
        self.passives.add(slot, links[slot].box, copy)
        if record.island:
            self.sleepers += 1
            links[slot].previous, links[slot].next = 0, links[record.island - 1].first_sleeper
            if links[slot].next:
                links[links[slot].next - 1].previous = slot + 1
            links[record.island - 1].first_sleeper = slot + 1

    cdef int clear_copy_marks(self) except -1 nogil:
        cdef int i
        self.copy_limit = 1
        for i in range(self.awake):
            self.copy_limit = max(
                copy_of(self.bodies[i].columns, self.bodies[i].row) + 1, self.copy_limit
            )
        self.copy_marks = <uint8_t*>self.mark_memory.reserve(self.copy_limit)
        memset(self.copy_marks, 0, self.copy_limit)
        return 0

    cdef BodyRecord* record_of(self, uint64_t identity) noexcept nogil:
        if <uint32_t>identity >= self.record_count:
            return NULL
        cdef BodyRecord* record = &self.records[<uint32_t>identity]
        return record if record.id == identity and is_current(self, record) else NULL

    cdef void request_wake(self, const BodyRecord* record) noexcept nogil:
        if not record.island:
            return
        self.wake_pending = True
        if self.passive_records[record.island - 1].wake_requested_at != self.tick:
            self.passive_records[record.island - 1].wake_requested_at = self.tick
            self.requests[self.request_count] = record.island - 1
            self.request_count += 1

    cdef bint wake(self) except -1 nogil:
        if not self.wake_pending:
            return False
        cdef int i, first = self.awake
        cdef BodyTable* table
        cdef uint32_t slot
        self.visit_count = 0
        for i in range(self.request_count):
            slot = self.passive_records[self.requests[i]].first_sleeper
            while slot:
                add_visit(self, slot - 1)
                slot = self.passive_records[slot - 1].next
        self.wake_pending, self.request_count = False, 0
        self.passives.sort_slots(<uint32_t*>self.visits.data, self.visit_count)
        for i in range(self.visit_count):
            slot = (<uint32_t*>self.visits.data)[i]
            table = &self.tables[self.passive_records[slot].table]
            remove_passive(self, slot)
            self.records[slot].seen_at = self.tick
            add_awake(self, table.columns, self.store.slots[slot].row, slot, 0)
            table.awake_count += 1
            mark_moving(table.columns)
        load_awake(self, first)
        return True

    cdef int load_passive(self, uint32_t slot) noexcept nogil:
        cdef BodyRecord* record = &self.records[slot]
        if self.awake < record.index < self.loaded and self.bodies[record.index].id == record.id:
            return record.index
        cdef Column* columns = self.tables[self.passive_records[slot].table].columns
        cdef BodyProps* props = &self.props_pool[self.props_count + self.loaded - self.awake]
        cdef Body* body = &self.bodies[self.loaded]
        load_props(columns, self.store.slots[slot].row, False, 0, props)
        load_body(columns, self.store.slots[slot].row, props, &self.env, body)
        body.id, record.index = record.id, self.loaded
        self.loaded += 1
        return record.index

    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil:
        cdef uint32_t slot = <uint32_t>body.id
        cdef PassiveRecord* passive = &self.passive_records[slot]
        zero_cell(&body.columns[VELOCITY], body)
        zero_cell(&body.columns[ANGULAR_VELOCITY], body)
        zero_cell(&body.columns[TRAVEL], body)
        cdef RowHasher hasher = hasher_for(body.columns)
        self.records[slot].island = island
        passive.box = box_of_passive(body.columns, body.row, &self.env)
        passive.fingerprint = fingerprint(self, &hasher, body.columns, body.row, slot)
        self.add_passive(slot, copy_of(body.columns, body.row))
