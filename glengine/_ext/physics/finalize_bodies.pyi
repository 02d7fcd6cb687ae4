# This module has a C interface only: see ext/physics/finalize_bodies.pxd.
