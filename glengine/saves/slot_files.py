"""The files of one kind of save: each slot's newest, and the last good copy before it."""

import os
import re
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from glengine._core.files import patiently, read_file, write_file
from glengine.errors import FileError

MAX_NAME = 100  # bytes
ABANDONED = 3600  # seconds, after which a temporary file is taken to be left by a crash
# What one system or another cannot have in a file's name, or takes for a device.
UNFIT = re.compile(
    r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I
)


class Versioned(Protocol):
    version: int


T = TypeVar("T", bound=Versioned)


class Corrupt(Exception):
    """A file is not a whole save."""


@dataclass(frozen=True)
class SlotFiles(Generic[T]):
    folder: Path
    endings: tuple[str, str]  # of a save, and of its backup
    decode: Callable[[bytes, Path], T]  # raises Corrupt
    version: float  # the game's. A file of a later one is refused

    def paths(self, slot: str) -> tuple[Path, Path]:
        check_name(slot, "slot")
        return self.folder / (slot + self.endings[0]), self.folder / (slot + self.endings[1])

    def slots(self) -> list[str]:
        files = (file for ending in self.endings for file in self.folder.glob(f"*{ending}"))
        return sorted({file.stem for file in files if not UNFIT.search(file.stem)})

    def read(self, slot: str) -> tuple[bool, T, bytes] | None:
        """The first that is whole, and whether that is the backup.

        Those before it are put aside, once it is known to be usable.
        """
        found, broken, paths = None, [], self.paths(slot)
        for path in filter(os.path.exists, paths):
            try:
                data = read_file(path, watched=False)
                found = path == paths[1], self.open(data, path), data
                break
            except Corrupt as error:
                broken.append((path, error))
        outcome = "the last good copy is used" if found else "there is no good copy"
        for path, cause in broken:
            message = f"{path} is corrupt ({cause}), and {outcome}. {_put_aside(path)}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        return found

    def open(self, data: bytes, path: Path) -> T:
        save = self.decode(data, path)
        if save.version > self.version:
            raise FileError(
                f"{path} was saved by a newer version of the game ({save.version}, and this "
                f"is {self.version}): update the game"
            )
        return save

    def write(self, slot: str, data: bytes) -> None:
        path, backup = self.paths(slot)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{self.folder} cannot be made: {error.strerror}") from None
        self._clear_abandoned()
        if (good := self.read(slot)) and not good[0]:
            write_file(backup, good[2])
        write_file(path, data)

    def remove(self, slot: str) -> None:
        for path in reversed(self.paths(slot)):
            try:
                patiently(partial(path.unlink, missing_ok=True))
            except OSError as error:
                raise FileError(f"{path} cannot be removed: {error.strerror}") from None

    def _clear_abandoned(self) -> None:
        for part in self.folder.glob(f".{'[0-9a-f]' * 12}.part"):
            with suppress(OSError):
                if part.stat().st_mtime < time.time() - ABANDONED:
                    part.unlink()


def check_name(name: str, label: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a {label}'s name must be a string, not {name!r}")
    if UNFIT.search(name) or not 0 < len(name.encode()) <= MAX_NAME:
        raise ValueError(
            f"a {label}'s name must be 1 to {MAX_NAME} bytes that any system takes as a file's "
            f'name, with none of / \\ : * ? " < > | and no dot at either end, not {name[:120]!r}'
        )


def _put_aside(path: Path) -> str:
    names = (path.with_name(f"{path.name}.corrupt{number}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    try:
        patiently(partial(path.rename, aside))
    except OSError as error:
        return f"It could not be moved: {error.strerror}"
    return f"It is kept as {aside.name}"
