"""Draws a world, or each of its copies, into an array. It needs no app."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._core.callers import search_path
from glengine._core.validation import whole_size
from glengine._ext.ecs.field import check_columns
from glengine._ext.rect import as_rect
from glengine._ext.render.camera import Pose, pose_of
from glengine._ext.render.pixels import flip_to_rgb
from glengine.app.assets import Cache, Loader
from glengine.app.scene_runner import SceneRunner
from glengine.assets.color import ColorLike, as_color
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.ecs.codecs import MAIN_LAYER
from glengine.geometry.types import RectLike
from glengine.graphics.camera import Camera, viewport_size
from glengine.graphics.lights import LightLayer
from glengine.maps.layers import Layer
from glengine.world.copies import Copies, chosen_of
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer

Shot = tuple[int, Pose, tuple[float, float]]  # a copy's number or 0, and a view with its size
STRIP_PIXELS = 1 << 19  # that are drawn and read back at once
MAX_BYTES = 4 << 30  # of one call's pictures
VIEW_SIDES = 1e-3, 1e9


class Painter:
    """Draws worlds into arrays of RGB bytes, `size` pixels each, with no app and no window.

    A `view` is a rectangle of the world, which is stretched to fill the picture, or a camera.
    Without one it shows what a scene's camera does, or else the world's bounds, or else `size`
    pixels from the origin. `layers`, lowest first, replace a scene's layers or a world's own.
    """

    def __init__(
        self,
        size: tuple[int, int],
        *,
        view: RectLike | Camera | None = None,
        background: ColorLike = (0, 0, 0),
        layers: Iterable[Layer] | None = None,
        pixel_art: bool = False,
    ) -> None:
        self._size = whole_size(size, "size", MAX_DRAWN_SIDE)
        self._view = view if view is None or isinstance(view, Camera) else as_rect(view, "view")
        self._background = as_color(background, "background")
        self._layers = None if layers is None else tuple(layers)
        for layer in self._layers or ():
            if not isinstance(layer, Layer):
                raise TypeError(f"layers must be ge.Layer objects, not {layer!r:.60}")
        self._pixel_art = bool(pixel_art)
        self._loader = Loader(Cache(background=False), tuple(search_path()))

    @property
    def size(self) -> tuple[int, int]:
        """A picture's (width, height)."""
        return self._size

    def draw(self, world: World, *, view: RectLike | Camera | None = None) -> NDArray[np.uint8]:
        """The world as it is now, as a (height, width, 3) array, with all its copies."""
        if not isinstance(world, World):
            raise TypeError(f"expected a ge.World, not {world!r:.60}")
        picture: NDArray[np.uint8] = self._draw(world, [(0, *self._framing(world, view))])[0]
        return picture

    def draw_copies(
        self,
        copies: Copies,
        which: ArrayLike | None = None,
        *,
        views: Sequence[RectLike | Camera] | NDArray[Any] | None = None,
    ) -> NDArray[np.uint8]:
        """A picture of each copy with the shared entities, as an (n, height, width, 3) array.

        `which` is as for `Copies.reset`. `views` has one for each picture.
        """
        if not isinstance(copies, Copies):
            raise TypeError(f"expected what world.replicate returned, not {copies!r:.60}")
        world, chosen = chosen_of(copies, which)
        if len(chosen) * self._size[0] * self._size[1] * 3 > MAX_BYTES:
            raise ValueError(
                f"{len(chosen):,} pictures of {self._size} are over {MAX_BYTES >> 30} GB: "
                "draw some of them at a time, with `which`"
            )
        if views is None:
            framings = [self._framing(world, None)] * len(chosen)
        elif len(views) != len(chosen):
            raise ValueError(f"{len(chosen):,} pictures need as many views, not {len(views):,}")
        else:
            listed = views.tolist() if isinstance(views, np.ndarray) else views
            framings = [self._framing(world, view) for view in listed]
        both = zip(chosen.tolist(), framings, strict=True)
        return self._draw(world, [(copy + 1, *framing) for copy, framing in both])

    def _framing(self, world: World, view: Any) -> tuple[Pose, tuple[float, float]]:
        if view is None and (view := self._view) is None:
            link = simulation_of(world).link
            view = (world.bounds or (0, 0, *self._size)) if link is None else link.scene.camera
        if isinstance(view, Camera):
            return pose_of(view, 0), viewport_size(view)
        area = as_rect(view, "view")
        if not VIEW_SIDES[0] <= min(area.size) <= max(area.size) <= VIEW_SIDES[1]:
            raise ValueError(f"a view must have a width and a height, not be {view!r}")
        return Pose(area.center), (area.width, area.height)

    def _layers_of(self, world: World) -> Sequence[Layer]:
        simulation = simulation_of(world)
        if self._layers is not None:
            return self._layers
        if simulation.link is not None:
            return list(simulation.link.layers.values())
        tiles = simulation.environment.tile_layers
        used = {name for name in simulation.store.names if isinstance(name, str)}
        names = sorted(used - {each.name for each in tiles}, key=lambda n: (n != MAIN_LAYER, n))
        return [*tiles, *map(Layer, names)]

    def _draw(self, world: World, shots: list[Shot]) -> NDArray[np.uint8]:
        """The pictures go one below the other in a strip, which is read back in one piece."""
        from glengine.graphics.shared_context import shared_context

        (width, height), layers = self._size, self._layers_of(world)
        if shots and shots[0][0] and any(isinstance(x, LightLayer) and x.visible for x in layers):
            raise ValueError("a LightLayer cannot be drawn copy by copy: leave it out of `layers`")
        pictures = np.empty((len(shots), height, width, 3), np.uint8)
        rows = max(min(STRIP_PIXELS // width, MAX_DRAWN_SIDE) // height, 1)
        pixels = np.empty((min(rows, len(shots)), height, width, 4), np.uint8)
        store = simulation_of(world).store
        held = store.hold()
        try:
            check_columns(store)
            with shared_context() as shared:
                renderer = shared.renderer(pixel_art=self._pixel_art)
                for first in range(0, len(shots), rows):
                    own = shots[first : first + rows]
                    strip = shared.target((width, height * len(own)))
                    self._paint(renderer, strip, world, layers, own)
                    strip.framebuffer.read_into(pixels[: len(own)], components=4)
                    flip_to_rgb(pixels[: len(own)], pictures[first : first + rows], width)
        finally:
            store.release(held)
        return pictures

    def _paint(
        self,
        renderer: Renderer,
        strip: Target,
        world: World,
        layers: Sequence[Layer],
        shots: list[Shot],
    ) -> None:
        from glengine.graphics.compositor import Target
        from glengine.graphics.sorted_layers import draw_layers_sorted

        simulation, (width, height) = simulation_of(world), self._size
        runner = simulation.link if isinstance(simulation.link, SceneRunner) else None
        load = (self._loader if runner is None else runner.loader).drawable
        is_mixed = renderer.reads_back(layers)
        renderer.begin(strip, self._background)
        for row, (copy, pose, size) in enumerate(shots):
            area = 0, (len(shots) - 1 - row) * height, width, height
            target = Target(strip.framebuffer, self._size, area, size)
            if is_mixed:
                renderer.begin(target, self._background, layers)
            else:
                renderer.targets = [target]
                renderer.rebind(target)
            renderer.sorter.copy = copy
            if runner is not None and runner.sorting:
                draw_layers_sorted(renderer, layers, runner.sorting, pose, world, 0, load)
            else:
                renderer.draw_layers(layers, pose, world, simulation.store, 0, load)
            renderer.end()
