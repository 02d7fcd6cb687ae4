"""What a script can await. A script is an `async def` that `World.run_script` runs."""

from glengine.scripts.dialogue import Dialogue, Line
from glengine.scripts.script import Script
from glengine.scripts.waits import event, first, together, tween, until, wait, walk

__all__ = [
    "Dialogue", "Line", "Script", "event", "first", "together", "tween", "until", "wait", "walk",
]  # fmt: skip
