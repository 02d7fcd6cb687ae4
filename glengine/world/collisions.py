"""Collisions as a game sees them: handlers, contacts and lists of pairs."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from glengine._core.decorators import add_mark
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2
from glengine._lazy import np
from glengine.ecs.entity import Entity, EntityType
from glengine.maps.tile_layer import TileLayer, data_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

A = TypeVar("A", bound=Entity)
B = TypeVar("B")
Handler = TypeVar("Handler", bound=Callable[..., object])

MARK = "_collides"  # on a handler


@dataclass(frozen=True, slots=True)
class Contact:
    """Where two things touch. `normal` points from the first to the second.

    `impulse` is the momentum that solid bodies exchanged along it in that tick.
    """

    point: Vec2
    normal: Vec2
    depth: float
    impulse: float = 0.0


class Wall(enum.Enum):
    """A side of the world's bounds. Name this class to collide with them."""

    LEFT = 0
    RIGHT = 1
    TOP = 2
    BOTTOM = 3


@dataclass(frozen=True, slots=True)
class Tile:
    """A solid tile: `layer[tile.cell]` is its id. Name this class to collide with solid tiles."""

    layer: TileLayer
    cell: tuple[int, int]


# What an id can stand for, as numbered in ext/ecs/environment.pxd.
KINDS: tuple[type, ...] = (Entity, Tile, Wall)


def kind_of(cls: type) -> int:
    return KINDS.index(cls) if cls in KINDS else 0


def resolve(store: Store, layers: tuple[TileLayer, ...], kind: int, identity: int) -> Any:
    """The entity, tile or wall that native code means, or None if it is gone."""
    if KINDS[kind] is Entity:
        return store.entity(identity)
    if KINDS[kind] is Wall:
        return Wall(identity)
    if identity >> 32 >= len(layers):
        return None
    layer = layers[identity >> 32]
    cell = data_of(layer).blocking_cell(identity & 0xFFFFFFFF)
    return None if cell is None else Tile(layer, cell)


def check_pair(first: object, second: object) -> None:
    if not isinstance(first, EntityType):
        raise TypeError(f"the first of a pair must be a subclass of ge.Entity, not {first!r}")
    if not (isinstance(second, EntityType) or second is Wall or second is Tile):
        raise TypeError(
            f"the second of a pair must be a subclass of ge.Entity, ge.Wall or ge.Tile, "
            f"not {second!r}"
        )


def on_collision(
    first: type[Entity], second: type[Entity | Wall | Tile]
) -> Callable[[Handler], Handler]:
    """Mark a scene's method to be called with (first, second, contact) when two begin to touch.

    It runs once each time that they do, at the end of that tick, after solid bodies have bounced.
    Subclasses count. A pair is skipped if either was destroyed earlier in the tick. Without a
    scene, pass the marked function or its object to `World.listen`.
    """
    return _marker(first, second, False)


def on_separation(
    first: type[Entity], second: type[Entity | Wall | Tile]
) -> Callable[[Handler], Handler]:
    """Like `on_collision`, for when two stop touching. The contact is the last that they had.

    It does not run for a pair of which one was destroyed.
    """
    return _marker(first, second, True)


def _marker(first: type, second: type, separation: bool) -> Callable[[Handler], Handler]:
    check_pair(first, second)
    return add_mark(MARK, (first, second, separation))


class Collisions(Generic[A, B]):
    """The pairs that touched when `World.collisions` was called.

    Looping gives (first, second), and skips a pair once either is gone. The arrays have a row
    for each pair, and never change.
    """

    def __init__(
        self, store: Store, hits: NDArray[Any], second: type[B], layers: tuple[TileLayer, ...]
    ) -> None:
        self._store = store
        self._hits = hits
        self._kind = kind_of(second)
        self._layers = layers

    def __len__(self) -> int:
        return len(self._hits)

    def __iter__(self) -> Iterator[tuple[A, B]]:
        store, layers, kind = self._store, self._layers, self._kind
        ids = zip(self._hits["first_id"].tolist(), self._hits["second_id"].tolist(), strict=True)
        for first_id, second_id in ids:
            first, second = store.entity(first_id), resolve(store, layers, kind, second_id)
            if first is not None and second is not None:
                yield first, second

    @property
    def first(self) -> NDArray[np.int32]:
        """Each first entity's row in `world.all(First)`."""
        return self._hits["first"]

    @property
    def second(self) -> NDArray[np.int32]:
        """Rows in `world.all(Second)`; a wall's `value`; a tile's index in its `cells.flat`."""
        return self._hits["second"]

    @property
    def point(self) -> NDArray[np.float64]:
        """(n, 2): where each pair touches."""
        return self._hits["point"]

    @property
    def normal(self) -> NDArray[np.float64]:
        """(n, 2): unit vectors from the first of each pair to the second."""
        return self._hits["normal"]

    @property
    def depth(self) -> NDArray[np.float64]:
        """How far each pair overlaps, in pixels."""
        return self._hits["depth"]
