"""Which files each thing was read from. It is noted only while a game is being watched."""

import os
import threading
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Stamp = tuple[int, int] | None


class Origin(NamedTuple):
    """A file that nothing is known to have been made from has no `thing`."""

    thing: Any
    files: set[Path]
    again: Callable[[], Any] | None


class Log:
    def __init__(self) -> None:
        self.origins: list[Origin] = []
        self.stamps: dict[Path, Stamp] = {}  # from just before each was first read


class _Reading(threading.local):
    files: set[Path] | None = None


log: Log | None = None
_reading = _Reading()


def stamp_of(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def note(path: Path) -> None:
    """Call it before reading a file."""
    if log is not None:
        log.stamps.setdefault(path := path.absolute(), stamp_of(path))
        if _reading.files is not None:
            _reading.files.add(path)


def gathering(files: set[Path], read: Callable[[], T]) -> T:
    """`read()`, which adds to `files` and is no origin itself."""
    before, _reading.files = _reading.files, files
    try:
        return read()
    finally:
        _reading.files = before


def traced(read: Callable[P, T]) -> Callable[P, T]:
    """For a function that makes a thing from files. Only the outermost one counts."""

    @wraps(read)
    def tracing(*arguments: P.args, **options: P.kwargs) -> T:
        if log is None or _reading.files is not None:
            return read(*arguments, **options)
        files, again = set[Path](), partial(read, *arguments, **options)
        log.origins.append(Origin(thing := gathering(files, again), files, again))
        return thing

    return tracing
