"""The methods of World that a game calls for each of its entities, with no Python in between."""

from libc.math cimport INFINITY, nextafter

from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.search cimport box_at, point_at
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.field cimport spawn_one
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.rect cimport Rect, as_rect
from glengine._ext.vec2 cimport Pair, read_finite, read_number
from glengine._ext.world.queries cimport Queries
from glengine._ext.world.step cimport Stepper

from glengine._core.validation import whole_number
from glengine._ext.vec2 import non_negative_number
from glengine.ecs.entity import Entity
from glengine.geometry.shapes import sizes_of
from glengine.world.collisions import Tile, Wall
from glengine.world.queries import checked_fan, checked_rays, checked_rects, points_and_ids


cdef object load_shape(shape, angle, Pair place, Collider* out):
    # Returns what has to be kept for as long as the collider is used.
    cdef CompoundShape owner = None
    out[0] = point_at(place.x, place.y)
    out.half_width, out.half_height, out.radius, compound = sizes_of(shape, "shape")
    if compound is not None:
        owner = <CompoundShape?>compound._compound
        out.compound = &owner.compound
    sincos_degrees(read_number(angle, "angle"), &out.sine, &out.cosine)
    return owner


cdef inline double read_limit(within) except -1:
    if within is None or (isinstance(within, float) and within == INFINITY):
        return INFINITY
    cdef double limit = read_number(within, "within")
    if limit < 0:
        non_negative_number(within, "within")
    return nextafter(limit, INFINITY)


cdef inline Queries queries_of(NativeWorld world):
    if world.queries is None:
        raise TypeError("this world is not set up: call World.__init__")
    return world.queries


