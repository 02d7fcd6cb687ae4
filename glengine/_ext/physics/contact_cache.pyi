# This module has a C interface only: see ext/physics/contact_cache.pxd.
