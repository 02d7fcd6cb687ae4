"""The one thread on which HTTP and Bluetooth adapters do their waiting."""

import asyncio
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
        if _running is None or not _running[0].is_alive():  # as after a fork
            made = asyncio.new_event_loop()
            thread = threading.Thread(target=made.run_forever, name="glengine net", daemon=True)
            thread.start()
            _running = thread, made
        return _running[1]


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, loop())
