"""A tree of bounding boxes, for what is searched many times and does not move meanwhile."""

from glengine._ext.geometry.convex cimport Extent, joined

cdef enum:
    DEEPEST = 48  # from there on leaves are halved in any order, which bounds the recursion


cdef inline double middle(const Node* node, bint across) noexcept nogil:
    return node.extent.left + node.extent.right if across else node.extent.top + node.extent.bottom


cdef int split(Node* leaves, int count) noexcept nogil:
    # Parts the leaves across the longer spread of their middles. Returns how many come first.
    cdef Extent spread = Extent(1e300, 1e300, -1e300, -1e300)
    cdef double x, y
    cdef int i, first = 0
    for i in range(count):
        x, y = middle(&leaves[i], True), middle(&leaves[i], False)
        spread = joined(spread, Extent(x, y, x, y))
    cdef bint across = spread.right - spread.left > spread.bottom - spread.top
    cdef double cut = (spread.left + spread.right if across else spread.top + spread.bottom) / 2
    for i in range(count):
        if middle(&leaves[i], across) < cut:
            leaves[i], leaves[first] = leaves[first], leaves[i]
            first += 1
    return first


cdef void branch(Node* leaves, int count, Node* tree, int at, int depth) noexcept nogil:
    if count == 1:
        tree[at] = Node(leaves[0].extent, leaves[0].item, at + 1)
        return
    cdef int first = split(leaves, count) if depth < DEEPEST else 0
    if not 0 < first < count:
        first = count // 2
    branch(leaves, first, tree, at + 1, depth + 1)
    branch(leaves + first, count - first, tree, at + 2 * first, depth + 1)
    cdef Extent both = joined(tree[at + 1].extent, tree[at + 2 * first].extent)
    tree[at] = Node(both, -1, at + 2 * count - 1)


cdef void grow_tree(Node* leaves, int count, Node* tree) noexcept nogil:
    if count:
        branch(leaves, count, tree, 0, 0)
