"""Tweens of columns. Each number that is tweened is a track, and a tick is one pass over them."""

cimport cython
from libc.math cimport floor
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from glengine._ext.easing cimport eased, easing_of
from glengine._ext.memory cimport Borrowed, Scratch
from glengine._ext.rng cimport mix, mix_real
from glengine._ext.store cimport Slot, Store, check_thread, is_live
from glengine._ext.table cimport CODE, INTEGER, Column, Layout, Table, cell

cdef double NEARLY = 1e-9  # seconds, so that rounding never adds a tick


cdef struct Timing:
    double start, seconds, times
    int easing
    bint yoyo


cdef struct Run:
    # Tracks that go together: one field of the entities of one class, in one step of a tween.
    Timing timing
    Column* column
    uint64_t serial
    uint32_t count  # of its tracks, which follow those of the run before
    uint8_t kind
    bint cancelled


cdef struct Track:
    uint64_t id
    double start, end
    uint8_t part  # which of the cell's numbers


cdef inline double progress(const Timing* timing, double now, bint* over) noexcept nogil:
    cdef double gone = now - timing.start
    cdef double plays, t
    over[0] = gone + NEARLY >= timing.seconds * timing.times
    t = timing.times if over[0] else gone / timing.seconds
    if t > 1:
        plays = t - 1 if over[0] else floor(t)
        t -= plays
        if timing.yoyo and plays != 2 * floor(plays / 2):
            t = 1 - t
    return eased(timing.easing, t)


cdef inline double read_part(const Column* column, Py_ssize_t row, int part) noexcept nogil:
    if column.kind == CODE:  # a colour
        return (<uint8_t*>cell(column, row))[part]
    if column.kind == INTEGER:
        return (<int64_t*>cell(column, row))[0]
    return (<double*>cell(column, row))[part]


cdef inline Py_ssize_t play(
    const Run* run, const Track* tracks, const Slot* slots, double t
) noexcept nogil:
    # Returns how many of its entities are alive.
    cdef char* data = run.column.data
    cdef Py_ssize_t i, alive = 0, step = run.column.step
    cdef double value, low = run.column.low, high = run.column.high
    cdef const Track* track
    cdef Slot slot
    for i in range(run.count):
        track = &tracks[i]
        slot = slots[<uint32_t>track.id]
        if slot.generation != track.id >> 32:
            continue
        alive += 1
        value = track.end if t == 1 else track.start + (track.end - track.start) * t
        if run.kind < INTEGER:
            value = value if value > low else low
            (<double*>(data + slot.row * step))[track.part] = value if value < high else high
        elif run.kind == CODE:
            (<uint8_t*>(data + slot.row * step))[track.part] = <int>(min(max(value, 0), 255) + 0.5)
        else:
            (<int64_t*>(data + slot.row * step))[0] = <int64_t>floor(min(max(value, -9e18), 9e18) + 0.5)
    return alive


