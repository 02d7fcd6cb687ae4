from collections.abc import Callable, Iterable
from typing import Any

from glengine._ext.ecs.store import Store
from glengine._ext.render.batch import Regions
from glengine._ext.render.camera import Pose
from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.render.sprite_sorter import SpriteSorter
from glengine.assets.color import ColorLike

class NativeRenderer(NativeCompositor):
    def regions_of(self, owner: object) -> Regions: ...
    @property
    def sorter(self) -> SpriteSorter: ...
    def locator(
        self, store: Store, load: Callable[[Any], Any]
    ) -> Callable[[int], tuple[float, ...]]: ...
    def begin(
        self,
        target: Any,
        background: ColorLike,
        layers: Iterable[Any] = (),
        offscreen_count: int = 0,
    ) -> None: ...
    def end(self) -> None: ...
    def reads_back(self, layers: Iterable[Any]) -> bool: ...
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
