"""The determinism check: each tick is run, rolled back and run again."""

from typing import TYPE_CHECKING

from glengine.errors import DesyncError
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.differences import Undeclared, differing, itemize

if TYPE_CHECKING:
    from glengine.app.app import App
    from glengine.app.scene import Scene

SHOWN = 6  # names


def checked_tick(app: "App", scene: "Scene") -> None:
    world, keys, echoes = scene.world, app.input, app._get_echoes()
    scene._take_input()
    before, held, when = (
        Checkpoint(world._simulation),
        keys._save(),
        f"tick {world.tick + 1} of {_name(scene)}",
    )
    undeclared = Undeclared(before)
    try:
        with app._outside.remembering():
            echoes.tick = 0
            scene._simulate(keys._tell)
            first, checksum, changed = (
                Checkpoint(world._simulation),
                world.checksum(),
                undeclared.changed(),
            )
            if named := [name for name in changed if "._" not in name]:
                raise DesyncError(
                    f"{_list(named)} changed in {when}, but is not declared, so a snapshot would "
                    "miss it. Annotate it in its class or, if the game's course does not depend "
                    "on it, start its name with an underscore"
                )
            before.restore()
            keys._load(held)
            echoes.rewind(0)
            app._outside.again = True
            scene._simulate(keys._tell)
    finally:
        echoes.forget()
    if world.checksum() != checksum:
        second = itemize(world._simulation)
        first.restore()
        cause = (
            f"Does it depend on {_list(changed)}, which changed and is not declared?"
            if changed
            else "Look for Python's or numpy's random numbers, the clock, a global variable or "
            "the order of a set"
        )
        raise DesyncError(
            f"{when} came out differently when it was run again, in "
            f"{_list(differing(itemize(world._simulation), second))}. {cause}"
        )


def _name(scene: "Scene") -> str:
    return type(scene).__name__


def _list(names: list[str]) -> str:
    more = f" and {len(names) - SHOWN} more" if len(names) > SHOWN else ""
    return ", ".join(names[:SHOWN]) + more
