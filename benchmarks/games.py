"""The sample games: CPU per frame, and memory over ten minutes. games NAME PASS runs one."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from types import FrameType
from unittest import mock

import glengine as ge
from benchmarks.processes import run_ours
from benchmarks.table import Row, cpu_time, figure
from glengine._core.profiling import phase
from glengine._ext.core.profiler import enter
from glengine.cli import main

PASSES = {"time": (2, 1), "memory": (10, 12)}  # minutes, and ticks to a frame
GAMES = ("shooter", "platformer", "swarm", "skirmish", "versus", "sandbox", "maze", "balls")
# What a restless player presses. The shooter, the swarm and the skirmish play themselves.
KEYS = {
    "platformer": ["right", "right", "right", "space", "space", "left"],
    "versus": ["w", "a", "d", "space", "up", "left", "right", "enter"],
    "sandbox": ["left", "right", "space", "mouse_left", "r"],
    "maze": ["mouse_left", "mouse_right"],
}


def play(app: ge.App, name: str, minutes: int, stride: int) -> dict[str, list[float]]:
    player, times, megabytes = random.Random(1), [], []
    if first := {"versus": "enter", "balls": "space"}.get(name):
        app.input.press(first)
        app.input.release(first)
    for frame in range(1, round(60 * minutes * app._parts.start.tick_rate) + 1):
        if name in KEYS and frame > 5 and player.random() < 0.1:
            app.input.pointer = player.uniform(0, app.size[0]), player.uniform(50, 500)
            player.choice([app.input.press, app.input.release])(player.choice(KEYS[name]))
        start = time.thread_time()
        app.step()
        if frame % stride == 0:
            app.draw()
        times.append((time.thread_time() - start) * 1e3)
        if frame % round(60 * app._parts.start.tick_rate) == 0:
            megabytes.append(int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6)
    return {"times": [median(times), quantiles(times, n=100)[-1]], "megabytes": megabytes}


def cost_of_marks(app: ge.App) -> float:
    """The milliseconds that the idle profiler takes of a frame: its calls, times what one costs."""
    calls: Counter[object] = Counter()
    marked = phase("other")(int)

    def count(frame: FrameType, event: str, callee: object) -> None:
        if event == "call" or (event == "c_call" and callee is enter):
            calls[callee or frame.f_code] += 1

    app.step(1800)
    sys.setprofile(count)
    for _ in range(600):
        app.step()
        app.draw()
    sys.setprofile(None)
    entering = calls[enter] * cpu_time(partial(enter, "other"), 10**6)
    assert entering and calls[marked.__code__]
    return (entering + calls[marked.__code__] * cpu_time(marked, 10**6)) / 600


def profiler(frame: float) -> Row:
    cost = run_ours("games", "shooter", "marks")
    return Row(
        "The profiler in it, while off",
        f"{figure(1e3 * cost)} µs",
        "",
        f"{100 * cost / frame:.2f}% of a frame",
    )


def phases() -> Row:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "glengine", "profile", "shooter", "--headless", "--json"]
        variables = os.environ | {"GLENGINE_SAVES": folder}
        report = json.loads(subprocess.check_output(command, cwd=folder, env=variables))
    named = sum(each["mean"] for name, each in report["phases"].items() if name != "other")
    share = named / report["frame"]["mean"]
    return Row("Its named phases, while on", f"{share:.1%} of a frame")


def rows() -> Iterator[Row]:
    for name in GAMES:
        # Mesa 22's no-op driver can crash in a partial write to a buffer, unless its thread is off.
        usual, rare = run_ours("games", name, "time", GALLIUM_NOOP="1", GALLIUM_THREAD="0")["times"]
        megabytes = run_ours("games", name, "memory")["megabytes"]
        growth = max(megabytes[5:]) - max(megabytes[:5])
        yield Row(
            f"`{name}`, CPU per frame",
            f"{figure(usual)} ms",
            "",
            f"99th percentile {figure(rare)} ms",
        )
        if name == "shooter":
            yield from (profiler(usual), phases())
        yield Row(
            "Its memory in minutes 6 to 10",
            f"{max(megabytes[5:]):.0f} MB",
            f"in 1 to 5: {max(megabytes[:5]):.0f} MB",
            f"{growth:+.1f} MB",
        )


if __name__ == "__main__":

    def report(app: ge.App, frames: int | None) -> None:
        print(json.dumps(cost_of_marks(app) if kind == "marks" else play(app, game, *PASSES[kind])))

    game, kind = sys.argv[1:]
    with tempfile.TemporaryDirectory() as saves, mock.patch.object(ge.App, "run", report):
        os.environ["GLENGINE_SAVES"] = saves
        main(["play", game, "--headless"])
