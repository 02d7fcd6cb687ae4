"""Finds and reads Nathan Sturtevant's pathfinding benchmarks (Moving AI Lab)."""

import os
from pathlib import Path

NAMES = ("16room_000", "AR0011SR", "Berlin_0_256", "den520d", "maze512-32-0", "random512-10-0")
FOLDER = Path(
    os.environ.get("GLENGINE_MOVING_AI", Path(__file__).parents[3] / "shared/data/movingai")
).resolve()
MAPS = [FOLDER / f"{name}.map" for name in NAMES]
HOW_TO_GET = (
    f"Skipping the Moving AI maps, which are not in {FOLDER}. Download {', '.join(NAMES)} from "
    "https://movingai.com/benchmarks/grids.html, each as .map and .map.scen, and set "
    "GLENGINE_MOVING_AI to their folder."
)
Cell = tuple[int, int]


def are_present() -> bool:
    return all(file.exists() and file.with_suffix(".map.scen").exists() for file in MAPS)


def scenarios(file: Path) -> list[tuple[Cell, Cell, float]]:
    """The start, the goal and the optimal length of each."""
    lines = file.with_suffix(".map.scen").read_text().splitlines()[1:]
    rows = [line.split()[4:] for line in lines if line]
    return [((int(x), int(y)), (int(u), int(v)), float(best)) for x, y, u, v, best in rows]


def timed_trips(file: Path) -> list[tuple[Cell, Cell]]:
    return [(start, goal) for start, goal, _ in scenarios(file)[::20]]
