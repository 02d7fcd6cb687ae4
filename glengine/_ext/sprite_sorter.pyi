from collections.abc import Callable

from glengine._ext.batch import Batch, Regions
from glengine._ext.store import Store

class Sorter:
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
