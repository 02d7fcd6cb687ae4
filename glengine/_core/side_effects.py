"""The one gate between a game and the world outside it, apart from input.

Files, threads, the network, the window and sound all go through here. A recording keeps the
answers, and a replay gives them back. While a tick that may run again is running, its journal keeps
effects from repeating. The functions at the end use the gate of the app that is open, if one is.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from glengine._core.jobs import Jobs
from glengine.errors import DeviceError, FileError, NetError

if TYPE_CHECKING:
    from glengine._core.journal import Journal

T = TypeVar("T")
Action = Callable[[], object]
Undo = Callable[[Any], object]  # is given the effect's result
Answer = tuple[
    str, int, str, Any
]  # the topic, which call in the tick, any error's class, the value
ERRORS = {cls.__name__: cls for cls in (FileError, DeviceError, NetError)}


class _Open(threading.local):
    def __init__(self) -> None:
        self.gates: list[Gate] = []  # the last is that of the app that ran last


_open = _Open()


class Gate:
    """One app's."""

    def __init__(self, *, replaying: bool) -> None:
        self.replaying = replaying
        self.in_scene = False  # a scene's code is running, and not to draw
        self.is_closed = False
        self.jobs = Jobs()
        self.journal: Journal | None = None  # of the tick that is running, if it may run again
        self.online: Journal | None = None  # of the match, between its ticks too
        self.answers: list[Answer] = []  # in this tick, for the recording
        self._script: dict[tuple[str, int], tuple[str, Any]] = {}
        self._calls: Counter[str] = Counter()
        self._observed: dict[str, Any] = {}
        _open.gates.append(self)

    def close(self) -> None:
        self.is_closed = True
        if self in _open.gates:
            _open.gates.remove(self)
        self.jobs.close()

    def next_tick(self, script: list[Answer]) -> None:
        """`script` has a replay's answers for it."""
        self.answers = []
        self._calls.clear()
        if script or self._script:
            self._script = {(topic, call): (error, value) for topic, call, error, value in script}

    def set_in_scene(self, in_scene: bool) -> None:
        gates = _open.gates
        if gates and gates[-1] is not self and self in gates:
            gates.remove(self)
            gates.append(self)
        self.in_scene = in_scene

    def when_final(self, action: Action) -> None:
        """Do it once, when this tick can no longer be rolled back."""
        if self.journal is None:
            action()
        else:
            self.journal.when_final(action)

    def when_final_or_local(self, action: Action) -> None:
        """At once, if a key of this machine's may be the cause: no rollback brings that back."""
        if self.journal is not None and self.journal.is_local:
            action()
        else:
            self.when_final(action)

    def memoized(self, topic: str, get: Callable[[], T]) -> T:
        """`get()`, but the same when a confirmed tick runs again. It is not recorded."""
        value: T = get() if self.journal is None else self.journal.answer(topic, get)
        return value

    def observe(self, topic: str, get: Callable[[], T], kind: Any, first: T) -> T:
        """`ask`, for what seldom changes: only an answer that differs from the last takes room."""
        if not self.in_scene:
            return get()
        last = self._observed.get(topic, first)
        value: T = self.memoized(f"observe {topic}", partial(self.recorded, topic, get, kind, last))
        self._observed[topic] = value
        return value

    def recorded(self, topic: str, get: Callable[[], T], kind: Any, usual: T) -> T:
        """`get()` with its answer or error noted, or else the replay's."""
        if not self.in_scene:
            return usual if self.replaying else get()
        call = self._calls[topic]
        self._calls[topic] += 1
        if self.replaying:
            found = self._script.get((topic, call))
            return usual if found is None else _checked(topic, kind, *found)
        try:
            value = get()
        except (FileError, DeviceError, NetError) as error:
            self.answers.append((topic, call, type(error).__name__, str(error)))
            raise
        if value != usual:
            self.answers.append((topic, call, "", value))
        return value

    def attempt(self, topic: str, do: Callable[[], T]) -> T | None:
        """`do()` with its error noted. A replay raises that, and does nothing."""
        made: list[T] = []
        self.recorded(topic, lambda: made.append(do()), None, None)
        return made[0] if made else None


def current() -> Gate | None:
    return _open.gates[-1] if _open.gates else None


def ask(topic: str, get: Callable[[], T], kind: Any, usual: T) -> T:
    """`get()`, which gives plain data of that `kind`. An answer that is `usual` takes no room."""
    gate = current()
    if gate is None:
        return get()
    return gate.memoized(topic, partial(gate.recorded, topic, get, kind, usual))


def once(key: object, do: Callable[[], T], *, detail: object = None, undo: Undo | None = None) -> T:
    """`do()`, unless a run of this tick that was rolled back has done it. A replay does it too.

    Online, another `detail` makes it another effect, since the first may have been mispredicted.
    """
    gate = current()
    if gate is None or (journal := gate.journal) is None:
        return do()
    result: T = journal.once((key, detail if journal.predicts else None), do, undo)
    return result


def act(topic: str, do: Callable[[], T], detail: object = None) -> T | None:
    """`once`, for what a replay must not do. It gives None there."""
    gate = current()
    return do() if gate is None else once(topic, partial(gate.attempt, topic, do), detail=detail)


def write(topic: str, do: Action, place: object, content: object) -> None:
    """`act`, for what replaces the `content` of a `place`. Online it waits for its tick."""
    gate = current()
    if gate is None:
        do()
    else:
        gate.memoized(topic, partial(_write, gate, topic, do, place, content))


def read(get: Callable[[dict[Any, Any]], T]) -> T:
    """`get(waiting)`, where that has the content which `write` has yet to put in each place."""
    gate = current()
    if gate is None or gate.online is None:
        return get({})
    return gate.memoized("read", partial(get, gate.online.unwritten()))


def _write(gate: Gate, topic: str, do: Action, place: object, content: object) -> None:
    if gate.journal is not None and gate.journal.is_provisional:
        gate.journal.write_later(place, content, partial(_write_late, gate, topic, do))
        return
    gate.attempt(topic, do)
    if gate.online is not None:
        gate.online.drop_writes(place)


def _write_late(gate: Gate, topic: str, do: Action) -> None:
    try:
        gate.attempt(topic, do)
    except FileError as error:  # the call that could have raised it has returned
        warnings.warn(f"a {topic} in an online match failed: {error}", RuntimeWarning, stacklevel=1)


def _checked(topic: str, kind: Any, error: str, value: Any) -> Any:
    import msgspec

    if error:
        raise ERRORS.get(error, FileError)(str(value))
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as problem:
        raise FileError(f"the replay is corrupt: its answer about {topic}: {problem}") from None
