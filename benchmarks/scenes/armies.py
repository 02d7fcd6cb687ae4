"""Two armies of 500 in one field. Each unit wants the nearest enemy, after all have moved."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.float64]
SIDE, RADIUS, SIZE = 4096, 6, 500


def measure(move: Callable[[Places, Places], object], aim: Callable[[], Any]) -> dict[str, float]:
    """`aim` gives the row of each unit's enemy. It is timed, with the building of any index."""
    random, spent, rows = np.random.default_rng(1), 0.0, 0
    places = random.uniform(0, SIDE, (2, SIZE, 2))
    for _ in range(200):
        places += random.uniform(-2, 2, places.shape)
        move(*places)
        start = time.process_time()
        found = aim()
        spent += time.process_time() - start
        rows += int(np.sum(found))
    return {"ms": spent / 200 * 1e3, "rows": rows}
