"""The limits of a world's time."""

from glengine._ext.vec2 import finite_number, non_negative_number

FASTEST = 100  # time scale
SHORTEST = 1e-4  # period of a timer


def check_tick_rate(tick_rate: float) -> float:
    if not 1 <= finite_number(tick_rate, "tick_rate") <= 10_000:
        raise ValueError(f"tick_rate must be from 1 to 10,000 a second, not {tick_rate!r}")
    return float(tick_rate)


def check_time_scale(value: float) -> float:
    if non_negative_number(value, "time_scale") > FASTEST:
        raise ValueError(f"time_scale must be at most {FASTEST}, not {value!r}")
    return float(value) if value > 1e-6 else 0.0
