"""The map that a scene is on."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from glengine.ecs.entity import Entity
from glengine.maps.layers import Layer
from glengine.maps.map import Map, file_and_level
from glengine.world.layer_recipes import portable
from glengine.world.layer_states import LayerState
from glengine.world.map_objects import Plan


class Place(NamedTuple):
    """It never changes, so a checkpoint can keep it by reference."""

    map: Map
    file: str | None  # from the game's folder. None for a map that the game made
    level: str | None
    first_states: dict[Layer, LayerState]  # as its file has them, lowest first
    is_entered: bool = False  # by `enter_map`
    classes: tuple[type[Entity], ...] = ()
    plans: Mapping[str, Plan] = MappingProxyType({})  # by the ids of its objects
    entities: Mapping[str, Entity] = MappingProxyType({})  # the same, alive or not

    @classmethod
    def of(cls, tile_map: Map, folders: tuple[Path, ...]) -> "Place":
        path, level = file_and_level(tile_map)
        states = {layer: LayerState.in_file(layer) for layer in tile_map.layers.values()}
        return cls(tile_map, None if path is None else portable(path, folders), level, states)

    def is_at(self, path: Path, level: str | None) -> bool:
        own, _ = file_and_level(self.map)
        return own is not None and (os.path.realpath(own), self.level) == (
            os.path.realpath(path),
            level,
        )
