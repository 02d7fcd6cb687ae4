"""How many ticks a lockstep match's input waits, so that it reaches everyone before it is due."""

import math
from collections.abc import Iterable, Sequence

from glengine.net.match_messages import MAX_DELAY

MARGIN = 4  # ticks, for the wait until input is sent, and for clocks that differ a little
PERCENTILE = 0.95


def slow_trip(trips: Sequence[int], ping: float) -> float:
    """A round trip in ticks that few exceed. `trips` include the wait for a lost packet's copy."""
    return max(ping, sorted(trips)[int(PERCENTILE * len(trips))] if trips else 0)


def adapted(delay: int, least: int, slow_trips: Iterable[float]) -> int:
    """The longest way is from the slowest guest, through the host, to the next slowest.

    It rises at once, since too little stalls everyone, and falls by one tick at a time.
    """
    needed = math.ceil(sum(sorted(slow_trips)[-2:]) / 2) + MARGIN
    return min(max(needed, delay - 1, least), MAX_DELAY)
