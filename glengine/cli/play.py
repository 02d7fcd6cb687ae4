"""`glengine play`: run a sample or a game's file."""

import argparse
import ast
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

from glengine.cli.arguments import AddParser, count, png_path
from glengine.errors import FileError, suggestion
from glengine.files import locate

HEADLESS_FRAMES = 600


def register(add_parser: AddParser) -> None:
    parser = add_parser("play", help="run a sample or a game")
    parser.add_argument("game", nargs="?", default="shooter", metavar="SAMPLE|FILE.py")
    parser.add_argument("--list", action="store_true", help="list the samples")
    parser.add_argument("--headless", action="store_true", help="no window; a tick per frame")
    parser.add_argument(
        "--frames", type=count, metavar="N", help=f"stop after N (headless: {HEADLESS_FRAMES})"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="seed the game's chance")
    parser.add_argument("--screenshot", metavar="F.png", help="save the last frame")
    tape = parser.add_mutually_exclusive_group()
    tape.add_argument("--record", metavar="F", help="write a replay")
    tape.add_argument("--replay", metavar="F", help="play a replay, and compare its checksums")
    parser.add_argument("--check", action="store_true", help="run each tick twice, and compare")
    parser.set_defaults(run=play)


def samples() -> dict[str, Path]:
    """Each sample's main file: NAME.py, or NAME/__main__.py."""
    spec = find_spec("glengine.samples")
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent
    found = {path.stem: path for path in folder.glob("[!_]*.py")}
    found |= {path.parent.name: path for path in folder.glob("*/__main__.py")}
    return dict(sorted(found.items()))


def play(options: argparse.Namespace) -> int:
    if options.list:
        for name, path in samples().items():
            summary = ast.get_docstring(ast.parse(path.read_bytes())) or ""
            print(f"{name:<10} {summary.splitlines()[0]}")
        return 0

    from glengine.app.launch import Overrides, overrides

    path = find_game(options.game)
    asked = Overrides(frames=options.frames)
    if options.screenshot is not None:
        asked.screenshot = png_path(options.screenshot)
    if options.seed is not None:
        asked.options["seed"] = options.seed
    if options.headless:
        asked.options["headless"] = True
        if options.frames is None and options.replay is None:
            asked.frames = HEADLESS_FRAMES
    if options.record is not None:
        asked.options["record"] = Path(options.record).absolute()
    if options.replay is not None:
        asked.options["replay"] = locate(options.replay, Path.cwd())
    if options.check:
        asked.options["check"] = True
    token = overrides.set(asked)
    before = sys.argv, sys.path[:]
    sys.argv = [str(path)]
    try:
        if options.game in samples():
            runpy.run_module(f"glengine.samples.{options.game}", run_name="__main__")
        else:
            sys.path.insert(0, str(path.parent))  # as `python FILE.py` does
            runpy.run_path(str(path), run_name="__main__")
    finally:
        sys.argv, sys.path[:] = before
        overrides.reset(token)
    for wanted in ("screenshot", "record", "replay", "check"):
        if getattr(options, wanted) and not asked.used:
            raise FileError(f"{path} never called ge.run, so there is no {wanted}")
    if asked.outcome:
        print(asked.outcome)
    if options.check:
        print("Every tick came out the same twice")
    if asked.screenshot is not None:
        print(f"Saved a screenshot: {asked.screenshot}")
    return 0


def find_game(name: str) -> Path:
    known = samples()
    if name in known:
        return known[name]
    if not name.lower().endswith(".py"):
        hint = suggestion(name, known) or ": see glengine play --list"
        raise FileError(f"{name!r} is neither a sample nor a .py file{hint}")
    path = locate(name, Path.cwd())
    if not path.is_file():
        raise FileError(f"{path} is not a file")
    return path
