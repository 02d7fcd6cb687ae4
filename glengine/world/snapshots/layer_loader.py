"""Finds or makes each layer that a snapshot from another world names."""

from typing import Any

from glengine._core.kinds import expect, pairs
from glengine.ecs.codecs import MAIN_LAYER
from glengine.maps.layers import Layer, rename
from glengine.maps.map import read_map
from glengine.maps.tile_layer import TileLayer
from glengine.world import layer_states
from glengine.world.layer_recipes import LayerMaker
from glengine.world.layer_states import LayerState
from glengine.world.place import Place
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Document

Loaded = tuple[dict[str, LayerState], tuple[TileLayer, ...], dict[str, Layer] | None]


class LayerLoader:
    """It changes no layer that the world has."""

    def __init__(self, simulation: Simulation, document: Document, known: dict[str, Layer]) -> None:
        self._document, self._link, self._known = document, simulation.link, known
        self._place: Place | None = simulation.place
        link = self._link
        classes = {"TileLayer": TileLayer}.__getitem__ if link is None else link.layer_class
        folders = () if link is None else link.folders
        self._maker = LayerMaker(folders, document.changes, classes, document.allowed.file)
        self._order = [] if self._link is None else list(self._link.layers.values())
        self._states: dict[str, LayerState] = {}
        self._stored = {  # each one's settings, then its tiles if it has any
            name: rest
            for old, *rest in document.part("layers")
            if (name := document.changes.layer(expect(str, old))) is not None
        }

    def load(self, colliding: tuple[TileLayer, ...]) -> Loaded:
        """Their states, those that collide, and the scene's in order."""
        recipes, gone = self._document.part("made layers") or ((), ())
        made = {self._document.changes.layer(name): each for name, each in pairs(recipes).items()}
        for name in {self._document.changes.layer(name) for name in gone} - {MAIN_LAYER}:
            self._remove(name)
        of_map = self._load_map()
        for name, (settings, *tiles) in self._stored.items():
            if name not in of_map:
                self._load_layer(name, settings, tiles, made.get(name))
        for name, layer in self._known.items():
            self._document.anchors[f"layer {name}"] = layer
        order = None if self._link is None else {each.name: each for each in self._order}
        return self._states, self._colliding(colliding), order

    def _load_map(self) -> set[str | None]:
        """Returns the names of the layers that it had."""
        document, stored = self._document, self._document.part("map")
        if not stored or self._link is None:
            return set()
        file, level, is_entered, edits = stored
        place, path = self._place, self._maker.path(file)
        if place is None or not place.is_at(path, expect(str | None, level)):
            for layer in () if place is None else place.first_states:
                self._remove(layer.name if self._known.get(layer.name) is layer else None)
            place = Place.of(read_map(path, level), self._link.folders)
            self._add_map(place)
        edited = {document.changes.layer(name): each for name, each in pairs(edits).items()}
        for layer, first in place.first_states.items():
            if (own := edited.get(layer.name, ((),))) is None:  # the game had removed it
                self._remove(layer.name if self._known.get(layer.name) is layer else None)
            else:
                self._states[layer.name] = layer_states.edited_state(first, own)
        document.anchors["map"] = place.map
        document.anchors["place"] = place._replace(is_entered=expect(bool, is_entered))
        return set(edited)

    def _add_map(self, place: Place) -> None:
        beneath = None
        for layer in place.first_states:
            while layer.name in self._known:
                rename(layer, f"{layer.name} (map)")
            if layer.name in self._stored:
                self._insert(layer.name, layer)
            else:
                self._known[layer.name] = layer
                self._order.insert(self._order.index(beneath) + 1 if beneath else 0, layer)
            beneath = layer

    def _load_layer(self, name: str, settings: Any, tiles: list[Any], made: Any) -> None:
        layer = self._known.get(name)
        recipe, is_shown, replaces = made or (None, False, False)
        if recipe and (replaces or not layer_states.fits(layer, tiles)):
            if self._link is None and not tiles:
                return
            self._document.anchors |= {f"layer {n}": each for n, each in self._known.items()}
            layer = self._maker.make(name if is_shown else name.rstrip("+"), recipe, tiles)
            self._remove(name)
            self._known[name] = layer
            if is_shown and self._link is not None:
                self._insert(name, layer)
        if layer is None and not tiles and not self._has_entities(name):
            return
        if layer is None or isinstance(layer, TileLayer) != bool(tiles):
            raise ValueError(f"it needs the layer {name!r}: add it, or load its map, first")
        if not layer_states.fits(layer, tiles):
            raise ValueError(f"its layer {name!r} is from another map: load that one first")
        self._states[name] = layer_states.described_state(layer, settings, tiles)

    def _has_entities(self, name: str) -> bool:
        palettes = map(pairs, self._document.part("palettes")) if self._link else ()
        used = (each for palette in palettes for each in palette.get("layer", ()))
        return name in map(self._document.changes.layer, used) or (
            self._link is not None and name in (cls.layer for cls in self._document.part("classes"))
        )

    def _remove(self, name: str | None) -> None:
        if name in self._known:
            layer = self._known.pop(name)
            self._document.anchors.pop(f"layer {name}", None)
            self._order = [each for each in self._order if each is not layer]

    def _insert(self, name: str, layer: Layer) -> None:
        """Over the one that it was over."""
        names = list(self._stored)
        shown = {each.name: number for number, each in enumerate(self._order)}
        beneath = next((each for each in names[: names.index(name)][::-1] if each in shown), None)
        self._order.insert(0 if beneath is None else shown[beneath] + 1, layer)
        self._known[name] = layer

    def _colliding(self, present: tuple[TileLayer, ...]) -> tuple[TileLayer, ...]:
        places: dict[Layer, int | None] = {
            self._known[name]: expect(int | None, tiles[0])
            for name, (_, *tiles) in self._stored.items()
            if tiles and name in self._known
        }
        listed = sorted((each for each in places if places[each] is not None), key=places.get)  # type: ignore[arg-type]
        known = set(self._known.values())
        new = [state.layer for state in self._states.values()]
        rest = (each for each in (*present, *new) if each in known and each not in places)
        return tuple(
            each for each in dict.fromkeys([*listed, *rest]) if isinstance(each, TileLayer)
        )
