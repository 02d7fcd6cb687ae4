"""What a developer can switch on over any game: the profiler, capture, and messages."""

import sys
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine.app.screen import Screen
from glengine.app.stack import SceneStack
from glengine.app.tools import overlay
from glengine.app.tools.profile import Profile
from glengine.assets.image import Image
from glengine.errors import FileError
from glengine.world.world import simulation_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from glengine.app.platform.display import Paint
    from glengine.app.tools.screen_recorder import ScreenRecorder
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer

NOTICE = 3.0  # seconds for which one is shown


class Tools:
    """An app makes it when it is first wanted. `each_frame` is called between frames."""

    def __init__(self, screen: Screen, stack: SceneStack, tick_rate: float) -> None:
        self._screen, self._stack, self._tick_rate = screen, stack, tick_rate
        self.profile: Profile | None = None
        self.recorder: ScreenRecorder | None = None
        self.each_frame: Callable[[], None] | None = None
        self.draw_more: overlay.Drawing | None = None
        self.problem = ""  # shown until it is cleared
        self._panel: overlay.Panel | None = None
        self._notice, self._frames = ("", 0.0), 0
        self._saving: list[ScreenRecorder] = []

    def say(self, text: str) -> None:
        self._notice = text, time.perf_counter() + NOTICE

    def press(self, key: str) -> None:
        try:
            {"f3": self._switch_panel, "f9": self._switch_recorder, "f12": self._take_picture}[
                key
            ]()
        except FileError as error:
            self.say(str(error))

    def paint(self, scenes: "Paint", renderer: "Renderer", target: "Target") -> None:
        if self.profile is None:
            scenes(renderer, target)
        else:
            with self.profile.drawing(renderer):
                scenes(renderer, target)
        enter("overlay")
        text, until = self._notice
        notice = text if time.perf_counter() < until else ""
        overlay.draw(
            renderer, self._panel, self.draw_more, notice, self.problem, self.recorder is not None
        )

    def end_frame(self) -> None:
        screen, profile = self._screen, self.profile
        if profile is not None:
            profile.end_frame(len(simulation_of(self._stack.top.scene.world).store))
        self._frames += 1
        if self.recorder is not None:
            now = self._frames / self._tick_rate if screen.window is None else time.perf_counter()
            self.recorder.offer(now, screen.screenshot)
        for recorder in [each for each in self._saving if each.is_done]:
            self._saving.remove(recorder)
            self.say(str(recorder.error or f"Saved {recorder.path}"))
        if self.each_frame is not None:
            self.each_frame()
        if profile is not None:
            profile.begin_frame()

    def close(self) -> None:
        if self.profile is not None:
            self.profile.stop()
        if self.recorder is not None:
            self._switch_recorder()
        for recorder in self._saving:
            recorder.wait()
            if recorder.error is not None and recorder.is_from_key:
                print(f"glengine: {recorder.error}", file=sys.stderr)

    def _switch_panel(self) -> None:
        if self._panel is None:
            self.profile = self.profile or Profile(live=True)
            self._panel = overlay.Panel(self.profile)
            return
        self._panel = None
        if self.profile is not None and self.profile.live:
            self.profile.stop()
            self.profile = None

    def _switch_recorder(self) -> None:
        from glengine.app.tools.screen_recorder import ScreenRecorder

        if self.recorder is None:
            self.recorder = ScreenRecorder(_unused("recording", ".webp"))
            self.recorder.is_from_key = True
            self.say("Recording. F9 stops it")
        else:
            self.recorder.save()
            self._saving.append(self.recorder)
            self.recorder = None

    def _take_picture(self) -> None:
        Image(self._screen.screenshot()).save(path := _unused("screenshot", ".png"))
        self.say(f"Saved {path}")


def _unused(kind: str, ending: str) -> Path:
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{ending}").absolute() for n in count(1))
    return next(path for path in paths if not path.exists())
