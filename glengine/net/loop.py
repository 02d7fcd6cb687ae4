"""The threads on which HTTP, Bluetooth adapters and internet play do their waiting."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
LoopKind = Callable[[], asyncio.AbstractEventLoop]

_lock = threading.Lock()
_running: dict[LoopKind, tuple[threading.Thread, asyncio.AbstractEventLoop]] = {}


def loop(kind: LoopKind = asyncio.new_event_loop) -> asyncio.AbstractEventLoop:
    with _lock:
        if kind not in _running or not _running[kind][0].is_alive():
            made = kind()
            thread = threading.Thread(target=made.run_forever, name="glengine net", daemon=True)
            thread.start()
            _running[kind] = thread, made
        return _running[kind][1]


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()  # a thread that the child lacks may have held it


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def start(work: Coroutine[Any, Any, T], kind: LoopKind = asyncio.new_event_loop) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, loop(kind))
