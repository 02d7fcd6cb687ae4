from collections.abc import Callable

from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table
from glengine._ext.render.batch import Batch, Regions

def has_draw_orders(store: Store, layer: int) -> bool: ...
def pack_table(
    batch: Batch,
    store: Store,
    layer: int,
    regions: Regions,
    locate: Callable[[int], tuple[float, ...]],
    lag: float,
    opacity: float,
    table: Table,
) -> None: ...
def pack_sprites(
    batch: Batch,
    store: Store,
    layer: int,
    regions: Regions,
    locate: Callable[[int], tuple[float, ...]],
    lag: float,
    opacity: float,
    draw_static: Callable[[Table, int], None],
) -> None: ...
