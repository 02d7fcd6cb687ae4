"""The engine's exceptions. A wrong argument is a plain TypeError or ValueError."""

from collections.abc import Iterable


class Error(Exception):
    """The base of every error about files, devices and the state of a world."""


class FileError(Error):
    """A file is missing, broken, too large or cannot be written. The message names it."""


class DeviceError(Error):
    """The machine lacks a display, OpenGL or a sound device. The message says what to do."""


class StaleEntityError(Error):
    """An entity was used after it was destroyed."""


class SnapshotError(Error, ValueError):
    """A snapshot is broken, or is not for this game. The world is left as it was."""


class DesyncError(Error):
    """Two runs that should be the same are not. The message says when, and what differs."""


class NetError(Error):
    """A connection or an HTTP request failed. The message names the address and the cause."""


def suggestion(name: object, known: Iterable[str]) -> str:
    """The end of a message about a misspelt name: " (did you mean 'x'?)", or nothing."""
    from difflib import get_close_matches

    by_folded = {option.casefold(): option for option in known}
    close = get_close_matches(str(name).casefold(), by_folded, n=1)
    return f" (did you mean {by_folded[close[0]]!r}?)" if close else ""
