"""Who touches whom: entities against entities, the bounds and solid tiles."""

cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collision.broad_phase cimport Box, BroadPhase, Candidate
from glengine._ext.collision.collider cimport (
    Collider,
    PieceWalk,
    collide,
    collide_with_piece,
    extent_around,
    is_solid,
    load_collider,
    may_collide,
    next_piece,
    pieces_near,
    solid_skin,
)
from glengine._ext.collision.pairs cimport LEFT_BEHIND, STOPPED, Hit, PairList, most_pairs, too_many
from glengine._ext.collision.proxies cimport Census, Source, id_at, is_fast, last_move
from glengine._ext.collision.sweep cimport cast_shape
from glengine._ext.collision.tile_grid cimport (
    TILE_BITS,
    TileWalk,
    next_tile,
    tile_piece,
    tiles_along,
)
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.profiler cimport BROAD, NARROW, count_pairs, lap
from glengine._ext.ecs.columns cimport (
    AT_BOUNDS,
    BODY,
    CHARACTER,
    COLLISION_BITS,
    COLLISION_MASK,
    DEFAULT_EDGE,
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
    Setting,
    hit_wall,
    tile_id,
)
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport Gap, Piece, grown, swept
from glengine._ext.vec2 cimport Pair

cdef double GRAZE = 1e-6  # sliding along an edge is not crossing it


cdef struct Starts:
    # Where a table's rows start in the two groups, or -1 if it is not in one.
    int first, second
    bint plain  # it has no bodies and no filters


cdef inline bint yields(const Column* columns, Py_ssize_t row) noexcept nogil:
    # Whether other solids stop it.
    return code(&columns[BODY], row) in (DYNAMIC, CHARACTER) and is_solid(columns, row)


cdef bint is_plain(const Column* columns) noexcept nogil:
    return (
        always(&columns[BODY], NO_BODY)
        and columns[COLLISION_BITS].step == columns[COLLISION_MASK].step == 0
        and integer(&columns[COLLISION_BITS], 0)[0] != 0
        and integer(&columns[COLLISION_MASK], 0)[0] == -1
    )


cdef void cross(const Collider* shape, Pair move, const Piece* piece, Hit* hit) noexcept nogil:
    # Notes when a shape, which has just made a move, ran into a piece, if that was any earlier.
    cdef Collider start = shape[0]
    cdef double time = hit.time
    cdef Gap gap
    start.x, start.y = shape.x - move.x, shape.y - move.y
    if collide_with_piece(&start, piece, 0, &hit.touch):
        hit.time = 0
        hit.flags |= LEFT_BEHIND
    elif cast_shape(piece, &start, move.x, move.y, GRAZE, &time, &gap):
        hit.time, hit.touch.depth, hit.touch.x, hit.touch.y = time, 0, gap.x, gap.y
        hit.touch.normal_x, hit.touch.normal_y = 0 - gap.normal_x, 0 - gap.normal_y


cdef inline bint conclude(Hit* hit, const Hit* crossing, bint touching) noexcept nogil:
    # Chooses between what a pair has now, and how it met on the way.
    if crossing.time < 1 and not (touching and crossing.flags & LEFT_BEHIND):
        hit[0] = crossing[0]
        return True
    if crossing.time < 1:
        hit.time = 0
    return touching


cdef bint meet_on_the_way(
    const Collider* a, Pair move_a, const Collider* b, Pair move_b, bint touching, Hit* hit
) noexcept nogil:
    if not (is_fast(a, move_a) or is_fast(b, move_b)):
        return touching
    cdef Pair move = Pair(move_a.x - move_b.x, move_a.y - move_b.y)
    cdef PieceWalk walk = pieces_near(b, swept(extent_around(a), -move.x, -move.y))
    cdef Hit crossing = hit[0]
    cdef Piece piece
    while next_piece(&walk, &piece):
        cross(a, move, &piece, &crossing)
    crossing.touch.x -= move_b.x * (1 - crossing.time)
    crossing.touch.y -= move_b.y * (1 - crossing.time)
    return conclude(hit, &crossing, touching)


cdef dict starts_of(tuple tables):
    cdef Table table
    cdef dict starts = {}
    cdef Py_ssize_t total = 0
    for table in tables:
        starts[table] = total
        total += table.count
    return starts


