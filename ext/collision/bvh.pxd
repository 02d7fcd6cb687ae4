cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.convex cimport AABB


cdef extern from "collision/bvh_kernel.h" nogil:
    # Each writes a number for each of a node's four boxes.
    void bvh_distances(const float* node, float x, float y, float* out) noexcept
    void bvh_times(const float* node, const float* ray, float* out) noexcept

    enum:
        MAX_RANKED, RANK_SCALE

    # Orders the boxes of a few nodes along a ray.
    void bvh_rank(const float** nodes, int count, const float* ray, float* ranks) noexcept
    float bvh_next_rank(const float* ranks, int count, float last) noexcept

cdef enum:
    MAX_LEVELS = 14   # which hold more leaves than a world has entities
    LEVEL_SHIFT = 28  # a place in the tree is its level, 0 for a leaf, above its index


cdef struct BvhNode:
    # The boxes of four children. An empty one is inside out, so that nothing meets it.
    float[4] left, top, right, bottom


cdef struct BvhCursor:
    # A walk through a tree. `keys` are the bits of squared distances or times, where it has them.
    int top
    int waste  # the nodes that it has opened, less an allowance for each leaf that it gave
    uint32_t[3 * MAX_LEVELS + 4] places
    uint32_t[3 * MAX_LEVELS + 4] keys


cdef struct BvhRay:
    # A box that moves. Along each axis: its leading edge, its trailing edge, and 1 / its move.
    float lead_x, trail_x, rate_x, lead_y, trail_y, rate_y


@cython.final
cdef class Bvh:
    # Leaves are numbered from 0, and each has a box and an item, which is any number.
    cdef BvhNode* nodes
    cdef uint32_t* items
    cdef int count, capacity, levels
    cdef int[MAX_LEVELS + 1] starts  # where each level's nodes begin; level 1 holds the leaves
    cdef bint is_sorted              # no box has changed since `sort`
    cdef int64_t debt                # nodes that walks have opened for want of a sort
    cdef Scratch node_memory, item_memory

    # Removes every leaf, and makes room for that many.
    cdef int clear(self, int room) except -1 nogil
    # Adds a leaf with an empty box, and returns its number.
    cdef int append(self, uint32_t item) except -1 nogil
    # Empties every leaf's box. Call `refit` before the next walk.
    cdef void empty_leaves(self) noexcept nogil
    # Brings the tree up to date after one `set_box`.
    cdef void refit_leaf(self, int leaf) noexcept nogil
    # The same after any number.
    cdef void refit(self) noexcept nogil
    # `refit`, for leaves that were added in a good order.
    cdef void refit_sorted(self) noexcept nogil
    # Drops the empty leaves, and renumbers the rest so that neighbours share nodes.
    cdef int sort(self) except -1 nogil


cdef inline FloatAABB empty_box() noexcept nogil:
    # One that overlaps nothing, and adds nothing to a union.
    return FloatAABB(3e38, 3e38, -3e38, -3e38)


cdef inline FloatAABB box_around(AABB aabb) noexcept nogil:
    # An AABB in floats, rounded outwards.
    cdef double room = 2.4e-7 * max(-aabb.left, aabb.right, -aabb.top, aabb.bottom)
    return FloatAABB(
        <float>(aabb.left - room), <float>(aabb.top - room),
        <float>(aabb.right + room), <float>(aabb.bottom + room),
    )


cdef inline void set_box(Bvh tree, int leaf, FloatAABB box) noexcept nogil:
    # Follow it with `refit_leaf` or `refit`.
    cdef BvhNode* node = &tree.nodes[leaf >> 2]
    node.left[leaf & 3], node.top[leaf & 3] = box.left, box.top
    node.right[leaf & 3], node.bottom[leaf & 3] = box.right, box.bottom


cdef inline void start_walk(Bvh tree, BvhCursor* cursor) noexcept nogil:
    # Then call one of the `next_` functions until it gives -1, and then `end_walk`.
    cursor.top, cursor.waste = tree.count > 0, -3 * tree.levels
    cursor.places[0], cursor.keys[0] = <uint32_t>tree.levels << LEVEL_SHIFT, 0


cdef inline bint end_walk(Bvh tree, const BvhCursor* cursor) noexcept nogil:
    # Whether walks have by now wasted a good part of the time that a `sort` takes.
    if tree.is_sorted:
        return False
    tree.debt = max(tree.debt + cursor.waste, 0)
    return tree.debt > tree.count // 2 + 16


