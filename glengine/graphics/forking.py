"""What a forked process may still do with OpenGL.

A child gets none of its parent's threads. A driver that had started some waits for them for ever,
and keeps them even when its last headless context has closed.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glengine.errors import DeviceError

TASKS = Path("/proc/self/task")

generation = 0  # the forks between the first process and this one
_driver_threads: set[str] = set()
_has_drawn = _needs_threads = _is_stranded = False


def refusal(what: str) -> DeviceError:
    return DeviceError(
        f'{what}, and OpenGL does not survive a fork: start workers with the "spawn" method, as '
        'in multiprocessing.get_context("spawn")'
    )


def check_driver() -> None:
    """Raises DeviceError where headless drawing would hang."""
    if _is_stranded:
        raise refusal("this process was forked from one that had drawn")


@contextmanager
def starting_driver() -> Iterator[None]:
    """Around the making of a headless context."""
    check_driver()
    before = _native_threads()
    yield
    _driver_threads.update(_native_threads() - before)
    note_drawing()


def note_drawing() -> None:
    global _has_drawn
    _has_drawn = True


def _native_threads() -> set[str]:
    """The ids of those that are not Python's. Only Linux tells."""
    try:
        return set(os.listdir(TASKS)) - {str(each.native_id) for each in threading.enumerate()}
    except OSError:
        return set()


def _before_fork() -> None:
    global _needs_threads
    _needs_threads = _has_drawn and (sys.platform != "linux" or not TASKS.is_dir())
    for thread in list(_driver_threads):
        with suppress(OSError):  # it has ended
            # Nothing waits for the threads that write Mesa's shader cache.
            _needs_threads |= b"disk$" not in (TASKS / thread / "comm").read_bytes()


def _after_fork() -> None:
    global generation, _is_stranded
    generation += 1
    _is_stranded |= _needs_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
