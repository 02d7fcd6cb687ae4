"""What stands in a fork for each thing of its original."""

from dataclasses import replace
from types import MappingProxyType
from typing import Any
from weakref import ReferenceType, ref

from glengine._ext.snapshots.store_clone import had_entity
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group, owner_of
from glengine.maps.layers import Layer, clone_layer
from glengine.maps.map import Map
from glengine.world.copies import Copies, chosen_of
from glengine.world.simulation import Simulation
from glengine.world.subsystems.copies import Replicas
from glengine.world.subsystems.tables import new_table


class Twins:
    """It keeps no original alive, so a line of forks of forks does not pile up."""

    def __init__(self, source: Simulation, target: Simulation, slots: bytes) -> None:
        self._source, self._target, self._slots = ref(source.store.world), target, slots
        self._known: dict[int, tuple[ReferenceType[Any], Any]] = {}

    def add(self, original: object, twin: Any) -> Any:
        if type(original).__weakrefoffset__:
            self._known[id(original)] = ref(original), twin
        return twin

    def find(self, original: object) -> Any:
        """None if it has none, or is an entity."""
        known = self._known.get(id(original))
        return known[1] if known is not None and known[0]() is original else None

    def of(self, original: Any) -> Any:
        store = self._target.store
        if isinstance(original, Entity):
            if original.world is self._source() and had_entity(self._slots, original):
                twin = store.entity(store.id_of(original))
                if type(twin) is type(original):
                    return twin
                return store.dead_handle(new_table(store, type(original)))
        elif (twin := self.find(original)) is not None:
            return twin
        elif isinstance(original, Copies) and chosen_of(original, ())[0] is self._source():
            return Copies(self._target.get(Replicas))
        elif type(original) is Group and owner_of(original)[0].world is self._source():
            return store.world.all(owner_of(original)[1])
        raise ValueError(
            f"{original!r:.60} has no twin here. A fork has twins of the entities, joints, layers, "
            "scene and objects that its own original had when it was forked"
        )

    def layer(self, original: Layer) -> Any:
        """It is made on first use."""
        twin = self.find(original)
        return self.add(original, clone_layer(original)) if twin is None else twin

    def map(self, original: Map) -> Any:
        """The same."""
        if (twin := self.find(original)) is not None:
            return twin
        layers = {name: self.layer(each) for name, each in original.layers.items()}
        return self.add(original, replace(original, layers=MappingProxyType(layers)))
