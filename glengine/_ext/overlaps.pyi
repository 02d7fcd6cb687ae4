from glengine._ext.arena import Arena
from glengine._ext.store import Store
from glengine._ext.table import Table
from glengine._ext.touches import Touches

class Overlaps:
    found: Touches
    def __new__(cls, store: Store, arena: Arena) -> Overlaps: ...
    def entities(
        self, firsts: tuple[Table, ...], seconds: tuple[Table, ...], sweep: bool
    ) -> None: ...
    def scenery(self, tables: tuple[Table, ...], tiles: bool, sweep: bool) -> None: ...
