"""`World.snapshot` and `World.restore`."""

from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from glengine._ext.ecs.field import check_columns
from glengine.errors import SnapshotError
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

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


def take(simulation: Simulation) -> bytes:
    held = simulation.store.hold()
    try:
        check_columns(simulation.store)
        checkpoint = Checkpoint(simulation)
        digest, data = envelope.pack(document.describe(checkpoint))
    finally:
        simulation.store.release(held)
    checkpoint.drop_natives()
    if (twin := lenders.get(digest)) is not None:
        checkpoint.is_ambiguous = twin.is_ambiguous = (
            twin.is_ambiguous or twin.simulation is not simulation
        )
    snapshot = Snapshot(data)
    snapshot.checkpoint = checkpoints[digest, id(simulation)] = lenders[digest] = checkpoint
    simulation.latest_snapshot = snapshot
    return snapshot


def restore(simulation: Simulation, data: bytes) -> None:
    digest, contents = envelope.unpack(data)
    is_original = isinstance(data, Snapshot)
    checkpoint = data.checkpoint if isinstance(data, Snapshot) else _find(simulation, digest)
    held, simulation.after_tick = simulation.store.hold(), None
    commit: Commit
    try:
        if checkpoint is not None and checkpoint.simulation is simulation:
            commit = partial(_go_back, checkpoint, contents.natives, trusted=is_original)
        else:
            things = () if checkpoint is None else checkpoint.writer.things
            originals = Originals.of(things, contents) if is_original else Originals(things)
            commit = document.prepare(simulation, contents, originals)
        if simulation.is_stepping:
            kept = data if isinstance(data, bytes) else bytes(data)
            simulation.after_tick = partial(restore, simulation, kept)
        else:
            commit()
    finally:
        simulation.store.release(held)


def forget() -> None:
    """Treat all plain bytes from now on as if they came from another process."""
    checkpoints.clear()
    lenders.clear()


def _find(simulation: Simulation, digest: int) -> Checkpoint | None:
    own, other = checkpoints.get((digest, id(simulation))), lenders.get(digest)
    return own or (None if other is None or other.is_ambiguous else other)


def _go_back(checkpoint: Checkpoint, natives: dict[str, Any], *, trusted: bool) -> None:
    try:  # plain bytes can be forged to have the digest of another snapshot
        checkpoint.restore(natives, trusted=trusted)
    except ValueError as error:
        raise SnapshotError(f"the snapshot cannot be restored: {error}") from None
