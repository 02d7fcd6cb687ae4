# This module has a C interface only: see ext/collision/nearby_rows.pxd.
