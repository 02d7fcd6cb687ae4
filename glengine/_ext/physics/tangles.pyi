# This module has a C interface only: see ext/physics/tangles.pxd.
