"""Queries, from checked arguments to the objects that a game gets.

Converting a value or making an object can run Python code, which can change the world. So each
query converts its arguments, then searches with no Python in between, and makes its results last.
"""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint32_t, uint64_t

from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.fans cimport cast_fan
from glengine._ext.collision.proxies cimport id_at
from glengine._ext.collision.search cimport (
    Found,
    Overlap,
    OverlapList,
    Scope,
    box_at,
    find_first,
    find_nearest,
    find_overlaps,
    point_at,
)
from glengine._ext.collision.spatial_index cimport SpatialIndex, TableIndex
from glengine._ext.collision.tile_grid cimport TILE_BITS, TileGrid
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.profiler cimport QUERIES, enter_phase
from glengine._ext.ecs.columns cimport ANGLE, POSITION, Column, copy_of, has_copies, reals
from glengine._ext.ecs.copy_rows cimport rows_by_copy
from glengine._ext.ecs.environment cimport ENTITY, WALL, Environment, EnvState
from glengine._ext.ecs.store cimport Handle, Slot, Store, check_thread, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.hilbert cimport hilbert_sort, spare_for
from glengine._ext.vec2 cimport Pair, new_vec2
from glengine._ext.world.records cimport RecordMaker

from glengine._lazy import np
from glengine._core.validation import whole_number
from glengine._ext.ecs.field import check_columns
from glengine.ecs.entity import EntityType
from glengine.world.collisions import Tile, Wall
from glengine.world.queries import Hit, Hits

cdef RecordMaker hit_maker = RecordMaker(Hit), tile_maker = RecordMaker(Tile)
cdef tuple walls = tuple(Wall)
FOUND = [
    ("id", "u8"), ("kind", "i8"), ("row", "i8"), ("distance", "f8"), ("point", "f8", 2),
    ("normal", "f8", 2),
]

cdef enum:
    MAX_SELECTIONS = 1024  # that are remembered


@cython.final
cdef class Selection:
    # What an `among` stands for.
    cdef list indexes
    cdef Block pointers  # to the same
    cdef bint tiles, walls


cdef Selection select(Queries self, among):
    cdef Selection selection = Selection()
    cdef uint64_t version = self.store.tables_version
    cdef dict tables = {}
    cdef Py_ssize_t i
    for cls in among if isinstance(among, tuple) else (among,):
        if isinstance(cls, EntityType):
            tables.update(dict.fromkeys(self.store.tables_of(cls)))
        elif cls is not Tile and cls is not Wall:
            raise TypeError(
                f"among takes subclasses of ge.Entity, ge.Tile and ge.Wall, not {cls!r}"
            )
        selection.tiles |= cls is Tile
        selection.walls |= cls is Wall
    selection.indexes = [self.index.of(<Table?>table) for table in tables]
    selection.pointers = Block(len(tables) * sizeof(void*))
    for i in range(len(tables)):
        (<void**>selection.pointers.data)[i] = <void*>selection.indexes[i]
    if self.tables_version != version or len(self.selections) == MAX_SELECTIONS:
        self.selections, self.tables_version = {}, version
    self.selections[among] = selection
    self.last_among, self.last_selection = among, selection
    return selection


cdef Selection known_selection(Queries self, among):
    if self.tables_version != self.store.tables_version:
        return None
    if among is self.last_among:  # which saves hashing a tuple
        return <Selection>self.last_selection
    try:
        selection = self.selections.get(among)
    except TypeError:  # it cannot be hashed, and `select` will say what is wrong with it
        return None
    self.last_among, self.last_selection = among, selection
    return <Selection>selection


cdef inline uint32_t copy_of_id(Store store, uint64_t identity) noexcept:
    if not is_live(store, identity):
        return 0
    cdef Slot place = store.slots[<uint32_t>identity]
    return copy_of((<Table>store.tables[place.table]).columns, place.row)


