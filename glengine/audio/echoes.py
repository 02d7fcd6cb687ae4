"""Keeps a tick that runs again from making its sounds and bursts again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

SLACK = 6  # ticks by which a sound can move in a rollback and still be the same one
MEMORY = 256  # ticks, which is more than a rollback goes back


@dataclass(eq=False)
class Heard:
    tick: int
    source: object
    playing: Any  # a voice, a playlist, or None for a burst of particles


class Echoes:
    """`tick` is the one that is running, or None outside those that can run twice."""

    def __init__(self) -> None:
        self.tick: int | None = None
        self._heard: list[Heard] = []
        self._doubtful: list[Heard] = []  # from ticks that were undone, and not yet asked for again

    def once(self, source: object, start: Callable[[], T]) -> T:
        if (tick := self.tick) is None:
            return start()
        near = (each for each in self._doubtful if abs(each.tick - tick) <= SLACK)
        heard = next((each for each in near if each.source == source), None)
        if heard is not None:
            self._doubtful.remove(heard)
        playing: T = start() if heard is None else heard.playing
        self._heard.append(Heard(tick, source, playing))
        return playing

    def rewind(self, tick: int) -> None:
        self._doubtful += [each for each in self._heard if each.tick >= tick]
        self._heard = [each for each in self._heard if each.tick < tick]

    def settle(self, tick: int) -> None:
        """Fade out what turned out not to happen."""
        for each in self._doubtful:
            if each.tick + SLACK < tick and each.playing is not None:
                each.playing.stop(fade=0.05)
        self._doubtful = [each for each in self._doubtful if each.tick + SLACK >= tick]
        self._heard = [each for each in self._heard if each.tick + MEMORY > tick]

    def forget(self) -> None:
        self._heard, self._doubtful, self.tick = [], [], None
