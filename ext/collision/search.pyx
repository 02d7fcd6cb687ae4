"""What is at a place, what is nearest to it, and what a ray or a shape would hit.

The trees only say which shapes to test. A tie goes to the entity that comes first in its group, so
no result depends on the state of a tree.
"""

cimport cython
from libc.math cimport INFINITY, nextafter
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport qsort

from glengine._ext.collision.broad_phase cimport FloatAABB, box_of
from glengine._ext.collision.bvh cimport (
    BvhCursor,
    BvhRay,
    next_along,
    next_overlapping,
    next_within,
    ray_of,
    start_walk,
)
from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    Touch,
    collide,
    collide_with_convex,
    next_part,
    parts_near,
    solid_skin,
    world_aabb,
)
from glengine._ext.collision.pairs cimport max_pairs, raise_too_many_pairs
from glengine._ext.collision.seams cimport wall_convex
from glengine._ext.collision.spatial_index cimport TableIndex, end_search, row_at
from glengine._ext.collision.sweep cimport cast_shape
from glengine._ext.collision.tile_grid cimport TileIterator, next_tile, tile_part, tiles_along
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.copy_rows cimport CopyRows, Run, run_seen_by
from glengine._ext.ecs.environment cimport ENTITY, TILE, WALL, EnvState, depth_in_wall, tile_id
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    aabbs_overlap,
    inflated,
    point_distance,
    swept,
)

cdef int64_t AFTER_ENTITIES = <int64_t>1 << 62


cdef inline void set_found(
    Found* found, int kind, uint64_t identity, const DistanceResult* gap
) noexcept nogil:
    found[0] = Found(
        identity, kind, -1, max(gap.distance, 0), gap.x, gap.y,
        gap.normal_x + 0.0, gap.normal_y + 0.0,
    )


cdef struct CopyWalk:
    # Through the rows that the scope's copy can meet.
    Run run
    int part, at


cdef inline uint64_t load_next(
    const Scope* scope, TableIndex index, CopyWalk* walk, Py_ssize_t* row, Collider* shape
) noexcept nogil:
    # As `load_row`, for the next that is not left out.
    cdef uint64_t identity = 0
    while not identity:
        if walk.at < walk.run.count:
            row[0] = index.store.slots[walk.run.slots[walk.at]].row
            identity, walk.at = load_row(scope, index, row[0], shape), walk.at + 1
        elif walk.part == 2:
            break
        else:
            walk.run = run_seen_by(<CopyRows>index.table.copy_rows, scope.copy, walk.part)
            walk.part, walk.at = walk.part + 1, 0
    return identity


cdef inline CopyWalk start_copy_walk() noexcept nogil:
    return CopyWalk(Run(NULL, 0), 0, 0)


@cython.final
cdef class OverlapList:
    def __cinit__(self):
        self.memory = Scratch()


cdef inline int append(OverlapList out, uint64_t identity, int64_t order, int kind) except -1 nogil:
    if <size_t>(out.count + 1) * sizeof(Overlap) > out.memory.capacity:
        out.items = <Overlap*>out.memory.reserve((out.count + 1) * sizeof(Overlap))
    if out.count == max_pairs():
        raise_too_many_pairs()
    out.items[out.count] = Overlap(identity, order, kind)
    out.count += 1
    return 0


cdef int compare_orders(const void* first, const void* second) noexcept nogil:
    return 1 if (<const Overlap*>first).order > (<const Overlap*>second).order else -1


cdef void put_in_order(Overlap* items, Py_ssize_t count) noexcept nogil:
    # An insertion sort, for as long as that is the quicker.
    cdef Py_ssize_t i, place, moves = 0
    cdef Overlap item
    for i in range(1, count):
        item, place = items[i], i
        while place and items[place - 1].order > item.order:
            items[place] = items[place - 1]
            place -= 1
        items[place], moves = item, moves + i - place
        if moves > 16 * i + 256:
            qsort(items, count, sizeof(Overlap), compare_orders)
            return


cdef int overlap_entities(
    const Scope* scope, TableIndex index, int64_t order, const Collider* shape, FloatAABB box,
    OverlapList out,
) except -1 nogil:
    cdef Py_ssize_t row, first = out.count
    cdef uint64_t identity
    cdef BvhCursor cursor
    cdef Collider other
    cdef Touch touch
    cdef CopyWalk walk = start_copy_walk()
    while is_by_copy(scope, index):
        identity = load_next(scope, index, &walk, &row, &other)
        if not identity:
            put_in_order(out.items + first, out.count - first)
            return 0
        if collide(shape, &other, 0, &touch):
            append(out, identity, order + row, ENTITY)
    start_walk(index.tree, &cursor)
    cdef int leaf = next_overlapping(index.tree, &cursor, box)
    while leaf >= 0:
        row = row_at(index, leaf)
        identity = load_row(scope, index, row, &other)
        if identity and collide(shape, &other, 0, &touch):
            append(out, identity, order + row, ENTITY)
        leaf = next_overlapping(index.tree, &cursor, box)
    put_in_order(out.items + first, out.count - first)
    return end_search(index, &cursor)


