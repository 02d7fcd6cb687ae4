"""Moving sprites, memory and launch time."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.peers import run_ours, run_peer
from benchmarks.table import Row, faster, figure, in_turns, within

COUNT = 20_000
GL_PEERS = ("arcade-numpy", "arcade", "pyglet", "pygame-sdl2", "raylib")


def peer(name: str, which: str, key: str) -> float:
    return float(run_peer("graphics", "sprites.py", name, COUNT, "--only", which)[which][key])


def submit(style: str, count: int) -> Any:
    return run_ours("sprite_scenes", style, count, "submit", GALLIUM_NOOP="1")


def launch() -> float:
    """Milliseconds from starting Python to a finished frame, best of three as for the peers."""

    def once() -> float:
        started = time.monotonic()
        return float(run_ours("sprite_scenes", "native", 1, "startup")["done_at"]) - started

    return 1e3 * min(once() for _ in range(3))


def particles() -> Row:
    cpu = in_turns(
        ours=lambda: submit("particles", 100_000)["main_cpu_ms"],
        sprites=lambda: submit("native", 100_000)["main_cpu_ms"],
    )
    scene = "100,000 particles, CPU per frame"
    return faster(scene, cpu["ours"], "as many sprites", cpu["sprites"], 1)


def rows() -> Iterator[Row]:
    cpu = in_turns(
        native=lambda: submit("native", COUNT)["main_cpu_ms"],
        update=lambda: submit("update", COUNT)["main_cpu_ms"],
        python=lambda: submit("python", COUNT)["main_cpu_ms"],
        pygame=partial(peer, "pygame", "submit", "main_cpu_ms"),
        arcade=partial(peer, "arcade", "submit", "main_cpu_ms"),
    )
    scene = "20,000 moving sprites, CPU per frame"
    yield faster(scene, cpu["native"], "pygame-ce", cpu["pygame"], 15)
    yield faster(scene, cpu["native"], "arcade", cpu["arcade"], 100)
    scene = "The same, a Python `update` on each that bounces it"
    yield faster(scene, cpu["update"], "arcade", cpu["arcade"], 5)
    scene = "The same, a Python `update` on each that also moves it"
    yield faster(scene, cpu["python"], "arcade", cpu["arcade"], 5)

    wall = in_turns(
        ours=lambda: run_ours("sprite_scenes", "native", COUNT, "8x8")["wall_ms"],
        **{name: partial(peer, name, "8x8", "wall_ms") for name in GL_PEERS},
    )
    best = min(GL_PEERS, key=wall.__getitem__)
    scene = "The same, whole frame on the software rasteriser"
    yield faster(scene, wall["ours"], f"best of 5: {best}", wall[best], 1)

    each = in_turns(
        many=lambda: submit("native", 1_000_000)["main_cpu_ms"],
        fewer=lambda: submit("native", 100_000)["main_cpu_ms"] * 10,
    )
    ratio = each["many"] / each["fewer"]
    yield Row(
        "1,000,000 sprites, CPU per sprite",
        f"{figure(each['many'])} ns",
        f"itself at 100,000: {figure(each['fewer'])} ns",
        f"{figure(ratio)}x the cost",
        "at most 2x",
        ratio <= 2,
    )

    yield particles()

    memory = submit("native", 1_000_000)["rss_bytes_per_sprite"]
    theirs = peer("pygame", "submit", "rss_bytes_per_sprite")
    yield Row(
        "Memory per sprite",
        f"{memory} B",
        f"pygame-ce {figure(theirs)} B",
        f"{memory} B",
        "at most 160 B",
        memory <= 160,
    )

    peers = {name: partial(peer, name, "startup", "wall_ms") for name in ("pyglet", "raylib")}
    start = in_turns(ours=launch, **peers)
    yield faster("Launch to first frame", start["ours"], "pyglet", start["pyglet"], 1)
    yield within("Launch to first frame", start["ours"], "raylib", start["raylib"], 1.25)
