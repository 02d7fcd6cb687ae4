"""The sample `quest`, played to its end: CPU per frame, and the time to save and to load."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median, quantiles
from typing import TYPE_CHECKING

import glengine as ge
from benchmarks.processes import run_ours
from benchmarks.quest_player import press_keys
from benchmarks.table import Row, figure

if TYPE_CHECKING:
    from samples.quest import adventure, menus, screen
else:
    from glengine.samples.quest import adventure, menus, screen

BETWEEN_SAVES = 300  # ticks


def milliseconds(clock: Callable[[], float], *calls: Callable[[], object]) -> float:
    start = clock()
    for call in calls:
        call()
    return (clock() - start) * 1e3


def measure() -> dict[str, list[float]]:
    """Saving and loading go by the wall clock, so that they include the disk."""
    times: dict[str, list[float]] = {"frame": [], "save": [], "load": [], "bytes": []}
    with ge.App(adventure.Adventure, size=screen.SIZE, pixel_art=True, headless=True) as app:
        while isinstance(game := app.scene, adventure.Adventure):
            press_keys(app)
            times["frame"].append(milliseconds(time.thread_time, app.step, app.draw))
            if game.world.tick % BETWEEN_SAVES == 0:
                save = partial(menus.save, game, "slot 1")
                load = partial(app.load_game, screen.SAVES, "slot 1")
                times["save"].append(milliseconds(time.perf_counter, save))
                times["load"].append(milliseconds(time.perf_counter, load))
                times["bytes"].append((screen.SAVES.folder / "slot 1.game").stat().st_size)
    return times


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as saves:
        # Mesa 22's no-op driver can crash in a partial write to a buffer, unless its thread is off.
        times = run_ours("quest", GLENGINE_SAVES=saves, GALLIUM_NOOP="1", GALLIUM_THREAD="0")
    frames, rare = times["frame"], quantiles(times["frame"], n=100)[-1]
    yield Row(
        f"`quest`, CPU per frame over {len(frames):,} frames",
        f"{figure(median(frames))} ms",
        "",
        f"99th percentile {figure(rare)} ms",
    )
    for name, key in (("Saving it", "save"), ("Loading it", "load")):
        slowest = f"slowest of {len(times[key])}: {figure(max(times[key]))} ms"
        yield Row(name, f"{figure(median(times[key]))} ms", "", slowest)
    yield Row("Its largest save", f"{max(times['bytes']) / 1e3:.0f} kB")


if __name__ == "__main__":
    print(json.dumps(measure()))
