"""The steering orders that a world's entities are under."""

import math
from typing import TYPE_CHECKING, Any

from glengine._ext.steering import Rule, Steering
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number, positive_number
from glengine.ai.paths import FlowField, Path
from glengine.errors import StaleEntityError
from glengine.geometry.types import VecLike
from glengine.world.entity import Entity, EntityType

if TYPE_CHECKING:
    from glengine.world.world import World


class Orders:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._steering = Steering(world._store)
        self._classes: dict[Any, Rule] = {}
        self._entities: dict[int, Rule] = {}  # by id(), since a class may define its own equality

    def give(
        self,
        who: Entity | type[Entity],
        *,
        speed: float,
        acceleration: float | None,
        targets: dict[str, Entity | VecLike | None],
        flee_within: float | None,
        follow: Path | FlowField | None,
        separation: float,
    ) -> None:
        rule = Rule()
        rule.speed = positive_number(speed, "speed")
        rule.acceleration = _limit(acceleration, "acceleration")
        rule.flee_within = _limit(flee_within, "flee_within")
        rule.separation = non_negative_number(separation, "separation")
        for name, target in targets.items():
            setattr(rule, name, self._target(target, name))
        if isinstance(follow, FlowField):
            rule.follow(follow._flow, None, follow._grid.position, follow._grid.cell_size)
        elif isinstance(follow, Path):
            rule.follow(None, follow._corners(), follow._grid.position, follow._grid.cell_size)
        elif follow is not None:
            raise TypeError(f"follow must be a Path or a FlowField, not {follow!r}")
        if isinstance(who, EntityType):
            # A subclass's order comes later, and so wins.
            ordered = sorted({**self._classes, who: rule}.items(), key=lambda o: len(o[0].__mro__))
            self._classes = dict(ordered)
        else:
            rule.entity = self._own(who, "what is steered")
            self._entities[id(who)] = rule

    def cancel(self, who: Entity | type[Entity]) -> None:
        if isinstance(who, EntityType):
            self._classes.pop(who, None)
        else:
            self._entities.pop(id(who), None)

    def apply(self, dt: float) -> None:
        world = self._world
        for cls, rule in self._classes.items():
            rule.tables = world.all(cls)._tables
        rules = [*self._classes.values(), *self._entities.values()]
        if self._steering.apply(rules, dt, world.tick):
            self._entities = {
                key: rule for key, rule in self._entities.items() if rule.entity.alive
            }

    def _target(self, target: Entity | VecLike | None, name: str) -> Entity | Vec2 | None:
        if isinstance(target, Entity):
            return self._own(target, name)
        return None if target is None else finite_vector(target, name)

    def _own(self, entity: object, name: str) -> Entity:
        if not isinstance(entity, Entity):
            raise TypeError(f"{name} must be an entity or a class of them, not {entity!r}")
        if not entity.alive:
            raise StaleEntityError(f"{name} is a {type(entity).__name__} that was destroyed")
        if entity.world is not self._world:
            raise ValueError(f"{name} is in another world")
        return entity


def _limit(value: float | None, name: str) -> float:
    return math.inf if value is None else positive_number(value, name)
