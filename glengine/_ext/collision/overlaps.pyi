from glengine._ext.collision.pairs import PairList
from glengine._ext.collision.spatial_index import SpatialIndex
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.table import Table

class Overlaps:
    found: PairList
    def __new__(cls, index: SpatialIndex, environment: Environment) -> Overlaps: ...
    def entities(
        self, firsts: tuple[Table, ...], seconds: tuple[Table, ...], sweep: bool
    ) -> None: ...
    def tiles_or_walls(self, tables: tuple[Table, ...], tiles: bool, sweep: bool) -> None: ...
