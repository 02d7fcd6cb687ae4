"""A progress bar for long runs, on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from glengine._core import side_effects

DELAY = 2.0  # seconds before it appears


def can_show_bar() -> bool:
    """Not from a scene, which has frames to draw."""
    gate = side_effects.current()
    if gate is not None and gate.in_scene:
        return False
    try:
        return bool(sys.stderr.isatty()) and _bar_class() is not None
    except (AttributeError, ValueError):  # there is no stderr, or it is closed
        return False


@contextmanager
def progress_bar(first: int, last: int) -> Iterator[Callable[[float], None]]:
    """It gives a function to call after each generation, with the best value."""
    with _bar_class()(initial=first, total=last, unit="gen", delay=DELAY, miniters=1) as bar:

        def advance(best: float) -> None:
            bar.postfix = f"best {best:.6g}"
            bar.update()

        yield advance


@cache
def _bar_class() -> Any:
    try:
        from tqdm import tqdm
    except ImportError:  # a packed game leaves it out
        return None
    # With no thread of its own and no lock between processes, which a process pool would inherit.
    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())
    return bar
