# This module has a C interface only: see ext/sweep.pxd.
