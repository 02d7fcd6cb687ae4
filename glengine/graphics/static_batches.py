"""Keeps the quads of a crowd that stands still on the GPU, so that a frame only draws them."""

from collections.abc import Callable
from typing import NamedTuple

from glengine._core.profiling import phase
from glengine._ext.rect import Rect
from glengine._ext.render.batch import Batch
from glengine.graphics.quads import Pipeline, QuadDrawer

MARGIN = 1.5  # times the view's size is kept, so that the camera can move
WASTE = 4  # times the view's width, beyond which what is kept is mostly out of sight


class Call(NamedTuple):
    pipeline: Pipeline
    quads: int
    page: int
    model: bytes | None


class Still(NamedTuple):
    origin: tuple[int, int]
    area: Rect  # of the world
    calls: list[Call]

    def suits(self, view: Rect) -> bool:
        area = self.area
        across = area.x <= view.x and view.right <= area.right and area.width <= WASTE * view.width
        return across and area.y <= view.y and view.bottom <= area.bottom


class Stills:
    def __init__(self, drawer: QuadDrawer) -> None:
        self._drawer = drawer
        self._shown: dict[object, list[Still]] = {}  # in this frame
        self._spare: dict[object, list[Still]] = {}  # in the last one, and not yet in this

    def sweep(self) -> None:
        """Between frames: release what the last one did not draw."""
        for stills in self._spare.values():
            for call in (call for still in stills for call in still.calls):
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
        still = next((each for each in shown + spare if each.suits(view)), None)
        if still is None:
            still = Still(origin, Rect.from_center(view.center, view.size * MARGIN), [])
            shown.append(still)
            self._fill(still, pack)
        elif still in spare:
            spare.remove(still)
            shown.append(still)
        if still.calls:
            batch.flush()
            self._render(still, origin)

    def _fill(self, still: Still, pack: Callable[[Batch], None]) -> None:
        def keep(
            quads: memoryview, count: int, page: int, has_shapes: bool, model: bytes | None
        ) -> None:
            pipeline = self._drawer.prepare(len(quads), has_shapes, model is not None)
            pipeline.buffer.write(quads)
            still.calls.append(Call(pipeline, count, page, model))

        batch, (x, y), area = Batch(keep), still.origin, still.area
        batch.set_view(x, y, area.x - x, area.y - y, area.right - x, area.bottom - y)
        pack(batch)
        batch.flush()

    @phase("upload")
    def _render(self, still: Still, origin: tuple[int, int]) -> None:
        shift = still.origin[0] - origin[0], still.origin[1] - origin[1]
        for call in still.calls:
            self._drawer.render(*call, shift)
