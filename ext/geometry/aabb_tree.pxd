from glengine._ext.geometry.convex cimport AABB


cdef struct Node:
    # Nodes are in depth-first order, so a traversal needs no stack.
    AABB aabb
    int item  # or -1 for a branch
    int skip  # the first node that is not under this one


# Writes the 2 * count - 1 nodes over `leaves`, whose AABBs and items are set. It reorders them.
cdef void build_tree(Node* leaves, int count, Node* tree) noexcept nogil
