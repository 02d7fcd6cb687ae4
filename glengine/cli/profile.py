"""`glengine profile`: run a game, and say where its frames' time went."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from glengine._core.files import write_file
from glengine.cli.arguments import AddParser, add_run_options, output_path, overrides_from
from glengine.cli.games import find_game, run_game
from glengine.errors import FileError


def register(add_parser: AddParser) -> None:
    parser = add_parser("profile", help="time each phase of a game's frames")
    parser.add_argument("game", nargs="?", default="shooter", metavar="SAMPLE|FILE.py")
    add_run_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--trace", metavar="F.json", help="for Perfetto (default: GAME.trace.json)")
    parser.set_defaults(run=profile)


def profile(options: argparse.Namespace) -> int:
    from glengine.app.tools.profile import Profile, rows_of

    game, requested = find_game(options.game), overrides_from(options)
    trace = output_path(options.trace or f"{Path(options.game).stem}.trace.json", ".json")
    requested.profile = Profile(live=False)
    with redirect_stdout(sys.stderr if options.json else sys.stdout):
        try:
            run_game(options.game, requested)
        except (KeyboardInterrupt, SystemExit) as stop:  # which are ways to end a game
            if not requested.profile.frames or getattr(stop, "code", None):
                raise
    if not requested.profile.frames:
        cause = "drew fewer than two frames" if requested.used else "never called ge.run"
        raise FileError(f"{game} {cause}, so there is no profile")
    write_file(trace, json.dumps(requested.profile.trace()).encode())
    summary = requested.profile.summary()
    if options.json:
        print(json.dumps(summary | {"trace": str(trace)}, indent=1))
    else:
        rows = rows_of(summary)
        width = max(len(row[0]) for row in rows)
        for name, *cells in rows:
            print(name.ljust(width), *(cell.rjust(9) for cell in cells))
        print(f"\n{summary['frames']:,} frames. A trace for ui.perfetto.dev: {trace}")
    return 0
