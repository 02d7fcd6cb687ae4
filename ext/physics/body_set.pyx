"""Which bodies are awake in a tick, and which have to wake.

Each body that is not awake has a fingerprint of its WAKES_BODY columns. It is taken again when the
change tracker reports a write, and only one that differs wakes anything, so writing the same value
back does not. A sleeper's also covers the tiles around it, whose cells are not tracked, so among
tiles it is taken in every tick. Snapshots store fingerprints: their bits must stay as they are.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport Box, BroadPhase, box_of, extent_of_box
from glengine._ext.collision.tile_grid cimport TileWalk, next_tile, tiles_along
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.core.task_pool cimport share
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
    figure_in,
    mark_cell_changed,
    mark_changed,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport Setting
from glengine._ext.ecs.store cimport Store, id_of
from glengine._ext.ecs.table cimport ALL_SLOTS, Table
from glengine._ext.geometry.compound cimport Figure
from glengine._ext.physics.body cimport Body, Build, is_uniform, load_build, swept_extent


cdef struct Printer:
    # Takes the fingerprints of a table's rows. They are sums, so how a column is stored is no part.
    uint64_t shared
    int count
    int[BUILT_IN_COUNT] varied


cdef inline uint64_t print_word(uint64_t word, int place) noexcept nogil:
    word = (word ^ word >> 32) * (0x9E3779B97F4A7C15ULL + 0x3C6EF372FE94F82AULL * place)
    return word ^ word >> 29


cdef inline uint64_t print_cell(const Column* column, const char* source) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>source
    cdef int place = 4 * column.checksum_id
    if column.kind == FLAG:
        return print_word(source[0] != 0, place)
    if column.size == 4:
        return print_word((<const uint32_t*>source)[0], place)
    cdef const Figure* figure
    if column.kind == OUTLINE:  # a figure's number depends on what else the world has had
        figure = figure_in(column, <const double*>words)
        if figure != NULL:
            return print_word(figure.digest, place + 3)
    cdef uint64_t total = print_word(words[0], place)
    if column.size > 8:
        total += print_word(words[1], place + 1)
    if column.size > 16:
        total += print_word(words[2], place + 2)
    return total


cdef Printer printer_for(const Column* columns) noexcept nogil:
    cdef const Column* column
    cdef Printer printer
    cdef int index
    printer.shared = printer.count = 0
    for index in range(BUILT_IN_COUNT):
        column = &columns[index]
        if not column.flags & WAKES_BODY:
            continue
        if column.flags & SPARSE_HASH:
            printer.shared -= print_cell(column, <const char*>column.engine_default)
        if column.step:
            printer.varied[printer.count] = index
            printer.count += 1
        else:
            printer.shared += print_cell(column, column.data)
    return printer


cdef uint64_t print_tiles(const Setting* setting, Box box) noexcept nogil:
    cdef uint64_t total = 0, tile
    cdef TileWalk walk
    cdef int layer
    for layer in range(setting.layer_count):
        walk = tiles_along(&setting.layers[layer], extent_of_box(box), 0, 0)
        while next_tile(&walk):
            tile = 0 if walk.figure == NULL else walk.figure.digest
            tile += 2 * walk.flips + walk.one_way
            total += mix_real(mix_real(tile, walk.middle_x), walk.middle_y)
    return total


cdef inline uint64_t fingerprint(
    const Printer* printer, const Column* columns, Py_ssize_t row, const Record* record,
    const Setting* setting,
) noexcept nogil:
    cdef uint64_t total = printer.shared
    cdef const Column* column
    cdef int i
    for i in range(printer.count):
        column = &columns[printer.varied[i]]
        total += print_cell(column, cell(column, row))
    if record.island and setting.layer_count:
        total += print_tiles(setting, record.box)
    return total


cdef uint64_t print_setting(const Setting* setting, bint may_sleep) noexcept nogil:
    cdef uint64_t total = mix(setting.walled, may_sleep)
    cdef int axis
    for axis in range(2):
        total = mix_real(total, setting.gravity[axis])
        total = mix_real(mix_real(total, setting.low[axis]), setting.high[axis])
    return total


cdef inline void load_body(
    Column* columns, Py_ssize_t row, const Build* build, const Setting* setting, Body* out
) noexcept nogil:
    cdef const double* position = reals(&columns[POSITION], row)
    cdef const double* velocity = reals(&columns[VELOCITY], row)
    cdef const double* force = reals(&columns[FORCE], row)
    cdef double angle = real(&columns[ANGLE], row), rate = 1 / setting.dt
    out.build, out.columns, out.row = build, columns, row
    out.shift_x = out.shift_y = out.shift_angle = out.clock = 0
    out.lane, out.flags, out.struck, out.pressure, out.cosine, out.sine = 0, 0, 0, 0, 1, 0
    if angle != 0 and build.swing > 0:
        sincos_degrees(angle, &out.sine, &out.cosine)
    out.x = position[0] + (build.centre_x * out.cosine - build.centre_y * out.sine)
    out.y = position[1] + (build.centre_x * out.sine + build.centre_y * out.cosine)
    out.vx, out.vy = velocity[0], velocity[1]
    out.spin = to_radians(real(&columns[ANGULAR_VELOCITY], row))
    if build.inverse_mass == 0:
        out.ax = out.ay = out.spin_up = 0
        if build.kind != KINEMATIC:
            out.vx = out.vy = out.spin = 0
        return
    out.ax = setting.gravity[0] * build.gravity_scale + force[0] * build.inverse_mass
    out.ay = setting.gravity[1] * build.gravity_scale + force[1] * build.inverse_mass
    out.spin_up = real(&columns[TORQUE], row) * build.inverse_inertia
    out.ax = out.ax * build.pull - out.vx * (build.drag * rate)
    out.ay = out.ay * build.pull - out.vy * (build.drag * rate)
    out.spin_up = out.spin_up * build.angular_pull - out.spin * (build.angular_drag * rate)


cdef Box box_of_still(Column* columns, Py_ssize_t row, const Setting* setting) noexcept nogil:
    cdef Build build
    cdef Body body
    load_build(columns, row, False, 0, &build)
    load_body(columns, row, &build, setting, &body)
    return box_of(swept_extent(&body, setting.dt))


cdef inline void add_awake(
    Roster self, Column* columns, Py_ssize_t row, int build, Record* record
) noexcept nogil:
    # With a `build` of 0, it gets one of its own.
    self.entrants[self.awake] = Entrant(columns, row, build if build else ~self.build_count)
    self.build_count += build == 0
    record.place = self.awake
    self.awake += 1


cdef inline void mark_moving(Column* columns) noexcept nogil:
    # What `finalize_bodies` is about to write, in a table that has an awake body.
    mark_changed(&columns[POSITION])
    mark_changed(&columns[VELOCITY])
    mark_changed(&columns[ANGLE])
    mark_changed(&columns[ANGULAR_VELOCITY])
    mark_changed(&columns[TRAVEL])


cdef struct Loading:
    void* roster
    int first  # of the entrants
    Py_ssize_t[2] pieces, ghosts  # of figures; bodies that are not solid


cdef int load_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    return load_entrants(<Roster>(<Loading*>job).roster, <Loading*>job, first, stop, part)


cdef inline int load_entrants(
    Roster self, Loading* job, Py_ssize_t first, Py_ssize_t stop, int part
) noexcept nogil:
    cdef Setting setting = self.setting
    cdef Py_ssize_t i, pieces = 0, ghosts = 0
    cdef Entrant entrant
    cdef Build* build
    cdef Body* body
    for i in range(first, stop):
        entrant, body = self.entrants[job.first + i], &self.bodies[job.first + i]
        build = &self.builds[max(entrant.build, ~entrant.build)]
        if entrant.build < 0:
            load_build(entrant.columns, entrant.row, True, setting.dt, build)
        load_body(entrant.columns, entrant.row, build, &setting, body)
        body.id = id_of(self.store.slots, code(&entrant.columns[SLOT], entrant.row))
        self.boxes[self.member_count + i] = box_of(swept_extent(body, setting.dt))
        self.members[self.member_count + i] = job.first + i
        ghosts += not build.solid
        pieces += build.figure.count if build.solid and build.figure != NULL else 0
    job.pieces[part], job.ghosts[part] = pieces, ghosts
    return 0


cdef int load_awake(Roster self, int first) except -1 nogil:
    # Loads the entrants from `first` on, and then the ground.
    cdef Loading job
    cdef int i, end = self.member_count + self.awake - first
    memset(&job, 0, sizeof(Loading))
    job.roster, job.first = <void*>self, first
    share(self.helped, load_part, &job, self.awake - first)
    self.pieces += job.pieces[0] + job.pieces[1]
    if job.ghosts[0] + job.ghosts[1] == 0:
        self.member_count = end
    for i in range(self.member_count, end):
        self.boxes[self.member_count] = self.boxes[i]
        self.members[self.member_count] = self.members[i]
        self.member_count += self.bodies[self.members[i]].build.solid
    add_ground(self)
    return 0


cdef inline void add_still(
    Roster self, Column* columns, Py_ssize_t row, uint32_t slot
) noexcept nogil:
    self.stills[self.still_count] = Still(columns, row, slot, -1)
    self.still_boxes[self.still_count] = self.records[slot].box
    self.records[slot].place = ~self.still_count
    self.still_count += 1


cdef void add_ground(Roster self) noexcept nogil:
    # What tiles, walls and the fixed ends of joints belong to. Its build is the first.
    memset(&self.bodies[self.awake], 0, sizeof(Body))
    self.bodies[self.awake].build, self.bodies[self.awake].cosine = self.builds, 1
    self.loaded = self.awake + 1


cdef int disturb(Roster self, Box box) except -1 nogil:
    cdef Box* boxes = <Box*>self.disturbances.reserve((self.disturbed + 1) * sizeof(Box))
    boxes[self.disturbed] = box
    self.disturbed += 1
    return 0


cdef int unsettle(Roster self, Record* record) except -1 nogil:
    # A still body has gone from where it was.
    if record.still:
        disturb(self, record.box)
        self.rouse(record)
    record.still, record.island, record.rest = False, 0, 0
    return 0


cdef int check_still(
    Roster self, Column* columns, Py_ssize_t row, const Printer* printer, Record* record
) except -1 nogil:
    cdef uint64_t current = fingerprint(printer, columns, row, record, &self.setting)
    self.rehashed += 1
    if record.still and current == record.fingerprint:
        return 0
    record.changed = self.now
    if record.island and code(&columns[BODY], row) == DYNAMIC:
        self.rouse(record)
        return 0
    unsettle(self, record)
    record.still, record.box = True, box_of_still(columns, row, &self.setting)
    record.fingerprint = fingerprint(printer, columns, row, record, &self.setting)
    return disturb(self, record.box)


cdef bint note_writes(Roster self, Table table) noexcept:
    # Flags the records of the entities that were written to. True if any may have been.
    cdef uint32_t[LOG_LENGTH] slots
    cdef int i, count = table.changed_slots(WAKES_BODY, self.surveyed_at, slots)
    for i in range(count):
        if slots[i] < self.record_count:
            self.records[slots[i]].written = True
    return count == ALL_SLOTS


cdef int survey_table(
    Roster self, Column* columns, Py_ssize_t rows, bint all_written
) except -1 nogil:
    cdef Printer printer = printer_for(columns)
    cdef bint tiled = self.setting.layer_count or self.had_tiles
    cdef int awake_before = self.awake
    cdef bint alike = is_uniform(columns)
    cdef int build = 0  # that all its rows share
    cdef Record* record
    cdef Py_ssize_t row
    cdef uint32_t kind, slot
    for row in range(rows):
        kind, slot = code(&columns[BODY], row), code(&columns[SLOT], row)
        if kind == NO_BODY:
            continue
        record = &self.records[slot]
        if record.id != id_of(self.store.slots, slot) or record.seen != self.now - 1:
            unsettle(self, record)
            record.id, record.riding = id_of(self.store.slots, slot), False
        record.seen = self.now
        if kind == DYNAMIC and not record.island:
            if record.still:
                unsettle(self, record)
            if alike and not build:
                build, self.build_count = self.build_count, self.build_count + 1
                load_build(columns, row, True, self.setting.dt, &self.builds[build])
            add_awake(self, columns, row, build, record)
        else:
            if all_written or record.written or not record.still or (tiled and record.island):
                check_still(self, columns, row, &printer, record)
                record.written = False
            add_still(self, columns, row, slot)
            self.sleepers += record.island != 0
    if self.awake > awake_before:
        mark_moving(columns)
    return 0


cdef int rouse_disturbed(Roster self) except -1 nogil:
    cdef int i, count = self.disturbed, total = count + self.still_count
    cdef Box* boxes = <Box*>self.disturbances.reserve(total * sizeof(Box))
    memcpy(boxes + count, self.still_boxes, self.still_count * sizeof(Box))
    self.broad.surroundings(boxes, count, total)
    for i in range(self.broad.count):
        self.rouse(&self.records[self.stills[self.broad.pairs[i].second - count].slot])
    return 0


cdef inline void zero_cell(Column* column, const Body* body) noexcept nogil:
    if column.step:
        memset(cell(column, body.row), 0, column.size)
        mark_cell_changed(column, <uint32_t>body.id)


cdef int make_room(Roster self, list tables) except -1:
    cdef Table table
    cdef size_t rows = 1, slots = self.store.slot_count
    for table in tables:
        rows += table.count
    self.records = <Record*>self.record_memory.reserve(slots * sizeof(Record))
    memset(self.records + self.record_count, 0, (slots - self.record_count) * sizeof(Record))
    self.record_count = slots
    self.bodies = <Body*>self.body_memory.reserve(rows * sizeof(Body))
    self.builds = <Build*>self.build_memory.reserve(2 * rows * sizeof(Build))
    self.still_boxes = <Box*>self.box_memory.reserve(2 * rows * sizeof(Box))
    self.boxes = self.still_boxes + rows
    self.members = <int*>self.member_memory.reserve(rows * sizeof(int))
    self.entrants = <Entrant*>self.entrant_memory.reserve(rows * sizeof(Entrant))
    self.stills = <Still*>self.old_stills.reserve(rows * sizeof(Still))
    self.still_memory, self.old_stills = self.old_stills, self.still_memory
    return 0


@cython.final
cdef class Roster:
    def __cinit__(self, Store store not None):
        self.store, self.broad, self.now = store, BroadPhase(), 1
        self.record_memory, self.body_memory, self.build_memory = Scratch(), Scratch(), Scratch()
        self.still_memory, self.old_stills, self.box_memory = Scratch(), Scratch(), Scratch()
        self.disturbances, self.member_memory, self.entrant_memory = Scratch(), Scratch(), Scratch()

    cdef int survey(self, list tables, const Setting* setting, bint may_sleep) except -1:
        cdef const Still* before = self.stills
        cdef int i, before_count = self.still_count
        cdef Table table
        make_room(self, tables)
        self.setting, self.now = setting[0], self.now + 1
        self.awake = self.still_count = self.sleepers = self.disturbed = 0
        self.member_count = self.pieces = self.rehashed = 0
        memset(self.builds, 0, sizeof(Build))
        self.builds[0].kind, self.build_count = STATIC, 1
        for table in tables:
            survey_table(self, table.columns, table.count, note_writes(self, table))
        self.had_tiles = setting.layer_count != 0
        for i in range(before_count):
            if self.records[before[i].slot].seen != self.now:
                unsettle(self, &self.records[before[i].slot])
        if self.setting_print != print_setting(setting, may_sleep):
            self.setting_print = print_setting(setting, may_sleep)
            for i in range(self.still_count):
                self.rouse(&self.records[self.stills[i].slot])
        elif self.sleepers and self.disturbed:
            rouse_disturbed(self)
        with nogil:
            load_awake(self, 0)
        return 0

    cdef Record* record_of(self, uint64_t identity) noexcept nogil:
        if <uint32_t>identity >= self.record_count:
            return NULL
        cdef Record* record = &self.records[<uint32_t>identity]
        return record if record.id == identity and record.seen == self.now else NULL

    cdef void rouse(self, const Record* record) noexcept nogil:
        if record.island:
            self.records[record.island - 1].roused, self.stirring = self.now, True

    cdef bint wake(self) except -1 nogil:
        if not self.stirring:
            return False
        cdef int i, count = self.still_count, first = self.awake
        cdef Record* record
        cdef Still still
        self.stirring, self.still_count = False, 0
        for i in range(count):
            still = self.stills[i]
            record = &self.records[still.slot]
            if record.island and self.records[record.island - 1].roused == self.now:
                record.still, record.island, record.rest = False, 0, 0
                self.sleepers -= 1
                add_awake(self, still.columns, still.row, 0, record)
                mark_moving(still.columns)
            else:
                add_still(self, still.columns, still.row, still.slot)
        load_awake(self, first)
        return True

    cdef int load_still(self, int place) noexcept nogil:
        cdef Still* still = &self.stills[place]
        cdef Body* body = &self.bodies[self.loaded]
        cdef Build* build
        if still.body < 0:
            # From the far half of the builds, by place, so that loading again takes no more room.
            build = &self.builds[self.awake + self.still_count + 1 + place]
            load_build(still.columns, still.row, False, 0, build)
            load_body(still.columns, still.row, build, &self.setting, body)
            body.id, still.body = self.records[still.slot].id, self.loaded
            self.loaded += 1
        return still.body

    cdef void put_to_sleep(self, const Body* body, uint32_t island) noexcept nogil:
        cdef Record* record = record_for(self, body)
        zero_cell(&body.columns[VELOCITY], body)
        zero_cell(&body.columns[ANGULAR_VELOCITY], body)
        zero_cell(&body.columns[TRAVEL], body)
        cdef Printer printer = printer_for(body.columns)
        record.still, record.island = True, island
        record.box = box_of_still(body.columns, body.row, &self.setting)
        record.fingerprint = fingerprint(&printer, body.columns, body.row, record, &self.setting)
        add_still(self, body.columns, body.row, <uint32_t>body.id)
        self.sleepers += 1
