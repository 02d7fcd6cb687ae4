"""One screen of a game."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from glengine._core import file_tracking
from glengine._core.annotations import annotations_of
from glengine._core.callers import defining_folder
from glengine._core.files import PathLike
from glengine._core.inert import inert
from glengine._core.slips import warn_once
from glengine.app.assets import Assets, Cache, Loader
from glengine.app.input.input import Input
from glengine.app.input.state import InputState
from glengine.app.input.touch import TouchControl
from glengine.app.scene_runner import MAX_CAMERAS, SceneRunner
from glengine.assets.color import ColorLike
from glengine.assets.shader import Shader
from glengine.ecs.codecs import MAIN_LAYER
from glengine.ecs.defaults import copy_of, mutable_defaults
from glengine.ecs.entity import Entity
from glengine.events.bus import Bus, dispatcher_of
from glengine.geometry.types import RectLike
from glengine.graphics.camera import Camera, clone_camera
from glengine.graphics.canvas import Canvas
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import Layer, is_local
from glengine.maps.map import Map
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
    Each scene gets its own copy of a default that is mutable, such as a list.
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

    _scene_runner: SceneRunner
    _made_with: tuple[tuple[Any, ...], dict[str, Any]]
    _folders: ClassVar[tuple[Path, ...]] = ()
    _declared_fields: ClassVar[frozenset[str]] = frozenset()
    _mutable_defaults: ClassVar[dict[str, Any]] = {}

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        scene = super().__new__(cls)
        if (arguments or options) and cls.__init__ is object.__init__:
            raise TypeError(f"{cls.__name__}() takes no arguments")
        if file_tracking.log is not None:  # so that it can be made again from changed code
            scene._made_with = arguments, options
        _copy_defaults(scene)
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
        public = {name for name in dir(cls) if not name.startswith("_")}
        cls._mutable_defaults = mutable_defaults(cls, public | cls._declared_fields)

    @property
    def audio(self) -> "Mixer":
        """The app's mixer. What it plays goes on when the scene changes."""
        return self.app.audio

    @property
    def ui(self) -> "Interface":
        """Its widgets, which are drawn over `draw` and get input first."""
        return self._scene_runner.get_ui()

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
        runner = self._scene_runner
        if layer.name in runner.layers:
            raise ValueError(f"the scene already has a layer called {layer.name!r}")
        if below is not None and above is not None:
            raise ValueError("give `below` or `above`, not both")
        order = list(runner.layers.values())
        if above is not None:
            place = order.index(runner.layer(above)) + 1
        elif below is not None or isinstance(layer, TileLayer | ImageLayer):
            place = order.index(runner.layer(MAIN_LAYER if below is None else below))
        else:
            place = len(order)
        order.insert(place, layer)
        runner.layers.clear()
        runner.layers.update({each.name: each for each in order})
        if isinstance(layer, TileLayer) and not is_local(layer):
            self.world.add_tiles(layer)
        return layer

    def remove_layer(self, name: str) -> None:
        """Remove a layer other than "main". Entities on it stay in the world, unseen."""
        self._scene_runner.remove_layer(name)

    def sort_layers(self, *names: str, flat: str | Iterable[str] = ()) -> None:
        """Draw these layers as one, with the tiles and entities that are lower down in front.

        The tiles of a `flat` layer lie on the ground, apart from those that are part of something
        on a sorted one. A name that the scene lacks is skipped, so this holds from map to map.
        Each call replaces the last.
        """
        flat = (flat,) if isinstance(flat, str) else tuple(flat)
        for name in (*names, *flat):
            if not isinstance(name, str):
                raise TypeError(f"sort_layers takes the names of layers, not {name!r:.60}")
        self._scene_runner.sorting = dict.fromkeys(names, False) | dict.fromkeys(flat, True)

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
        from glengine.app.map_changes import load_map

        runner = self._scene_runner
        tile_map = path if isinstance(path, Map) else runner.loader.map(path, level)
        load_map(runner, tile_map, classes)
        return tile_map

    def enter_map(
        self, path: PathLike, *classes: type[Entity], keep: Any = (), level: str | None = None
    ) -> Map:
        """As `load_map`, but each map is as you left it when you come back.

        The entities, classes and groups in `keep` come along, with their children. All other
        entities stay behind with the map that you leave.
        """
        from glengine.app.map_changes import enter_map

        runner = self._scene_runner
        tile_map = runner.loader.map(path, level)
        enter_map(runner, tile_map, classes, keep)
        return tile_map

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name in Scene.__annotations__ or (
                name in ("audio", "ui") and "app" not in vars(self)
            ):
                missing = "layers" if name == "_scene_runner" else name.strip("_")
                raise AttributeError(f"a scene has no {missing} before start() is called")
            return object.__getattribute__(self, name)


