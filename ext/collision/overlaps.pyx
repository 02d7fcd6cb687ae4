"""Who touches whom: entities against entities, the bounds and solid tiles."""

cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB
from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    collide,
    collide_with_convex,
    is_solid,
    load_collider,
    may_collide,
    next_part,
    parts_near,
    solid_skin,
    world_aabb,
)
from glengine._ext.collision.copy_pairs cimport CopyPairs
from glengine._ext.collision.nearby_rows cimport NearbyRows
from glengine._ext.collision.pairs cimport (
    ENDED_IN_TICK,
    STOPPED,
    Hit,
    PairList,
    max_pairs,
    raise_too_many_pairs,
)
from glengine._ext.collision.proxies cimport (
    Proxies,
    ProxyOwner,
    any_has_copies,
    id_at,
    is_fast,
    last_move,
    list_members,
)
from glengine._ext.collision.spatial_index cimport SpatialIndex
from glengine._ext.collision.sweep cimport cast_shape
from glengine._ext.collision.tile_grid cimport (
    TILE_BITS,
    TileIterator,
    next_tile,
    tile_part,
    tiles_along,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.profiler cimport BROAD_PHASE, NARROW_PHASE, count_pairs, enter_phase
from glengine._ext.ecs.columns cimport (
    AT_BOUNDS,
    BODY,
    CHARACTER,
    COLLISION_BITS,
    COLLISION_MASK,
    DEFAULT_AT_BOUNDS,
    DYNAMIC,
    NO_BODY,
    SHAPE,
    Column,
    always,
    always_zero,
    code,
    integer,
)
from glengine._ext.ecs.environment cimport (
    ENTITY,
    TILE,
    WALL,
    Environment,
    EnvState,
    hit_wall,
    tile_id,
)
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Convex, DistanceResult, inflated, swept
from glengine._ext.vec2 cimport Pair

cdef double CAST_DEPTH = 1e-6  # sliding along an edge is not crossing it


cdef struct GroupOffsets:
    # Where a table's rows start in the two groups, or -1 if it is not in one.
    int first, second
    bint plain  # it has no bodies and no filters


cdef inline bint is_stopped_by_solids(const Column* columns, Py_ssize_t row) noexcept nogil:
    # Whether other solids stop it.
    return code(&columns[BODY], row) in (DYNAMIC, CHARACTER) and is_solid(columns, row)


cdef bint is_plain(const Column* columns) noexcept nogil:
    return (
        always(&columns[BODY], NO_BODY)
        and columns[COLLISION_BITS].step == columns[COLLISION_MASK].step == 0
        and integer(&columns[COLLISION_BITS], 0)[0] != 0
        and integer(&columns[COLLISION_MASK], 0)[0] == -1
    )


cdef void sweep_against(
    const Collider* shape, Pair move, const Convex* convex, Hit* hit
) noexcept nogil:
    # Notes when a shape that has just moved ran into `convex`, if that is earlier than `hit`.
    cdef Collider start = shape[0]
    cdef double time = hit.time
    cdef DistanceResult gap
    start.x, start.y = shape.x - move.x, shape.y - move.y
    if collide_with_convex(&start, convex, 0, &hit.touch):
        hit.time = 0
        hit.flags |= ENDED_IN_TICK
    elif cast_shape(convex, &start, move.x, move.y, CAST_DEPTH, &time, &gap):
        hit.time, hit.touch.depth, hit.touch.x, hit.touch.y = time, 0, gap.x, gap.y
        hit.touch.normal_x, hit.touch.normal_y = 0 - gap.normal_x, 0 - gap.normal_y


cdef inline bint choose_hit(Hit* hit, const Hit* swept_hit, bint touching) noexcept nogil:
    # Chooses between what a pair has now, and what it hit on the way.
    if swept_hit.time < 1 and not (touching and swept_hit.flags & ENDED_IN_TICK):
        hit[0] = swept_hit[0]
        return True
    if swept_hit.time < 1:
        hit.time = 0
    return touching


cdef bint sweep_pair(
    const Collider* a, Pair move_a, const Collider* b, Pair move_b, bint touching, Hit* hit
) noexcept nogil:
    if not (is_fast(a, move_a) or is_fast(b, move_b)):
        return touching
    cdef Pair move = Pair(move_a.x - move_b.x, move_a.y - move_b.y)
    cdef PartIterator it = parts_near(b, swept(world_aabb(a), -move.x, -move.y))
    cdef Hit swept_hit = hit[0]
    cdef Convex convex
    while next_part(&it, &convex):
        sweep_against(a, move, &convex, &swept_hit)
    swept_hit.touch.x -= move_b.x * (1 - swept_hit.time)
    swept_hit.touch.y -= move_b.y * (1 - swept_hit.time)
    return choose_hit(hit, &swept_hit, touching)


cdef Py_ssize_t count_rows(Store store, tuple tables) except -1:
    cdef Py_ssize_t total = 0
    for table in tables:
        store.compact(<Table?>table)
        total += (<Table>table).count
    return total


cdef inline int section_of(GroupOffsets offsets) noexcept:
    return 0 if offsets.second < 0 else 1 if offsets.first >= 0 else 2


@cython.final
cdef class Overlaps:
    """Searches a store, which the caller holds. Each search replaces what is in `found`.

    With `sweep`, a fast entity also hits what it crossed in the tick that has just moved it.
    """

    cdef Store store
    cdef Environment environment
    cdef BroadPhase broad
    cdef CopyPairs copies  # made for the first search that meets any
    cdef Proxies proxies
    cdef NearbyRows nearby
    cdef Scratch starts
    cdef readonly PairList found

    def __cinit__(self, SpatialIndex index not None, Environment environment not None):
        self.store, self.nearby = index.store, NearbyRows(index)
        self.environment = environment
        self.broad = BroadPhase()
        self.proxies = Proxies(index.store)
        self.starts, self.found = Scratch(), PairList()

    def entities(self, tuple firsts not None, tuple seconds not None, bint sweep):
        """Find the touching pairs from two groups of tables. Two entities are one pair at most."""
        cdef int before = enter_phase(BROAD_PHASE)
        cdef double dt = self.environment.env.dt if sweep else 0
        cdef int[3] ends
        check_thread(self.store)
        cdef const GroupOffsets* starts = self.gather(firsts, seconds, dt, ends)
        cdef bint by_copy = any_has_copies(self.proxies)
        if by_copy and self.copies is None:
            self.copies = CopyPairs()
        with nogil:
            self.broad_phase(ends[0], ends[1], ends[2], by_copy)
            enter_phase(NARROW_PHASE)
            self.narrow_phase(starts, dt)
        count_pairs(self.found.count)
        enter_phase(before)

    cdef const GroupOffsets* gather(
        self, tuple firsts, tuple seconds, double dt, int* ends
    ) except NULL:
        # Boxes are laid out as [only in the first group | in both | only in the second].
        cdef Py_ssize_t first_rows = count_rows(self.store, firsts)
        cdef Py_ssize_t second_rows = count_rows(self.store, seconds)
        cdef Py_ssize_t tables = len(self.store.tables)
        cdef GroupOffsets* starts = <GroupOffsets*>self.starts.reserve(
            (tables + len(firsts) + len(seconds)) * sizeof(GroupOffsets)
        )
        cdef GroupOffsets* by_table = starts + len(firsts) + len(seconds)
        cdef int section, total = 0
        cdef Table table
        for table in firsts + seconds:
            if not 0 <= table.number < tables:
                raise ValueError("a table is not in the store")
            by_table[table.number] = GroupOffsets(-1, -1, is_plain(table.columns))
        for table in firsts:
            by_table[table.number].first, total = total, total + table.count
        total = 0
        for table in seconds:
            by_table[table.number].second, total = total, total + table.count
        self.proxies.clear()
        for section in range(3):
            for table in seconds if section == 2 else firsts:
                if section_of(by_table[table.number]) != section:
                    continue
                starts[self.proxies.table_count] = by_table[table.number]
                if section != 1 and self.nearby.find(
                    table, firsts if section else seconds,
                    first_rows if section else second_rows, dt,
                ):
                    self.proxies.add_rows(table, dt, self.nearby.rows, self.nearby.count)
                else:
                    self.proxies.add(table, dt)
            ends[section] = self.proxies.count
        return starts

    cdef int broad_phase(self, int shared, int second, int end, bint by_copy) except -1 nogil:
        cdef const FloatAABB* boxes = self.proxies.boxes
        cdef CandidatePair pair
        cdef Py_ssize_t i
        cdef bint is_whole
        self.broad.count = self.found.count = 0
        if by_copy:
            self.copies.reserve(end)
            list_members(self.proxies, self.copies.members)
            is_whole = self.copies.find_pairs_within(self.broad, boxes, shared, second, max_pairs())
        else:
            is_whole = self.broad.find_pairs_within(boxes, shared, second, max_pairs(), False)
        for i in range(self.broad.count * is_whole):
            pair = self.broad.pairs[i]
            self.broad.pairs[i] = CandidatePair(
                min(pair.first, pair.second), max(pair.first, pair.second)
            )
        if not (
            is_whole and self.find_between(0, shared, end, by_copy)
            and self.find_between(shared, second, end, by_copy)
        ):
            raise_too_many_pairs()
        return self.broad.sort(end)

    cdef int find_between(self, int start, int middle, int stop, bint by_copy) except -1 nogil:
        cdef const FloatAABB* boxes = self.proxies.boxes
        if by_copy:
            return self.copies.find_pairs_between(
                self.broad, boxes, start, middle, middle, stop, max_pairs()
            )
        return self.broad.find_pairs_between(boxes, start, middle, middle, stop, max_pairs(), False)

    cdef int narrow_phase(self, const GroupOffsets* starts, double dt) except -1 nogil:
        cdef const Column* a
        cdef const Column* b
        cdef ProxyOwner first, second
        cdef Collider one, other
        cdef Py_ssize_t i
        cdef bint plain, stopped, touching
        cdef Hit* hit
        self.found.hits = <Hit*>self.found.memory.reserve(self.broad.count * sizeof(Hit))
        for i in range(self.broad.count):
            first = self.proxies.owners[self.broad.pairs[i].first]
            second = self.proxies.owners[self.broad.pairs[i].second]
            a, b = self.proxies.table_columns[first.table], self.proxies.table_columns[second.table]
            plain = starts[first.table].plain & starts[second.table].plain
            if not (plain or may_collide(a, first.row, b, second.row)):
                continue
            load_collider(a, first.row, &one)
            load_collider(b, second.row, &other)
            stopped = not plain and is_solid(a, first.row) and is_solid(b, second.row) and (
                is_stopped_by_solids(a, first.row) or is_stopped_by_solids(b, second.row)
            )
            hit = &self.found.hits[self.found.count]
            hit.impulse, hit.time, hit.flags = 0, 1, ENTITY | STOPPED * stopped
            touching = collide(&one, &other, solid_skin() * stopped, &hit.touch)
            if dt and not stopped:
                touching = sweep_pair(
                    &one, last_move(a, first.row, dt), &other, last_move(b, second.row, dt),
                    touching, hit,
                )
            if touching:
                hit.first_id = id_at(self.store, a, first.row)
                hit.second_id = id_at(self.store, b, second.row)
                hit.first = starts[first.table].first + first.row
                hit.second = starts[second.table].second + second.row
                self.found.count += 1
        return 0

    def tiles_or_walls(self, tuple tables not None, bint tiles, bint sweep):
        """Find where the entities of these tables touch solid tiles, or else the walls."""
        cdef EnvState env
        cdef Table table
        cdef Py_ssize_t row, start = 0
        cdef Collider shape
        cdef Hit hit
        cdef Pair move
        cdef int layer, before = enter_phase(NARROW_PHASE)
        self.store.compact_tables(tables)
        pinned = self.environment.pin(&env)
        self.found.count = 0
        for table in tables:
            with nogil:
                for row in range(0 if always_zero(&table.columns[SHAPE]) else table.count):
                    if not load_collider(table.columns, row, &shape):
                        continue
                    hit.first_id, hit.first = id_at(self.store, table.columns, row), start + row
                    hit.impulse = 0
                    hit.time = 1
                    hit.flags = STOPPED * is_stopped_by_solids(table.columns, row)
                    if not tiles:
                        hit.flags *= code(&table.columns[AT_BOUNDS], row) == DEFAULT_AT_BOUNDS
                        self.walls(&env, &shape, hit)
                    elif integer(&table.columns[COLLISION_MASK], row)[0] & TILE_BITS:
                        move = last_move(table.columns, row, env.dt * (sweep and not hit.flags))
                        for layer in range(env.layer_count):
                            self.tiles(&env, layer, &shape, move, hit)
            start += table.count
        count_pairs(self.found.count)
        enter_phase(before)
        del pinned

    cdef int walls(self, const EnvState* env, const Collider* shape, Hit hit) except -1 nogil:
        cdef double skin = solid_skin() if hit.flags else 1e-6  # so that what stops there counts
        cdef int wall
        hit.flags |= WALL
        for wall in range(4 if env.bounded else 0):
            if hit_wall(env, shape, wall, skin, &hit.touch):
                hit.second_id = hit.second = wall
                self.found.append(&hit)
        return 0

    cdef int tiles(
        self, const EnvState* env, int layer, const Collider* shape, Pair move, Hit prototype
    ) except -1 nogil:
        cdef double skin = solid_skin() if prototype.flags else 0
        cdef bint touching, fast = is_fast(shape, move)
        cdef TileIterator it = tiles_along(
            &env.layers[layer], inflated(world_aabb(shape), skin), -move.x * fast,
            -move.y * fast,
        )
        cdef Hit hit, swept_hit
        cdef Convex convex
        cdef int part
        prototype.flags |= TILE
        while next_tile(&it):
            prototype.second_id = tile_id(layer, &it)
            prototype.second = <uint32_t>prototype.second_id
            hit, swept_hit, touching = prototype, prototype, False
            for part in range(it.count):
                tile_part(&it, part, &convex)
                touching |= collide_with_convex(
                    shape, &convex, -hit.touch.depth if touching else skin, &hit.touch
                )
                if fast:
                    sweep_against(shape, move, &convex, &swept_hit)
            if choose_hit(&hit, &swept_hit, touching):
                self.found.append(&hit)
        return 0
