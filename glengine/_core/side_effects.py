"""Whatever reaches a game from outside, apart from input: files, threads and the network.

It all goes through `ask` and `act`. A recording keeps the answers, and a replay gives them back
and does nothing. The second run of a checked tick gets what the first one got.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from glengine.errors import DeviceError, FileError, NetError

T = TypeVar("T")
Answer = tuple[str, int, str, Any]  # the topic, its turn in the tick, any error's class, the value
ERRORS = {cls.__name__: cls for cls in (FileError, DeviceError, NetError)}


class _Open(threading.local):
    def __init__(self) -> None:
        self.apps: list[Outside] = []  # the last is the one that ran last


_open = _Open()


class Outside:
    """One app's. Its `chores` run at the start of each tick, until they return False."""

    def __init__(self, *, replaying: bool) -> None:
        self.replaying = replaying
        self.listening = False  # a scene's code is running, and not to draw
        self.again = self.is_closed = False
        self.chores: list[Callable[[], bool]] = []
        self.upkeep: list[Callable[[], bool]] = []  # the same, for frames with no tick
        # For a thread to call, with the seconds so far, while the window holds up the loop.
        self.keepalives: list[Callable[[float], object]] = []
        self.closers: list[Callable[[], object]] = []
        self.answers: list[Answer] = []
        self._script: dict[tuple[str, int], tuple[str, Any]] = {}
        self._turns: Counter[str] = Counter()
        self._observed: dict[str, Any] = {}
        self._results: dict[str, deque[tuple[Any, Exception | None]]] | None = None
        _open.apps.append(self)

    def close(self) -> None:
        self.is_closed = True
        if self in _open.apps:
            _open.apps.remove(self)
        while self.closers:
            self.closers.pop()()

    def turn_page(self, script: list[Answer]) -> None:
        """Start on another tick's answers."""
        self.answers = []
        self._turns.clear()
        self._script = {(topic, turn): (error, value) for topic, turn, error, value in script}

    def listen(self, listening: bool) -> None:
        if _open.apps[-1:] != [self] and self in _open.apps:
            _open.apps.remove(self)
            _open.apps.append(self)
        self.listening = listening

    def do(self, jobs: list[Callable[[], bool]]) -> None:
        for job in list(jobs):
            if not job():
                jobs.remove(job)

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Around both runs of a checked tick. Set `again` between them."""
        self._results = {}
        try:
            yield
        finally:
            self._results, self.again = None, False

    def observe(self, topic: str, get: Callable[[], T], kind: Any, first: T) -> T:
        """`ask`, for what seldom changes: only an answer that differs from the last takes room."""
        if not self.listening:
            return get()
        last = self._observed.get(topic, first)
        value: T = self._once(topic, lambda: self._ask(topic, get, kind, last), last)
        self._observed[topic] = value
        return value

    def steady(self, topic: str, get: Callable[[], T]) -> T:
        """`get()`, but the same in both runs of a checked tick. It is not recorded."""
        value: T = self._once(f"steady {topic}", get, None)
        return value

    def _once(self, topic: str, get: Callable[[], Any], usual: Any) -> Any:
        if self._results is None:
            return get()
        results = self._results.setdefault(topic, deque())
        if not self.again:
            try:
                results.append((get(), None))
            except Exception as caught:
                results.append((None, caught))
        value, error = (
            (results.popleft() if self.again else results[-1]) if results else (usual, None)
        )
        if error is not None:
            raise error
        return value

    def _ask(self, topic: str, get: Callable[[], Any], kind: Any, usual: Any) -> Any:
        if not self.listening:
            return usual if self.replaying else get()
        turn = self._turns[topic]
        self._turns[topic] += 1
        if self.replaying:
            found = self._script.get((topic, turn))
            return usual if found is None else _checked(topic, kind, *found)
        try:
            value = get()
        except (FileError, DeviceError, NetError) as error:
            self.answers.append((topic, turn, type(error).__name__, str(error)))
            raise
        if value != usual:
            self.answers.append((topic, turn, "", value))
        return value


def current() -> Outside | None:
    return _open.apps[-1] if _open.apps else None


def ask(topic: str, get: Callable[[], T], kind: Any, usual: T) -> T:
    """`get()`, which gives plain data of that `kind`. An answer that is `usual` takes no room."""
    app = current()
    if app is None:
        return get()
    value: T = app._once(topic, lambda: app._ask(topic, get, kind, usual), usual)
    return value


def act(topic: str, do: Callable[[], T]) -> T | None:
    """`do()`, whose result the game sees only through `ask`. It is None in a replay."""
    app = current()
    if app is None:
        return do()
    made: list[T] = []

    def attempt() -> T | None:
        app._ask(topic, lambda: made.append(do()), None, None)
        return made[0] if made else None

    value: T | None = app._once(topic, attempt, None)
    return value


def _checked(topic: str, kind: Any, error: str, value: Any) -> Any:
    import msgspec

    if error:
        raise ERRORS.get(error, FileError)(str(value))
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as problem:
        raise FileError(f"the replay is corrupt: its answer about {topic}: {problem}") from None
