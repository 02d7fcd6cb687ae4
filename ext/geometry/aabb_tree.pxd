from glengine._ext.geometry.convex cimport Extent


cdef struct Node:
    # Nodes are in depth-first order, so a walk needs no stack.
    Extent extent
    int item  # or -1 for a branch
    int skip  # the first node that is not under this one


# Writes the 2 * count - 1 nodes over `leaves`, whose extents and items are set. It reorders them.
cdef void grow_tree(Node* leaves, int count, Node* tree) noexcept nogil
