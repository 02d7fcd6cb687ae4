from glengine._ext.collision.pairs import Touches
from glengine._ext.ecs.environment import Arena
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

class Overlaps:
    found: Touches
    def __new__(cls, store: Store, arena: Arena) -> Overlaps: ...
    def entities(
        self, firsts: tuple[Table, ...], seconds: tuple[Table, ...], sweep: bool
    ) -> None: ...
    def scenery(self, tables: tuple[Table, ...], tiles: bool, sweep: bool) -> None: ...
