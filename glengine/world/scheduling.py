"""A world's time, and what waits for it."""

import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from glengine._core.validation import repeats
from glengine._ext.events.timers import Timer
from glengine._ext.vec2 import finite_number, non_negative_number
from glengine.ecs.entity import Entity
from glengine.world.clock import SHORTEST, check_time_scale
from glengine.world.simulation import Simulation

if TYPE_CHECKING:
    from glengine.scripts import Script
    from glengine.world.subsystems.tweens import Tween


class Scheduling:
    """The methods of World that are about game time."""

    _simulation: Simulation

    @property
    def time_scale(self) -> float:
        """How fast game time runs, from 0 to 100. A change applies from the next tick.

        Ticks come as often as before, and `dt` is scaled. At 0, `update` is still called, but
        nothing moves and no time passes.
        """
        return self._simulation.clock.time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        self._simulation.store.check_thread()
        self._simulation.clock.time_scale = check_time_scale(value)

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
        timers = self._simulation.timers
        due = timers.now + non_negative_number(seconds, "seconds")
        return timers.add(due, 0, 1, callback, arguments, owner)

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
        timers, period = self._simulation.timers, float(seconds)
        return timers.add(timers.now + period, period, repeats(times), callback, arguments, owner)

    def run_script(self, call: Awaitable[Any], *, owner: Entity | None = None) -> "Script":
        """Run the call of an `async def` up to its first await, and on from there in game time.

        It survives snapshots and saves. It is cancelled if its `owner` is destroyed. An entity's
        method is owned by that entity.
        """
        from glengine.scripts.script import start_script
        from glengine.world.subsystems.scripts import Scripts

        self._simulation.store.check_thread()
        self._simulation.get(Scripts)
        return start_script(self, call, owner)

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
        from glengine.world.subsystems.tweens import Tween, Tweens

        return Tween(self._simulation.get(Tweens)).then(
            target, seconds, ease=ease, delay=delay, times=times, yoyo=yoyo, on_end=on_end, **values
        )
