from collections.abc import Callable

from glengine._ext.ecs.store import Store
from glengine._ext.render.batch import Batch, Regions
from glengine._ext.render.draw_list import DrawList

class SpriteSorter:
    copy: int
    def release_unused(self) -> None: ...
    def start(self, batch: Batch) -> DrawList: ...
    def pack(
        self,
        batch: Batch,
        draws: DrawList,
        store: Store,
        layers: tuple[tuple[int, float, float, float, int], ...],
        regions: Regions,
        locate: Callable[[int], tuple[float, ...]],
        lag: float,
        by_depth: bool,
    ) -> None: ...
