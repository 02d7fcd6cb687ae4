"""What widgets need of their scene, as protocols, so that this package never imports the app."""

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


class HostScene(Protocol):
    @property
    def app(self) -> HostApp: ...

    @property
    def assets(self) -> HostAssets: ...

    @property
    def input(self) -> HostInput: ...
