"""Exact and genetic pathfinding."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from statistics import geometric_mean, median
from time import process_time

import numpy as np

import glengine as ge
from benchmarks.peers import SCRIPTS, time_ai_peers
from benchmarks.table import Row, cpu_time, faster, figure, in_turns

MAPS = sorted((SCRIPTS.parent / "data/movingai").glob("*.map"))
Cell = tuple[int, int]
Search = Callable[[ge.ai.Grid, Cell, Cell], ge.ai.Path | None]


@cache
def scenarios(index: int) -> list[tuple[Cell, Cell, float]]:
    lines = MAPS[index].with_suffix(".map.scen").read_text().splitlines()[1:]
    rows = [line.split()[4:] for line in lines if line]
    return [((int(x), int(y)), (int(u), int(v)), float(best)) for x, y, u, v, best in rows]


def time_map(index: int) -> float:
    """Every 20th scenario, as for the peer. On a new grid, so that set-up is counted."""
    grid, trips = ge.ai.Grid.load(MAPS[index]), scenarios(index)[::20]
    return cpu_time(lambda: [grid.find_path(a, b) for a, b, _ in trips]) / len(trips)


def random_trips(count: int) -> Iterator[tuple[ge.ai.Grid, Cell, Cell, float]]:
    """A new 32 x 32 grid, a quarter blocked, for each pair of different cells that connect."""
    random = np.random.default_rng(1)
    while count:
        grid = ge.ai.Grid(random.permutation(1024).reshape(32, 32) >= 256)
        x, y, u, v = random.integers(32, size=4).tolist()
        best = grid.find_path((x, y), (u, v), diagonal=False)
        if best is not None and best.length:
            count -= 1
            yield grid, (x, y), (u, v), best.length


def judge(search: Search) -> tuple[float, float, float, float]:
    """The percentage reached, the median and worst length over the optimal one, and ms each."""
    trips = list(random_trips(500))
    start = process_time()
    paths = [search(grid, a, b) for grid, a, b, _ in trips]
    ms = (process_time() - start) / len(trips) * 1e3
    ratios = [path.length / trip[3] for path, trip in zip(paths, trips, strict=True) if path]
    return 100 * len(ratios) / len(trips), median(ratios), max(ratios), ms


def rows() -> Iterator[Row]:
    total = wrong = 0
    for index, file in enumerate(MAPS):
        grid = ge.ai.Grid.load(file)
        for start, goal, best in scenarios(index):
            path = grid.find_path(start, goal)
            total += 1
            wrong += path is None or abs(path.length - best) > 1e-5 * best + 0.006
    yield Row(
        "Moving AI scenarios", f"{total:,}", "", f"{wrong} not optimal", "all optimal", not wrong
    )

    times = in_turns(
        ours=lambda: geometric_mean(map(time_map, range(len(MAPS)))),
        peer=lambda: geometric_mean(
            ms for name, ms in time_ai_peers("path").items() if "pyastar2d" in name
        ),
    )
    yield faster(
        "One path, geometric mean of six maps", times["ours"], "pyastar2d", times["peer"], 10
    )

    reached, ratio, _, _ = judge(ge.ai.Grid.evolve_path)
    yield Row(
        "`evolve_path` on 500 random 32 x 32 grids",
        f"{reached:g}% reached",
        "",
        f"median {ratio:.3g}x optimal",
        "95%, within 1.1x",
        reached >= 95 and ratio <= 1.1,
    )


def details() -> Iterator[str]:
    evolve = ge.ai.Grid.evolve_path
    searches: dict[str, Search] = {
        "Plain GA, roulette": partial(evolve, plain=True, selection="roulette"),
        "Plain GA, Boltzmann": partial(evolve, plain=True),
        "Default GA, roulette": partial(evolve, selection="roulette"),
        "Default GA, Boltzmann": evolve,
        "A*": a_star,
        "Jump point search": partial(ge.ai.Grid.find_path, diagonal=False),
    }
    yield "| Search | Reached | Median length / optimal | Worst | ms each |\n|---|---|---|---|---|"
    for name, search in searches.items():
        reached, ratio, worst, ms = judge(search)
        yield f"| {name} | {reached:g}% | {ratio:.2f} | {worst:.2f} | {figure(ms)} |"


def a_star(grid: ge.ai.Grid, start: Cell, goal: Cell) -> ge.ai.Path | None:
    grid.set_cost(start, 1)  # a grid with costs is searched with A*
    return grid.find_path(start, goal, diagonal=False)
