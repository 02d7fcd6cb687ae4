"""Reads the grid maps of the Moving AI benchmarks."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glengine._core.files import read_file
from glengine._ext.ai.nav_grid import MAX_CELLS
from glengine.errors import FileError

WALKABLE, BLOCKED = ".GS", "@OTW"
HEADER_LINES = 8


def read_grid(path: Path) -> NDArray[np.bool_]:
    data = read_file(path)
    if len(data) > 6 * MAX_CELLS:
        raise FileError(f"{path} is too large: a grid has at most {MAX_CELLS:,} cells")
    utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    lines = data.decode("utf-16" if utf16 else "utf-8-sig", "replace").strip().splitlines()
    header = [line.lower().split() for line in lines[:HEADER_LINES]]
    if ["map"] not in header:
        raise FileError(f"{path} is not a grid map: it must begin with type, height, width and map")
    first = header.index(["map"]) + 1
    width, height = (_read_size(path, header[:first], name) for name in ("width", "height"))
    if width * height > MAX_CELLS:
        raise FileError(f"{path} is {width:,} by {height:,}, past the limit of {MAX_CELLS:,} cells")
    rows = [line.rstrip() for line in lines[first:]]
    for number, row in enumerate(rows[:height], first + 1):
        if len(row) != width:
            raise FileError(f"{path}, line {number}: the row has {len(row)} cells, not {width}")
    if len(rows) != height:
        raise FileError(f"{path} has {len(rows)} rows, but its height is {height}")
    text = "".join(rows)
    if strays := set(text) - set(WALKABLE + BLOCKED):
        y, x = divmod(min(map(text.index, sorted(strays)[:16])), width)
        raise FileError(
            f"{path}, line {first + 1 + y}: {rows[y][x]!r} is neither walkable ({WALKABLE}) "
            f"nor blocked ({BLOCKED})"
        )
    cells = np.frombuffer(text.encode(), np.uint8).reshape(height, width)
    return np.isin(cells, list(WALKABLE.encode()))


def _read_size(path: Path, header: list[list[str]], name: str) -> int:
    for number, words in enumerate(header, 1):
        if words[:1] == [name]:
            if len(words) == 2 and words[1].isdecimal() and len(words[1]) < 12 and int(words[1]):
                return int(words[1])
            raise FileError(f"{path}, line {number}: {name} must be a whole number above 0")
    raise FileError(f"{path} gives no {name}")