cdef Selection prepare(
    Queries self, among, Filter options, Scope* scope, EnvState* env, bint has_askers=False
):
    # The scope holds until Python code next runs, and while the result is kept. With `has_askers`,
    # the caller sets the entity that each search is for.
    cdef Store store = self.store
    cdef Selection selection = None
    cdef uint64_t version = 0
    cdef TableIndex index
    cdef int i
    if isinstance(among, list):
        among = tuple(among)
    while selection is None or version != store.tables_version:
        check_thread(store)
        version = store.tables_version
        selection = known_selection(self, among)
        if selection is None:
            selection = select(self, among)
        if store.changes.lent or store.changes.viewed_at > store.checked_at:
            check_columns(store)
        if selection.tiles:
            self.environment.place_tiles()
    check_thread(store)
    self.environment.load(env)
    scope[0] = Scope(
        <void**>selection.pointers.data, len(selection.indexes), env,
        env.layer_count * (selection.tiles and options.mask & TILE_BITS != 0),
        selection.walls and env.bounded, options.sensors, options.mask, options.ignored,
        False, 0,
    )
    version = store.changes.poll()
    for i in range(scope.count):
        index = <TableIndex>scope.indexes[i]
        if (has_askers or options.ignored) and has_copies(index.table.columns):
            rows_by_copy(store, index.table)
            scope.by_copy, scope.copy = True, copy_of_id(store, options.ignored)
        else:
            index.update(version)
    return selection


