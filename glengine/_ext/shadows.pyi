# This module has a C interface only: see ext/shadows.pxd.
