"""Pushes that are passed on: what is in the way of a push gives way first, if it can.

A character never enters what does not give way. A dynamic body enters other bodies and characters,
and leaves that to the solver, because a heap that cannot turn its parts would jam.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.collision.bvh cimport BvhCursor, box_around, next_overlapping, start_walk
from glengine._ext.collision.collider cimport (
    Collider,
    is_solid,
    load_collider,
    may_collide,
    world_aabb,
)
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.spatial_index cimport SpatialIndex, TableIndex, end_search, row_at
from glengine._ext.collision.tile_grid cimport Tiles, bounds_of
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.trig cimport to_radians
from glengine._ext.ecs.columns cimport (
    BODY,
    CHARACTER,
    CRUSH,
    DEAD,
    FLOOR,
    GRAVITY_SCALE,
    POSITION,
    SHAPE,
    SLOT,
    Column,
    Value,
    code,
    copy_of,
    flag,
    has_copies,
    integer,
    real,
    reals,
)
from glengine._ext.ecs.copy_rows cimport CopyRows, Run, rows_by_copy, run_seen_by
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.hierarchy cimport Ancestry, trace_ancestors
from glengine._ext.ecs.store cimport check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB, aabbs_overlap, inflated, swept
from glengine._ext.physics.body_set cimport BodyRecord, BodySet
from glengine._ext.physics.character_fields cimport (
    DROP_THROUGH,
    FREE,
    SQUEEZED,
    CharacterFields,
    field_column,
    has_fields,
)
from glengine._ext.physics.platform_tracker cimport Motion, Platform, displacement_at
from glengine._ext.physics.shape_cast cimport MAX_SLIDES, CastHit, Neighbour, ShapeCaster
from glengine._ext.vec2 cimport Pair, clamp_to_world

cdef enum:
    MAX_DEPTH = 512  # of a row that one push moves
    MAX_BODY_PUSHES = 3  # that one body takes from others in a pass
    MAX_CHARACTER_PUSHES = 12
    SCANNED_ROWS = 8  # a table with no more is read without its tree
    PART_PAIR_COST = 4  # of the budget

cdef double MIN_LEVERAGE = 0.2  # a surface that is nearer than this to square on stops a push


cdef inline int kinds_in(Pusher self, Table table) noexcept:
    cdef const Column* body = &table.columns[BODY]
    cdef int kinds = SOLIDS if body.step else kind_of(code(body, 0))
    if table.count == 0:
        return 0
    return kinds if has_fields(self.fields, table.number) else kinds & ~CHARACTERS


cdef int compare_rows(const void* first, const void* second) noexcept nogil:
    return <int>((<const Neighbour*>first).row - (<const Neighbour*>second).row)


cdef inline bint overlaps_box(const Column* columns, Py_ssize_t row, const AABB* box) noexcept:
    cdef Collider shape
    if not load_collider(columns, row, &shape):
        return False
    cdef AABB aabb = world_aabb(&shape)
    return aabbs_overlap(&aabb, box)


cdef int rows_in(Pusher self, Table table, AABB box) except -1:
    # Fills `row_memory` with those that overlap the box, in no order, and counts them.
    cdef uint32_t* rows = <uint32_t*>self.row_memory.reserve((table.count + 1) * sizeof(uint32_t))
    cdef const Column* columns = table.columns
    cdef Py_ssize_t row
    cdef int count = 0
    if table.count <= SCANNED_ROWS:
        for row in range(table.count):
            rows[count] = row
            count += code(&columns[SLOT], row) != DEAD and overlaps_box(columns, row, &box)
        return count
    cdef TableIndex index = self.index.of(table)
    if index.version != self.version:
        index.update(self.version)
        index.version = self.version
    # The tree has each one somewhere on its way in this pass, and perhaps turned.
    cdef FloatAABB near = box_around(inflated(box, 3 * self.drift))
    cdef BvhCursor cursor
    start_walk(index.tree, &cursor)
    cdef int leaf = next_overlapping(index.tree, &cursor, near)
    while leaf >= 0:
        row = row_at(index, leaf)
        rows[count] = row
        count += row >= 0 and overlaps_box(columns, row, &box)
        leaf = next_overlapping(index.tree, &cursor, near)
    end_search(index, &cursor)
    return count


cdef int rows_in_copy(Pusher self, Table table, AABB box, uint32_t copy) except -1:
    # The same, for those that an entity of that copy can meet.
    cdef uint32_t* rows = <uint32_t*>self.row_memory.reserve((table.count + 1) * sizeof(uint32_t))
    cdef CopyRows by_copy = rows_by_copy(self.store, table)
    cdef int i, part, count = 0
    cdef Run run
    for part in range(2):
        run = run_seen_by(by_copy, copy, part)
        for i in range(run.count):
            rows[count] = self.store.slots[run.slots[i]].row
            count += overlaps_box(table.columns, rows[count], &box)
    return count


cdef int load_push(
    Pusher self, const Movable* movable, Pair move, const Platform* platform, int kinds
) except -1:
    cdef int i, first = self.load_near(movable, move, 0, kinds)
    cdef Neighbour* other
    for i in range(first, self.found_count if self.rehearsing else first):
        other = &self.found[i]
        other.ignored = <uint64_t>integer(&other.columns[FLOOR], other.row)[0] == movable.id
    if platform == NULL:
        return first
    if platform.columns == NULL:
        self.caster.skipped_layer = platform.row
    for i in range(first, self.found_count):
        other = &self.found[i]
        other.ignored |= other.columns == platform.columns and other.row == platform.row
    return first


cdef int clear_way(
    Pusher self, Movable* movable, Pair move, const Platform* platform, int kinds, int depth,
    CastHit* hit,
) except -1:
    # Pushes all that a straight move meets. Returns whether something still stops it.
    cdef int first = load_push(self, movable, move, platform, kinds)
    cdef int count = self.found_count - first
    cdef int stop_layer = self.caster.stop_layer, skipped_layer = self.caster.skipped_layer
    cdef double x, y, needed, given
    cdef Neighbour* neighbour
    cdef Movable* other
    cdef bint has_hit
    while True:
        has_hit = self.caster.first_hit(move.x, move.y, hit)
        # A neighbour is paid for as one convex part, and concave shapes cost more.
        self.budget -= PART_PAIR_COST * max(self.caster.part_pairs - count, 0)
        if not has_hit or hit.user_index < 0:
            break
        neighbour = &self.found[first + hit.user_index]
        if neighbour.pushed or not is_movable(neighbour[0]) or self.budget < 0:
            break
        neighbour.pushed, self.budget = True, self.budget - count
        other = self.movable(neighbour.columns, neighbour.row)
        x, y, given = -hit.touch.normal_x, -hit.touch.normal_y, 0
        needed = (move.x * x + move.y * y) * (1 - hit.time)
        if not other.pushing and depth < MAX_DEPTH and (
            other.pushes < (MAX_CHARACTER_PUSHES if other.is_character else MAX_BODY_PUSHES)
        ):
            given = self.push(other, Pair(x * needed, y * needed), NULL, SOLIDS, depth + 1)
        if given < needed - 0.01 and other.is_character and not movable.is_character:
            self.squeeze(other)
        self.found[first + hit.user_index].ignored = (
            given >= needed - 1e-9 or not movable.is_character
        )
        self.load(movable)
        self.caster.neighbours, self.caster.neighbour_count = self.found + first, count
        self.caster.stop_layer, self.caster.skipped_layer = stop_layer, skipped_layer
    self.found_count = first
    return has_hit


@cython.final
cdef class Pusher:
    def __cinit__(
        self, SpatialIndex index not None, Environment environment not None,
        BodySet body_set not None, CharacterFields fields not None,
    ):
        self.store, self.index, self.environment = index.store, index, environment
        self.body_set, self.fields, self.caster = body_set, fields, ShapeCaster(index.store)
        self.movable_memory, self.place_memory = Scratch(), Scratch()
        self.found_memory, self.row_memory = Scratch(), Scratch()

    cdef int begin(self) except -1:
        cdef Py_ssize_t rows = 0, slots = self.store.slot_count
        cdef Table table
        cdef int kinds
        self.fields.update()
        check_thread(self.store)
        self.version = self.store.changes.poll()
        self.environment.load(&self.caster.env)
        self.count = self.found_count = self.kinds = 0
        for table in self.store.tables:
            kinds = kinds_in(self, table)
            self.kinds |= kinds
            rows += table.count if kinds & MOVABLE else 0
        self.movables = <Movable*>self.movable_memory.reserve(rows * sizeof(Movable))
        if rows and slots > self.place_count:
            self.places = <uint32_t*>self.place_memory.reserve(slots * sizeof(uint32_t))
            memset(self.places + self.place_count, 0, (slots - self.place_count) * sizeof(uint32_t))
            self.place_count = slots
        self.drift, self.budget, self.rehearsing = 0, 100_000, False
        if self.body_set.has_copies:  # so that one does not use up another's
            self.budget += min(2000 * slots, 1 << 30)
        return 0

    cdef int find(self, AABB box, int kinds, const Column* columns, Py_ssize_t row) except -1:
        cdef int i, wanted, count, start, first = self.found_count
        cdef Neighbour other
        cdef Table table
        for table in self.store.tables:
            wanted, start = kinds & kinds_in(self, table), self.found_count
            if wanted and columns != NULL and has_copies(table.columns):
                count = rows_in_copy(self, table, box, copy_of(columns, row))
            else:
                count = rows_in(self, table, box) if wanted else 0
            if count == 0:
                continue
            self.found = <Neighbour*>self.found_memory.reserve((start + count) * sizeof(Neighbour))
            for i in range(count):
                other = Neighbour(table.columns, (<uint32_t*>self.row_memory.data)[i], False, False)
                self.found[self.found_count] = other
                self.found_count += (
                    kind_of(code(&other.columns[BODY], other.row)) & wanted != 0
                    and is_solid(other.columns, other.row)
                    and (columns == NULL or (
                        (other.columns != columns or other.row != row)
                        and may_collide(columns, row, other.columns, other.row)
                    ))
                )
            if self.found_count > start + 1:
                qsort(self.found + start, self.found_count - start, sizeof(Neighbour), compare_rows)
            self.budget -= count
        return first

    cdef Movable* known(self, uint64_t identity) noexcept:
        cdef uint32_t slot = <uint32_t>identity
        cdef uint32_t place = self.places[slot] if slot < self.place_count else self.count
        if place < <uint32_t>self.count and self.movables[place].id == identity:
            return &self.movables[place]
        return NULL

    cdef Movable* movable(self, const Column* columns, Py_ssize_t row) except NULL:
        cdef uint64_t identity = id_at(self.store, columns, row)
        cdef Movable* made = self.known(identity)
        if made != NULL:
            return made
        made, self.places[<uint32_t>identity] = &self.movables[self.count], self.count
        self.count, self.budget = self.count + 1, self.budget + 64 * (self.budget >= 0)
        memset(made, 0, sizeof(Movable))
        made.columns, made.row, made.id = <Column*>columns, row, identity
        made.table = self.store.slots[<uint32_t>identity].table
        made.is_character = code(&columns[BODY], row) == CHARACTER
        memcpy(&made.start, reals(&columns[POSITION], row), sizeof(Pair))
        return made

    cdef bint load(self, const Movable* movable) noexcept:
        cdef bint solid = self.caster.load(movable.columns, movable.row)
        cdef const double* gravity = self.caster.env.gravity
        cdef double strength = sqrt(gravity[0] * gravity[0] + gravity[1] * gravity[1])
        if real(&movable.columns[GRAVITY_SCALE], movable.row) < 0:
            strength = -strength
        self.caster.up_x = -gravity[0] / strength if strength else 0
        self.caster.up_y = -gravity[1] / strength if strength else -1
        if movable.is_character:
            self.caster.drops = flag(
                field_column(self.fields, <Table>self.store.tables[movable.table], DROP_THROUGH),
                movable.row,
            )
        return solid

    cdef int load_near(self, const Movable* movable, Pair move, double room, int kinds) except -1:
        cdef int first = self.found_count
        if self.load(movable):
            self.find(
                swept(inflated(world_aabb(&self.caster.shape), room + 0.2), move.x, move.y), kinds,
                movable.columns, movable.row,
            )
        if not kinds & FIXED:
            self.caster.stop_layer = 0
        self.caster.neighbours = self.found + first
        self.caster.neighbour_count = self.found_count - first
        return first

    cdef bint load_on(
        self, const Movable* movable, Pair start, const Platform* platform, Neighbour* room
    ) noexcept:
        cdef const Motion* motion = &platform.motion
        cdef Pair move = displacement_at(motion, start.x, start.y)
        cdef Collider* shape = &self.caster.shape
        cdef bint solid = self.load(movable)
        shape.x, shape.y, self.caster.bounded = start.x + move.x, start.y + move.y, False
        if motion.angle != 0 and shape.half_width > 0:
            shape.cosine, shape.sine = (
                shape.cosine * motion.cosine - shape.sine * motion.sine,
                shape.sine * motion.cosine + shape.cosine * motion.sine,
            )
        if platform.columns == NULL:
            self.caster.first_layer = platform.row
            self.caster.stop_layer = min(<int>platform.row + 1, self.caster.stop_layer)
        else:
            room[0] = Neighbour(platform.columns, platform.row, False, False)
            self.caster.neighbours, self.caster.neighbour_count = room, 1
            self.caster.stop_layer = 0
        return solid

    cdef AABB swept_bounds(self, const Platform* platform) noexcept:
        cdef const Motion* motion = &platform.motion
        cdef const Tiles* tiles
        cdef Collider shape
        cdef double reach
        cdef AABB box
        if platform.columns == NULL:
            tiles = &self.caster.env.layers[platform.row]
            reach = tiles.overhang
            if tiles.lattice != NULL:
                reach = max(tiles.lattice.reach.x, tiles.lattice.reach.y)
            box = bounds_of(tiles)
        else:
            load_collider(platform.columns, platform.row, &shape)
            box = world_aabb(&shape)
            reach = to_radians(fabs(motion.angle)) * (
                max(shape.x - box.left, box.right - shape.x)
                + max(shape.y - box.top, box.bottom - shape.y)
            )
        return swept(inflated(box, reach), -motion.shift.x, -motion.shift.y)

    cdef int place(self, Movable* movable, double x, double y) except -1:
        cdef Table table = self.store.tables[movable.table]
        cdef const double* now = reals(&movable.columns[POSITION], movable.row)
        cdef Value position
        if x == now[0] and y == now[1]:
            return 0
        position.words[0], position.words[1] = clamp_to_world(x) + 0.0, clamp_to_world(y) + 0.0
        self.store.record_new_rows(table)
        table.write(POSITION, movable.row, &position)
        self.drift = max(
            fabs(position.words[0] - movable.start.x), fabs(position.words[1] - movable.start.y),
            self.drift,
        )
        self.keep_awake(movable)
        return 0

    cdef void keep_awake(self, const Movable* movable) noexcept:
        cdef BodyRecord* record = self.body_set.record_of(movable.id)
        if record != NULL and not record.island:
            record.sleep_time = 0

    cdef void note_turn(self, const Movable* movable) noexcept:
        cdef const double* outline = reals(&movable.columns[SHAPE], movable.row)
        self.drift = max(
            to_radians(fabs(movable.motion.angle)) * 2 * (outline[0] + outline[1]), self.drift
        )

    cdef bint is_ancestor(self, const Movable* movable, const Platform* platform) noexcept:
        cdef Ancestry ancestry
        cdef int i
        if platform.columns == NULL:
            return False
        trace_ancestors(self.store, platform.columns, platform.row, &ancestry)
        for i in range(1, ancestry.count):
            if ancestry.rows[i].columns == movable.columns and ancestry.rows[i].row == movable.row:
                return True
        return False

    cdef double push(
        self, Movable* movable, Pair move, const Platform* platform, int kinds, int depth
    ) except? -1:
        cdef double length = sqrt(move.x * move.x + move.y * move.y), left = length, leverage
        if not length > 1e-12:
            return 0
        cdef Pair way = Pair(move.x / length, move.y / length), normal
        cdef CastHit hit
        cdef bint has_hit
        movable.pushing, movable.pushes = True, movable.pushes + 1
        for _ in range(MAX_SLIDES):
            has_hit = clear_way(self, movable, move, platform, kinds, depth, &hit)
            move = Pair(move.x * hit.time, move.y * hit.time)
            self.place(movable, self.caster.shape.x + move.x, self.caster.shape.y + move.y)
            movable.pushed = Pair(movable.pushed.x + move.x, movable.pushed.y + move.y)
            left *= 1 - hit.time
            if not (has_hit and kinds & FIXED):
                break
            # Along the surface, and so far that it still makes the room that was asked for.
            normal = Pair(hit.touch.normal_x, hit.touch.normal_y)
            leverage = way.y * normal.x - way.x * normal.y
            if fabs(leverage) < MIN_LEVERAGE:
                break
            move = Pair(-normal.y * left / leverage, normal.x * left / leverage)
        movable.pushing = False
        return length - left

    cdef int squeeze(self, const Movable* movable) except -1:
        if integer(&movable.columns[CRUSH], movable.row)[0] == FREE:
            self.set_crush(movable, SQUEEZED)
        return 0

    cdef int set_crush(self, const Movable* movable, int64_t state) except -1:
        cdef Value value
        memcpy(&value, &state, sizeof(int64_t))
        return (<Table>self.store.tables[movable.table]).write(CRUSH, movable.row, &value)

    cdef int set_pair(self, const Movable* movable, int column, double x, double y) except -1:
        cdef Value value
        value.words[0], value.words[1] = clamp_to_world(x) + 0.0, clamp_to_world(y) + 0.0
        return (<Table>self.store.tables[movable.table]).write(column, movable.row, &value)
