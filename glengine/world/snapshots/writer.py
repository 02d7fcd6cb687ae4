"""Walks Python values, and encodes them as what MessagePack can hold.

None, a bool, a number, a string and bytes stand for themselves. Another value that cannot change is
a list that starts with a tag. Anything with an identity is a numbered thing, described just once.
"""

import math
from collections.abc import Callable
from enum import Enum
from functools import partial
from types import BuiltinMethodType, MethodType
from typing import Any

import msgspec
import numpy as np

from glengine._core.kinds import Kind, Owner, Untracked
from glengine._ext.ecs.checksum import digest_bytes
from glengine._ext.rect import Rect
from glengine._ext.snapshots.encoder import Encoder
from glengine.assets.color import Color
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group, Spawned, ids_of, owner_of
from glengine.world.collisions import Contact, Tile
from glengine.world.queries import Hit
from glengine.world.snapshots import code
from glengine.world.snapshots.python_kinds import DTYPES, kind_of

RECORDS = {cls.__name__: cls for cls in (Contact, Hit, Tile)}


class Writer(Encoder):
    """A thing is tracked if a restore puts its state back. `anchors` are named, not described.

    ext/snapshots/encoder.pyx writes the commonest types, and asks here about the rest.
    """

    pack = staticmethod(msgspec.msgpack.Encoder().encode)

    def __init__(
        self,
        simulation: Owner,
        anchors: dict[str, Any],
        *,
        labels: bool = False,
        is_opaque: Callable[[Any], bool] | None = None,
    ) -> None:
        super().__init__(simulation.store, anchors, Untracked, labels, is_opaque)
        self._simulation, self._store = simulation, simulation.store

    def kind_of(self, thing: object) -> Kind:
        return kind_of(thing, self._simulation)

    def take_apart(self, value: Any) -> tuple[Any, ...] | None:
        """A tag and parts, for what has no identity of its own. None for a thing."""
        cls = type(value)
        if cls in (Rect, Color):
            return cls.__name__.lower(), *value
        if cls in RECORDS.values():
            return "record", cls.__name__, *(getattr(value, name) for name in cls.__match_args__)
        if isinstance(value, Entity) and not value.alive:
            return "destroyed", cls
        if cls in (MethodType, BuiltinMethodType):
            name, owner = getattr(value, "__name__", ""), value.__self__
            if code.BUILT_IN.get(name) is value:
                return "built-in", name
            is_bound = getattr(owner, name, None) == value and not isinstance(owner, type(math))
            return ("method", Untracked(owner), name) if is_bound else None
        if cls is partial:
            return (
                "partial",
                value.func,
                Untracked(value.args),
                Untracked(tuple(value.keywords.items())),
            )
        if cls in (Group, Spawned) and owner_of(value)[0] is self._store:
            return "group", owner_of(value)[1], ids_of(value).tobytes() if cls is Spawned else None
        if isinstance(value, np.generic) and value.dtype.str in DTYPES:
            return "scalar", value.dtype.str, value.tobytes()
        if isinstance(value, Enum):
            return "enum", cls, value.value
        if isinstance(value, tuple) and code.is_game(cls.__module__):
            return "named", cls, *value
        return None


def digest(
    simulation: Owner,
    anchors: dict[str, Any],
    value: object,
    is_opaque: Callable[[Any], bool] | None = None,
) -> int:
    """For a checksum. What has no state counts by its label, so that a copy of it counts alike.

    What `is_opaque` counts by its identity alone.
    """
    writer = Writer(simulation, anchors, labels=True, is_opaque=is_opaque)
    return digest_bytes(writer.take_entries(b"\x92" + writer.track(value)))  # as a pair
