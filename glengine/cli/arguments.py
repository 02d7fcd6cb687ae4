"""Arguments that the subcommands share, and their checks."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._core.files import locate
from glengine.cli.games import HEADLESS_FRAMES
from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.app.launch import Overrides

AddParser = Callable[..., argparse.ArgumentParser]


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, 0 or more, not {text!r}")
    return int(text)


def fraction(text: str) -> float:
    if not 0.1 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0.1 to 1, not {text!r}")
    return float(text)


def output_path(text: str, *endings: str) -> Path:
    """Where to write a result. Checked before the work, not after it."""
    path = Path(text).absolute()
    if path.suffix.lower() not in endings:
        raise FileError(f"{text} cannot be written: its name must end in {' or '.join(endings)}")
    if not os.path.isdir(path.parent):
        raise FileError(f"{text} cannot be written: the folder {path.parent} does not exist")
    return path


def add_run_options(parser: argparse.ArgumentParser) -> "argparse._MutuallyExclusiveGroup":
    """Returns the group of options that cannot go with a replay."""
    parser.add_argument("--headless", action="store_true", help="no window; a tick per frame")
    parser.add_argument(
        "--frames", type=count, metavar="N", help=f"stop after N (headless: {HEADLESS_FRAMES})"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="seed the game's random numbers")
    parser.add_argument(
        "--resolution", type=fraction, metavar="PART", help="draw with fewer pixels, as 0.5"
    )
    exclusive = parser.add_mutually_exclusive_group()
    exclusive.add_argument("--replay", metavar="F", help="play a replay, and compare its checksums")
    return exclusive


def overrides_from(options: argparse.Namespace) -> "Overrides":
    from glengine.app.launch import Overrides

    requested = Overrides(frames=options.frames)
    if options.seed is not None:
        requested.options["seed"] = options.seed
    if options.resolution is not None:
        requested.options["resolution"] = options.resolution
    if options.headless:
        requested.options["headless"] = True
        if options.frames is None and options.replay is None:
            requested.frames = HEADLESS_FRAMES
    if options.replay is not None:
        requested.options["replay"] = locate(options.replay, Path.cwd())
    return requested
