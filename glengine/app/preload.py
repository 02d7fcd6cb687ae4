"""Imports what the first frame needs while the window opens."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from glengine._lazy import import_quickly

# In the order of how many games need them. Those that are left when the window is open can wait.
MODULES = (
    "numpy",
    "glengine.app.platform.display",
    "PIL.Image",
    "PIL.PngImagePlugin",
    "glengine.assets.aseprite",
)
# numpy sets these for a moment unless they are set. That is not safe while a driver reads others.
VARIABLES = ("OPENBLAS_MAIN_FREE", "GOTOBLAS_MAIN_FREE")


@contextmanager
def preloading() -> Iterator[None]:
    """Around calls that release the GIL. The thread has ended by the end of the `with`.

    So no code of the game's runs beside it, and a fork never finds an import half done.
    """
    failures: list[BaseException] = []
    is_over = threading.Event()

    def load() -> None:
        for name in MODULES:
            if is_over.is_set():
                return
            try:
                import_quickly(name)
            except BaseException as error:
                # Any other raises again if it is ever needed, but numpy cannot be imported twice.
                if name == "numpy":
                    failures.append(error)
                return

    added = [name for name in VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    thread = threading.Thread(target=load, name="glengine preload")
    try:
        with suppress(RuntimeError):  # with no thread to be had, each loads when it is needed
            thread.start()
        yield
    finally:
        is_over.set()
        if thread.is_alive():
            thread.join()
        for name in added:
            os.environ.pop(name, None)
    if failures:
        raise failures[0]
