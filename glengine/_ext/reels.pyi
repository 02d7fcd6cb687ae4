# This module has a C interface only: see ext/reels.pxd.
