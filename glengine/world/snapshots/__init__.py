"""A world's whole state, taken and put back. docs/snapshots.md gives the format.

A `Moment` puts the same world back by reference, which is quick and keeps every object's identity.
`portable` turns one into bytes, and builds a world's state afresh from bytes that it cannot trust.
"""

from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from glengine._ext.ecs.field import check_columns
from glengine.errors import SnapshotError
from glengine.world.snapshots import envelope, portable
from glengine.world.snapshots.checkpoint import Moment, checksum

if TYPE_CHECKING:
    from glengine.world.world import World

__all__ = ["checksum", "restore", "take"]

_moments: WeakValueDictionary[int, Moment] = WeakValueDictionary()  # by their snapshots' seals


class Snapshot(bytes):
    """Bytes that keep alive the objects that they were taken from."""

    moment: Moment

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


def take(world: "World") -> bytes:
    held = world._store.hold()
    try:
        check_columns(world._store)
        moment = Moment(world)
        seal, data = envelope.seal(portable.describe(moment))
    finally:
        world._store.release(held)
    world._latest = snapshot = Snapshot(data)
    moment.natives = None  # the bytes have them
    snapshot.moment = _moments[seal] = moment
    return snapshot


def restore(world: "World", data: bytes) -> None:
    seal, document = envelope.unseal(data)
    moment = data.moment if isinstance(data, Snapshot) else _moments.get(seal)
    own = moment is not None and moment.world is world
    held, world._restoring = world._store.hold(), None
    try:
        commit = None if own else portable.prepare(world, document, moment)
        if world._stepping:
            world._restoring = data if isinstance(data, bytes) else bytes(data)
        elif commit is not None:
            commit()
        elif moment is not None:
            _go_back(moment, document.natives, trusted=isinstance(data, Snapshot))
    finally:
        world._store.release(held)


def _go_back(moment: Moment, natives: envelope.Natives, *, trusted: bool) -> None:
    try:  # plain bytes can be forged to have the seal of another snapshot
        moment.restore(natives, trusted=trusted)
    except ValueError as error:
        raise SnapshotError(f"the snapshot cannot be restored: {error}") from None
