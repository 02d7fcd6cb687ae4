"""Values that move from where they are to somewhere else, in game time."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self
from weakref import WeakSet

from glengine._core.kinds import (
    Kind,
    Owner,
    Source,
    expect,
    expect_number,
    expect_repeats,
    kind_for,
)
from glengine._core.validation import repeats
from glengine._ext.core.easing import ease as ease_at
from glengine._ext.ecs.store import Handle
from glengine._ext.ecs.tweens import Tracks, fraction
from glengine._ext.events.timers import NEARLY, Timer
from glengine._ext.vec2 import non_negative_number, positive_number
from glengine.errors import Error
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values
from glengine.world.tween_channels import (
    AttributeChannel,
    Channel,
    ColumnChannel,
    as_stored,
    blend,
    column_name,
    expect_tweenable,
    from_stored,
    read_channels,
    start_of,
)

Timing = tuple[float, float, float, str, bool]  # start, seconds, times, easing, yoyo


@dataclass(slots=True, eq=False)
class Step:
    timing: Timing
    channels: list[Channel]  # until it starts
    ending: Timer | None
    serial: int = 0  # once it has started
    cancelled: bool = False


NO_TRACKS: tuple[Any, ...] = (b"", b"", [])
# The last serial, the steps that wait with their ages, and the attributes that are moving.
Pending = tuple[int, list[tuple[int, Step]], list[tuple[Step, AttributeChannel, Any]]]


class Tween:
    """What `World.tween` returns: one or more steps, in sequence or together."""

    __slots__ = ("__weakref__", "_cancelled", "_end", "_last_start", "_steps", "_tweens")

    def __init__(self, tweens: "Tweens") -> None:
        self._tweens = tweens
        self._steps: list[Step] = []
        self._cancelled = False
        self._last_start = self._end = tweens.timers.tweened
        tweens.held.add(self)

    @property
    def active(self) -> bool:
        """True until its time is up or it is cancelled."""
        return not self._cancelled and self._tweens.timers.now + NEARLY < self._end

    def then(self, target: object, seconds: float, /, **options: Any) -> Self:
        """Add a step that starts when all those so far are over. It takes what `tween` takes."""
        if self._end == float("inf"):
            raise ValueError("nothing can come after a step that repeats for ever")
        return self._add(self._end, target, seconds, **options)

    def also(self, target: object, seconds: float, /, **options: Any) -> Self:
        """Add a step that starts together with the last one."""
        return self._add(self._last_start, target, seconds, **options)

    def cancel(self) -> None:
        """Leave everything where it is now, and call no `on_end`."""
        self._tweens.store.check_thread()
        for step in self._steps:
            step.cancelled = True
            self._tweens.tracks.cancel(step.serial)
            if step.ending is not None:
                step.ending.cancel()
        self._cancelled = True

    def _add(
        self,
        moment: float,
        target: object,
        seconds: float,
        /,
        *,
        ease: str = "linear",
        delay: float = 0,
        times: float = 1,
        yoyo: bool = False,
        on_end: Callable[[], object] | None = None,
        **values: Any,
    ) -> Self:
        tweens, times = self._tweens, repeats(times)
        tweens.store.check_thread()
        if self._cancelled:
            raise Error("this tween was cancelled: start another")
        ease_at(ease, 0)
        seconds = (non_negative_number if times == 1 else positive_number)(seconds, "seconds")
        moment = max(moment, tweens.timers.tweened)
        start = moment + non_negative_number(delay, "delay")
        end = start + seconds * times
        step = Step(
            (start, seconds, times, ease, bool(yoyo)),
            read_channels(tweens.store, target, values),
            None,
        )
        if on_end is not None:
            owner = target if isinstance(target, Handle) else None
            step.ending = tweens.timers.add(end, 0, 1, on_end, (), owner)
        self._last_start, self._end = moment, max(end, self._end)
        self._steps.append(step)
        tweens.add(step)
        return self


class Tweens(Subsystem):
    name = "tweens"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.store, self.timers = simulation.store, simulation.timers
        self.tracks = Tracks(self.store)  # the channels that are columns, which native code moves
        self._waiting: list[tuple[float, int, Step]] = []
        self._attributes: list[tuple[Step, AttributeChannel, Any]] = []  # each with its start value
        self.serial = 0  # the last that a step was given
        self.held: WeakSet[Tween] = WeakSet()  # by the game, and so for a restore to mend

    def add(self, step: Step) -> None:
        self.serial += 1
        heapq.heappush(self._waiting, (step.timing[0], self.serial, step))

    def run(self, now: float) -> None:
        """Set every value for that time. A step starts from what those before it have left."""
        self.tracks.step(now)
        if self._attributes:
            self._set_attributes(0, now)
        while self._waiting and self._waiting[0][0] <= now + NEARLY:
            step = heapq.heappop(self._waiting)[2]
            if not step.cancelled:
                self._start(step, now)

    def save(self) -> Values:
        return _stored(self._pending())

    def digest(self) -> int:
        return self.tracks.digest()

    def is_idle(self) -> bool:
        return not self.serial

    def checkpoint(self) -> Saved:
        pending, tracks = self._pending(), self.tracks.dump()
        natives = {"tracks": None if tracks == NO_TRACKS else tracks}
        return Saved(_stored(pending), pending, tuple(self.held), natives)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        tracks = Tracks(self.store)
        if (dump := loading.natives["tracks"]) is not None:
            tracks.load(loading.entities, *dump)
        return partial(self._resume, saved.references, tracks)

    def load(self, document: Document, loading: Loading) -> Commit:
        _, serial, waiting, (_, *moving) = document.encoded_part(self.name)
        steps = [(_count(age), expect(Step, step)) for age, step in document.value(waiting)]
        if len(dict(steps)) < len(steps):
            raise ValueError("two tweens are of one age")
        going = []
        for _, step, stored, start in moving:
            channel = expect(AttributeChannel, from_stored(stored, document))
            begun = expect(type(channel.end), expect_tweenable(document.value(start)))
            going.append((expect(Step, document.value(step)), channel, begun))
        if (dump := loading.natives["tracks"]) is not None:
            classes = document.part("classes")
            fields = [(n, column_name(classes[n], name, document)) for n, name in dump[2]]
            loading = loading._replace(natives={"tracks": (*dump[:2], fields)})
        return self.rewind(Saved((), (_count(serial), steps, going)), loading)

    def release(self) -> None:
        for tween in list(self.held):
            tween._cancelled, tween._steps = True, []

    def _pending(self) -> Pending:
        """All that is still to do, apart from the tracks."""
        waiting = [(age, step) for _, age, step in sorted(self._waiting) if not step.cancelled]
        going = [entry for entry in self._attributes if not entry[0].cancelled]
        return self.serial, waiting, going

    def _resume(self, pending: Pending, tracks: Tracks) -> None:
        self.serial, waiting, going = pending
        self._waiting = sorted((step.timing[0], age, step) for age, step in waiting)
        self._attributes, self.tracks = list(going), tracks

    def _start(self, step: Step, now: float) -> None:
        self.serial += 1
        step.serial, channels, step.channels, known = (
            self.serial,
            step.channels,
            [],
            len(self._attributes),
        )
        for channel in channels:
            if isinstance(channel, ColumnChannel):
                self.tracks.add(step.serial, step.timing, *channel)
            elif _is_there(channel.target):
                self._attributes.append((step, channel, start_of(channel)))
        self.tracks.catch_up(now)
        self._set_attributes(known, now)

    def _set_attributes(self, first: int, now: float) -> None:
        going = []
        for entry in self._attributes[first:]:
            step, channel, start = entry
            if not step.cancelled and _is_there(channel.target):
                t, over = fraction(step.timing, now)
                setattr(channel.target, channel.name, blend(start, channel.end, t))
                if not over:
                    going.append(entry)
        self._attributes[first:] = going


def _is_there(target: object) -> bool:
    return not isinstance(target, Handle) or target.alive


def _stored(pending: Pending) -> Values:
    serial, waiting, going = pending
    moving = tuple((step, as_stored(channel), start) for step, channel, start in going)
    return serial, tuple(waiting), moving


def _count(value: object) -> int:
    return int(expect_number(expect(int, value)))


@kind_for(Step)
class StepKind(Kind):
    name = "step"

    def read(self, thing: Step) -> Any:
        return thing.timing, thing.channels, thing.ending, thing.serial, thing.cancelled

    def write(self, thing: Step, state: Any) -> None:
        thing.timing, thing.channels, thing.ending, thing.serial, thing.cancelled = state

    def plain(self, state: Any) -> tuple[Any, ...]:
        return state[0], *state[2:], *map(as_stored, state[1])

    def blank(self, head: Any, owner: Owner) -> Step:
        return Step((0.0, 0.0, 1, "linear", False), [], None)

    def fill(self, thing: Step, values: list[Any], source: Source) -> None:
        timing, ending, serial, cancelled = map(source.value, values[:4])
        start, seconds, times, easing, yoyo = timing
        ease_at(easing, 0)
        expect_number(seconds, 0 if times == 1 else 1e-300)
        thing.timing = (
            expect_number(start),
            seconds,
            expect_repeats(times),
            easing,
            expect(bool, yoyo),
        )
        thing.ending, thing.serial = expect(Timer | None, ending), _count(serial)
        thing.cancelled = expect(bool, cancelled)
        thing.channels = [from_stored(channel, source) for channel in values[4:]]


@kind_for(Tween)
class TweenKind(Kind):
    name = "tween"

    def claims(self, thing: Tween, owner: Owner) -> bool:
        return thing._tweens.store is owner.store

    def read(self, thing: Tween) -> Any:
        return thing._cancelled, thing._last_start, thing._end, *thing._steps

    def write(self, thing: Tween, state: Any) -> None:
        thing._cancelled, thing._last_start, thing._end, *thing._steps = state

    def blank(self, head: Any, owner: Owner) -> Tween:
        tween = Tween(owner.subsystems[Tweens.name])
        tween._tweens.held.discard(tween)  # until those of the world as it is are cancelled
        return tween

    def fill(self, thing: Tween, values: list[Any], source: Source) -> None:
        cancelled, start, end, *steps = map(source.value, values)
        checked = expect(bool, cancelled), expect_number(start), expect_number(end, 0, math.inf)
        self.write(thing, (*checked, *(expect(Step, step) for step in steps)))
        source.on_commit(partial(thing._tweens.held.add, thing))
