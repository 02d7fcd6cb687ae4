"""Prints the tables in the manual. Name groups to run only those; `gpu` has to be named."""

import importlib
import os
import platform
import sys

from benchmarks.table import HEADER

GROUPS = (
    "sprites",
    "collisions",
    "bodies",
    "bare_loops",
    "threads",
    "queries",
    "dungeon",
    "strategy",
    "learning",
    "genetic",
    "paths",
    "agents",
    "services",
    "maps",
    "labels",
    "games",
    "network",
    "gpu",
)


def main() -> None:
    chosen = sys.argv[1:] or GROUPS[:-1]
    if unknown := set(chosen) - set(GROUPS):
        sys.exit(f"no such group: {', '.join(unknown)}. There are: {', '.join(GROUPS)}")
    os.environ["GLENGINE_THREADS"] = "1"  # like the peers, unless a row is about the second core
    print(f"{platform.machine()}, Python {platform.python_version()}\n\n{HEADER}")
    modules = [importlib.import_module(f"benchmarks.{group}") for group in chosen]
    for module in modules:
        for row in module.rows():
            print(row, flush=True)
    for module in modules:
        if hasattr(module, "details"):
            print("", *module.details(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
