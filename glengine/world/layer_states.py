"""What can change about a layer, and how a snapshot's bytes hold that."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from glengine._core.kinds import expect, flat, pairs
from glengine._core.validation import Checked
from glengine._lazy import np
from glengine.maps.layers import Layer, origin_of
from glengine.maps.tile_data import ID_BITS
from glengine.maps.tile_layer import TileLayer, data_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

SETTINGS = ("position", "size", "visible", "opacity", "parallax", "tint", "blend", "y_sort")
OWN_SETTINGS = ("ambient", "color", "dim", "scale")  # of lights, fog and pictures

Values = tuple[Any, ...]


class LayerState(NamedTuple):
    layer: Layer
    settings: dict[str, Any]
    blocking: tuple[frozenset[int], frozenset[int]] | None = None  # solid and one-way
    changes: NDArray[np.uint32] | None = None

    @classmethod
    def of(cls, layer: Layer) -> LayerState:
        settings = {name: getattr(layer, name) for name in _settings_of(layer)}
        if not isinstance(layer, TileLayer):
            return cls(layer, settings)
        tiles = data_of(layer)
        return cls(layer, settings, (tiles.solid, tiles.one_way), tiles.changes())

    @classmethod
    def in_file(cls, layer: Layer) -> LayerState:
        """As its map's file has it, if it is from one."""
        state, origin = cls.of(layer), origin_of(layer)
        if origin is None:
            return state
        settings = {name: origin.attributes[name] for name in state.settings}
        return state._replace(settings=settings, blocking=origin.blocking)

    def apply(self) -> None:
        vars(self.layer).update(self.settings)
        if isinstance(self.layer, TileLayer) and self.blocking and self.changes is not None:
            tiles = data_of(self.layer)
            tiles.set_changes(self.changes)
            if self.blocking[0] is not tiles.solid or self.blocking[1] is not tiles.one_way:
                tiles.set_blocking(*self.blocking)


def describe(name: str, state: LayerState, colliding: tuple[TileLayer, ...]) -> Values:
    layer, settings, blocking, changes = state
    if not isinstance(layer, TileLayer) or blocking is None or changes is None:
        return name, flat(settings)
    tiles = data_of(layer)
    ids = tuple(tiles.is_all(each) or each for each in blocking)
    # A level that the game made may come out otherwise next time, so it is kept whole.
    origin, cells = (tiles.original_digest(), changes) if tiles.from_file else (None, tiles.cells)
    place = colliding.index(layer) if layer in colliding else None
    return name, flat(settings), place, tiles.cells.shape, origin, cells.tobytes(), ids


def fits(layer: Layer | None, tiles: list[Any]) -> bool:
    """Whether it can take the tiles that `describe` gave, from the place on."""
    if not isinstance(layer, TileLayer) or not tiles:
        return layer is not None and not tiles and not isinstance(layer, TileLayer)
    data = data_of(layer)
    return tiles[1] == data.cells.shape and tiles[2] in (None, data.original_digest())


def described_state(layer: Layer, settings: Values, tiles: list[Any]) -> LayerState:
    """Undo `describe`, for a layer that `fits`."""
    state = LayerState(layer, _checked(layer, pairs(settings)))
    if not isinstance(layer, TileLayer):
        return state
    data, (_, shape, origin, stored, ids) = data_of(layer), tiles
    cells = np.frombuffer(stored, np.uint32)
    changes = data.changes_to(cells.reshape(shape)) if origin is None else cells.reshape(-1, 2)
    if changes[:, 0].max(initial=0) >= data.cells.size:
        raise ValueError(f"a tile lies outside the layer {layer.name!r}")
    solid, one_way = (data.choose(each, "solid") for each in ids)
    return state._replace(blocking=(solid, one_way), changes=changes)


def edits_since(first: LayerState, state: LayerState) -> Values:
    """What the game has done to a map's layer, in a form that also fits a later version of it."""
    layer, settings, blocking, changes = state
    edited = flat({name: each for name, each in settings.items() if each != first.settings[name]})
    if not isinstance(layer, TileLayer) or not (blocking and first.blocking) or changes is None:
        return (edited,)
    data, both = data_of(layer), zip(blocking, first.blocking, strict=True)
    ids = tuple(None if now == then else data.is_all(now) or now for now, then in both)
    return edited, ids, data.cells.shape[1], changes.tobytes()


def edited_state(first: LayerState, edits: Values) -> LayerState:
    """Undo `edits_since`. A tile that has no place or no picture any more is left out."""
    layer, (edited, *tiles) = first.layer, edits
    state = first._replace(settings=_checked(layer, first.settings | pairs(edited)))
    if not (isinstance(layer, TileLayer) and first.blocking and tiles):
        return state
    data, (ids, width, stored) = data_of(layer), tiles
    solid, one_way = (
        then if now is None else data.choose(now is True or now & data.table.ids, "solid")
        for now, then in zip(ids, first.blocking, strict=True)
    )
    places, cells = np.frombuffer(stored, np.uint32).reshape(-1, 2).T
    (y, x), (rows, columns) = np.divmod(places, max(expect(int, width), 1)), data.cells.shape
    kept = (x < columns) & (y < rows) & data.table.allowed.take(cells & ID_BITS, mode="clip")
    changes = np.column_stack([y * columns + x, cells])[kept].astype(np.uint32)
    return state._replace(blocking=(solid, one_way), changes=changes)


def _settings_of(layer: Layer) -> tuple[str, ...]:
    if type(layer) in (Layer, TileLayer):
        return SETTINGS
    bases = [vars(base) for base in type(layer).__mro__]
    own = (n for n in OWN_SETTINGS if any(isinstance(base.get(n), Checked) for base in bases))
    return *SETTINGS, *own


def _checked(layer: Layer, stored: dict[str, Any]) -> dict[str, Any]:
    trial, names = copy.copy(layer), _settings_of(layer)
    for name, value in stored.items():
        if name in names:
            setattr(trial, name, value)
        elif name not in OWN_SETTINGS:
            raise ValueError(f"a layer has no setting {name!r:.40}")
    return {name: getattr(trial, name) for name in names}
