from glengine._ext.collision.pairs import Touches
from glengine._ext.ecs.environment import Arena
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

FIELDS: dict[str, str]

class Characters:
    def __new__(cls, store: Store, arena: Arena) -> Characters: ...
    def move(self, tables: tuple[Table, ...], touches: Touches | None) -> None: ...
