"""Rays from one point, eight at a time.

They share one walk down a tree, to the nodes that hold the leaves near them. Each ray then takes
those leaves in its own order. Segments, boxes and capsules are tested for all the rays at once.
"""

from libc.math cimport fabs
from libc.stdint cimport uint64_t
from libc.string cimport memset

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.collision.bvh cimport (
    MAX_RANKED,
    RANK_SCALE,
    Bvh,
    BvhNode,
    BvhRay,
    box_around,
    bvh_next_rank,
    bvh_rank,
    lane_overlaps,
    ray_of,
)
from glengine._ext.collision.collider cimport Collider, PartIterator, all_parts, next_part
from glengine._ext.collision.search cimport (
    Cast,
    Scope,
    begin_cast,
    cast_at_entity,
    cast_at_table,
    distance_of,
    is_beside_ray,
    is_by_copy,
    load_row,
    point_at,
    starts_in,
)
from glengine._ext.collision.spatial_index cimport TableIndex, row_at
from glengine._ext.collision.sweep cimport rounding_of
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.environment cimport ENTITY
from glengine._ext.geometry.convex cimport AABB, Convex, aabb_union, inflated, swept
from glengine._ext.vec2 cimport Pair


cdef extern from "collision/ray_simd.h" nogil:
    enum:
        RAY_LANES

    ctypedef struct RayBatch:
        double start_x, start_y
        double[8] move_x, move_y, rounding, radius, time
        double[4][8] x, y, normal_x, normal_y

    void advance_rays(RayBatch* batch, int count, int width) noexcept

cdef int widest = RAY_LANES


cdef struct NearNodes:
    # Those of a tree's lowest level that overlap a box.
    int count
    int indices[4 * MAX_RANKED]
    const float* boxes[MAX_RANKED]


cdef struct Ray:
    Cast cast
    float ranks[4 * MAX_RANKED]  # of the near nodes' leaves
    float rank                   # of the last that it took
    Collider target              # that leaf's shape, while it is in a batch


cdef bint find_near_nodes(Bvh tree, FloatAABB box, NearNodes* near) noexcept nogil:
    # Level by level. False if there are too many.
    cdef int parents[MAX_RANKED]
    cdef int level, i, lane, count = tree.count > 0
    cdef const BvhNode* node
    near.indices[0] = 0
    for level in range(tree.levels, 1, -1):
        for i in range(count):
            parents[i] = near.indices[i]
        near.count, count = count, 0
        for i in range(near.count):
            node = &tree.nodes[tree.starts[level] + parents[i]]
            for lane in range(4):
                near.indices[count] = 4 * parents[i] + lane
                count += lane_overlaps(node, lane, box)
        if count > MAX_RANKED:
            return False
    near.count = count
    for i in range(count):
        near.boxes[i] = <const float*>&tree.nodes[tree.starts[1] + near.indices[i]]
    return True


cdef inline bint find_target(
    const Scope* scope, TableIndex index, const NearNodes* near, Ray* ray, Convex* convex
) noexcept nogil:
    # Takes leaves until it has one for a batch. It casts at the other shapes itself.
    cdef PartIterator it
    cdef uint64_t identity
    cdef int place
    while True:
        ray.rank = bvh_next_rank(ray.ranks, near.count, ray.rank)
        if not ray.rank <= ray.cast.time * (1.00001 * <double>RANK_SCALE) + 256:
            return False
        place = <int>ray.rank & (4 * MAX_RANKED - 1)
        identity = load_row(
            scope, index, row_at(index, 4 * near.indices[place >> 2] + (place & 3)), &ray.target
        )
        if not identity:
            continue
        it = all_parts(&ray.target)
        if (
            (ray.target.compound != NULL and ray.target.compound.count > 1)
            or not next_part(&it, convex) or convex.count != 4
        ):
            cast_at_entity(&ray.cast, &ray.target, identity, 0)
        elif not is_beside_ray(&ray.cast, convex):
            return True


