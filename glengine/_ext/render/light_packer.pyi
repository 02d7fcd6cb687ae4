from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table
from glengine._ext.render.batch import Batch

RAY_COUNT: int
MAX_SHADOWED: int

def pack_lights(
    batch: Batch,
    store: Store,
    environment: Environment,
    tables: tuple[Table, ...],
    layer: int,
    casters: tuple[Table, ...],
    solid: bool,
    tiles: bool,
    lag: float,
    opacity: float,
) -> tuple[bytes, memoryview]: ...
