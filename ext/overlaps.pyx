"""Who touches whom: entities against entities, the bounds and solid tiles."""

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memset

from glengine._ext.arena cimport Arena, Setting, hit_wall
from glengine._ext.broad_phase cimport Box, BroadPhase, Candidate, enclose
from glengine._ext.collider cimport Collider, Touch, collide, load_collider, solid_skin
from glengine._ext.memory cimport Scratch
from glengine._ext.rng cimport mix
from glengine._ext.store cimport Slot, Store, check_thread, id_of
from glengine._ext.table cimport (
    ANGLE,
    BODY,
    NO_BODY,
    POSITION,
    SHAPE,
    SLOT,
    Column,
    Table,
    always_zero,
    code,
)
from glengine._ext.tile_grid cimport Span, Tiles, cells_near, is_solid, tile_collider

import numpy as np

from glengine.errors import Error

MAX_PAIRS = 1 << 24
cdef Py_ssize_t max_pairs = MAX_PAIRS


cdef struct Hit:
    uint64_t first_id, second_id  # for a wall, its number; for a tile, its layer << 32 | its cell
    int32_t first, second         # places in the two groups; for a wall or tile, the id's low half
    Touch touch

HIT = np.dtype([
    ("first_id", "u8"), ("second_id", "u8"), ("first", "i4"), ("second", "i4"),
    ("normal", "f8", 2), ("depth", "f8"), ("point", "f8", 2),
])


cdef struct Part:
    # One table of a search, and where its rows start in the two groups (-1: it is not in one).
    const Column* columns
    int first, second


cdef struct Source:
    # The entity behind a box.
    uint32_t part, row


cdef int too_many() except -1 nogil:
    with gil:
        raise Error(f"more than {MAX_PAIRS:,} pairs touch at once: spread the entities out")


cdef inline double skin_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    return 0 if code(&columns[BODY], row) == NO_BODY else solid_skin()


