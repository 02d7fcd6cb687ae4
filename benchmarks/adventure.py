"""Scripts that wait, and doors and saved games at two sizes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import glengine as ge
from benchmarks.table import Row, cpu_time, duration, figure, in_turns
from glengine.scripts import wait

MAP = '<map width="9" height="9" tilewidth="9" tileheight="9"><objectgroup>{}</objectgroup></map>'
OBJECT = '<object id="{0}" type="Crate" x="{0}" y="9"/>'


async def sentry(seconds: float) -> None:
    while True:
        await wait(seconds)


def guarded(waiting: int, due: int) -> ge.World:
    world = ge.World()
    for seconds in [1e6] * waiting + [1 / 60] * due:
        world.run_script(sentry(seconds))
    return world


def scripts() -> Iterator[Row]:
    for waiting in (1000, 10_000):
        world, few = guarded(waiting, 10), guarded(0, 10)
        ms = in_turns(
            many=partial(cpu_time, world.step, 2000), few=partial(cpu_time, few.step, 2000)
        )
        yield Row(
            f"A tick with {waiting:,} waiting scripts, and 10 that are due",
            duration(ms["many"]),
            f"the 10 alone: {duration(ms['few'])}",
            f"{figure(ms['many'] / ms['few'])}x the time",
        )
        yield Row("A snapshot of them", duration(cpu_time(world.snapshot, 3)))


class Crate(ge.Entity):
    coins: int = 0


class Store(ge.Scene):
    """It goes to and fro between two maps."""

    def go(self, path: Path) -> None:
        self.enter_map(path, Crate)
        self.world.all(Crate).coins[::10] += 1


def doors() -> Iterator[Row]:
    for count in (100, 1000):
        with TemporaryDirectory() as folder, ge.App(Store, headless=True) as app:
            text = MAP.format("".join(OBJECT.format(n) for n in range(1, count + 1)))
            paths, saves = [Path(folder, f"{n}.tmx") for n in "ab"], ge.Saves("a", folder=folder)
            for path in paths:
                path.write_text(text)
            scene: Store = app.scene  # type: ignore[assignment]
            trip = partial(lambda scene, paths: [scene.go(path) for path in paths], scene, paths)
            door = in_turns(door=partial(cpu_time, trip, 3))["door"] / 2
            ms = in_turns(
                save=partial(cpu_time, partial(app.save_game, saves, "a"), 3),
                load=partial(cpu_time, partial(app.load_game, saves, "a"), 3),
            )
        yield Row(f"A door between maps of {count:,} objects", duration(door))
        yield Row("Saving that game, and loading it", " and ".join(map(duration, ms.values())))


def rows() -> Iterator[Row]:
    yield from scripts()
    yield from doors()
