"""Draws layers of tiles and entities into a framebuffer."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import moderngl

from glengine._ext.batch import Batch, Regions
from glengine._ext.sprite_packer import pack_sprites
from glengine._ext.tile_packer import FLAGS, pack_tiles
from glengine._ext.vec2 import Vec2
from glengine.color import ColorLike, pack_color
from glengine.graphics.atlas import Atlas
from glengine.graphics.particle_drawer import ParticleDrawer
from glengine.graphics.particles import ParticleLayer
from glengine.graphics.quads import OVER, QuadDrawer
from glengine.image import Image
from glengine.maps.image_layer import ImageLayer
from glengine.maps.lattice import Lattice
from glengine.maps.layers import Layer, TileLayer
from glengine.maps.tileset import Tileset
from glengine.world.codecs import ImageFile
from glengine.world.world import World

if TYPE_CHECKING:
    from glengine.graphics.compositor import Compositor

Area = tuple[int, int, int, int]  # x, y, width, height in a framebuffer, with y up
Located = tuple[float, ...]  # a region, and for a tile how far to shift it and its size
PLAIN = (1.0, 1.0, 1.0, 1.0)
MAX_REPEATS = 256  # of an image layer, along each side of the view

# An image of odd size has its texels' edges on the centres of screen pixels, where rounding
# picks either texel. A shift too small to see settles it.
PIXEL_ART_NUDGE = 1 / 64


class Target(NamedTuple):
    """Where a frame goes: `size` units of the game fill `area` of the framebuffer."""

    framebuffer: moderngl.Framebuffer
    whole: tuple[int, int]  # the framebuffer's size, which moderngl does not track for a window
    area: Area
    size: tuple[int, int]


class Renderer:
    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        self.atlas = Atlas(gl, smooth=not pixel_art)
        self.drawer = QuadDrawer(gl, self.atlas)
        self.batch = Batch(self.drawer.draw)
        self._particles = ParticleDrawer(gl, self.atlas, self.drawer)
        self._origin = (0, 0)
        self._nudge = PIXEL_ART_NUDGE if pixel_art else 0.0
        self._regions: WeakKeyDictionary[World | Tileset, Regions] = WeakKeyDictionary()
        self._view: tuple[float, float, float] | None = None
        self._bound: Target | None = None  # what GL is set up for
        self._gl = gl
        self._compositor: Compositor | None = None
        self._final: Target | None = None  # where a frame that is being composited goes
        gl.enable_only(moderngl.BLEND)
        gl.blend_func = OVER

    def begin(self, target: Target, background: ColorLike, layers: Iterable[Layer] = ()) -> None:
        """Start a frame of those layers. Whatever lies outside the target's area is black."""
        self.batch.discard()  # a frame that raised may have left some
        self._particles.sweep()
        if self.atlas.sweep():
            self._regions.clear()
        self.drawer.wash, self._final = PLAIN, None
        if any(_is_composited(layer) and layer.visible for layer in layers):
            self._final = target
            self._stage(self._compositor_for(target.area[2:]).scene)
        else:
            self._enter(target)
        color = _premultiplied(pack_color(background, "background"))
        self.target.framebuffer.clear(color=color, viewport=self.target.area)

    def end(self) -> None:
        self.batch.flush()
        if self._final is not None and self._compositor is not None:
            self._enter(self._final)
            self._compositor.present()

    def look(self, x: float, y: float, zoom: float) -> None:
        """Put the point (x, y) of what is drawn next in the middle of the target."""
        if self._view == (x, y, zoom):
            return
        self.batch.flush()
        self._view = (x, y, zoom)
        pixels, (width, height) = self.target.area[2], self.target.size
        self.drawer.pixel = pixel = width / (pixels * zoom)
        origin_x, origin_y = self._origin = math.floor(x), math.floor(y)
        x, y = x - origin_x + self._nudge * pixel, y - origin_y + self._nudge * pixel
        half_x, half_y = width / (2 * zoom), height / (2 * zoom)
        self.drawer.view = (1 / half_x, -1 / half_y, -x / half_x, y / half_y)
        half_x, half_y = half_x + pixel, half_y + pixel
        self.batch.set_view(origin_x, origin_y, x - half_x, y - half_y, x + half_x, y + half_y)

    def aim(self, layer: Layer, position: Vec2, zoom: float) -> None:
        """Open a layer as a camera sees it."""
        focus = Vec2(*self.target.size) / 2 if layer._focus is None else layer._focus
        (x, y), parallax = position - focus, layer.parallax
        middle = focus + Vec2(x * parallax.x, y * parallax.y) - layer.position
        self.open_layer(layer, middle, zoom if parallax or layer._focus is not None else 1.0)

    def open_layer(self, layer: Layer, middle: Vec2, zoom: float) -> None:
        """Look at a point of a layer, and clip, tint and blend as it asks until `finish_layer`."""
        (width, height), (x, y) = self.target.size, middle
        if self._blends(layer) and self._compositor is not None:
            self._stage(self._compositor.sheet)
            self._compositor.sheet.clear()
        if layer.tint != (255, 255, 255, 255):
            self.batch.flush()
            red, green, blue, alpha = (part / 255 for part in layer.tint)
            self.drawer.wash = (red, green, blue, alpha)
        self.look(x, y, zoom)
        if layer.size is not None:
            self.batch.flush()
            framebuffer, area = self.target.framebuffer, self.target.area
            left, right = (_edge(at * zoom / width, area[2]) for at in (-x, layer.size.x - x))
            top, bottom = (_edge(-at * zoom / height, area[3]) for at in (-y, layer.size.y - y))
            self._bound = None
            framebuffer.scissor = (area[0] + left, area[1] + bottom, right - left, top - bottom)

    def finish_layer(self, layer: Layer) -> None:
        if layer.size is not None:
            self.batch.flush()
            self.target.framebuffer.scissor = self.target.area
        if self.drawer.wash is not PLAIN:
            self.batch.flush()
            self.drawer.wash = PLAIN
        if self._blends(layer) and self._compositor is not None:
            self.batch.flush()
            self._compositor.blend(layer.blend)
            self._stage(self._compositor.scene)

    def draw_layer(self, layer: Layer, time: float, lag: float) -> None:
        """Its own tiles, picture or particles."""
        if isinstance(layer, TileLayer):
            self._draw_tiles(layer, time)
        elif isinstance(layer, ImageLayer):
            self._draw_picture(layer)
        elif isinstance(layer, ParticleLayer):
            self.batch.flush()
            self._particles.draw(layer, self._origin, lag)

    def draw_entities(
        self, world: World, layer: Layer, lag: float, load: Callable[[ImageFile | Image], Image]
    ) -> None:
        store = world._store
        code = store.code_of(layer.name)
        if code is None:
            return

        def locate(name: int) -> Located:
            return *self.atlas.locate(load(store.names[name])), 0, 0, 0, 0

        held = store.hold()
        try:
            regions = self._regions_of(world)
            pack_sprites(self.batch, store, code, regions, locate, lag, layer.opacity)
        finally:
            store.release(held)

    def _draw_tiles(self, layer: TileLayer, time: float) -> None:
        tileset = layer.tileset

        def locate(tile: int) -> Located:
            if tile not in tileset:
                return -1, *(0,) * 8
            return *self.atlas.locate(tileset.image(tile)), *tileset._placing(tile)

        pack_tiles(
            self.batch,
            layer._grid,
            self._regions_of(tileset),
            locate,
            *_walk_of(layer._lattice),
            tileset._frames_at(time),
            layer._extras,
            tileset._last_id,
            tileset._overhang + (layer._lattice.orientation == "hexagonal") * max(layer.tile_size),
            layer.opacity,
        )

    def _draw_picture(self, layer: ImageLayer) -> None:
        if layer.image is None or self._view is None:
            return
        (x, y, zoom), (across, down) = self._view, layer.scale
        width, height = layer.image.size[0] * across, layer.image.size[1] * down
        columns = _repeats(x, self.target.size[0] / 2 / zoom, width) if layer.repeat_x else (0,)
        rows = _repeats(y, self.target.size[1] / 2 / zoom, height) if layer.repeat_y else (0,)
        color = pack_color((255, 255, 255, 255 * min(max(layer.opacity, 0), 1)))
        for left, top, piece in layer._pieces:
            region, (wide, high) = self.atlas.locate(piece), piece.size
            first_x, first_y = (left + wide / 2) * across, (top + high / 2) * down
            for column, row in product(columns, rows):
                x, y = first_x + column * width, first_y + row * height
                self.batch.image(region, x, y, wide * across, high * down, 0, color)

    def _blends(self, layer: Layer) -> bool:
        return self._final is not None and _is_composited(layer)

    def _compositor_for(self, size: tuple[int, int]) -> "Compositor":
        from glengine.graphics.compositor import Compositor

        if self._compositor is None or self._compositor.size != size:
            if self._compositor is not None:
                self._compositor.release()
            self._compositor = Compositor(self._gl, size)
        return self._compositor

    def _stage(self, framebuffer: moderngl.Framebuffer) -> None:
        assert self._final is not None
        self.batch.flush()
        pixels = self._final.area[2:]
        self._enter(Target(framebuffer, pixels, (0, 0, *pixels), self._final.size))

    def _enter(self, target: Target) -> None:
        self.target, framebuffer = target, target.framebuffer
        if self._bound is not target:
            self._view = None
            framebuffer.viewport = framebuffer.scissor = target.area
            framebuffer.use()
            self._bound = target
        if target.area[2:] != target.whole:
            framebuffer.clear(0, 0, 0, 1, viewport=(0, 0, *target.whole))

    def _regions_of(self, owner: World | Tileset) -> Regions:
        regions = self._regions.get(owner)
        if regions is None:
            regions = self._regions[owner] = Regions()
        return regions


