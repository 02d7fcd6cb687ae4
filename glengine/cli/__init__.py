"""The `glengine` command. Each module here is one of its subcommands."""

import argparse
import sys
from collections.abc import Sequence

from glengine.cli import check_saves, desync, doctor, map, new, pack, play, profile, rendezvous
from glengine.errors import DesyncError, DeviceError, FileError

__all__: list[str] = []


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("glengine", description="A 2D game engine for Python.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (play, new, profile, pack, map, check_saves, desync, rendezvous, doctor):
        command.register(commands.add_parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser().parse_args(arguments)
    try:
        return int(options.run(options))
    except (FileError, DeviceError, DesyncError) as error:  # a bug keeps its traceback
        print(f"glengine: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
