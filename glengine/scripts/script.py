"""A running script, as a game sees it."""

from collections.abc import Generator
from typing import Any

from glengine._core.kinds import Kind, Source, expect, kind_for
from glengine.ecs.entity import Entity
from glengine.scripts.task import Task
from glengine.scripts.waits import Call, Join, Joinable, Wait, as_wait


class Script(Joinable):
    """What `World.run_script` returns. Another script can await it, and gets its `result`."""

    __slots__ = ("_task",)

    def __init__(self, task: Task) -> None:
        self._task = task

    @property
    def active(self) -> bool:
        """True until it has ended or been cancelled, or its owner is destroyed."""
        task = self._task
        return task.is_active and (task.owner is None or task.owner.alive)

    @property
    def result(self) -> Any:
        """What it returned. Until then, or if it was cancelled, None."""
        return self._task.result

    def cancel(self) -> None:
        """End it at the await that it has reached. Its `finally` blocks run."""
        self._task.cancel()

    def skip(self) -> None:
        """Run it to its end at once: waits, walks, tweens and lines of dialogue take no time.

        It still waits for a condition or an event. A question ends the skipping.
        """
        self._task.skip()

    def __await__(self) -> Generator[Any, Any, Any]:
        return Wait().__await__()

    def _as_wait(self) -> Wait:
        return Join(self._task)


def start_script(world: Any, call: object, owner: Entity | None) -> Script:
    wait = as_wait(call)
    if owner is None and isinstance(wait, Call):
        bound_to = wait.values[0].variables().get("self")
        owner = bound_to if isinstance(bound_to, Entity) else None
    if not (owner is None or isinstance(owner, Entity)):
        raise TypeError(f"owner must be an entity or None, not {owner!r}")
    (task := Task(world, owner)).start(wait)
    return Script(task)


@kind_for(Script)
class ScriptKind(Kind):
    name = "script"

    def read(self, thing: Script) -> Any:
        return (thing._task,)

    def build(self, values: list[Any], source: Source) -> Script:
        return Script(expect(Task, source.value(*values)))
