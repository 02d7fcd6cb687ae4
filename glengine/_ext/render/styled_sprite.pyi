# This module has a C interface only: see ext/render/styled_sprite.pxd.
