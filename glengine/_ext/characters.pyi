from glengine._ext.arena import Arena
from glengine._ext.store import Store
from glengine._ext.table import Table
from glengine._ext.touches import Touches

FIELDS: dict[str, str]

class Characters:
    def __new__(cls, store: Store, arena: Arena) -> Characters: ...
    def move(self, tables: tuple[Table, ...], touches: Touches | None) -> None: ...
