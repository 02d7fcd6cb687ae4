"""The side effects of ticks that may run again, so that none of them happens twice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from glengine._core.side_effects import Action, Undo

SLACK = 6  # ticks by which an effect can move in a rollback and still be the same one
MEMORY = 256  # ticks, which is more than a rollback goes back


@dataclass(eq=False, slots=True)
class Effect:
    tick: int
    key: object
    slack: int
    result: Any = None
    error: Exception | None = None
    undo: Undo | None = None


@dataclass(eq=False, slots=True)
class Write:
    tick: int
    place: object
    content: object
    action: Action
    stands: bool = False  # no rollback drops it, since none would make it again


class Journal:
    """One for each online match, and for each checked tick.

    With `predicts`, a tick may run on input that proves wrong, so what cannot be taken back waits
    for `confirm`. Either way, a confirmed tick that runs again does nothing anew.
    """

    def __init__(self, *, predicts: bool) -> None:
        self.predicts = predicts
        self.tick = 0
        self.is_local = False  # this run has seen input that only this machine has
        self._confirmed = 0  # the ticks before it are
        self._is_over = False
        self._done: list[Effect] = []
        self._undone: list[Effect] = []  # by a rollback, and not yet asked for again
        self._writes: list[Write] = []
        self._callbacks: dict[int, list[Action]] = {}

    # For the tick that is running.

    @property
    def is_provisional(self) -> bool:
        return self.predicts and self.tick >= self._confirmed

    def once(self, key: object, do: Callable[[], Any], undo: Undo | None = None) -> Any:
        """`do()`, or what it gave or raised for an equal `key` in a tick that was rolled back."""
        return self._recall(Effect(self.tick, key, SLACK, undo=None if self.is_local else undo), do)

    def answer(self, key: object, get: Callable[[], Any]) -> Any:
        """`get()`, except that a confirmed tick gets what it got before."""
        return self._recall(Effect(self.tick, key, 0), get)

    def when_final(self, action: Action) -> None:
        if self.is_provisional:
            self._callbacks.setdefault(self.tick, []).append(action)
        elif self.tick >= self._confirmed:
            action()

    def write_later(self, place: object, content: object, action: Action) -> None:
        """It replaces any to that place which have outlasted a rollback."""
        self._writes = [w for w in self._writes if not (w.stands and w.place == place)]
        self._writes.append(Write(self.tick, place, content, action))

    def unwritten(self) -> dict[Any, Any]:
        """The content that is waiting, by its place."""
        return {each.place: each.content for each in self._writes}

    def drop_writes(self, place: object) -> None:
        self._writes = [each for each in self._writes if each.place != place]

    # For whoever runs the ticks.

    def begin(self, tick: int) -> None:
        self.tick, self.is_local = tick, False

    def rewind(self, tick: int) -> None:
        """That tick and those after it are about to run again."""
        undone = (each for each in self._done if each.tick >= tick)
        self._undone += [each for each in undone if each.slack or each.tick < self._confirmed]
        self._done = [each for each in self._done if each.tick < tick]
        self._callbacks = {n: each for n, each in self._callbacks.items() if n < tick}
        self._writes = [each for each in self._writes if each.stands or each.tick < tick]

    def find_standing_writes(self, tick: int, rerun: Callable[[int], None]) -> None:
        """Before a rewind to `tick`. `rerun(last)` runs from there again, on the same input.

        A write that this does not make again has a cause that no rollback resets, such as a local
        key or an undeclared best score. The corrected run would lose it, so it has to stand.
        """
        writes = list(self._writes)
        if doubted := [each for each in writes if each.tick >= tick and not each.stands]:
            self.rewind(tick)
            rerun(doubted[-1].tick)
            again = {(each.tick, each.place) for each in self._writes if not each.stands}
            for each in doubted:
                each.stands = (each.tick, each.place) not in again
            self._writes = writes

    def confirm(self, end: int) -> None:
        """The ticks before `end` will not change any more, so do what waited for them."""
        first, self._confirmed = self._confirmed, end
        for tick in range(first, end):
            self._write([w for w in self._writes if w.tick <= tick])
            for action in self._callbacks.pop(tick, ()):
                action()
            if self._is_over:
                self._writes, self._callbacks = [], {}

    def end_here(self) -> None:
        """For `when_final`: the scene leaves after this tick, so later ones never happened."""
        self._is_over = True

    def expire(self, now: int) -> None:
        """Undo what turned out not to happen, and forget what no rollback can reach."""
        for each in self._undone:
            if each.tick + each.slack < now and each.undo is not None and each.error is None:
                each.undo(each.result)
        self._undone = [each for each in self._undone if each.tick + each.slack >= now]
        self._done = [each for each in self._done if each.tick + MEMORY > now]

    def close(self) -> None:
        """No rollback will come, so what was written stands."""
        self._write(list(self._writes))
        self.predicts, self._done, self._undone = False, [], []

    def _write(self, writes: list[Write]) -> None:
        for each in writes:
            self._writes.remove(each)
            each.action()

    def _recall(self, effect: Effect, do: Callable[[], Any]) -> Any:
        near = (each for each in self._undone if abs(each.tick - effect.tick) <= effect.slack)
        same = (each for each in near if each.slack == effect.slack and each.key == effect.key)
        if (earlier := next(same, None)) is not None:
            self._undone.remove(earlier)
            effect.result, effect.error = earlier.result, earlier.error
        else:
            try:
                effect.result = do()
            except Exception as error:
                effect.error = error
        self._done.append(effect)
        if effect.error is not None:
            raise effect.error
        return effect.result
