"""Questions about a place: what is at it, what is nearest, and what a ray or a shape would hit."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t

from glengine._ext.collision.broad_phase cimport Box, box_of, extent_of_box, meet
from glengine._ext.collision.collider cimport (
    Collider,
    PieceWalk,
    Touch,
    collide,
    collide_with_piece,
    extent_around,
    load_collider,
    next_piece,
    pieces_near,
    solid_skin,
)
from glengine._ext.collision.proxies cimport Census, columns_at, id_at
from glengine._ext.collision.seams cimport wall_piece
from glengine._ext.collision.sweep cimport cast_shape
from glengine._ext.collision.tile_grid cimport (
    TILE_BITS,
    TileWalk,
    next_tile,
    tile_piece,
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
    Setting,
    depth_in_wall,
    tile_id,
)
from glengine._ext.ecs.store cimport Handle, Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.aabb_tree cimport Node, grow_tree
from glengine._ext.geometry.compound cimport Mould
from glengine._ext.geometry.convex cimport (
    Extent,
    Gap,
    Piece,
    crossing,
    extents_meet,
    gap_to_point,
    grown,
    swept,
)

import numpy as np

cdef enum:
    MANY = 16  # rays, for which a tree pays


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
    Extent extent
    double x, y
    double depth  # 0 for a ray
    double time
    Found found


cdef inline void note(Found* found, int kind, uint64_t identity, const Gap* gap) noexcept nogil:
    found[0] = Found(
        identity, kind, max(gap.distance, 0), gap.x, gap.y, gap.normal_x + 0.0, gap.normal_y + 0.0
    )


cdef inline Collider point_at(double x, double y) noexcept nogil:
    return Collider(x, y, 0, 0, 0, 1, 0, NULL)


cdef inline void cast_at(
    Cast* cast, const Piece* piece, int kind, uint64_t identity
) noexcept nogil:
    cdef Gap gap
    if cast.depth == 0 and kind != ENTITY and cast.time > 0:
        gap_to_point(piece, cast.shape.x, cast.shape.y, &gap)
        if gap.distance < -1e-9:  # a ray gets nowhere from inside the scenery
            cast.time, gap.x, gap.y = 0, cast.shape.x, cast.shape.y
            note(&cast.found, kind, identity, &gap)
            return
    if cast_shape(piece, &cast.shape, cast.x, cast.y, cast.depth, &cast.time, &gap):
        note(&cast.found, kind, identity, &gap)


cdef inline void near_to(
    Found* found, const Piece* piece, double x, double y, int kind, uint64_t identity
) noexcept nogil:
    cdef Gap gap
    gap_to_point(piece, x, y, &gap)
    if max(gap.distance, 0) < found.distance:
        if gap.distance < 0:
            gap.x, gap.y = x, y
        note(found, kind, identity, &gap)


@cython.final
cdef class Query:
    """Looks through a store, which the caller holds from `among` until it has its answer."""

    cdef Store store
    cdef Environment arena
    cdef Setting setting
    cdef Census census
    cdef Scratch nodes
    cdef list pinned
    cdef uint64_t ignored
    cdef int64_t mask
    cdef Mould mould

    def __cinit__(self, Store store not None, Environment arena not None):
        self.store, self.arena, self.census, self.nodes = store, arena, Census(store), Scratch()

    def among(self, tuple tables not None, bint tiles, bint walls, int64_t mask, Handle ignored):
        """Choose what the next question is about."""
        cdef Table table
        self.pinned = self.arena.pin(&self.setting)
        self.setting.layer_count *= tiles and mask & TILE_BITS != 0
        self.setting.walled &= walls
        self.mask, self.ignored = mask, 0
        if ignored is not None and ignored.store is self.store:
            self.ignored = <uint64_t>ignored.generation << 32 | ignored.slot
        self.census.clear()
        for table in tables:
            self.census.add(table, 0)

    cdef inline uint64_t load(self, Py_ssize_t index, Collider* shape) noexcept nogil:
        # The id of an entity in the census, or 0 if it is left out.
        cdef const Column* columns = columns_at(self.census, index)
        cdef Py_ssize_t row = self.census.sources[index].row
        cdef uint64_t identity = id_at(self.store, columns, row)
        if identity == self.ignored or not integer(&columns[COLLISION_BITS], row)[0] & self.mask:
            return 0
        load_collider(columns, row, shape)
        return identity

    cdef Collider place(self, tuple outline, double x, double y, double angle) except *:
        cdef Collider shape = point_at(x, y)
        shape.half_width, shape.half_height, shape.radius, figure = outline
        if figure is not None:
            self.mould = <Mould?>figure._mould
            shape.figure = &self.mould.figure
        sincos_degrees(angle, &shape.sine, &shape.cosine)
        return shape

    def touching(self, tuple outline not None, double x, double y, double angle):
        """The (kind, id) of each thing that a shape overlaps. With no size, it is a point."""
        cdef Collider other, shape = self.place(outline, x, y, angle)
        cdef double skin = 0 if shape.half_width or shape.radius else 1e-9
        cdef Extent extent = grown(extent_around(&shape), skin)
        cdef Box box = box_of(extent)
        cdef Scratch memory = Scratch()  # no Python object is made until the columns are done with
        cdef Py_ssize_t i, count = 0
        cdef uint64_t identity
        cdef Touch touch
        cdef TileWalk walk
        cdef Piece piece
        cdef int part
        shape.radius += skin
        for i in range(self.census.count):
            identity = self.load(i, &other) if meet(&box, &self.census.boxes[i]) else 0
            if identity and collide(&shape, &other, 0, &touch):
                count = remember(memory, count, ENTITY, identity)
        for i in range(self.setting.layer_count):
            walk = tiles_along(&self.setting.layers[i], extent, 0, 0)
            while next_tile(&walk):
                for part in range(walk.count):
                    tile_piece(&walk, part, &piece)
                    if collide_with_piece(&shape, &piece, 0, &touch):
                        count = remember(memory, count, TILE, tile_id(i, &walk))
                        break
        for i in range(4 if self.setting.walled else 0):
            wall_piece(&self.setting, grown(extent, 1), i, &piece)
            if collide_with_piece(&shape, &piece, 0, &touch):
                count = remember(memory, count, WALL, i)
        return [(found.kind, found.id) for found in (<Found*>memory.data)[:count]]

    def nearest(self, double x, double y, double within):
        """One FOUND record."""
        cdef Found found = Found(0, -1, within, 0, 0, 0, 0)
        cdef Extent point = Extent(x, y, x, y), extent, near = grown(point, min(within, 1e13))
        cdef uint64_t identity
        cdef PieceWalk walk
        cdef Collider shape
        cdef Piece piece
        cdef Py_ssize_t i
        for i in range(self.census.count):
            extent = extent_of_box(self.census.boxes[i])
            identity = self.load(i, &shape) if extents_meet(&extent, &near) else 0
            if identity:
                walk = pieces_near(&shape, near)
                while next_piece(&walk, &piece):
                    near_to(&found, &piece, x, y, ENTITY, identity)
                near = grown(point, min(found.distance, 1e13))
        for i in range(4 if self.setting.walled else 0):
            wall_piece(&self.setting, grown(point, 1), i, &piece)
            near_to(&found, &piece, x, y, WALL, i)
        for i in range(self.setting.layer_count):
            self.nearest_tile(i, x, y, &found)
        return np.frombuffer((<char*>&found)[:sizeof(Found)], FOUND)

    cdef void nearest_tile(self, int layer, double x, double y, Found* found) noexcept nogil:
        cdef double reach = self.setting.layers[layer].tile_width
        cdef TileWalk walk
        cdef Piece piece
        cdef int part
        while True:  # ever wider, until that holds what was found, or the whole layer
            walk = tiles_along(&self.setting.layers[layer], grown(Extent(x, y, x, y), reach), 0, 0)
            while next_tile(&walk):
                for part in range(walk.count):
                    tile_piece(&walk, part, &piece)
                    near_to(found, &piece, x, y, TILE, tile_id(layer, &walk))
            if reach >= min(found.distance, 1e13):
                return
            if (
                walk.span.right - walk.span.left == walk.tiles.columns
                and walk.span.bottom - walk.span.top == walk.tiles.rows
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
        cast.shape = self.place(outline, 0, 0, angle)
        cast.depth = solid_skin() if cast.shape.half_width or cast.shape.radius else 0
        with nogil:
            tree = self.plant() if count >= MANY and self.census.count else NULL
            for i in range(count):
                cast.shape.x, cast.shape.y = a[2 * i], a[2 * i + 1]
                cast.x, cast.y = b[2 * i] - a[2 * i], b[2 * i + 1] - a[2 * i + 1]
                self.cast_one(&cast, tree)
                found[i] = cast.found
        return np.frombuffer((<char*>found)[:count * sizeof(Found)], FOUND)

    cdef const Node* plant(self) except NULL nogil:
        cdef int i, count = self.census.count
        cdef Node* leaves = <Node*>self.nodes.reserve(3 * <size_t>count * sizeof(Node))
        for i in range(count):
            leaves[i] = Node(extent_of_box(self.census.boxes[i]), i, 0)
        grow_tree(leaves, count, leaves + count)
        return leaves + count

    cdef void cast_one(self, Cast* cast, const Node* tree) noexcept nogil:
        cdef const Box* boxes = self.census.boxes
        cdef int i = 0
        cast.extent, cast.time = extent_around(&cast.shape), 1 + 1e-12
        cast.found = Found(0, -1, 0, cast.shape.x + cast.x, cast.shape.y + cast.y, 0, 0)
        self.cast_at_scenery(cast)
        cdef Box box = box_of(swept(cast.extent, cast.x * cast.time, cast.y * cast.time))
        if tree == NULL:
            for i in range(self.census.count):
                if meet(&box, &boxes[i]) and reaches(cast, extent_of_box(boxes[i])):
                    self.cast_at_entity(cast, i)
        while tree != NULL and i < 2 * self.census.count - 1:
            if not reaches(cast, tree[i].extent):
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
        cdef Piece piece
        if not identity:
            return
        cdef PieceWalk walk = pieces_near(&shape, swept(cast.extent, cast.x, cast.y))
        while next_piece(&walk, &piece):
            cast_at(&trial, &piece, ENTITY, identity)
        start.radius = 1e-9
        if trial.time < cast.time and (cast.depth or not collide(&start, &shape, -2e-9, &touch)):
            cast[0] = trial

    cdef void cast_at_scenery(self, Cast* cast) noexcept nogil:
        cdef Extent way = grown(swept(cast.extent, cast.x, cast.y), 1)
        cdef TileWalk walk
        cdef Piece piece
        cdef int i, part
        for i in range(4 if self.setting.walled else 0):
            if depth_in_wall(&self.setting, way, i) >= 0:
                wall_piece(&self.setting, way, i, &piece)
                cast_at(cast, &piece, WALL, i)
        for i in range(self.setting.layer_count):
            walk = tiles_along(&self.setting.layers[i], grown(cast.extent, 1e-6), cast.x, cast.y)
            while next_tile(&walk) and walk.time <= cast.time:
                for part in range(walk.count):
                    tile_piece(&walk, part, &piece)
                    cast_at(cast, &piece, TILE, tile_id(i, &walk))


cdef inline bint reaches(const Cast* cast, Extent extent) noexcept nogil:
    cdef double first = 0, last = cast.time
    return crossing(&cast.extent, cast.x, cast.y, &extent, &first, &last)


cdef Py_ssize_t remember(Scratch memory, Py_ssize_t count, int kind, uint64_t identity) except -1:
    cdef Found* found = <Found*>memory.reserve((count + 1) * sizeof(Found))
    found[count].kind, found[count].id = kind, identity
    return count + 1
