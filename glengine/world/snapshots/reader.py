"""Makes Python values from what `writer` encoded. It trusts none of it."""

from collections.abc import Callable, Iterator, Sequence, Set
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from glengine._core.kinds import BY_NAME, Missing, expect, expect_number
from glengine._ext.ecs.store_loader import StoreLoader
from glengine._ext.rect import Rect
from glengine._ext.snapshots.encoder import MAX_DEPTH
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.ecs.entity import Entity, EntityType
from glengine.ecs.group import Spawned
from glengine.world.changes import Changes, is_removed, nothing, removed_class
from glengine.world.simulation import Simulation
from glengine.world.snapshots import code
from glengine.world.snapshots.allowlist import AllowAll, Allowlist
from glengine.world.snapshots.envelope import Contents
from glengine.world.snapshots.python_kinds import DTYPES
from glengine.world.snapshots.writer import RECORDS
from glengine.world.subsystems.tables import Tables, new_table

CONTAINERS = ("list", "dict", "set", "deque")


class Originals(NamedTuple):
    """The things of a snapshot, by number, where this process still has them.

    Another world gets only what a copy cannot stand for: code, things such as sounds, and the
    `captured` ones. Those are the plain lists and the like in variables that a callback captured.
    Like global variables they belong to the game's code, and to no world.
    """

    things: Sequence[Any] = ()
    captured: Set[int] = frozenset()

    @classmethod
    def of(cls, things: Sequence[Any], contents: Contents) -> "Originals":
        entries = contents.things
        cells = (description for name, _, description in entries if name == "cell")
        held = {number for tag, number in _references(list(cells)) if tag == "thing"}
        held -= {number for _, number in _references(contents.parts["undeclared"])}
        return cls(things, {number for number in held if _is_plain(*entries[number])})


def _is_plain(name: str, tracked: bool, description: Any) -> bool:
    return name in CONTAINERS and not tracked and not any(_references(description))


def _references(encoded: Any) -> Iterator[tuple[str, Any]]:
    """The things, entities and anchors in an encoded value."""
    match encoded:
        case ["thing" | "entity" | "anchor" as tag, which]:
            yield tag, which
        case list():
            for part in encoded:
                yield from _references(part)


