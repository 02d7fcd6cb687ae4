"""Prints pyastar2d's milliseconds for an eight-way path. It cannot forbid cutting corners."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pyastar2d

from benchmarks.scenes.moving_ai import MAPS, timed_trips
from benchmarks.table import cpu_time


def time_map(file: Path) -> float:
    free = [[cell in ".GS" for cell in row] for row in file.read_text().splitlines()[4:]]
    weights, trips = np.where(free, 1, np.inf).astype(np.float32), timed_trips(file)

    def search() -> None:
        for (x, y), (u, v) in trips:
            pyastar2d.astar_path(weights, (y, x), (v, u), allow_diagonal=True)

    return cpu_time(search) / len(trips)


if __name__ == "__main__":
    print(geometric_mean(map(time_map, MAPS)))
