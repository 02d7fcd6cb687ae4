"""Single queries, and the fixed cost of a step."""

from collections.abc import Iterator

from benchmarks.physics_runs import Runs
from benchmarks.processes import run_ours, run_peer
from benchmarks.table import ROUNDS, Row, compared, medians

QUERIES = {"ray": "A short raycast", "nearest": "`nearest`", "rect": "`in_rect`"}


def measure(count: int) -> tuple[dict[str, float], dict[str, float]]:
    """Our milliseconds for each query, and pymunk's."""
    rounds = [
        (run_ours("ours.queries", count), run_peer("physics", "queries_pymunk", count))
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(medians, zip(*rounds, strict=True))
    return ours, theirs


def rows() -> Iterator[Row]:
    for count in (2000, 20_000):
        ours, theirs = measure(count)
        for key, title in QUERIES.items():
            yield compared(f"{title} among {count:,} bodies", ours[key], "pymunk", theirs[key])
    times = Runs().compare(("glengine", "pymunk"), "handful", 5)
    yield compared("A step of five bodies", times["glengine"], "pymunk", times["pymunk"])
