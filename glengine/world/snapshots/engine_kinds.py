"""The engine's objects that a world's state is made of: timers, tweens, joints and the like."""

import math
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._ext.core.easing import ease
from glengine._ext.core.rng import Random, get_state, set_state
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.assets.animation import Animation
from glengine.assets.color import Color, as_color
from glengine.assets.image import Image
from glengine.events.bus import Subscription, _check_kind
from glengine.geometry.shapes import Box, Capsule, Circle, Compound, Polygon, Segment
from glengine.physics.joint import Joint, Setting
from glengine.world.entity import Entity
from glengine.world.snapshots.kind import Kind, Loose, Missing, number, of, times
from glengine.world.snapshots.python_kinds import flat, pairs
from glengine.world.timers import SHORTEST, Timer
from glengine.world.tween_targets import AttributeGoal, ColumnGoal, Goal
from glengine.world.tweens import Step, Tween

if TYPE_CHECKING:
    from glengine.world.snapshots.reader import Reader
    from glengine.world.world import World

SHAPES = {cls.__name__: cls for cls in (Box, Capsule, Circle, Compound, Polygon, Segment)}


def _nothing() -> None:
    """In the place of a call to a sound that is no longer there."""


def _or_unheard(reader: "Reader", value: Any, stand_in: Any) -> Any:
    try:
        return reader.value(value)
    except Missing as error:
        if not error.module.startswith("glengine.audio"):
            raise
        return stand_in


class Timers(Kind):
    name = "timer"

    def claims(self, thing: Any, world: "World") -> bool:
        return thing._timers is world._timers

    def read(self, thing: Any) -> Any:
        if not thing.active:
            return ()
        call = Loose((thing._callback, thing._arguments))
        return thing._first, thing._period, thing._times, thing._calls, thing._owner, call

    def write(self, thing: Any, state: Any) -> None:
        thing._times, thing._calls = state[2:4] or (0, 0)

    def blank(self, head: Any, world: "World") -> Any:
        return Timer(world._timers, 0.0, 0.0, 0, _nothing, (), None)

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        if not values:
            return
        first, period, count, calls, owner = map(reader.value, values[:5])
        thing._first, thing._times = number(first), times(count)
        thing._period = number(period, 0 if count == 1 else SHORTEST, 1e12)
        thing._calls, thing._owner = number(of(int, calls), 0, count - 1), of(Entity | None, owner)
        thing._callback, thing._arguments = _or_unheard(reader, values[5], (_nothing, ()))
        if not (callable(thing._callback) and isinstance(thing._arguments, tuple)):
            raise TypeError("a timer has nothing to call")


def plain_goal(goal: Goal) -> tuple[Any, ...]:
    if isinstance(goal, AttributeGoal):
        return goal.name, goal.end, Loose(goal.target)
    return goal.name, goal.ends.tobytes(), goal.ids.tobytes(), goal.parts


def read_goal(encoded: Any, reader: "Reader") -> Goal:
    _, name, end, target, *parts = encoded
    end = reader.value(end)
    if not parts:
        if of(str, name).startswith("__"):
            raise ValueError(f"{name} cannot be tweened")
        stand_in = SimpleNamespace(**{name: tweenable(end)})
        return AttributeGoal(_or_unheard(reader, target, stand_in), name, end)
    axes = tuple(number(of(int, part), 0, 3) for part in reader.value(*parts))
    ids, ends = np.frombuffer(target, np.uint64), np.frombuffer(end).reshape(-1, len(axes))
    if len(ends) not in (1, len(ids)) or not np.isfinite(ends).all():
        raise ValueError("a tween has impossible ends")
    return ColumnGoal(ids, of(str, name), axes, ends)


def tweenable(value: Any) -> Any:
    if isinstance(value, Color):
        return as_color(value, "a tween's colour")
    return finite_vector(value, "a tween") if isinstance(value, Vec2) else number(value, -1e18)


class Steps(Kind):
    name = "step"

    def read(self, thing: Any) -> Any:
        return thing.timing, thing.goals, thing.ending, thing.serial, thing.cancelled

    def write(self, thing: Any, state: Any) -> None:
        thing.timing, thing.goals, thing.ending, thing.serial, thing.cancelled = state

    def plain(self, state: Any) -> tuple[Any, ...]:
        return state[0], *state[2:], *map(plain_goal, state[1])

    def blank(self, head: Any, world: "World") -> Any:
        return Step((0.0, 0.0, 1, "linear", False), [], None)

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        (start, seconds, count, easing, yoyo), ending, serial, cancelled = map(
            reader.value, values[:4]
        )
        ease(easing, 0)
        number(seconds, 0 if count == 1 else 1e-300)
        thing.timing = number(start), seconds, times(count), easing, of(bool, yoyo)
        thing.ending, thing.serial = of(Timer | None, ending), number(of(int, serial))
        thing.cancelled = of(bool, cancelled)
        thing.goals = [read_goal(goal, reader) for goal in values[4:]]


