# This module has a C interface only: see ext/collision/search.pxd.
