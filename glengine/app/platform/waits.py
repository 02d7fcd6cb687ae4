"""The two calls in which a window system can hold up an online game."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glengine.app.platform.keep_alive import KeepAlive
    from glengine.app.platform.modal_timer import ModalTimer

HELD_UP = 0.06  # seconds, which is longer than any wait that was asked for


class Waits:
    """It starts no thread and no timer until it is first used."""

    def __init__(self, keepalives: list[Callable[[float], object]]) -> None:
        self.keepalives = keepalives
        self._guard: KeepAlive | None = None
        self._timer: ModalTimer | None = None
        self._meanwhile: Callable[[], object] | None = None
        self._polled = self._due = 0.0

    def take_events(
        self, take: Callable[[], object], meanwhile: Callable[[], object] | None
    ) -> None:
        guard = self._guard or self._start()
        self._polled, self._meanwhile = time.monotonic(), meanwhile
        try:
            with guard:
                take()
        finally:
            self._meanwhile = None
        if self._timer is not None:
            self._timer.check()

    def swap(self, swap: Callable[[], object], rate: float) -> None:
        """With a `rate`, it also waits as vsync would have."""
        with self._guard or self._start():
            swap()
        if rate:
            now = time.monotonic()
            self._due = max(self._due + 1 / rate, now)
            time.sleep(self._due - now)

    def close(self) -> None:
        for part in (self._guard, self._timer):
            if part is not None:
                part.close()

    def _start(self) -> "KeepAlive":
        from glengine.app.platform import keep_alive, modal_timer

        self._guard = keep_alive.KeepAlive(self.keepalives)
        if (library := modal_timer.user32()) is not None:
            self._timer = modal_timer.ModalTimer(library, self._on_timer)
        return self._guard

    def _on_timer(self) -> None:
        meanwhile, guard = self._meanwhile, self._guard
        if meanwhile is None or guard is None or time.monotonic() - self._polled < HELD_UP:
            return
        guard.__exit__()
        try:
            meanwhile()
        finally:
            guard.__enter__()