cdef object thing_of(Queries self, int kind, uint64_t identity, tuple layers, tuple grids):
    # For what was found just now, among those layers.
    if kind == ENTITY:
        return self.store.entity(identity)
    if kind == WALL:
        return walls[identity]
    cdef uint32_t columns = (<TileGrid>grids[identity >> 32]).tiles.columns
    cdef uint32_t cell = <uint32_t>identity
    return tile_maker.make_pair(layers[identity >> 32], (cell % columns, cell // columns))


cdef object hit_of(Queries self, const Found* found):
    if found.kind < 0:
        return None
    target = thing_of(
        self, found.kind, found.id, self.environment.solid_layers, self.environment.grids
    )
    if target is None:
        return None
    return hit_maker.make(
        target, new_vec2(found.x, found.y), new_vec2(found.normal_x, found.normal_y), found.distance
    )


@cython.final
cdef class Batch:
    # Many searches in one call, which run without the GIL while it holds the store.
    cdef Store store
    cdef Selection selection
    cdef Block starts  # the row at which each table of the scope begins
    cdef Block columns  # of each of the store's tables, if the scope goes by copy
    cdef list pinned
    cdef tuple layers
    cdef Scope scope
    cdef EnvState env
    cdef bint held
    cdef int phase

    cdef int begin(self, Queries queries, among, Filter options, bint has_askers) except -1:
        cdef int64_t total = 0
        cdef TableIndex index
        cdef int i
        self.store, self.phase = queries.store, enter_phase(QUERIES)
        self.held = queries.store.hold()
        self.selection = prepare(queries, among, options, &self.scope, &self.env, has_askers)
        self.starts = Block(self.scope.count * sizeof(int64_t))
        for i in range(self.scope.count):
            index = <TableIndex>self.scope.indexes[i]
            self.store.compact(index.table)
            (<int64_t*>self.starts.data)[i], total = total, total + index.table.count
        if self.scope.by_copy:
            self.columns = Block(len(self.store.tables) * sizeof(void*))
            for i in range(len(self.store.tables)):
                (<Column**>self.columns.data)[i] = (<Table>self.store.tables[i]).columns
        self.pinned = queries.environment.pin(&self.env)
        self.layers = queries.environment.solid_layers
        return 0

    cdef int end(self) except -1:
        self.store.release(self.held)
        return enter_phase(self.phase)

    cdef inline void ask_for(self, uint64_t identity) noexcept nogil:
        # The next searches ignore that entity, and see what its copy sees.
        cdef Slot place
        self.scope.ignored, self.scope.copy = identity, 0
        if self.scope.by_copy and is_live(self.store, identity):
            place = self.store.slots[<uint32_t>identity]
            self.scope.copy = copy_of((<Column**>self.columns.data)[place.table], place.row)

    cdef inline int64_t row_of(self, int64_t order) noexcept nogil:
        return -1 if order < 0 else (<int64_t*>self.starts.data)[order >> 32] + <uint32_t>order

    cdef object hits(self, Block found):
        records = np.frombuffer(found, FOUND)
        records.setflags(write=False)
        return Hits(self.store, self.layers, records)


cdef Block in_spatial_order(const Pair* points, Py_ssize_t count):
    # It begins with their indices. A search is quicker after one nearby.
    if count >> 30:
        raise ValueError(f"one call takes fewer than {1 << 30:,} points, not {count:,}")
    cdef Block memory = Block(12 * count + spare_for(count))
    cdef uint32_t* order = <uint32_t*>memory.data
    cdef float* pairs = <float*>(order + count)
    cdef Py_ssize_t i
    for i in range(count):
        order[i], pairs[2 * i], pairs[2 * i + 1] = i, points[i].x, points[i].y
    hilbert_sort(pairs, order, count, pairs + 2 * count)
    return memory


cdef inline double beyond(const Found* other, Pair point) noexcept nogil:
    # A little more than the distance to what another search found. The nearest is no further.
    cdef double x = other.x - point.x, y = other.y - point.y
    return sqrt(x * x + y * y) * 1.001 + 0.001 + 1e-9 * (fabs(point.x) + fabs(point.y))


cdef Borrowed ids_for(own_ids, Py_ssize_t count):
    cdef Borrowed ids = Borrowed(b"" if own_ids is None else own_ids, 8)
    if own_ids is not None and ids.count != count:
        raise ValueError("the group changed while it was being read")
    return ids


@cython.final
cdef class Queries:
    def __cinit__(
        self, Store store not None, Environment environment not None, SpatialIndex index not None
    ):
        self.store, self.environment, self.index, self.selections = store, environment, index, {}

    cdef Filter filter(self, mask, ignore, sensors) except *:
        cdef Filter options = Filter(-1, 0, sensors)
        cdef Handle handle
        if ignore is not None:
            if not isinstance(ignore, Handle):
                raise TypeError(f"ignore must be an entity or None, not {ignore!r}")
            handle = <Handle>ignore
            if handle.store is self.store:
                options.ignored = <uint64_t>handle.generation << 32 | handle.slot
        if type(mask) is int and -0x40000000 < mask < 0x40000000:
            options.mask = mask
        else:
            options.mask = whole_number(mask, "mask", INT64_MIN, INT64_MAX)
        return options

    cdef list overlaps(self, Collider shape, among, Filter options):
        cdef OverlapList found = OverlapList() if self.spare is None else self.spare
        cdef int phase = enter_phase(QUERIES)
        cdef const Overlap* each
        cdef list things = []
        cdef Py_ssize_t i
        cdef EnvState env
        cdef Scope scope
        self.spare, found.count = None, 0
        selection = prepare(self, among, options, &scope, &env)
        find_overlaps(&scope, shape, found)
        cdef tuple layers = self.environment.solid_layers, grids = self.environment.grids
        for i in range(found.count):
            each = &found.items[i]
            thing = thing_of(self, each.kind, each.id, layers, grids)
            if thing is not None:
                things.append(thing)
        self.spare = found
        enter_phase(phase)
        del selection
        return things

    cdef object nearest(self, Pair point, double within, among, Filter options):
        cdef int phase = enter_phase(QUERIES)
        cdef EnvState env
        cdef Scope scope
        cdef Found found
        selection = prepare(self, among, options, &scope, &env)
        find_nearest(&scope, point.x, point.y, within, &found)
        enter_phase(phase)
        hit = hit_of(self, &found)
        del selection
        return hit

    cdef object cast(self, Collider shape, Pair end, among, Filter options):
        cdef int phase = enter_phase(QUERIES)
        cdef EnvState env
        cdef Scope scope
        cdef Found found
        selection = prepare(self, among, options, &scope, &env)
        find_first(&scope, shape, end.x - shape.x, end.y - shape.y, &found)
        enter_phase(phase)
        hit = hit_of(self, &found)
        del selection
        return hit

    cdef object nearest_many(self, points, own_ids, double within, among, Filter options):
        cdef Borrowed places = Borrowed(points, sizeof(Pair)), ids = ids_for(own_ids, places.count)
        cdef Block memory = Block(places.count * sizeof(Found))
        cdef const Pair* at = <const Pair*>places.data
        cdef Found* found = <Found*>memory.data
        cdef Block order = in_spatial_order(at, places.count)
        cdef const Found* last = NULL
        cdef Batch batch = Batch()
        cdef Py_ssize_t i, turn
        cdef double limit
        try:
            batch.begin(self, among, options, ids.count > 0)
            with nogil:
                for turn in range(places.count):
                    i, limit = (<const uint32_t*>order.data)[turn], within
                    if ids.count:
                        batch.ask_for((<const uint64_t*>ids.data)[i])
                    if last != NULL and last.kind == ENTITY and last.id != batch.scope.ignored:
                        limit = min(beyond(last, at[i]), within)
                    find_nearest(&batch.scope, at[i].x, at[i].y, limit, &found[i])
                    last = NULL if batch.scope.by_copy else &found[i]
                    found[i].order = batch.row_of(found[i].order)
                    if found[i].kind < 0:
                        found[i].distance = INFINITY
        finally:
            batch.end()
        return batch.hits(memory)

    cdef object cast_many(self, starts, ends, own_ids, among, Filter options):
        cdef Borrowed first = Borrowed(starts, sizeof(Pair)), last = Borrowed(ends, sizeof(Pair))
        cdef Py_ssize_t i, count = min(first.count, last.count)
        cdef Borrowed ids = ids_for(own_ids, count)
        cdef Block memory = Block(count * sizeof(Found))
        cdef const Pair* a = <const Pair*>first.data
        cdef const Pair* b = <const Pair*>last.data
        cdef Found* found = <Found*>memory.data
        cdef Batch batch = Batch()
        try:
            batch.begin(self, among, options, ids.count > 0)
            with nogil:
                for i in range(count):
                    if ids.count:
                        batch.ask_for((<const uint64_t*>ids.data)[i])
                    find_first(
                        &batch.scope, point_at(a[i].x, a[i].y), b[i].x - a[i].x, b[i].y - a[i].y,
                        &found[i],
                    )
                    found[i].order = batch.row_of(found[i].order)
        finally:
            batch.end()
        return batch.hits(memory)

    cdef object cast_fans(self, cls, rays, among, Filter options):
        cdef Borrowed fan = Borrowed(rays, sizeof(Pair))
        cdef Py_ssize_t row, count = 0
        cdef Batch batch = Batch()
        cdef double* distances
        cdef Block memory
        cdef Table table
        tables = self.store.tables_of(cls)
        try:
            batch.begin(self, among, options, True)
            for table in tables:
                self.store.compact(table)
                count += table.count
            memory = Block(count * fan.count * sizeof(double))
            distances = <double*>memory.data
            for table in tables:
                with nogil:
                    for row in range(table.count):
                        batch.ask_for(id_at(batch.store, table.columns, row))
                        cast_fan(
                            &batch.scope, (<Pair*>reals(&table.columns[POSITION], row))[0],
                            reals(&table.columns[ANGLE], row)[0], <const Pair*>fan.data, fan.count,
                            distances,
                        )
                        distances += fan.count
        finally:
            batch.end()
        return np.ndarray((count, fan.count), float, memory)

    cdef tuple overlaps_many(self, const Collider* shape, places, own_ids, among, Filter options):
        cdef Borrowed given = Borrowed(places, 32 if shape == NULL else 16)
        cdef Borrowed ids = ids_for(own_ids, given.count)
        cdef const double* numbers = <const double*>given.data
        cdef OverlapList found = OverlapList()
        cdef Py_ssize_t i, each, first
        cdef Batch batch = Batch()
        cdef Collider placed
        try:
            batch.begin(self, among, options, ids.count > 0)
            if batch.selection.tiles or batch.selection.walls:
                raise TypeError("among takes only entity classes here, since the results are rows")
            with nogil:
                for i in range(given.count):
                    if shape == NULL:
                        placed = box_at(
                            numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2],
                            numbers[4 * i + 3],
                        )
                    else:
                        placed = shape[0]
                        placed.x, placed.y = numbers[2 * i], numbers[2 * i + 1]
                    if ids.count:
                        batch.ask_for((<const uint64_t*>ids.data)[i])
                    first = found.count
                    find_overlaps(&batch.scope, placed, found)
                    for each in range(first, found.count):
                        found.items[each].id = i
        finally:
            batch.end()
        cdef Block memory = Block(2 * found.count * sizeof(int64_t))
        cdef int64_t* out = <int64_t*>memory.data
        for i in range(found.count):
            out[i], out[found.count + i] = found.items[i].id, batch.row_of(found.items[i].order)
        return tuple(np.frombuffer(memory, np.int64).reshape(2, found.count))
