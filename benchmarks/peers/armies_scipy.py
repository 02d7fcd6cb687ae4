"""The nearest enemy for each unit, with scipy's cKDTree."""

import json
from typing import Any

from scipy import spatial

from benchmarks.scenes.armies import Places, measure

armies: list[Places] = []


def move(red: Places, blue: Places) -> None:
    armies[:] = red, blue


def aim() -> Any:
    red, blue = armies
    return spatial.cKDTree(blue).query(red)[1], spatial.cKDTree(red).query(blue)[1]


if __name__ == "__main__":
    print(json.dumps(measure(move, aim)))
