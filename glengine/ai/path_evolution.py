"""Sets up the two forms of genetic pathfinding."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._core.validation import whole_number
from glengine._ext.ai.genomes import Bits
from glengine._ext.ai.nav_grid import NavGrid
from glengine._ext.ai.path_genomes import MISSED, PlainWalk, Routes
from glengine.ai.genetic_settings import MAX_GENES, TEMPERATURE, check_budget, check_scheme


def evolve_cells(
    nav_grid: NavGrid,
    ends: tuple[int, int, int, int],
    *,
    cost: Callable[[NDArray[np.int32]], float] | None,
    plain: bool,
    selection: str,
    budget: tuple[int, int],
    genes: int | None,
    seed: int,
) -> Any:
    """The bytes of the cells of the best route to the goal, or None."""
    size, generations = check_budget(*budget)
    scheme = check_scheme(selection, not plain, TEMPERATURE)
    if plain and cost is not None:
        raise ValueError("the plain form's fitness is fixed, so it cannot take a `cost`")
    if genes is None:
        apart = abs(ends[2] - ends[0]) + abs(ends[3] - ends[1])
        genes = 2 * apart + 16 if plain else 16 * (nav_grid.width + nav_grid.height)
        genes = min(genes, MAX_GENES if plain else nav_grid.width * nav_grid.height)
    genes = whole_number(genes, "genes", 1, MAX_GENES)
    if not nav_grid.reaches(*ends):
        return None
    common: dict[str, Any] = {
        "size": size,
        "generations": generations,
        "scheme": scheme,
        "seed": seed,
    }
    if plain:
        return _evolve_plainly(PlainWalk(nav_grid, *ends), genes, common)

    def route_cost(cells: Any) -> float:
        assert cost is not None
        return cost(np.frombuffer(cells, np.int32).reshape(-1, 2))

    routes = Routes(
        nav_grid, *ends, route_cost=None if cost is None else route_cost, genes=genes, **common
    )
    routes.step(1)
    patience = max(generations // 3, 1)
    while routes.generation < generations:
        history = routes.history
        if len(history) > patience and history[-patience - 1] == routes.best < MISSED:
            break  # it has arrived, and has stopped getting better
        routes.step(1)
    return routes.best_cells()


def _evolve_plainly(walk: PlainWalk, genes: int, common: dict[str, Any]) -> Any:
    directions = np.tile((0.0, 3.0), (genes, 1))
    run = Bits(
        walk,
        directions,
        bits=2,
        gray=False,
        maximize=True,
        crossover=0.8,
        mutation=1 / genes,
        elite=1,
        **common,
    )
    while run.generation < run.generations and run.best != -1:  # a fitness of 1 has arrived
        run.step(1)
    return walk.cells(run.best_values())
