"""`glengine desync`: say where two machines' games first differed."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._core.files import locate
from glengine.cli.arguments import AddParser
from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.app.replay.file import Trace

SHOWN = 12  # names


def register(add_parser: AddParser) -> None:
    parser = add_parser("desync", help="find what differed between two machines of a match")
    parser.add_argument("files", metavar="FILE.replay", nargs=2, help="one from each machine")
    parser.set_defaults(run=explain)


def explain(options: argparse.Namespace) -> int:
    from glengine.world.snapshots.differences import differing

    paths = [locate(name, Path.cwd()) for name in options.files]
    ours, theirs = map(_trace_in, paths)
    if ours.seed != theirs.seed:
        raise FileError(f"{paths[0]} and {paths[1]} are from different matches")
    first, second = ({state[0]: state[1:] for state in each.states} for each in (ours, theirs))
    agreed: dict[bool, int | None] = {False: None, True: None}  # in the fields, and in everything
    fields: set[str] = set()
    for tick in sorted(first.keys() & second.keys()):
        is_whole = first[tick][0] and second[tick][0]
        items = [first[tick][1], second[tick][1]]
        if not is_whole:
            fields = {
                name for whole, each in (first[tick], second[tick]) if not whole for name in each
            }
            items = [{name: each[name] for name in each if name in fields} for each in items]
        if names := differing(*items):
            when = _when(agreed[is_whole and not fields.issuperset(names[:1])], tick)
            print(f"{ours.player} and {theirs.player} {when}, in:")
            print(*(f"  {name}" for name in names[:SHOWN]), sep="\n")
            if len(names) > SHOWN:
                print(f"  and {len(names) - SHOWN} more")
            return 0
        agreed |= {False: tick, is_whole: tick}
    raise FileError(
        f"{paths[0]} and {paths[1]} differ in none of the ticks that both hold: take one from the "
        "host and one from the guest that it dropped"
    )


def _when(agreed: int | None, tick: int) -> str:
    if tick == 0:
        return "differ from the scene's start"
    if agreed is None:
        return f"already differ after tick {tick}, the earliest that both kept"
    if agreed + 1 == tick:
        return f"first differ after tick {tick}"
    return f"agree after tick {agreed} and differ after tick {tick} (--check keeps every tick)"


def _trace_in(path: Path) -> "Trace":
    from glengine.app.replay import file

    for chunk in file.read(path)[1]:
        if chunk.trace is not None:
            return chunk.trace
    raise FileError(f"{path} was not kept for a desync: `match.problem` names the one that was")