class Tweens(Kind):
    name = "tween"

    def claims(self, thing: Any, world: "World") -> bool:
        return thing._tweens is world._tweens

    def read(self, thing: Any) -> Any:
        return thing._cancelled, thing._last_start, thing._end, *thing._steps

    def write(self, thing: Any, state: Any) -> None:
        thing._cancelled, thing._last_start, thing._end, *thing._steps = state

    def blank(self, head: Any, world: "World") -> Any:
        tween = Tween(world._get_tweens())
        tween._tweens.held.discard(tween)  # until those of the world as it is are cancelled
        return tween

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        cancelled, start, end, *steps = map(reader.value, values)
        checked = of(bool, cancelled), number(start), number(end, 0, math.inf)
        self.write(thing, (*checked, *(of(Step, step) for step in steps)))
        reader.tweens.append(thing)


class Joints(Kind):
    name = "joint"

    def claims(self, thing: Any, world: "World") -> bool:
        return thing._made and thing._world is world

    def read(self, thing: Any) -> Any:
        placing = thing._bodies, tuple(thing._anchors), thing._axis, thing._angle
        return *placing, flat(thing._settings), thing._dump()

    def write(self, thing: Any, state: Any) -> None:
        thing._bodies, anchors, thing._axis, thing._angle, settings, dumped = state
        thing._anchors, thing._settings, thing._made = list(anchors), pairs(settings), True
        thing._load(thing._world._get_solver().joints, thing._terms(), dumped)

    def head(self, thing: Any) -> object:
        return type(thing)

    def blank(self, head: Any, world: "World") -> Any:
        joint = of(Joint, head.__new__(head) if issubclass(head, Joint) else None)
        joint._world = world
        return joint

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        (first, second), (here, there), axis, angle, settings, dumped = map(reader.value, values)
        checked = {
            name: of(Setting, getattr(type(thing), name))._check(value, name)
            for name, value in pairs(settings).items()
        }
        for each in dumped[2]:
            number(each, -1e100, 1e100)
        number(of(Vec2, axis).length, 0.5, 2)
        bodies = of(Entity | None, first), of(Entity | None, second)
        anchors = finite_vector(here, "an anchor"), finite_vector(there, "an anchor")
        self.write(thing, (bodies, anchors, axis, number(angle, -1e18), flat(checked), dumped))


class Subscriptions(Kind):
    name = "subscription"

    def claims(self, thing: Any, world: "World") -> bool:
        return thing._home is world

    def read(self, thing: Any) -> Any:
        return thing._kind, Loose(thing._handler), -thing._order[0], Loose(thing._owner)

    def build(self, values: list[Any], reader: "Reader") -> Any:
        kind, handler, priority, owner = map(reader.value, values)
        if not callable(handler):
            raise TypeError("a subscription has nothing to call")
        order = (-number(priority, -1e18), 0)
        subscription = Subscription(_check_kind(kind), handler, order, owner, reader.world, False)
        subscription.cancel()  # unless it is among the world's
        return subscription


class Generators(Kind):
    name = "random"

    def read(self, thing: Any) -> Any:
        return get_state(thing)

    def write(self, thing: Any, state: Any) -> None:
        set_state(thing, tuple(state))

    def blank(self, head: Any, world: "World") -> Any:
        return Random()


class Shapes(Kind):
    name, fixed = "shape", True

    def label(self, thing: Any) -> object:
        return repr(thing)

    def claims(self, thing: Any, world: "World") -> bool:
        return type(thing) in SHAPES.values()

    def plain(self, state: Any) -> tuple[Any, ...]:
        public = {name: value for name, value in vars(state).items() if name[0] != "_"}
        return type(state).__name__, *flat(public)

    def build(self, values: list[Any], reader: "Reader") -> Any:
        name, *given = map(reader.value, values)
        arguments = pairs(given)
        return SHAPES[name](*arguments.pop("parts", ()), **arguments)


class Images(Kind):
    name, fixed = "image", True

    def label(self, thing: Any) -> object:
        return thing._digest

    def plain(self, state: Any) -> tuple[Any, ...]:
        return *state.size, state.pixels.tobytes()

    def build(self, values: list[Any], reader: "Reader") -> Any:
        width, height, data = values
        image = Image(np.frombuffer(data, np.uint8).reshape(height, width, 4))
        known = (each for each in reader.world._store.names if isinstance(each, Image))
        alike = (each for each in known if each._digest == image._digest)
        return next((each for each in alike if np.array_equal(each.pixels, image.pixels)), image)


class Animations(Kind):
    name, fixed = "animation", True

    def label(self, thing: Any) -> object:
        return thing._digest

    def plain(self, state: Any) -> tuple[Any, ...]:
        return state._frames, state._seconds, state._times, state._yoyo

    def build(self, values: list[Any], reader: "Reader") -> Any:
        frames, seconds, count, yoyo = map(reader.value, values)
        images = [of(Image, frame) for frame in frames]  # and so never the name of a file
        return Animation(images, seconds=seconds, times=count, yoyo=yoyo)
