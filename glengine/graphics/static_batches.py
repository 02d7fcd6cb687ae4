"""Keeps the quads of a large, unchanging table on the GPU, so that a frame only draws them."""

from collections.abc import Callable
from typing import NamedTuple

from glengine._core.profiling import phase
from glengine._ext.rect import Rect
from glengine._ext.render.batch import Batch
from glengine.graphics.quads import Pipeline, QuadDrawer

MARGIN = 1.5  # times the view's size is kept, so that the camera can move
MAX_WIDTH = 4  # times the view's width, beyond which what is kept is mostly out of sight


class DrawCall(NamedTuple):
    pipeline: Pipeline
    quads: int
    page: int
    model: bytes | None


class StaticBatch(NamedTuple):
    origin: tuple[int, int]
    area: Rect  # of the world
    calls: list[DrawCall]

    def covers(self, view: Rect) -> bool:
        area = self.area
        across = (
            area.x <= view.x and view.right <= area.right and area.width <= MAX_WIDTH * view.width
        )
        return across and area.y <= view.y and view.bottom <= area.bottom


class StaticBatches:
    def __init__(self, drawer: QuadDrawer) -> None:
        self._drawer = drawer
        self._shown: dict[object, list[StaticBatch]] = {}  # in this frame
        self._spare: dict[object, list[StaticBatch]] = {}  # in the last one, and not yet in this

    def release_unused(self) -> None:
        """Between frames: release what the last one did not draw."""
        if not (self._shown or self._spare):
            return
        for statics in self._spare.values():
            for call in (call for static in statics for call in static.calls):
                call.pipeline.vertices.release()
                call.pipeline.buffer.release()
        self._shown, self._spare = {}, self._shown

    def draw(
        self,
        key: object,
        pack: Callable[[Batch], None],
        batch: Batch,
        origin: tuple[int, int],
        view: Rect,
    ) -> None:
        """In place of `pack(batch)`. `key` must change whenever what that packs does."""
        shown, spare = self._shown.setdefault(key, []), self._spare.get(key, [])
        static = next((each for each in shown + spare if each.covers(view)), None)
        if static is None:
            static = StaticBatch(origin, Rect.from_center(view.center, view.size * MARGIN), [])
            shown.append(static)
            self._fill(static, pack)
        elif static in spare:
            spare.remove(static)
            shown.append(static)
        if static.calls:
            batch.flush()
            self._render(static, origin)

    def _fill(self, static: StaticBatch, pack: Callable[[Batch], None]) -> None:
        def keep(
            quads: memoryview,
            count: int,
            page: int,
            has_shapes: bool,
            has_effects: bool,
            model: bytes | None,
            shading: None,
        ) -> None:
            pipeline = self._drawer.prepare(len(quads), has_shapes, has_effects, model is not None)
            pipeline.buffer.write(quads)
            static.calls.append(DrawCall(pipeline, count, page, model))

        batch, (x, y), area = Batch(keep), static.origin, static.area
        batch.set_view(x, y, area.x - x, area.y - y, area.right - x, area.bottom - y)
        pack(batch)
        batch.flush()

    @phase("upload")
    def _render(self, static: StaticBatch, origin: tuple[int, int]) -> None:
        shift = static.origin[0] - origin[0], static.origin[1] - origin[1]
        for call in static.calls:
            self._drawer.render(*call, shift)
