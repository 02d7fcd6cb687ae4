from glengine._ext.collision.pairs import Touches
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

class Watch:
    checksum: int
    def __new__(cls, kind: int, partings: bool) -> Watch: ...
    def update(
        self,
        store: Store,
        found: Touches,
        struck: Touches,
        firsts: tuple[Table, ...],
        seconds: tuple[Table, ...],
    ) -> int: ...
    def dump(self) -> bytes: ...
    def loaded(self, data: bytes | memoryview) -> Watch: ...
