#!/bin/sh
# Prints the Debian packages that the given Python still needs to build extensions in a venv.
command -v cc >/dev/null || echo build-essential
"$1" -c 'import ensurepip' 2>/dev/null || echo python3-venv
"$1" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    echo python3-dev
