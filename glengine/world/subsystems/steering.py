"""The steering orders that a world's entities are under."""

import math
from typing import Any

from glengine._core.kinds import Kind, Source, kind_for
from glengine._ext.ai.steering import Rule, Steering
from glengine._ext.vec2 import finite_vector, non_negative_number, positive_number
from glengine.ai.paths import FlowField, Path, course_of
from glengine.ecs.entity import Entity, EntityType
from glengine.errors import StaleEntityError
from glengine.geometry.types import VecLike
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Document, Subsystem, Values, expect_distinct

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
        if isinstance(follow, Path | FlowField):
            rule.follow(*course_of(follow))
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


@kind_for(Order)
class OrderKind(Kind):
    name = "order"

    def read(self, thing: Order) -> Any:
        return thing.arguments()

    def build(self, values: list[Any], source: Source) -> Order:
        return Order(*map(source.value, values))


class Orders(Subsystem):
    name = "steering"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.in_use = False
        self._steering = Steering(simulation.store)
        self._classes: dict[Any, Order] = {}
        self._entities: dict[int, Order] = {}  # by id(), since a class may define its own equality

    def add(self, order: Order) -> None:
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
        for cls, order in self._classes.items():
            order.rule.tables = self.simulation.store.tables_of(cls)
        rules = [order.rule for order in (*self._classes.values(), *self._entities.values())]
        if self._steering.apply(rules, dt, self.simulation.clock.tick):
            self.restore(self.save())  # which drops those of destroyed entities

    def save(self) -> Values:
        own = (order for order in self._entities.values() if order.rule.entity.alive)
        return *self._classes.values(), *own

    def validate(self, values: Values, document: Document) -> None:
        expect_distinct(values, Order, self.name)

    def restore(self, values: Values) -> None:
        self._classes, self._entities = {}, {}
        for order in values:
            self._add(order)

    def _add(self, order: Order) -> None:
        self.in_use = True
        if isinstance(order.who, EntityType):
            # A subclass's order comes later, and so wins.
            orders = {**self._classes, order.who: order}
            self._classes = dict(sorted(orders.items(), key=lambda each: len(each[0].__mro__)))
        else:
            self._entities[id(order.who)] = order

    def _check_own(self, entity: Entity, name: str) -> None:
        if not entity.alive:
            raise StaleEntityError(f"{name} is a {type(entity).__name__} that was destroyed")
        if entity.world is not self.simulation.store.world:
            raise ValueError(f"{name} is in another world")


def _limit(value: float | None, name: str) -> float:
    return math.inf if value is None else positive_number(value, name)
