# This module has a C interface only: see ext/ecs/clips.pxd.
