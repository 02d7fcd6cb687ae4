"""The things that scripts wait for. Each is plain data until a script awaits it."""

import inspect
import warnings
from collections.abc import Awaitable, Callable, Generator
from types import SimpleNamespace
from typing import Any, ClassVar, Protocol, TypeVar

from glengine._core.kinds import Kind, Owner, expect, flat, kind_for, pairs, value_or_silence
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number, positive_number
from glengine.ecs.entity import Entity, simulation_of
from glengine.errors import Error
from glengine.events.bus import dispatcher_of
from glengine.events.dispatcher import Subscription, check_event_class
from glengine.geometry.types import VecLike
from glengine.scripts.frame import frame_of

E = TypeVar("E")
PENDING: Any = object()  # what a wait gives while it goes on
WAITS: dict[str, type["Wait"]] = {}


class Waiter(Protocol):
    """A script, as its wait sees it."""

    world: Any
    handles: tuple[Any, ...]  # which are cancelled when the wait ends

    def send(self, signal: object = None) -> None:
        """Something has happened, for its wait's `check`."""

    def start_child(self, wait: "Wait") -> Any: ...


class Wait:
    """Its `begin`, `check` and `skip` each give its result, or PENDING."""

    name: ClassVar[str]  # in snapshots, so it never changes
    __slots__ = ("is_forgotten", "values")

    def __init_subclass__(cls) -> None:
        WAITS[cls.name] = cls

    def __init__(self, *values: Any) -> None:
        self.values, self.is_forgotten = values, bool(values)

    def __del__(self) -> None:
        if self.is_forgotten:
            warnings.warn(f"a {self.name} does nothing without `await` before it", stacklevel=2)

    def __await__(self) -> Generator[Any, Any, Any]:
        self.is_forgotten = False
        raise Error("only a script can await this: start it with world.run_script")

    def begin(self, script: Waiter) -> Any:
        return PENDING

    def check(self, script: Waiter, signal: Any) -> Any:
        return signal

    def skip(self, script: Waiter) -> Any:
        """Do at once what would have taken time, if it can."""
        return PENDING

    def end(self, script: Waiter) -> None:
        """It is over, in any way."""

    def load(self, stored: list[Any], source: Any) -> None:
        self.values = tuple(map(source.value, stored))


class Joinable:
    """The base of Script, which comes from a later module."""

    __slots__ = ()

    def _as_wait(self) -> Wait:
        raise NotImplementedError


class Join(Wait):
    """For another script's task."""

    name = "join"

    def begin(self, script: Waiter) -> Any:
        task = self.values[0]
        if task.is_active and task.owner is not None and not task.owner.alive:
            task.cancel()
        task.followers += (script,) * task.is_active
        return PENDING if task.is_active else task.result

    def skip(self, script: Waiter) -> Any:
        (task := self.values[0]).skip()
        return PENDING if task.is_active else task.result

    def end(self, script: Waiter) -> None:
        task = self.values[0]
        task.followers = tuple(each for each in task.followers if each is not script)


class Call(Wait):
    """Of an `async def`. The script runs its frame itself."""

    name = "call"


class Sleep(Wait):
    name = "sleep"

    def begin(self, script: Waiter) -> Any:
        script.handles = (script.world.after(self.values[0], script.send),)
        return PENDING

    def skip(self, script: Waiter) -> Any:
        return None


class Until(Wait):
    name = "until"

    def begin(self, script: Waiter) -> Any:
        if (result := self.check(script, None)) is PENDING:
            tick = 1 / simulation_of(script.world).clock.tick_rate
            script.handles = (script.world.every(tick, script.send),)
        return result

    def check(self, script: Waiter, signal: Any) -> Any:
        return self.values[0]() or PENDING


class Listen(Wait):
    name = "event"

    def begin(self, script: Waiter) -> Any:
        subscription = Subscription(self.values[0], script.send, 0, None, script.world)
        script.handles = (dispatcher_of(script.world.events).add(subscription),)
        return PENDING

    def check(self, script: Waiter, signal: Any) -> Any:
        wanted = pairs(self.values[1:]).items()
        return signal if all(getattr(signal, name) == value for name, value in wanted) else PENDING


class Walk(Wait):
    name = "walk"

    def begin(self, script: Waiter) -> Any:
        entity, goal, speed = self.values
        way = goal - entity.position
        if not way:
            return True
        entity.velocity = way.normalize() * speed
        script.handles = (script.world.after(way.length / speed, script.send),)
        return PENDING

    def check(self, script: Waiter, signal: Any) -> Any:
        entity, goal, speed = self.values
        step = speed * max(script.world.time_scale, 1) / simulation_of(script.world).clock.tick_rate
        has_arrived = entity.alive and (goal - entity.position).length <= 1.5 * step
        if has_arrived:
            entity.position = goal
        return has_arrived

    def skip(self, script: Waiter) -> Any:
        if self.values[0].alive:
            self.values[0].teleport(self.values[1])
        return self.values[0].alive

    def end(self, script: Waiter) -> None:
        if self.values[0].alive:
            self.values[0].velocity = Vec2()


