"""The one thread on which HTTP and Bluetooth adapters do their waiting."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_running: tuple[threading.Thread, asyncio.AbstractEventLoop] | None = None


def loop() -> asyncio.AbstractEventLoop:
    global _running
    with _lock:
        if _running is None or not _running[0].is_alive():
            made = asyncio.new_event_loop()
            thread = threading.Thread(target=made.run_forever, name="glengine net", daemon=True)
            thread.start()
            _running = thread, made
        return _running[1]


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()  # a thread that the child lacks may have held it


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, loop())
