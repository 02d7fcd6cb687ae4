from glengine._ext.collision.overlaps import Overlaps
from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs.store import Store
from glengine.maps.tile_layer import TileLayer
from glengine.world.subsystems.contacts import Handler

class HandlerRunner:
    def __new__(cls, store: Store, overlaps: Overlaps) -> HandlerRunner: ...
    def run(
        self, handlers: tuple[Handler, ...], solved: PairList, layers: tuple[TileLayer, ...]
    ) -> None: ...
