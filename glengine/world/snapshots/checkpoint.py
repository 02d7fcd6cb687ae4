"""A world as it is now, held by reference so that the same world can come back to it.

This is what a rollback saves and restores.
"""

from collections.abc import Iterable
from typing import Any

from glengine._ext.ecs.store_loader import StoreLoader
from glengine.world.simulation import Simulation
from glengine.world.snapshots.registry import FIRST_VALUES, anchors_of, subsystems_of
from glengine.world.snapshots.writer import Writer
from glengine.world.subsystem import Commit, Loading, Values


class Checkpoint:
    """The caller holds the store, or is the only thread."""

    def __init__(self, simulation: Simulation, *, is_game: bool = False) -> None:
        self.simulation = simulation
        self.saved = {each.name: each.checkpoint() for each in subsystems_of(simulation)}
        anchors, place = anchors_of(simulation), simulation.place
        if place is not None and place.file is not None and (is_game or place.is_entered):
            anchors["map"] = place.map  # which then comes with the snapshot
        self.writer = Writer(simulation, anchors)
        self.encoded: dict[str, bytes] = {}
        self.natives: dict[str, Any] = {}
        self.is_ambiguous = False  # another world has given the same bytes
        held: list[Values] = []
        for name, saved in self.saved.items():
            if saved.values or name in FIRST_VALUES:
                self.encoded[name] = self.writer.track(saved.values)
            if saved.unstored:
                held.append(saved.unstored)
            if saved.natives:
                self.natives |= saved.natives
        self._writers = [self.writer]
        if held:
            self._writers.insert(0, Writer(simulation, {}))
            self._writers[0].track(tuple(held))
            self._writers[0].drop_entries()

    def byte_count(self) -> int:
        """Roughly how much memory it takes."""
        return self.writer.byte_count() + _bytes_in(self.natives)

    def drop_natives(self) -> None:
        """To save memory, once a snapshot's bytes have them. `restore` must then be given them."""
        self.natives, self.encoded = {}, {}
        for saved in self.saved.values():
            if saved.natives:
                saved.natives.clear()

    def restore(self, natives: dict[str, Any] | None = None, *, trusted: bool = True) -> None:
        simulation = self.simulation
        loading = begin_loading(simulation, natives or self.natives, trusted=trusted)
        subsystems = simulation.subsystems
        commits = [subsystems[name].rewind(saved, loading) for name, saved in self.saved.items()]
        commit(simulation, loading, [*(each.write_back for each in self._writers), *commits])


def _bytes_in(native: Any) -> int:
    if isinstance(native, dict | list | tuple):
        return sum(map(_bytes_in, native.values() if isinstance(native, dict) else native))
    return len(native) if isinstance(native, bytes) else 0


def begin_loading(simulation: Simulation, natives: dict[str, Any], *, trusted: bool) -> Loading:
    entities = StoreLoader(simulation.store, natives["generations"], natives["free"], trusted)
    return Loading(entities, natives, trusted)


def commit(simulation: Simulation, loading: Loading, commits: Iterable[Commit]) -> None:
    """The point of no return."""
    # What the world had must outlive this, since dropping it can run a game's finalizers.
    former = loading.entities.commit(), [each.release() for each in subsystems_of(simulation)]
    for each in commits:
        each()
    del former
