"""The broad phase: which bounding boxes overlap.

Boxes are split into levels by size, and each level is counting-sorted into a grid of its own
scale, so a giant does not coarsen the grid for the rest. Grids wrap around, so a stray far away
does not stretch them either. The cells of a grid row lie end to end, and are read as one run.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.task_pool cimport run_parts

cdef enum:
    LEVELS = 48  # sizes double from one to the next, from 1/16 px up
    MAX_CELL = 1 << 29
    CHUNK = 128  # entries under one bounding box, in a grid that has a crowded cell
    BRUTE_FORCE_LIMIT = 8  # boxes that are tested against everything, with no grid
    HANDFUL = 16  # boxes that are first tested against each other, since they may need no grid
    BOXES_PER_THREAD = 128  # to look up, at the least


cdef struct Entry:
    FloatAABB box
    uint32_t index


cdef struct Grid:
    Entry* entries     # by cell, keyed by their top left corners
    uint32_t* starts   # where each cell's entries begin
    FloatAABB* chunks  # around each CHUNK entries; NULL if no cell has as many
    int count, shift, columns, rows
    float x, y, scale  # the corner of cell (0, 0), and cells per pixel
    double width, height  # of the largest box


cdef inline float size_of(const FloatAABB* box) noexcept nogil:
    return max(box.right - box.left, box.bottom - box.top)


cdef inline int level_of(const FloatAABB* box) noexcept nogil:
    # From the float's exponent. The factor keeps round sizes, give or take a bit, on one level.
    cdef float size = size_of(box) * <float>1.1
    cdef uint32_t bits
    memcpy(&bits, &size, 4)
    return min(max(<int>(bits >> 23 & 0xFF) - 123, 0), LEVELS - 1)


cdef inline int cell_of(float cells) noexcept nogil:
    # Any function that never decreases will do, so it truncates. NaN gives the first cell.
    cells = cells if cells > <float>(-MAX_CELL) else <float>(-MAX_CELL)
    return <int>(cells if cells < <float>MAX_CELL else <float>MAX_CELL)


cdef inline int column_of(const Grid* grid, float x) noexcept nogil:
    return cell_of((x - grid.x) * grid.scale)


cdef inline int row_of(const Grid* grid, float y) noexcept nogil:
    return cell_of((y - grid.y) * grid.scale)


cdef void size_grid(Grid* grid, const FloatAABB* boxes, double cell) noexcept nogil:
    # Chooses the scale and shape of a grid, with at most 4 cells for each box, plus 16.
    cdef float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY
    cdef float width = 0, height = 0
    cdef const FloatAABB* box
    cdef int i
    for i in range(grid.count):
        box = &boxes[i]
        left, right = min(box.left, left), max(box.left, right)
        top, bottom = min(box.top, top), max(box.top, bottom)
        width, height = max(box.right - box.left, width), max(box.bottom - box.top, height)
    grid.width, grid.height = width * 1.000001, height * 1.000001
    grid.scale = 1 / max(cell, grid.width, grid.height, 1e-3)
    # Counting from the top left box would let one stray take the others out of an int's range.
    box = &boxes[grid.count // 2]
    grid.x, grid.y = box.left, box.top
    cdef double across = (right - left) * grid.scale + 2, down = (bottom - top) * grid.scale + 2
    cdef int64_t room = 4 * <int64_t>grid.count + 16
    grid.shift, grid.rows = 0, 1
    while 2 * (<int64_t>grid.rows << grid.shift) <= room:
        if (1 << grid.shift) < across and ((1 << grid.shift) <= grid.rows or not grid.rows < down):
            grid.shift += 1
        elif grid.rows < down:
            grid.rows *= 2
        else:
            break
    grid.columns = 1 << grid.shift


cdef void fill_grid(
    Grid* shared, const FloatAABB* boxes, const uint32_t* indices, uint32_t* keys
) noexcept nogil:
    cdef Grid grid = shared[0]  # a copy, which the compiler can keep in registers
    cdef int i, cells = grid.columns * grid.rows
    cdef const FloatAABB* box
    cdef FloatAABB around
    cdef uint32_t* places = keys + grid.count
    cdef uint32_t total = 0, counts = 0
    cdef Entry* entry
    memset(grid.starts, 0, (cells + 1) * 4)
    for i in range(grid.count):
        box = &boxes[i]
        keys[i] = (
            (row_of(&grid, box.top) & (grid.rows - 1)) << grid.shift
            | column_of(&grid, box.left) & (grid.columns - 1)
        )
    # Each loop is kept simple, so that no store's address waits on a load that follows a store.
    for i in range(grid.count):
        places[i] = grid.starts[keys[i]]
        grid.starts[keys[i]] += 1
    for i in range(cells + 1):
        counts |= grid.starts[i]
        total, grid.starts[i] = total + grid.starts[i], total
    for i in range(grid.count):
        places[i] += grid.starts[keys[i]]
    for i in range(grid.count):
        entry = &grid.entries[places[i]]
        entry.box = boxes[i]
        entry.index = indices[i]
    if counts < CHUNK:
        shared.chunks = NULL
        return
    # Two crowds that nearly touch would otherwise cost a test for every pair of their members.
    for i in range(grid.count):
        box = &grid.entries[i].box
        around = grid.chunks[i // CHUNK] if i % CHUNK else box[0]
        grid.chunks[i // CHUNK] = FloatAABB(
            min(box.left, around.left), min(box.top, around.top),
            max(box.right, around.right), max(box.bottom, around.bottom),
        )


cdef int build_grids(
    BroadPhase self, const FloatAABB* boxes, int start, int stop, double cell, Grid* grids
) except -1 nogil:
    # Makes a grid for each level in use, smallest first, and returns how many there are.
    cdef int count = stop - start, i, level, used = 0, placed = 0
    cdef int[LEVELS] ends
    cdef uint32_t* indices = <uint32_t*>self.order.reserve(<size_t>count * 4)
    cdef uint32_t* keys = <uint32_t*>self.keys.reserve(<size_t>count * 8)
    cdef Entry* entries = <Entry*>self.entries.reserve(count * sizeof(Entry))
    cdef uint32_t* starts = <uint32_t*>self.starts.reserve((<size_t>count * 4 + LEVELS * 17) * 4)
    cdef FloatAABB* chunks = <FloatAABB*>self.chunks.reserve(
        (count // CHUNK + LEVELS) * sizeof(FloatAABB)
    )
    cdef uint32_t differs = 0
    cdef FloatAABB* by_level
    memset(ends, 0, sizeof(ends))
    for i in range(count):
        keys[i] = level_of(&boxes[start + i])
        indices[i] = start + i
    for i in range(count):
        differs |= keys[i] ^ keys[0]
    if differs:
        for i in range(count):
            ends[keys[i]] += 1
    else:
        ends[keys[0]] = count
    for level in range(LEVELS):
        if ends[level]:
            grids[used].count = ends[level]
            used += 1
        placed, ends[level] = placed + ends[level], placed
    boxes += start
    if differs:
        by_level = <FloatAABB*>self.sorted.reserve(count * sizeof(FloatAABB))
        for i in range(count):
            by_level[ends[keys[i]]], indices[ends[keys[i]]] = boxes[i], start + i
            ends[keys[i]] += 1
        boxes = by_level
    for level in range(used):
        grids[level].entries, grids[level].starts, grids[level].chunks = entries, starts, chunks
        size_grid(&grids[level], boxes, cell)
        fill_grid(&grids[level], boxes, indices, keys)
        chunks += grids[level].count // CHUNK + 1
        boxes += grids[level].count
        indices += grids[level].count
        entries += grids[level].count
        starts += grids[level].columns * grids[level].rows + 1
    return used


cdef int brute_force(
    BroadPhase self, const FloatAABB* boxes, int query, int start, int stop, Py_ssize_t limit
) except -1 nogil:
    self.pairs = <CandidatePair*>self.found.reserve(
        (self.count + stop - start) * sizeof(CandidatePair)
    )
    cdef FloatAABB box = boxes[query]
    cdef int i
    for i in range(start, stop):
        if boxes_overlap(&boxes[i], &box):
            self.pairs[self.count] = CandidatePair(query, i)
            self.count += 1
    return self.count <= limit


cdef bint are_apart(const FloatAABB* boxes, int count) noexcept nogil:
    cdef int i, j
    for i in range(1, count):
        for j in range(i):
            if boxes_overlap(&boxes[i], &boxes[j]):
                return False
    return True


cdef inline Py_ssize_t scan_entries(
    const Entry* entries, uint32_t start, uint32_t stop, FloatAABB box, uint32_t index,
    CandidatePair* pairs, Py_ssize_t count, Py_ssize_t most,
) noexcept nogil:
    # Every entry is written and only a hit is kept: a branch here would be unpredictable.
    cdef const Entry* entry
    cdef uint32_t i
    for i in range(start, stop):
        entry = &entries[i]
        pairs[count].first, pairs[count].second = index, entry.index
        count += boxes_overlap(&entry.box, &box)
        if count >= most:
            break
    return count


cdef inline Py_ssize_t scan(
    const Grid* grid, uint32_t start, uint32_t stop, FloatAABB box, uint32_t index,
    CandidatePair* pairs, Py_ssize_t count, Py_ssize_t most,
) noexcept nogil:
    if grid.chunks == NULL:
        return scan_entries(grid.entries, start, stop, box, index, pairs, count, most)
    cdef uint32_t end
    while start < stop and count < most:
        end = min((start // CHUNK + 1) * CHUNK, stop)
        if boxes_overlap(&grid.chunks[start // CHUNK], &box):
            count = scan_entries(grid.entries, start, end, box, index, pairs, count, most)
        start = end
    return count


cdef inline int look_up(
    BroadPhase self, const Grid* grid, FloatAABB box, uint32_t index, uint32_t after,
    Py_ssize_t limit, bint capped,
) except -1 nogil:
    # Pairs `box` with the entries that it meets, from entry `after` on.
    cdef int column = column_of(grid, box.left - grid.width)
    cdef int top = row_of(grid, box.top - grid.height)
    cdef int across = min(column_of(grid, box.right) - column + 1, grid.columns)
    cdef int down = min(row_of(grid, box.bottom) - top + 1, grid.rows)
    if across < 1:  # only if another thread wrote a NaN meanwhile
        return 1
    cdef Py_ssize_t count = self.count, most = min(count + grid.count, limit) + 1
    if capped:
        most = count + min(2 * (across + down), 256)
    if <size_t>(most + 2) * sizeof(CandidatePair) > self.found.capacity:
        self.pairs = <CandidatePair*>self.found.reserve((most + 2) * sizeof(CandidatePair))
    column &= grid.columns - 1
    cdef int end = min(column + across, grid.columns), wrapped = column + across - end, row
    cdef const uint32_t* starts
    for row in range(top, top + down):
        starts = grid.starts + ((row & (grid.rows - 1)) << grid.shift)
        count = scan(
            grid, max(starts[column], after), starts[end], box, index, self.pairs, count, most
        )
        if wrapped and count < most:
            count = scan(
                grid, max(starts[0], after), starts[wrapped], box, index, self.pairs, count, most
            )
        if count >= most:
            break
    self.count = count
    return capped or count <= limit


cdef struct Search:
    # The boxes of one grid are looked up in another, or in their own.
    const Grid* query
    const Grid* target
    Py_ssize_t limit
    bint capped
    void** outputs


cdef int search_part(void* job, Py_ssize_t first, Py_ssize_t stop, int part) except -1 nogil:
    cdef Search search = (<Search*>job)[0]
    cdef const Entry* entries = search.query.entries
    cdef Grid target = search.target[0]
    cdef Py_ssize_t i
    for i in range(first, stop):
        if not look_up(
            <BroadPhase>search.outputs[part], &target, entries[i].box, entries[i].index,
            i + 1 if search.query == search.target else 0, search.limit, search.capped,
        ):
            break
    return 0


cdef int append_pairs(BroadPhase self, BroadPhase other) except -1 nogil:
    cdef size_t size = other.count * sizeof(CandidatePair)
    if size:
        self.pairs = <CandidatePair*>self.found.reserve(self.count * sizeof(CandidatePair) + size)
        memcpy(self.pairs + self.count, other.pairs, size)
        self.count += other.count
    return 0


cdef int search_all(BroadPhase self, Search* search) except -1 nogil:
    cdef int part, parts = min(self.threads, search.query.count // BOXES_PER_THREAD)
    cdef void* own = <void*>self
    search.outputs = self.outputs if parts > 1 else &own
    if parts < 2:
        return search_part(search, 0, search.query.count, 0)
    for part in range(1, parts):
        (<BroadPhase>self.outputs[part]).count = 0
    run_parts(parts, search_part, search, search.query.count)
    for part in range(1, parts):
        append_pairs(self, <BroadPhase>self.outputs[part])
    return 0


cdef double cell_for(const FloatAABB* queries, int count) noexcept nogil:
    # Cells much smaller than the query boxes would only add rows to read.
    cdef double cell = INFINITY
    cdef int i
    for i in range(count):
        cell = min(size_of(&queries[i]), cell)
    return cell * 0.75


cdef int look_up_all(
    BroadPhase self, const Grid* grids, int levels, const FloatAABB* boxes, int start, int stop,
    Py_ssize_t limit, bint capped,
) except -1 nogil:
    cdef Grid grid
    cdef int i, level
    for level in range(levels):
        grid = grids[level]
        for i in range(start, stop):
            if not look_up(self, &grid, boxes[i], i, 0, limit, capped):
                return 0
    return 1


@cython.final
cdef class BroadPhase:
    def __cinit__(self):
        self.found, self.entries, self.starts = Scratch(), Scratch(), Scratch()
        self.keys, self.order, self.sorted = Scratch(), Scratch(), Scratch()
        self.chunks, self.spare, self.kept = Scratch(), Scratch(), Scratch()

    cdef int find_pairs_within(
        self, const FloatAABB* boxes, int start, int stop, Py_ssize_t limit, bint capped
    ) except -1 nogil:
        if stop - start <= HANDFUL and are_apart(boxes + start, stop - start):
            return 1
        cdef Grid[LEVELS] grids
        cdef int levels = build_grids(self, boxes, start, stop, 0, grids), a, b
        cdef Search search
        search.limit, search.capped = limit, capped
        for a in range(levels):
            for b in range(a, levels):
                search.query, search.target = &grids[a], &grids[b]
                if grids[a].count > grids[b].count:
                    search.query, search.target = &grids[b], &grids[a]
                search_all(self, &search)
                if self.count > limit and not capped:
                    return 0
        return 1

    cdef int find_pairs_between(
        self, const FloatAABB* boxes, int start, int stop, int other_start, int other_stop,
        Py_ssize_t limit, bint capped,
    ) except -1 nogil:
        if start == stop or other_start == other_stop:
            return 1
        # Inserting a box is cheaper than looking one up, so the larger set goes in the grid.
        cdef bint swapped = stop - start > other_stop - other_start
        if swapped:
            start, stop, other_start, other_stop = other_start, other_stop, start, stop
        cdef Py_ssize_t pair, first = self.count
        cdef Grid[LEVELS] grids
        cdef int i, levels
        if stop - start > BRUTE_FORCE_LIMIT:
            levels = build_grids(
                self, boxes, other_start, other_stop, cell_for(boxes + start, stop - start), grids
            )
            if not look_up_all(self, grids, levels, boxes, start, stop, limit, capped):
                return 0
        else:
            for i in range(start, stop):
                if not brute_force(self, boxes, i, other_start, other_stop, limit) and not capped:
                    return 0
        if swapped:
            for pair in range(first, self.count):
                self.pairs[pair] = CandidatePair(self.pairs[pair].second, self.pairs[pair].first)
        return 1

    cdef int keep(
        self, const FloatAABB* boxes, int count, const FloatAABB* queries, int query_count
    ) except -1 nogil:
        cdef Grid* grids = <Grid*>self.kept.reserve(LEVELS * sizeof(Grid))
        cdef double cell = cell_for(queries, query_count)
        cdef int i
        for i in range(count):  # later queries may be smaller, so the boxes limit it too
            cell = min(2 * size_of(&boxes[i]), cell)
        self.kept_levels = 0
        if count:
            self.kept_levels = build_grids(self, boxes, 0, count, cell, grids)
        return 0

    cdef int find_pairs_with_kept(
        self, const FloatAABB* boxes, int count, Py_ssize_t limit
    ) except -1 nogil:
        return look_up_all(
            self, <const Grid*>self.kept.data, self.kept_levels, boxes, 0, count, limit, False
        )

    cdef int find_self_pairs(self, const FloatAABB* boxes, int count) except -1 nogil:
        self.count = 0
        if not self.find_pairs_within(boxes, 0, count, pair_budget(count), False):
            self.count = 0
            self.find_pairs_within(boxes, 0, count, 0, True)
        return 0

    cdef int find_cross_pairs(self, const FloatAABB* boxes, int count, int total) except -1 nogil:
        self.count = 0
        if not self.find_pairs_between(boxes, 0, count, count, total, pair_budget(total), False):
            self.count = 0
            self.find_pairs_between(boxes, 0, count, count, total, 0, True)
        return self.sort(total)

    cdef int sort(self, int boxes) except -1 nogil:
        if self.count < 2:
            return 0
        cdef uint32_t* starts = <uint32_t*>self.starts.reserve((<size_t>boxes + 1) * 4)
        cdef CandidatePair* spare
        cdef int side
        for side in range(1, -1, -1):
            if not is_sorted(self.pairs, self.count, side):
                spare = <CandidatePair*>self.spare.reserve(self.count * sizeof(CandidatePair))
                sort_by(self.pairs, spare, self.count, side, starts, boxes)
                self.pairs = spare
                with gil:
                    self.found, self.spare = self.spare, self.found
        return 0


cdef bint is_sorted(const CandidatePair* pairs, Py_ssize_t count, int side) noexcept nogil:
    cdef const uint32_t* keys = <const uint32_t*>pairs + side
    cdef Py_ssize_t i
    for i in range(1, count):
        if keys[2 * i] < keys[2 * i - 2]:
            return False
    return True


cdef void sort_by(
    const CandidatePair* source, CandidatePair* target, Py_ssize_t count, int side,
    uint32_t* starts, int boxes,
) noexcept nogil:
    cdef const uint32_t* keys = <const uint32_t*>source + side
    cdef uint32_t total = 0
    cdef Py_ssize_t i
    memset(starts, 0, <size_t>boxes * 4)
    for i in range(count):
        starts[keys[2 * i]] += 1
    for i in range(boxes):
        total, starts[i] = total + starts[i], total
    for i in range(count):
        target[starts[keys[2 * i]]] = source[i]
        starts[keys[2 * i]] += 1
