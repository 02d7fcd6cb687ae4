"""The steering orders that a world's entities are under."""

import math
from typing import TYPE_CHECKING, Any

from glengine._ext.ai.steering import Rule, Steering
from glengine._ext.vec2 import finite_vector, non_negative_number, positive_number
from glengine.ai.paths import FlowField, Path
from glengine.errors import StaleEntityError
from glengine.geometry.types import VecLike
from glengine.world.entity import Entity, EntityType

if TYPE_CHECKING:
    from glengine.world.world import World

TARGETS = ("seek", "arrive", "flee")


class Order:
    """What one call of `World.steer` asked for. It never changes."""

    def __init__(
        self,
        who: Entity | type[Entity],
        speed: float,
        acceleration: float | None,
        targets: tuple[Entity | VecLike | None, ...],
        flee_within: float | None,
        follow: Path | FlowField | None,
        separation: float,
    ) -> None:
        self.who, self.follow = who, follow
        self.rule = rule = Rule()
        rule.speed = positive_number(speed, "speed")
        rule.acceleration = _limit(acceleration, "acceleration")
        rule.flee_within = _limit(flee_within, "flee_within")
        rule.separation = non_negative_number(separation, "separation")
        for name, target in zip(TARGETS, targets, strict=True):
            is_point = not (target is None or isinstance(target, Entity))
            setattr(rule, name, finite_vector(target, name) if is_point else target)
        if isinstance(follow, FlowField):
            rule.follow(follow._flow, None, follow._grid.position, follow._grid.cell_size)
        elif isinstance(follow, Path):
            rule.follow(None, follow._corners(), follow._grid.position, follow._grid.cell_size)
        elif follow is not None:
            raise TypeError(f"follow must be a Path or a FlowField, not {follow!r}")
        if isinstance(who, Entity):
            rule.entity = who
        elif not isinstance(who, EntityType):
            raise TypeError(f"what is steered must be an entity or a class of them, not {who!r}")

    def arguments(self) -> tuple[Any, ...]:
        rule = self.rule
        most, within = (None if x == math.inf else x for x in (rule.acceleration, rule.flee_within))
        targets = tuple(getattr(rule, name) for name in TARGETS)
        return self.who, rule.speed, most, targets, within, self.follow, rule.separation


class Orders:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._steering = Steering(world._store)
        self._classes: dict[Any, Order] = {}
        self._entities: dict[int, Order] = {}  # by id(), since a class may define its own equality

    def give(self, *arguments: Any) -> None:
        order = Order(*arguments)
        for name in (*TARGETS, "entity"):
            if isinstance(entity := getattr(order.rule, name), Entity):
                self._check_own(entity, name if name in TARGETS else "what is steered")
        self._add(order)

    def cancel(self, who: Entity | type[Entity]) -> None:
        if isinstance(who, EntityType):
            self._classes.pop(who, None)
        else:
            self._entities.pop(id(who), None)

    def apply(self, dt: float) -> None:
        world = self._world
        for cls, order in self._classes.items():
            order.rule.tables = world.all(cls)._tables
        rules = [order.rule for order in (*self._classes.values(), *self._entities.values())]
        if self._steering.apply(rules, dt, world.tick):
            self.resume(self.standing())

    def standing(self) -> list[Order]:
        own = (order for order in self._entities.values() if order.rule.entity.alive)
        return [*self._classes.values(), *own]

    def resume(self, orders: list[Order]) -> None:
        self._classes, self._entities = {}, {}
        for order in orders:
            self._add(order)

    def _add(self, order: Order) -> None:
        if isinstance(order.who, EntityType):
            # A subclass's order comes later, and so wins.
            orders = {**self._classes, order.who: order}
            self._classes = dict(sorted(orders.items(), key=lambda each: len(each[0].__mro__)))
        else:
            self._entities[id(order.who)] = order

    def _check_own(self, entity: Entity, name: str) -> None:
        if not entity.alive:
            raise StaleEntityError(f"{name} is a {type(entity).__name__} that was destroyed")
        if entity.world is not self._world:
            raise ValueError(f"{name} is in another world")


def _limit(value: float | None, name: str) -> float:
    return math.inf if value is None else positive_number(value, name)
