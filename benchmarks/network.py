"""Snapshots, and `versus` under rollback."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any
from unittest.mock import patch

import glengine as ge
from benchmarks import duels, skirmish
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import Row, compared, figure
from glengine.net.session import Session

BODIES, TICKS, BACK = 10_000, 10_000, 8


def rows() -> Iterator[Row]:
    for scene in ("gas", "pile"):
        yield from copying(scene)
    yield from playing()
    yield rolling_back()
    yield from skirmish.rows()
    yield rolling_back_state()


def copying(scene: str) -> Iterator[Row]:
    ours = run_ours("ours.snapshots", scene, BODIES)
    theirs = run_peer("physics", "bodies_pymunk", "pymunk", scene, BODIES, "copy")["ms_copy"]
    title = f"Snapshot and restore, a {scene} of {BODIES:,}"
    yield compared(title, ours["own"], "pymunk `Space.copy()`", theirs)
    for name, key in (
        ("The same", "own"),
        ("The same, checked as from a file", "file"),
        ("A fork of it, and freeing that", "fork"),
        ("A fork of it with `reuse`", "reuse"),
    ):
        ratio, tick = ours[key] / ours["tick"], f"one tick: {figure(ours['tick'])} ms"
        yield Row(name, f"{figure(ours[key])} ms", tick, f"{figure(ratio)} ticks")


def play(delay: float, ticks: int) -> tuple[bool, float, float]:
    """Whether both ended as the game does offline, ticks a second, and the most kB a second."""
    clock = duels.Clock()
    link = ge.net.Link(delay=delay, jitter=0.03, loss=0.1, clock=clock)
    scripts = [duels.script(player, ticks + 100) for player in ("p1", "p2")]
    with ExitStack() as owned:
        host = owned.enter_context(ge.net.host("versus", via=link))
        guest = owned.enter_context(ge.net.join("versus", host.address, via=link))
        connections: list[Any] = [host, guest]
        apps = [owned.enter_context(ge.App(ge.Scene, headless=True)) for _ in connections]
        matches = duels.online(apps, connections, scripts, ticks, clock.advance)
        finals = [vars(app.scene)["_log"][ticks] for app in apps]
        traffic = (
            max(connection._endpoint.socket.sent for connection in connections) / clock.now / 1000
        )
    expected = duels.offline(scripts, ticks, matches[0])[ticks]
    return finals == [expected] * 2, ticks / clock.now, traffic


def playing() -> Iterator[Row]:
    agrees, rate, traffic = play(0.075, TICKS)
    yield Row(
        f"`versus`, {TICKS:,} ticks at a round trip of 150 ms, 30 ms of jitter and 10% loss",
        f"no desync, {rate:.1f} ticks a second",
        "the same inputs offline",
        "same checksum" if agrees else "another checksum",
    )
    sent = "What a peer sends in it, with IP and UDP headers"
    yield Row(sent, f"{figure(traffic)} kB/s")


def rolling_back() -> Row:
    """Those of just that length, in a match on a link that is slow enough to have many."""
    times, roll_back = [], Session._roll_back

    def timed(session: Session, wrong: int) -> None:
        first, start = max(tick for tick in session._saved if tick <= wrong), time.thread_time()
        roll_back(session, wrong)
        if session.tick - first == BACK:
            times.append((time.thread_time() - start) * 1e3)

    with patch.object(Session, "_roll_back", timed):
        play(0.15, TICKS // 2)
    slow = sorted(times)[len(times) * 99 // 100]
    return Row(
        f"Rolling back {BACK} ticks of `versus`",
        f"{figure(median(times))} ms",
        "",
        f"99th percentile of {len(times):,}: {figure(slow)} ms",
    )


def rolling_back_state() -> Row:
    times = run_ours("ours.rollback")
    return Row(
        f"Rolling back {BACK} ticks of 200 joints and 200 state machines",
        f"{figure(times['rollback'])} ms",
        f"{BACK} plain ticks: {figure(times['plain'])} ms",
        f"{figure(times['rollback'] / times['plain'])}x the time",
    )
