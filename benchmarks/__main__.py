"""Prints the tables in the manual. Name groups to run only those; `gpu` has to be named.

A group that has PARTS can be run in part, as in `ordinary.towers`.
"""

import importlib
import os
import platform
import sys

from benchmarks.table import HEADER

GROUPS = (
    "ordinary",
    "sprites",
    "collisions",
    "bodies",
    "bare_loops",
    "threads",
    "queries",
    "dungeon",
    "strategy",
    "navigation",
    "learning",
    "genetic",
    "networks",
    "paths",
    "agents",
    "services",
    "maps",
    "sorting",
    "shapes",
    "adventure",
    "labels",
    "games",
    "quest",
    "network",
    "rendezvous",
    "gpu",
)


def main() -> None:
    chosen = [name.partition(".")[::2] for name in sys.argv[1:] or GROUPS[:-1]]
    if unknown := {group for group, _ in chosen} - set(GROUPS):
        sys.exit(f"no such group: {', '.join(unknown)}. There are: {', '.join(GROUPS)}")
    os.environ["GLENGINE_THREADS"] = "1"  # like the peers, unless a row is about the second core
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or its idle threads would count against numpy
    modules = [importlib.import_module(f"benchmarks.{group}") for group, _ in chosen]
    sources = []
    for module, (group, part) in zip(modules, chosen, strict=True):
        parts = getattr(module, "PARTS", {})
        if part and part not in parts:
            sys.exit(f"{group} has no part {part}. It has: {', '.join(parts) or 'none'}")
        sources.append(parts[part] if part else module.rows)
    print(f"{platform.machine()}, Python {platform.python_version()}\n\n{HEADER}")
    for rows in sources:
        for row in rows():
            print(row, flush=True)
    for module in modules:
        if hasattr(module, "details"):
            print("", *module.details(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