cdef inline const BvhNode* open_node(Bvh tree, BvhCursor* cursor, uint32_t* place) noexcept nogil:
    # The node at a place, which becomes that of its first child.
    cdef uint32_t level = place[0] >> LEVEL_SHIFT, index = place[0] & ((1 << LEVEL_SHIFT) - 1)
    cursor.waste += 1
    place[0] = (level - 1) << LEVEL_SHIFT | 4 * index
    return &tree.nodes[tree.starts[level] + index]


cdef inline uint32_t limit_of(double most) noexcept nogil:
    # The key of a squared distance or a time, with room for the rounding of floats.
    cdef float value = <float>min(most * 1.00001 + 1e-30, 1e30)
    cdef uint32_t bits
    memcpy(&bits, &value, 4)
    return bits


cdef inline void push_children(
    BvhCursor* cursor, uint32_t place, const float* values, uint32_t most
) noexcept nogil:
    # Those with a value of at most `most`, the least last. A key's low bits are its lane.
    cdef int32_t[4] keys
    cdef int32_t a, b, c, d
    cdef int lane, top = cursor.top
    memcpy(keys, values, 16)
    for lane in range(4):
        keys[lane] = keys[lane] & 0x7FFFFFFC | lane
    a, b = max(keys[0], keys[1]), min(keys[0], keys[1])
    c, d = max(keys[2], keys[3]), min(keys[2], keys[3])
    keys[0], a, b, keys[3] = max(a, c), min(a, c), max(b, d), min(b, d)
    keys[1], keys[2] = max(a, b), min(a, b)
    for lane in range(4):
        cursor.places[top], cursor.keys[top] = place + (keys[lane] & 3), keys[lane]
        top += <uint32_t>keys[lane] <= most
    cursor.top = top


cdef inline bint lane_overlaps(const BvhNode* node, int lane, FloatAABB box) noexcept nogil:
    # Also true if they only touch.
    return (
        (node.left[lane] <= box.right) & (box.left <= node.right[lane])
        & (node.top[lane] <= box.bottom) & (box.top <= node.bottom[lane])
    )


cdef inline int next_overlapping(Bvh tree, BvhCursor* cursor, FloatAABB box) noexcept nogil:
    # The next leaf whose box overlaps or touches `box`.
    cdef const BvhNode* node
    cdef uint32_t place
    cdef int lane, top = cursor.top
    while top:
        top -= 1
        place = cursor.places[top]
        if place < 1 << LEVEL_SHIFT:
            cursor.top, cursor.waste = top, cursor.waste - 1
            return place
        node = open_node(tree, cursor, &place)
        for lane in range(3, -1, -1):
            cursor.places[top] = place + lane
            top += lane_overlaps(node, lane, box)
    cursor.top = 0
    return -1


cdef inline int next_within(
    Bvh tree, BvhCursor* cursor, double x, double y, double distance
) noexcept nogil:
    # The next leaf whose box is that near to a point. Near ones tend to come first.
    cdef uint32_t most = limit_of(distance * distance)
    cdef const BvhNode* node
    cdef float[4] keys
    cdef uint32_t place
    while cursor.top:
        cursor.top -= 1
        if not cursor.keys[cursor.top] <= most:
            continue
        place = cursor.places[cursor.top]
        if place < 1 << LEVEL_SHIFT:
            return place
        node = open_node(tree, cursor, &place)
        bvh_distances(<const float*>node, <float>x, <float>y, keys)
        push_children(cursor, place, keys, most)
    return -1


cdef inline BvhRay ray_of(AABB aabb, double x, double y) noexcept nogil:
    # For a box that moves by (x, y).
    return BvhRay(
        aabb.left if x < 0 else aabb.right, aabb.right if x < 0 else aabb.left,
        1 / x if fabs(x) > 1e-20 else -1e20 if x < 0 else 1e20,
        aabb.top if y < 0 else aabb.bottom, aabb.bottom if y < 0 else aabb.top,
        1 / y if fabs(y) > 1e-20 else -1e20 if y < 0 else 1e20,
    )


cdef inline int next_along(
    Bvh tree, BvhCursor* cursor, const BvhRay* ray, double time
) noexcept nogil:
    # The next leaf whose box the ray meets within that part of its move. Early ones tend to lead.
    cdef const BvhNode* node
    cdef uint32_t most = limit_of(time)
    cdef float[4] keys
    cdef uint32_t place
    while cursor.top:
        cursor.top -= 1
        if not cursor.keys[cursor.top] <= most:
            continue
        place = cursor.places[cursor.top]
        if place < 1 << LEVEL_SHIFT:
            return place
        node = open_node(tree, cursor, &place)
        bvh_times(<const float*>node, <const float*>ray, keys)
        push_children(cursor, place, keys, most)
    return -1
