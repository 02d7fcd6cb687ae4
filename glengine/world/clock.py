"""A world's ticks, and the game time that they stand for."""

from glengine._ext.vec2 import finite_number, non_negative_number

FASTEST = 100  # time scale


def check_tick_rate(tick_rate: float) -> float:
    if not 1 <= finite_number(tick_rate, "tick_rate") <= 10_000:
        raise ValueError(f"tick_rate must be from 1 to 10,000 a second, not {tick_rate!r}")
    return float(tick_rate)


def check_time_scale(value: float) -> float:
    if non_negative_number(value, "time_scale") > FASTEST:
        raise ValueError(f"time_scale must be at most {FASTEST}, not {value!r}")
    return float(value) if value > 1e-6 else 0.0


class Clock:
    def __init__(self, tick_rate: float) -> None:
        self.tick_rate = check_tick_rate(tick_rate)
        self.tick, self.time_scale = 0, 1.0
        self.epoch = (0, 0.0, 1.0)  # the tick and the time from which a scale has applied

    def end_of_tick(self, now: float) -> float:
        """The time at which the coming tick ends. It is never a running sum, which would drift."""
        if self.time_scale != self.epoch[2]:
            self.epoch = (self.tick, now, self.time_scale)
        since, then, scale = self.epoch
        return then + (self.tick + 1 - since) * scale / self.tick_rate
