from collections.abc import Callable, Iterable
from typing import Any

from glengine._ext.ecs.store import Store
from glengine._ext.render.batch import Regions
from glengine._ext.render.camera import Pose
from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.render.sprite_sorter import SpriteSorter

class NativeRenderer(NativeCompositor):
    @property
    def sorter(self) -> SpriteSorter | None: ...
    def regions_of(self, owner: object) -> Regions: ...
    def forget_regions(self) -> None: ...
    def draw_layers(
        self,
        layers: Iterable[Any],
        camera: Pose,
        world: Any,
        store: Store,
        lag: float,
        load: Callable[[Any], Any],
    ) -> None: ...
    def draw_layer(
        self,
        layer: Any,
        pose: Pose,
        world: Any,
        store: Store,
        lag: float,
        load: Callable[[Any], Any],
    ) -> None: ...
