"""The engine's side of a scene that is on the stack."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakSet

from glengine._core.inert import Inert, inert
from glengine._core.kinds import PLAIN
from glengine._ext.core.profiler import enter
from glengine._ext.ecs.field import Field
from glengine._ext.render.camera import advance_shakes, begin_tick, follow_targets
from glengine.app.assets import Loader
from glengine.app.input.state import InputState
from glengine.app.input.touch import TouchControl
from glengine.assets.color import ColorLike, as_color
from glengine.assets.shader import Shader
from glengine.ecs.codecs import MAIN_LAYER
from glengine.errors import FileError, suggestion
from glengine.graphics import camera as cameras
from glengine.graphics.camera import Camera
from glengine.graphics.canvas import Canvas
from glengine.graphics.fog import FogLayer
from glengine.graphics.lights import LightLayer
from glengine.graphics.particles import ParticleLayer, system_of
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import Layer, is_local
from glengine.maps.tile_layer import TileLayer
from glengine.world.subsystems.layers import Layers
from glengine.world.world import World, run_tick, simulation_of

if TYPE_CHECKING:
    from glengine.ui import Interface
    from glengine.ui.routing import InputRouter

MAX_CAMERAS = 16
SIZED = (list, dict, set, tuple)


class GameScene(Protocol):
    """What the engine uses of a Scene, which knows the App and so cannot be imported here."""

    background: ColorLike
    overlay: bool
    show_physics: bool
    shader: Shader | None
    world: World
    camera: Camera
    cameras: tuple[Camera, ...]
    touch_controls: list[TouchControl]

    @property
    def app(self) -> Any: ...
    @property
    def assets(self) -> Any: ...
    @property
    def input(self) -> Any: ...
    def start(self) -> None: ...
    def update(self, dt: float) -> None: ...
    def draw(self, canvas: Canvas) -> None: ...
    def resize(self, size: tuple[int, int]) -> None: ...
    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def exit(self) -> None: ...


class SceneRunner:
    """It runs the scene's ticks, has its layers, and is its world's `SceneLink`."""

    def __init__(
        self,
        scene: GameScene,
        loader: Loader,
        folders: tuple[Path, ...],
        inputs: InputState,
        *,
        declared: frozenset[str],
        reserved: frozenset[str],
        copy_defaults: Callable[[], None],
        has_draw: Callable[[], bool],
        stand_in: Callable[..., Any],
    ) -> None:
        self.scene, self.loader, self._inputs = scene, loader, inputs
        self.folders, self.declared, self._reserved = folders, declared, reserved
        self.copy_defaults, self.has_draw, self.stand_in = copy_defaults, has_draw, stand_in
        self.layers = {MAIN_LAYER: Layer(MAIN_LAYER)}  # lowest first
        self.first_layer_names: tuple[str, ...] = ()  # these three are as `start` left them
        self._first_layers: WeakSet[Layer] | None = None
        self._first_values: dict[str, object] = {}
        self.sorting: dict[str, bool] = {}  # the names given to `sort_layers`: True if flat
        self.widgets: InputRouter | None = None  # from the first use of the scene's `ui`
        self._ui: Interface | None = None
        self.is_paused = False  # it was told so

    def get_ui(self) -> "Interface":
        if self._ui is None:
            from glengine.ui import Interface
            from glengine.ui.routing import InputRouter

            self.widgets = InputRouter(self.scene, self._inputs)
            self._ui = Interface(self.widgets.tree)
        return self._ui

    def follow(self, real: "SceneRunner", twin_of: Callable[[Layer], Layer]) -> None:
        """Become the runner of a stand-in for that one's scene."""
        self.layers.clear()
        self.layers.update({name: twin_of(each) for name, each in real.layers.items()})
        self.first_layer_names, self.sorting = real.first_layer_names, real.sorting
        self._first_layers = WeakSet(
            self.layers[name] for name, each in real.layers.items() if real.is_first_layer(each)
        )
        self._ui = inert(Inert() if real._ui is None else real._ui)

    def layer(self, name: str) -> Layer:
        if name not in self.layers:
            hint = suggestion(name, self.layers) or ": add it first, with add_layer"
            raise ValueError(f"the scene has no layer called {name!r}{hint}")
        return self.layers[name]

    def remove_layer(self, name: str) -> None:
        layer = self.layer(name)
        if name == MAIN_LAYER:
            raise ValueError(f"the layer {name!r} cannot be removed: set its `visible` to False")
        del self.layers[name]
        if isinstance(layer, TileLayer):
            self.scene.world.remove_tiles(layer)

    def start(self) -> None:
        self.scene.start()
        layers, place = (
            simulation_of(self.scene.world).get(Layers),
            simulation_of(self.scene.world).place,
        )
        own = layers.by_name()
        of_map = () if place is None else place.first_states
        self._first_layers = WeakSet(own.values())
        self.first_layer_names = tuple(
            name for name, each in own.items() if each not in of_map and not is_local(each)
        )
        self._first_values = self._undeclared_values()

    def changed_undeclared(self) -> list[str]:
        """The plain attributes that a save would lose, as far as a glance can tell."""
        first, now = self._first_values, self._undeclared_values()
        return [name for name, value in now.items() if first.get(name, first) != value]

    def _undeclared_values(self) -> dict[str, object]:
        return {
            name: len(value) if type(value) in SIZED else value
            for name, value in self.own_attributes().items()
            if type(value) in PLAIN + SIZED and name not in self.declared and name[0] != "_"
        }

    def check_name(self, field: Field, name: Any) -> None:
        """Of an entity's layer or image, so that the line with the mistake is the one to raise."""
        try:
            if field.name == "layer":
                self.layer(name)
            else:
                self.loader.drawable(name)
        except (FileError, ValueError) as error:
            raise type(error)(f"{field.label}: {error}") from None

    def simulate(self, send_events: Callable[[], None]) -> None:
        """One run of a tick."""
        scene = self.scene
        simulation = simulation_of(scene.world)
        enter("motion")
        simulation.store.record_transforms()
        begin_tick(scene.cameras)
        enter("input")
        send_events()
        run_tick(scene.world, scene.update)
        clock = simulation.clock
        follow_targets(scene.cameras, clock.time_scale / clock.tick_rate)

    def advance_visuals(self) -> None:
        """Move what is only seen. This is done once for a tick, however often that is run."""
        clock = simulation_of(self.scene.world).clock
        for layer in self.layers.values():
            if isinstance(layer, ParticleLayer):
                system_of(layer).advance(clock.time_scale / clock.tick_rate)
        advance_shakes(self.scene.cameras, 1 / clock.tick_rate)  # even if time stands still

    def resize(self, size: tuple[int, int]) -> None:
        cameras.resize_screen(self.scene.cameras, size)
        self.scene.resize(size)

    # What its world's snapshots ask of it.

    def anchors(self) -> dict[str, Any]:
        scene = self.scene
        own = {name: getattr(scene, name) for name in ("app", "camera", "input", "assets")}
        added = {f"camera {n}": camera for n, camera in enumerate(scene.cameras[1:], 2)}
        return {"scene": scene} | own | added

    def is_first_layer(self, layer: Layer) -> bool:
        return self._first_layers is None or layer in self._first_layers

    def layer_class(self, name: str) -> type[Layer]:
        classes = Layer, TileLayer, ImageLayer, FogLayer, LightLayer, ParticleLayer
        return {cls.__name__: cls for cls in classes}[name]

    def own_attributes(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self.scene).items() if name not in self._reserved}

    def save_view(self) -> tuple[Any, ...]:
        scene = self.scene
        states = tuple(map(cameras.save_camera, scene.cameras))
        return states, scene.background, scene.cameras

    def validate_view(self, stored: Any) -> tuple[Any, ...]:
        (states, background), own = stored, self.scene.cameras
        if not 0 < len(states) <= MAX_CAMERAS:
            raise ValueError(f"it has {len(states)} cameras")
        spares = tuple(Camera(self.scene.app.size) for _ in states)
        for spare, state in zip(spares, states, strict=True):
            cameras.restore_camera(spare, state)
        as_color(background, "background")
        return states, background, own[: len(states)] + spares[len(own) :]

    def restore_view(self, view: tuple[Any, ...]) -> None:
        states, self.scene.background, self.scene.cameras = view
        for camera, state in zip(self.scene.cameras, states, strict=True):
            if not camera.local:
                cameras.restore_camera(camera, state)
