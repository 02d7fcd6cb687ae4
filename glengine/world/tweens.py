"""Values that move from where they are to somewhere else, in game time."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakSet

from glengine._core.validation import repeats
from glengine._ext.core.easing import ease as ease_at
from glengine._ext.ecs.store import Handle, Store
from glengine._ext.ecs.tweens import Tracks, fraction
from glengine._ext.vec2 import non_negative_number, positive_number
from glengine.errors import Error
from glengine.world.timers import NEARLY, Timer, Timers
from glengine.world.tween_targets import (
    AttributeGoal,
    ColumnGoal,
    Goal,
    blend,
    read_goals,
    start_of,
)

Timing = tuple[float, float, float, str, bool]  # start, seconds, times, easing, yoyo


@dataclass(slots=True, eq=False)
class Step:
    timing: Timing
    goals: list[Goal]  # until it starts
    ending: Timer | None
    serial: int = 0  # once it has started
    cancelled: bool = False


# The last serial, the steps that wait with their ages, and the attributes that are moving.
Pending = tuple[int, list[tuple[int, Step]], list[tuple[Step, AttributeGoal, Any]]]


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
        if self._cancelled:
            raise Error("this tween was cancelled: start another")
        ease_at(ease, 0)
        seconds = (non_negative_number if times == 1 else positive_number)(seconds, "seconds")
        moment = max(moment, tweens.timers.tweened)
        start = moment + non_negative_number(delay, "delay")
        end = start + seconds * times
        step = Step(
            (start, seconds, times, ease, bool(yoyo)),
            read_goals(tweens.store, target, values),
            None,
        )
        if on_end is not None:
            owner = target if isinstance(target, Handle) else None
            step.ending = tweens.timers.add(end, 0, 1, on_end, (), owner)
        self._last_start, self._end = moment, max(end, self._end)
        self._steps.append(step)
        tweens.add(step)
        return self


class Tweens:
    def __init__(self, store: Store, timers: Timers) -> None:
        self.store, self.timers, self.tracks = store, timers, Tracks(store)
        self._waiting: list[tuple[float, int, Step]] = []
        self._attributes: list[tuple[Step, AttributeGoal, Any]] = []  # each with its start value
        self._serial = 0
        self.held: WeakSet[Tween] = WeakSet()  # by the game, and so for a restore to mend

    def add(self, step: Step) -> None:
        self._serial += 1
        heapq.heappush(self._waiting, (step.timing[0], self._serial, step))

    def run(self, now: float) -> None:
        """Set every value for that time. A step starts from what those before it have left."""
        self.tracks.step(now)
        if self._attributes:
            self._set_attributes(0, now)
        while self._waiting and self._waiting[0][0] <= now + NEARLY:
            step = heapq.heappop(self._waiting)[2]
            if not step.cancelled:
                self._start(step, now)

    def pending(self) -> Pending:
        """All that is still to do, apart from the tracks."""
        waiting = [(age, step) for _, age, step in sorted(self._waiting) if not step.cancelled]
        going = [entry for entry in self._attributes if not entry[0].cancelled]
        return self._serial, waiting, going

    def cancel_all(self) -> None:
        for tween in list(self.held):
            tween._cancelled, tween._steps = True, []

    def resume(self, pending: Pending, tracks: Tracks) -> None:
        self._serial, waiting, going = pending
        self._waiting = sorted((step.timing[0], age, step) for age, step in waiting)
        self._attributes, self.tracks = list(going), tracks

    def _start(self, step: Step, now: float) -> None:
        self._serial += 1
        step.serial, goals, step.goals, known = self._serial, step.goals, [], len(self._attributes)
        for goal in goals:
            if isinstance(goal, ColumnGoal):
                self.tracks.add(step.serial, step.timing, *goal)
            elif _is_there(goal.target):
                self._attributes.append((step, goal, start_of(goal)))
        self.tracks.catch_up(now)
        self._set_attributes(known, now)

    def _set_attributes(self, first: int, now: float) -> None:
        going = []
        for entry in self._attributes[first:]:
            step, goal, start = entry
            if not step.cancelled and _is_there(goal.target):
                t, over = fraction(step.timing, now)
                setattr(goal.target, goal.name, blend(start, goal.end, t))
                if not over:
                    going.append(entry)
        self._attributes[first:] = going


def _is_there(target: object) -> bool:
    return not isinstance(target, Handle) or target.alive
