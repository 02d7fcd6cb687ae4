"""`run`, and the way in which the command line overrides it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict, Unpack

from glengine.app.app import App
from glengine.app.scene import Scene
from glengine.image import Image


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


@dataclass
class Overrides:
    """What `glengine play` asks of the game that it runs."""

    options: Options = field(default_factory=Options)
    frames: int | None = None
    screenshot: Path | None = None
    used: bool = False


overrides: ContextVar[Overrides] = ContextVar("overrides")


def run(scene: Scene | type[Scene], **options: Unpack[Options]) -> None:
    """Open a window and play from `scene` until the game quits. The options are those of App."""
    asked = overrides.get(Overrides())
    asked.used = True
    with App(scene, **(options | asked.options)) as app:
        app.run(asked.frames)
        if asked.screenshot is not None:
            Image(app.screenshot()).save(asked.screenshot)
