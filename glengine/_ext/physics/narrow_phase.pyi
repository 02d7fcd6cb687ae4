# This module has a C interface only: see ext/physics/narrow_phase.pxd.
