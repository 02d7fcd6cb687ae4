# This module has a C interface only: see ext/figure_packer.pxd.
