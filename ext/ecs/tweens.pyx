"""Tweens of columns. Each number that is tweened is a track, and a tick is one pass over them."""

cimport cython
from libc.math cimport fabs, floor
from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memmove

from glengine._ext.core.easing cimport BOUNCE, eased, easing_of
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.columns cimport (
    INTEGER,
    OBJECTS,
    RGBA,
    TRANSIENT,
    Column,
    Layout,
    cell,
    holds_doubles,
    mark_cell_changed,
    mark_changed,
)
from glengine._ext.ecs.store cimport Slot, Store, check_thread, is_live
from glengine._ext.ecs.store_loader cimport StoreLoader
from glengine._ext.ecs.table cimport Table

cdef double TIME_EPSILON = 1e-9  # seconds, so that rounding never adds a tick


cdef struct TrackGroup:
    # Tracks that go together: one field of the entities of one class, in one step of a tween.
    double start, seconds, times
    Column* column  # NULL once it is cancelled
    uint64_t serial
    uint32_t count  # of its tracks, which follow those of the group before
    uint8_t easing, yoyo
    uint8_t first, width  # which of a cell's numbers each entity has a track for


cdef struct Track:
    uint64_t id
    double start, end


cdef packed struct StoredGroup:
    # A group in a snapshot.
    double start, seconds, times
    uint64_t serial
    uint32_t field, count
    uint8_t easing, yoyo, first, width


cdef TrackGroup group_with_timing(tuple timing) except *:
    start, seconds, times, easing, yoyo = timing
    return TrackGroup(start, seconds, times, NULL, 0, 0, easing_of(easing), yoyo, 0, 0)


cdef inline double progress(const TrackGroup* group, double now, bint* over) noexcept nogil:
    cdef double plays, elapsed = now - group.start
    over[0] = elapsed + TIME_EPSILON >= group.seconds * group.times
    cdef double t = group.times if over[0] else elapsed / group.seconds
    if t > 1:
        plays = t - 1 if over[0] else floor(t)
        t -= plays
        if group.yoyo and plays != 2 * floor(plays / 2):
            t = 1 - t
    return eased(group.easing, t)


cdef inline double read_component(
    const Column* column, Py_ssize_t row, int component
) noexcept nogil:
    if column.kind == RGBA:
        return (<uint8_t*>cell(column, row))[component]
    if column.kind == INTEGER:
        return (<int64_t*>cell(column, row))[0]
    return (<double*>cell(column, row))[component]


cdef inline bint write_component(
    const Column* column, int component, const Track* track, const Slot* slots, double t
) noexcept nogil:
    # False if its entity is gone.
    cdef const Slot* slot = &slots[<uint32_t>track.id]
    if slot.generation != track.id >> 32:
        return False
    cdef char* to = cell(column, slot.row)
    cdef double value = track.end if t == 1 else track.start + (track.end - track.start) * t
    if holds_doubles(column):
        value = value if value > column.low else column.low
        (<double*>to)[component] = value if value < column.high else column.high
    elif column.kind == RGBA:
        (<uint8_t*>to)[component] = <int>(min(max(value, 0), 255) + 0.5)
    else:
        (<int64_t*>to)[0] = <int64_t>floor(min(max(value, -9e18), 9e18) + 0.5)
    return True


cdef bint play_many(
    const TrackGroup* group, const Track* tracks, const Slot* slots, double t
) noexcept nogil:
    cdef Column column = group.column[0]  # a copy, which the compiler can keep in registers
    cdef int component = group.first, first = group.first, end = group.first + group.width
    cdef bint alive = False
    cdef uint32_t i
    for i in range(group.count):
        alive |= write_component(&column, component, &tracks[i], slots, t)
        component = component + 1 if component + 1 < end else first
    return alive


cdef inline bint play(
    const TrackGroup* group, const Track* tracks, const Slot* slots, double now, uint64_t version
) noexcept nogil:
    # Returns whether it goes on. `version` is the change tracker's current one.
    if group.column == NULL:
        return False
    cdef bint over = False
    cdef double t = progress(group, now, &over)
    if group.column.rewritten_at != version:
        if group.count == group.width:
            mark_cell_changed(group.column, <uint32_t>tracks.id)
        else:
            mark_changed(group.column)
    if group.count == 1:
        return write_component(group.column, group.first, tracks, slots, t) and not over
    return play_many(group, tracks, slots, t) and not over


