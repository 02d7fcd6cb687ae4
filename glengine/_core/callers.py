"""Finds the game's own code on the call stack, however many calls lie between.

That is where its files are looked for, and what a warning points at.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")
STANDARD_LIBRARY = os.path.dirname(getattr(os, "__file__", ""))


def is_engine(module: str) -> bool:
    return module.partition(".")[0] == "glengine" and not module.startswith("glengine.samples")


def outside_frames() -> Iterator[tuple[int, FrameType]]:
    """Those of neither the engine nor Python's library, nearest first, each with its depth.

    The depth is the `stacklevel` that points at it from the function that loops over this.
    """
    for depth, frame in enumerate(_frames(sys._getframe(1)), 1):
        module, file = str(frame.f_globals.get("__name__")), frame.f_globals.get("__file__")
        # A game may have a module of its own called `platform` or `code`.
        is_standard = module.partition(".")[0] in sys.stdlib_module_names and (
            not file or str(file).startswith(STANDARD_LIBRARY)
        )
        if not (is_standard or is_engine(module)):
            yield depth, frame


def search_path() -> list[Path]:
    """Where to look for a file that the game names: beside its code, then the working directory.

    An installed package may be the game, or a library that calls on its behalf, so the search goes
    on past it. A thread that runs none of the game's code looks beside the main script.
    """
    files = []
    for _, frame in outside_frames():
        files.append(file := frame.f_globals.get("__file__"))
        if not INSTALLED.search(str(file)):
            break
    else:
        files.append(getattr(sys.modules.get("__main__"), "__file__", None))
    first, *others = map(_folder_of, files)
    return list(dict.fromkeys([first, Path.cwd(), *others]))


def defining_folder(cls: type) -> Path:
    """The folder of the file whose `class` statement is running."""
    scopes = (frame.f_globals for frame in _frames(sys._getframe()))
    scope = next((each for each in scopes if each.get("__name__") == cls.__module__), {})
    return _folder_of(scope.get("__file__"))


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _folder_of(file: str | None) -> Path:
    """Code that has no file, as in a REPL, gets the working directory."""
    return Path(file).absolute().parent if file else Path.cwd()
