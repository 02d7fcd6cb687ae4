# This module has a C interface only: see ext/physics/joint_batches.pxd.
