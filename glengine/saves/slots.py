"""Settings and progress that outlast a run.

A slot is the JSON file {"format": 1, "version": ..., "crc32": ..., "data": ...}. `format` is this
envelope's, `version` is the game's, and the CRC is of the bytes of `data` as they stand there.
"""

import math
import os
import re
import time
import warnings
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, get_origin

import msgspec
import numpy as np
import platformdirs

from glengine._core import side_effects
from glengine._core.files import PathLike, patiently, read_file, write_file
from glengine._core.validation import whole_number
from glengine._ext.vec2 import Vec2
from glengine.errors import FileError
from glengine.saves.round_trip import first_change

FORMAT = 1
MAX_BYTES = 64 << 20
MAX_DEPTH = 100
MAX_NAME = 100  # bytes
ABANDONED = 3600  # seconds, after which a temporary file is taken to be left by a crash
# What one system or another cannot have in a file's name, or takes for a device.
UNFIT = re.compile(
    r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I
)

Stored = tuple[bool, int, bytes]  # whether it is the backup, its version and its data


class Stamp(msgspec.Struct):
    format: int


class Envelope(Stamp):
    version: int
    data: msgspec.Raw
    crc32: int | None = None  # a person who edits the file takes it out


class Corrupt(Exception):
    """A file is not a whole save."""


