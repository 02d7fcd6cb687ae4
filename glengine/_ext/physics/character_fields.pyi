# This module has a C interface only: see ext/physics/character_fields.pxd.
