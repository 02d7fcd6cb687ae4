"""The stack of scenes, and the life-cycle calls that its changes bring."""

import gc
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress

from glengine._core.side_effects import Outside
from glengine.app.scene import Scene
from glengine.errors import Error
from glengine.events.bus import Bus

MAX_CHANGES = 1000  # in a row, with no tick between them
MAX_DEPARTED = 3  # scenes that have left, before Python is asked to free them
LONG_STAY = 300  # ticks, after which one scene is reason enough


def as_scene(scene: Scene | type[Scene]) -> Scene:
    if isinstance(scene, type) and issubclass(scene, Scene):
        return scene()
    if not isinstance(scene, Scene):
        raise TypeError(f"expected a subclass of ge.Scene or an instance of one, not {scene!r}")
    return scene


class SceneStack:
    """Changes wait while a scene's code is running, so that it always finishes on its own scene."""

    def __init__(self, enter: Callable[[Scene], None], events: Bus, outside: Outside) -> None:
        self._events, self._outside = events, outside
        self.scenes: list[Scene] = []
        self.busy = 0
        self.finished = False  # the last scene was popped
        self._enter = enter
        self._changes: deque[tuple[bool, Scene | None, Callable[[], None] | None]] = deque()
        self._resting: set[int] = set()  # the ids of the scenes that were told to pause
        self._paused = False
        self._departed = 0

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._paused = value
        self.settle()

    def change(
        self, *, remove: bool, add: Scene | None, first: Callable[[], None] | None = None
    ) -> None:
        """`first` is called just before it happens."""
        if any(add is scene for scene in self.scenes[: -1 if remove else None]):
            raise ValueError(f"this {type(add).__name__} is already on the stack")
        self._changes.append((remove, add, first))
        self.settle()

    def uncover(self, scene: Scene) -> None:
        """Remove all that are over a scene."""
        for _ in self.scenes[self.scenes.index(scene) + 1 :]:
            self.change(remove=True, add=None)

    def visible(self) -> list[Scene]:
        first = len(self.scenes) - 1
        while first > 0 and self.scenes[first].overlay:
            first -= 1
        return self.scenes[first:]

    def __enter__(self) -> None:
        """Around calls into scenes. Changes asked for meanwhile wait for `settle`."""
        self.busy += 1
        if self.busy == 1:
            self._outside.listen(True)

    def __exit__(self, *_: object) -> None:
        self.busy -= 1
        if not self.busy:
            self._outside.listen(False)

    def settle(self) -> None:
        if self.busy or not (self._changes or self._resting or self._paused):
            return
        with self:
            for _ in range(MAX_CHANGES):
                if self._changes:
                    self._apply(*self._changes.popleft())
                elif self._needs_telling():
                    self._tell(self.scenes[-1], self._paused)
                else:
                    return
        self._changes.clear()
        raise Error(f"scenes changed {MAX_CHANGES} times with no tick: do two start each other?")

    def close(self) -> None:
        """Call every scene's `exit`, top first, even if one of them raises."""
        with self, ExitStack() as exits:
            for scene in self.scenes:
                exits.callback(self._exit, scene)

    def start_over(self) -> None:
        """End every scene, whatever it raises. The caller has to add another."""
        with suppress(Exception):
            self.close()
        self.scenes.clear()
        self._changes.clear()
        self._resting.clear()

    def _exit(self, scene: Scene) -> None:
        try:
            scene.exit()
            self._events._dispatcher.announce("SceneExited", sender=scene)
        finally:
            self._events._dispatcher.leave_scene(scene)

    def _needs_telling(self) -> bool:
        return bool(self.scenes) and (id(self.scenes[-1]) in self._resting) != self._paused

    def _tell(self, scene: Scene, rest: bool) -> None:
        if rest and id(scene) not in self._resting:
            self._resting.add(id(scene))
            scene.pause()
            self._events._dispatcher.announce("ScenePaused", sender=scene)
        elif not rest:
            self._resting.discard(id(scene))
            scene.resume()
            self._events._dispatcher.announce("SceneResumed", sender=scene)

    def _apply(self, remove: bool, add: Scene | None, first: Callable[[], None] | None) -> None:
        if remove and add is None and len(self.scenes) == 1:
            self.finished = True  # it stays, to be drawn and then closed with the app
            return
        if self._departed >= MAX_DEPARTED and remove and add is not None:
            # A scene is a few objects in cycles that hold megabytes, so Python would wait long.
            self._departed = 0
            gc.collect()
        if first is not None:
            first()
        if remove and self.scenes:
            leaving = self.scenes[-1]
            if not leaving.overlay:
                self._departed += MAX_DEPARTED if leaving.world.tick >= LONG_STAY else 1
            self._resting.discard(id(leaving))
            try:
                self._exit(leaving)
            finally:
                self.scenes.pop()
        elif self.scenes:
            self._tell(self.scenes[-1], True)
        if add is not None:
            self._enter(add)
            self.scenes.append(add)
            self._events._dispatcher.enter_scene(add, add.world)
            add.start()
            self._events._dispatcher.announce("SceneStarted", sender=add)
