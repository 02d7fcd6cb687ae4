from glengine._ext.arena import Arena
from glengine._ext.batch import Batch
from glengine._ext.store import Store
from glengine._ext.table import Table

RAY_COUNT: int
MAX_SHADOWED: int

def pack_lights(
    batch: Batch,
    store: Store,
    arena: Arena,
    tables: tuple[Table, ...],
    layer: int,
    casters: tuple[Table, ...],
    solid: bool,
    tiles: bool,
    lag: float,
    opacity: float,
) -> tuple[bytes, memoryview]: ...
