from contextlib import AbstractContextManager
from typing import Any

from numpy.typing import ArrayLike

from glengine._core.files import PathLike
from glengine._ext.render.camera import Pose
from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.vec2 import Vec2
from glengine.assets.color import ColorLike
from glengine.assets.font import Font
from glengine.assets.image import Image
from glengine.assets.render_target import RenderTarget
from glengine.geometry.types import RectLike, VecLike
from glengine.graphics.camera import Camera
from glengine.graphics.gradient import Gradient

def check_anchor(anchor: str) -> tuple[float, float]: ...
def check_align(align: str) -> float: ...
def close_canvas(canvas: NativeCanvas) -> None: ...

class Shifted:
    def __new__(cls, canvas: NativeCanvas, by: Vec2) -> Shifted: ...
    def __enter__(self) -> None: ...
    def __exit__(self, kind: object, error: object, traceback: object) -> None: ...

class NativeCanvas:
    def __init__(self, compositor: NativeCompositor, camera: Camera, lag: float) -> None: ...
    @property
    def _view(self) -> Pose: ...
    @property
    def _renderer(self) -> Any: ...
    def _pose_of(self, camera: Camera | None) -> Pose: ...
    def _set_view(self, pose: Pose) -> None: ...
    def in_world(self, camera: Camera | None = None) -> AbstractContextManager[None]: ...
    def circle(
        self,
        center: ArrayLike,
        radius: float,
        *,
        color: ColorLike | Gradient = ...,
        outline: float = 0,
    ) -> None: ...
    def rect(
        self,
        rect: RectLike,
        *,
        color: ColorLike | Gradient = ...,
        outline: float = 0,
        radius: float = 0,
        angle: float = 0,
    ) -> None: ...
    def line(
        self, start: ArrayLike, end: ArrayLike, *, color: ColorLike = ..., width: float = 1
    ) -> None: ...
    def image(
        self,
        image: PathLike | Image | RenderTarget,
        center: VecLike,
        *,
        scale: float = 1,
        angle: float = 0,
        color: ColorLike = ...,
    ) -> None: ...
    def text(
        self,
        text: object,
        position: VecLike,
        *,
        size: float = 20,
        color: ColorLike = ...,
        anchor: str = "top_left",
        font: PathLike | Font | None = None,
        width: float | None = None,
        align: str | None = None,
        outline: float = 0,
        outline_color: ColorLike = ...,
        angle: float = 0,
        reveal: float | None = None,
    ) -> None: ...
