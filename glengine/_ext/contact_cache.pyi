# This module has a C interface only: see ext/contact_cache.pxd.
