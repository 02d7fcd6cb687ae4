"""Copies timers, scripts, attributes and handlers into a fork, by the kinds of snapshots."""

import copy
from collections.abc import Callable
from types import MethodType
from typing import Any

import msgspec

from glengine._core.inert import inert, reaches_outside
from glengine._core.kinds import BY_TYPE, Kind, flat, pairs
from glengine._ext.snapshots.store_clone import loader_of
from glengine.assets.shader import Shader
from glengine.events.bus import dispatcher_of
from glengine.events.dispatcher import Subscription, as_stored, disown, world_of_subscription
from glengine.maps.layers import Layer
from glengine.maps.map import Map
from glengine.world.changes import Changes
from glengine.world.forks.twins import Twins
from glengine.world.place import Place
from glengine.world.simulation import Simulation
from glengine.world.snapshots.envelope import Contents
from glengine.world.snapshots.reader import Originals, Reader
from glengine.world.snapshots.registry import anchors_of, subsystems_of
from glengine.world.snapshots.writer import Writer
from glengine.world.subsystem import Loading, Subsystem, Values

NEVER_CHANGE = frozenset({"class", "image", "animation", "font", "shape", "file"})  # kinds
GENERATORS = ("random", "numpy.random")  # modules


class ForkWriter(Writer):
    """What it need not or cannot describe, it names, with a twin among the fork's `anchors`."""

    def __init__(
        self, source: Simulation, own: dict[str, Any], anchors: dict[str, Any], twins: Twins
    ) -> None:
        super().__init__(source, own)
        self._anchors, self._twins = anchors, twins
        self._named: list[object] = []  # so that no id is used again

    def kind_of(self, thing: object) -> Kind:
        """Also a subscription that no world owns is copied."""
        return BY_TYPE[Subscription] if type(thing) is Subscription else super().kind_of(thing)

    def take_apart(self, value: Any) -> tuple[Any, ...] | None:
        if (name := str(id(value))) in self._anchors:
            return "anchor", name
        if (parts := super().take_apart(value)) is not None:
            return parts
        if type(value) is MethodType:
            return "bound", value.__func__, value.__self__
        kind = self.kind_of(value).name
        if kind != "other" and kind not in NEVER_CHANGE:
            return None
        self._anchors[name] = self._twin_of(value) if kind == "other" else value
        self._named.append(value)
        return "anchor", name

    def _twin_of(self, value: Any) -> Any:
        if isinstance(value, Layer):
            return self._twins.layer(value)
        if isinstance(value, Map):
            return self._twins.map(value)
        if reaches_outside(type(value)):
            return inert(value)
        if isinstance(value, Shader):
            return self._twins.add(value, copy.copy(value))
        is_generator = any(f"{type(value).__module__}.".startswith(f"{m}.") for m in GENERATORS)
        return self._twins.add(value, copy.deepcopy(value)) if is_generator else value


class ForkReader(Reader):
    """It reads what this process has just written, and so lets any method be called."""

    def put_together(self, tag: str, parts: list[Any]) -> Any:
        if tag == "method":
            return getattr(*parts)
        if tag == "entity" and (entity := self.owner.store.entity(*parts)) is not None:
            return entity
        return MethodType(*parts) if tag == "bound" else super().put_together(tag, parts)


def copy_python_state(
    source: Simulation,
    target: Simulation,
    twins: Twins,
    subsystems: list[Subsystem],
    holders: list[tuple[object, dict[str, Any]]],
    calls: list[Callable[..., object]],
) -> list[Callable[..., object]]:
    """Of those subsystems, and the attributes of the `holders`. Returns the twins of `calls`."""
    subsystems_of(target)
    values = [(each, flat(attributes)) for each, attributes in holders]
    if (link := source.link) is not None:
        scene = link.scene
        twins.add(scene, link.stand_in(target.store.world, twins.layer, twins.of))
        declared = {name: getattr(scene, name) for name in link.declared if hasattr(scene, name)}
        values.append((scene, flat(link.own_attributes() | declared)))
    own, anchors = anchors_of(source), anchors_of(target)
    for number, joint in enumerate(source.subsystems["joints"].save()):
        own[f"joint {number}"], anchors[f"joint {number}"] = joint, twins.of(joint)
    writer = ForkWriter(source, own, anchors, twins)
    parts, natives = _describe(source, subsystems)
    objects = () if source.place is None else flat(dict(source.place.entities))
    parts["fork"] = tuple(values), tuple(calls), objects
    encoded = {name: writer.track(part) for name, part in parts.items()}
    writer.describe_rest({})
    decode, things = msgspec.msgpack.decode, writer.all_things()
    decoded = {name: decode(part) for name, part in encoded.items()}
    contents = Contents(natives, decoded, decode(writer.take_entries(b"")))

    loading = Loading(loader_of(target.store), natives, True)
    reader = ForkReader(target, loading.entities, contents, anchors, Originals(things), Changes())
    found, found_calls, objects = reader.part("fork")
    if source.place is not None:
        target.place = _place_like(source.place, twins, pairs(objects))
    reader.part("classes"), reader.part("settings")
    commits = [target.subsystems[each.name].load(reader, loading) for each in subsystems]
    reader.finish()
    for holder, attributes in found:
        vars(holder).update(pairs(attributes))
    for commit in (*commits, *reader.commits):
        commit()
    for number, thing in enumerate(things):
        twin = twins.add(thing, reader.value(["thing", number]))
        if type(thing) is Subscription and world_of_subscription(thing) is not source.store.world:
            disown(twin)
    return list(found_calls)


def _describe(
    source: Simulation, subsystems: list[Subsystem]
) -> tuple[dict[str, Values | None], dict[str, Any]]:
    parts: dict[str, Values | None] = {
        "classes": tuple(source.subsystems["tables"].by_class),
        "settings": source.subsystems["settings"].save(),
    }
    natives: dict[str, Any] = {}
    for subsystem in subsystems:
        saved = subsystem.checkpoint()
        parts |= ({subsystem.name: saved.values} if saved.values else {}) | subsystem.describe(
            saved
        )
        natives |= saved.natives or {}
    if heard := dispatcher_of(source.events).heard_in(source.store.world):
        parts["subscriptions"] = as_stored(heard)
    for name in ("map", "objects"):  # which would read its file again
        parts.pop(name, None)
    return parts, natives


def _place_like(place: Place, twins: Twins, entities: dict[str, Any]) -> Place:
    states = [
        state._replace(layer=twins.layer(state.layer)) for state in place.first_states.values()
    ]
    first_states = {state.layer: state for state in states}
    return place._replace(map=twins.map(place.map), first_states=first_states, entities=entities)