cdef int gather(
    const Column* columns, Py_ssize_t rows, uint32_t part, Box* boxes, Source* sources, int count
) noexcept nogil:
    cdef const double* position = <const double*>columns[POSITION].data
    cdef Collider shape
    cdef Py_ssize_t row
    if rows and columns[SHAPE].step == 0 and columns[ANGLE].step == 0:
        if not load_collider(columns, 0, &shape):
            return count
        for row in range(rows):
            shape.x, shape.y = position[2 * row], position[2 * row + 1]
            enclose(&shape, solid_skin(), &boxes[count + row])
            sources[count + row] = Source(part, row)
        return count + rows
    for row in range(rows):
        if load_collider(columns, row, &shape):
            enclose(&shape, solid_skin(), &boxes[count])
            sources[count] = Source(part, row)
            count += 1
    return count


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
    """Searches a store, which the caller holds. `take` gives the last search's hits."""

    cdef Store store
    cdef Arena arena
    cdef BroadPhase broad
    cdef Scratch parts, boxes, sources, memory
    cdef Hit* hits
    cdef Py_ssize_t count

    def __cinit__(self, Store store not None, Arena arena not None):
        self.store, self.arena, self.broad = store, arena, BroadPhase()
        self.parts, self.boxes, self.sources = Scratch(), Scratch(), Scratch()
        self.memory = Scratch()

    def take(self):
        """The hits, as a read-only array of HIT records."""
        return np.frombuffer((<char*>self.hits)[:self.count * sizeof(Hit)], HIT)

    def entities(self, tuple firsts not None, tuple seconds not None):
        """Find the touching pairs from two groups of tables. Two entities are one pair at most."""
        self.store.tidy(firsts + seconds)
        self.count = 0
        cdef dict first_starts = starts_of(firsts), second_starts = starts_of(seconds)
        cdef Table table
        # Boxes are laid out as [only in the first group | in both | only in the second].
        cdef list sections = [
            [table for table in firsts if table not in second_starts],
            [table for table in firsts if table in second_starts],
            [table for table in seconds if table not in first_starts],
        ]
        cdef Py_ssize_t total = sum([table.count for table in firsts + seconds])
        cdef Part* parts = <Part*>self.parts.reserve((len(firsts) + len(seconds)) * sizeof(Part))
        cdef Box* boxes = <Box*>self.boxes.reserve(total * sizeof(Box))
        cdef Source* sources = <Source*>self.sources.reserve(total * sizeof(Source))
        cdef int[3] ends
        cdef int section, part = 0, count = 0
        for section in range(3):
            for table in sections[section]:
                parts[part] = Part(
                    table.columns, first_starts.get(table, -1), second_starts.get(table, -1)
                )
                count = gather(table.columns, table.count, part, boxes, sources, count)
                part += 1
            ends[section] = count
        with nogil:
            self.choose(boxes, ends[0], ends[1], ends[2])
            self.test(parts, sources)

    cdef int choose(self, const Box* boxes, int shared, int second, int end) except -1 nogil:
        cdef Py_ssize_t i
        cdef Candidate pair
        self.broad.count = 0
        if not self.broad.within(boxes, shared, second, max_pairs, False):
            too_many()
        for i in range(self.broad.count):
            pair = self.broad.pairs[i]
            self.broad.pairs[i] = Candidate(
                min(pair.first, pair.second), max(pair.first, pair.second)
            )
        if not (
            self.broad.between(boxes, 0, shared, shared, end, max_pairs, False)
            and self.broad.between(boxes, shared, second, second, end, max_pairs, False)
        ):
            too_many()
        return self.broad.sort(end)

    cdef int test(self, const Part* parts, const Source* sources) except -1 nogil:
        cdef const Slot* slots = self.store.slots
        cdef const Column* a
        cdef const Column* b
        cdef Source first, second
        cdef Collider one, other
        cdef Py_ssize_t i
        cdef double skin
        cdef Hit* hit
        self.hits = <Hit*>self.memory.reserve(self.broad.count * sizeof(Hit))
        for i in range(self.broad.count):
            first, second = sources[self.broad.pairs[i].first], sources[self.broad.pairs[i].second]
            a, b = parts[first.part].columns, parts[second.part].columns
            load_collider(a, first.row, &one)
            load_collider(b, second.row, &other)
            skin = min(skin_of(a, first.row), skin_of(b, second.row))
            hit = &self.hits[self.count]
            if collide(&one, &other, skin, &hit.touch):
                hit.first_id = id_of(slots, code(&a[SLOT], first.row))
                hit.second_id = id_of(slots, code(&b[SLOT], second.row))
                hit.first = parts[first.part].first + first.row
                hit.second = parts[second.part].second + second.row
                self.count += 1
        return 0

    def scenery(self, tuple tables not None, bint tiles):
        """Find where the entities of these tables touch solid tiles, or else the walls."""
        cdef Setting setting
        cdef Table table
        cdef Py_ssize_t row, start = 0
        cdef Collider shape
        cdef Hit hit
        cdef int layer
        self.store.tidy(tables)
        pinned = self.arena.pin(&setting)
        self.count = 0
        for table in tables:
            with nogil:
                for row in range(0 if always_zero(&table.columns[SHAPE]) else table.count):
                    if not load_collider(table.columns, row, &shape):
                        continue
                    hit.first_id = id_of(self.store.slots, code(&table.columns[SLOT], row))
                    hit.first = start + row
                    if tiles:
                        for layer in range(setting.layer_count):
                            self.tiles(&setting, layer, &shape, skin_of(table.columns, row), &hit)
                    elif setting.walled:
                        self.walls(&setting, &shape, &hit)
            start += table.count
        del pinned

    cdef int walls(self, const Setting* setting, const Collider* shape, Hit* hit) except -1 nogil:
        cdef int wall
        for wall in range(4):
            if hit_wall(setting, shape, wall, solid_skin(), &hit.touch):
                hit.second_id = hit.second = wall
                self.add(hit)
        return 0

    cdef int tiles(
        self, const Setting* setting, int layer, const Collider* shape, double skin, Hit* hit
    ) except -1 nogil:
        cdef const Tiles* tiles = &setting.layers[layer]
        cdef Span near = cells_near(tiles, shape, skin)
        cdef Collider tile
        cdef int column, row
        for row in range(near.top, near.bottom):
            for column in range(near.left, near.right):
                tile = tile_collider(tiles, column, row)
                if is_solid(tiles, column, row) and collide(shape, &tile, skin, &hit.touch):
                    hit.second = row * tiles.columns + column
                    hit.second_id = <uint64_t>layer << 32 | <uint32_t>hit.second
                    self.add(hit)
        return 0

    cdef int add(self, const Hit* hit) except -1 nogil:
        if self.count == max_pairs:
            too_many()
        self.hits = <Hit*>self.memory.reserve((self.count + 1) * sizeof(Hit))
        self.hits[self.count] = hit[0]
        self.count += 1
        return 0


cdef struct Key:
    uint64_t first, second  # `first` is an id, so it is 0 only in an empty place


cdef inline Key* place_of(Key* keys, size_t mask, uint64_t first, uint64_t second) noexcept nogil:
    cdef size_t at = mix(first, second) & mask
    while keys[at].first != 0 and (keys[at].first != first or keys[at].second != second):
        at = (at + 1) & mask
    return &keys[at]


@cython.final
cdef class Watch:
    """Remembers which pairs touched in the last tick, to tell which have only just met."""

    cdef Scratch known, spare
    cdef size_t mask
    cdef readonly uint64_t checksum

    def __cinit__(self):
        self.known, self.spare = Scratch(), Scratch()
        memset(self.known.reserve(sizeof(Key)), 0, sizeof(Key))

    def keep_new(self, Overlaps search not None):
        """Drop the hits of `search` that were there last time. Returns how many are left."""
        check_thread(search.store)
        cdef size_t size = 1
        while size < 2 * <size_t>search.count:
            size *= 2
        cdef Key* now = <Key*>self.spare.reserve(size * sizeof(Key))
        cdef Key* before = <Key*>self.known.data
        cdef Py_ssize_t i, kept = 0
        cdef Hit hit
        memset(now, 0, size * sizeof(Key))
        self.checksum = 0
        for i in range(search.count):
            hit = search.hits[i]
            self.checksum += mix(hit.first_id, hit.second_id)
            place_of(now, size - 1, hit.first_id, hit.second_id)[0] = Key(
                hit.first_id, hit.second_id
            )
            if place_of(before, self.mask, hit.first_id, hit.second_id).first == 0:
                search.hits[kept] = hit
                kept += 1
        self.known, self.spare, self.mask = self.spare, self.known, size - 1
        search.count = kept
        return kept
