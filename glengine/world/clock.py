"""A world's time, and what waits for it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from glengine._core.validation import repeats
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import finite_number, non_negative_number
from glengine.world.entity import Entity
from glengine.world.timers import SHORTEST, Timer, Timers

if TYPE_CHECKING:
    from glengine.world.tweens import Tween, Tweens

FASTEST = 100


def check_tick_rate(tick_rate: float) -> float:
    if not 1 <= finite_number(tick_rate, "tick_rate") <= 10_000:
        raise ValueError(f"tick_rate must be from 1 to 10,000 a second, not {tick_rate!r}")
    return float(tick_rate)


class Clock:
    """The part of World that keeps game time."""

    _store: Store

    def __init__(self, tick_rate: float) -> None:
        self._tick_rate = check_tick_rate(tick_rate)
        self._tick, self._time_scale = 0, 1.0
        self._pace = (0, 0.0, 1.0)  # the tick and the time from which a scale has applied
        self._timers = Timers()
        self._tweens: Tweens | None = None

    @property
    def tick(self) -> int:
        """How many ticks have finished."""
        return self._tick

    @property
    def time(self) -> float:
        """The seconds of game time that have passed in them."""
        return self._timers.now

    @property
    def time_scale(self) -> float:
        """How fast game time runs, from 0 to 100. A change applies from the next tick.

        Ticks come as often as before, and `dt` is scaled. At 0, `update` is still called, but
        nothing moves and no time passes.
        """
        return self._time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        if non_negative_number(value, "time_scale") > FASTEST:
            raise ValueError(f"time_scale must be at most {FASTEST}, not {value!r}")
        self._time_scale = float(value) if value > 1e-6 else 0.0

    def after(
        self,
        seconds: float,
        callback: Callable[..., object],
        *arguments: Any,
        owner: Entity | None = None,
    ) -> Timer:
        """Call `callback(*arguments)` at the end of the tick in which that much time has passed.

        It is dropped if its `owner` is destroyed. An entity's method is owned by that entity.
        """
        due = self.time + non_negative_number(seconds, "seconds")
        return self._timers.add(due, 0, 1, callback, arguments, owner)

    def every(
        self,
        seconds: float,
        callback: Callable[..., object],
        *arguments: Any,
        times: float = math.inf,
        owner: Entity | None = None,
    ) -> Timer:
        """Like `after`, again and again. It does not drift, and may run several times in a tick."""
        if finite_number(seconds, "seconds") < SHORTEST:
            raise ValueError(f"seconds must be at least {SHORTEST}, not {seconds!r}")
        period = float(seconds)
        return self._timers.add(
            self.time + period, period, repeats(times), callback, arguments, owner
        )

    def tween(
        self,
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
    ) -> "Tween":
        """Move numbers, vectors or colours to the given `values`, from where they are at its start.

        `target` is an entity, a group or list of them, or any other object. For many entities, a
        value is one for all or one for each. It plays `times` times, or for ever with `math.inf`,
        and with `yoyo` every second play runs backwards. The newest tween of a field wins.
        """
        from glengine.world import tweens

        return tweens.Tween(self._get_tweens()).then(
            target, seconds, ease=ease, delay=delay, times=times, yoyo=yoyo, on_end=on_end, **values
        )

    def _get_tweens(self) -> "Tweens":
        if self._tweens is None:
            from glengine.world import tweens

            self._tweens = tweens.Tweens(self._store, self._timers)
        return self._tweens

    def _end_of_tick(self) -> float:
        """The time at which the coming tick ends. It is never a running sum, which would drift."""
        if self._time_scale != self._pace[2]:
            self._pace = (self._tick, self.time, self._time_scale)
        since, then, scale = self._pace
        return then + (self._tick + 1 - since) * scale / self._tick_rate
