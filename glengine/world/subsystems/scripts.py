"""The scripts that a world is running."""

from collections.abc import Callable
from typing import Any

from glengine._core.slips import warn_once
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Document, Saved, Subsystem, Values, expect_distinct


class Scripts(Subsystem):
    name = "scripts"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.active: dict[Any, None] = {}  # tasks, oldest first

    @property
    def is_running(self) -> bool:
        return any(task.is_running for task in self.active)

    def cancel_owned(self, is_leaving: Callable[[Any], bool]) -> None:
        owned = [task for task in self.active if task.owner is not None and task.owner.alive]
        for task in [task for task in owned if is_leaving(task.owner)]:
            task.cancel()

    def save(self) -> Values:
        return tuple(task for task in self.active if not task.is_running)

    def is_idle(self) -> bool:
        return not self.active

    def checkpoint(self) -> Saved:
        if len(values := self.save()) < len(self.active):
            warn_once(
                "running script",
                "a snapshot cannot hold the script that takes it. Take it from a timer, as in "
                "world.after(0, self.save), or use app.save_game",
            )
        return Saved(values)

    def validate(self, values: Values, document: Document) -> None:
        if values:
            from glengine.scripts.task import Task

            expect_distinct(values, Task, "scripts")

    def release(self) -> object:
        for task in self.active:
            task.is_active, task.wait = False, None
        return self.active

    def restore(self, values: Values) -> None:
        self.active = dict.fromkeys(values)
