"""Settings and progress that outlast a run.

A slot is the JSON file {"format": 1, "version": ..., "crc32": ..., "data": ...}. `format` is this
envelope's, `version` is the game's, and the CRC is of the bytes of `data` as they stand there.
"""

import math
import os
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_origin
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
import platformdirs

from glengine._core import side_effects
from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.vec2 import Vec2
from glengine.errors import FileError
from glengine.saves import game_file
from glengine.saves.game_file import GameFile, SavedGame
from glengine.saves.round_trip import first_change
from glengine.saves.slot_files import Corrupt, SlotFiles, check_name

if TYPE_CHECKING:
    from glengine.saves.migration import Migration
    from glengine.world.changes import Changes

FORMAT = 1
MAX_BYTES = 64 << 20
MAX_DEPTH = 100

Stored = tuple[bool, int, bytes]  # whether it is the backup, its version and its data

in_use: "WeakKeyDictionary[Saves, None]" = WeakKeyDictionary()  # for `glengine check-saves`


class Stamp(msgspec.Struct):
    format: int


class Envelope(Stamp):
    version: int
    data: msgspec.Raw
    crc32: int | None = None  # a person who edits the file takes it out


class Saves:
    """Named slots of data for one `game`, in the user's data folder or else in `folder`.

    Data is what JSON can hold, with dataclasses and Vec2. When its layout changes, raise `version`
    and give a migration: `migrations[1]` takes the data of version 1 and returns that of 2.
    `game_migrations` are the same for what `App.save_game` writes. Each is given a `Migration`.
    """

    _folder: Path
    _files: SlotFiles[Envelope]
    _game_files: SlotFiles[GameFile]

    def __init__(
        self,
        game: str,
        *,
        version: int = 1,
        migrations: Mapping[int, Callable[[Any], Any]] | None = None,
        folder: PathLike | None = None,
        game_migrations: "Mapping[int, Callable[[Migration], object]] | None" = None,
    ) -> None:
        check_name(game, "game")
        self._version = whole_number(version, "version", 1, 2**31)
        self._migrations = dict(migrations or {})
        self._game_migrations = dict(game_migrations or {})
        self._types: dict[str, Any] = {}  # that each slot was last loaded as
        if folder is None and (root := os.environ.get("GLENGINE_SAVES")):
            folder = Path(root, game)
        usual = platformdirs.user_data_dir(game, appauthor=False)
        move(self, Path(usual if folder is None else folder).absolute())
        in_use[self] = None

    @property
    def folder(self) -> Path:
        return self._folder

    def slots(self) -> list[str]:
        """The names of those that have been saved, sorted."""

        def look(waiting: dict[Path, Stored | None]) -> list[str]:
            own = {path.stem: new for path, new in waiting.items() if path.parent == self._folder}
            stored: list[str] = side_effects.ask("slots", self._files.slots, list[str], [])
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
        path, _ = self._files.paths(slot)
        try:
            body = to_json(data)
        except TypeError as error:
            raise TypeError(f"the slot {slot!r} cannot be saved: {error}") from None
        if len(body) > MAX_BYTES:
            raise ValueError(f"a save holds at most {MAX_BYTES >> 20} MB, not {len(body) >> 20}")
        envelope = Envelope(FORMAT, self._version, msgspec.Raw(body), zlib.crc32(body))
        action = partial(self._files.write, slot, msgspec.json.encode(envelope))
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
        paths = self._files.paths(slot)
        if type is not Any:
            self._types[slot] = type

        def look(waiting: dict[Path, Stored | None]) -> Stored | None:
            if paths[0] in waiting:
                return waiting[paths[0]]
            return side_effects.ask("load", partial(self._fetch, slot), Stored | None, None)

        if (good := side_effects.read(look)) is None:
            return default
        path = paths[good[0]]
        try:
            data = msgspec.json.decode(good[2])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise FileError(f"the replay's copy of {path} is corrupt: {error}") from None
        data = self._migrate(data, good[1], path)
        if type is Any:
            return data
        try:
            return msgspec.convert(_plain(data), type, str_keys=True, dec_hook=_restore)
        except msgspec.ValidationError as error:
            raise FileError(f"{path} does not hold what the game expects: {error}") from None

    def delete(self, slot: str) -> None:
        """Remove a slot, the saved game of that name and their last good copies, if they exist."""
        path, _ = self._files.paths(slot)
        side_effects.write("delete", partial(self._remove, slot), path, None)

    def games(self) -> list[SavedGame]:
        """Those that `App.save_game` has written, in any version of the game, newest first."""
        get = partial(game_file.summaries, self._game_files)
        found: list[game_file.Summary] = side_effects.ask("games", get, list[game_file.Summary], [])
        return [game_file.saved_game(each) for each in found]

    def _migrate(self, data: Any, version: int, path: Path) -> Any:
        for step in self._steps(version, path):
            data = self._migrations[step](data) if step in self._migrations else data
        return data

    def _steps(self, version: int, path: Path) -> Iterator[int]:
        for step in range(version, self._version):
            if step not in self._migrations and step not in self._game_migrations:
                raise FileError(f"{path} is of version {step}, and no migration takes that")
            yield step

    def _fetch(self, slot: str) -> Stored | None:
        good = self._files.read(slot)
        return good and (good[0], good[1].version, bytes(good[1].data))

    def _remove(self, slot: str) -> None:
        self._files.remove(slot)
        self._game_files.remove(slot)


def move(saves: Saves, folder: Path) -> None:
    saves._folder = folder
    saves._files = SlotFiles(folder, (".json", ".backup"), _decode, saves._version)
    saves._game_files = SlotFiles(folder, game_file.ENDINGS, game_file.decode, saves._version)


def game_files_of(saves: Saves) -> SlotFiles[GameFile]:
    return saves._game_files


def version_of(saves: Saves) -> int:
    return saves._version


def changes_since(saves: Saves, version: int, path: Path) -> "Changes":
    """Run the migrations of a saved game of that version."""
    from glengine.saves.migration import Migration
    from glengine.world.changes import Changes

    changes = Changes()
    for step in saves._steps(version, path):
        try:
            saves._game_migrations.get(step, id)(Migration(changes))
        except Exception as error:
            raise FileError(
                f"{path}: the migration from version {step} raised {error!r}"
            ) from error
    return changes


def _decode(text: bytes, path: Path) -> Envelope:
    text = text.removeprefix(b"\xef\xbb\xbf")
    try:
        if msgspec.json.decode(text, type=Stamp).format > FORMAT:
            raise FileError(f"{path} was saved by a newer glengine: update the game")
        envelope = msgspec.json.decode(text, type=Envelope)
        if envelope.crc32 not in (None, zlib.crc32(envelope.data)):
            raise Corrupt("its checksum is wrong")
        msgspec.json.decode(envelope.data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Corrupt(error) from None
    return envelope


def to_json(data: object) -> bytes:
    return msgspec.json.encode(_plain(data))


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
