# This module has a C interface only: see ext/physics/overlap_recovery.pxd.
