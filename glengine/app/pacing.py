"""Turns the time between frames into whole ticks."""

MAX_CATCH_UP = 0.1  # seconds of game time in one frame


class Pacer:
    """Time beyond the cap is dropped, so a slow machine slows the game instead of freezing."""

    def __init__(self, tick_rate: float, now: float) -> None:
        self._tick_rate = tick_rate
        self._most = max(MAX_CATCH_UP * tick_rate, 1.0)
        self._last = now
        self._owed = 0.0  # in ticks

    def ticks_due(self, now: float) -> int:
        self._owed += min((now - self._last) * self._tick_rate, self._most)
        self._last = now
        ticks = int(self._owed)
        self._owed -= ticks
        return ticks

    def skip_to(self, now: float) -> None:
        """Let time pass without owing ticks for it."""
        self._last = now

    @property
    def lag(self) -> float:
        """How far behind the newest tick to draw, in ticks, for even motion."""
        return 1 - self._owed
