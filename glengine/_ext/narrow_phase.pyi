# This module has a C interface only: see ext/narrow_phase.pxd.
