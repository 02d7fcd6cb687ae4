from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._ext.collision.spatial_index import SpatialIndex
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Store
from glengine._ext.world.step import Stepper
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group
from glengine.geometry.shapes import Shape
from glengine.geometry.types import RectLike, VecLike
from glengine.world.queries import Among, Hit, Hits
from glengine.world.subsystems.tables import Tables

E = TypeVar("E", bound=Entity)
Rows: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64]]

class NativeWorld:
    def __init__(
        self,
        store: Store,
        environment: Environment,
        index: SpatialIndex,
        tables: Tables,
        stepper: Stepper,
    ) -> None: ...
    @property
    def tick(self) -> int: ...
    @property
    def time(self) -> float: ...
    def step(self, ticks: int = 1) -> None: ...
    def spawn(self, cls: type[E], /, **values: Any) -> E: ...
    def at_point(
        self, point: VecLike, among: Among = ..., *, mask: int = -1, sensors: bool = True
    ) -> list[Any]: ...
    def in_rect(
        self, rect: RectLike, among: Among = ..., *, mask: int = -1, sensors: bool = True
    ) -> list[Any]: ...
    def in_shape(
        self,
        shape: Shape,
        position: VecLike,
        among: Among = ...,
        *,
        angle: float = 0,
        mask: int = -1,
        ignore: Entity | None = None,
        sensors: bool = True,
    ) -> list[Any]: ...
    def nearest(
        self,
        point: VecLike,
        among: Among = ...,
        *,
        within: float | None = None,
        mask: int = -1,
        ignore: Entity | None = None,
        sensors: bool = True,
    ) -> Hit | None: ...
    def cast_ray(
        self,
        start: VecLike,
        end: VecLike,
        among: Among = ...,
        *,
        mask: int = -1,
        ignore: Entity | None = None,
        sensors: bool = True,
    ) -> Hit | None: ...
    def cast_shape(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        among: Among = ...,
        *,
        angle: float = 0,
        mask: int = -1,
        ignore: Entity | None = None,
        sensors: bool = True,
    ) -> Hit | None: ...
    def cast_rays(
        self,
        starts: ArrayLike | Group[Any],
        ends: ArrayLike,
        among: Among = ...,
        *,
        mask: int = -1,
        ignore: Entity | None = None,
        sensors: bool = True,
    ) -> Hits: ...
    def cast_fans(
        self,
        group: Group[Any],
        angles: ArrayLike,
        length: ArrayLike,
        among: Among = ...,
        *,
        mask: int = -1,
        sensors: bool = True,
    ) -> NDArray[np.float64]: ...
    def nearest_many(
        self,
        points: ArrayLike | Group[Any],
        among: Among = ...,
        *,
        within: float | None = None,
        mask: int = -1,
        sensors: bool = True,
    ) -> Hits: ...
    def in_shapes(
        self,
        shape: Shape,
        positions: ArrayLike | Group[Any],
        among: Among = ...,
        *,
        angle: float = 0,
        mask: int = -1,
        sensors: bool = True,
    ) -> Rows: ...
    def in_rects(
        self, rects: ArrayLike, among: Among = ..., *, mask: int = -1, sensors: bool = True
    ) -> Rows: ...
