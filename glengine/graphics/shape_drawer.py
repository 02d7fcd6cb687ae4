"""Draws the canvas's shapes that are not quads: outlines as spans of pixels, and triangles."""

import math
from typing import Any

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._ext.render.rasteriser import SPAN_SIZE, Rasteriser
from glengine._ext.render.stroker import JOINS, add_stroke
from glengine._ext.render.trail import draw_trail
from glengine._ext.vec2 import Vec2
from glengine.assets.color import ColorLike, pack_color
from glengine.errors import suggestion
from glengine.graphics.compositor import Compositor
from glengine.graphics.gradient import Gradient
from glengine.graphics.mesh import checked_points
from glengine.graphics.offscreen_targets import Surface
from glengine.graphics.quads import load_shader

MAX_POINTS = 20_000
MAX_PENDING = 1 << 22  # bytes
VERTEX_SIZE = 32
SPANS = -1  # in place of an atlas page
ZERO = Vec2()
SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)], float)

Paint = ColorLike | Gradient


class ShapeDrawer:
    """Collects shapes that come in a row. The quad batch has them drawn in their turn."""

    def __init__(self, gl: moderngl.Context, compositor: Compositor) -> None:
        self._gl, self._compositor, self._rasteriser = gl, compositor, Rasteriser()
        self._buffer = gl.buffer(reserve=SPAN_SIZE, dynamic=True)
        self._spans = self._prepare(
            "span", "4f 2f 4f 2f 4f1 4f1/i", "run cover ramp rise first last"
        )
        self._mesh = self._prepare("mesh", "2f 2f 4f", "place texel shade")
        self._pending, self._page = bytearray(), SPANS

    def polygon(self, points: ArrayLike, paint: Paint) -> None:
        corners = checked_points(points, "points", MAX_POINTS)
        self._begin().polygon(corners)
        self._fill(paint, corners)

    def polyline(
        self, points: ArrayLike, paint: Paint, width: float, closed: bool, join: str
    ) -> None:
        if join not in JOINS:
            raise ValueError(f"{join!r} is not a kind of join{suggestion(join, JOINS)}")
        corners = checked_points(points, "points", MAX_POINTS)
        add_stroke(self._begin(), corners, width / 2, bool(closed), JOINS.index(join))
        self._fill(paint, corners, width / 2)

    def sector(
        self, center: Vec2, radius: float, width: float, start: float, end: float, paint: Paint
    ) -> None:
        outline, sweep = self._begin(), math.radians(min(max(end - start, -360), 360))
        start = math.radians(start % 360)
        outline.arc(center.x, center.y, radius, start, sweep)
        outline.arc(center.x, center.y, max(radius - width, 0), start + sweep, -sweep)
        self._fill(paint, [(center.x, center.y)], radius)

    def box(
        self, x: float, y: float, width: float, height: float, angle: float, radius: float,
        edge: float, paint: Gradient,
    ) -> None:  # fmt: skip
        """A rounded box about its centre. The gradient turns with it."""
        outline, half, center = self._begin(), Vec2(width, height) / 2, Vec2(x, y)
        radius = min(radius, *half)
        for inset, way in ((0, 1), (edge, -1))[: 1 + (0 < edge < min(half))]:
            corner = max(radius - inset, 0)
            for n, (i, j) in list(enumerate(SQUARE.tolist()))[::way]:
                at = Vec2(i * (half.x - inset - corner), j * (half.y - inset - corner))
                start = math.radians(angle % 360 + 90 * (n + (way < 0)))
                at = center + at.rotate(angle)
                outline.arc(at.x, at.y, corner, start, way * math.pi / 2)
            outline.close()
        self._fill(paint, SQUARE * (half.x - radius, half.y - radius), radius, center, angle)

    def trail(
        self, points: ArrayLike, tail_width: float, width: float, tail_color: int, color: int
    ) -> None:
        corners = checked_points(points, "points", MAX_POINTS)
        spans = draw_trail(self._begin(), corners, tail_width / 2, width / 2, tail_color, color)
        self._add(spans, SPANS)

    def triangles(self, vertices: bytes, page: int) -> None:
        self._add(vertices, page)

    def _begin(self) -> Rasteriser:
        self._rasteriser.begin(self._compositor, *self._compositor.target.area[2:])
        return self._rasteriser

    def _fill(
        self, paint: Paint, hull: ArrayLike, margin: float = 0, shift: Vec2 = ZERO,
        angle: float = 0,
    ) -> None:  # fmt: skip
        """A gradient spans `hull` and a `margin` around it, turned by `angle` and then shifted."""
        if not isinstance(paint, Gradient):
            first = last = pack_color(paint)
        else:
            first, last = pack_color(paint.start), pack_color(paint.end)
            if len(points := np.asarray(hull)):
                origin, u, v = (each.rotate(angle) for each in _axes(paint, points, margin))
                self._rasteriser.set_ramp(*(origin + shift), *u, *v)
        self._add(self._rasteriser.fill(first, last), SPANS)

    def _add(self, data: bytes, page: int) -> None:
        if not data:
            return
        batch = self._compositor.batch
        if page != self._page or len(self._pending) > MAX_PENDING:
            batch.flush()
        if batch.defer(self._draw):
            self._pending, self._page = bytearray(), page
        self._pending += data

    def _draw(self) -> None:
        compositor, quads, size = self._compositor, self._compositor.drawer, len(self._pending)
        self._buffer.orphan(size)
        self._buffer.write(self._pending)
        program: Any = (self._spans if self._page == SPANS else self._mesh).program
        program["layer_tint"].value = quads.tint
        if self._page == SPANS:
            program["pixels"].value = compositor.target.area[2:]
            self._spans.render(moderngl.TRIANGLE_STRIP, 4, instances=size // SPAN_SIZE)
        else:
            source = compositor.atlas.pages[self._page - 1] if self._page else None
            # OpenGL cannot draw a picture on itself, so there it is transparent.
            texture = quads.blank if source is None or source is quads.surface else source.texture
            texture.use(0)
            width, height = source.size if isinstance(source, Surface) else texture.size
            program["units"].value = 1 / width, (-1 if isinstance(source, Surface) else 1) / height
            program["plain"].value = source is None
            program["view"].write(quads.view)
            self._mesh.render(moderngl.TRIANGLES, size // VERTEX_SIZE)
        quads.calls += 1

    def _prepare(self, name: str, layout: str, attributes: str) -> moderngl.VertexArray:
        program = self._gl.program(
            vertex_shader=load_shader(self._gl, f"{name}.vert"),
            fragment_shader=load_shader(self._gl, f"{name}.frag"),
        )
        return self._gl.vertex_array(program, [(self._buffer, layout, *attributes.split())])


def _axes(gradient: Gradient, points: NDArray[np.float64], margin: float) -> tuple[Vec2, ...]:
    """An origin and two axes, along which the gradient's end is at a distance of 1."""
    margin += 1e-6
    if gradient.radial:
        low, high = Vec2(*points.min(0)), Vec2(*points.max(0))
        half = (high - low) / 2
        return low + half, Vec2(1 / (half.x + margin), 0), Vec2(0, 1 / (half.y + margin))
    way = Vec2(1, 0).rotate(gradient.angle)
    along = points @ (way.x, way.y)
    first, last = float(along.min()), float(along.max())
    return way * (first - margin), way / (last - first + 2 * margin), ZERO
