"""`glengine doctor --bench`: a few standard scenes, so that machines can be compared."""

import os
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import glengine as ge

SECONDS = 2.0  # for each scene
SCREEN = (1280, 720)
CHECKSUM = 0x545CB352C303F30A  # of the pyramid, after CHECKSUM_TICKS ticks
CHECKSUM_TICKS = 60


class Body(ge.Entity):
    body = "dynamic"


def lines(*, headless: bool, window: bool) -> Iterator[str]:
    """The frames are drawn in a window if there can be one."""
    yield f"{_machine()}, {os.cpu_count()} cores"
    stack = _pyramid()
    stack.step(CHECKSUM_TICKS)
    same = "as on other machines" if stack.checksum() == CHECKSUM else "DIFFERENT: please report it"
    yield f"Simulation checksum {stack.checksum():016x}, {same}"
    yield _timed("A pyramid of 820 boxes, per tick", stack.step)
    yield _timed("A gas of 5,000 balls, per tick", _gas().step)
    yield _timed("5,000 walkers on a flow field, per tick", _crowd().step)
    for name, fill, resolution in (
        ("1,000 sprites", 1000, 1), ("20,000 sprites", 20_000, 1),
        ("1,000 sprites under 8 lights", 0, 1), ("The same at half resolution", 0, 0.5),
    ) if headless or window else ():  # fmt: skip
        options = {"headless": not window, "vsync": False, "resolution": resolution}
        with ge.App(ge.Scene, size=SCREEN, title="glengine doctor", seed=1, **options) as app:  # type: ignore[arg-type]
            _fill(app.scene, fill)
            yield _timed(
                f"{name}, per frame {'in a window' if window else 'headless'}", partial(_frame, app)
            )


def _machine() -> str:
    with suppress(OSError):
        return Path("/proc/device-tree/model").read_text(errors="replace").strip("\0")
    with suppress(OSError, IndexError):
        return Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return platform.processor() or platform.machine()


def _timed(name: str, work: Callable[[], object]) -> str:
    work()
    times, end = list[float](), time.perf_counter() + SECONDS
    while len(times) < 3 or (time.perf_counter() < end and len(times) < 300):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{name:<52}{median(times) * 1e3:8.2f} ms"


def _frame(app: ge.App) -> None:
    app.step()
    app.draw()


def _pyramid() -> ge.World:
    world = ge.World(gravity=(0, 200), bounds=(0, 0, 1000, 1000), sleep=False)
    places = [
        (100 + 20 * n + 10 * row, 990 - 20 * row) for row in range(40) for n in range(40 - row)
    ]
    world.spawn_many(Body, len(places), shape=ge.Box(20, 20), position=places)
    return world


def _gas() -> ge.World:
    world = ge.World(bounds=(0, 0, 1010, 510))
    places, speeds = np.argwhere(np.ones((100, 50))) * 10.0 + 10, world.random.direction(5000) * 80
    world.spawn_many(
        Body, 5000, shape=ge.Circle(2), position=places, velocity=speeds, restitution=1, friction=0
    )
    return world


def _crowd() -> ge.World:
    world, grid = ge.World(), ge.ai.Grid(np.ones((64, 64), bool), cell_size=20)
    world.spawn_many(ge.Entity, 5000, position=world.random.uniform(0, 1280, (5000, 2)))
    world.steer(ge.Entity, speed=20, follow=grid.flow_field((32, 32)), separation=10)
    return world


def _fill(scene: ge.Scene, sprites: int) -> None:
    """With no count, it has a thousand, and lights."""
    world, count = scene.world, sprites or 1000
    world.bounds = (0, 0, *SCREEN)
    moving = {"velocity": world.random.direction(count) * 120, "at_bounds": "bounce"}
    places, image = (
        world.random.uniform(0, SCREEN, (count, 2)),
        ge.Image(np.full((16, 16, 4), 200, "B")),
    )
    world.spawn_many(ge.Entity, count, image=image, position=places, **moving)
    if not sprites:
        scene.add_layer(ge.LightLayer())
        world.spawn_many(ge.Entity, 30, shape=ge.Box(30, 30), body="static", position=places[8:38])
        world.spawn_many(ge.Light, 8, position=places[:8], radius=250)
