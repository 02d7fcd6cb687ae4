"""Snapshots, and `versus` under rollback."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any

import glengine as ge
from benchmarks import duels
from benchmarks.peers import output_of, python_for, run_ours
from benchmarks.table import Row, faster, figure

BODIES, TICKS, BACK = 10_000, 10_000, 8
QUARTER_FRAME = 1000 / 60 / 4


def rows() -> Iterator[Row]:
    for scene in ("gas", "pile"):
        yield from copying(scene)
    yield from playing()


def copying(scene: str) -> Iterator[Row]:
    ours = run_ours("copy_scenes", "glengine", scene, BODIES)
    command = python_for("physics"), "-m", "benchmarks.copy_scenes", "pymunk", scene, BODIES
    theirs = json.loads(output_of(*command).splitlines()[-1])["copy"]
    title = f"Snapshot and restore, a {scene} of {BODIES:,}"
    yield faster(title, ours["own"], "pymunk `Space.copy()`", theirs, 50)
    for name, key in (("The same", "own"), ("The same, checked as from a file", "file")):
        ratio, tick = ours[key] / ours["tick"], f"one tick: {figure(ours['tick'])} ms"
        yield Row(
            name, f"{figure(ours[key])} ms", tick, f"{figure(ratio)} ticks", "under 2", ratio < 2
        )


def playing() -> Iterator[Row]:
    clock, rollbacks = duels.Clock(), []
    link = ge.net.Link(delay=0.075, jitter=0.03, loss=0.1, clock=clock)
    scripts = [duels.script(player, TICKS + 100) for player in ("p1", "p2")]
    with ExitStack() as owned:
        host = owned.enter_context(ge.net.host("versus", via=link))
        lines: list[Any] = [
            host,
            owned.enter_context(ge.net.join("versus", host.address, via=link)),
        ]
        apps = [owned.enter_context(ge.App(ge.Scene, headless=True)) for _ in lines]

        def between() -> None:
            """Times a rollback of just that length, whenever one is possible."""
            clock.advance()
            session = apps[0]._match and apps[0]._match._session
            if session and session.tick - BACK in session._saved:
                start = time.process_time()
                session._roll_back(session.tick - BACK)
                rollbacks.append((time.process_time() - start) * 1e3)

        matches = duels.online(apps, lines, scripts, TICKS, between)
        finals = [vars(app.scene)["_log"][TICKS] for app in apps]
        traffic = max(line._exchange.port.sent for line in lines) / clock.now / 1000
    expected = duels.offline(scripts, TICKS, matches[0])[TICKS]
    agrees = finals == [expected] * 2
    yield Row(
        f"`versus`, {TICKS:,} ticks at 150 ms, 30 ms of jitter each way and 10% loss",
        f"no desync, at {TICKS / clock.now:.1f} ticks a second",
        "the same inputs offline",
        "same checksum" if agrees else "another checksum",
        "same",
        agrees,
    )
    usual, slow = median(rollbacks), sorted(rollbacks)[len(rollbacks) * 99 // 100]
    yield Row(
        f"Rolling back {BACK} ticks of it",
        f"{figure(usual)} ms",
        "",
        f"99th percentile of {len(rollbacks):,}: {figure(slow)} ms",
        f"under {QUARTER_FRAME:.2f} ms",
        slow < QUARTER_FRAME,
    )
    sent = "What a peer sends, with its IP and UDP headers"
    yield Row(sent, f"{figure(traffic)} kB/s", "", "", "under 10 kB/s", traffic < 10)