cdef inline void load_lane(
    RayBatch* batch, int lane, const Cast* cast, const Convex* convex
) noexcept nogil:
    cdef int i
    batch.move_x[lane], batch.move_y[lane], batch.radius[lane] = cast.x, cast.y, convex.radius
    batch.rounding[lane] = rounding_of(batch.start_x, batch.start_y, cast.x, cast.y)
    for i in range(4):
        batch.x[i][lane], batch.y[i][lane] = convex.x[i], convex.y[i]
        batch.normal_x[i][lane], batch.normal_y[i][lane] = convex.normal_x[i], convex.normal_y[i]


cdef void cast_at_near_nodes(
    const Scope* scope, TableIndex index, const NearNodes* near, Ray* rays, int count,
    RayBatch* batch,
) noexcept nogil:
    cdef Ray* going[RAY_LANES]
    cdef Convex convex
    cdef int i, lanes
    cdef BvhRay path
    cdef Ray* ray
    for i in range(count):
        going[i], rays[i].rank = &rays[i], -1
        path = ray_of(rays[i].cast.aabb, rays[i].cast.x, rays[i].cast.y)
        bvh_rank(near.boxes, near.count, <const float*>&path, rays[i].ranks)
    while count:
        lanes = 0
        memset(batch.move_x, 0, sizeof(batch.move_x))
        memset(batch.move_y, 0, sizeof(batch.move_y))
        for i in range(count):
            if find_target(scope, index, near, going[i], &convex):
                load_lane(batch, lanes, &going[i].cast, &convex)
                going[lanes], lanes = going[i], lanes + 1
        count = lanes
        if count:
            advance_rays(batch, count, widest)
        for i in range(count):
            ray = going[i]
            if batch.time[i] < 0:
                cast_at_entity(&ray.cast, &ray.target, 0, 0)
            elif batch.time[i] <= min(ray.cast.time, 1) and not starts_in(&ray.cast, &ray.target):
                ray.cast.time, ray.cast.found.kind = batch.time[i], ENTITY


cdef int cast_together(const Scope* scope, Ray* rays, int count) except -1 nogil:
    cdef AABB reach = rays.cast.aabb
    cdef NearNodes near
    cdef RayBatch batch
    cdef int i, place
    memset(&batch, 0, sizeof(RayBatch))
    batch.start_x, batch.start_y = reach.left, reach.top
    for i in range(count):
        reach = aabb_union(reach, swept(rays[i].cast.aabb, rays[i].cast.x, rays[i].cast.y))
    for place in range(scope.count):
        if not is_by_copy(scope, <TableIndex>scope.indexes[place]) and find_near_nodes(
            (<TableIndex>scope.indexes[place]).tree, box_around(inflated(reach, 1)), &near
        ):
            cast_at_near_nodes(scope, <TableIndex>scope.indexes[place], &near, rays, count, &batch)
            continue
        for i in range(count):
            cast_at_table(scope, place, &rays[i].cast)
    return 0


cdef int cast_fan(
    const Scope* scope, Pair start, double facing, const Pair* rays, Py_ssize_t count,
    double* distances,
) except -1 nogil:
    cdef Ray[RAY_LANES] group
    cdef double sine, cosine
    cdef Py_ssize_t i, size
    for i in range(count):
        distances[i] = rays[i].y
    # numpy can write a NaN from another thread.
    while count and fabs(start.x) + fabs(start.y) + fabs(facing) < 1e13:
        size = min(count, RAY_LANES)
        for i in range(size):
            sincos_degrees(facing + rays[i].x, &sine, &cosine)
            begin_cast(
                scope, point_at(start.x, start.y), rays[i].y * cosine, rays[i].y * sine,
                &group[i].cast,
            )
        cast_together(scope, group, size)
        for i in range(size):
            if group[i].cast.found.kind >= 0:
                distances[i] = min(distance_of(&group[i].cast), rays[i].y)
        rays, distances, count = rays + size, distances + size, count - size
    return 0


def use_width(int width):
    """Test with vectors of at most that many doubles, 4 or 8."""
    global widest
    widest = width
