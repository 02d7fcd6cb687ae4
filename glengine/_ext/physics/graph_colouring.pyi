# This module has a C interface only: see ext/physics/graph_colouring.pxd.
