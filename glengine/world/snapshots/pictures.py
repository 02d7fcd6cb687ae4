"""Lets a saved game show today's art, where its images came from files."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from glengine._core.files import locate
from glengine._core.kinds import expect
from glengine.assets.image import Image, file_of, place_in_file, read_image
from glengine.errors import FileError
from glengine.world.layer_recipes import portable


def describe_pictures(things: tuple[Any, ...], folders: tuple[Path, ...]) -> tuple[Any, ...]:
    """For each image among a snapshot's things: its number, and where in which file it is."""
    found = []
    for number, thing in enumerate(things):
        if type(thing) is Image and (place := place_in_file(thing)) is not None:
            area = None if file_of(thing) else (*place[2:], *thing.size)
            found.append((number, portable(place[0], folders), place[1], area))
    return tuple(found)


def read_pictures(described: tuple[Any, ...], folders: tuple[Path, ...]) -> dict[int, Image]:
    """By number. The stored pixels stand in if a file is gone, or a sheet has another width."""
    files: dict[str, Image | None] = {}
    found = {}
    for number, file, width, area in described:
        if expect(str, file) not in files:
            files[file] = None
            with suppress(FileError):
                files[file] = read_image(locate(file, *folders, Path.cwd()))
        if (image := files[file]) is not None and (area is None or image.size[0] == width):
            with suppress(ValueError):
                found[expect(int, number)] = image if area is None else image.crop(*area)
    return found
