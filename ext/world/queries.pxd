cimport cython

from glengine._ext.collision.collider cimport Collider
from glengine._ext.collision.search cimport OverlapList
from glengine._ext.collision.spatial_index cimport SpatialIndex
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Store
from glengine._ext.vec2 cimport Pair


cdef struct Filter:
    # A query's options, which are checked.
    long long mask
    unsigned long long ignored
    bint sensors


@cython.final
cdef class Queries:
    # Turns a game's question into a search, and what that finds into Python objects.
    cdef Store store
    cdef Environment environment
    cdef SpatialIndex index
    cdef dict selections       # by `among`
    cdef unsigned long long tables_version  # of the store, for which those hold
    cdef object last_among, last_selection
    cdef OverlapList spare     # None while a query is using it

    # Checks a query's options.
    cdef Filter filter(self, mask, ignore, sensors) except *
    # The things that a shape overlaps.
    cdef list overlaps(self, Collider shape, among, Filter options)
    # A Hit or None.
    cdef object nearest(self, Pair point, double within, among, Filter options)
    # A Hit or None, for a shape that moves to `end`.
    cdef object cast(self, Collider shape, Pair end, among, Filter options)
    # Hits, for float64 pairs. `own_ids` is None, or has an entity to ignore for each.
    cdef object nearest_many(self, points, own_ids, double within, among, Filter options)
    # Hits, for rays between float64 pairs.
    cdef object cast_many(self, starts, ends, own_ids, among, Filter options)
    # An array of distances, for each entity of a class and each float64 (angle, length) pair.
    cdef object cast_fans(self, cls, rays, among, Filter options)
    # (which, rows), for a shape at each of float64 pairs, or for boxes of four float64s.
    cdef tuple overlaps_many(self, const Collider* shape, places, own_ids, among, Filter options)
