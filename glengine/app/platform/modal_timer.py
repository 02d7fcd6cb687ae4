"""Runs frames from inside the loop that Windows enters while a window is dragged or resized.

That loop runs within `glfwPollEvents`, and returns only when the player lets go. It still
dispatches timers.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

INTERVAL = 10  # milliseconds, the shortest that Windows allows


def user32() -> Any:
    """None on other systems."""
    if sys.platform == "win32":
        return ctypes.WinDLL("user32")
    else:
        return None


class ModalTimer:
    """Calls `frame` on this thread. What that raises ends the calls, and waits for `check`."""

    def __init__(self, library: Any, frame: Callable[[], object]) -> None:
        self._library, self._frame = library, frame
        self._error: BaseException | None = None
        self._is_busy = False
        handle, number, word = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32
        procedure = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
        self._procedure = procedure(None, handle, word, number, word)(self._on_timer)
        library.SetTimer.restype = number
        self._id = number(library.SetTimer(None, number(0), INTERVAL, self._procedure))

    def check(self) -> None:
        error, self._error = self._error, None
        if error is not None:
            raise error

    def close(self) -> None:
        self._library.KillTimer(None, self._id)

    def _on_timer(self, *_: object) -> None:
        if self._error is None and not self._is_busy:
            self._is_busy = True
            try:
                self._frame()
            except BaseException as error:  # it cannot pass through Windows
                self._error = error
            finally:
                self._is_busy = False
