"""What scripts say to the player and ask. It is state, which a widget or a `draw` shows."""

from collections.abc import Awaitable
from typing import Any, NamedTuple

from glengine._core.kinds import Kind, Owner, Source, expect, expect_number, kind_for
from glengine._core.validation import whole_number
from glengine._ext.vec2 import positive_number
from glengine.ecs.entity import simulation_of
from glengine.scripts.task import Task
from glengine.scripts.waits import PENDING, Wait, Waiter

LOOK = "look"  # a signal that is no answer


class Line(NamedTuple):
    """One thing that is said. A question has `choices`."""

    text: Any
    speaker: Any
    choices: tuple[Any, ...]


class Dialogue:
    """The lines that scripts are waiting on, one at a time. Text comes at `speed` letters a second.

    Keep one in an attribute of the scene, and show it with a `ui.DialogueBox`.
    """

    def __init__(self, *, speed: float = 45) -> None:
        self._speed = positive_number(speed, "speed")
        self._waiting: tuple[Task, ...] = ()
        self._since: int | None = None  # the tick at which the line began, until it is all shown

    @property
    def line(self) -> Line | None:
        """The one to show now."""
        wait = self._waiting[0].wait if self._waiting else None
        return Line(*wait.values[1:]) if isinstance(wait, Saying) else None

    @property
    def reveal(self) -> int:
        """How many characters of its text are typed out. That goes on if time stands still."""
        if (line := self.line) is None:
            return 0
        world, whole = self._waiting[0].world, len(str(line.text))
        rate = self._speed / simulation_of(world).clock.tick_rate
        return whole if self._since is None else min(int((world.tick - self._since) * rate), whole)

    def say(self, text: object, speaker: object = None) -> Awaitable[None]:
        """For a script to await. It ends when the player goes on."""
        return Saying(self, text, speaker, ())

    def ask(self, text: object, *choices: object, speaker: object = None) -> Awaitable[int]:
        """For a script to await. It gives the number of the choice, from 0."""
        if not choices:
            raise ValueError("a question needs choices")
        if isinstance(choices[0], list | tuple):
            raise TypeError("each choice is an argument of its own, as in ask(text, *choices)")
        return Saying(self, text, speaker, choices)

    def advance(self) -> None:
        """What the player's button does: it shows the rest of a line, or else goes on from it."""
        if (line := self.line) is None:
            return
        if self.reveal < len(str(line.text)):
            self._since = None
        elif not line.choices:
            self._waiting[0].send()

    def choose(self, number: int) -> None:
        """Answer the question."""
        if (line := self.line) is None or not line.choices:
            raise ValueError("no question is waiting for an answer")
        self._waiting[0].send(whole_number(number, "number", 0, len(line.choices) - 1))

    def _queue(self, waiting: tuple[Task, ...]) -> None:
        if waiting and waiting[:1] != self._waiting[:1]:
            self._since = waiting[0].world.tick
        self._waiting = waiting


class Saying(Wait):
    name = "line"

    def begin(self, script: Any) -> Any:
        dialogue: Dialogue = self.values[0]
        dialogue._queue((*(task for task in dialogue._waiting if task.is_active), script))
        if script.owner is not None:  # so that the line goes when its owner does
            tick = 1 / simulation_of(script.world).clock.tick_rate
            script.handles = (script.world.every(tick, script.send, LOOK),)
        return PENDING

    def check(self, script: Waiter, signal: Any) -> Any:
        return PENDING if signal == LOOK else signal

    def skip(self, script: Any) -> Any:
        if not self.values[3]:
            return None
        script.stop_skipping()
        return PENDING

    def end(self, script: Waiter) -> None:
        dialogue: Dialogue = self.values[0]
        dialogue._queue(tuple(task for task in dialogue._waiting if task is not script))


@kind_for(Dialogue)
class DialogueKind(Kind):
    name = "dialogue"

    def read(self, thing: Dialogue) -> Any:
        return thing._speed, thing._since, thing._waiting

    def write(self, thing: Dialogue, state: Any) -> None:
        thing._speed, thing._since, thing._waiting = state

    def blank(self, head: Any, owner: Owner) -> Dialogue:
        return Dialogue()

    def fill(self, thing: Dialogue, values: list[Any], source: Source) -> None:
        speed, since, waiting = map(source.value, values)
        tasks = tuple(expect(Task, each) for each in waiting)
        self.write(thing, (expect_number(speed, 1e-9), expect(int | None, since), tasks))
