"""The running game, as its author sees it. The work is done by `parts` and `loop`."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from glengine._core.files import PathLike
from glengine._core.validation import check_range, whole_number, whole_size
from glengine._ext.core.rng import Random
from glengine._lazy import np
from glengine.app.attributes import check_known
from glengine.app.input.input import Input
from glengine.app.loop import MainLoop
from glengine.app.parts import Parts
from glengine.app.replay.session import ReplaySession, Start
from glengine.app.scene import Scene, as_scene, attach
from glengine.app.scene_runner import SceneRunner
from glengine.app.settings import WindowSettings
from glengine.app.transition import Transition
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.assets.shader import Shader
from glengine.events.bus import Bus
from glengine.world.clock import check_tick_rate
from glengine.world.world import World

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glengine.app.online.match import Match
    from glengine.audio import Mixer
    from glengine.errors import FileError
    from glengine.net import Connection
    from glengine.saves import Saves


class App(WindowSettings):
    """A game, started on `scene`. Use it in a `with`, or call `close`.

    `size` is the screen in the game's own pixels. When the window is resized, "letterbox" scales
    that picture to fit, "whole" does so by whole numbers, and "expand" changes `size` instead.
    `pixel_art` keeps texels square instead of smoothing them. A `headless` app has no window, and
    needs OpenGL only to draw. With no `seed`, a window gets a new one each time and a headless app
    gets 0.

    `record` writes a replay to a file. `replay` plays one in place of the player, with its own
    seed, size and tick rate, and quits at its end. `check` runs every tick twice. Both raise
    DesyncError at the first difference. With `hotkeys`, F3 shows the profiler, Shift+F3 the
    inspector, F9 records and F12 saves a screenshot.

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
        first = as_scene(scene)
        check_range(resolution, "resolution", 0.1, 1)
        Random(seed)  # which checks it
        size = whole_size(size, "size", MAX_DRAWN_SIDE)
        start = Start(
            type(first).__name__, int(seed), check_tick_rate(tick_rate), size, bool(headless)
        )
        session = ReplaySession(start, record, replay)
        self._parts = parts = Parts(
            session, self._attach, headless=headless, pixel_art=pixel_art, check=check
        )
        self._main_loop = MainLoop(parts, expand=resize == "expand", hotkeys=hotkeys)
        self._input, self.resolution = Input(parts.inputs), resolution
        asked = parts.window
        asked.title, asked.vsync, asked.fullscreen = str(title), bool(vsync), bool(fullscreen)
        try:
            if not headless:
                from glengine.app.platform import window
                from glengine.app.preload import preloading

                with preloading():
                    parts.screen.window = window.Window(
                        lambda: parts.screen.size,
                        asked.title,
                        parts.inputs,
                        parts.gate.jobs.keepalives,
                        vsync=asked.vsync,
                        resize=resize,
                    )
                self.fullscreen = fullscreen
            session.open(parts.gate)
            self.push(first)
            if parts.screen.window is not None:
                parts.screen.window.reveal()
        except BaseException:
            self.close()
            raise

    @property
    def scene(self) -> Scene:
        """The scene on top of the stack."""
        return self._parts.stack.top.scene  # type: ignore[return-value]

    @property
    def input(self) -> Input:
        return self._input

    @property
    def events(self) -> Bus:
        return self._parts.events

    @property
    def audio(self) -> Mixer:
        """The mixer, which opens the sound device on first use. Headless, it plays silently."""
        if (mixer := self._parts.audio.mixer) is not None:
            return mixer
        self._parts.check_usable()
        return self._parts.audio.open()

    @property
    def size(self) -> tuple[int, int]:
        """The screen's (width, height), in the game's own pixels."""
        return self._parts.screen.size

    @property
    def resolution(self) -> float:
        """The part of the window's pixels a side that a frame is drawn with. It can be assigned."""
        return self._parts.screen.resolution

    @resolution.setter
    def resolution(self, part: float) -> None:
        part = check_range(part, "resolution", 0.1, 1)
        if "_parts" in vars(self):  # a subclass may assign it before it calls App.__init__
            self._parts.screen.resolution = part

    @property
    def seed(self) -> int:
        """The first scene's world has this seed. Later scenes' seeds follow from it."""
        return self._parts.start.seed

    @property
    def headless(self) -> bool:
        """Whether it has no window. In a replay, whether the recorded run had none."""
        return self._parts.start.headless

    @property
    def fps(self) -> float:
        """Recent frames a second under `run`. It follows the wall clock, so only draw with it."""
        frame_time = self._main_loop.frame_time
        return 1 / frame_time if frame_time else 0.0

    @property
    def paused(self) -> bool:
        """Whether ticks have stopped, through `pause` or because the window is minimised."""
        return self._parts.stack.paused

    def pause(self) -> None:
        """Stop ticks and sound until `resume`. For a pause menu, `push` a scene instead."""
        self._parts.check_usable()
        self._main_loop.set_paused(True)

    def resume(self) -> None:
        self._parts.check_usable()
        self._main_loop.set_paused(False)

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

    def save_game(
        self,
        saves: Saves,
        slot: str,
        *,
        info: object = None,
        scene: Scene | None = None,
        done: Callable[[FileError | None], object] | None = None,
    ) -> None:
        """Write a scene's whole state to a slot: by default, the top one that is no overlay.

        From a scene's code it waits for the tick to finish. `done` is then given None, or the
        error. `info` is anything that JSON can hold, which `Saves.games` gives back.
        """
        from glengine.app.saved_games import save_game

        save_game(self._parts, saves, slot, scene, info, done)

    def load_game(
        self, saves: Saves, slot: str, *, scene: Scene | type[Scene] | None = None
    ) -> None:
        """Replace all scenes with a saved one, when the tick has finished.

        It starts `scene`, or else a new one of the saved class, and puts the saved state in it.
        Raises FileError at once, and leaves the running game alone, if that cannot be done.
        """
        from glengine.app.saved_games import load_game

        load_game(self._parts, saves, slot, None if scene is None else as_scene(scene))

    def quit(self) -> None:
        """Make this tick the last: `run` returns, and `step` does nothing more."""
        self._parts.gate.when_final_or_local(self._main_loop.quit)
        self._parts.driver.end_match_here()

    def play_online(
        self,
        scene: Scene | type[Scene],
        connection: Connection,
        *,
        players: Sequence[str] = ("p1", "p2"),
        delay: int = 2,
        lockstep: bool = False,
        pointer: bool = False,
        min_players: int | None = None,
        late_join: bool = False,
        watch: bool = False,
    ) -> Match:
        """Switch to a scene on several machines at once, as soon as each has asked to.

        `players` are their prefixes, the host's first. The host's `delay` is how many ticks input
        waits, which makes rollbacks shorter. With `lockstep` no tick runs twice, and the delay
        grows as far as the line needs. `pointer` shares the pointers, for `input.pointer_of`.

        The host starts once there are `min_players`, by default all. With `late_join` it lets
        guests take empty seats later, and those who only `watch`.
        """
        from glengine.app.online.match import Match, OnlineMatch

        self._parts.check_usable()
        online = OnlineMatch(
            self._parts,
            as_scene(scene),
            connection,
            players,
            delay=delay,
            lockstep=lockstep,
            pointer=pointer,
            min_players=min_players,
            late_join=late_join,
            watch=watch,
        )
        self._parts.driver.set_match(online)
        return Match(online)

    def when_final(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Call it once, when this tick can no longer be rolled back. Offline, that is now."""
        self._parts.gate.when_final(partial(callback, *arguments))

    def step(self, ticks: int = 1) -> None:
        """Run that many ticks, at once and without drawing. None run while paused."""
        self._parts.check_idle("step")
        self._main_loop.step(whole_number(ticks, "ticks"))

    def draw(self) -> None:
        """Take the window's events and show a frame, for a loop of your own around `step`."""
        self._parts.check_idle("draw")
        self._main_loop.poll(0)
        self._main_loop.show(0.0)

    def run(self, frames: int | None = None) -> None:
        """Play until the game quits, or for that many frames.

        In a window, ticks keep to the clock and frames blend between them. Headless, a frame is
        one tick and one draw, as fast as they go.
        """
        self._parts.check_idle("run")
        count = math.inf if frames is None else whole_number(frames, "frames")
        self._main_loop.run(count, self.step)

    def screenshot(self) -> NDArray[np.uint8]:
        """Draw the newest tick, and return it as a (height, width, 4) array of `size`."""
        self._parts.check_usable()
        return self._parts.screen.screenshot()

    def close(self) -> None:
        """End every scene and close the window. A second call does nothing."""
        if not self._parts.is_closed:
            self._parts.check_idle("close", hint=": call app.quit()")
            self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    if not TYPE_CHECKING:  # so that a type checker still reports an unknown attribute

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_"):
                check_known(self, name)
            super().__setattr__(name, value)

    def _change(
        self,
        remove: bool,
        add: Scene | type[Scene] | None,
        kind: str | Shader | None,
        seconds: float,
    ) -> None:
        parts = self._parts
        parts.check_usable()
        scene, first = None if add is None else as_scene(add), None
        if kind is not None:
            transition = Transition(kind, seconds, parts.start.tick_rate)
            first = partial(parts.screen.begin_transition, transition)
        if remove:
            parts.driver.leave_match_scene()
        change = partial(parts.stack.change, remove=remove, add=scene, first=first)
        parts.gate.when_final_or_local(change)

    def _attach(self, scene: Scene, seed: int) -> SceneRunner:
        world = World(seed=seed, tick_rate=self._parts.start.tick_rate)
        return attach(scene, self, world, self._parts.assets, self._parts.inputs)


def parts_of(app: App) -> Parts:
    """For the engine's tools, such as hot reloading."""
    return app._parts
