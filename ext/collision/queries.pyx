"""Questions about a place: what is at it, what is nearest, and what a ray or a shape would hit."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t

from glengine._ext.collision.broad_phase cimport FloatAABB, aabb_of_box, box_of, boxes_overlap
from glengine._ext.collision.collider cimport (
    Collider,
    PartIterator,
    Touch,
    collide,
    collide_with_convex,
    load_collider,
    next_part,
    parts_near,
    solid_skin,
    world_aabb,
)
from glengine._ext.collision.proxies cimport Proxies, columns_at, id_at
from glengine._ext.collision.seams cimport wall_convex
from glengine._ext.collision.sweep cimport cast_shape
from glengine._ext.collision.tile_grid cimport (
    TILE_BITS,
    TileIterator,
    next_tile,
    tile_part,
    tiles_along,
)
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport COLLISION_BITS, Column, integer
from glengine._ext.ecs.environment cimport (
    ENTITY,
    TILE,
    WALL,
    Environment,
    EnvState,
    depth_in_wall,
    tile_id,
)
from glengine._ext.ecs.store cimport Handle, Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.aabb_tree cimport Node, build_tree
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.geometry.convex cimport (
    AABB,
    Convex,
    DistanceResult,
    aabbs_overlap,
    inflated,
    point_distance,
    sweep_aabbs,
    swept,
)

import numpy as np

cdef enum:
    MIN_RAYS_FOR_TREE = 16  # rays, for which a tree pays


cdef struct Found:
    uint64_t id
    int64_t kind  # or -1 for nothing
    double distance
    double x, y, normal_x, normal_y

FOUND = np.dtype(
    [("id", "u8"), ("kind", "i8"), ("distance", "f8"), ("point", "f8", 2), ("normal", "f8", 2)]
)


cdef struct Cast:
    Collider shape
    AABB aabb
    double x, y
    double depth  # 0 for a ray
    double time
    Found found


cdef inline void set_found(
    Found* found, int kind, uint64_t identity, const DistanceResult* gap
) noexcept nogil:
    found[0] = Found(
        identity, kind, max(gap.distance, 0), gap.x, gap.y, gap.normal_x + 0.0, gap.normal_y + 0.0
    )


cdef inline Collider point_at(double x, double y) noexcept nogil:
    return Collider(x, y, 0, 0, 0, 1, 0, NULL)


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


cdef inline void update_nearest(
    Found* found, const Convex* convex, double x, double y, int kind, uint64_t identity
) noexcept nogil:
    cdef DistanceResult gap
    point_distance(convex, x, y, &gap)
    if max(gap.distance, 0) < found.distance:
        if gap.distance < 0:
            gap.x, gap.y = x, y
        set_found(found, kind, identity, &gap)


@cython.final
cdef class Query:
    """Looks through a store, which the caller holds from `among` until it has its answer."""

    cdef Store store
    cdef Environment environment
    cdef EnvState env
    cdef Proxies proxies
    cdef Scratch nodes
    cdef list pinned
    cdef uint64_t ignored
    cdef int64_t mask
    cdef CompoundShape owner

    def __cinit__(self, Store store not None, Environment environment not None):
        self.store = store
        self.environment = environment
        self.proxies = Proxies(store)
        self.nodes = Scratch()

    def among(self, tuple tables not None, bint tiles, bint walls, int64_t mask, Handle ignored):
        """Choose what the next question is about."""
        cdef Table table
        self.pinned = self.environment.pin(&self.env)
        self.env.layer_count *= tiles and mask & TILE_BITS != 0
        self.env.bounded &= walls
        self.mask, self.ignored = mask, 0
        if ignored is not None and ignored.store is self.store:
            self.ignored = <uint64_t>ignored.generation << 32 | ignored.slot
        self.proxies.clear()
        for table in tables:
            self.proxies.add(table, 0)

    cdef inline uint64_t load(self, Py_ssize_t index, Collider* shape) noexcept nogil:
        # The id of a proxy's entity, or 0 if it is left out.
        cdef const Column* columns = columns_at(self.proxies, index)
        cdef Py_ssize_t row = self.proxies.owners[index].row
        cdef uint64_t identity = id_at(self.store, columns, row)
        if identity == self.ignored or not integer(&columns[COLLISION_BITS], row)[0] & self.mask:
            return 0
        load_collider(columns, row, shape)
        return identity

    cdef Collider make_collider(self, tuple outline, double x, double y, double angle) except *:
        cdef Collider shape = point_at(x, y)
        shape.half_width, shape.half_height, shape.radius, compound = outline
        if compound is not None:
            self.owner = <CompoundShape?>compound._compound
            shape.compound = &self.owner.compound
        sincos_degrees(angle, &shape.sine, &shape.cosine)
        return shape

    def touching(self, tuple outline not None, double x, double y, double angle):
        """The (kind, id) of each thing that a shape overlaps. With no size, it is a point."""
        cdef Collider other, shape = self.make_collider(outline, x, y, angle)
        cdef double skin = 0 if shape.half_width or shape.radius else 1e-9
        cdef AABB aabb = inflated(world_aabb(&shape), skin)
        cdef FloatAABB box = box_of(aabb)
        cdef Scratch memory = Scratch()  # no Python object is made until the columns are done with
        cdef Py_ssize_t i, count = 0
        cdef uint64_t identity
        cdef Touch touch
        cdef TileIterator it
        cdef Convex convex
        cdef int part
        shape.radius += skin
        for i in range(self.proxies.count):
            identity = self.load(i, &other) if boxes_overlap(&box, &self.proxies.boxes[i]) else 0
            if identity and collide(&shape, &other, 0, &touch):
                count = append_found(memory, count, ENTITY, identity)
        for i in range(self.env.layer_count):
            it = tiles_along(&self.env.layers[i], aabb, 0, 0)
            while next_tile(&it):
                for part in range(it.count):
                    tile_part(&it, part, &convex)
                    if collide_with_convex(&shape, &convex, 0, &touch):
                        count = append_found(memory, count, TILE, tile_id(i, &it))
                        break
        for i in range(4 if self.env.bounded else 0):
            wall_convex(&self.env, inflated(aabb, 1), i, &convex)
            if collide_with_convex(&shape, &convex, 0, &touch):
                count = append_found(memory, count, WALL, i)
        return [(found.kind, found.id) for found in (<Found*>memory.data)[:count]]

    def nearest(self, double x, double y, double within):
        """One FOUND record."""
        cdef Found found = Found(0, -1, within, 0, 0, 0, 0)
        cdef AABB point = AABB(x, y, x, y), aabb, near = inflated(point, min(within, 1e13))
        cdef uint64_t identity
        cdef PartIterator it
        cdef Collider shape
        cdef Convex convex
        cdef Py_ssize_t i
        for i in range(self.proxies.count):
            aabb = aabb_of_box(self.proxies.boxes[i])
            identity = self.load(i, &shape) if aabbs_overlap(&aabb, &near) else 0
            if identity:
                it = parts_near(&shape, near)
                while next_part(&it, &convex):
                    update_nearest(&found, &convex, x, y, ENTITY, identity)
                near = inflated(point, min(found.distance, 1e13))
        for i in range(4 if self.env.bounded else 0):
            wall_convex(&self.env, inflated(point, 1), i, &convex)
            update_nearest(&found, &convex, x, y, WALL, i)
        for i in range(self.env.layer_count):
            self.nearest_tile(i, x, y, &found)
        return np.frombuffer((<char*>&found)[:sizeof(Found)], FOUND)

    cdef void nearest_tile(self, int layer, double x, double y, Found* found) noexcept nogil:
        cdef double reach = self.env.layers[layer].tile_width
        cdef TileIterator it
        cdef Convex convex
        cdef int part
        while True:  # ever wider, until that holds what was found, or the whole layer
            it = tiles_along(&self.env.layers[layer], inflated(AABB(x, y, x, y), reach), 0, 0)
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

    def cast(self, tuple outline not None, double angle, starts, ends):
        """A FOUND record for each of `starts` and `ends`, float64 pairs. With no size, for rays."""
        cdef Borrowed first = Borrowed(starts, 16), last = Borrowed(ends, 16)
        cdef Py_ssize_t i, count = min(first.count, last.count)
        cdef Scratch memory = Scratch()
        cdef Found* found = <Found*>memory.reserve(count * sizeof(Found))
        cdef const double* a = <const double*>first.data
        cdef const double* b = <const double*>last.data
        cdef const Node* tree
        cdef Cast cast
        cast.shape = self.make_collider(outline, 0, 0, angle)
        cast.depth = solid_skin() if cast.shape.half_width or cast.shape.radius else 0
        with nogil:
            tree = self.make_tree() if count >= MIN_RAYS_FOR_TREE and self.proxies.count else NULL
            for i in range(count):
                cast.shape.x, cast.shape.y = a[2 * i], a[2 * i + 1]
                cast.x, cast.y = b[2 * i] - a[2 * i], b[2 * i + 1] - a[2 * i + 1]
                self.cast_one(&cast, tree)
                found[i] = cast.found
        return np.frombuffer((<char*>found)[:count * sizeof(Found)], FOUND)

    cdef const Node* make_tree(self) except NULL nogil:
        cdef int i, count = self.proxies.count
        cdef Node* leaves = <Node*>self.nodes.reserve(3 * <size_t>count * sizeof(Node))
        for i in range(count):
            leaves[i] = Node(aabb_of_box(self.proxies.boxes[i]), i, 0)
        build_tree(leaves, count, leaves + count)
        return leaves + count

    cdef void cast_one(self, Cast* cast, const Node* tree) noexcept nogil:
        cdef const FloatAABB* boxes = self.proxies.boxes
        cdef int i = 0
        cast.aabb, cast.time = world_aabb(&cast.shape), 1 + 1e-12
        cast.found = Found(0, -1, 0, cast.shape.x + cast.x, cast.shape.y + cast.y, 0, 0)
        self.cast_at_tiles_and_walls(cast)
        cdef FloatAABB box = box_of(swept(cast.aabb, cast.x * cast.time, cast.y * cast.time))
        if tree == NULL:
            for i in range(self.proxies.count):
                if boxes_overlap(&box, &boxes[i]) and reaches(cast, aabb_of_box(boxes[i])):
                    self.cast_at_entity(cast, i)
        while tree != NULL and i < 2 * self.proxies.count - 1:
            if not reaches(cast, tree[i].aabb):
                i = tree[i].skip
                continue
            if tree[i].item >= 0:
                self.cast_at_entity(cast, tree[i].item)
            i += 1
        cast.found.distance = min(cast.time, 1) * sqrt(cast.x * cast.x + cast.y * cast.y)

    cdef void cast_at_entity(self, Cast* cast, Py_ssize_t index) noexcept nogil:
        cdef Collider shape, start = cast.shape
        cdef uint64_t identity = self.load(index, &shape)
        cdef Cast trial = cast[0]
        cdef Touch touch
        cdef Convex convex
        if not identity:
            return
        cdef PartIterator it = parts_near(&shape, swept(cast.aabb, cast.x, cast.y))
        while next_part(&it, &convex):
            cast_at(&trial, &convex, ENTITY, identity)
        start.radius = 1e-9
        if trial.time < cast.time and (cast.depth or not collide(&start, &shape, -2e-9, &touch)):
            cast[0] = trial

    cdef void cast_at_tiles_and_walls(self, Cast* cast) noexcept nogil:
        cdef AABB path = inflated(swept(cast.aabb, cast.x, cast.y), 1)
        cdef TileIterator it
        cdef Convex convex
        cdef int i, part
        for i in range(4 if self.env.bounded else 0):
            if depth_in_wall(&self.env, path, i) >= 0:
                wall_convex(&self.env, path, i, &convex)
                cast_at(cast, &convex, WALL, i)
        for i in range(self.env.layer_count):
            it = tiles_along(&self.env.layers[i], inflated(cast.aabb, 1e-6), cast.x, cast.y)
            while next_tile(&it) and it.time <= cast.time:
                for part in range(it.count):
                    tile_part(&it, part, &convex)
                    cast_at(cast, &convex, TILE, tile_id(i, &it))


cdef inline bint reaches(const Cast* cast, AABB aabb) noexcept nogil:
    cdef double first = 0, last = cast.time
    return sweep_aabbs(&cast.aabb, cast.x, cast.y, &aabb, &first, &last)


cdef Py_ssize_t append_found(
    Scratch memory, Py_ssize_t count, int kind, uint64_t identity
) except -1:
    cdef Found* found = <Found*>memory.reserve((count + 1) * sizeof(Found))
    found[count].kind, found[count].id = kind, identity
    return count + 1