class Tweening(Wait):
    name = "tween"

    def begin(self, script: Waiter) -> Any:
        target, seconds, ease, *values = self.values
        world = script.world
        tween = world.tween(target, seconds, ease=ease, **pairs(values))
        # A tween that is made during a tick may begin only with the next.
        start = simulation_of(world).timers.tweened - world.time
        script.handles = tween, world.after(max(start, 0) + seconds, script.send)
        return PENDING

    def check(self, script: Waiter, signal: Any) -> Any:
        return self.skip(script)

    def skip(self, script: Waiter) -> Any:
        target, _, _, *values = self.values
        for name, value in pairs(values).items() if getattr(target, "alive", True) else ():
            setattr(target, name, value)

    def load(self, stored: list[Any], source: Any) -> None:
        target = (value_or_silence(source, each, SimpleNamespace()) for each in stored[:1])
        self.values = (*target, *map(source.value, stored[1:]))
        for name in self.values[3::2]:
            source.allowed.attribute(name)


class Together(Wait):
    name = "together"

    def begin(self, script: Waiter) -> Any:
        for wait in self.values:
            script.handles += (script.start_child(wait),)
            if self.name == First.name and (result := self.check(script, None)) is not PENDING:
                return result
        return self.check(script, None)

    def check(self, script: Waiter, signal: Any) -> Any:
        children = script.handles
        return PENDING if any(c.is_active for c in children) else [c.result for c in children]

    def skip(self, script: Waiter) -> Any:
        for child in script.handles:
            if self.check(script, None) is PENDING:
                child.skip()
        return self.check(script, None)


class First(Together):
    name = "first"

    def check(self, script: Waiter, signal: Any) -> Any:
        return next((n for n, child in enumerate(script.handles) if not child.is_active), PENDING)


def wait(seconds: float = 0) -> Awaitable[None]:
    """That much game time. With none, a script that a tick has resumed waits for the next tick."""
    return Sleep(non_negative_number(seconds, "seconds"))


def until(condition: Callable[[], E]) -> Awaitable[E]:
    """Until `condition()` is true, which it then gives. It is called in every tick."""
    if not callable(condition):
        raise TypeError(f"expected a function such as `lambda: door.is_open`, not {condition!r}")
    return Until(condition)


def event(kind: type[E], **fields: object) -> Awaitable[E]:
    """The next event of a class whose fields, such as `sender`, have the given values."""
    for name in fields.keys() - set(check_event_class(kind).__struct_fields__):
        raise TypeError(f"{kind.__name__} has no field {name!r}")
    return Listen(kind, *flat(fields))


def walk(entity: Entity, to: VecLike, speed: float) -> Awaitable[bool]:
    """Set an entity's velocity for as long as a straight line takes. Gives whether it got there."""
    if not isinstance(entity, Entity):
        raise TypeError(f"expected an entity, not {entity!r}")
    return Walk(entity, finite_vector(to, "to"), positive_number(speed, "speed"))


def tween(
    target: object, seconds: float, /, *, ease: str = "linear", **values: Any
) -> Awaitable[None]:
    """Like `World.tween`, for one entity or object. A skip puts the values at their ends."""
    return Tweening(target, non_negative_number(seconds, "seconds"), ease, *flat(values))


def together(*things: Awaitable[Any]) -> Awaitable[list[Any]]:
    """All of them at once. It gives their results when the last has ended."""
    return Together(*map(as_wait, things))


def first(*things: Awaitable[Any]) -> Awaitable[int]:
    """All of them at once, until one ends. It gives that one's number, and cancels the others."""
    if not things:
        raise ValueError("`first` needs something to wait for")
    return First(*map(as_wait, things))


def as_wait(thing: object) -> Wait:
    if inspect.iscoroutine(thing):
        thing = Call(frame_of(thing))
    elif isinstance(thing, Joinable):
        thing = thing._as_wait()
    if not isinstance(thing, Wait):
        hint = ": call it" if inspect.iscoroutinefunction(thing) else ""
        raise TypeError(
            f"a script can await the call of an `async def`, or something from ge.scripts, but not "
            f"{thing!r:.60}{hint}"
        )
    thing.is_forgotten = False
    return thing


@kind_for(Wait, subclasses=True)
class WaitKind(Kind):
    name = "wait"

    def read(self, thing: Wait) -> Any:
        return thing.values

    def head(self, thing: Wait) -> object:
        return thing.name

    def blank(self, head: Any, owner: Owner) -> Wait:
        return WAITS[expect(str, head)]()

    def fill(self, thing: Wait, values: list[Any], source: Any) -> None:
        thing.load(values, source)
