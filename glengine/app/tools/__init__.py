"""What a developer can switch on over any game: the profiler, capture, and messages."""

import sys
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine.app.tools import overlay
from glengine.app.tools.profile import Profile
from glengine.assets.image import Image
from glengine.errors import FileError

if TYPE_CHECKING:
    from collections.abc import Callable

    from glengine.app.app import App
    from glengine.app.platform.display import Paint
    from glengine.app.tools.screen_recorder import Film
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer

NOTICE = 3.0  # seconds for which one is shown


class Tools:
    """An app makes it when it is first wanted. `each_frame` is called between frames."""

    def __init__(self, app: "App") -> None:
        self._app = app
        self.profile: Profile | None = None
        self.film: Film | None = None
        self.each_frame: Callable[[], None] | None = None
        self.problem = ""  # shown until it is cleared
        self._panel: overlay.Panel | None = None
        self._notice, self._frames = ("", 0.0), 0
        self._saving: list[Film] = []

    def say(self, text: str) -> None:
        self._notice = text, time.perf_counter() + NOTICE

    def press(self, key: str) -> None:
        try:
            {"f3": self._switch_panel, "f9": self._switch_film, "f12": self._take_picture}[key]()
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
        overlay.draw(renderer, self._panel, notice, self.problem, self.film is not None)

    def end_frame(self) -> None:
        app, profile = self._app, self.profile
        if profile is not None:
            profile.end_frame(len(app.scene.world._store))
        self._frames += 1
        if self.film is not None:
            now = self._frames / app._tick_rate if app._window is None else time.perf_counter()
            self.film.offer(now, app.screenshot)
        for film in [each for each in self._saving if each.is_done]:
            self._saving.remove(film)
            self.say(str(film.error or f"Saved {film.path}"))
        if self.each_frame is not None:
            self.each_frame()
        if profile is not None:
            profile.begin_frame()

    def close(self) -> None:
        if self.profile is not None:
            self.profile.stop()
        if self.film is not None:
            self._switch_film()
        for film in self._saving:
            film.wait()
            if film.error is not None and film.is_from_key:
                print(f"glengine: {film.error}", file=sys.stderr)

    def _switch_panel(self) -> None:
        if self._panel is None:
            self.profile = self.profile or Profile(live=True)
            self._panel = overlay.Panel(self.profile)
            return
        self._panel = None
        if self.profile is not None and self.profile.live:
            self.profile.stop()
            self.profile = None

    def _switch_film(self) -> None:
        from glengine.app.tools.screen_recorder import Film

        if self.film is None:
            self.film = Film(_unused("recording", ".webp"))
            self.film.is_from_key = True
            self.say("Recording. F9 stops it")
        else:
            self.film.save()
            self._saving.append(self.film)
            self.film = None

    def _take_picture(self) -> None:
        Image(self._app.screenshot()).save(path := _unused("screenshot", ".png"))
        self.say(f"Saved {path}")


def _unused(kind: str, ending: str) -> Path:
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{ending}").absolute() for n in count(1))
    return next(path for path in paths if not path.exists())
