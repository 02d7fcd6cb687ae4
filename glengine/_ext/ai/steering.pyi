from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.flow_field import NativeFlowField
from glengine._ext.ecs.store import Handle, Store
from glengine._ext.ecs.table import Table
from glengine._ext.snapshots.encoder import NativeState
from glengine._ext.vec2 import Vec2

class Rule(NativeState):
    arguments: tuple[Any, ...]
    entity: Handle
    tables: tuple[Table, ...]
    speed: float
    acceleration: float
    separation: float
    flee_within: float
    seek: Handle | Vec2 | None
    flee: Handle | Vec2 | None
    arrive: Handle | Vec2 | None
    def follow(
        self,
        flow: NativeFlowField | None,
        route: NDArray[np.float64] | None,
        corner: Vec2,
        cell: Vec2,
    ) -> None: ...

def still_apply(rules: Iterable[Rule]) -> list[Rule]: ...

class Steering:
    def __new__(cls, store: Store) -> Steering: ...
    def apply(self, rules: Iterable[Rule], dt: float, tick: int) -> list[Any]: ...
