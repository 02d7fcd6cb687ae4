"""The map that a scene is on, and what it remembers of those that it has left."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from glengine._core.kinds import expect, flat, pairs
from glengine.ecs.entity import Entity, EntityType
from glengine.maps.layers import Layer
from glengine.world import map_objects
from glengine.world.layer_states import LayerState, edits_since
from glengine.world.left_entities import Record
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values
from glengine.world.subsystems.attributes import decode_attributes, fit_attributes

if TYPE_CHECKING:
    from glengine.world.place import Place

Key = tuple[str, str | None]  # a map's file and level


class Visit(NamedTuple):
    edits: Values  # as `edits_of` gives them
    records: tuple[Record, ...]


def edits_of(place: Place, layers: Mapping[str, Layer]) -> Values:
    """Each layer's name, and what the game has done to it: None if it has removed it."""
    return flat(
        {
            layer.name: edits_since(first, LayerState.of(layer))
            if layers.get(layer.name) is layer
            else None
            for layer, first in place.first_states.items()
        }
    )


class Maps(Subsystem):
    """A scene that only calls `load_map` has nothing here that a checksum counts."""

    name = "maps"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.left: Mapping[Key, Visit] = {}  # replaced, and never changed
        self.loaded_marks: dict[str, dict[str, object]] = {}  # of a saved game's objects

    def save(self) -> Values:
        place = self.simulation.place
        if not self.left and (place is None or not place.is_entered):
            return ()
        visits = (
            (key, edits, tuple((*each[:2], flat(each.changed)) for each in records))
            for key, (edits, records) in self.left.items()
        )
        return place and (place.file, place.level), *visits

    def checkpoint(self) -> Saved:
        return Saved(self.save(), (self.simulation.place, self.left))

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        place, left = saved.references
        parts = self._describe_place(place) if place is not None and place.is_entered else {}
        visits = tuple(
            (*key, edits, *((*each[:2], *map(flat, each[2:])) for each in records))
            for key, (edits, records) in left.items()
        )
        return parts | ({"left maps": visits} if visits else {})

    def describe_game(self, saved: Saved) -> dict[str, Values | None]:
        place, store = saved.references[0], self.simulation.store
        if place is None or place.file is None:
            return {}
        marks = {key: flat(map_objects.fingerprints(store, p)) for key, p in place.plans.items()}
        return self._describe_place(place) | {"object marks": flat(marks)}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._commit, *saved.references)

    def load(self, document: Document, loading: Loading) -> Commit:
        document.encoded_part(self.name)  # which "left maps" has too
        left = dict(_visit(document, *each[1:]) for each in document.encoded_part("left maps")[1:])
        marks = {key: pairs(each) for key, each in pairs(document.part("object marks")).items()}
        stored, place = document.part("objects"), document.anchors.get("place")
        if place is None:
            return partial(self._commit, self.simulation.place, left, marks)
        classes, entities = (expect(EntityType, cls) for cls in stored[0]), pairs(stored[1])
        for entity in entities.values():
            expect(Entity, entity)
        own = () if self.simulation.place is None else self.simulation.place.classes
        listed = map_objects.classes_for(place.map, (*classes, *own), entities.keys())
        plans = map_objects.plan(self.simulation.store, place.map, listed)
        place = place._replace(classes=listed, plans=plans, entities=entities)
        return partial(self._commit, place, left, marks)

    def _describe_place(self, place: Place) -> dict[str, Values | None]:
        assert self.simulation.link is not None
        edits = edits_of(place, self.simulation.link.layers)
        return {
            "map": (place.file, place.level, place.is_entered, edits),
            "objects": (place.classes, flat(dict(place.entities))),
        }

    def _commit(self, place: Place | None, left: Mapping[Key, Visit], marks: Any = None) -> None:
        self.simulation.place, self.left, self.loaded_marks = place, left, marks or {}


def _visit(document: Document, file: str, level: Any, edits: Any, *records: Any) -> Any:
    changes = document.changes
    renamed = {changes.layer(name): each for name, each in pairs(document.value(edits)).items()}
    key = changes.map_file(expect(str, file)), expect(str | None, level)
    return key, Visit(flat(renamed), tuple(_record(document, *each[1:]) for each in records))


def _record(document: Document, key: Any, encoded_class: Any, *encoded: Any) -> Record:
    cls = expect(EntityType | None, document.value(encoded_class))
    changed, untouched, undeclared = (decode_attributes(document, each[1:]) for each in encoded)

    def fit() -> None:
        store, changes = document.owner.store, document.changes
        for values in (changed, untouched):
            fit_attributes(store, cls, values, changes)
        if "layer" in changed:
            changed["layer"] = changes.layer(changed["layer"])
        changed.update(fit_attributes(store, cls, undeclared, changes, keep_unknown=True))

    if cls is not None:
        document.when_read(fit)
    return Record(expect(str | None, key), cls, changed, untouched, undeclared)