@cython.final
cdef class Tracks:
    """Later tracks are written later, so the newest tween of a field wins."""

    cdef Store store
    cdef Scratch group_memory, track_memory
    cdef TrackGroup* groups
    cdef Track* tracks
    cdef Py_ssize_t group_count, count
    cdef Py_ssize_t played_groups, played  # how many of each `catch_up` need not look at

    def __cinit__(self, Store store not None):
        self.store, self.group_memory, self.track_memory = store, Scratch(), Scratch()

    def __len__(self):
        return self.count

    def add(
        self, uint64_t serial, tuple timing not None, ids, str name not None, tuple parts, ends
    ):
        """Tween a field of the entities in `ids`, from the values that they have now.

        `timing` is (start, seconds, times, easing, yoyo). `ends` holds float64s for `parts` of a
        cell: a row for each entity, or one for all. Serials must not fall.
        """
        if not parts:
            raise ValueError(f"{name}: a tween needs a part of the field to change")
        cdef TrackGroup group = group_with_timing(timing)
        cdef Borrowed entity_ids = Borrowed(ids, 8), goals = Borrowed(ends, 8 * len(parts))
        cdef const double* goal = <const double*>goals.data
        cdef int j, width = len(parts), first = parts[0]
        cdef Py_ssize_t i, table = -1
        cdef uint64_t identity
        cdef Slot slot
        if goals.count not in (1, entity_ids.count):
            raise ValueError(f"{name}: {goals.count} values for {entity_ids.count} entities")
        check_thread(self.store)
        group.serial, group.first, group.width = serial, first, width
        self.tracks = <Track*>self.track_memory.reserve(
            (self.count + entity_ids.count * width) * sizeof(Track)
        )
        for i in range(entity_ids.count):
            identity = (<const uint64_t*>entity_ids.data)[i]
            if not is_live(self.store, identity):
                continue
            slot = self.store.slots[<uint32_t>identity]
            if slot.table != table:
                table = slot.table
                group.column = find_column(self.store.tables[table], name, first, width)
                self.groups = <TrackGroup*>self.group_memory.reserve(
                    (self.group_count + 1) * sizeof(TrackGroup)
                )
                self.groups[self.group_count] = group
                self.group_count += 1
            for j in range(width):
                self.tracks[self.count] = Track(
                    identity, read_component(group.column, slot.row, first + j),
                    goal[(i if goals.count > 1 else 0) * width + j],
                )
                self.count += 1
            self.groups[self.group_count - 1].count += width

    def cancel(self, uint64_t serial):
        cdef Py_ssize_t low = 0, high = self.group_count
        check_thread(self.store)
        while low < high:
            if self.groups[(low + high) // 2].serial < serial:
                low = (low + high) // 2 + 1
            else:
                high = (low + high) // 2
        while low < self.group_count and self.groups[low].serial == serial:
            self.groups[low].column = NULL
            low += 1

    def step(self, double now):
        """Write every track's value at that time, and drop those that are over."""
        self.played_groups = self.played = 0
        self.catch_up(now)

    cpdef catch_up(self, double now):
        """The same, for those that were added since."""
        cdef Py_ssize_t i, count, read = self.played, written = read, kept = self.played_groups
        cdef const Slot* slots = self.store.slots
        cdef uint64_t version = self.store.changes.clock
        cdef Track* tracks = self.tracks
        cdef TrackGroup* groups = self.groups
        check_thread(self.store)
        for i in range(self.played_groups, self.group_count):
            count = groups[i].count
            if play(&groups[i], tracks + read, slots, now, version):
                if kept != i:
                    groups[kept] = groups[i]
                    memmove(tracks + written, tracks + read, count * sizeof(Track))
                kept, written = kept + 1, written + count
            read += count
        self.group_count = self.played_groups = kept
        self.count = self.played = written

    def dump(self):
        """The bytes of its groups and of their tracks, and the (table, field) that groups name."""
        cdef bytearray groups = bytearray(), tracks = bytearray()
        cdef const Track* track = self.tracks
        cdef const TrackGroup* group
        cdef dict places = {}
        cdef Py_ssize_t i
        cdef StoredGroup kept
        check_thread(self.store)
        for i in range(self.group_count):
            group = &self.groups[i]
            if group.column != NULL:
                kept = StoredGroup(
                    group.start, group.seconds, group.times, group.serial,
                    places.setdefault(<size_t>group.column, len(places)), group.count, group.easing,
                    group.yoyo, group.first, group.width,
                )
                groups += (<char*>&kept)[:sizeof(StoredGroup)]
                tracks += (<const char*>track)[:group.count * sizeof(Track)]
            track += group.count
        return bytes(groups), bytes(tracks), [name_column(self.store, place) for place in places]

    def load(self, StoreLoader loader not None, group_data, track_data, list fields not None):
        """Fill new tracks from a dump, for the tables of a loader. Raises ValueError.

        A field's name is None if its class no longer has it.
        """
        cdef Borrowed groups = Borrowed(group_data, sizeof(StoredGroup))
        cdef Borrowed tracks = Borrowed(track_data, sizeof(Track))
        cdef Py_ssize_t i, j, done = 0
        cdef uint64_t serial = 0
        cdef uint32_t table
        cdef StoredGroup group
        cdef Column* column
        self.group_count = self.count = self.played_groups = self.played = 0
        self.groups = <TrackGroup*>self.group_memory.reserve(groups.count * sizeof(TrackGroup))
        self.tracks = <Track*>self.track_memory.reserve(tracks.count * sizeof(Track))
        memcpy(self.tracks, tracks.data, tracks.count * sizeof(Track))
        for i in range(groups.count):
            memcpy(&group, groups.data + i * sizeof(StoredGroup), sizeof(StoredGroup))
            if not (
                group.field < len(fields) and group.serial >= serial and group.yoyo < 2
                and 0 < group.count <= tracks.count - done and group.easing < 4 * (BOUNCE + 1)
                and 0 <= group.start < 1e18 and 0 <= group.seconds < 1e18 and group.times >= 1
                and (group.seconds > 1e-300 or group.times == 1)
            ):
                raise ValueError(f"tween {i} is impossible")
            table, name = fields[group.field]
            if table >= len(loader.tables):
                raise ValueError(f"tween {i} is of a class that is not there")
            column = NULL  # as if it were cancelled
            if name is not None:
                column = find_column(loader.tables[table], name, group.first, group.width)
            self.groups[i] = TrackGroup(
                group.start, group.seconds, group.times, column, group.serial,
                group.count, group.easing, group.yoyo, group.first, group.width,
            )
            for j in range(done, done + group.count):
                if not loader.is_or_was(self.tracks[j].id, table) or not (
                    fabs(self.tracks[j].end - self.tracks[j].start) < 1e308
                ):
                    raise ValueError(f"tween {i} has an impossible entity or value")
            done, serial = done + group.count, group.serial
        self.group_count, self.count = groups.count, done

    def digest(self):
        cdef uint64_t total = 0
        cdef const Track* track = self.tracks
        cdef const TrackGroup* group
        cdef Py_ssize_t i
        check_thread(self.store)
        for i in range(self.group_count):
            group = &self.groups[i]
            if group.column == NULL:
                track += group.count
                continue
            total += group.easing << 8 | group.first << 2 | group.yoyo << 1
            total = mix_real(mix_real(total, group.start), group.seconds)
            total = mix_real(total, group.times)
            for _ in range(group.count):
                total = mix_real(mix_real(mix(total, track.id), track.start), track.end)
                track += 1
        return total


cdef tuple name_column(Store store, size_t address):
    cdef Table table
    for table in store.tables:
        if <size_t>table.columns <= address < <size_t>(table.columns + table.width):
            return table.number, table.layouts[<Column*>address - table.columns].name


cdef Column* find_column(Table table, str name, int first, int width) except NULL:
    cdef Layout layout
    cdef Column* column
    for layout in table.layouts:
        column = &table.columns[layout.index]
        if (
            layout.name == name and first >= 0 and not column.flags & (OBJECTS | TRANSIENT)
            and 0 < width <= (4 if column.kind == RGBA else column.size // 8) - first
        ):
            table.spread(layout.index)
            return column
    raise TypeError(f"{table.entity_class.__name__} has no field {name!r} that can be tweened")


def fraction(tuple timing not None, double now):
    """How far a tween with that timing has come, and whether it is over."""
    cdef TrackGroup group = group_with_timing(timing)
    cdef bint over = False
    cdef double t = progress(&group, now, &over)
    return t, over
