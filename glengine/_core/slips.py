"""Warns of what a game most likely did not mean. Old games keep running."""

import warnings
from collections.abc import Hashable

from glengine._core.callers import outside_frames

warned: set[Hashable] = set()


def warn_once(key: Hashable, message: str) -> None:
    """Warn at the game's own line, the first time that `key` comes up."""
    if key not in warned:
        warned.add(key)
        depth, _ = next(outside_frames(), (1, None))
        warnings.warn(message, stacklevel=depth)
