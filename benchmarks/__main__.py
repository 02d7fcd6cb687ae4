"""Prints the table in docs/performance.md. Name groups to run only those."""

import importlib
import platform
import sys

from benchmarks.peers import SCRIPTS
from benchmarks.table import HEADER

GROUPS = ("sprites", "collisions")


def main() -> None:
    chosen = sys.argv[1:] or GROUPS
    if unknown := set(chosen) - set(GROUPS):
        sys.exit(f"no such group: {', '.join(unknown)}. There are: {', '.join(GROUPS)}")
    if not SCRIPTS.is_dir():
        sys.exit(f"the peers' scripts are not in {SCRIPTS}: set GLENGINE_PEERS to their folder")
    print(f"{platform.machine()}, Python {platform.python_version()}\n\n{HEADER}")
    for group in chosen:
        for row in importlib.import_module(f"benchmarks.{group}").rows():
            print(row, flush=True)


if __name__ == "__main__":
    main()
