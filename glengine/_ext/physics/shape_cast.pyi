# This module has a C interface only: see ext/physics/shape_cast.pxd.
