"""`python -m glengine` is the `glengine` command."""

import sys

from glengine.cli import main

if __name__ == "__main__":
    sys.exit(main())
