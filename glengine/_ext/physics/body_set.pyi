# This module has a C interface only: see ext/physics/body_set.pxd.
