"""Imports that wait until they are needed.

Importing numpy takes as long as opening a window, and an App does the two at once. So the modules
that a game loads before it has an App take `np` from here, and use it only inside functions.
"""

import gc
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["import_quickly", "np"]


def import_quickly(name: str) -> ModuleType:
    """With the garbage collector off: a large import makes many objects, and none is garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        return import_module(name)
    finally:
        if was_on:
            gc.enable()


if TYPE_CHECKING:
    import numpy as np
else:

    class _Numpy:
        def __getattr__(self, name: str) -> object:
            if name.startswith("__"):  # such as those that `inspect` and `copy` look for
                raise AttributeError(name)
            import numpy

            setattr(self, name, value := getattr(numpy, name))
            return value

    np = _Numpy()
