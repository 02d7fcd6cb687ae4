"""The ordinary attributes of a world's scene and entities, as far as they are declared."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from glengine._core.kinds import Missing, expect, flat, pairs
from glengine._ext.ecs.store import Store
from glengine._ext.events.timers import Timer
from glengine._ext.snapshots.attributes import collect, go_back
from glengine.ai.pilot import Pilot
from glengine.ai.states import StateMachine
from glengine.ecs.defaults import COPIES, copies_in, copy_of, state_defaults
from glengine.ecs.entity import Entity, schema_of
from glengine.maps.layers import Layer
from glengine.maps.map import Map
from glengine.scripts import Dialogue, Script
from glengine.world.changes import Changes
from glengine.world.snapshots.python_kinds import RUNNING, warn_of_iterator
from glengine.world.snapshots.writer import Writer, digest
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values
from glengine.world.subsystems.tables import Tables, members
from glengine.world.subsystems.tweens import Tween

ALWAYS_SAVED = (StateMachine, Pilot, Script, Dialogue)  # even in an attribute that is not declared
REBOUND = (Entity, Layer, Map, Timer, Tween)  # in a saved game, the same goes for these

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

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        if (link := self.simulation.link) is None:
            return {}
        own = link.own_attributes()
        for name, value in own.items():
            if isinstance(value, RUNNING):
                warn_of_iterator(value, f"{type(link.scene).__name__}.{name}")
        return {"scene names": tuple(sorted({*link.declared, *own}))}

    def describe_game(self, saved: Saved) -> dict[str, Values | None]:
        """`start` has made others, which may have other ids after an update."""
        link = self.simulation.link
        assert link is not None
        own = link.own_attributes().items()
        found = {n: v for n, v in own if isinstance(v, REBOUND) and n not in link.declared}
        return {"scene references": flat(found)}

    def load(self, document: Document, loading: Loading) -> Commit:
        encoded, names = document.encoded_part(self.name)[1:], document.part("scene names")
        references = document.encoded_part("scene references")[1:]
        if (link := self.simulation.link) is None:
            return super().rewind(Saved(()), loading)
        values, now, cls = decode_attributes(document, encoded), vars(link.scene), type(link.scene)
        rebound, changes = decode_attributes(document, references), document.changes
        # One that only its own process had, such as a sound, stays as `start` made it.
        had = {document.value(name) for name in encoded[::2]} - values.keys()
        renamed = {changes.member(cls, name)[0] for name in {*names} - had}
        undeclared = _saved(link.declared, now).keys() - link.declared

        def fit() -> None:
            found = changes.values(cls, values)
            for name in found.keys() & now.keys() - link.own_attributes().keys():
                raise ValueError(f"it would replace the scene's {name}")
            values.clear()
            values.update(
                {name: v for name, v in changes.values(cls, rebound).items() if name in now}
            )
            values.update(_saved(link.declared, found))
            for name, value in _saved(link.declared, now).items():
                if name in had or (names and name not in renamed):  # or is new to the game
                    values.setdefault(name, value)

        document.when_read(fit)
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

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        classes = self.simulation.get(Tables).by_class
        found = [flat(state_defaults(cls, schema_of(cls).attributes)) for cls in classes]
        return {"attribute defaults": tuple(found)} if any(found) else {}

    def load(self, document: Document, loading: Loading) -> Commit:
        undeclared, declared = (
            {
                expect(Entity, document.value(entity)): decode_attributes(document, values)
                for _, entity, *values in document.encoded_part(part)[1:]
            }
            for part in ("undeclared", self.name)
        )
        for entity, values in document.loose.items():
            declared[entity] = values | declared.get(entity, {})
        defaults, classes = self._old_defaults(document), document.part("classes")

        def fit() -> None:
            store, changes = self.simulation.store, document.changes
            for number, old in enumerate(defaults):
                for name, value in old.items():
                    new, converters = changes.member(classes[number], name)
                    now = state_defaults(classes[number], schema_of(classes[number]).attributes)
                    if converters or new not in now or not self._is_alike(now[new], value):
                        for entity in members(loading, number):
                            if name not in undeclared.get(entity, ()):
                                declared.setdefault(entity, {}).setdefault(name, copy_of(value))
            for entity, values in undeclared.items():
                expect(tuple, values.get(COPIES, ()))
                taken = fit_attributes(store, type(entity), values, changes, keep_unknown=True)
                values |= taken
            for entity, values in declared.items():
                fit_attributes(store, type(entity), values, changes)

        document.when_read(fit)
        return partial(self._take, undeclared, declared)

    def _old_defaults(self, document: Document) -> list[Attributes]:
        """For each table, those of the attributes that its class still has."""
        stored, found = document.encoded_part("attribute defaults")[1:], []
        for cls, (_, *encoded) in zip(document.part("classes"), stored, strict=False):
            known = schema_of(cls).attributes | schema_of(cls).fields.keys()
            both = pairs(encoded).items()
            kept = {n: v for n, v in both if document.changes.member(cls, n)[0] in known}
            found.append(decode_attributes(document, flat(kept)))
        return found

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

    def _take(self, *found: dict[Entity, Attributes]) -> None:
        for entity in self.simulation.store.with_attributes():
            vars(entity).pop(COPIES, None)
            _replace(vars(entity), schema_of(type(entity)).attributes, {}, {})
        for entity, values in chain.from_iterable(each.items() for each in found):
            fields = schema_of(type(entity)).fields
            for name, value in values.items():
                if name in fields and not fields[name].built_in:
                    setattr(entity, name, value)
                else:
                    vars(entity)[name] = value


def fit_attributes(
    store: Store, cls: Any, values: Attributes, changes: Changes, *, keep_unknown: bool = False
) -> Attributes:
    """Change an entity's stored values, in place, into those of its class as it is today.

    With `keep_unknown` they are undeclared ones, and those that are now declared are taken out and
    returned.
    """
    schema, found = schema_of(cls), changes.values(cls, values)
    taken: Attributes = {}
    values.clear()
    for name, value in found.items():
        field = schema.fields.get(name)
        if field is not None and not field.built_in:
            if field.kind == "integer" and isinstance(value, float) and value.is_integer():
                value = int(value)
            field.to_bytes(store, value)
            (taken if keep_unknown else values)[name] = value
        elif keep_unknown or field is not None or is_saved(schema.attributes, name, value):
            values[name] = value
    return taken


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


def decode_attributes(document: Document, encoded: Sequence[Any]) -> Attributes:
    """Without those that only the snapshot's own process had."""
    values = {}
    for name, value in zip(encoded[::2], encoded[1::2], strict=True):
        with suppress(Missing):
            values[expect(str, document.value(name))] = document.value(value)
    return values