@cython.final
cdef class Overlaps:
    """Searches a store, which the caller holds. Each search replaces what is in `found`.

    With `sweep`, a fast entity also hits what it crossed in the tick that has just moved it.
    """

    cdef Store store
    cdef Environment arena
    cdef BroadPhase broad
    cdef Census census
    cdef Scratch starts
    cdef readonly PairList found

    def __cinit__(self, Store store not None, Environment arena not None):
        self.store, self.arena, self.broad, self.census = store, arena, BroadPhase(), Census(store)
        self.starts, self.found = Scratch(), PairList()

    def entities(self, tuple firsts not None, tuple seconds not None, bint sweep):
        """Find the touching pairs from two groups of tables. Two entities are one pair at most."""
        cdef int before = lap(BROAD)
        self.store.tidy(firsts + seconds)
        cdef dict first_starts = starts_of(firsts), second_starts = starts_of(seconds)
        cdef Table table
        # Boxes are laid out as [only in the first group | in both | only in the second].
        cdef list sections = [
            [table for table in firsts if table not in second_starts],
            [table for table in firsts if table in second_starts],
            [table for table in seconds if table not in first_starts],
        ]
        cdef Starts* starts = <Starts*>self.starts.reserve(len(firsts + seconds) * sizeof(Starts))
        cdef double dt = self.arena.setting.dt if sweep else 0
        cdef int[3] ends
        cdef int section
        self.census.clear()
        for section in range(3):
            for table in sections[section]:
                starts[self.census.part_count] = Starts(
                    first_starts.get(table, -1), second_starts.get(table, -1),
                    is_plain(table.columns),
                )
                self.census.add(table, dt)
            ends[section] = self.census.count
        with nogil:
            self.choose(ends[0], ends[1], ends[2])
            lap(NARROW)
            self.test(starts, dt)
        count_pairs(self.found.count)
        lap(before)

    cdef int choose(self, int shared, int second, int end) except -1 nogil:
        cdef Py_ssize_t i
        cdef Candidate pair
        cdef const Box* boxes = self.census.boxes
        self.broad.count = self.found.count = 0
        if not self.broad.within(boxes, shared, second, most_pairs(), False):
            too_many()
        for i in range(self.broad.count):
            pair = self.broad.pairs[i]
            self.broad.pairs[i] = Candidate(
                min(pair.first, pair.second), max(pair.first, pair.second)
            )
        if not (
            self.broad.between(boxes, 0, shared, shared, end, most_pairs(), False)
            and self.broad.between(boxes, shared, second, second, end, most_pairs(), False)
        ):
            too_many()
        return self.broad.sort(end)

    cdef int test(self, const Starts* starts, double dt) except -1 nogil:
        cdef const Column* a
        cdef const Column* b
        cdef Source first, second
        cdef Collider one, other
        cdef Py_ssize_t i
        cdef bint plain, stopped, touching
        cdef Hit* hit
        self.found.hits = <Hit*>self.found.memory.reserve(self.broad.count * sizeof(Hit))
        for i in range(self.broad.count):
            first = self.census.sources[self.broad.pairs[i].first]
            second = self.census.sources[self.broad.pairs[i].second]
            a, b = self.census.parts[first.part], self.census.parts[second.part]
            plain = starts[first.part].plain & starts[second.part].plain
            if not (plain or may_collide(a, first.row, b, second.row)):
                continue
            load_collider(a, first.row, &one)
            load_collider(b, second.row, &other)
            stopped = not plain and is_solid(a, first.row) and is_solid(b, second.row) and (
                yields(a, first.row) or yields(b, second.row)
            )
            hit = &self.found.hits[self.found.count]
            hit.impulse, hit.time, hit.flags = 0, 1, ENTITY | STOPPED * stopped
            touching = collide(&one, &other, solid_skin() * stopped, &hit.touch)
            if dt and not stopped:
                touching = meet_on_the_way(
                    &one, last_move(a, first.row, dt), &other, last_move(b, second.row, dt),
                    touching, hit,
                )
            if touching:
                hit.first_id = id_at(self.store, a, first.row)
                hit.second_id = id_at(self.store, b, second.row)
                hit.first = starts[first.part].first + first.row
                hit.second = starts[second.part].second + second.row
                self.found.count += 1
        return 0

    def scenery(self, tuple tables not None, bint tiles, bint sweep):
        """Find where the entities of these tables touch solid tiles, or else the walls."""
        cdef Setting setting
        cdef Table table
        cdef Py_ssize_t row, start = 0
        cdef Collider shape
        cdef Hit hit
        cdef Pair move
        cdef int layer, before = lap(NARROW)
        self.store.tidy(tables)
        pinned = self.arena.pin(&setting)
        self.found.count = 0
        for table in tables:
            with nogil:
                for row in range(0 if always_zero(&table.columns[SHAPE]) else table.count):
                    if not load_collider(table.columns, row, &shape):
                        continue
                    hit.first_id, hit.first = id_at(self.store, table.columns, row), start + row
                    hit.impulse, hit.time, hit.flags = 0, 1, STOPPED * yields(table.columns, row)
                    if not tiles:
                        hit.flags *= code(&table.columns[AT_BOUNDS], row) == DEFAULT_EDGE
                        self.walls(&setting, &shape, hit)
                    elif integer(&table.columns[COLLISION_MASK], row)[0] & TILE_BITS:
                        move = last_move(table.columns, row, setting.dt * (sweep and not hit.flags))
                        for layer in range(setting.layer_count):
                            self.tiles(&setting, layer, &shape, move, hit)
            start += table.count
        count_pairs(self.found.count)
        lap(before)
        del pinned

    cdef int walls(self, const Setting* setting, const Collider* shape, Hit hit) except -1 nogil:
        cdef double skin = solid_skin() if hit.flags else 1e-6  # so that what stops there counts
        cdef int wall
        hit.flags |= WALL
        for wall in range(4 if setting.walled else 0):
            if hit_wall(setting, shape, wall, skin, &hit.touch):
                hit.second_id = hit.second = wall
                self.found.append(&hit)
        return 0

    cdef int tiles(
        self, const Setting* setting, int layer, const Collider* shape, Pair move, Hit blank
    ) except -1 nogil:
        cdef double skin = solid_skin() if blank.flags else 0
        cdef bint touching, fast = is_fast(shape, move)
        cdef TileWalk walk = tiles_along(
            &setting.layers[layer], grown(extent_around(shape), skin), -move.x * fast,
            -move.y * fast,
        )
        cdef Hit hit, crossing
        cdef Piece piece
        cdef int part
        blank.flags |= TILE
        while next_tile(&walk):
            blank.second_id = tile_id(layer, &walk)
            blank.second = <uint32_t>blank.second_id
            hit, crossing, touching = blank, blank, False
            for part in range(walk.count):
                tile_piece(&walk, part, &piece)
                touching |= collide_with_piece(
                    shape, &piece, -hit.touch.depth if touching else skin, &hit.touch
                )
                if fast:
                    cross(shape, move, &piece, &crossing)
            if conclude(&hit, &crossing, touching):
                self.found.append(&hit)
        return 0
