# This module has a C interface only: see ext/world/queries.pxd.
