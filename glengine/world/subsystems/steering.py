"""The steering orders that a world's entities are under."""

import math
from functools import partial
from typing import Any

from glengine._core.kinds import Kind, Source, kind_for
from glengine._ext.ai.steering import Rule, Steering, still_apply
from glengine._ext.vec2 import finite_vector, non_negative_number, positive_number
from glengine.ai.paths import FlowField, Path, course_of
from glengine.ecs.entity import Entity, EntityType
from glengine.errors import StaleEntityError
from glengine.geometry.types import VecLike
from glengine.world.simulation import Simulation
from glengine.world.subsystem import (
    Commit,
    Document,
    Loading,
    Saved,
    Subsystem,
    Values,
    expect_distinct,
)

TARGETS = ("seek", "arrive", "flee")


def make_order(
    who: Entity | type[Entity],
    speed: float,
    acceleration: float | None,
    targets: tuple[Entity | VecLike | None, ...],
    flee_within: float | None,
    follow: Path | FlowField | None,
    separation: float,
) -> Rule:
    """What one call of `World.steer` asked for. It never changes."""
    rule = Rule()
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
    most, within = (None if x == math.inf else x for x in (rule.acceleration, rule.flee_within))
    places = rule.seek, rule.arrive, rule.flee
    rule.arguments = who, rule.speed, most, places, within, follow, rule.separation
    return rule


@kind_for(Rule)
class OrderKind(Kind):
    """An order describes itself natively."""

    name = "order"

    def build(self, values: list[Any], source: Source) -> Rule:
        return make_order(*map(source.value, values))


class Orders(Subsystem):
    name = "steering"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.in_use = False
        self._steering = Steering(simulation.store)
        self._classes: dict[Any, Rule] = {}
        self._entities: dict[int, Rule] = {}  # by id(), since a class may define its own equality

    def add(self, order: Rule) -> None:
        for name in (*TARGETS, "entity"):
            if isinstance(entity := getattr(order, name), Entity):
                self._check_own(entity, name if name in TARGETS else "what is steered")
        self._add(order)

    def cancel(self, who: Entity | type[Entity]) -> None:
        if isinstance(who, EntityType):
            self._classes.pop(who, None)
        else:
            self._entities.pop(id(who), None)

    def apply(self, dt: float) -> None:
        for cls, order in self._classes.items():
            order.tables = self.simulation.store.tables_of(cls)
        orders = [*self._classes.values(), *self._entities.values()]
        for entity in self._steering.apply(orders, dt, self.simulation.clock.tick):
            self.cancel(entity)

    def save(self) -> Values:
        return *self._classes.values(), *still_apply(self._entities.values())

    def checkpoint(self) -> Saved:
        return Saved(self.save(), (self._classes.copy(), self._entities.copy()))

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return partial(self._go_back, *saved.references)

    def validate(self, values: Values, document: Document) -> None:
        expect_distinct(values, Rule, self.name)

    def restore(self, values: Values) -> None:
        self._classes, self._entities = {}, {}
        for order in values:
            self._add(order)

    def _go_back(self, classes: dict[Any, Rule], entities: dict[int, Rule]) -> None:
        self._classes, self._entities = classes.copy(), entities.copy()

    def _add(self, order: Rule) -> None:
        self.in_use = True
        if isinstance(who := order.arguments[0], EntityType):
            # A subclass's order comes later, and so wins.
            orders = {**self._classes, who: order}
            self._classes = dict(sorted(orders.items(), key=lambda each: len(each[0].__mro__)))
        else:
            self._entities[id(who)] = order

    def _check_own(self, entity: Entity, name: str) -> None:
        if not entity.alive:
            raise StaleEntityError(f"{name} was destroyed: it is {entity!r}")
        if entity.world is not self.simulation.store.world:
            raise ValueError(f"{name} is in another world")


def _limit(value: float | None, name: str) -> float:
    return math.inf if value is None else positive_number(value, name)
