"""`World.snapshot` and `World.restore`."""

from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from glengine._core.provenance import was_received
from glengine._ext.ecs.field import check_columns
from glengine.errors import SnapshotError
from glengine.world.changes import Changes
from glengine.world.map_updates import follow_map
from glengine.world.simulation import Simulation
from glengine.world.snapshots import document, envelope
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.reader import Originals
from glengine.world.subsystem import Commit

# The checkpoints that are still alive, by their snapshots' digests and their worlds' ids. Equal
# worlds give equal bytes, so the digest alone does not say whose objects are meant.
checkpoints: WeakValueDictionary[tuple[int, int], Checkpoint] = WeakValueDictionary()
# One of them for each digest, which lends another world what bytes cannot hold, such as a sound.
lenders: WeakValueDictionary[int, Checkpoint] = WeakValueDictionary()


class Snapshot(bytes):
    """Bytes that keep alive the objects that they were taken from."""

    checkpoint: Checkpoint
    natives: slice

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


def take(simulation: Simulation) -> bytes:
    held = simulation.store.hold()
    try:
        check_columns(simulation.store)
        checkpoint = Checkpoint(simulation)
        digest, data, natives = document.describe(checkpoint)
    finally:
        simulation.store.release(held)
    checkpoint.drop_natives()
    if (twin := lenders.get(digest)) is not None:
        checkpoint.is_ambiguous = twin.is_ambiguous = (
            twin.is_ambiguous or twin.simulation is not simulation
        )
    snapshot = Snapshot(data)
    snapshot.natives = natives
    snapshot.checkpoint = checkpoints[digest, id(simulation)] = lenders[digest] = checkpoint
    simulation.latest_snapshot = snapshot
    return snapshot


def restore(simulation: Simulation, data: bytes, trusted: bool | None = None) -> None:
    held = simulation.store.hold()
    try:
        commit, simulation.after_tick = _prepare(simulation, data, trusted), None
        if simulation.clock.is_stepping:
            kept = data if isinstance(data, bytes) else bytes(data)
            simulation.after_tick = partial(restore, simulation, kept, trusted)
        else:
            commit()
    finally:
        simulation.store.release(held)


def take_game(simulation: Simulation) -> bytes:
    """With all that `restore_game` needs in a scene that has just started."""
    held = simulation.store.hold()
    try:
        check_columns(simulation.store)
        return bytes(document.describe(Checkpoint(simulation, is_game=True), is_game=True)[1])
    finally:
        simulation.store.release(held)


def restore_game(simulation: Simulation, data: bytes, changes: Changes) -> None:
    """It runs the game's code, and may raise after it has changed the world."""
    held = simulation.store.hold()
    try:
        document.prepare(simulation, envelope.unpack(data)[1], Originals(), changes)()
    finally:
        simulation.store.release(held)
    follow_map(simulation, changes)


def forget() -> None:
    """Treat all plain bytes from now on as if they came from another process."""
    checkpoints.clear()
    lenders.clear()


def _prepare(simulation: Simulation, data: bytes, trusted: bool | None) -> Commit:
    if isinstance(data, Snapshot) and data.checkpoint.simulation is simulation:
        return partial(data.checkpoint.restore, envelope.natives_in(data, data.natives))
    digest, contents = envelope.unpack(data)
    if trusted is None:
        trusted = isinstance(data, Snapshot) or not was_received(data)
    if isinstance(data, Snapshot):
        originals = Originals.of(data.checkpoint.writer.all_things(), contents)
    elif (checkpoint := _find(simulation, digest)) is None:
        originals = Originals()
    elif checkpoint.simulation is simulation:
        return partial(_go_back, checkpoint, contents.natives)
    else:
        originals = Originals(checkpoint.writer.all_things())
    return document.prepare(simulation, contents, originals, Changes(), trusted=trusted)


def _find(simulation: Simulation, digest: int) -> Checkpoint | None:
    own, other = checkpoints.get((digest, id(simulation))), lenders.get(digest)
    return own or (None if other is None or other.is_ambiguous else other)


def _go_back(checkpoint: Checkpoint, natives: dict[str, Any]) -> None:
    try:  # plain bytes can be forged to have the digest of another snapshot
        checkpoint.restore(natives, trusted=False)
    except ValueError as error:
        raise SnapshotError(f"the snapshot cannot be restored: {error}") from None
