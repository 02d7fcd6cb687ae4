"""`glengine check-saves`: load a folder of old saved games in the game as it is now."""

import argparse
import os
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glengine._core.files import read_file
from glengine.cli.arguments import AddParser
from glengine.cli.games import find_game, start_of
from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.saves import Saves


def register(add_parser: AddParser) -> None:
    parser = add_parser("check-saves", help="check that old saved games still load")
    parser.add_argument("game", metavar="SAMPLE|FILE.py")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="with the .game files")
    parser.set_defaults(run=check_saves)


def check_saves(options: argparse.Namespace) -> int:
    from unittest.mock import patch

    from glengine.saves.slots import in_use, move, version_of

    files = sorted(options.folder.rglob("*.game"))
    if not files:
        raise FileError(f"there are no .game files in {options.folder}")
    before, failures = set(in_use), 0
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, GLENGINE_SAVES=scratch):
        started = start_of(options.game)
        own = [each for each in in_use if each not in before]
        if not own:
            raise FileError(f"{find_game(options.game)} makes no ge.Saves before it calls ge.run")
        for saves in own:  # in case the game saves by itself
            move(saves, Path(scratch))
        for file in files:
            outcome = _try(file, max(own, key=version_of), started.options)
            failures += outcome.startswith("FAILED")
            print(f"{file.relative_to(options.folder)}: {outcome}")
    print(f"{len(files) - failures} of {len(files)} load")
    return int(failures > 0)


def _try(file: Path, saves: "Saves", options: Any) -> str:
    from glengine.app import App, Scene
    from glengine.app.app import parts_of
    from glengine.app.saved_games import load_file

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            with App(Scene, **options | {"headless": True, "record": None, "replay": None}) as app:
                changes = load_file(parts_of(app), saves, read_file(file), file, None)
                app.step(round(options.get("tick_rate", 60)))
        except Exception as error:
            cause = str(error) if isinstance(error, FileError) else f"playing it raised {error!r}"
            return f"FAILED: {cause.removeprefix(str(file)).lstrip(': ')}"
    remarks = *(each.message for each in caught), *sorted(set(changes.doubts()))
    return "; ".join(["ok", *(f"warning: {each}" for each in remarks)])