cdef int find_overlaps(const Scope* scope, Collider shape, OverlapList out) except -1 nogil:
    cdef double skin = 0 if shape.half_width or shape.radius else 1e-9
    cdef AABB aabb = inflated(world_aabb(&shape), skin)
    cdef Touch touch
    cdef TileIterator it
    cdef Convex convex
    cdef int i, part
    shape.radius += skin
    for i in range(scope.count):
        overlap_entities(
            scope, <TableIndex>scope.indexes[i], <int64_t>i << 32, &shape, box_of(aabb), out
        )
    for i in range(scope.layer_count):
        it = tiles_along(&scope.env.layers[i], aabb, 0, 0)
        while next_tile(&it):
            for part in range(it.count):
                tile_part(&it, part, &convex)
                if collide_with_convex(&shape, &convex, 0, &touch):
                    append(out, tile_id(i, &it), AFTER_ENTITIES, TILE)
                    break
    for i in range(4 if scope.walls else 0):
        wall_convex(scope.env, inflated(aabb, 1), i, &convex)
        if collide_with_convex(&shape, &convex, 0, &touch):
            append(out, i, AFTER_ENTITIES, WALL)
    return 0


cdef inline void update_nearest(
    Found* found, const Convex* convex, double x, double y, int kind, uint64_t identity
) noexcept nogil:
    cdef DistanceResult gap
    point_distance(convex, x, y, &gap)
    if max(gap.distance, 0) < found.distance:
        if gap.distance < 0:
            gap.x, gap.y = x, y
        set_found(found, kind, identity, &gap)


cdef inline void try_nearest(
    const Collider* shape, uint64_t identity, int64_t order, double x, double y, Found* found
) noexcept nogil:
    cdef Convex convex
    cdef Found trial
    trial.kind, trial.distance = -1, found.distance * (1 + 1e-12) + 1e-300
    cdef PartIterator it = parts_near(
        shape, inflated(AABB(x, y, x, y), min(trial.distance + 1e-6, 1e13))
    )
    while next_part(&it, &convex):
        update_nearest(&trial, &convex, x, y, ENTITY, identity)
    if trial.kind == ENTITY and (
        trial.distance < found.distance
        or (trial.distance == found.distance and order < found.order)
    ):
        found[0] = trial
        found.order = order


cdef int nearest_entity(
    const Scope* scope, TableIndex index, int64_t order, double x, double y, Found* found
) except -1 nogil:
    cdef CopyWalk walk = start_copy_walk()
    cdef uint64_t identity
    cdef BvhCursor cursor
    cdef Collider shape
    cdef Py_ssize_t row
    while is_by_copy(scope, index):
        identity = load_next(scope, index, &walk, &row, &shape)
        if not identity:
            return 0
        try_nearest(&shape, identity, order + row, x, y, found)
    start_walk(index.tree, &cursor)
    cdef int leaf = next_within(index.tree, &cursor, x, y, found.distance)
    while leaf >= 0:
        row = row_at(index, leaf)
        identity = load_row(scope, index, row, &shape)
        if identity:
            try_nearest(&shape, identity, order + row, x, y, found)
        leaf = next_within(index.tree, &cursor, x, y, found.distance)
    return end_search(index, &cursor)


cdef void nearest_tile(
    const EnvState* env, int layer, double x, double y, Found* found
) noexcept nogil:
    cdef double reach = env.layers[layer].tile_width
    cdef TileIterator it
    cdef Convex convex
    cdef int part
    while True:  # ever wider, until that holds what was found, or the whole layer
        it = tiles_along(&env.layers[layer], inflated(AABB(x, y, x, y), reach), 0, 0)
        while next_tile(&it):
            for part in range(it.count):
                tile_part(&it, part, &convex)
                update_nearest(found, &convex, x, y, TILE, tile_id(layer, &it))
        if reach >= min(found.distance, 1e13):
            return
        if (
            it.span.right - it.span.left == it.tiles.columns
            and it.span.bottom - it.span.top == it.tiles.rows
        ):
            return
        reach = min(2 * reach, found.distance)


cdef int find_nearest(
    const Scope* scope, double x, double y, double within, Found* found
) except -1 nogil:
    cdef Convex convex
    cdef int i
    found[0] = Found(0, -1, -1, within, x, y, 0, 0)
    for i in range(scope.count):
        nearest_entity(scope, <TableIndex>scope.indexes[i], <int64_t>i << 32, x, y, found)
    for i in range(4 if scope.walls else 0):
        wall_convex(scope.env, inflated(AABB(x, y, x, y), 1), i, &convex)
        update_nearest(found, &convex, x, y, WALL, i)
    for i in range(scope.layer_count):
        nearest_tile(scope.env, i, x, y, found)
    return 0


