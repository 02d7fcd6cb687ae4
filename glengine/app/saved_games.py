"""`App.save_game` and `App.load_game`."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from glengine._core import side_effects
from glengine._core.files import MAX_FILE_BYTES
from glengine._core.slips import warn_once
from glengine.app.parts import Parts
from glengine.app.scene_runner import GameScene, SceneRunner
from glengine.errors import Error, FileError, SnapshotError
from glengine.saves import Saves, game_file
from glengine.saves.game_file import GameFile
from glengine.saves.slot_files import Corrupt
from glengine.saves.slots import changes_since, game_files_of, to_json, version_of
from glengine.world.changes import Changes
from glengine.world.snapshots.code import Finder, NoClass
from glengine.world.snapshots.snapshot import restore_game, take_game
from glengine.world.subsystems.scripts import Scripts
from glengine.world.world import simulation_of

Done = Callable[[FileError | None], object]


def save_game(
    parts: Parts, saves: Saves, slot: str, scene: GameScene | None, info: object, done: Done | None
) -> None:
    _check(parts, saves, slot)
    runner = parts.stack.visible()[0] if scene is None else parts.stack.runner_of(scene)
    if runner is None:
        raise ValueError(f"only a scene that is on the stack can be saved, not {scene!r:.60}")
    write = partial(_write, parts, saves, slot, runner, to_json(info))
    waits = parts.stack.busy or simulation_of(runner.scene.world).get(Scripts).is_running

    def save() -> None:
        try:
            side_effects.act("save game", write)
        except FileError as error:
            if done is not None:
                done(error)
            elif waits:
                warnings.warn(f"the game was not saved: {error}", RuntimeWarning, stacklevel=1)
            else:
                raise
        else:
            if done is not None:
                done(None)

    if waits:
        with parts.stack:  # which a script that was resumed between ticks is not inside
            parts.gate.when_final(partial(parts.stack.when_idle, save))
    else:
        save()


def load_game(parts: Parts, saves: Saves, slot: str, scene: GameScene | None) -> None:
    _check(parts, saves, slot)
    files = game_files_of(saves)

    def read() -> tuple[bool, bytes] | None:
        good = files.read(slot)
        return good and (good[0], good[2])

    found: tuple[bool, bytes] | None = side_effects.ask(
        "game", read, tuple[bool, bytes] | None, None
    )
    if found is None:
        raise FileError(f"there is no saved game called {slot!r} in {files.folder}")
    load_file(parts, saves, found[1], files.paths(slot)[found[0]], scene)


def load_file(
    parts: Parts, saves: Saves, data: bytes, path: Path, scene: GameScene | None
) -> Changes:
    try:
        game = game_files_of(saves).open(data, path)
        world = game_file.unpack(game.world)
    except Corrupt as error:
        raise FileError(f"{path} is corrupt: {error}") from None
    changes = changes_since(saves, game.version, path)
    new = _scene_class(game, changes, path)() if scene is None else scene

    def restore(runner: SceneRunner) -> None:
        try:
            restore_game(simulation_of(new.world), world, changes)
        except SnapshotError as error:
            cause = str(error).removeprefix("the snapshot cannot be restored: ")
            if isinstance(error.__context__, NoClass):
                cause += ". A migration can `rename` or `remove` it"
            raise FileError(f"{path} does not fit this version of the game: {cause}") from error
        for hook in changes.hooks:
            try:
                hook(new)
            except Exception as error:
                name = getattr(hook, "__qualname__", "a function")
                raise FileError(f"{path}: the migration's {name} raised {error!r}") from error

    replace_all = parts.stack.prepare(new, restore, getattr(new, "after_load", lambda: None))
    parts.gate.when_final(replace_all)
    return changes


def _check(parts: Parts, saves: Saves, slot: str) -> None:
    parts.check_usable()
    if not isinstance(saves, Saves):
        raise TypeError(f"expected a ge.Saves, not {saves!r:.60}")
    game_files_of(saves).paths(slot)
    if parts.driver.match is not None:
        raise Error("a game cannot be saved or loaded during an online match")


def _write(parts: Parts, saves: Saves, slot: str, runner: SceneRunner, info: bytes) -> None:
    cls = type(runner.scene)
    for name in runner.changed_undeclared():
        warn_once(
            ("unsaved", cls.__qualname__, name),
            f"{cls.__name__}.{name} has changed since `start`, but is not saved. Annotate it in "
            "its class or, if it is only for show, start its name with an underscore",
        )
    world = game_file.pack(take_game(simulation_of(runner.scene.world)))
    scene, thumbnail = (cls.__module__, cls.__qualname__), _thumbnail(parts, runner)
    data = game_file.encode(GameFile(version_of(saves), time.time(), scene, info, thumbnail, world))
    if len(data) > MAX_FILE_BYTES:
        raise FileError(f"the game is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    game_files_of(saves).write(slot, data)


def _thumbnail(parts: Parts, runner: SceneRunner) -> game_file.Thumbnail | None:
    screen = parts.screen
    if screen.window is None and screen.display is None:
        return None
    width = game_file.THUMBNAIL_WIDTH
    height = min(max(round(width * screen.size[1] / screen.size[0]), 1), 4 * width)
    # Twice the size, and averaged, so that thin things do not vanish.
    large = screen.picture_of(runner, (2 * width, 2 * height))[..., :3].astype("u2")
    pixels = (large[::2, ::2] + large[1::2, ::2] + large[::2, 1::2] + large[1::2, 1::2]) >> 2
    return width, height, game_file.pack(pixels.astype("u1").tobytes())


def _scene_class(game: GameFile, changes: Changes, path: Path) -> Any:
    module, name = game.scene
    try:
        cls = Finder(()).find_class(module, changes.code(name) or name)
    except ValueError as error:
        raise FileError(f"{path} does not fit this version of the game: {error}") from None
    if not any(base.__module__ == "glengine.app.scene" for base in cls.__mro__):
        raise FileError(f"{path} was saved from {name}, which is not a scene")
    return cls