class Reader:
    """The `Document` that subsystems load from."""

    def __init__(
        self,
        simulation: Simulation,
        entities: StoreLoader,
        contents: Contents,
        anchors: dict[str, Any],
        originals: Originals,
        changes: Changes,
        trusted: bool = True,
    ) -> None:
        self.owner, self._entities = simulation, entities
        self.finder = code.Finder(simulation.get(Tables).by_class)
        folders = () if simulation.link is None else simulation.link.folders
        self.allowed = AllowAll() if trusted else Allowlist(self.finder, folders)
        self.commits: list[Callable[[], object]] = []
        self._parts, self._entries = contents.parts, contents.things
        self.anchors, self.changes, self._originals = anchors, changes, originals
        self.loose: dict[Entity, dict[str, Any]] = {}
        self._unread = set(contents.parts)
        self._checks: list[Callable[[], object]] = []
        self._made: dict[int, Any] = {}
        self._building: list[int] = []
        self._blanks: list[int] = []
        self._departed: dict[type, Any] = {}
        self._forgiving = False

    def part(self, name: str) -> Any:
        return self.value(self.encoded_part(name))

    def encoded_part(self, name: str) -> Any:
        self._unread.discard(name)
        return self._parts.get(name, ["tuple"])

    def use_images(self, images: dict[int, Any]) -> None:
        """In the place of the things with those numbers."""
        self._made |= {n: each for n, each in images.items() if self._entries[n][0] == "image"}

    def entity_class(self, encoded: Any, *, is_needed: bool) -> Any:
        try:
            return self.value(encoded)
        except code.NoClass as error:
            if is_needed:
                raise
            return self._made.setdefault(encoded[1], removed_class(error.name))

    def when_read(self, check: Callable[[], object]) -> None:
        self._checks.append(check)

    def on_commit(self, action: Callable[[], object]) -> None:
        self.commits.append(action)

    def value(self, encoded: Any, depth: int = 0) -> Any:
        if type(encoded) is not list:
            return expect(None | int | float | str | bytes, encoded)
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        try:
            tag, *parts = encoded
            if tag == "thing":
                return self.allowed.value(self._thing(parts[0]))
            return self.put_together(tag, [self.value(part, depth + 1) for part in parts])
        except Missing:
            if self._forgiving:
                return None
            raise

    def whole_value(self, encoded: Any) -> Any:
        waiting, seen = [encoded], set()
        while waiting:
            for tag, place in _references(waiting.pop()):
                if tag == "thing" and place not in seen:
                    seen.add(place)
                    name, tracked, description = self._entries[expect(int, place)]
                    if name in ("other", "attribute"):
                        self.value(["thing", place])
                    if not tracked:
                        waiting.append(description)
        return self.value(encoded)

    def original(self) -> Any:
        """Of the thing that is being built."""
        things = self._originals.things
        return things[self._building[-1]] if things else None

    def finish(self) -> None:
        """Fill all the blanks that have been made, and run the checks that waited for that."""
        for name in self._unread:
            raise ValueError(f"it has a part called {name!r:.40}: is it from a newer glengine?")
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
                    self._visit(value)
        self._forgiving = False
        for check in self._checks:
            check()

    def _visit(self, encoded: Any) -> None:
        if type(encoded) is list and encoded[0] == "thing":
            self.value(encoded)
        elif type(encoded) is list:
            for part in encoded:
                self._visit(part)

    def _thing(self, place: int) -> Any:
        if expect_number(place, 0, len(self._entries) - 1) in self._made:
            return self._made[place]
        if place in self._building:
            raise ValueError("it has a thing that is made of itself")
        name, _, description = self._entries[place]
        if name == "attribute":
            return self._attribute(description)
        if place in self._originals.captured:
            return self._originals.things[place]
        head, *values = expect(list, description)
        self._building.append(place)
        try:
            head = self._object_class(head) if name == "object" else self.value(head)
            if is_removed(head):
                thing = None
            elif (thing := BY_NAME[name].blank(head, self.owner)) is None:
                thing = BY_NAME[name].build(values, self)
            else:
                self._blanks.append(place)
        finally:
            self._building.pop()
        self._made[place] = thing
        return thing

    def _object_class(self, encoded: Any) -> Any:
        """It is not there to be called, so it need not be allowed as a value."""
        match encoded:
            case ["thing", place]:
                cls = self._thing(place)
            case _:
                cls = self.value(encoded)
        self.allowed.object_class(cls)
        return cls

    def _attribute(self, name: str) -> Any:
        scene = self.anchors.get("scene")
        attributes = getattr(scene, "__dict__", {})
        name = self.changes.member(type(scene), name)[0] or name
        if name not in attributes:
            raise Missing(f"it refers to the scene's {name}, which this scene does not have")
        return attributes[name]

    def put_together(self, tag: str, parts: list[Any]) -> Any:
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
            case "enum" | "named", [cls, *_] if is_removed(cls):
                return None
            case "enum", [type() as cls, value] if issubclass(cls, Enum):
                return cls(value)
            case "named", [type() as cls, *items] if issubclass(cls, tuple):
                return tuple.__new__(cls, items)
            case "entity", [int(identity)]:
                return self._entities.entity(identity)
            case "destroyed", [EntityType() as cls]:
                if cls not in self._departed:
                    self._departed[cls] = new_table(self.owner.store, expect(type, cls))
                return self.owner.store.dead_handle(self._departed[cls])
            case "group", [EntityType() as cls, None]:
                return self.owner.store.world.all(cls)
            case "group", [EntityType() as cls, bytes(ids)]:
                return Spawned(self.owner.store, cls, np.frombuffer(ids, np.uint64))
            case "anchor", [str(name)]:
                if name.startswith("layer "):
                    name = f"layer {self.changes.layer(name.removeprefix('layer '))}"
                if name not in self.anchors:
                    hint = "" if "scene" in self.anchors else ": restore it in a scene's world"
                    raise Missing(f"it refers to the {name}, which this world does not have{hint}")
                return self.anchors[name]
            case "method", [owner, str(name)]:
                if owner is None:
                    raise Missing("it calls a method of something that is not there")
                new = None if is_removed(type(owner)) else self.changes.member(type(owner), name)[0]
                if new is None:
                    return nothing
                self.allowed.method(owner, new)
                return code.method_of(owner, new)
            case "built-in", [str(name)]:
                return self.allowed.value(code.BUILT_IN[name])
            case "partial", [function, tuple(arguments), tuple(keywords)]:
                return partial(function, *arguments, **dict(keywords))
        raise ValueError(f"it has a malformed {tag!r:.40}")