cdef class NativeWorld:
    """The base of World.

    In a query, `among` is a class, with its subclasses, or a tuple of classes, and may name Tile
    and Wall. Only things with one of the `collision_bits` in `mask` count, and never the entity
    `ignore`. With `sensors=False` only solid entities count: those with a `body` and no `sensor`.
    """

    cdef Store store
    cdef Queries queries
    cdef Stepper stepper
    cdef object tables

    def __init__(self, Store store not None, environment, index, tables, Stepper stepper not None):
        self.stepper = stepper
        self.store, self.queries, self.tables = store, Queries(store, environment, index), tables

    @property
    def tick(self):
        """How many ticks have finished."""
        queries_of(self)
        return self.stepper.clock.tick

    @property
    def time(self):
        """The seconds of game time that have passed in them."""
        queries_of(self)
        return self.stepper.timers.now

    def spawn(self, cls, /, **values):
        """Make an entity. Keywords override the class's attributes; a bad one adds nothing."""
        cdef Table table = queries_of(self).store.table_of(cls)
        entity = None if table is None else spawn_one(self.store, table, values)
        if entity is None:
            entity = self.tables.spawn(cls, values)
        entity.on_spawn()
        return entity

    def step(self, ticks=1):
        """Run that many ticks.

        docs/entities.md gives the order within one. If numpy wrote a NaN or another value out of
        range into a column, it raises ValueError before anything moves.
        """
        queries_of(self)
        if type(ticks) is not int or not 0 <= ticks < 0x40000000:
            ticks = min(whole_number(ticks, "ticks"), 1 << 62)
        self.stepper.run(ticks, None)

    def at_point(self, point, among=Entity, *, mask=-1, sensors=True):
        """The things whose shapes hold a point."""
        cdef Queries queries = queries_of(self)
        cdef Pair at = read_finite(point, "point")
        return queries.overlaps(point_at(at.x, at.y), among, queries.filter(mask, None, sensors))

    def in_rect(self, rect, among=Entity, *, mask=-1, sensors=True):
        """The things whose shapes overlap (x, y, width, height)."""
        cdef Queries queries = queries_of(self)
        cdef Rect area = as_rect(rect, "rect")
        cdef Collider box = box_at(area.x, area.y, area.width, area.height)
        return queries.overlaps(box, among, queries.filter(mask, None, sensors))

    def in_shape(
        self, shape, position, among=Entity, *, angle=0, mask=-1, ignore=None, sensors=True
    ):
        """The things that a shape would overlap if it were at `position`."""
        cdef Queries queries = queries_of(self)
        cdef Collider collider
        owner = load_shape(shape, angle, read_finite(position, "position"), &collider)
        found = queries.overlaps(collider, among, queries.filter(mask, ignore, sensors))
        del owner
        return found

    def nearest(self, point, among=Entity, *, within=None, mask=-1, ignore=None, sensors=True):
        """The thing whose shape is nearest to a point. Inside a shape, the distance is 0."""
        cdef Queries queries = queries_of(self)
        cdef Pair at = read_finite(point, "point")
        return queries.nearest(at, read_limit(within), among, queries.filter(mask, ignore, sensors))

    def cast_ray(
        self, start, end, among=(Entity, Tile, Wall), *, mask=-1, ignore=None, sensors=True
    ):
        """The first thing on the line from `start` to `end`.

        A ray passes out of an entity that it starts in. In a tile or a wall it hits at once.
        """
        cdef Queries queries = queries_of(self)
        cdef Pair first = read_finite(start, "start"), last = read_finite(end, "end")
        cdef Collider ray = point_at(first.x, first.y)
        return queries.cast(ray, last, among, queries.filter(mask, ignore, sensors))

    def cast_shape(
        self, shape, start, end, among=(Entity, Tile, Wall), *, angle=0, mask=-1, ignore=None,
        sensors=True,
    ):
        """The first thing that a shape would run into on its way from `start` to `end`.

        What it would graze by less than 0.1 px does not count, so it can slide along a floor. What
        it starts in counts only if the way leads further in.
        """
        cdef Queries queries = queries_of(self)
        cdef Collider collider
        owner = load_shape(shape, angle, read_finite(start, "start"), &collider)
        cdef Pair last = read_finite(end, "end")
        hit = queries.cast(collider, last, among, queries.filter(mask, ignore, sensors))
        del owner
        return hit

    def cast_rays(
        self, starts, ends, among=(Entity, Tile, Wall), *, mask=-1, ignore=None, sensors=True
    ):
        """`cast_ray` for each row of two (n, 2) arrays. Either may be one point for all.

        `starts` can also be a group. Each ray then ignores its own entity, in place of `ignore`.
        """
        cdef Queries queries = queries_of(self)
        first, last, ids = checked_rays(starts, ends, self.store)
        return queries.cast_many(first, last, ids, among, queries.filter(mask, ignore, sensors))

    def cast_fans(
        self, group, angles, length, among=(Entity, Tile, Wall), *, mask=-1, sensors=True
    ):
        """How far each entity of a group can see along some rays, as an (entities, rays) array.

        The rays start at its position and ignore it. `angles` are in degrees from its own angle,
        and `length` is one for all rays or one for each. A ray that hits nothing gives its length.
        """
        cdef Queries queries = queries_of(self)
        cls, rays = checked_fan(group, angles, length, self.store)
        return queries.cast_fans(cls, rays, among, queries.filter(mask, None, sensors))

    def nearest_many(self, points, among=Entity, *, within=None, mask=-1, sensors=True):
        """`nearest` for each row of an (n, 2) array.

        `points` can also be a group. Each of its entities then looks from its own position, and
        does not find itself.
        """
        cdef Queries queries = queries_of(self)
        cdef double limit = read_limit(within)
        places, ids = points_and_ids(points, "points", self.store)
        return queries.nearest_many(places, ids, limit, among, queries.filter(mask, None, sensors))

    def in_shapes(self, shape, positions, among=Entity, *, angle=0, mask=-1, sensors=True):
        """`in_shape` for each row of an (n, 2) array, or for a group as in `nearest_many`.

        It returns two arrays, with an item for each overlap: the row of `positions`, and the row in
        `world.all(among)`. They are sorted by the first, and then by the second. `among` takes
        only entity classes.
        """
        cdef Queries queries = queries_of(self)
        cdef Collider collider
        owner = load_shape(shape, angle, Pair(0, 0), &collider)
        places, ids = points_and_ids(positions, "positions", self.store)
        found = queries.overlaps_many(
            &collider, places, ids, among, queries.filter(mask, None, sensors)
        )
        del owner
        return found

    def in_rects(self, rects, among=Entity, *, mask=-1, sensors=True):
        """`in_rect` for each row of an (n, 4) array. It returns two arrays, as `in_shapes` does."""
        cdef Queries queries = queries_of(self)
        return queries.overlaps_many(
            NULL, checked_rects(rects), None, among, queries.filter(mask, None, sensors)
        )
