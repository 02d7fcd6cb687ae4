"""One screen of a game."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from glengine._core import file_tracking
from glengine._core.annotations import annotations_of
from glengine._core.callers import defining_folder
from glengine._core.files import PathLike
from glengine._ext.core.profiler import enter
from glengine._ext.ecs.field import Field
from glengine.app.assets import Assets
from glengine.app.input.state import Input
from glengine.app.input.touch import TouchControl
from glengine.app.scene_link import MAX_CAMERAS, Link
from glengine.assets.color import ColorLike
from glengine.assets.shader import Shader
from glengine.ecs.codecs import MAIN_LAYER
from glengine.ecs.entity import Entity
from glengine.errors import FileError, suggestion
from glengine.events.bus import Bus
from glengine.geometry.types import RectLike
from glengine.graphics.camera import Camera
from glengine.graphics.canvas import Canvas
from glengine.graphics.particles import ParticleLayer
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import Layer
from glengine.maps.map import Map
from glengine.maps.objects import ObjectLayer
from glengine.maps.tile_layer import TileLayer
from glengine.world.subsystems.contacts import Contacts
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from glengine.app.app import App
    from glengine.audio import Mixer
    from glengine.ui import Interface


L = TypeVar("L", bound=Layer)


class Scene:
    """One screen of a game, with its own world, camera and layers. Subclass it.

    The attributes from `app` on, and `audio`, exist from `start` on. `background` is the colour
    behind everything. With `overlay`, the scene beneath on the stack shows through.
    `show_physics` draws shapes, contacts and joints over the layers, and a `shader` changes the
    whole picture. All four can change at any time.
    An attribute that a subclass annotates is a declared field, which its world's snapshots hold.
    """

    background: ColorLike = (16, 18, 27)
    overlay: bool = False
    show_physics: bool = False
    shader: Shader | None = None

    app: "App"
    world: World
    camera: Camera
    cameras: tuple[Camera, ...]
    """`camera`, then those that were added. Each draws the layers in its viewport."""
    input: Input
    events: Bus
    assets: Assets
    touch_controls: list[TouchControl]
    """A scene adds a TouchStick or TouchButton here. They are drawn over all else."""
    layers: Mapping[str, Layer]
    """By name, lowest first. Entities are on "main" unless they name another."""

    _layers: dict[str, Layer]
    _map_layers: list[Layer]
    _ui: "Interface | None" = None
    _made_with: tuple[tuple[Any, ...], dict[str, Any]]
    _folders: ClassVar[tuple[Path, ...]] = ()
    _declared_fields: ClassVar[frozenset[str]] = frozenset()

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        scene = super().__new__(cls)
        if (arguments or options) and cls.__init__ is object.__init__:
            raise TypeError(f"{cls.__name__}() takes no arguments")
        if file_tracking.log is not None:  # so that it can be made again from changed code
            scene._made_with = arguments, options
        return scene

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._folders = tuple(dict.fromkeys([defining_folder(cls), *cls._folders]))
        cls._declared_fields = frozenset(
            name
            for base in cls.__mro__
            for name, annotation in annotations_of(base).items()
            if name not in Scene.__annotations__ and "ClassVar" not in str(annotation)
        )

    @property
    def audio(self) -> "Mixer":
        """The app's mixer. What it plays goes on when the scene changes."""
        return self.app.audio

    @property
    def ui(self) -> "Interface":
        """Its widgets, which are drawn over `draw` and get input first."""
        if self._ui is None:
            from glengine.ui import Interface

            self._ui = Interface(self)
        return self._ui

    def start(self) -> None:
        """Called once, when the scene comes onto the stack."""

    def update(self, dt: float) -> None:
        """Called at the start of each tick while this is the top scene, after input events."""

    def draw(self, canvas: Canvas) -> None:
        """Called for each frame, after the layers are drawn. It should not change the world."""

    def resize(self, size: tuple[int, int]) -> None:
        """Called when `app.size` changes, which needs `App(resize="expand")`."""

    def pause(self) -> None:
        """Called when its ticks stop: another scene covers it, or the app is paused."""

    def resume(self) -> None:
        """Called when its ticks start again."""

    def exit(self) -> None:
        """Called once, when it leaves the stack or the app closes."""

    def add_layer(self, layer: L, *, below: str | None = None, above: str | None = None) -> L:
        """Add a layer, and return it. Tiles and pictures go just below "main", others on top."""
        if not isinstance(layer, Layer):
            raise TypeError(f"expected a ge.Layer or ge.TileLayer, not {layer!r}")
        if layer.name in self._layers:
            raise ValueError(f"the scene already has a layer called {layer.name!r}")
        if below is not None and above is not None:
            raise ValueError("give `below` or `above`, not both")
        order = list(self._layers.values())
        if above is not None:
            place = order.index(self._layer(above)) + 1
        elif below is not None or isinstance(layer, TileLayer | ImageLayer):
            place = order.index(self._layer(MAIN_LAYER if below is None else below))
        else:
            place = len(order)
        order.insert(place, layer)
        self._layers.clear()
        self._layers.update({each.name: each for each in order})
        if isinstance(layer, TileLayer):
            self.world.add_tiles(layer)
        elif isinstance(layer, ParticleLayer):
            layer._once = self._unless_repeated
        return layer

    def remove_layer(self, name: str) -> None:
        """Remove a layer other than "main". Entities on it stay in the world, unseen."""
        layer = self._layer(name)
        if name == MAIN_LAYER:
            raise ValueError(f"the layer {name!r} cannot be removed: set its `visible` to False")
        del self._layers[name]
        if isinstance(layer, TileLayer):
            self.world.remove_tiles(layer)

    def add_camera(self, viewport: RectLike) -> Camera:
        """Another view, for a split screen or an inset, in fractions of the screen."""
        if len(self.cameras) == MAX_CAMERAS:
            raise ValueError(f"a scene can have at most {MAX_CAMERAS} cameras")
        camera = Camera(self.app.size)
        camera.viewport = viewport
        self.cameras += (camera,)
        return camera

    def remove_camera(self, camera: Camera) -> None:
        if camera not in self.cameras[1:]:
            raise ValueError(f"{camera!r} is not one that add_camera gave this scene")
        self.cameras = tuple(each for each in self.cameras if each is not camera)

    def load_map(
        self, path: PathLike | Map, *classes: type[Entity], level: str | None = None
    ) -> Map:
        """Show a map below "main" in place of the last one, with its solids and its objects.

        An object whose class has the name of one of `classes` is spawned as that, and its
        properties fill the fields. The path is relative to the file that defines the scene, and
        `level` is as for `Map.load`. A layer whose name the scene already uses gets " (map)" added
        to it. On a FileError the scene stays as it was.
        """
        from glengine.world import map_objects

        tile_map = path if isinstance(path, Map) else self.assets._map(path, level)
        plans = map_objects.plan(self.world._store, tile_map, classes)
        old = [layer for layer in self._map_layers if self._layers.get(layer.name) is layer]
        if peopled := {layer.name for layer in old if isinstance(layer, ObjectLayer)}:
            for entity in self.world.all(Entity):
                if entity.layer in peopled:
                    entity.destroy()
        for layer in old:
            self.remove_layer(layer.name)
        self._map_layers = list(tile_map.layers.values())
        for layer in self._map_layers:
            while layer.name in self._layers:
                layer._name += " (map)"
            self.add_layer(layer, below=MAIN_LAYER)
        if tile_map.background is not None:
            self.background = tile_map.background
        map_objects.place(self.world._store, plans)
        return tile_map

    def _enter(self, app: "App", world: World) -> None:
        self.app, self.world, self.input = app, world, app.input
        self.events, self.assets = app.events, Assets(app._assets, self._folders)
        self.touch_controls, self._ui = [], None
        self.camera = Camera(app.size)
        self.cameras = (self.camera,)
        self._layers = {MAIN_LAYER: Layer(MAIN_LAYER)}
        self.layers = MappingProxyType(self._layers)
        self._map_layers = []
        simulation = simulation_of(world)
        simulation.store.check_name, simulation.events = self._check_name, app.events
        simulation.link = Link(self, frozenset(Scene.__annotations__))
        simulation.get(Contacts).add_handlers(self)

    def _check_name(self, field: Field, name: Any) -> None:
        # So that the mistake is reported by the line that made it, and not in a later frame.
        try:
            if field.name == "layer":
                self._layer(name)
            else:
                self.assets._load(name)
        except (FileError, ValueError) as error:
            raise type(error)(f"{field.label}: {error}") from None

    def _layer(self, name: str) -> Layer:
        if name not in self._layers:
            hint = suggestion(name, self._layers) or ": add it first, with add_layer"
            raise ValueError(f"the scene has no layer called {name!r}{hint}")
        return self._layers[name]

    @property
    def _draws(self) -> bool:
        return type(self).draw is not Scene.draw

    def _take_input(self) -> None:
        enter("input")
        self.input._take(self.camera, self.touch_controls, self._ui)

    def _simulate(self, send_events: Callable[[], None]) -> None:
        enter("motion")
        self.world._store.remember()
        for camera in self.cameras:
            camera._remember()
        enter("input")
        send_events()
        self.world._stepper.run(1, self.update)
        for camera in self.cameras:
            camera._keep_up(self.world.time_scale / self.app._tick_rate)

    def _advance_visuals(self) -> None:
        """Move what is only seen. This is done once for a tick, however often that is run."""
        for layer in self._layers.values():
            if isinstance(layer, ParticleLayer):
                layer._advance(self.world.time_scale / self.app._tick_rate)
        for camera in self.cameras:
            camera._advance(1 / self.app._tick_rate)  # it shakes while time stands still

    def _unless_repeated(self, source: object, action: Callable[[], None]) -> None:
        if (echoes := self.app._echoes) is None:
            action()
        else:
            echoes.once(source, action)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name in Scene.__annotations__ or (
                name in ("audio", "ui") and "app" not in vars(self)
            ):
                raise AttributeError(f"a scene has no {name.strip('_')} before start() is called")
            return object.__getattribute__(self, name)
