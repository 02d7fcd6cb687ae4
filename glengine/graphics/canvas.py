"""Shapes, text and images that a scene draws afresh in each frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glengine._ext.rect import as_rect
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.color import ColorLike, pack_color
from glengine.errors import Error, suggestion
from glengine.files import PathLike
from glengine.geometry.points import finite_points
from glengine.geometry.types import RectLike, VecLike
from glengine.graphics.camera import Camera, Pose
from glengine.image import Image

if TYPE_CHECKING:
    from glengine.graphics.renderer import Renderer

WHITE = (255, 255, 255)
LARGEST_GLYPH = 256  # in screen pixels; larger text is stretched

ANCHORS = {
    "top_left": (0.0, 0.0), "top": (0.5, 0.0), "top_right": (1.0, 0.0),
    "left": (0.0, 0.5), "center": (0.5, 0.5), "right": (1.0, 0.5),
    "bottom_left": (0.0, 1.0), "bottom": (0.5, 1.0), "bottom_right": (1.0, 1.0),
}  # fmt: skip


class Canvas:
    """What `Scene.draw` draws on, over the scene's layers. It is valid only during that call.

    Coordinates are the screen's, except under `in_world`. Everything is batched. An `outline` is
    a width, drawn inside the shape's edge; 0 fills the shape.
    """

    def __init__(
        self,
        renderer: "Renderer",
        poses: dict[Camera, Pose],
        load_image: Callable[[PathLike], Image],
        find_file: Callable[[PathLike], Path],
    ) -> None:
        self._open: Renderer | None = renderer
        self._poses = poses
        self._load_image = load_image
        self._find_file = find_file
        self._look(Pose(Vec2(*renderer.target.size) / 2))

    @contextmanager
    def in_world(self, camera: Camera | None = None) -> Iterator[None]:
        """Inside this `with`, coordinates are the world's, seen through one of the cameras."""
        if camera is not None and camera not in self._poses:
            raise ValueError(f"{camera!r} is not one of this scene's cameras")
        before = self._view
        self._look(self._poses[camera or next(iter(self._poses))])
        try:
            yield
        finally:
            self._look(before)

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
        image: PathLike | Image,
        center: VecLike,
        *,
        scale: float = 1,
        angle: float = 0,
        color: ColorLike = WHITE,
    ) -> None:
        """An image, tinted by `color`. A file name is relative to the scene's file."""
        region = self._renderer.atlas.locate(
            image if isinstance(image, Image) else self._load_image(image)
        )
        x, y = finite_vector(center, "center")
        scale = finite_number(scale, "scale")
        width, height = region[3] * scale, region[4] * scale
        self._renderer.batch.image(
            region, x, y, width, height, finite_number(angle, "angle"), pack_color(color)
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
    ) -> None:
        """One or more lines of text, `size` pixels to the em.

        `anchor` is the point of the text that lies at `position`: "center", "top", "left",
        "bottom_right" and so on. `font` is a TTF or OTF file; the default one covers ASCII.
        """
        from glengine.graphics.text import lay_out

        if anchor not in ANCHORS:
            raise ValueError(f"{anchor!r} is not an anchor{suggestion(anchor, ANCHORS)}")
        across, down = ANCHORS[anchor]
        renderer, tint = self._renderer, pack_color(color)
        # Glyphs are made at the size that they have on screen, and put on whole pixels there.
        pixel = renderer.drawer.pixel
        wanted = positive_number(size, "size") / pixel
        pixels = min(max(round(wanted), 4), LARGEST_GLYPH)
        unit = pixel if 4 <= wanted <= LARGEST_GLYPH else size / pixels
        block = lay_out(str(text), None if font is None else self._find_file(font), pixels, across)
        corner = finite_vector(position, "position")
        corner -= (block.width * across * unit, block.height * down * unit)
        left, top = self._snap(corner, pixel)
        for glyph, x, y in block.glyphs:
            region = renderer.atlas.locate(glyph)
            renderer.batch.image(
                region, left + x * unit, top + y * unit, region[3] * unit, region[4] * unit, 0, tint
            )

    def _look(self, pose: Pose) -> None:
        self._view = pose
        self._renderer.frame(pose.viewport)
        self._renderer.look(pose)

    def _snap(self, point: Vec2, pixel: float) -> Vec2:
        origin = self._view.position - Vec2(*self._renderer.target.size) / (2 * self._view.zoom)
        steps = (point - origin) / pixel
        return origin + Vec2(round(steps.x), round(steps.y)) * pixel

    @property
    def _renderer(self) -> "Renderer":
        if self._open is None:
            raise Error(
                "a canvas can be drawn on only during the Scene.draw call that it came with"
            )
        return self._open