cdef inline void cast_at(
    Cast* cast, const Convex* convex, int kind, uint64_t identity
) noexcept nogil:
    cdef DistanceResult gap
    if cast.depth == 0 and kind != ENTITY and cast.time > 0:
        point_distance(convex, cast.shape.x, cast.shape.y, &gap)
        if gap.distance < -1e-9:  # a ray gets nowhere from inside a tile or a wall
            cast.time, gap.x, gap.y = 0, cast.shape.x, cast.shape.y
            set_found(&cast.found, kind, identity, &gap)
            return
    if cast_shape(convex, &cast.shape, cast.x, cast.y, cast.depth, &cast.time, &gap):
        set_found(&cast.found, kind, identity, &gap)


cdef void cast_at_tiles_and_walls(const Scope* scope, Cast* cast) noexcept nogil:
    cdef AABB path = inflated(swept(cast.aabb, cast.x, cast.y), 1)
    cdef TileIterator it
    cdef Convex convex
    cdef int i, part
    for i in range(4 if scope.walls else 0):
        if depth_in_wall(scope.env, path, i) >= 0:
            wall_convex(scope.env, path, i, &convex)
            cast_at(cast, &convex, WALL, i)
    for i in range(scope.layer_count):
        it = tiles_along(&scope.env.layers[i], inflated(cast.aabb, 1e-6), cast.x, cast.y)
        while next_tile(&it) and it.time <= cast.time:
            for part in range(it.count):
                tile_part(&it, part, &convex)
                cast_at(cast, &convex, TILE, tile_id(i, &it))


cdef void cast_at_entity(
    Cast* cast, const Collider* shape, uint64_t identity, int64_t order
) noexcept nogil:
    cdef PartIterator it = parts_near(shape, swept(cast.aabb, cast.x, cast.y))
    cdef Cast trial = cast[0]
    cdef Convex convex
    if order < cast.found.order:  # so that it wins a tie
        trial.time = nextafter(trial.time, INFINITY)
    trial.found.kind = -1
    while next_part(&it, &convex):
        if cast.depth or not is_beside_ray(cast, &convex):
            cast_at(&trial, &convex, ENTITY, identity)
    if trial.found.kind == ENTITY and (cast.depth or not starts_in(cast, shape)):
        cast[0] = trial
        cast.found.order = order


cdef void cast_in_copy(
    const Scope* scope, TableIndex index, int64_t order, Cast* cast
) noexcept nogil:
    cdef AABB aabb, path = inflated(swept(cast.aabb, cast.x, cast.y), 1)
    cdef CopyWalk walk = start_copy_walk()
    cdef Collider shape
    cdef Py_ssize_t row
    cdef uint64_t identity = load_next(scope, index, &walk, &row, &shape)
    while identity:
        aabb = world_aabb(&shape)
        if aabbs_overlap(&aabb, &path):
            cast_at_entity(cast, &shape, identity, order + row)
        identity = load_next(scope, index, &walk, &row, &shape)


cdef int cast_at_entities(
    const Scope* scope, TableIndex index, int64_t order, Cast* cast
) except -1 nogil:
    cdef BvhRay ray = ray_of(cast.aabb, cast.x, cast.y)
    cdef uint64_t identity
    cdef BvhCursor cursor
    cdef Collider shape
    cdef Py_ssize_t row
    start_walk(index.tree, &cursor)
    cdef int leaf = next_along(index.tree, &cursor, &ray, cast.time)
    while leaf >= 0:
        row = row_at(index, leaf)
        identity = load_row(scope, index, row, &shape)
        if identity:
            cast_at_entity(cast, &shape, identity, order + row)
        leaf = next_along(index.tree, &cursor, &ray, cast.time)
    return end_search(index, &cursor)


cdef void begin_cast(
    const Scope* scope, Collider shape, double x, double y, Cast* cast
) noexcept nogil:
    cast.shape, cast.aabb, cast.x, cast.y, cast.time = shape, world_aabb(&shape), x, y, 1 + 1e-12
    cast.depth = solid_skin() if shape.half_width or shape.radius else 0
    cast.found = Found(0, -1, -1, 0, shape.x + x, shape.y + y, 0, 0)
    if scope.walls or scope.layer_count:
        cast_at_tiles_and_walls(scope, cast)


cdef int cast_at_table(const Scope* scope, int place, Cast* cast) except -1 nogil:
    if is_by_copy(scope, <TableIndex>scope.indexes[place]):
        cast_in_copy(scope, <TableIndex>scope.indexes[place], <int64_t>place << 32, cast)
        return 0
    return cast_at_entities(scope, <TableIndex>scope.indexes[place], <int64_t>place << 32, cast)


cdef int find_first(
    const Scope* scope, Collider shape, double x, double y, Found* found
) except -1 nogil:
    cdef Cast cast
    cdef int i
    begin_cast(scope, shape, x, y, &cast)
    for i in range(scope.count):
        cast_at_table(scope, i, &cast)
    found[0] = cast.found
    found.distance = distance_of(&cast)
    return 0
