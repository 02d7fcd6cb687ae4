"""The targets for games that are written the ordinary way. Each row is a ratio within one run.

`python -m benchmarks ordinary.towers` runs one of the PARTS.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import bare_loops, dungeon, queries, sprites, threads
from benchmarks.physics_runs import Runs
from benchmarks.processes import ROOT, python_for, run_ours, run_peer
from benchmarks.table import ROUNDS, Row, duration, figure, in_turns, medians, speedup

PEER = "pygame-ce with pymunk"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def faster(scene: str, ours: float, peer_name: str, peer: float, least: float) -> Row:
    result = f"{speedup(peer / ours)} (target {least:g}x: {verdict(peer / ours >= least)})"
    return Row(scene, duration(ours), f"{peer_name} {duration(peer)}", result)


def within(scene: str, ours: float, peer_name: str, peer: float, most: float) -> Row:
    result = f"{figure(ours / peer)}x the time (target {most:g}x: {verdict(ours / peer <= most)})"
    return Row(scene, duration(ours), f"{peer_name} {duration(peer)}", result)


def dungeons() -> Iterator[Row]:
    ms = in_turns(
        ours=partial(dungeon.ours, 400),
        theirs=partial(dungeon.theirs, 400),
        large=partial(dungeon.ours, 4000),
    )
    yield faster("A dungeon with 400 enemies, CPU per frame", ms["ours"], PEER, ms["theirs"], 6)
    yield within("The same at ten times the size", ms["large"], "with 400:", ms["ours"], 12)


def game(name: str, title: str, *sizes: int) -> Iterator[Row]:
    ms = in_turns(
        ours=lambda: run_ours(f"ours.{name}", *sizes, GALLIUM_NOOP="1")["ms_frame"],
        theirs=lambda: run_peer("physics", f"{name}_pygame", *sizes)["ms_frame"],
    )
    yield faster(f"{title}, CPU per frame", ms["ours"], PEER, ms["theirs"], 6)


def single_queries() -> Iterator[Row]:
    ours, theirs = queries.measure(20_000)
    for key, title in queries.QUERIES.items():
        yield faster(f"{title} among 20,000 bodies", ours[key], "pymunk", theirs[key], 2)


def nearest_enemies() -> Iterator[Row]:
    rounds = [(run_ours("ours.armies"), run_peer("ai", "armies_scipy")) for _ in range(ROUNDS)]
    ours, theirs = map(medians, zip(*rounds, strict=True))
    if ours["rows"] != theirs["rows"]:
        sys.exit("nearest_many and cKDTree found different enemies")
    yield faster("The nearest enemy for 1,000 units", ours["ms"], "cKDTree", theirs["ms"], 2)


def idle() -> Iterator[Row]:
    tick = partial(run_ours, "ours.idle")
    ms = in_turns(many=partial(tick, 100_000), few=partial(tick, 1000))
    yield within("An idle tick with 100,000 static bodies", ms["many"], "with 1,000:", ms["few"], 2)


def state() -> Iterator[Row]:
    ms = medians(run_ours("ours.state") for _ in range(ROUNDS))
    plain = ms.pop("plain")
    for name, cost in ms.items():
        scene = f"Snapshot, checksum and restore of 1,000 entities, each with {name}"
        yield within(scene, cost, "plain ones", plain, 10 if name == "a list" else 4)


def step() -> Iterator[Row]:
    ms = Runs().compare(("glengine", "pymunk"), "handful", 5)
    yield faster("A step of five bodies", ms["glengine"], "pymunk", ms["pymunk"], 1)


def moving_sprites() -> Iterator[Row]:
    ms = in_turns(
        ours=lambda: sprites.submit("native", 20_000)["main_cpu_ms"],
        bare=partial(bare_loops.bare, "sprites", 20_000),
    )
    yield within("20,000 moving sprites, CPU per frame", ms["ours"], "a bare loop", ms["bare"], 1.5)
    size = sprites.submit("native", 1_000_000)["bytes_per_sprite"]
    yield Row("Memory per sprite", f"{size} B", "", f"target 160 B: {verdict(size <= 160)}")


def gas() -> Iterator[Row]:
    ms = in_turns(
        ours=lambda: run_ours("ours.bodies", "gas", 100_000)["ms_step"],
        bare=partial(bare_loops.bare, "gas", 100_000),
    )
    yield within("A gas of 100,000 balls, per step", ms["ours"], "a bare loop", ms["bare"], 3)


def two_cores() -> Iterator[Row]:
    for scene, count, title in threads.WORLDS:
        one, two = threads.measure(scene, count, title)
        yield faster(f"{title} on two cores, per step", two["wall"], "on one:", one["wall"], 1.5)
        yield within("Its CPU time", two["cpu"], "on one:", one["cpu"], 1.3)


def launch() -> Iterator[Row]:
    python_for("graphics")  # so that installing is not timed
    picture = ROOT / "samples/versus/art/shot.png"
    pygame = partial(run_peer, "graphics", "launch_pygame", picture)
    runs = {
        "ours": partial(run_ours, "ours.launch", picture),
        "usual": pygame,
        "software": partial(pygame, SDL_FRAMEBUFFER_ACCELERATION="0"),
    }
    ms = in_turns(**{name: partial(sprites.launch, run) for name, run in runs.items()})
    yield within("Launch to first frame", ms["ours"], "pygame-ce", ms["usual"], 1.1)
    yield within("The same", ms["ours"], "pygame-ce with no GL driver", ms["software"], 1.1)


PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    "dungeon": dungeons,
    "platformer": partial(game, "platformer", "A platformer with 300 enemies", 100),
    "towers": partial(game, "towers", "A tower defence with 300 creeps and 100 towers", 300, 100),
    "queries": single_queries,
    "nearest": nearest_enemies,
    "idle": idle,
    "state": state,
    "step": step,
    "sprites": moving_sprites,
    "gas": gas,
    "threads": two_cores,
    "launch": launch,
}


def rows() -> Iterator[Row]:
    for part in PARTS.values():
        yield from part()
