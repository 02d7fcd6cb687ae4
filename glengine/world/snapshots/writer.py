"""Walks Python values, and encodes them as what MessagePack can hold.

None, a bool, a number, a string and bytes stand for themselves. Another value that cannot change is
a list that starts with a tag. Anything with an identity is a numbered thing, described just once.
"""

import math
from collections import deque
from enum import Enum
from functools import partial
from types import BuiltinMethodType, MethodType
from typing import Any

import msgspec
import numpy as np

from glengine._core.kinds import Kind, Owner, Untracked
from glengine._ext.ecs.checksum import digest_bytes
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group, Spawned, ids_of, owner_of
from glengine.world.collisions import Contact, Tile
from glengine.world.queries import Hit
from glengine.world.snapshots import code
from glengine.world.snapshots.python_kinds import DTYPES, kind_of

MAX_DEPTH = 100
RECORDS = {cls.__name__: cls for cls in (Contact, Hit, Tile)}
pack = msgspec.msgpack.Encoder().encode


class Writer:
    """A thing is `tracked` if a restore puts its state back. `anchors` are named, not described."""

    def __init__(self, simulation: Owner, anchors: dict[str, Any]) -> None:
        self._simulation, self._store = simulation, simulation.store
        self.things: list[Any] = []
        self.entries: list[tuple[str, bool, Any]] = []  # (kind, tracked, description)
        self.states: list[tuple[Kind, Any, Any]] = []  # of those that are tracked
        self._kinds: list[Kind] = []
        self._anchors = {id(thing): name for name, thing in anchors.items()}
        self._numbers: dict[int, int] = {}
        self._waiting: deque[int] = deque()
        self._described: set[int] = set()

    def track(self, value: object) -> Any:
        """Encode a value, and take the state of all that it holds."""
        encoded = self._encode(value, True, 0)
        while self._waiting:
            number = self._waiting.popleft()
            kind, thing = self._kinds[number], self.things[number]
            self.states.append((kind, thing, kind.read(thing)))
            self._describe(number, self.states[-1][2], True)
        return encoded

    def mention(self, value: object) -> Any:
        """Encode a value, and leave what it holds to `describe_rest`."""
        return self._encode(value, False, 0)

    def knows(self, thing: object) -> bool:
        """Whether something that was encoded refers to it."""
        return id(thing) in self._numbers

    def describe_rest(self, attributes: dict[str, object]) -> None:
        """Describe the things that were only referred to, or name a scene's `attributes`."""
        names = {id(thing): name for name, thing in attributes.items()}
        for number, thing in enumerate(self.things):  # which grows meanwhile
            kind = self._kinds[number]
            if number in self._described:
                continue
            if id(thing) in names and (kind.name == "other" or not kind.fixed):
                self.entries[number] = ("attribute", False, names[id(thing)])
                self._described.add(number)
            else:
                self._describe(number, kind.read(thing), False)

    def _describe(self, number: int, state: Any, tracked: bool) -> None:
        kind = self._kinds[number]
        self._described.add(number)
        values = (kind.head(self.things[number]), *kind.plain(state))
        self.entries[number] = (kind.name, tracked, [self._encode(v, tracked, 0) for v in values])

    def _encode(self, value: Any, tracked: bool, depth: int) -> Any:
        cls = type(value)
        if cls is float:
            return value if value == value else math.nan  # CPUs differ in a NaN's bits
        if cls is int:
            return value if -(1 << 63) <= value < 1 << 64 else ["int", hex(value)]
        if value is None or cls is bool or cls is bytes:
            return value
        if cls is str:
            return value if value.isascii() else ["str", value.encode(errors="surrogatepass")]
        if cls is Vec2:
            return ["vec2", value.x, value.y]
        if cls is tuple and depth < MAX_DEPTH:
            return ["tuple", *[self._encode(part, tracked, depth + 1) for part in value]]
        if cls is Untracked:
            return self._encode(value.value, False, depth)
        if isinstance(value, Entity) and value.alive and value.world is self._store.world:
            return ["entity", self._store.id_of(value)]
        if id(value) in self._anchors:
            return ["anchor", self._anchors[id(value)]]
        parts = value if cls is tuple else self._take_apart(value)
        if parts is None:
            return self._refer(value, tracked)
        if depth == MAX_DEPTH:
            raise ValueError(f"a snapshot holds tuples nested at most {MAX_DEPTH} deep")
        encoded = [self._encode(part, tracked, depth + 1) for part in parts]
        if cls is frozenset:
            encoded[1:] = sorted(encoded[1:], key=pack)
        return encoded

    def _take_apart(self, value: Any) -> tuple[Any, ...] | None:
        cls = type(value)
        if cls in (Rect, Color, frozenset):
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

    def _refer(self, thing: object, tracked: bool) -> Any:
        number = self._numbers.get(id(thing))
        if number is None:
            kind = kind_of(thing, self._simulation)
            number = self._numbers[id(thing)] = len(self.things)
            self.things.append(thing)
            self._kinds.append(kind)
            self.entries.append((kind.name, False, None))
        if tracked and number not in self._described and not self._kinds[number].fixed:
            self._described.add(number)
            self._waiting.append(number)
        return ["thing", number]


class Digester(Writer):
    """For a checksum. What has no state counts by its label, so that a copy of it counts alike."""

    def digest(self, value: object) -> int:
        return digest_bytes(pack((self.track(value), self.entries)))

    def _refer(self, thing: object, tracked: bool) -> Any:
        kind = kind_of(thing, self._simulation)
        is_state = tracked and not kind.fixed
        return super()._refer(thing, True) if is_state else [kind.name, kind.label(thing)]
