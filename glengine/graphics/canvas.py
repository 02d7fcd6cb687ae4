"""Shapes, text and images that a scene draws afresh in each frame."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.rect import as_rect
from glengine._ext.render.camera import Pose
from glengine._ext.render.canvas import NativeCanvas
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
from glengine.geometry.points import finite_points
from glengine.geometry.types import RectLike, VecLike
from glengine.graphics.camera import Camera
from glengine.graphics.gradient import Gradient

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from glengine.assets.font import Font
    from glengine.graphics.renderer import Renderer
    from glengine.graphics.shape_drawer import ShapeDrawer
    from glengine.text.typesetter import Typesetter


class Canvas(NativeCanvas):
    """What `Scene.draw` draws on, over the scene's layers. It is valid only during that call.

    Coordinates are the screen's, except under `in_world`. Everything is batched. An `outline` is
    a width, drawn inside the shape's edge; 0 fills the shape.
    """

    _camera_class = Camera
    _gradient_class = Gradient
    _points = staticmethod(finite_points)

    def __init__(
        self,
        renderer: "Renderer",
        camera: Camera,
        lag: float,
        load_image: Callable[[PathLike], Image],
        find_file: Callable[[PathLike], Path],
        draw_layers: Callable[[Pose, Sequence[str]], None],
    ) -> None:
        super().__init__(renderer, camera, lag)
        self._load_image, self._find_file, self._draw_layers = load_image, find_file, draw_layers
        self._typesetters: dict[object, Typesetter] = {}

    @contextmanager
    def onto(self, target: RenderTarget, *, clear: ColorLike | None = None) -> Iterator[None]:
        """Inside this `with`, all is drawn on a render target, over what it has unless `clear`."""
        if not isinstance(target, RenderTarget):
            raise TypeError(f"expected a ge.RenderTarget, not {target!r}")
        before = self._view
        try:
            with self._renderer.onto(target, clear):
                self._set_view(Pose(Vec2(*target.size) / 2))
                yield
        finally:
            self._set_view(before)

    @contextmanager
    def clip(self, rect: RectLike) -> Iterator[None]:
        """Inside this `with`, nothing is drawn outside a rectangle. Clips can be nested.

        Under a camera that is turned, it clips to the upright box around the rectangle.
        """
        area, view, renderer = as_rect(rect, "rect"), self._view, self._renderer
        try:
            with renderer.clipping(renderer.area_of(area.size, view, Vec2(area.x, area.y))):
                self._set_view(view)
                yield
        finally:
            self._set_view(view)

    def layers(self, camera: Camera | None = None, *names: str) -> None:
        """The scene's layers once more, or just the named ones: for a minimap or a mirror."""
        before = self._view
        try:
            self._set_view(self._pose_of(camera))
            self._draw_layers(self._view, names)
        finally:
            self._set_view(before)

    def nine_slice(
        self,
        image: PathLike | Image,
        rect: RectLike,
        border: int | tuple[int, int, int, int],
        *,
        scale: float = 1,
        color: ColorLike = (255, 255, 255),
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

    def polygon(
        self, points: "ArrayLike", *, color: ColorLike | Gradient = (255, 255, 255)
    ) -> None:
        """A filled polygon. Where its outline crosses itself, the non-zero rule says what is in."""
        self._shapes.polygon(points, color)

    def polyline(
        self,
        points: "ArrayLike",
        *,
        color: ColorLike | Gradient = (255, 255, 255),
        width: float = 1,
        closed: bool = False,
        join: str = "round",
    ) -> None:
        """A line through the points, which is no darker where it overlaps itself.

        `join` is "round", "miter" or "bevel". Its ends are round with the first, and else flat.
        """
        self._shapes.polyline(points, color, non_negative_number(width, "width"), closed, join)

    def arc(
        self,
        center: VecLike,
        radius: float,
        start: float,
        end: float,
        *,
        color: ColorLike | Gradient = (255, 255, 255),
        width: float = 1,
    ) -> None:
        """Part of a ring, from one angle to another. Its `width` lies inside the radius."""
        self._shapes.sector(
            finite_vector(center, "center"),
            non_negative_number(radius, "radius"),
            non_negative_number(width, "width"),
            finite_number(start, "start"),
            finite_number(end, "end"),
            color,
        )

    def pie(
        self,
        center: VecLike,
        radius: float,
        start: float,
        end: float,
        *,
        color: ColorLike | Gradient = (255, 255, 255),
    ) -> None:
        """A filled slice of a circle, from one angle to another."""
        self.arc(center, radius, start, end, color=color, width=radius)

    def trail(
        self,
        points: "ArrayLike",
        *,
        color: ColorLike = (255, 255, 255),
        width: float = 8,
        tail_color: ColorLike | None = None,
        tail_width: float = 0,
    ) -> None:
        """A line that tapers from its head, the last point, to its tail, the first.

        With no `tail_color`, it fades out.
        """
        self._shapes.trail(
            points,
            non_negative_number(tail_width, "tail_width"),
            non_negative_number(width, "width"),
            0 if tail_color is None else pack_color(tail_color, "tail_color"),
            pack_color(color),
        )

    def triangles(
        self,
        points: "ArrayLike",
        *,
        indices: "ArrayLike | None" = None,
        color: ColorLike = (255, 255, 255),
        colors: "Sequence[ColorLike] | ArrayLike | None" = None,
        image: PathLike | Image | RenderTarget | None = None,
        uv: "ArrayLike | None" = None,
    ) -> None:
        """A triangle for every three points, or for every three `indices` of points.

        `colors` has a colour for each point, and `color` tints them all. With an `image`, `uv` has
        each point's place in it, from (0, 0) at its top left to (1, 1).
        """
        from glengine.graphics.mesh import pack_vertices

        region = None if image is None else self._locate(image)
        vertices = pack_vertices(points, indices, color, colors, region, uv, self._renderer.origin)
        self._shapes.triangles(vertices, region[0] if region else 0)

    @property
    def _shapes(self) -> "ShapeDrawer":
        renderer: Renderer = self._renderer
        return renderer.shape_drawer

    @property
    def _gradient_box(self) -> Callable[..., None]:
        return self._shapes.box

    def _typesetter_of(self, font: "PathLike | Font | None") -> "Typesetter":
        found = self._typesetters.get(font) if isinstance(font, Hashable) else None
        if found is None:
            from glengine.text.typesetter import typesetter_of

            found = self._typesetters[font] = typesetter_of(font, self._find_file, self._load_image)
        return found

    def _locate(self, image: PathLike | Image | RenderTarget) -> tuple[int, int, int, int, int]:
        is_loaded = isinstance(image, Image | RenderTarget)
        renderer: Renderer = self._renderer
        return renderer.atlas.locate(image if is_loaded else self._load_image(image))  # type: ignore[arg-type]
