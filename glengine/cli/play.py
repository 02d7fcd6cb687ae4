"""`glengine play`: run a sample or a game's file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from glengine.cli.arguments import AddParser, add_run_options, count, output_path, overrides_from
from glengine.cli.games import find_game, overridden, run_game, samples, start_of, summary_of
from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.app.launch import Overrides


def register(add_parser: AddParser) -> None:
    parser = add_parser("play", help="run a sample or a game; with neither, a menu of the samples")
    parser.add_argument("game", nargs="?", metavar="SAMPLE|FILE.py")
    parser.add_argument("--list", action="store_true", help="list the samples")
    exclusive = add_run_options(parser)
    exclusive.add_argument("--record", metavar="F", help="write a replay")
    exclusive.add_argument("--watch", action="store_true", help="reload files when you save them")
    parser.add_argument("--check", action="store_true", help="run each tick twice, and compare")
    parser.add_argument("--screenshot", metavar="F.png", help="save the last frame")
    parser.add_argument("--capture", metavar="F", help="save the last 20 s as a GIF or WebP")
    parser.add_argument("--skip", type=count, default=0, metavar="N", help="capture after N frames")
    parser.set_defaults(run=play, refuse=parser.error)


def play(options: argparse.Namespace) -> int:
    if options.list:
        for name, path in samples().items():
            print(f"{name:<11} {summary_of(path)}")
        return 0
    if options.game is None and (options.record or options.replay or options.watch):
        options.refuse("--record, --replay and --watch need a sample or a file")
    if options.game is not None:
        _play(options.game, options)
    else:
        _choose_and_play(options)
    return 0


def _requested_overrides(options: argparse.Namespace) -> "Overrides":
    requested = overrides_from(options)
    if options.screenshot is not None:
        requested.screenshot = output_path(options.screenshot, ".png")
    if options.capture is not None:
        from glengine.app.tools.screen_recorder import RATES, ScreenRecorder

        requested.recorder = ScreenRecorder(output_path(options.capture, *RATES), options.skip)
    if options.record is not None:
        requested.options["record"] = Path(options.record).absolute()
    if options.check:
        requested.options["check"] = True
    return requested


def _play(game: str, options: argparse.Namespace) -> None:
    path, requested = find_game(game), _requested_overrides(options)
    if options.watch:
        from glengine.app.tools.hot_reload import Watcher

        requested.watcher = Watcher(path, lambda: start_of(game))
    try:
        run_game(game, requested)
    finally:
        if requested.watcher is not None:
            requested.watcher.close()
    for wanted in ("screenshot", "capture", "record", "replay", "check", "watch"):
        if getattr(options, wanted) and not requested.used:
            raise FileError(f"{path} never called ge.run, so there is no {wanted}")
    _report(requested)


def _choose_and_play(options: argparse.Namespace) -> None:
    from glengine.app import run
    from glengine.cli.menu import SIZE, Menu

    chosen = None
    while True:
        with overridden(requested := _requested_overrides(options)):
            run(menu := Menu(chosen), size=SIZE, title="glengine")
        if (chosen := menu.chosen) is None:
            return _report(requested)
        run_game(chosen, overrides_from(options))


def _report(requested: "Overrides") -> None:
    if requested.outcome:
        print(requested.outcome)
    if requested.options.get("check"):
        print("Every tick came out the same twice")
    if requested.screenshot is not None:
        print(f"Saved a screenshot: {requested.screenshot}")
    if requested.recorder is not None:
        if requested.recorder.error is not None:
            raise requested.recorder.error
        print(f"Saved a recording: {requested.recorder.path}")
