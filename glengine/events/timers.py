"""Calls that wait for a moment in game time."""

import heapq
from collections.abc import Callable, Sequence
from typing import Any

from glengine._core.kinds import (
    Kind,
    Owner,
    Source,
    Untracked,
    expect,
    expect_number,
    expect_repeats,
    kind_for,
    value_or_silence,
)
from glengine._ext.ecs.store import Handle, Store

NEARLY = 1e-9  # seconds, so that rounding never adds a tick
SHORTEST = 1e-4  # period


class Timer:
    """What `World.after` and `World.every` return."""

    __slots__ = (
        "_arguments",
        "_callback",
        "_calls",
        "_first",
        "_owner",
        "_period",
        "_queue",
        "_times",
    )

    def __init__(
        self,
        queue: "TimerQueue",
        first: float,
        period: float,
        times: float,
        callback: Callable[..., object],
        arguments: tuple[Any, ...],
        owner: Handle | None,
    ) -> None:
        self._queue, self._first, self._period, self._times = queue, first, period, times
        self._callback, self._arguments, self._owner = callback, arguments, owner
        self._calls = 0

    @property
    def active(self) -> bool:
        """Whether it has a call still to make."""
        return self._calls < self._times and (self._owner is None or self._owner.alive)

    @property
    def remaining(self) -> float:
        """Seconds until its next call, or 0 if there is none."""
        return max(self._due() - self._queue.now, 0.0) if self.active else 0.0

    def cancel(self) -> None:
        """A second call does nothing."""
        self._queue.store.check_thread()
        self._times = 0

    def _due(self) -> float:
        return self._first + self._calls * self._period


def _lasts(timer: Timer) -> bool:
    """If not, it is over for good, even if a restore brings its owner back without it."""
    if not timer.active:
        timer.cancel()
    return timer._times > 0


class TimerQueue:
    """A heap by time, then by age. A tick looks only at its top."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.now = 0.0
        self.tweened = 0.0  # the time that tweens have been set for, which leads it within a tick
        self.heap: list[tuple[float, int, Timer]] = []
        self._too_young: list[tuple[float, int, Timer]] = []  # for this tick
        self._serial = 0
        self._prune_at = 64  # the size at which those that are over are next cleared out

    def add(
        self,
        first: float,
        period: float,
        times: float,
        callback: Callable[..., object],
        arguments: tuple[Any, ...],
        owner: object,
    ) -> Timer:
        self.store.check_thread()
        if not callable(callback):
            raise TypeError(f"expected a function to call, not {callback!r}")
        if owner is None:
            bound_to = getattr(callback, "__self__", None)
            owner = bound_to if isinstance(bound_to, Handle) else None
        elif not isinstance(owner, Handle):
            raise TypeError(f"owner must be an entity or None, not {owner!r}")
        if len(self.heap) >= self._prune_at:
            self.heap[:] = sorted(entry for entry in self.heap if _lasts(entry[2]))
            self._prune_at = 2 * len(self.heap) + 64
        timer = Timer(self, first, period, times, callback, arguments, owner)
        self._serial += 1
        heapq.heappush(self.heap, (first, self._serial, timer))
        return timer

    def run(self) -> None:
        """Call those that are due. One that a callback adds waits for the next tick."""
        heap, limit, newest = self.heap, self.now + NEARLY, self._serial
        held = self._too_young
        try:
            while heap and heap[0][0] <= limit:
                _, serial, timer = entry = heapq.heappop(heap)
                if serial > newest:
                    held.append(entry)
                elif _lasts(timer):
                    timer._calls += 1
                    if timer._calls < timer._times:
                        heapq.heappush(heap, (timer._due(), serial, timer))
                    timer._callback(*timer._arguments)
        finally:
            while held:
                heapq.heappush(heap, held.pop())

    def waiting(self) -> list[Timer]:
        """Those that are active, oldest first."""
        entries = sorted((serial, timer) for _, serial, timer in self.heap + self._too_young)
        return [timer for _, timer in entries if timer.active]

    def cancel_all(self) -> None:
        for *_, timer in self.heap:
            timer._times = 0

    def resume(self, timers: Sequence[Timer]) -> None:
        """Undo `waiting`."""
        self.heap[:] = sorted((timer._due(), age, timer) for age, timer in enumerate(timers))
        self._serial, self._prune_at = len(timers), 2 * len(timers) + 64


def first_due(timers: Sequence[Timer]) -> float:
    return min((timer._due() for timer in timers), default=float("inf"))


def _nothing() -> None:
    """In the place of a call to a sound that is no longer there."""


@kind_for(Timer)
class TimerKind(Kind):
    name = "timer"

    def claims(self, thing: Timer, owner: Owner) -> bool:
        return thing._queue.store is owner.store

    def read(self, thing: Timer) -> Any:
        if not thing.active:
            return ()
        call = Untracked((thing._callback, thing._arguments))
        return thing._first, thing._period, thing._times, thing._calls, thing._owner, call

    def write(self, thing: Timer, state: Any) -> None:
        thing._times, thing._calls = state[2:4] or (0, 0)

    def blank(self, head: Any, owner: Owner) -> Timer:
        return Timer(owner.subsystems["timers"].queue, 0.0, 0.0, 0, _nothing, (), None)

    def fill(self, thing: Timer, values: list[Any], source: Source) -> None:
        if not values:
            return
        first, period, count, calls, owner = map(source.value, values[:5])
        thing._first, thing._times = expect_number(first), expect_repeats(count)
        thing._period = expect_number(period, 0 if count == 1 else SHORTEST, 1e12)
        thing._calls = expect_number(expect(int, calls), 0, count - 1)
        thing._owner = expect(Handle | None, owner)
        thing._callback, thing._arguments = value_or_silence(source, values[5], (_nothing, ()))
        if not (callable(thing._callback) and isinstance(thing._arguments, tuple)):
            raise TypeError("a timer has nothing to call")
