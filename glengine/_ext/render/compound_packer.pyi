# This module has a C interface only: see ext/render/compound_packer.pxd.
