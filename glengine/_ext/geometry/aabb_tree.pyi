# This module has a C interface only: see ext/geometry/aabb_tree.pxd.
