"""A world's tile layers, and its scene's layers and cameras."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from glengine._core.kinds import expect, flat, pairs
from glengine._ext.ecs import checksum
from glengine._ext.ecs.field import check_columns
from glengine._lazy import np
from glengine.ecs.codecs import digest_name
from glengine.maps.layers import Layer
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values

if TYPE_CHECKING:
    from numpy.typing import NDArray

SETTINGS = ("position", "size", "visible", "opacity", "parallax", "tint", "blend", "y_sort")


class LayerState(NamedTuple):
    layer: Layer
    settings: dict[str, Any]
    blocking: tuple[frozenset[int], frozenset[int]] | None = None  # solid and one-way
    changes: NDArray[np.uint32] | None = None

    @classmethod
    def of(cls, layer: Layer) -> LayerState:
        settings = {name: getattr(layer, name) for name in SETTINGS}
        if not isinstance(layer, TileLayer):
            return cls(layer, settings)
        tiles = data_of(layer)
        return cls(layer, settings, (tiles.solid, tiles.one_way), tiles.changes())

    def apply(self) -> None:
        vars(self.layer).update(self.settings)
        if isinstance(self.layer, TileLayer) and self.blocking and self.changes is not None:
            tiles = data_of(self.layer)
            tiles.set_changes(self.changes)
            if self.blocking[0] is not tiles.solid or self.blocking[1] is not tiles.one_way:
                tiles.set_blocking(*self.blocking)


class Kept(NamedTuple):
    states: dict[str, LayerState]
    colliding: tuple[TileLayer, ...]
    view: tuple[Any, ...] | None  # no checksum counts it, since each player may have their own
    order: dict[str, Layer] | None = None  # the scene's


class Layers(Subsystem):
    name = "layers"

    @property
    def colliding(self) -> tuple[TileLayer, ...]:
        return self.simulation.environment.tile_layers

    def set_colliding(self, layers: tuple[TileLayer, ...]) -> None:
        self.simulation.environment.set_tile_layers(layers)

    def by_name(self) -> dict[str, Layer]:
        """Its scene's and its own. A name that is taken gets a "+"."""
        link = self.simulation.link
        found = {} if link is None else dict(link.layers)
        for layer in self.colliding:
            name = layer.name
            while found.setdefault(name, layer) is not layer:
                name += "+"
        return found

    def digest(self) -> int:
        return checksum.combine([_digest(layer) for layer in self.colliding])

    def checkpoint(self) -> Saved:
        states = {name: LayerState.of(layer) for name, layer in self.by_name().items()}
        if (link := self.simulation.link) is None:
            return Saved((), Kept(states, self.colliding, None))
        return Saved((), Kept(states, self.colliding, link.save_view(), dict(link.layers)))

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        kept: Kept = saved.references
        layers = tuple(_describe(name, each, kept.colliding) for name, each in kept.states.items())
        return {"layers": layers, "view": kept.view and kept.view[:2]}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._commit, saved.references)

    def load(self, document: Document, loading: Loading) -> Commit:
        known, link = self.by_name(), self.simulation.link
        states: dict[str, LayerState] = {}
        places: dict[Any, Any] = {}
        for name, settings, *tiles in document.part("layers"):
            layer = known.get(name)
            if layer is None and not tiles:
                continue
            if layer is None or isinstance(layer, TileLayer) != bool(tiles):
                raise ValueError(f"it needs the layer {name!r}: add it, or load its map, first")
            states[name] = LayerState(layer, _checked_settings(layer, settings))
            if isinstance(layer, TileLayer):
                places[layer] = expect(int | None, tiles[0])
                states[name] = _with_tiles(states[name], layer, *tiles[1:])
        listed = sorted(
            (each for each in places if places[each] is not None), key=places.__getitem__
        )
        colliding = (*listed, *(each for each in self.colliding if each not in places))
        view = document.part("view")
        view = None if link is None or view is None else link.validate_view(view)
        return partial(self._commit, Kept(states, colliding, view))

    def _commit(self, kept: Kept) -> None:
        self.set_colliding(kept.colliding)
        for state in kept.states.values():
            state.apply()
        link = self.simulation.link
        if link is not None and kept.view is not None:
            link.restore_view(kept.view)
        if link is not None and kept.order is not None:
            link.layers.clear()
            link.layers.update(kept.order)


@contextmanager
def reading(simulation: Simulation) -> Iterator[tuple[TileLayer, ...]]:
    """Around native code that reads shapes between ticks. Gives the layers with solid tiles."""
    held = simulation.store.hold()
    try:
        check_columns(simulation.store)
        yield simulation.environment.place_tiles()
    finally:
        simulation.store.release(held)


def _digest(layer: TileLayer) -> int:
    tiles = data_of(layer)
    cells = repr((tiles.digest(), tiles.cells.shape, layer.tile_size, layer.position))
    blocking = repr((sorted(tiles.solid), sorted(tiles.one_way)))
    return digest_name(cells) + (digest_name(blocking) << 32)


def _describe(name: str, state: LayerState, colliding: tuple[TileLayer, ...]) -> Values:
    layer, settings, blocking, changes = state
    if not isinstance(layer, TileLayer) or blocking is None or changes is None:
        return name, flat(settings)
    tiles = data_of(layer)
    ids = tuple(tiles.is_all(each) or each for each in blocking)
    # A level that the game made may come out otherwise next time, so it is kept whole.
    origin, cells = (tiles.original_digest(), changes) if tiles.from_file else (None, tiles.cells)
    place = colliding.index(layer) if layer in colliding else None
    return name, flat(settings), place, tiles.cells.shape, origin, cells.tobytes(), ids


def _checked_settings(layer: Layer, stored: Values) -> dict[str, Any]:
    trial = copy.copy(layer)
    for name, value in pairs(stored).items():
        setattr(trial, SETTINGS[SETTINGS.index(name)], value)
    return {name: getattr(trial, name) for name in SETTINGS}


def _with_tiles(
    state: LayerState, layer: TileLayer, shape: Any, origin: int | None, data: bytes, ids: Any
) -> LayerState:
    tiles = data_of(layer)
    if shape != tiles.cells.shape or origin not in (None, tiles.original_digest()):
        raise ValueError(f"its layer {layer.name!r} is from another map: load that one first")
    cells = np.frombuffer(data, np.uint32)
    changes = tiles.changes_to(cells.reshape(shape)) if origin is None else cells.reshape(-1, 2)
    if changes[:, 0].max(initial=0) >= tiles.cells.size:
        raise ValueError(f"a tile lies outside the layer {layer.name!r}")
    solid, one_way = (tiles.choose(each, "solid") for each in ids)
    return state._replace(blocking=(solid, one_way), changes=changes)