def as_scene(scene: Scene | type[Scene]) -> Scene:
    if isinstance(scene, type) and issubclass(scene, Scene):
        return scene()
    if not isinstance(scene, Scene):
        raise TypeError(f"expected a subclass of ge.Scene or an instance of one, not {scene!r}")
    return scene


def attach(scene: Scene, app: "App", world: World, cache: Cache, inputs: InputState) -> SceneRunner:
    """Give a scene all that it has from `start` on."""
    if "_scene_runner" in vars(scene) and len(scene.world.all(Entity)):
        warn_once(
            ("used scene", type(scene).__qualname__),
            f"this {type(scene).__name__} has been on the stack before, and starts again with "
            "a new world. To come back to a scene as it was, `push` the other over it, or use "
            "`enter_map`",
        )
    runner = _connect(scene, app, world, Loader(cache, scene._folders), inputs)
    simulation_of(world).get(Contacts).add_handlers(scene)
    return runner


def _connect(
    scene: Scene, app: "App", world: World, loader: Loader, inputs: InputState
) -> SceneRunner:
    runner = scene._scene_runner = SceneRunner(
        scene,
        loader,
        scene._folders,
        inputs,
        declared=scene._declared_fields,
        reserved=frozenset(Scene.__annotations__),
        copy_defaults=partial(_copy_defaults, scene),
        has_draw=lambda: type(scene).draw is not Scene.draw,
        stand_in=partial(_stand_in, scene, inputs),
    )
    scene.app, scene.world, scene.input, scene.events = app, world, app.input, app.events
    scene.assets, scene.layers = Assets(runner.loader), MappingProxyType(runner.layers)
    scene.camera, scene.touch_controls = Camera(app.size), []
    scene.cameras = (scene.camera,)
    simulation = simulation_of(world)
    simulation.link, simulation.events = runner, app.events
    simulation.store.check_name = runner.check_name
    return runner


def _stand_in(
    real: Scene,
    inputs: InputState,
    world: World,
    twin_of_layer: Callable[[Layer], Layer],
    twin_of: Callable[[Entity], Entity],
) -> Scene:
    """A scene for a fork, with an app that does nothing. Its own attributes are yet to be set."""
    scene, app = object.__new__(type(real)), inert(real.app)
    vars(app).update(scene=scene, events=world.events, input=inert(real.input))
    runner = _connect(scene, app, world, real._scene_runner.loader, inputs)
    runner.follow(real._scene_runner, twin_of_layer)
    scene.cameras = tuple(clone_camera(each, twin_of) for each in real.cameras)
    scene.camera, scene.touch_controls = scene.cameras[0], list(map(inert, real.touch_controls))
    scene.background, scene.overlay, scene.shader = real.background, real.overlay, copy(real.shader)
    dispatcher_of(world.events).enter_scene(scene, world)
    return scene


def remake(scene: Any, cls: type[Scene]) -> Scene:
    """One of another class, from the arguments that it was made with while files were tracked."""
    arguments, options = scene._made_with
    return cls(*arguments, **options)


def _copy_defaults(scene: Scene) -> None:
    for name, default in scene._mutable_defaults.items():
        if name not in vars(scene) and getattr(type(scene), name, None) is default:
            vars(scene)[name] = copy_of(default)
