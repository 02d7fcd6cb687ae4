"""`glengine new`: a small working game to start from."""

import argparse
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from glengine.cli.arguments import AddParser
from glengine.cli.games import samples_folder
from glengine.errors import FileError

STARTER = Path(__file__).with_name("starter")
WORKFLOW = ".github/workflows/pack.yml"
SHARED_ART = ("cast.json", "cast.png", "meadow.png", "meadow_far.png", "meadow_near.png")


def register(add_parser: AddParser) -> None:
    parser = add_parser("new", help="start a game, with art, a map, a test and a workflow")
    parser.add_argument("folder", metavar="DIR")
    parser.set_defaults(run=new)


def new(options: argparse.Namespace) -> int:
    folder = Path(options.folder)
    sources = {name: STARTER / name for name in ("main.py", "test_main.py", "art/level.tmx")}
    sources |= {f"art/{name}": samples_folder() / "art" / name for name in SHARED_ART}
    if not os.path.lexists(folder / WORKFLOW):
        sources[WORKFLOW] = STARTER / "pack.yml"
    if taken := [name for name in sources if os.path.lexists(folder / name)]:
        raise FileError(f"{folder} already has {', '.join(taken)}, so nothing was written")
    written: list[Path] = []
    try:
        for name, source in sources.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with open(folder / name, "xb") as file:
                written.append(folder / name)
                file.write(source.read_bytes())
    except OSError as error:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise FileError(f"{error.filename or folder} cannot be written: {error.strerror}") from None
    print(f"Made {folder}. Play it, and edit it meanwhile:\n")
    print(f"    glengine play --watch {quoted(str(folder / 'main.py'))}")
    return 0


def quoted(path: str) -> str:
    """For this system's shell. cmd.exe keeps single quotes, and PowerShell takes either kind."""
    if sys.platform != "win32":
        return shlex.quote(path)
    return path if re.fullmatch(r"[\w.:\\/-]+", path) else f'"{path}"'
