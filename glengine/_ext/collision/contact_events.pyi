from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table

class ContactTracker:
    checksum: int
    def __new__(cls, kind: int, reports_ends: bool) -> ContactTracker: ...
    def update(
        self,
        store: Store,
        found: PairList,
        solver_hits: PairList,
        firsts: tuple[Table, ...],
        seconds: tuple[Table, ...],
    ) -> int: ...
    def dump(self) -> bytes: ...
    def loaded(self, data: bytes | memoryview) -> ContactTracker: ...
