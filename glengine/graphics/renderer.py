"""Draws layers of tiles and entities into a framebuffer."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import moderngl

from glengine._ext.batch import Batch, Regions
from glengine._ext.sprite_packer import pack_sprites
from glengine._ext.tile_packer import pack_tiles
from glengine._ext.vec2 import Vec2
from glengine.color import ColorLike, pack_color
from glengine.graphics.atlas import Atlas
from glengine.graphics.quads import QuadDrawer
from glengine.image import Image
from glengine.maps.layers import Layer, TileLayer
from glengine.maps.tileset import Tileset
from glengine.world.codecs import ImageFile
from glengine.world.world import World

Area = tuple[int, int, int, int]  # x, y, width, height in a framebuffer, with y up
Located = tuple[int, int, int, int, int, int, int]  # a region, and how far to shift it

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
        self._nudge = PIXEL_ART_NUDGE if pixel_art else 0.0
        self._regions: WeakKeyDictionary[World | Tileset, Regions] = WeakKeyDictionary()
        self._view: tuple[float, float, float] | None = None
        self._bound: Target | None = None  # what GL is set up for
        gl.enable_only(moderngl.BLEND)
        gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA

    def begin(self, target: Target, background: ColorLike) -> None:
        """Start a frame. Whatever lies outside the target's area is black."""
        self.target = target
        self.batch.discard()  # a frame that raised may have left some
        if self.atlas.sweep():
            self._regions.clear()
        framebuffer = target.framebuffer
        if self._bound is not target:
            self._view = None
            framebuffer.viewport = framebuffer.scissor = target.area
            framebuffer.use()
            self._bound = target
        if target.area[2:] != target.whole:
            framebuffer.clear(0, 0, 0, 1, viewport=(0, 0, *target.whole))
        color = _premultiplied(pack_color(background, "background"))
        framebuffer.clear(color=color, viewport=target.area)

    def look(self, x: float, y: float, zoom: float) -> None:
        """Put the point (x, y) of what is drawn next in the middle of the target."""
        if self._view == (x, y, zoom):
            return
        self.batch.flush()
        self._view = (x, y, zoom)
        pixels, (width, height) = self.target.area[2], self.target.size
        self.drawer.pixel = pixel = width / (pixels * zoom)
        origin_x, origin_y = math.floor(x), math.floor(y)
        x, y = x - origin_x + self._nudge * pixel, y - origin_y + self._nudge * pixel
        half_x, half_y = width / (2 * zoom), height / (2 * zoom)
        self.drawer.view = (1 / half_x, -1 / half_y, -x / half_x, y / half_y)
        half_x, half_y = half_x + pixel, half_y + pixel
        self.batch.set_view(origin_x, origin_y, x - half_x, y - half_y, x + half_x, y + half_y)

    def aim(self, layer: Layer, position: Vec2, zoom: float) -> None:
        """Look at a layer through a camera, and clip to its size until `finish_layer`."""
        width, height = self.target.size
        parallax, offset = layer.parallax, layer.position
        x = width / 2 + (position.x - width / 2) * parallax.x - offset.x
        y = height / 2 + (position.y - height / 2) * parallax.y - offset.y
        zoom = zoom if parallax else 1.0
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

    def draw_tiles(self, layer: TileLayer) -> None:
        tileset = layer.tileset

        def locate(tile: int) -> Located:
            if tile not in tileset:
                return -1, 0, 0, 0, 0, 0, 0
            return *self.atlas.locate(tileset.image(tile)), *tileset._run_of(tile).offset

        pack_tiles(
            self.batch,
            layer._grid,
            self._regions_of(tileset),
            locate,
            tileset._last_id,
            tileset._overhang,
            layer.opacity,
            layer._leftward,
            layer._upward,
        )

    def draw_entities(
        self, world: World, layer: Layer, lag: float, load: Callable[[ImageFile | Image], Image]
    ) -> None:
        store = world._store
        code = store.code_of(layer.name)
        if code is None:
            return

        def locate(name: int) -> Located:
            return *self.atlas.locate(load(store.names[name])), 0, 0

        held = store.hold()
        try:
            regions = self._regions_of(world)
            pack_sprites(self.batch, store, code, regions, locate, lag, layer.opacity)
        finally:
            store.release(held)

    def _regions_of(self, owner: World | Tileset) -> Regions:
        regions = self._regions.get(owner)
        if regions is None:
            regions = self._regions[owner] = Regions()
        return regions


@lru_cache(maxsize=8)
def _premultiplied(color: int) -> tuple[float, float, float, float]:
    red, green, blue, alpha = (part / 255 for part in color.to_bytes(4, "little"))
    return red * alpha, green * alpha, blue * alpha, alpha


def _edge(from_middle: float, pixels: int) -> int:
    return round(min(max(0.5 + from_middle, 0), 1) * pixels)