class Saves:
    """Named slots of data for one `game`, in the user's data folder or else in `folder`.

    Data is what JSON can hold, with dataclasses and Vec2. When its layout changes, raise `version`
    and give a migration: `migrations[1]` takes the data of version 1 and returns that of 2.
    """

    def __init__(
        self,
        game: str,
        *,
        version: int = 1,
        migrations: Mapping[int, Callable[[Any], Any]] | None = None,
        folder: PathLike | None = None,
    ) -> None:
        _check_name(game, "game")
        self._version = whole_number(version, "version", 1, 2**31)
        self._migrations = dict(migrations or {})
        self._types: dict[str, Any] = {}  # that each slot was last loaded as
        if folder is None and (root := os.environ.get("GLENGINE_SAVES")):
            folder = Path(root, game)
        usual = platformdirs.user_data_dir(game, appauthor=False)
        self._folder = Path(usual if folder is None else folder).absolute()

    @property
    def folder(self) -> Path:
        return self._folder

    def slots(self) -> list[str]:
        """The names of those that have been saved, sorted."""

        def look(waiting: dict[Path, Stored | None]) -> list[str]:
            own = {path.stem: new for path, new in waiting.items() if path.parent == self._folder}
            stored: list[str] = side_effects.ask("slots", self._list, list[str], [])
            return sorted(name for name in {*stored, *own} if own.get(name, True))

        return side_effects.read(look)

    def save(self, slot: str, data: object, *, type: Any = Any) -> None:
        """Replace a slot in one step, and keep what it held as the last good copy.

        It warns of data that will not come back as it is, such as a tuple or a key that is a
        number, unless the `type` that it is loaded as restores that. By default this is the one
        that the slot was last loaded as, or else a dataclass's own.

        Raises FileError, with the slot as it was, if the disk is full or a newer version wrote it.
        In an online match the file is written once the tick is confirmed, and a failure warns.
        """
        path, backup = self._paths(slot)
        try:
            body = msgspec.json.encode(_plain(data))
        except TypeError as error:
            raise TypeError(f"the slot {slot!r} cannot be saved: {error}") from None
        if len(body) > MAX_BYTES:
            raise ValueError(f"a save holds at most {MAX_BYTES >> 20} MB, not {len(body) >> 20}")
        envelope = Envelope(FORMAT, self._version, msgspec.Raw(body), zlib.crc32(body))
        action = partial(self._write, envelope, path, backup)
        side_effects.write("save", action, path, (False, self._version, body))
        if change := first_change(data, self._types.get(slot, Any) if type is Any else type):
            warnings.warn(
                f"in the slot {slot!r}, {change}: give `save` and `load` a `type` that describes "
                "it, such as dict[int, str] or a dataclass",
                RuntimeWarning,
                stacklevel=2,
            )

    def load(self, slot: str, default: Any = None, *, type: Any = Any) -> Any:
        """A slot's data, brought up to this version, or `default` if there is none.

        With a `type`, such as a dataclass or `dict[int, Vec2]`, the data is checked and converted.
        A corrupt file is kept aside with a warning, and the last good copy is used. Raises
        FileError, and changes nothing, for a newer version or data that does not fit.
        """
        paths = self._paths(slot)
        if type is not Any:
            self._types[slot] = type

        def look(waiting: dict[Path, Stored | None]) -> Stored | None:
            if paths[0] in waiting:
                return waiting[paths[0]]
            return side_effects.ask("load", partial(self._fetch, *paths), Stored | None, None)

        if (good := side_effects.read(look)) is None:
            return default
        path = paths[good[0]]
        try:
            data = msgspec.json.decode(good[2])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise FileError(f"the replay's copy of {path} is corrupt: {error}") from None
        for version in range(good[1], self._version):
            if version not in self._migrations:
                raise FileError(f"{path} is of version {version}, and no migration takes that")
            data = self._migrations[version](data)
        if type is Any:
            return data
        try:
            return msgspec.convert(_plain(data), type, str_keys=True, dec_hook=_restore)
        except msgspec.ValidationError as error:
            raise FileError(f"{path} does not hold what the game expects: {error}") from None

    def delete(self, slot: str) -> None:
        """Remove a slot and its last good copy, if they exist."""
        paths = self._paths(slot)
        side_effects.write("delete", partial(self._remove, *paths), paths[0], None)

    def _list(self) -> list[str]:
        files = (*self._folder.glob("*.json"), *self._folder.glob("*.backup"))
        return sorted({file.stem for file in files if not UNFIT.search(file.stem)})

    def _fetch(self, path: Path, backup: Path) -> Stored | None:
        good = self._read(path, backup)
        return good and (good[0] == backup, good[1].version, bytes(good[1].data))

    def _write(self, envelope: Envelope, path: Path, backup: Path) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{self._folder} cannot be made: {error.strerror}") from None
        self._clear_abandoned()
        if (good := self._read(path, backup)) and good[0] == path:
            write_file(backup, msgspec.json.encode(good[1]))
        write_file(path, msgspec.json.encode(envelope))

    def _remove(self, *paths: Path) -> None:
        for path in reversed(paths):
            try:
                patiently(partial(path.unlink, missing_ok=True))
            except OSError as error:
                raise FileError(f"{path} cannot be removed: {error.strerror}") from None

    def _paths(self, slot: str) -> tuple[Path, Path]:
        _check_name(slot, "slot")
        return self._folder / f"{slot}.json", self._folder / f"{slot}.backup"

    def _read(self, *paths: Path) -> tuple[Path, Envelope] | None:
        """The first that is whole. Those before it are put aside, once it is known to be usable."""
        found, broken = None, []
        for path in filter(os.path.exists, paths):
            try:
                found = path, self._open(path)
                break
            except Corrupt as error:
                broken.append((path, error))
        outcome = "the last good copy is used" if found else "there is no good copy"
        for path, cause in broken:
            message = f"{path} is corrupt ({cause}), and {outcome}. {_put_aside(path)}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        return found

    def _open(self, path: Path) -> Envelope:
        text = read_file(path, watched=False).removeprefix(b"\xef\xbb\xbf")
        try:
            if msgspec.json.decode(text, type=Stamp).format > FORMAT:
                raise FileError(f"{path} was saved by a newer glengine: update the game")
            envelope = msgspec.json.decode(text, type=Envelope)
            if envelope.crc32 not in (None, zlib.crc32(envelope.data)):
                raise Corrupt("its checksum is wrong")
            msgspec.json.decode(envelope.data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Corrupt(error) from None
        if envelope.version > self._version:
            raise FileError(
                f"{path} was saved by a newer version of the game ({envelope.version}, and this "
                f"is {self._version}): update the game"
            )
        return envelope

    def _clear_abandoned(self) -> None:
        for part in self._folder.glob(f".{'[0-9a-f]' * 12}.part"):
            with suppress(OSError):
                if part.stat().st_mtime < time.time() - ABANDONED:
                    part.unlink()


def _check_name(name: str, label: str) -> None:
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


def _plain(data: object) -> Any:
    """As lists, dicts, strings and numbers. Refuses what JSON would silently lose."""
    try:
        plain = msgspec.to_builtins(data, enc_hook=_simplify)
    except RecursionError:
        raise ValueError(
            f"a save is nested at most {MAX_DEPTH} deep, and cannot hold itself"
        ) from None
    level = [plain]
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for item in level:
            if isinstance(item, dict | list | tuple):
                below += item.values() if isinstance(item, dict) else item
            elif isinstance(item, float) and not math.isfinite(item):
                raise ValueError(f"a save cannot hold {item}")
        if not (level := below):
            return plain
    raise ValueError(f"a save is nested at most {MAX_DEPTH} deep")


def _simplify(value: object) -> object:
    if isinstance(value, Vec2 | np.ndarray | np.generic):
        return np.asarray(value).tolist()
    raise TypeError(
        f"a save cannot hold {value!r:.60}: use numbers, strings, lists, dicts, dataclasses"
    )


def _restore(wanted: type, value: Any) -> object:
    if wanted is Vec2 and isinstance(value, list | tuple) and len(value) == 2:
        return Vec2(*value)
    if issubclass(get_origin(wanted) or wanted, np.ndarray):
        return np.array(value)
    raise TypeError(f"expected {wanted.__name__}, not {value!r}")
