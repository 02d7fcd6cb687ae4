"""Single queries at one spot among static circles, which are equally dense at any count."""

from collections.abc import Callable

import numpy as np

from benchmarks.table import cpu_time

RADIUS = 8
START, END = (500, 500), (580, 500)
REACH = 100  # of the search for the nearest
AREA = (500, 500, 100, 100)


def places(count: int) -> list[list[float]]:
    points: list[list[float]] = (
        np.random.default_rng(1).random((count, 2)) * 60 * count**0.5
    ).tolist()
    return points


def measure(**queries: Callable[[], object]) -> dict[str, float]:
    """Milliseconds for each."""
    return {name: cpu_time(query, 2000) for name, query in queries.items()}
