from glengine._ext.collision.pairs import PairList
from glengine._ext.collision.spatial_index import SpatialIndex
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.table import Table

FIELDS: dict[str, str]

class Characters:
    def __new__(cls, index: SpatialIndex, environment: Environment) -> Characters: ...
    def move(self, tables: tuple[Table, ...], touches: PairList | None) -> None: ...
