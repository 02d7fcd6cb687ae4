"""A match's last few ticks, from which two machines can tell where their games parted."""

from collections.abc import Callable

from glengine.net.session import CHECKSUM_INTERVAL
from glengine.world.simulation import Simulation
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.differences import Fields, digests_of, itemize

TICKS = 128  # enough to reach the last checksum that agreed, by the time that both machines know
# The ticks between checkpoints, by the most bytes in one. Each divides the next, and the checksums'
# interval, so two machines have ticks in common.
INTERVALS = (16 << 10, 1), (64 << 10, 6)
MAX_EACH_TICK = 512 << 10  # bytes of a world of which something is kept in every tick


class History:
    """Between checkpoints it keeps only the Fields, which cost a small part of one."""

    def __init__(self, simulation: Simulation, *, every_tick: bool) -> None:
        self._simulation, self._every_tick = simulation, every_tick
        self._kept: dict[int, Checkpoint | Fields] = {}  # the state before each tick
        self._interval, self._size = 1, 0

    @property
    def is_cheap(self) -> bool:
        """Whether the world is small, or --check has asked for thoroughness."""
        return self._interval < CHECKSUM_INTERVAL

    def note(self, tick: int, saved: Checkpoint | None, *, is_new: bool) -> None:
        """Before each run of a tick. A rollback has no time for more checkpoints than it takes."""
        self._kept.pop(tick, None)
        self._kept.pop(tick - TICKS, None)
        if saved is None and not is_new:
            return
        if tick % self._interval == 0:
            self._kept[tick] = saved = saved or Checkpoint(self._simulation)
            if (tick % CHECKSUM_INTERVAL == 0 or not self._size) and not self._every_tick:
                self._size = saved.byte_count()
                fitting = (interval for most, interval in INTERVALS if self._size <= most)
                self._interval = next(fitting, CHECKSUM_INTERVAL)
        elif self._size <= MAX_EACH_TICK:
            self._kept[tick] = saved or Fields(self._simulation)

    def describe(
        self,
        last: int,
        now: int,
        rewind: Callable[[int], None],
        rerun: Callable[[int], None] | None,
    ) -> list[tuple[int, bool, dict[str, int]]]:
        """As a Trace has them, up to the state before `last`. `rerun` fills gaps, as a rollback."""
        simulation, states = self._simulation, []
        present = Checkpoint(simulation)
        whole = (tick for tick, kept in self._kept.items() if isinstance(kept, Checkpoint))
        first = min(whole, default=now)
        if rerun is not None:
            rewind(first)
        try:
            for tick in range(first, now):
                if isinstance(kept := self._kept.get(tick), Checkpoint):
                    kept.restore()
                if tick <= last and (kept or rerun):
                    items = kept.itemize() if isinstance(kept, Fields) else itemize(simulation)
                    is_whole = not isinstance(kept, Fields)
                    states.append((tick, is_whole, digests_of(simulation, items)))
                if rerun is not None:
                    rerun(tick)
        finally:
            present.restore()
        return states
