"""The ordinary attributes of a world's scene and entities, as far as they are declared."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from glengine._core.kinds import Missing, expect, flat, pairs
from glengine._ext.snapshots.attributes import collect, go_back
from glengine.ai.pilot import Pilot
from glengine.ai.states import StateMachine
from glengine.ecs.defaults import COPIES, copies_in
from glengine.ecs.entity import Entity, schema_of
from glengine.world.snapshots.writer import Writer, digest
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values

ALWAYS_SAVED = (StateMachine, Pilot)  # even in an attribute that is not declared

Attributes = dict[str, Any]


def is_saved(declared: Collection[str], name: str, value: object) -> bool:
    return name in declared or type(value) in ALWAYS_SAVED


class SceneAttributes(Subsystem):
    name = "scene"

    def save(self) -> Values:
        if (link := self.simulation.link) is None:
            return ()
        scene = link.scene  # a default that is shared, such as a game's object, may be changed too
        named = {name: getattr(scene, name) for name in link.declared if hasattr(scene, name)}
        return flat(_saved(link.declared, vars(scene) | named))

    def checkpoint(self) -> Saved:
        link = self.simulation.link
        return Saved(self.save(), {} if link is None else dict(vars(link.scene)))

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._commit, pairs(saved.values), saved.references)

    def load(self, document: Document, loading: Loading) -> Commit:
        encoded = document.encoded_part(self.name)[1:]
        if (link := self.simulation.link) is None:
            return super().rewind(Saved(()), loading)
        values, now = _decode(document, encoded), vars(link.scene)
        # One that only its own process had, such as a sound, stays as `start` made it.
        absent = {document.value(name) for name in encoded[::2]} - values.keys()
        values |= {name: value for name, value in now.items() if name in absent}
        for name in values.keys() & now.keys() - link.own_attributes().keys():
            raise ValueError(f"it would replace the scene's {name}")
        undeclared = _saved(link.declared, now).keys() - link.declared
        return partial(self._commit, values, dict.fromkeys(undeclared))

    def _commit(self, values: Attributes, former: Attributes) -> None:
        if (link := self.simulation.link) is not None:
            _replace(vars(link.scene), link.declared, values, former)
            link.copy_defaults()


class EntityAttributes(Subsystem):
    """An entity's own copy of a mutable default is state only while it differs from the default.

    Reading the attribute makes the copy, and a read must not change a checksum.
    """

    name = "entities"

    def save(self) -> Values:
        return collect(self.simulation.store, ALWAYS_SAVED, COPIES, self._is_alike, False)[0]

    def checkpoint(self) -> Saved:
        store = self.simulation.store
        values, unchanged, formers, odd = collect(store, ALWAYS_SAVED, COPIES, self._is_alike, True)
        return Saved(values, (formers, odd), unchanged)

    def describe_undeclared(self, saved: Saved, writer: Writer) -> Values:
        """Nothing runs `on_spawn` again, so an entity that is made anew needs these too."""
        described = []
        for entity, attributes, own in saved.references[1]:
            rest = {name: value for name, value in attributes.items() if name not in own}
            if copies := copies_in(attributes):
                # An unchanged copy is made again when it is read, unless something else holds it.
                needed = {name: each for name, each in copies.items() if writer.knows(each)}
                rest = {name: v for name, v in rest.items() if name in needed or name not in copies}
                rest[COPIES] = tuple(needed.values())
            if rest:
                described.append((entity, *flat(rest)))
        return tuple(described)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._go_back, saved)

    def load(self, document: Document, loading: Loading) -> Commit:
        found = [
            (expect(Entity, document.value(entity)), _decode(document, values))
            for part in ("undeclared", self.name)
            for _, entity, *values in document.encoded_part(part)[1:]
        ]
        for _, values in found:
            expect(tuple, values.get(COPIES, ()))
        return partial(self._take, found)

    def _is_alike(self, first: object, second: object) -> bool:
        """By value, as a checksum sees them. `==` would go by identity for some of their items."""
        return digest(self.simulation, {}, first) == digest(self.simulation, {}, second)

    def _go_back(self, saved: Saved) -> None:
        for entity, former in go_back(self.simulation.store, saved.references[0]):
            declared, attributes = schema_of(type(entity)).attributes, vars(entity)
            attributes.pop(COPIES, None)
            values = {
                name: value
                for name, value in former.items()
                if is_saved(declared, name, value) or name == COPIES
            }
            _replace(attributes, declared, values, former)

    def _take(self, found: list[tuple[Entity, Attributes]]) -> None:
        for entity in self.simulation.store.with_attributes():
            vars(entity).pop(COPIES, None)
            _replace(vars(entity), schema_of(type(entity)).attributes, {}, {})
        for entity, values in found:
            vars(entity).update(values)


def _saved(declared: Collection[str], values: Mapping[str, Any]) -> Attributes:
    return {name: values[name] for name in sorted(values) if is_saved(declared, name, values[name])}


def _replace(
    attributes: Attributes, declared: Collection[str], values: Attributes, former: Attributes
) -> None:
    """`former` is for an undeclared one that has come to hold a state machine since."""
    for name, value in list(attributes.items()):
        if name not in values and is_saved(declared, name, value):
            if name in former:
                attributes[name] = former[name]
            else:
                del attributes[name]
    attributes.update(values)


def _decode(document: Document, encoded: list[Any]) -> Attributes:
    values = {}
    for name, value in zip(encoded[::2], encoded[1::2], strict=True):
        with suppress(Missing):
            values[expect(str, document.value(name))] = document.value(value)
    return values
