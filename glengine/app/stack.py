"""The stack of scenes, and the life-cycle calls that its changes bring."""

import gc
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from glengine._core.side_effects import Gate
from glengine._ext.core.rng import Random
from glengine.app.scene_runner import GameScene, SceneRunner
from glengine.errors import Error
from glengine.events.dispatcher import Dispatcher

MAX_CHANGES = 1000  # in a row, with no tick between them
MAX_DEPARTED = 3  # scenes that have left, before Python is asked to free them
LONG_STAY = 300  # ticks, after which one scene is reason enough

Attach = Callable[[Any, int], SceneRunner]  # gives a scene a world with that seed


class SceneStack:
    """Changes wait while a scene's code is running, so that it always finishes on its own scene."""

    def __init__(self, attach: Attach, seed: int, dispatcher: Dispatcher, gate: Gate) -> None:
        self.runners: list[SceneRunner] = []  # the top one last
        self.busy = 0
        self.finished = False  # the last scene was popped
        self.next_seed, self._seeds = seed, Random(seed)
        self._attach, self._dispatcher, self._gate = attach, dispatcher, gate
        self._changes: deque[Callable[[], object]] = deque()
        self._waiting: deque[Callable[[], object]] = deque()  # these come before the changes
        self._paused = False
        self.may_be_unsettled = False  # `settle` may have something to do
        self._departed = 0

    @property
    def top(self) -> SceneRunner:
        return self.runners[-1]

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._paused, self.may_be_unsettled = value, True
        self.settle()

    def runner_of(self, scene: GameScene) -> SceneRunner | None:
        return next((each for each in self.runners if each.scene is scene), None)

    def change(
        self, *, remove: bool, add: GameScene | None, first: Callable[[], None] | None = None
    ) -> None:
        """`first` is called just before it happens."""
        if any(add is each.scene for each in self.runners[: -1 if remove else None]):
            raise ValueError(f"this {type(add).__name__} is already on the stack")
        self._queue(partial(self._apply, remove, add, first))

    def when_idle(self, action: Callable[[], object]) -> None:
        """Call it once no scene's code is running, before any scene leaves."""
        self._waiting.append(action)
        self.may_be_unsettled = True
        self.settle()

    def prepare(
        self,
        scene: GameScene,
        fill: Callable[[SceneRunner], object],
        shown: Callable[[], object],
        *,
        top_only: bool = False,
    ) -> Callable[[], None]:
        """Start a scene and `fill` it, off the stack. The result replaces all, or the top one.

        What its `start` asks of the stack is dropped. If anything raises, it has ended again.
        """
        if self.runner_of(scene) is not None:
            raise ValueError(f"this {type(scene).__name__} is already on the stack")
        gate, asked = self._gate, (self._changes, self._waiting, self._gate.journal)
        self._changes, self._waiting, gate.journal = deque(), deque(), None
        try:
            with self:
                runner = self._attach(scene, self.next_seed)
                self._dispatcher.enter_scene(scene, scene.world)
                try:
                    runner.start()
                    fill(runner)
                except BaseException:
                    with suppress(Exception):
                        scene.exit()
                    raise
                finally:
                    listen_again = self._dispatcher.suspend_scene(scene)
        finally:
            self._changes, self._waiting, gate.journal = asked
        return partial(self._queue, partial(self._replace, runner, listen_again, shown, top_only))

    def uncover(self, runner: SceneRunner) -> None:
        """Remove all that are over a scene."""
        for _ in self.runners[self.runners.index(runner) + 1 :]:
            self.change(remove=True, add=None)

    def visible(self) -> list[SceneRunner]:
        first = len(self.runners) - 1
        while first > 0 and self.runners[first].scene.overlay:
            first -= 1
        return self.runners[first:]

    def __enter__(self) -> None:
        """Around calls into scenes. Changes asked for meanwhile wait for `settle`."""
        self.busy += 1
        if self.busy == 1:
            self._gate.set_in_scene(True)

    def __exit__(self, *_: object) -> None:
        self.busy -= 1
        if not self.busy:
            self._gate.set_in_scene(False)

    def settle(self) -> None:
        if self.busy or not self.may_be_unsettled:
            return
        if not (self._changes or self._waiting or self._top_is_stale()):
            self.may_be_unsettled = False
            return
        with self:
            for _ in range(MAX_CHANGES):
                if self._waiting or self._changes:
                    (self._waiting or self._changes).popleft()()
                elif self._top_is_stale():
                    self._set_paused(self.top, self._paused)
                else:
                    self.may_be_unsettled = False
                    return
        self._changes.clear()
        raise Error(f"scenes changed {MAX_CHANGES} times with no tick: do two start each other?")

    def resize(self, size: tuple[int, int]) -> None:
        with self:
            for runner in self.runners:
                runner.resize(size)
            self._dispatcher.announce("Resized", size)
        self.settle()

    def close(self) -> None:
        """Call every scene's `exit`, top first, even if one of them raises."""
        self._exit_all(self.runners)

    def start_over(self) -> None:
        """End every scene, whatever it raises. The caller has to add another."""
        with suppress(Exception):
            self.close()
        self.runners.clear()
        self._changes.clear()

    def _queue(self, change: Callable[[], object]) -> None:
        self._changes.append(change)
        self.may_be_unsettled = True
        self.settle()

    def _exit_all(self, runners: list[SceneRunner]) -> None:
        with self, ExitStack() as exits:
            for runner in runners:
                exits.callback(self._exit, runner.scene)

    def _replace(
        self,
        runner: SceneRunner,
        listen_again: Callable[[], None],
        shown: Callable[[], object],
        top_only: bool,
    ) -> None:
        leaving = slice(-1 if top_only else 0, None)
        try:
            self._exit_all(self.runners[leaving])
        finally:
            self._departed += len(self.runners[leaving])
            self.runners[leaving] = [runner]
            listen_again()
        shown()
        self._dispatcher.announce("SceneStarted", sender=runner.scene)

    def _exit(self, scene: GameScene) -> None:
        try:
            scene.exit()
            while self._waiting:
                self._waiting.popleft()()
            self._dispatcher.announce("SceneExited", sender=scene)
        finally:
            self._dispatcher.leave_scene(scene)

    def _top_is_stale(self) -> bool:
        """Whether it has yet to be told to pause or to resume."""
        return bool(self.runners) and self.runners[-1].is_paused != self._paused

    def _set_paused(self, runner: SceneRunner, paused: bool) -> None:
        if runner.is_paused != paused:
            runner.is_paused, scene = paused, runner.scene
            (scene.pause if paused else scene.resume)()
            self._dispatcher.announce("ScenePaused" if paused else "SceneResumed", sender=scene)

    def _apply(self, remove: bool, add: GameScene | None, first: Callable[[], None] | None) -> None:
        if remove and add is None and len(self.runners) == 1:
            self.finished = True  # it stays, to be drawn and then closed with the app
            return
        if self._departed >= MAX_DEPARTED and remove and add is not None:
            # A scene is a few objects in cycles that hold megabytes, so Python would wait long.
            self._departed = 0
            gc.collect()
        if first is not None:
            first()
        if remove and self.runners:
            leaving = self.top.scene
            if not leaving.overlay:
                self._departed += MAX_DEPARTED if leaving.world.tick >= LONG_STAY else 1
            try:
                self._exit(leaving)
            finally:
                self.runners.pop()
        elif self.runners:
            self._set_paused(self.top, True)
        if add is not None:
            self.runners.append(self._attach(add, self.next_seed))
            self.next_seed = self._seeds.randint(0, 2**63 - 1)
            self._dispatcher.enter_scene(add, add.world)
            self.top.start()
            self._dispatcher.announce("SceneStarted", sender=add)
