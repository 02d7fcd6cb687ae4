"""A match's last few ticks, from which two machines can tell where their games parted."""

from collections.abc import Callable

from glengine.world.simulation import Simulation
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.differences import digests_by_name

TICKS = 128  # enough to reach the last checksum that agreed, by the time that both machines know
BYTES_PER_TICK = 256 << 10  # a larger world is kept at longer intervals,
MAX_INTERVAL = 30  # up to that of the checksums
INTERVALS = (1, 2, 6, MAX_INTERVAL)  # each divides the next, so two machines have ticks in common


class History:
    def __init__(self, simulation: Simulation, *, every_tick: bool) -> None:
        self._simulation, self._every_tick = simulation, every_tick
        self._kept: dict[int, Checkpoint] = {}  # the state before each tick
        self._interval = 1

    def note(self, tick: int, saved: Checkpoint | None, *, is_new: bool) -> None:
        """Before each run of a tick. A rollback has no time for more checkpoints than it takes."""
        self._kept.pop(tick, None)
        self._kept.pop(tick - TICKS, None)
        if tick % self._interval or (saved is None and not is_new):
            return
        self._kept[tick] = saved = saved or Checkpoint(self._simulation)
        if tick % MAX_INTERVAL == 0 and not self._every_tick:
            least = saved.byte_count() / BYTES_PER_TICK
            self._interval = next((each for each in INTERVALS if each >= least), MAX_INTERVAL)

    def describe(
        self,
        last: int,
        now: int,
        rewind: Callable[[int], None],
        rerun: Callable[[int], None] | None,
    ) -> list[tuple[int, dict[str, int]]]:
        """Digests of the states up to that before `last`. `rerun` fills the gaps, as a rollback."""
        present, first, states = Checkpoint(self._simulation), min(self._kept, default=now), []
        if rerun is not None:
            rewind(first)
        try:
            for tick in range(first, now):
                if tick in self._kept:
                    self._kept[tick].restore()
                if tick <= last and (rerun is not None or tick in self._kept):
                    states.append((tick, digests_by_name(self._simulation)))
                if rerun is not None:
                    rerun(tick)
        finally:
            present.restore()
        return states
