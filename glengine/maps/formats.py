"""Detects a map file's format from its content, and reads Tiled's worlds."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from glengine._core.files import locate, read_file
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.errors import FileError
from glengine.maps.json_tree import from_json, is_json, parse_json, read_tree
from glengine.maps.level import Level, NamedLevels, no_level
from glengine.maps.sources import Sources
from glengine.maps.tmx import TmxReader
from glengine.maps.xml_tree import parse_xml

MAX_MAPS = 1024
# What keeps a pattern from taking for ever: few repeats, none of a group, and short names.
MAX_REPEATS, MAX_NAME = 4, 100


def read_levels(path: Path, level: str | None, sources: Sources) -> Level | NamedLevels:
    """A single Tiled map, or else the levels of a world or a project."""
    data = read_file(path)
    tree = parse_json(path, data) if is_json(data) else None
    if tree is not None and "defs" in tree:
        from glengine.maps.ldtk import read_project

        return read_project(path, tree, level, sources)
    if tree is not None and (tree.get("type") == "world" or "maps" in tree or "patterns" in tree):
        return _read_world(path, tree, level, sources)
    if level is not None:
        raise FileError(f"{path} is a single map, so it has no level {level!r}")
    root = parse_xml(path, data, "map") if tree is None else from_json(path, tree, "map")
    return TmxReader(root, sources, Vec2()).read()


def _read_world(
    path: Path, tree: dict[str, Any], level: str | None, sources: Sources
) -> NamedLevels:
    try:
        places = {
            os.fspath(each["fileName"]): finite_vector((each["x"], each["y"]), "a map's place")
            for each in tree.get("maps", ())
        }
        for pattern in tree.get("patterns", ())[:MAX_MAPS]:
            for file, place in _matches(pattern, path.parent).items():
                places.setdefault(file, place)
    except KeyError as error:
        raise FileError(f"{path}: an entry needs a {error}") from None
    except (TypeError, ValueError, AttributeError, OverflowError, OSError, re.error) as error:
        raise FileError(f"{path}: {error}") from None
    if len(places) > MAX_MAPS:
        raise FileError(f"{path} has more than the limit of {MAX_MAPS:,} maps")
    levels = []
    for file, place in places.items():
        if level not in (None, name := PureWindowsPath(file).stem):
            continue
        try:
            root = read_tree(locate(file, path.parent), "map")
        except FileError as error:
            raise FileError(f"{path} needs {file}, but {error}") from None
        reader = TmxReader(root, sources, *((place, f"{name}/") if level is None else (Vec2(), "")))
        levels.append((name, reader.read()))
    if not levels:
        raise no_level(path, level, [PureWindowsPath(file).stem for file in places])
    return levels


def _matches(pattern: dict[str, Any], folder: Path) -> dict[str, Vec2]:
    text = pattern["regexp"]
    bare = re.sub(r"\\.", "x", text)
    if (
        len(text) > 200
        or len(re.findall(r"[*+?{|]", bare)) > MAX_REPEATS
        or re.search(r"\)[*+{]|\\\d", bare + text)
    ):
        raise ValueError(
            f"the pattern {text!r:.80} has over {MAX_REPEATS} repeats, or repeats a group"
        )
    if (expression := re.compile(text)).groups != 2:
        raise ValueError(f"the pattern {text!r} must capture two numbers")
    found = (
        expression.search(name) for name in sorted(os.listdir(folder)) if len(name) <= MAX_NAME
    )
    return {
        match.string: finite_vector(
            [
                int(match[n]) * float(pattern.get(f"multiplier{axis}", 1))
                + pattern.get(f"offset{axis}", 0)
                for n, axis in enumerate("XY", 1)
            ],
            "a map's place",
        )
        for match in found
        if match
    }
