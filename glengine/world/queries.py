"""What queries return, and the checks on their arrays. They are made in ext/world/."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from operator import index
from typing import TYPE_CHECKING, Any, overload

from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import LIMIT, Vec2
from glengine._lazy import np
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group, Spawned, owner_of
from glengine.geometry.points import finite_points
from glengine.maps.tile_layer import TileLayer
from glengine.world.collisions import KINDS, Tile, Wall, resolve

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Among = type[Entity | Tile | Wall] | tuple[type[Entity | Tile | Wall], ...]
Layers = tuple[TileLayer, ...]

MAX_FAN = 4096  # rays for each entity


@dataclass(frozen=True, slots=True)
class Hit:
    """What a query found: an entity, a Tile or a Wall, a `point` on it, and its `normal` there.

    `distance` is how far the ray or shape went, or how far the nearest point is.
    """

    target: Any
    point: Vec2
    normal: Vec2
    distance: float


class Hits(Sequence[Hit | None]):
    """A Hit or None for each ray or point, and the same as read-only arrays.

    `row` is the entity's row in `world.all(among)`, or -1 for a tile, a wall or nothing. With
    several classes, rows count through their groups in turn, and each entity once. Where `found` is
    False, `normal` is zero. For a ray, `point` is then its end and `distance` its length. For
    `nearest_many`, they are the point itself and infinity.
    """

    def __init__(self, store: Store, layers: Layers, records: NDArray[Any]) -> None:
        self._store, self._layers, self._records = store, layers, records
        self.found: NDArray[np.bool_] = records["kind"] >= 0
        self.row: NDArray[np.int64] = records["row"]
        self.point: NDArray[np.float64] = records["point"]
        self.normal: NDArray[np.float64] = records["normal"]
        self.distance: NDArray[np.float64] = records["distance"]

    @property
    def is_tile(self) -> NDArray[np.bool_]:
        """Where it found a Tile."""
        return np.asarray(self._records["kind"] == KINDS.index(Tile))

    @property
    def is_wall(self) -> NDArray[np.bool_]:
        """Where it found a Wall."""
        return np.asarray(self._records["kind"] == KINDS.index(Wall))

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return f"<Hits: {self.found.sum()} of {len(self)} found>"

    @overload
    def __getitem__(self, ray: int) -> Hit | None: ...
    @overload
    def __getitem__(self, ray: slice) -> Hits: ...
    def __getitem__(self, ray: int | slice) -> Hit | Hits | None:
        """None also if what it hit has been destroyed since."""
        if isinstance(ray, slice):
            return Hits(self._store, self._layers, self._records[ray])
        identity, kind, _, distance, point, normal = self._records[index(ray)].item()
        target = None if kind < 0 else resolve(self._store, self._layers, kind, identity)
        if target is None:
            return None
        return Hit(target, Vec2(*point.tolist()), Vec2(*normal.tolist()), distance)


def checked_rays(starts: Any, ends: ArrayLike, store: Store) -> tuple[Any, Any, Any]:
    """A start and an end for each ray, and the ids of a group as `points_and_ids` gives them."""
    (first, ids), last = points_and_ids(starts, "starts", store), finite_points(ends, "ends")
    if len(first) != len(last) and 1 not in (len(first), len(last)):
        raise ValueError(f"there are {len(first)} starts but {len(last)} ends")
    first, last = (np.array(side, order="C") for side in np.broadcast_arrays(first, last))
    return first, last, None if ids is None else np.broadcast_to(ids, len(first)).copy()


def checked_fan(
    group: Any, angles: ArrayLike, length: ArrayLike, store: Store
) -> tuple[type[Entity], NDArray[np.float64]]:
    """The group's class, and an (angle, length) pair for each ray."""
    if not isinstance(group, Group):
        raise TypeError(f"group must be a group from world.all, not {group!r:.80}")
    owner, cls = owner_of(group)
    if owner is not store:
        raise ValueError("the group belongs to another world: ask this one's `all` for it")
    try:
        turns, lengths = np.asarray(angles, float), np.asarray(length, float)
    except (TypeError, ValueError) as error:
        raise type(error)(f"angles and length must be numbers: {error}") from None
    if turns.ndim != 1 or len(turns) > MAX_FAN:
        raise ValueError(
            f"angles must be a list of at most {MAX_FAN:,} numbers, not of shape {turns.shape}"
        )
    if lengths.shape not in ((), turns.shape):
        raise ValueError(f"there are {len(turns)} angles, but length has the shape {lengths.shape}")
    rays = np.empty((len(turns), 2))
    rays[:, 0], rays[:, 1] = turns, lengths
    for angle, reach in rays.tolist():  # quicker than numpy for a few
        if not (abs(angle) <= LIMIT and 0 <= reach <= LIMIT):
            raise ValueError(
                f"a ray needs a finite angle and a length from 0 to 1e12, not {angle} and {reach}"
            )
    return cls, rays


def checked_rects(rects: ArrayLike) -> NDArray[np.float64]:
    try:
        areas = np.array(rects, float, order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rects must be an (n, 4) array: {error}") from None
    if areas.size and areas.shape[1:] != (4,):
        raise ValueError(f"rects must be an (n, 4) array, not of shape {areas.shape}")
    areas = finite_points(areas.reshape(-1, 2), "rects").reshape(-1, 4)
    if areas[:, 2:].min(initial=0) < 0:
        raise ValueError("rects must not have a negative width or height")
    return areas


def points_and_ids(
    points: Any, name: str, store: Store
) -> tuple[NDArray[np.float64], NDArray[np.uint64] | None]:
    """A copy of the points, and their entities' ids if they are a group of that store."""
    one = points[0] if isinstance(points, list | tuple) and points else points
    if one is None or isinstance(one, type | Entity | Spawned):
        raise TypeError(f"{name} must be an (n, 2) array or a group from world.all, not {one!r}")
    if not isinstance(points, Group):
        return finite_points(points, name).copy(), None
    owner, cls = owner_of(points)
    places, ids = owner.positions_and_ids(owner.tables_of(cls))
    return (places, ids) if owner is store else (finite_points(places, name), None)
