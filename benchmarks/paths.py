"""Exact and genetic pathfinding."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from time import process_time

import numpy as np

import glengine as ge
from benchmarks.processes import run_peer
from benchmarks.scenes import moving_ai
from benchmarks.scenes.moving_ai import MAPS, Cell
from benchmarks.table import Row, compared, cpu_time, figure, in_turns

Search = Callable[[ge.ai.Grid, Cell, Cell], ge.ai.Path | None]


def time_map(file: Path) -> float:
    """On a new grid, so that its set-up is counted."""
    grid, trips = ge.ai.Grid.load(file), moving_ai.timed_trips(file)
    return cpu_time(lambda: [grid.find_path(a, b) for a, b in trips]) / len(trips)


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


def exact_paths() -> Iterator[Row]:
    total = wrong = 0
    for file in MAPS:
        grid = ge.ai.Grid.load(file)
        for start, goal, best in moving_ai.scenarios(file):
            path = grid.find_path(start, goal)
            total += 1
            wrong += path is None or abs(path.length - best) > 1e-5 * best + 0.006
    yield Row("Moving AI scenarios solved optimally", f"{total - wrong:,} of {total:,}")
    times = in_turns(
        ours=lambda: geometric_mean(map(time_map, MAPS)),
        peer=lambda: run_peer("ai", "paths_pyastar2d"),
    )
    scene = "One path, geometric mean of six maps"
    yield compared(scene, times["ours"], "pyastar2d", times["peer"])


def rows() -> Iterator[Row]:
    if moving_ai.are_present():
        yield from exact_paths()
    else:
        print(moving_ai.HOW_TO_GET, file=sys.stderr)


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
