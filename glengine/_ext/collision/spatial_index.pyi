from glengine._ext.ecs.store import Store

class TableIndex:
    loaded: int

class SpatialIndex:
    by_class: dict[type, TableIndex]
    def __new__(cls, store: Store) -> SpatialIndex: ...
