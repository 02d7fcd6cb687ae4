"""A bounding volume hierarchy of boxes that may move, with four children to a node.

It has no pointers: node `n` is over nodes `4n` to `4n + 3` of the level below. A box that moves is
refitted where it is, and a new one goes at the end, so the tree is always right but grows slower.
Walks count the nodes that they open in vain, and it is sorted again only once that would have paid.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Scratch


cdef struct Leaf:
    FloatAABB box
    uint32_t item


cdef struct SortKey:
    uint32_t[2] centre  # floats, as bits that are in the same order
    uint32_t leaf


cdef void empty_nodes(BvhNode* nodes, Py_ssize_t count) noexcept nogil:
    cdef FloatAABB box = empty_box()
    cdef Py_ssize_t i
    cdef int lane
    for i in range(count):
        for lane in range(4):
            nodes[i].left[lane], nodes[i].top[lane] = box.left, box.top
            nodes[i].right[lane], nodes[i].bottom[lane] = box.right, box.bottom


cdef inline float least(const float* four) noexcept nogil:
    return min(min(four[0], four[1]), min(four[2], four[3]))


cdef inline float greatest(const float* four) noexcept nogil:
    return max(max(four[0], four[1]), max(four[2], four[3]))


cdef inline void fit_parent(Bvh tree, int level, int index) noexcept nogil:
    cdef const BvhNode* node = &tree.nodes[tree.starts[level] + index]
    cdef BvhNode* parent = &tree.nodes[tree.starts[level + 1] + (index >> 2)]
    parent.left[index & 3], parent.top[index & 3] = least(node.left), least(node.top)
    parent.right[index & 3], parent.bottom[index & 3] = greatest(node.right), greatest(node.bottom)


cdef int lay_out(Bvh tree, int capacity) except -1 nogil:
    # Keeps the leaves that there are, and empties all other boxes.
    cdef int[MAX_LEVELS + 1] starts
    cdef int levels = 0, total = 0, width = max(capacity, 4), kept = (tree.count + 3) // 4
    while width > 1:
        levels, width = levels + 1, (width + 3) // 4
        starts[levels], total = total, total + width
    tree.items = <uint32_t*>tree.item_memory.reserve((capacity + 4) * sizeof(uint32_t))
    tree.nodes = <BvhNode*>tree.node_memory.reserve(total * sizeof(BvhNode))
    tree.capacity, tree.levels = capacity, levels
    memcpy(&tree.starts[1], &starts[1], levels * sizeof(int))
    empty_nodes(tree.nodes + kept, total - kept)
    return 0


cdef inline uint32_t ordered_bits(float value) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &value, 4)
    return ~bits if bits >> 31 else bits | 0x80000000U


cdef inline float from_ordered_bits(uint32_t bits) noexcept nogil:
    cdef float value
    bits = bits & 0x7FFFFFFFU if bits >> 31 else ~bits
    memcpy(&value, &bits, 4)
    return value


cdef inline uint64_t rank_of(const SortKey* key, int axis) noexcept nogil:
    # No two are equal, so a crowd on one point splits as evenly as any other.
    return <uint64_t>key.centre[axis] << 32 | key.leaf


cdef void select(SortKey* keys, int count, int split, int axis, uint64_t* seed) noexcept nogil:
    # Puts the `split` least first. Quickselect, with Lomuto's partition and no branch in it.
    cdef uint64_t pivot
    cdef SortKey key
    cdef int i, low
    while 0 < split < count:
        seed[0] = seed[0] * 6364136223846793005ULL + 1442695040888963407ULL
        i = (seed[0] >> 32) * count >> 32
        key, keys[i] = keys[i], keys[count - 1]
        keys[count - 1], pivot, low = key, rank_of(&key, axis), 0
        for i in range(count):  # the pivot comes last, and ends the low part
            key = keys[i]
            keys[i] = keys[low]
            keys[low] = key
            low += rank_of(&key, axis) <= pivot
        if split < low:
            count = low - 1
        else:
            keys, count, split = keys + low, count - low, split - low


cdef int longer_axis(const SortKey* keys, int count) noexcept nogil:
    cdef uint32_t left = keys[0].centre[0], top = keys[0].centre[1], right = left, bottom = top
    cdef int sample, i, samples = min(count, 16)
    for sample in range(1, samples):
        i = sample * (count // samples)
        left, right = min(keys[i].centre[0], left), max(keys[i].centre[0], right)
        top, bottom = min(keys[i].centre[1], top), max(keys[i].centre[1], bottom)
    return (
        from_ordered_bits(bottom) - from_ordered_bits(top)
        > from_ordered_bits(right) - from_ordered_bits(left)
    )


cdef void partition(SortKey* keys, int count, uint64_t* seed) noexcept nogil:
    # As for a k-d tree, but split at powers of two, where the nodes' borders are.
    cdef int split
    while count > 4:
        split = 4
        while 2 * split < count:
            split *= 2
        select(keys, count, split, longer_axis(keys, count), seed)
        partition(keys + split, count - split, seed)
        count = split


@cython.final
cdef class Bvh:
    def __cinit__(self):
        self.node_memory, self.item_memory = Scratch(), Scratch()
        self.clear(0)

    cdef int clear(self, int room) except -1 nogil:
        self.count, self.is_sorted = 0, False
        return lay_out(self, room)

    cdef int append(self, uint32_t item) except -1 nogil:
        if self.count == self.capacity:
            lay_out(self, self.count + self.count // 4 + 4)
            self.refit()
        self.items[self.count] = item
        self.count += 1
        return self.count - 1

    cdef void empty_leaves(self) noexcept nogil:
        empty_nodes(self.nodes, (self.count + 3) // 4)

    cdef void refit_leaf(self, int leaf) noexcept nogil:
        cdef int level
        self.is_sorted = False
        for level in range(1, self.levels):
            leaf >>= 2
            fit_parent(self, level, leaf)

    cdef void refit(self) noexcept nogil:
        cdef int level, index, width = self.count
        self.is_sorted = False
        for level in range(1, self.levels):
            width = (width + 3) // 4
            for index in range(width):
                fit_parent(self, level, index)

    cdef int sort(self) except -1 nogil:
        cdef Leaf* leaves = <Leaf*>malloc((self.count + 1) * (sizeof(Leaf) + sizeof(SortKey)))
        if leaves == NULL:
            with gil:
                raise MemoryError
        cdef SortKey* keys = <SortKey*>(leaves + self.count)
        cdef const BvhNode* node
        cdef FloatAABB box
        cdef uint64_t seed = 1
        cdef int i, count = 0
        for i in range(self.count):
            node = &self.nodes[i >> 2]
            box = FloatAABB(node.left[i & 3], node.top[i & 3], node.right[i & 3], node.bottom[i & 3])
            leaves[count].box, leaves[count].item, keys[count].leaf = box, self.items[i], count
            keys[count].centre[0] = ordered_bits(box.left + box.right)
            keys[count].centre[1] = ordered_bits(box.top + box.bottom)
            count += box.left <= box.right
        partition(keys, count, &seed)
        self.clear(min(count + count // 8 + 4, self.capacity))  # it shrinks, so it cannot fail
        for i in range(count):
            set_box(self, i, leaves[keys[i].leaf].box)
            self.items[i] = leaves[keys[i].leaf].item
        free(leaves)
        self.count, self.debt = count, 0
        self.refit()
        self.is_sorted = True
        return 0
