# This module has a C interface only: see ext/geometry/convex.pxd.
