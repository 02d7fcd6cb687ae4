"""Shapes, text and images that a scene draws afresh in each frame."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.rect import as_rect
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.assets.color import ColorLike, pack_color
from glengine.assets.image import Image
from glengine.assets.render_target import RenderTarget
from glengine.errors import Error, suggestion
from glengine.geometry.points import finite_points
from glengine.geometry.types import RectLike, VecLike
from glengine.graphics.camera import Camera, Pose, pose_of

if TYPE_CHECKING:
    from glengine.graphics.renderer import Renderer

WHITE = (255, 255, 255)


ANCHORS = {
    "top_left": (0.0, 0.0), "top": (0.5, 0.0), "top_right": (1.0, 0.0),
    "left": (0.0, 0.5), "center": (0.5, 0.5), "right": (1.0, 0.5),
    "bottom_left": (0.0, 1.0), "bottom": (0.5, 1.0), "bottom_right": (1.0, 1.0),
}  # fmt: skip


def check_anchor(anchor: str) -> tuple[float, float]:
    if anchor not in ANCHORS:
        raise ValueError(f"{anchor!r} is not an anchor{suggestion(anchor, ANCHORS)}")
    return ANCHORS[anchor]


def check_align(align: str) -> float:
    if align not in ("left", "center", "right"):
        raise ValueError(f"align must be 'left', 'center' or 'right', not {align!r}")
    return ANCHORS[align][0]


class Canvas:
    """What `Scene.draw` draws on, over the scene's layers. It is valid only during that call.

    Coordinates are the screen's, except under `in_world`. Everything is batched. An `outline` is
    a width, drawn inside the shape's edge; 0 fills the shape.
    """

    def __init__(
        self,
        renderer: "Renderer",
        camera: Camera,
        lag: float,
        load_image: Callable[[PathLike], Image],
        find_file: Callable[[PathLike], Path],
        draw_layers: Callable[[Pose, Sequence[str]], None],
    ) -> None:
        self._open: Renderer | None = renderer
        self._camera, self._lag = camera, lag
        self._load_image, self._find_file, self._draw_layers = load_image, find_file, draw_layers
        self._set_view(Pose(Vec2(*renderer.target.size) / 2))

    @contextmanager
    def in_world(self, camera: Camera | None = None) -> Iterator[None]:
        """Inside this `with`, coordinates are the world's, as a camera or the scene's sees it."""
        before = self._view
        self._set_view(self._pose_of(camera))
        try:
            yield
        finally:
            self._set_view(before)

    @contextmanager
    def onto(self, target: RenderTarget, *, clear: ColorLike | None = None) -> Iterator[None]:
        """Inside this `with`, all is drawn on a render target, over what it has unless `clear`."""
        if not isinstance(target, RenderTarget):
            raise TypeError(f"expected a ge.RenderTarget, not {target!r}")
        before = self._view
        try:
            with self._renderer.onto(target):
                if clear is not None:
                    self._renderer.clear(clear)
                self._set_view(Pose(Vec2(*target.size) / 2))
                yield
        finally:
            self._set_view(before)

    def layers(self, camera: Camera | None = None, *names: str) -> None:
        """The scene's layers once more, or just the named ones: for a minimap or a mirror."""
        before = self._view
        try:
            self._set_view(self._pose_of(camera))
            self._draw_layers(self._view, names)
        finally:
            self._set_view(before)

    def circle(
        self,
        center: ArrayLike,
        radius: float,
        *,
        color: ColorLike = WHITE,
        outline: float = 0,
    ) -> None:
        """A circle, or one at each row of an (n, 2) array."""
        size = 2 * non_negative_number(radius, "radius")
        self._renderer.batch.shapes(
            finite_points(center, "center"),
            size,
            size,
            0,
            size / 2,
            non_negative_number(outline, "outline"),
            pack_color(color),
        )

    def rect(
        self,
        rect: RectLike,
        *,
        color: ColorLike = WHITE,
        outline: float = 0,
        radius: float = 0,
        angle: float = 0,
    ) -> None:
        """A rectangle (x, y, width, height), with corners of `radius`, turned about its centre."""
        area = as_rect(rect, "rect")
        self._renderer.batch.shapes(
            np.array((area.x + area.width / 2, area.y + area.height / 2)),
            area.width,
            area.height,
            finite_number(angle, "angle"),
            non_negative_number(radius, "radius"),
            non_negative_number(outline, "outline"),
            pack_color(color),
        )

    def line(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        color: ColorLike = WHITE,
        width: float = 1,
    ) -> None:
        """A line with round ends, or one for each row of two (n, 2) arrays.

        `line(points[:-1], points[1:])` draws a path.
        """
        starts, ends = finite_points(start, "start"), finite_points(end, "end")
        if starts.shape != ends.shape:
            raise ValueError(f"there are {len(starts)} starts but {len(ends)} ends")
        self._renderer.batch.lines(
            starts, ends, non_negative_number(width, "width"), pack_color(color)
        )

    def image(
        self,
        image: PathLike | Image | RenderTarget,
        center: VecLike,
        *,
        scale: float = 1,
        angle: float = 0,
        color: ColorLike = WHITE,
    ) -> None:
        """An image, tinted by `color`. A file name is relative to the scene's file."""
        region = self._locate(image)
        x, y = finite_vector(center, "center")
        scale = finite_number(scale, "scale")
        width, height = region[3] * scale, region[4] * scale
        self._renderer.batch.image(
            region, x, y, width, height, finite_number(angle, "angle"), pack_color(color)
        )

    def nine_slice(
        self,
        image: PathLike | Image,
        rect: RectLike,
        border: int | tuple[int, int, int, int],
        *,
        scale: float = 1,
        color: ColorLike = WHITE,
    ) -> None:
        """An image stretched over a rectangle, apart from its corners, which only `scale` scales.

        `border` is their size in its own pixels: one number, or (left, top, right, bottom).
        """
        region, area = self._locate(image), as_rect(rect, "rect")
        given = border if isinstance(border, Sequence) else (border,) * 4
        sides = tuple(whole_number(side, "border") for side in given)
        if len(sides) != 4 or sides[0] + sides[2] >= region[3] or sides[1] + sides[3] >= region[4]:
            raise ValueError(f"a border of {border!r} leaves no middle of {image!r}")
        self._renderer.batch.nine_slice(
            region,
            area.x,
            area.y,
            area.width,
            area.height,
            sides,
            positive_number(scale, "scale"),
            pack_color(color),
        )

    def text(
        self,
        text: object,
        position: VecLike,
        *,
        size: float = 20,
        color: ColorLike = WHITE,
        anchor: str = "top_left",
        font: PathLike | None = None,
        width: float | None = None,
        align: str | None = None,
        outline: float = 0,
        outline_color: ColorLike = (0, 0, 0),
        angle: float = 0,
    ) -> None:
        """Text of `size` pixels to the em, in a TTF or OTF `font`, wrapped to `width`.

        `anchor` is the point of it that lies at `position`: "center", "top", "left",
        "bottom_right" and so on. Its lines `align` to the "left", "center" or "right", by default
        as the anchor does. The `outline` is outside the letters.
        """
        point, renderer = check_anchor(anchor), self._renderer
        path, text_drawer = None if font is None else self._find_file(font), renderer.text_drawer
        text_drawer.draw(
            text,
            text_drawer.scaled_font(path, size, outline, renderer.drawer.pixel),
            finite_vector(position, "position"),
            point,
            point[0] if align is None else check_align(align),
            width,
            angle and finite_number(angle, "angle"),
            pack_color(color),
            pack_color(outline_color, "outline_color") if outline else 0,
        )

    def _locate(self, image: PathLike | Image | RenderTarget) -> tuple[int, int, int, int, int]:
        is_loaded = isinstance(image, Image | RenderTarget)
        return self._renderer.atlas.locate(image if is_loaded else self._load_image(image))  # type: ignore[arg-type]

    def _pose_of(self, camera: Camera | None) -> Pose:
        if not (camera is None or isinstance(camera, Camera)):
            raise TypeError(f"expected a ge.Camera, not {camera!r}")
        return pose_of(camera or self._camera, self._lag)

    def _set_view(self, pose: Pose) -> None:
        self._view = pose
        self._renderer.set_viewport(pose.viewport)
        self._renderer.set_view(pose)

    @property
    def _renderer(self) -> "Renderer":
        if self._open is None:
            raise Error(
                "a canvas can be drawn on only during the Scene.draw call that it came with"
            )
        return self._open
