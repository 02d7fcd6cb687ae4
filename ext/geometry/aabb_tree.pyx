"""A tree of bounding boxes, for what is searched many times and does not move meanwhile."""

from glengine._ext.geometry.convex cimport AABB, aabb_union

cdef enum:
    MAX_DEPTH = 48  # from there on leaves are halved in any order, which bounds the recursion


cdef inline double middle(const Node* node, bint along_x) noexcept nogil:
    return node.aabb.left + node.aabb.right if along_x else node.aabb.top + node.aabb.bottom


cdef int split(Node* leaves, int count) noexcept nogil:
    # Parts the leaves across the longer spread of their middles. Returns how many come first.
    cdef AABB spread = AABB(1e300, 1e300, -1e300, -1e300)
    cdef double x, y
    cdef int i, first = 0
    for i in range(count):
        x, y = middle(&leaves[i], True), middle(&leaves[i], False)
        spread = aabb_union(spread, AABB(x, y, x, y))
    cdef bint along_x = spread.right - spread.left > spread.bottom - spread.top
    cdef double cut = (spread.left + spread.right if along_x else spread.top + spread.bottom) / 2
    for i in range(count):
        if middle(&leaves[i], along_x) < cut:
            leaves[i], leaves[first] = leaves[first], leaves[i]
            first += 1
    return first


cdef void build_branch(Node* leaves, int count, Node* tree, int at, int depth) noexcept nogil:
    if count == 1:
        tree[at] = Node(leaves[0].aabb, leaves[0].item, at + 1)
        return
    cdef int first = split(leaves, count) if depth < MAX_DEPTH else 0
    if not 0 < first < count:
        first = count // 2
    build_branch(leaves, first, tree, at + 1, depth + 1)
    build_branch(leaves + first, count - first, tree, at + 2 * first, depth + 1)
    cdef AABB both = aabb_union(tree[at + 1].aabb, tree[at + 2 * first].aabb)
    tree[at] = Node(both, -1, at + 2 * count - 1)


cdef void build_tree(Node* leaves, int count, Node* tree) noexcept nogil:
    if count:
        build_branch(leaves, count, tree, 0, 0)
