"""What widgets need of their scene, as protocols, so that this package never imports the app."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from glengine._core.files import PathLike
from glengine._ext.vec2 import Vec2
from glengine.assets.image import Image


class HostApp(Protocol):
    @property
    def size(self) -> tuple[int, int]: ...


class HostAssets(Protocol):
    def path(self, name: PathLike) -> Path: ...

    def image(self, name: PathLike) -> Image: ...


class HostInput(Protocol):
    @property
    def pointer(self) -> Vec2: ...

    @property
    def bindings(self) -> dict[str, list[str]]: ...

    def label(self, name: str) -> str: ...

    def bind(self, action: str, *controls: str) -> None: ...


class HostScene(Protocol):
    @property
    def app(self) -> HostApp: ...

    @property
    def assets(self) -> HostAssets: ...

    @property
    def input(self) -> HostInput: ...


class HostDevices(Protocol):
    """What a game's own `input` does not tell. A replay repeats its answers."""

    dt: float
    paste: Callable[[], str]
    copy: Callable[[str], None]

    def is_modifier_down(self, name: str) -> bool:
        """For "shift", "control", "alt" or "command", even if a widget took the key."""