def _is_composited(layer: Layer) -> bool:
    """Particles are added one by one, so that they brighten each other."""
    return layer.blend != "normal" and not (
        layer.blend == "add" and isinstance(layer, ParticleLayer)
    )


@lru_cache(maxsize=8)
def _premultiplied(color: int) -> tuple[float, float, float, float]:
    red, green, blue, alpha = (part / 255 for part in color.to_bytes(4, "little"))
    return red * alpha, green * alpha, blue * alpha, alpha


@lru_cache(maxsize=64)
def _walk_of(lattice: Lattice) -> tuple[tuple[Vec2, ...], int]:
    wanted = {
        "leftward": "left" in lattice.order,
        "upward": "up" in lattice.order,
        "diagonal": lattice.orientation == "isometric",
        "along_x": lattice.staggers_x,
        "even": lattice.staggers_even,
        "hexagonal": lattice.orientation == "hexagonal",
    }
    first, *others = lattice.steps
    return (first + lattice.foot, *others), sum(FLAGS[name] for name in wanted if wanted[name])


def _repeats(middle: float, reach: float, size: float) -> range:
    reach = min(reach, size * MAX_REPEATS / 2)
    return range(math.floor((middle - reach) / size), math.floor((middle + reach) / size) + 1)


def _edge(from_middle: float, pixels: int) -> int:
    return round(min(max(0.5 + from_middle, 0), 1) * pixels)
