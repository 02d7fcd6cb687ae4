"""`glengine new`: a small working game to start from."""

import argparse
import os
import shlex
from contextlib import suppress
from pathlib import Path

from glengine.cli.arguments import AddParser
from glengine.cli.games import samples_folder
from glengine.errors import FileError

STARTER = Path(__file__).with_name("starter")
SHARED_ART = ("cast.json", "cast.png", "meadow.png", "meadow_far.png", "meadow_near.png")


def register(add_parser: AddParser) -> None:
    parser = add_parser("new", help="start a game, with art, a map and a test")
    parser.add_argument("folder", metavar="DIR")
    parser.set_defaults(run=new)


def new(options: argparse.Namespace) -> int:
    folder = Path(options.folder)
    sources = {name: STARTER / name for name in ("main.py", "test_main.py", "art/level.tmx")}
    sources |= {f"art/{name}": samples_folder() / "art" / name for name in SHARED_ART}
    if taken := [name for name in sources if os.path.lexists(folder / name)]:
        raise FileError(f"{folder} already has {', '.join(taken)}, so nothing was written")
    written: list[Path] = []
    try:
        (folder / "art").mkdir(parents=True, exist_ok=True)
        for name, source in sources.items():
            with open(folder / name, "xb") as file:
                written.append(folder / name)
                file.write(source.read_bytes())
    except OSError as error:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise FileError(f"{error.filename or folder} cannot be written: {error.strerror}") from None
    print(f"Made {folder}. Play it, and edit it meanwhile:\n")
    print(f"    glengine play --watch {shlex.quote(str(folder / 'main.py'))}")
    return 0
