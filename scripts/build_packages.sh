#!/bin/sh
# Prints the Debian packages that the given Python still needs to build extensions in a venv.
# moderngl is C++, and on ARM has no wheel.
{ command -v cc && command -v g++; } >/dev/null || echo build-essential
"$1" -c 'import ensurepip' 2>/dev/null || echo python3-venv
"$1" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    echo python3-dev
# Nor has glcontext for every Python, and it includes X11's headers.
[ "$(uname -m)" = x86_64 ] || echo libx11-dev
