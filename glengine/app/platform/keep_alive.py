"""Answers an app's peers while the window system holds up its loop."""

import threading
import time
from collections.abc import Callable

PERIOD = 0.1  # seconds


class KeepAlive:
    """Use it in a `with` around a call of the window system that may not return for a while.

    Only then does its thread call the `jobs`, with the seconds so far, so they never run at once
    with the game. A game that hangs in its own code falls silent.
    """

    def __init__(self, jobs: list[Callable[[float], object]]) -> None:
        self._jobs = jobs
        self._since: float | None = None
        self._lock, self._closing = threading.Lock(), threading.Event()
        threading.Thread(target=self._run, name="glengine keep-alive", daemon=True).start()

    def __enter__(self) -> None:
        self._since = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._since = None
        with self._lock:  # wait for a round that has begun
            pass

    @property
    def waited(self) -> float:
        """Seconds in the present call, or 0."""
        since = self._since
        return 0.0 if since is None else time.monotonic() - since

    def close(self) -> None:
        self._closing.set()

    def _run(self) -> None:
        while not self._closing.wait(PERIOD):
            with self._lock:
                if (waited := self.waited) >= PERIOD:
                    for job in self._jobs:
                        job(waited)
