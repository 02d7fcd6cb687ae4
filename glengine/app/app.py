"""The running game: its loop, and the scenes, input and display that the loop joins."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from glengine._core.files import PathLike
from glengine._core.side_effects import Outside
from glengine._core.validation import whole_number, whole_size
from glengine._ext.core.profiler import enter
from glengine._ext.core.rng import Random
from glengine._ext.vec2 import Vec2
from glengine.app.assets import Cache
from glengine.app.attributes import check_known
from glengine.app.input.state import Input
from glengine.app.pacing import Pacer
from glengine.app.replay.session import Tape
from glengine.app.scene import Scene
from glengine.app.settings import WindowSettings, WindowState
from glengine.app.showing import Showing
from glengine.app.stack import SceneStack, as_scene
from glengine.app.transition import Transition
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.assets.shader import Shader
from glengine.errors import Error
from glengine.events.bus import Bus
from glengine.world.clock import check_tick_rate
from glengine.world.world import World

if TYPE_CHECKING:
    from glengine.app.match import Match
    from glengine.app.platform.window import Window
    from glengine.audio import Mixer
    from glengine.audio.echoes import Echoes
    from glengine.net import Connection

IDLE_WAIT = 0.05  # seconds between frames while paused


class App(Showing, WindowSettings):
    """A game, started on `scene`. Use it in a `with`, or call `close`.

    `size` is the screen in the game's own pixels. When the window is resized, "letterbox" scales
    that picture to fit, "whole" does so by whole numbers, and "expand" changes `size` instead.
    `pixel_art` keeps texels square instead of smoothing them. A `headless` app has no window, and
    needs OpenGL only to draw. With no `seed`, a window gets a new one each time and a headless app
    gets 0.

    `record` writes a replay to a file. `replay` plays one in place of the player, with its own
    seed, size and tick rate, and quits at its end. `check` runs every tick twice. Both raise
    DesyncError at the first difference. With `hotkeys`, F3 shows the profiler, F9 records and F12
    saves a screenshot.

    Assigning an attribute that it lacks warns, unless a subclass annotates it or assigns it in
    `__init__`.
    """

    def __init__(
        self,
        scene: Scene | type[Scene],
        *,
        size: tuple[int, int] = (800, 600),
        title: str = "glengine",
        headless: bool = False,
        seed: int | None = None,
        tick_rate: float = 60,
        resize: str = "letterbox",
        fullscreen: bool = False,
        vsync: bool = True,
        pixel_art: bool = False,
        resolution: float = 1,
        record: PathLike | None = None,
        replay: PathLike | None = None,
        check: bool = False,
        hotkeys: bool = True,
    ) -> None:
        if resize not in ("letterbox", "whole", "expand"):
            raise ValueError(f"resize must be 'letterbox', 'whole' or 'expand', not {resize!r}")
        if seed is None:
            seed = 0 if headless else int.from_bytes(os.urandom(4))
        first, self.resolution = as_scene(scene), resolution
        Random(seed)  # which checks it
        size = whole_size(size, "size", MAX_DRAWN_SIDE)
        start = type(first).__name__, int(seed), check_tick_rate(tick_rate), size, bool(headless)
        self._tape = Tape(start, record, replay)
        _, self._seed, self._tick_rate, self._size, self._seems_headless = self._tape.start
        self._next_seed, self._seeds = self._seed, Random(self._seed)
        self._check, self._hotkeys = check, hotkeys
        self._expand = resize == "expand"
        self._pixel_art = pixel_art
        self._thread = threading.get_ident()
        self._events = Bus()
        self._input = Input(self._events, 1 / self._tick_rate)
        self._assets = Cache(background=not headless and replay is None)
        self._outside = Outside(replaying=replay is not None)
        self._stack = SceneStack(self._enter, self._events, self._outside)
        self._match: Match | None = None
        self._echoes: Echoes | None = None
        self._audio: Mixer | None = None
        self._owed_frames = 0.0  # of sound, to a headless mixer
        self._window: Window | None = None
        self._quitting = self._closed = self._held = self._minimized = False
        self._frame_time = 0.0
        self._window_state = WindowState(str(title), self._size, bool(vsync), bool(fullscreen))
        self._input._label_of = self._label_of
        try:
            if not headless:
                from glengine.app.platform import window

                self._window = window.Window(
                    lambda: self._size,
                    str(title),
                    self._input,
                    self._outside.keepalives,
                    vsync=bool(vsync),
                    resize=resize,
                )
                self.fullscreen = fullscreen
            self._tape.open(self._outside)
            self.push(first)
            if self._window is not None:
                self._window.reveal()
        except BaseException:
            self.close()
            raise

    @property
    def scene(self) -> Scene:
        """The scene on top of the stack."""
        return self._stack.scenes[-1]

    @property
    def input(self) -> Input:
        return self._input

    @property
    def events(self) -> Bus:
        return self._events

    @property
    def audio(self) -> "Mixer":
        """The mixer, which opens the sound device on first use. Headless, it plays silently."""
        if self._audio is None:
            from glengine.audio import Mixer

            self._check_usable()
            self._audio = Mixer(offline=self._window is None)
            self._audio._echoes = self._get_echoes()
            self._audio.master._hold(self.paused)
            self._place_listener(self._audio)
        return self._audio

    @property
    def size(self) -> tuple[int, int]:
        """The screen's (width, height), in the game's own pixels."""
        return self._size

    @property
    def seed(self) -> int:
        """The first scene's world has this seed. Later scenes' seeds follow from it."""
        return self._seed

    @property
    def headless(self) -> bool:
        """Whether it has no window. In a replay, whether the recorded run had none."""
        return self._seems_headless

    @property
    def fps(self) -> float:
        """Recent frames a second under `run`. It follows the wall clock, so only draw with it."""
        return 1 / self._frame_time if self._frame_time else 0.0

    @property
    def paused(self) -> bool:
        """Whether ticks have stopped, through `pause` or because the window is minimised."""
        return self._stack.paused

    def pause(self) -> None:
        """Stop ticks and sound until `resume`. For a pause menu, `push` a scene instead."""
        self._check_usable()
        self._set_pause(True, self._minimized)

    def resume(self) -> None:
        self._check_usable()
        self._set_pause(False, self._minimized)

    def switch(
        self,
        scene: Scene | type[Scene],
        *,
        transition: str | Shader | None = None,
        seconds: float = 0.5,
    ) -> None:
        """Replace the top scene. Like `push` and `pop`, it waits for the tick to finish.

        A `transition` leads from the old picture to the new scene, which runs meanwhile: "fade",
        "crossfade", "iris", "slide_left" and the three like it, or a shader.
        """
        self._change(True, scene, transition, seconds)

    def push(
        self,
        scene: Scene | type[Scene],
        *,
        transition: str | Shader | None = None,
        seconds: float = 0.5,
    ) -> None:
        """Pause the top scene and start another over it."""
        self._change(False, scene, transition, seconds)

    def pop(self, *, transition: str | Shader | None = None, seconds: float = 0.5) -> None:
        """End the top scene and resume the one beneath. Popping the last one quits."""
        self._change(True, None, transition, seconds)

    def quit(self) -> None:
        """Make this tick the last: `run` returns, and `step` does nothing more."""
        self._steer(partial(setattr, self, "_quitting", True))

    def play_online(
        self,
        scene: Scene | type[Scene],
        connection: "Connection",
        *,
        players: Sequence[str] = ("p1", "p2"),
        delay: int = 2,
    ) -> "Match":
        """Switch to a scene on several machines at once, as soon as each has asked to.

        `players` are the prefixes of each one's actions, the host's first. The host's `delay` is
        how many ticks input waits, which makes rollbacks shorter.
        """
        from glengine.app.match import Match

        self._check_usable()
        match = Match(self, as_scene(scene), connection, players, delay)
        if self._match is not None:
            self._match.cancel()
        self._match = match
        return match

    def when_final(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Call it once, when this tick can no longer be rolled back. Offline, that is now."""
        action = partial(callback, *arguments)
        if not (self._outside.again or (self._match is not None and self._match._defer(action))):
            action()

    def step(self, ticks: int = 1) -> None:
        """Run that many ticks, at once and without drawing. None run while paused."""
        self._check_idle("step")
        stack, tape = self._stack, self._tape
        for _ in range(whole_number(ticks, "ticks")):
            tape.cue(self)
            if stack.paused or self._over():
                break
            try:
                with stack:
                    self._tick()
                enter("scene changes")
                stack.settle()
            except BaseException:
                tape.abandon(self)
                raise
            enter("recording")
            tape.end_tick(self)
            enter("other")

    def draw(self) -> None:
        """Take the window's events and show a frame, for a loop of your own around `step`."""
        self._check_idle("draw")
        self._poll(0)
        self._show(0.0)

    def run(self, frames: int | None = None) -> None:
        """Play until the game quits, or for that many frames.

        In a window, ticks keep to the clock and frames blend between them. Headless, a frame is
        one tick and one draw, as fast as they go.
        """
        self._check_idle("run")
        left = float("inf") if frames is None else whole_number(frames, "frames")
        last, window = time.perf_counter(), self._window
        pacer = Pacer(self._tick_rate, last)

        def frame() -> None:
            nonlocal left, last
            now = time.perf_counter()
            if self.paused:
                pacer.skip_to(now)
                self._outside.do(self._outside.upkeep)
            self.step(1 if window is None else pacer.ticks_due(now))
            if window is None or not window.minimized:
                self._show(0.0 if window is None else pacer.lag)
                left -= 1
            took, last = time.perf_counter() - last, time.perf_counter()
            self._frame_time += (took - self._frame_time) * (0.1 if self._frame_time else 1)

        def meanwhile() -> None:
            if left > 1 and not self._over():
                frame()

        while left > 0 and not self._over():
            self._poll(IDLE_WAIT if self.paused or (window and window.minimized) else 0, meanwhile)
            frame()

    def close(self) -> None:
        """End every scene and close the window. A second call does nothing."""
        if self._closed:
            return
        self._check_idle("close", hint=": call app.quit()")
        try:
            if self._match is not None:
                self._match.cancel()
            self._stack.close()
        finally:
            self._closed = self._assets.closed = True
            if self._tools is not None:
                self._tools.close()
            self._outside.close()
            if self._audio is not None:
                self._audio.close()
            if self._window is not None:
                self._window.close()
            elif self._display is not None:
                self._display.context.close()
            self._tape.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    if not TYPE_CHECKING:  # so that a type checker still reports an unknown attribute

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_"):
                check_known(self, name)
            super().__setattr__(name, value)

    def _check_usable(self) -> None:
        if self._closed:
            raise Error("the app is closed")
        if threading.get_ident() != self._thread:
            raise Error("an app can be used only from the thread that made it")

    def _check_idle(self, call: str, hint: str = "") -> None:
        self._check_usable()
        if self._stack.busy:
            raise Error(f"app.{call}() cannot be called from inside a scene{hint}")

    def _over(self) -> bool:
        closing = self._window is not None and self._window.closing
        return self._quitting or self._stack.finished or closing or self._tape.is_over

    def _tick(self) -> None:
        enter("input")
        if self._outside.chores:
            self._outside.do(self._outside.chores)
        match, scene = self._match, self.scene
        if match is not None and match._has_ended():
            match = self._match = None
        enter(None if match is None else "network")
        if match is not None and match._tick():
            pass
        elif self._check:
            from glengine.app.check import checked_tick

            checked_tick(self, scene)
        else:
            scene._take_input()
            scene._simulate(self._input._tell)
        scene._advance_visuals()
        if self._transition is not None and not self._transition.advance():
            self._transition = None
        if match is not None and match._session is not None and match._scene is not scene:
            match._scene._advance_visuals()
        if self._audio is not None:
            enter("sound")
            self._tend(self._audio)

    def _change(
        self,
        remove: bool,
        add: Scene | type[Scene] | None,
        kind: str | Shader | None,
        seconds: float,
    ) -> None:
        self._check_usable()
        scene, first = None if add is None else as_scene(add), None
        if kind is not None:
            first = partial(self._begin_transition, Transition(kind, seconds, self._tick_rate))
        if remove and self._match is not None and self._match._running is not None:
            self._steer(partial(self._stack.uncover, self._match._scene))
        self._steer(partial(self._stack.change, remove=remove, add=scene, first=first))

    def _steer(self, change: Callable[[], object]) -> None:
        if self._match is not None and self._match._swayed:  # a rollback would not bring it back
            change()
        else:
            self.when_final(change)

    def _get_echoes(self) -> "Echoes":
        if self._echoes is None:
            from glengine.audio.echoes import Echoes

            self._echoes = Echoes()
        return self._echoes

    def _enter(self, scene: Scene) -> None:
        if self._match is not None and self._match._scene is scene and self._match._muster.start:
            self._next_seed = self._match._muster.start.seed
        world = World(seed=self._next_seed, tick_rate=self._tick_rate)
        scene._enter(self, world)
        self._next_seed = self._seeds.randint(0, 2**63 - 1)

    def _set_pause(self, held: bool, minimized: bool) -> None:
        if not self._outside.listening:
            self._tape.note("paused", held, minimized)
        self._held, self._minimized = held, minimized
        paused = held or minimized
        if self._audio is not None:
            self._audio.master._hold(paused)
        self._stack.paused = paused

    def _place_listener(self, audio: "Mixer") -> None:
        view = self._stack.visible()[0].camera.view
        audio.listener, audio.reach = view.center, view.width / 2

    def _tend(self, audio: "Mixer") -> None:
        self._place_listener(audio)
        if self._window is None:
            frames, self._owed_frames = divmod(self._owed_frames + audio.rate / self._tick_rate, 1)
            audio.render(int(frames))
        else:
            audio.update()

    def _poll(self, wait: float, meanwhile: Callable[[], object] | None = None) -> None:
        window = self._window
        if window is None:
            if self._expand and self._window_state.changes["size"] and not self._outside.replaying:
                self._resize(self._window_state.size)
            return
        enter("input")
        window.poll(wait, meanwhile)
        while window.hotkeys:
            if (key := window.hotkeys.pop(0)) and self._hotkeys:
                self._get_tools().press(key)
        if self._outside.replaying:
            return
        minimized = window.minimized and self._match is None  # the other players would have to wait
        if minimized != self._minimized:
            self._set_pause(self._held, minimized)
        if self._expand and not window.minimized:
            width, height = (max(round(side / window.scale), 1) for side in window.pixels)
            self._resize((width, height))

    def _resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            self._tape.note("size", *size)
            with self._stack:
                for scene in self._stack.scenes:
                    for camera in scene.cameras:
                        camera._screen, camera._last = Vec2(*size), None
                    scene.resize(size)
                self._events._dispatcher.announce("Resized", size)
            self._stack.settle()
