"""The steering orders that a world's entities are under."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

from glengine._core.kinds import Kind, Source, kind_for
from glengine._ext.ai.arrivals import Arrivals
from glengine._ext.ai.steering import Rule, Steering, still_apply
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number, positive_number
from glengine.ai.paths import FlowField, Path, course_of
from glengine.ecs.entity import Entity, EntityType
from glengine.ecs.group import Group
from glengine.errors import StaleEntityError
from glengine.events.bus import dispatcher_of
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
OWN_SHAPE = -1  # as the radius to avoid others with


def make_order(
    who: Entity | type[Entity],
    speed: float,
    acceleration: float | None,
    targets: tuple[Entity | VecLike | None, ...],
    flee_within: float | None,
    follow: Path | FlowField | None,
    separation: float,
    avoid: bool | float = False,
) -> Rule:
    """What one call of `World.steer` asked for. It never changes."""
    rule = Rule()
    rule.speed = positive_number(speed, "speed")
    rule.acceleration = _limit(acceleration, "acceleration")
    rule.flee_within = _limit(flee_within, "flee_within")
    rule.separation = non_negative_number(separation, "separation")
    if isinstance(avoid, Entity | Group | type | list):
        raise TypeError("avoid must be True or a radius: steer those to be avoided with it too")
    rule.avoid = OWN_SHAPE if avoid is True else non_negative_number(avoid or 0, "avoid")
    for name, target in zip(TARGETS, targets, strict=True):
        is_point = not (target is None or isinstance(target, Entity))
        setattr(rule, name, finite_vector(target, name) if is_point else target)
    if isinstance(follow, Path | FlowField):
        rule.course = course_of(follow)
    elif follow is not None:
        raise TypeError(f"follow must be a Path or a FlowField, not {follow!r}")
    if isinstance(who, Entity):
        rule.entity = who
    elif not isinstance(who, EntityType):
        raise TypeError(
            f"what is steered must be an entity, a class, or several entities, not {who!r}"
        )
    most, within = (None if x == math.inf else x for x in (rule.acceleration, rule.flee_within))
    places = rule.seek, rule.arrive, rule.flee
    rule.arguments = who, rule.speed, most, places, within, follow, rule.separation
    if rule.avoid:
        rule.arguments += (rule.avoid == OWN_SHAPE or rule.avoid,)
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
        self.arrivals = self._steering.arrivals
        self._classes: dict[Any, Rule] = {}
        self._entities: dict[int, Rule] = {}  # by id(), since a class may define its own equality

    def add(self, who: Any, *arguments: Any) -> None:
        """Give an order to an entity, a class or several entities. The rest is for `make_order`."""
        members = _members(who)
        order = make_order(who if members is None else Entity, *arguments)
        for name in TARGETS:
            if isinstance(entity := getattr(order, name), Entity):
                self._check_own(entity, name)
        orders = [order] if members is None else [order.for_entity(each) for each in members]
        for order in orders:
            if order.entity is not None:
                self._check_own(order.entity, "what is steered")
        for order in orders:
            self._note_change(order.arguments[0], order)
            self._add(order)

    def cancel(self, who: Any) -> None:
        is_several = isinstance(who, Iterable) and not isinstance(who, Entity | EntityType)
        for each in list(who) if is_several else (who,):
            if isinstance(each, EntityType):
                self._note_change(each, None)
                self._classes.pop(each, None)
            elif self._entities.pop(id(each), None) is not None:
                self.arrivals.forget(each)

    def apply(self, dt: float) -> None:
        for cls, order in self._classes.items():
            order.tables = self.simulation.store.tables_of(cls)
        orders = [*self._classes.values(), *self._entities.values()]
        for entity in self._steering.apply(orders, dt, self.simulation.clock.tick):
            self.cancel(entity)

    def announce(self) -> None:
        """Tell the game who has arrived in this tick."""
        for identity, goal in self.arrivals.take_news():
            if (entity := self.simulation.store.entity(identity)) is not None:
                dispatcher_of(self.simulation.events).announce("Arrived", goal, sender=entity)

    def save(self) -> Values:
        return *self._classes.values(), *still_apply(self._entities.values())

    def is_idle(self) -> bool:
        return not self.in_use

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

    def _note_change(self, who: Any, order: Rule | None) -> None:
        """After an order with another goal, the game hears of an arrival even if nothing moves."""
        is_class = isinstance(who, EntityType)
        former = self._classes.get(who) if is_class else self._entities.get(id(who))
        if former is not None and order is not None and _have_one_goal(former, order):
            return
        if not is_class:
            self.arrivals.forget(who)
            return
        for entity in map(self.simulation.store.entity, self.arrivals.told()):
            if isinstance(entity, who) and id(entity) not in self._entities:
                self.arrivals.forget(entity)

    def _add(self, order: Rule) -> None:
        self.in_use = True
        if isinstance(who := order.arguments[0], EntityType):
            # A subclass's order comes later, and so wins.
            orders = {**self._classes, who: order}
            self._classes = dict(sorted(orders.items(), key=lambda each: len(each[0].__mro__)))
        else:
            self._entities[id(who)] = order

    def _check_own(self, entity: Any, name: str) -> None:
        if not entity.alive:
            raise StaleEntityError(f"{name} was destroyed: it is {entity!r}")
        if entity.world is not self.simulation.store.world:
            raise ValueError(f"{name} is in another world")


class ArrivalRecords(Subsystem):
    """Who is at a goal, or in the crowd around one."""

    name = "arrivals"

    def digest(self) -> int:
        return self.simulation.get(Orders).arrivals.digest()

    def is_idle(self) -> bool:
        return self.simulation.get(Orders).is_idle()

    def checkpoint(self) -> Saved:
        dump = self.simulation.get(Orders).arrivals.dump()
        return Saved((), natives={self.name: dump} if dump else None)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        return self._prepare(loading)

    def load(self, document: Document, loading: Loading) -> Commit:
        return self._prepare(loading)

    def _prepare(self, loading: Loading) -> Commit:
        dump = loading.natives.get(self.name, b"")
        if not isinstance(dump, bytes):
            raise ValueError("its arrivals are not bytes")
        if not loading.trusted:
            Arrivals.check(dump, len(loading.natives["generations"]) // 4)
        return partial(self._commit, dump)

    def _commit(self, dump: bytes) -> None:
        orders = self.simulation.get(Orders)
        orders.arrivals.load(dump)
        orders.in_use |= bool(dump)  # so that the next tick clears those whose orders have ended


def _have_one_goal(one: Rule, other: Rule) -> bool:
    are_points = isinstance(one.arrive, Vec2) and isinstance(other.arrive, Vec2)
    is_same = one.arrive == other.arrive if are_points else one.arrive is other.arrive
    return is_same and one.course is other.course


def _members(who: Any) -> list[Entity] | None:
    """Those of a group or a list. None for anything else."""
    if isinstance(who, Entity | EntityType | str | bytes) or not isinstance(who, Iterable):
        return None
    members = list(who)
    for each in members:
        if not isinstance(each, Entity):
            raise TypeError(f"a list that is steered must hold entities, not {each!r}")
    return members


def _limit(value: float | None, name: str) -> float:
    return math.inf if value is None else positive_number(value, name)
