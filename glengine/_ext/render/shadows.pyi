# This module has a C interface only: see ext/render/shadows.pxd.
