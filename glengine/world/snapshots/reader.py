"""Makes Python values from what `writer` encoded. It trusts none of it."""

from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._ext.ecs.store_loader import StoreLoader
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.world.entity import EntityType
from glengine.world.group import Spawned
from glengine.world.snapshots import code
from glengine.world.snapshots.kind import Missing, number, of
from glengine.world.snapshots.kinds import BY_NAME
from glengine.world.snapshots.python_kinds import DTYPES
from glengine.world.snapshots.writer import MAX_DEPTH, RECORDS

if TYPE_CHECKING:
    from glengine.world.tweens import Tween
    from glengine.world.world import World

SHARED = ("list", "dict", "set", "deque")  # a callback's own, which another world does not copy


class Reader:
    """`originals` are the things themselves, if this process still has them.

    The first `shared` of those are what the world's state and its callbacks refer to.
    """

    def __init__(
        self,
        world: "World",
        draft: StoreLoader,
        entries: list[tuple[str, bool, Any]],
        anchors: dict[str, Any],
        originals: list[Any],
        shared: int,
    ) -> None:
        self.world, self.draft = world, draft
        self.finder = code.Finder(world._tables)
        self.tweens: list[Tween] = []
        self._entries, self._anchors, self._originals = entries, anchors, originals
        self._shared = shared
        self._made: dict[int, Any] = {}
        self._building: list[int] = []
        self._blanks: list[int] = []
        self._departed: dict[type, Any] = {}
        self._forgiving = False

    def value(self, encoded: Any, depth: int = 0) -> Any:
        if type(encoded) is not list:
            return of(None | int | float | str | bytes, encoded)
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        try:
            tag, *parts = encoded
            if tag == "thing":
                return self._thing(number(parts[0], 0, len(self._entries) - 1))
            return self._put_together(tag, [self.value(part, depth + 1) for part in parts])
        except Missing:
            if self._forgiving:
                return None
            raise

    def original(self) -> Any:
        """Of the thing that is being built."""
        return self._originals[self._building[-1]] if self._originals else None

    def finish(self) -> None:
        """Fill all the blanks that have been made."""
        keyed: list[int] = []
        while self._blanks or keyed:
            is_last = not self._blanks
            place = keyed.pop() if is_last else self._blanks.pop()
            name, tracked, (_, *values) = self._entries[place]
            if BY_NAME[name].keyed and not is_last:
                keyed.append(place)
            self._forgiving = not tracked
            if is_last or not BY_NAME[name].keyed:
                BY_NAME[name].fill(self._made[place], values, self)
            else:
                for value in values:  # so that its keys are whole before they are hashed
                    self._meet(value)
        self._forgiving = False

    def _meet(self, encoded: Any) -> None:
        if type(encoded) is list and encoded[0] == "thing":
            self.value(encoded)
        elif type(encoded) is list:
            for part in encoded:
                self._meet(part)

    def _thing(self, place: int) -> Any:
        if place in self._made:
            return self._made[place]
        if place in self._building:
            raise ValueError("it has a thing that is made of itself")
        name, tracked, description = self._entries[place]
        if name == "attribute":
            return self._attribute(description)
        if not tracked and name in SHARED and place < self._shared:
            return self._originals[place]
        head, *values = of(list, description)
        self._building.append(place)
        try:
            thing = BY_NAME[name].blank(self.value(head), self.world)
            if thing is None:
                thing = BY_NAME[name].build(values, self)
            else:
                self._blanks.append(place)
        finally:
            self._building.pop()
        self._made[place] = thing
        return thing

    def _attribute(self, name: str) -> Any:
        attributes = getattr(self._anchors.get("scene"), "__dict__", {})
        if name not in attributes:
            raise Missing(f"it refers to the scene's {name}, which this scene does not have")
        return attributes[name]

    def _put_together(self, tag: str, parts: list[Any]) -> Any:
        match tag, parts:
            case "tuple", _:
                return tuple(parts)
            case "frozenset", _:
                return frozenset(parts)
            case "vec2", [float(x), float(y)]:
                return Vec2(x, y)
            case "rect", _:
                return Rect(*parts)
            case "color", _:
                return Color(*parts)
            case "int", [str(digits)]:
                return int(digits, 16)
            case "str", [bytes(text)]:
                return text.decode(errors="surrogatepass")
            case "scalar", [str(dtype), bytes(data)]:
                return np.frombuffer(data, DTYPES[dtype]).reshape(())[()]
            case "record", [str(name), *fields]:
                return RECORDS[name](*fields)
            case "enum", [type() as cls, value] if issubclass(cls, Enum):
                return cls(value)
            case "named", [type() as cls, *items] if issubclass(cls, tuple):
                return tuple.__new__(cls, items)
            case "entity", [int(identity)]:
                return self.draft.entity(identity)
            case "destroyed", [EntityType() as cls]:
                if cls not in self._departed:
                    self._departed[cls] = self.world._new_table(of(type, cls))
                return self.draft.departed(self._departed[cls])
            case "group", [EntityType() as cls, None]:
                return self.world.all(cls)
            case "group", [EntityType() as cls, bytes(ids)]:
                return Spawned(self.world._store, cls, np.frombuffer(ids, np.uint64))
            case "anchor", [str(name)]:
                if name not in self._anchors:
                    raise Missing(f"it refers to the {name}, which this world does not have")
                return self._anchors[name]
            case "method", [owner, str(name)]:
                if owner is None:
                    raise Missing("it calls a method of something that is not there")
                return code.method_of(owner, name)
            case "built-in", [str(name)]:
                return code.BUILT_IN[name]
            case "partial", [function, tuple(arguments), tuple(keywords)]:
                return partial(function, *arguments, **dict(keywords))
        raise ValueError(f"it has a malformed {tag!r:.40}")
