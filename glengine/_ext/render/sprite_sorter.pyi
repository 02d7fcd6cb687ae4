from collections.abc import Callable

from glengine._ext.ecs.store import Store
from glengine._ext.render.batch import Batch, Regions

class SpriteSorter:
    def release_unused(self) -> None: ...
    def pack(
        self,
        batch: Batch,
        store: Store,
        layer: int,
        regions: Regions,
        locate: Callable[[int], tuple[float, ...]],
        lag: float,
        opacity: float,
    ) -> None: ...
