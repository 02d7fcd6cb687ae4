"""A world's tile layers, and its scene's layers and cameras."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from glengine._core.kinds import flat
from glengine._ext.ecs import checksum
from glengine._ext.ecs.field import check_columns
from glengine.ecs.codecs import digest_name
from glengine.maps.layers import Layer, is_local
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.world import layer_states
from glengine.world.layer_states import LayerState
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values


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
        shared = (each for each in self.by_name().items() if not is_local(each[1]))
        states = {name: LayerState.of(layer) for name, layer in shared}
        if (link := self.simulation.link) is None:
            return Saved((), Kept(states, self.colliding, None))
        return Saved((), Kept(states, self.colliding, link.save_view(), dict(link.layers)))

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        kept: Kept = saved.references
        states = kept.states.items()
        layers = tuple(layer_states.describe(name, each, kept.colliding) for name, each in states)
        made = self._describe_made(kept, is_game=False)
        return {"layers": layers, "view": kept.view and kept.view[:2]} | made

    def describe_game(self, saved: Saved) -> dict[str, Values | None]:
        return self._describe_made(saved.references, is_game=True)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._commit, saved.references)

    def load(self, document: Document, loading: Loading) -> Commit:
        from glengine.world.snapshots.layer_loader import LayerLoader

        link = self.simulation.link
        loader = LayerLoader(self.simulation, document, self.by_name())
        states, colliding, order = loader.load(self.colliding)
        view = document.part("view")
        view = None if link is None or view is None else link.validate_view(view)
        return partial(self._commit, Kept(states, colliding, view, order))

    def _describe_made(self, kept: Kept, *, is_game: bool) -> dict[str, Values | None]:
        """`start` makes its own again, but it may make another level for a saved game."""
        link = self.simulation.link
        place = self.simulation.place
        of_map = () if place is None or place.file is None else place.first_states
        recipes = {}
        for name, (layer, *_) in kept.states.items():
            is_first = link is not None and link.is_first_layer(layer)
            if layer not in of_map and (not is_first or (is_game and isinstance(layer, TileLayer))):
                from glengine.world.layer_recipes import recipe_of

                if recipe := recipe_of(layer, () if link is None else link.folders):
                    recipes[name] = recipe, name in (kept.order or ()), is_game and not is_first
        first = () if link is None else link.first_layer_names
        gone = tuple(name for name in first if name not in kept.states)
        return {"made layers": (flat(recipes), gone)} if recipes or gone else {}

    def _commit(self, kept: Kept) -> None:
        self.set_colliding(kept.colliding)
        for state in kept.states.values():
            state.apply()
        link = self.simulation.link
        if link is not None and kept.view is not None:
            link.restore_view(kept.view)
        if link is not None and kept.order is not None:
            order = _with_local(list(kept.order.values()), list(link.layers.values()))
            link.layers.clear()
            link.layers.update({each.name: each for each in order})


@contextmanager
def reading(simulation: Simulation) -> Iterator[tuple[TileLayer, ...]]:
    """Around native code that reads shapes between ticks. Gives the layers with solid tiles."""
    held = simulation.store.hold()
    try:
        check_columns(simulation.store)
        yield simulation.environment.place_tiles()
    finally:
        simulation.store.release(held)


def _with_local(restored: list[Layer], present: list[Layer]) -> list[Layer]:
    """The local layers are those of the present, each over the one that it is over now."""
    order, place = [each for each in restored if not is_local(each)], 0
    for layer in present:
        if is_local(layer):
            order.insert(place, layer)
        if layer in order:
            place = order.index(layer) + 1
    return order


def _digest(layer: TileLayer) -> int:
    tiles = data_of(layer)
    cells = repr((tiles.digest(), tiles.cells.shape, layer.tile_size, layer.position))
    blocking = repr((sorted(tiles.solid), sorted(tiles.one_way)))
    return digest_name(cells) + (digest_name(blocking) << 32)
