# This module has a C interface only: see ext/box_tree.pxd.
