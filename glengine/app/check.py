"""The determinism check, which compares two runs of one tick."""

from glengine.app.scene_runner import GameScene
from glengine.errors import DesyncError
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.differences import Undeclared, differing, itemize
from glengine.world.world import simulation_of

SHOWN = 6  # names


class Check:
    """Make it before the first run. Its methods raise DesyncError."""

    def __init__(self, scene: GameScene) -> None:
        self._world, self._simulation = scene.world, simulation_of(scene.world)
        self._when = f"tick {scene.world.tick + 1} of {type(scene).__name__}"
        self._before = Checkpoint(self._simulation)
        self._undeclared = Undeclared(self._before)

    def roll_back(self) -> None:
        """Between the runs."""
        self._first, self._checksum = Checkpoint(self._simulation), self._world.checksum()
        self._changed = self._undeclared.changed()
        if named := [name for name in self._changed if "._" not in name]:
            raise DesyncError(
                f"{_list(named)} changed in {self._when}, but is not declared, so a snapshot would "
                "miss it. Annotate it in its class or, if the game's course does not depend "
                "on it, start its name with an underscore"
            )
        self._before.restore()

    def compare(self) -> None:
        """After the second run."""
        if self._world.checksum() == self._checksum:
            return
        second = itemize(self._simulation)
        self._first.restore()
        cause = (
            f"Does it depend on {_list(self._changed)}, which changed and is not declared?"
            if self._changed
            else "Look for Python's or numpy's random numbers, the clock, a global variable or "
            "the order of a set"
        )
        raise DesyncError(
            f"{self._when} came out differently when it was run again, in "
            f"{_list(differing(itemize(self._simulation), second))}. {cause}"
        )


def _list(names: list[str]) -> str:
    more = f" and {len(names) - SHOWN} more" if len(names) > SHOWN else ""
    return ", ".join(names[:SHOWN]) + more
