from collections.abc import Iterable
from typing import Any

from glengine._ext.ai.arrivals import Arrivals
from glengine._ext.ai.course import Course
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
    avoid: float
    course: Course | None
    def for_entity(self, entity: Handle) -> Rule: ...

def still_apply(rules: Iterable[Rule]) -> list[Rule]: ...

class Steering:
    arrivals: Arrivals
    def __new__(cls, store: Store) -> Steering: ...
    def apply(self, rules: Iterable[Rule], dt: float, tick: int) -> list[Any]: ...
