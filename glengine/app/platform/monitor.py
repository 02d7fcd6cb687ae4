"""A monitor, as a game sees it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Monitor:
    """One of `App.monitors`. Its `size` is in the units of `App.window_size`."""

    name: str
    size: tuple[int, int]
