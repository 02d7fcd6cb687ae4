"""What a checkpoint saves."""

from contextlib import suppress
from dataclasses import dataclass, field

import glengine as ge


@dataclass
class Progress:
    level: int = 0
    place: ge.Vec2 | None = None  # the checkpoint's, if one has been reached
    coins: int = 0
    taken: list[ge.Vec2] = field(default_factory=list)  # where this level's were
    seconds: float = 0

    def save(self) -> bool:
        """A full disk should not end the game."""
        with suppress(ge.FileError):
            ge.Saves("Foxtrot").save("progress", self)
            return True
        return False


def load_progress() -> Progress:
    progress: Progress = ge.Saves("Foxtrot").load("progress", Progress(), type=Progress)
    return progress
