"""Runs one script: a stack of frames, and what the innermost is waiting for."""

from typing import Any

from glengine._core.kinds import Kind, Owner, Source, expect, kind_for
from glengine.ecs.entity import Entity, simulation_of
from glengine.errors import Error, StaleEntityError
from glengine.scripts.frame import Frame, is_removed
from glengine.scripts.waits import PENDING, Call, Wait, as_wait

MAX_CALLS = 200  # inside one another
MAX_STEPS = 100_000  # in a row, with no time passing
MAX_SKIPS = 1000  # waits in a row, after which it is taken to be an endless loop


class Cancelled(BaseException):
    """Raised at a script's await, so that its `finally` blocks run."""


class Task:
    def __init__(self, world: Any, owner: Entity | None) -> None:
        self.world, self.owner, self.result = world, owner, None
        self.is_active = self.is_skipping = self.is_running = self._is_cancelled = False
        self.frames: list[Frame] = []
        self.wait: Wait | None = None
        self.handles: tuple[Any, ...] = ()
        self.followers: tuple[Task, ...] = ()  # which are told when it ends

    def start(self, wait: Wait) -> None:
        self.is_active = True
        simulation_of(self.world).subsystems["scripts"].active[self] = None
        self._run(self._begin, wait)

    def start_child(self, wait: Wait) -> "Task":
        child = Task(self.world, self.owner)
        child.followers, child.is_skipping = (self,), self.is_skipping
        child.start(wait)
        return child

    def send(self, signal: object = None) -> None:
        if self.owner is not None and not self.owner.alive:
            self.cancel()
        elif self.wait is not None and not self.is_running:
            self._run(self.wait.check, self, signal)

    def skip(self) -> None:
        self.is_skipping = self.is_active
        if self.wait is not None and not self.is_running:
            self._run(self.wait.skip, self)

    def stop_skipping(self) -> None:
        self.is_skipping = False
        for follower in self.followers:
            follower.stop_skipping()

    def cancel(self) -> None:
        self._is_cancelled = self.is_active
        if self.is_active and not self.is_running:
            self._run(lambda: None)

    def _run(self, first: Any, *arguments: object) -> None:
        """`first(*arguments)` gives what the script goes on with."""
        self.is_running, error, skips = True, None, 0
        try:
            for _ in range(MAX_STEPS):
                try:
                    value = first(*arguments)
                    if value is PENDING and self.is_skipping and self.wait is not None:
                        self.is_skipping = (skips := skips + 1) < MAX_SKIPS
                        value = self.wait.skip(self)
                except BaseException as raised:  # for the frame beneath to handle
                    value, error = None, raised
                if self._is_cancelled and error is None:
                    error = Cancelled()
                if value is PENDING and error is None:
                    return
                self._end_wait()
                if not self.frames:
                    break
                first, arguments, error = self._step, (value, error), None
            else:
                self._end_wait()
                error = Error(f"the script {self.frames[0].routine.name} loops without waiting")
        finally:
            self.is_running = False
        self._finish(value, error)

    def _step(self, value: object, error: BaseException | None) -> object:
        frame = self.frames.pop()  # and it stays off if it raises
        outcome = frame.run(value, error)
        if not frame.stop:
            return outcome
        self.frames.append(frame)
        wait = as_wait(outcome)
        return None if self._is_cancelled else self._begin(wait)

    def _begin(self, wait: Wait) -> object:
        if not isinstance(wait, Call):
            self.wait = wait
            return wait.begin(self)
        if len(self.frames) >= MAX_CALLS:
            raise RecursionError(f"scripts can call each other {MAX_CALLS} deep")
        self.frames.append(expect(Frame, wait.values[0]))
        return None

    def _end_wait(self) -> None:
        wait, handles, self.wait, self.handles = self.wait, self.handles, None, ()
        for handle in handles:
            handle.cancel()
        if wait is not None:
            wait.end(self)

    def _finish(self, result: Any, error: BaseException | None) -> None:
        followers, self.followers, self.frames = self.followers, (), []
        self.result, self.is_active, self._is_cancelled = None if error else result, False, False
        simulation_of(self.world).subsystems["scripts"].active.pop(self, None)
        is_orphan = self.owner is not None and not self.owner.alive
        if error is not None and not isinstance(
            error, (Cancelled, StaleEntityError)[: 1 + is_orphan]
        ):
            raise error
        for follower in followers:
            follower.send(self.result)


@kind_for(Task)
class TaskKind(Kind):
    name = "task"

    def claims(self, thing: Task, owner: Owner) -> bool:
        return thing.world is owner.store.world

    def read(self, thing: Task) -> Any:
        flags = thing.is_active and not thing.is_running, thing.is_skipping
        return (
            *flags,
            thing.owner,
            thing.result,
            thing.wait,
            thing.handles,
            thing.followers,
            *thing.frames,
        )

    def write(self, thing: Task, state: Any) -> None:
        thing.is_active, thing.is_skipping, thing.owner, thing.result = state[:4]
        thing.wait, thing.handles, thing.followers, *thing.frames = state[4:]

    def blank(self, head: Any, owner: Owner) -> Task:
        return Task(owner.store.world, None)

    def fill(self, thing: Task, values: list[Any], source: Source) -> None:
        state = tuple(map(source.value, values))
        kinds = bool, bool, Entity | None, object, Wait | None, tuple, tuple
        for kind, value in zip((*kinds, *[Frame] * (len(state) - len(kinds))), state, strict=True):
            expect(kind, value)
        self.write(thing, state)
        source.on_commit(lambda: thing.cancel() if any(map(is_removed, thing.frames)) else None)
