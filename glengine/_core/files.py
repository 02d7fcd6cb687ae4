"""Finding, reading and writing a game's files."""

import os
import re
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from glengine._core import file_tracking
from glengine._core.callers import search_path
from glengine.errors import FileError, suggestion

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 256 << 20
IMAGES = (
    ".png", ".apng", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".avif", ".tif", ".tiff", ".fli",
    ".flc", ".tga", ".ase", ".aseprite",
)  # fmt: skip
MAPS = (".tmx", ".tmj", ".json", ".world", ".ldtk")
SOUNDS = (".wav", ".wave", ".ogg", ".oga", ".opus", ".mp3", ".flac")
PAUSES = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)  # seconds between tries: 2 in all
DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)", re.I)


def find_file(name: PathLike) -> Path:
    """A file that the game has just named: beside its code, or in the working directory."""
    return locate(name, *search_path())


def locate(name: PathLike, *folders: Path) -> Path:
    """The file called `name` in the first of `folders` that has it.

    Names saved on Windows or macOS work everywhere: backslashes, another case, and accents
    composed in another way.
    """
    text = os.fspath(name)
    relative = Path(text.replace("\\", "/"))
    for folder in folders:
        for path in (folder / text, folder / relative):
            if os.path.exists(path):
                return path
    for folder in folders:
        if found := _match_loosely(folder / relative):
            return found
    wanted = Path(os.path.normpath(folders[0] / relative))
    raise FileError(f"{wanted} does not exist{suggestion(wanted.name, _names_in(wanted.parent))}")


@contextmanager
def open_file(path: Path, *, watched: bool = True) -> Iterator[BinaryIO]:
    """A regular file to read. Whatever goes wrong with it is a FileError."""
    if watched:
        file_tracking.note(path)
    try:
        if not path.is_file():  # a pipe or a device could block for ever
            raise FileError(f"{path} is {'a folder' if path.is_dir() else 'not a regular file'}")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}") from None


def read_file(path: Path, *, watched: bool = True) -> bytes:
    """All of a regular file of at most 256 MB. One that a game itself writes is not `watched`."""
    with open_file(path, watched=watched) as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise FileError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return file.read()


def write_file(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    with writing(path) as file:
        file.write(data)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A temporary file, which replaces `path` if all goes well. Any OSError is a FileError."""
    if sys.platform == "win32" and DEVICE.match(path.name):
        raise FileError(f"{path} cannot be written: Windows keeps that name for a device")
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"{path} cannot be written: it is not a regular file")
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with open(temporary, "xb") as file:
            try:
                yield file
                file.flush()
                _sync(file.fileno())
                file.close()
                patiently(lambda: os.replace(temporary, target))
            finally:
                with suppress(OSError):  # Windows cannot remove a file that is open
                    file.close()
                with suppress(OSError):
                    patiently(lambda: temporary.unlink(missing_ok=True))
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}") from None
    with suppress(OSError):  # so that the new name outlasts a power cut, where the system allows
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def patiently(change: Callable[[], object]) -> None:
    """Rename or remove a file, which Windows refuses while a virus scanner has it open."""
    for pause in PAUSES:
        with suppress(PermissionError):
            change()
            return
        threading.Event().wait(pause)  # the simulation imports this module, and never the clock
    change()


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # whose fsync leaves data in the drive's cache
        import fcntl

        with suppress(OSError):  # some file systems have only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _match_loosely(path: Path) -> Path | None:
    found = Path(path.anchor)
    for part in path.parts[1 if path.anchor else 0 :]:
        if not os.path.exists(found / part):
            matches = [name for name in _names_in(found) if _fold(name) == _fold(part)]
            if len(matches) != 1:
                return None
            part = matches[0]
        found /= part
    return found
