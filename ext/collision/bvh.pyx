"""A bounding volume hierarchy of boxes that may move, with four children to a node.

It is a packed Hilbert R-tree (Kamel and Faloutsos 1993): node `n` is over nodes `4n` to `4n + 3` of
the level below. A box that moves is refitted where it is, and a new one goes at the end, so the
tree is always right but grows slower. Walks count the nodes that they open in vain, and it is
sorted again only once that is likely to pay.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.hilbert cimport hilbert_sort, spare_for


cdef struct Leaf:
    FloatAABB box
    uint32_t item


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
        cdef Leaf* leaves = <Leaf*>malloc(
            self.count * (sizeof(Leaf) + 3 * sizeof(float)) + spare_for(self.count)
        )
        if leaves == NULL:
            with gil:
                raise MemoryError
        cdef float* centres = <float*>(leaves + self.count)
        cdef uint32_t* order = <uint32_t*>(centres + 2 * self.count)
        cdef const BvhNode* node
        cdef FloatAABB box
        cdef int i, lane, count = 0
        for i in range(self.count):
            node, lane = &self.nodes[i >> 2], i & 3
            box = FloatAABB(node.left[lane], node.top[lane], node.right[lane], node.bottom[lane])
            leaves[count], order[count] = Leaf(box, self.items[i]), count
            centres[2 * count], centres[2 * count + 1] = box.left + box.right, box.top + box.bottom
            count += box.left <= box.right and box.top <= box.bottom
        hilbert_sort(centres, order, count, order + self.count)
        self.clear(min(count + count // 8 + 4, self.capacity))  # it shrinks, so it cannot fail
        for i in range(count):
            set_box(self, i, leaves[order[i]].box)
            self.items[i] = leaves[order[i]].item
        free(leaves)
        self.count = count
        self.refit_sorted()
        return 0

    cdef void refit_sorted(self) noexcept nogil:
        self.refit()
        self.is_sorted, self.debt = True, 0
