"""Moving sprites, memory and launch time."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.processes import python_for, run_ours, run_peer
from benchmarks.table import Row, compared, figure, in_turns

COUNT = 20_000
GL_PEERS = ("arcade-numpy", "arcade", "pyglet", "pygame-sdl2", "raylib")


def peer(name: str, which: str, count: int = COUNT, **variables: str) -> Any:
    module = f"sprites_{name.partition('-')[0]}"
    return run_peer("graphics", module, name, count, which, **variables)


def peer_submit(name: str) -> Any:
    return peer(name, "submit", GALLIUM_NOOP="1")


def submit(style: str, count: int) -> Any:
    return run_ours("ours.sprites", style, count, "submit", GALLIUM_NOOP="1")


def launch(run: Callable[[], Any]) -> float:
    """Milliseconds from starting Python to a finished frame, as the best of three."""

    def once() -> float:
        started = time.monotonic()
        return float(run()["done_at"]) - started

    return 1e3 * min(once() for _ in range(3))


def frames() -> Iterator[Row]:
    cpu = in_turns(
        native=lambda: submit("native", COUNT)["main_cpu_ms"],
        update=lambda: submit("update", COUNT)["main_cpu_ms"],
        python=lambda: submit("python", COUNT)["main_cpu_ms"],
        pygame=lambda: peer_submit("pygame")["main_cpu_ms"],
        arcade=lambda: peer_submit("arcade")["main_cpu_ms"],
    )
    scene = "20,000 moving sprites, CPU per frame"
    yield compared(scene, cpu["native"], "pygame-ce", cpu["pygame"])
    yield compared(scene, cpu["native"], "arcade", cpu["arcade"])
    scene = "The same, with a Python `update` that bounces each"
    yield compared(scene, cpu["update"], "arcade", cpu["arcade"])
    scene = "The same, with a Python `update` that also moves each"
    yield compared(scene, cpu["python"], "arcade", cpu["arcade"])

    def whole_frame(name: str) -> float:
        return float(peer(name, "8x8")["wall_ms"])

    wall = in_turns(
        ours=lambda: run_ours("ours.sprites", "native", COUNT, "8x8")["wall_ms"],
        **{name: partial(whole_frame, name) for name in GL_PEERS},
    )
    best = min(GL_PEERS, key=wall.__getitem__)
    scene = "20,000 moving sprites, whole frame on the software rasteriser"
    yield compared(scene, wall["ours"], f"best of 5: {best}", wall[best])


def rows() -> Iterator[Row]:
    python_for("graphics")  # so that installing is not timed
    yield from frames()
    cpu = in_turns(
        many=lambda: submit("native", 1_000_000)["main_cpu_ms"],
        fewer=lambda: submit("native", 100_000)["main_cpu_ms"],
        particles=lambda: submit("particles", 100_000)["main_cpu_ms"],
    )
    yield Row(
        "1,000,000 sprites, CPU per sprite",
        f"{figure(cpu['many'])} ns",
        f"100,000 sprites: {figure(10 * cpu['fewer'])} ns",
        f"{figure(cpu['many'] / (10 * cpu['fewer']))}x the time",
    )
    scene = "100,000 particles, CPU per frame"
    yield compared(scene, cpu["particles"], "as many sprites:", cpu["fewer"])

    memory = submit("native", 1_000_000)["bytes_per_sprite"]
    theirs = peer_submit("pygame")["bytes_per_sprite"]
    yield Row("Memory per sprite", f"{memory} B", f"pygame-ce {theirs} B")

    starts = {name: partial(peer, name, "startup", 1) for name in ("pyglet", "raylib")}
    ours = partial(run_ours, "ours.sprites", "native", 1, "startup")
    ms = in_turns(ours=partial(launch, ours), **{n: partial(launch, f) for n, f in starts.items()})
    for name in starts:
        yield compared("Launch to first frame", ms["ours"], name, ms[name])
