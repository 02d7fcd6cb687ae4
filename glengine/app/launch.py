"""`run`, and the way in which the command line overrides it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from glengine._core.files import PathLike
from glengine.app.app import App, parts_of
from glengine.app.scene import Scene
from glengine.assets.image import Image
from glengine.errors import DesyncError, DeviceError, FileError

if TYPE_CHECKING:
    from glengine.app.tools.hot_reload import Watcher
    from glengine.app.tools.profile import Profile
    from glengine.app.tools.screen_recorder import ScreenRecorder


class Options(TypedDict, total=False):
    size: tuple[int, int]
    title: str
    headless: bool
    seed: int | None
    tick_rate: float
    resize: str
    fullscreen: bool
    vsync: bool
    pixel_art: bool
    resolution: float
    record: PathLike | None
    replay: PathLike | None
    check: bool
    hotkeys: bool


@dataclass
class Overrides:
    """What `glengine play` asks of the game that it runs."""

    options: Options = field(default_factory=Options)
    frames: int | None = None
    screenshot: Path | None = None
    recorder: "ScreenRecorder | None" = None
    profile: "Profile | None" = None
    watcher: "Watcher | None" = None
    stops: bool = False  # raise Started in place of playing
    used: bool = False
    outcome: str = ""  # of a recording or a replay


class Started(BaseException):
    """What `run` was called with."""

    def __init__(self, scene: Scene | type[Scene], options: Options) -> None:
        self.scene, self.options = scene, options


overrides: ContextVar[Overrides] = ContextVar("overrides")


def run(scene: Scene | type[Scene], **options: Unpack[Options]) -> None:
    """Open a window and play from `scene` until the game quits. The options are those of App.

    If the game raises an exception, a replay of its run is kept, and a note on it says where.
    """
    asked = overrides.get(Overrides())
    if asked.stops:
        raise Started(scene, options)
    asked.used = True
    with App(scene, **(options | asked.options)) as app:
        if asked.recorder or asked.profile:
            tools = parts_of(app).get_tools()
            tools.recorder, tools.profile = asked.recorder, asked.profile
        try:
            if asked.watcher is None:
                app.run(asked.frames)
            else:
                asked.watcher.run(app, options, asked.frames)
        except Exception as error:
            if not isinstance(error, DesyncError | DeviceError | FileError):
                error.add_note(parts_of(app).replay.keep_crash())
            raise
        asked.outcome = parts_of(app).replay.outcome()
        if asked.screenshot is not None:
            Image(app.screenshot()).save(asked.screenshot)
