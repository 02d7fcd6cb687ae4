"""The sample `quest`, played to its end: CPU per frame, and the time to save and to load."""

import json
import sys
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
    from samples.quest import adventure, menus, screen, title
else:
    from glengine.samples.quest import adventure, menus, screen, title

BETWEEN_SAVES = 300  # ticks
TWO_FRAMES = 2000 / 60  # ms


def milliseconds(*calls: Callable[[], object]) -> tuple[float, float]:
    """Of CPU time, and by the wall clock, which includes the disk."""
    cpu, wall = time.thread_time(), time.perf_counter()
    for call in calls:
        call()
    return (time.thread_time() - cpu) * 1e3, (time.perf_counter() - wall) * 1e3


def measure() -> dict[str, list[tuple[float, float]]]:
    times: dict[str, list[tuple[float, float]]] = {"frame": [], "save": [], "load": []}
    with ge.App(adventure.Adventure, size=screen.SIZE, pixel_art=True, headless=True) as app:
        while isinstance(game := app.scene, adventure.Adventure):
            press_keys(app)
            times["frame"].append(milliseconds(app.step, app.draw))
            if game.world.tick % BETWEEN_SAVES == 0:
                times["save"].append(milliseconds(partial(menus.save, game, "slot 1")))
                times["load"].append(milliseconds(partial(app.load_game, screen.SAVES, "slot 1")))
    return times


def first_load() -> tuple[float, float]:
    """From the title, in a process that has yet to compile the game's scripts."""
    with ge.App(title.Title, size=screen.SIZE, pixel_art=True, headless=True) as app:
        app.draw()
        return milliseconds(partial(app.load_game, screen.SAVES, "slot 1"))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as saves:
        # Mesa 22's no-op driver can crash in a partial write to a buffer, unless its thread is off.
        variables = {"GLENGINE_SAVES": saves, "GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}
        times = run_ours("quest", **variables)
        times["first"] = [run_ours("quest", "first", **variables) for _ in range(5)]
    frames = [cpu for cpu, _ in times["frame"]]
    yield Row(
        f"`quest`, CPU per frame over {len(frames):,} frames",
        f"{figure(median(frames))} ms",
        "",
        f"99th percentile {figure(quantiles(frames, n=100)[-1])} ms",
    )
    for key, name in {
        "save": "Saving",
        "load": "Loading",
        "first": "A process's first load",
    }.items():
        cpu, wall = zip(*times[key], strict=True)
        late = sum(each > TWO_FRAMES for each in cpu)
        yield Row(
            name,
            f"{figure(median(cpu))} ms",
            f"by the wall clock: {figure(median(wall))} ms",
            f"slowest {figure(max(cpu))} ms, {late} of {len(cpu)} over two frames",
        )


if __name__ == "__main__":
    print(json.dumps(first_load() if sys.argv[1:] else measure()))
