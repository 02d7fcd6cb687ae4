"""What a world can be asked about a place."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.validation import whole_number
from glengine._ext.ecs.store import Store
from glengine._ext.rect import as_rect
from glengine._ext.vec2 import Vec2, finite_number, finite_vector, non_negative_number
from glengine.ecs.entity import Entity, EntityType
from glengine.geometry.points import finite_points
from glengine.geometry.shapes import Shape, Sizes, check_shape
from glengine.geometry.types import RectLike, VecLike
from glengine.maps.tile_layer import TileLayer
from glengine.world.collisions import KINDS, Tile, Wall, resolve
from glengine.world.simulation import Simulation
from glengine.world.subsystems.layers import reading

if TYPE_CHECKING:
    from glengine._ext.collision.queries import Query

Among = type[Entity | Tile | Wall] | tuple[type[Entity | Tile | Wall], ...]
Layers = tuple[TileLayer, ...]
EVERYTHING: Among = (Entity, Tile, Wall)
POINT: Sizes = (0, 0, 0, None)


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
    """A Hit or None for each ray, and the same as read-only arrays.

    Where `found` is False, `point` is the ray's end, `distance` its length and `normal` zero.
    """

    def __init__(self, store: Store, layers: Layers, records: NDArray[Any]) -> None:
        self._store, self._layers, self._records = store, layers, records
        self.found: NDArray[np.bool_] = records["kind"] >= 0
        self.point: NDArray[np.float64] = records["point"]
        self.normal: NDArray[np.float64] = records["normal"]
        self.distance: NDArray[np.float64] = records["distance"]

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, ray: int) -> Hit | None:  # type: ignore[override]
        """None also if what it hit has been destroyed since."""
        identity, kind, distance, point, normal = self._records[index(ray)].item()
        target = None if kind < 0 else resolve(self._store, self._layers, kind, identity)
        if target is None:
            return None
        return Hit(target, Vec2(*point.tolist()), Vec2(*normal.tolist()), distance)


class Queries:
    """The methods of World that answer them.

    `among` is a class, with its subclasses, or a tuple of classes, and may name Tile and Wall.
    Only things with one of the `collision_bits` in `mask` count, and never the entity `ignore`.
    """

    _simulation: Simulation
    _searcher: "Query | None" = None

    def at_point(self, point: VecLike, among: Among = Entity, *, mask: int = -1) -> list[Any]:
        """The things whose shapes hold a point."""
        return self._touching(POINT, finite_vector(point, "point"), 0, among, mask, None)

    def in_rect(self, rect: RectLike, among: Among = Entity, *, mask: int = -1) -> list[Any]:
        """The things whose shapes overlap (x, y, width, height)."""
        area = as_rect(rect, "rect")
        half = Vec2(max(area.width, 1e-9), max(area.height, 1e-9)) / 2
        return self._touching((half.x, half.y, 0, None), area.center, 0, among, mask, None)

    def in_shape(
        self,
        shape: Shape,
        position: VecLike,
        among: Among = Entity,
        *,
        angle: float = 0,
        mask: int = -1,
        ignore: Entity | None = None,
    ) -> list[Any]:
        """The things that a shape would overlap if it were at `position`."""
        sizes, place = check_shape(shape, "shape")._sizes, finite_vector(position, "position")
        return self._touching(sizes, place, finite_number(angle, "angle"), among, mask, ignore)

    def nearest(
        self,
        point: VecLike,
        among: Among = Entity,
        *,
        within: float | None = None,
        mask: int = -1,
        ignore: Entity | None = None,
    ) -> Hit | None:
        """The thing whose shape is nearest to a point. Inside a shape, the distance is 0."""
        x, y = finite_vector(point, "point")
        limit = math.inf if within is None else non_negative_number(within, "within")
        with self._searching(among, mask, ignore) as (search, layers):
            found = search.nearest(x, y, math.nextafter(limit, math.inf))
            return Hits(self._simulation.store, layers, found)[0]

    def cast_ray(
        self,
        start: VecLike,
        end: VecLike,
        among: Among = EVERYTHING,
        *,
        mask: int = -1,
        ignore: Entity | None = None,
    ) -> Hit | None:
        """The first thing on the line from `start` to `end`.

        A ray passes out of an entity that it starts in. In a tile or a wall it hits at once.
        """
        return self._cast_one(POINT, 0, start, end, among, mask, ignore)

    def cast_rays(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        among: Among = EVERYTHING,
        *,
        mask: int = -1,
        ignore: Entity | None = None,
    ) -> Hits:
        """`cast_ray` for each row of two (n, 2) arrays. Either may be one point for all."""
        first, last = finite_points(starts, "starts"), finite_points(ends, "ends")
        if len(first) != len(last) and 1 not in (len(first), len(last)):
            raise ValueError(f"there are {len(first)} starts but {len(last)} ends")
        first, last = (np.array(side, order="C") for side in np.broadcast_arrays(first, last))
        with self._searching(among, mask, ignore) as (search, layers):
            return Hits(self._simulation.store, layers, search.cast(POINT, 0, first, last))

    def cast_shape(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        among: Among = EVERYTHING,
        *,
        angle: float = 0,
        mask: int = -1,
        ignore: Entity | None = None,
    ) -> Hit | None:
        """The first thing that a shape would run into on its way from `start` to `end`.

        What it would graze by less than 0.1 px does not count, so it can slide along a floor. What
        it starts in counts only if the way leads further in.
        """
        sizes = check_shape(shape, "shape")._sizes
        return self._cast_one(sizes, finite_number(angle, "angle"), start, end, among, mask, ignore)

    def _cast_one(
        self,
        sizes: Sizes,
        angle: float,
        start: VecLike,
        end: VecLike,
        among: Among,
        mask: int,
        ignore: Entity | None,
    ) -> Hit | None:
        way = np.array([*finite_vector(start, "start"), *finite_vector(end, "end")])
        with self._searching(among, mask, ignore) as (search, layers):
            return Hits(
                self._simulation.store, layers, search.cast(sizes, angle, way[:2], way[2:])
            )[0]

    def _touching(
        self, sizes: Sizes, at: Vec2, angle: float, among: Among, mask: int, ignore: Entity | None
    ) -> list[Any]:
        with self._searching(among, mask, ignore) as (search, layers):
            found = search.touching(sizes, at.x, at.y, angle)
            return [
                resolve(self._simulation.store, layers, kind, identity) for kind, identity in found
            ]

    @contextmanager
    def _searching(
        self, among: Among, mask: int, ignore: Entity | None
    ) -> Iterator[tuple["Query", Layers]]:
        classes = among if isinstance(among, tuple | list) else (among,)
        store, tables = self._simulation.store, {}
        for cls in classes:
            if isinstance(cls, EntityType):
                tables.update(dict.fromkeys(store.tables_of(cls)))
            elif cls not in KINDS:
                raise TypeError(
                    f"among takes subclasses of ge.Entity, ge.Tile and ge.Wall, not {cls!r}"
                )
        if not (ignore is None or isinstance(ignore, Entity)):
            raise TypeError(f"ignore must be an entity or None, not {ignore!r}")
        mask = whole_number(mask, "mask", -(2**63), 2**63 - 1)
        if self._searcher is None:
            from glengine._ext.collision import queries

            self._searcher = queries.Query(store, self._simulation.environment)
        with reading(self._simulation) as layers:
            self._searcher.among(tuple(tables), Tile in classes, Wall in classes, mask, ignore)
            yield self._searcher, layers