@cython.final
cdef class Tracks:
    """Later tracks are written later, so the newest tween of a field wins."""

    cdef Store store
    cdef Scratch run_memory, track_memory
    cdef Run* runs
    cdef Track* tracks
    cdef Py_ssize_t run_count, count
    cdef Py_ssize_t played_runs, played  # how many of each `catch_up` need not look at

    def __cinit__(self, Store store not None):
        self.store, self.run_memory, self.track_memory = store, Scratch(), Scratch()

    def __len__(self):
        return self.count

    def add(self, uint64_t serial, tuple timing not None, ids, str name not None, tuple parts, ends):
        """Start tweening a field of the entities in `ids`, from the values that they have now.

        `timing` is (start, seconds, times, easing, yoyo). `ends` holds float64s for the `parts` of
        a cell: a row for each entity, or one for all. Serials must not fall.
        """
        cdef Timing pace = Timing(timing[0], timing[1], timing[2], easing_of(timing[3]), timing[4])
        cdef Borrowed who = Borrowed(ids, 8), goals = Borrowed(ends, 8 * len(parts))
        cdef const double* goal = <const double*>goals.data
        cdef int j, width = len(parts), first = parts[0]
        cdef Py_ssize_t i, table = -1
        cdef uint64_t identity
        cdef Column* column = NULL
        cdef Slot slot
        if goals.count not in (1, who.count):
            raise ValueError(f"{name}: {goals.count} values for {who.count} entities")
        check_thread(self.store)
        self.tracks = <Track*>self.track_memory.reserve((self.count + who.count * width) * sizeof(Track))
        for i in range(who.count):
            identity = (<const uint64_t*>who.data)[i]
            if not is_live(self.store, identity):
                continue
            slot = self.store.slots[<uint32_t>identity]
            if slot.table != table:
                table, column = slot.table, find_column(self.store.tables[slot.table], name, first + width)
                self.runs = <Run*>self.run_memory.reserve((self.run_count + 1) * sizeof(Run))
                self.runs[self.run_count] = Run(pace, column, serial, 0, column.kind, False)
                self.run_count += 1
            for j in range(width):
                self.tracks[self.count] = Track(
                    identity, read_part(column, slot.row, first + j),
                    goal[(i if goals.count > 1 else 0) * width + j], first + j,
                )
                self.count += 1
            self.runs[self.run_count - 1].count += width

    def cancel(self, uint64_t serial):
        cdef Py_ssize_t low = 0, high = self.run_count
        check_thread(self.store)
        while low < high:
            if self.runs[(low + high) // 2].serial < serial:
                low = (low + high) // 2 + 1
            else:
                high = (low + high) // 2
        while low < self.run_count and self.runs[low].serial == serial:
            self.runs[low].cancelled = True
            low += 1

    def step(self, double now):
        """Write every track's value at that time, and drop those that are over."""
        self.played_runs = self.played = 0
        self.catch_up(now)

    cpdef catch_up(self, double now):
        """The same, for those that were added since."""
        cdef Py_ssize_t i, j, count, read = self.played, written = read, kept = self.played_runs
        cdef const Slot* slots = self.store.slots
        cdef bint over = False
        cdef Run* run
        check_thread(self.store)
        for i in range(self.played_runs, self.run_count):
            run = &self.runs[i]
            count = run.count
            if not run.cancelled and play(
                run, self.tracks + read, slots, progress(&run.timing, now, &over)
            ) and not over:
                if kept != i:
                    self.runs[kept] = run[0]
                    for j in range(count):
                        self.tracks[written + j] = self.tracks[read + j]
                kept, written = kept + 1, written + count
            read += count
        self.run_count = self.played_runs = kept
        self.count = self.played = written

    def digest(self):
        cdef uint64_t total = 0
        cdef const Track* track = self.tracks
        cdef const Run* run
        cdef Py_ssize_t i
        check_thread(self.store)
        for i in range(self.run_count):
            run = &self.runs[i]
            total = mix(total, run.timing.easing * 4 + run.timing.yoyo * 2 + run.cancelled)
            total = mix_real(mix_real(total, run.timing.start), run.timing.seconds)
            total = mix_real(total, run.timing.times)
            for _ in range(run.count):
                total = mix_real(mix_real(mix(total + track.part, track.id), track.start), track.end)
                track += 1
        return total


cdef Column* find_column(Table table, str name, int parts) except NULL:
    cdef Layout layout
    cdef Column* column
    for layout in table.layouts:
        column = &table.columns[layout.index]
        if layout.name == name and parts <= (4 if name == "color" else column.size // 8):
            table.spread(layout.index)
            return column
    raise TypeError(f"{table.entity_class.__name__} has no field {name!r} that can be tweened")


def fraction(tuple timing not None, double now):
    """How far a tween with that timing has come, and whether it is over."""
    cdef Timing pace = Timing(timing[0], timing[1], timing[2], easing_of(timing[3]), timing[4])
    cdef bint over = False
    cdef double t = progress(&pace, now, &over)
    return t, over
