# This module has a C interface only: see ext/audio/voice.pxd.
