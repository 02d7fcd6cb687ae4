"""Draws layers of tiles and entities into a framebuffer."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import moderngl

from glengine._ext.batch import Batch, Regions
from glengine._ext.rect import Rect
from glengine._ext.sprite_packer import pack_sprites
from glengine._ext.tile_packer import FLAGS, pack_tiles
from glengine._ext.vec2 import Vec2
from glengine.color import ColorLike, pack_color
from glengine.graphics.atlas import Atlas
from glengine.graphics.camera import WHOLE, Pose, reach_of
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
    size: tuple[float, float]

    def part(self, viewport: Rect) -> "Target":
        """Neighbouring parts share their edges."""
        if viewport is WHOLE:
            return self
        x, y, width, height = self.area
        left, right = round(viewport.x * width), round(viewport.right * width)
        top, bottom = round(viewport.y * height), round(viewport.bottom * height)
        area = x + left, y + height - bottom, right - left, bottom - top
        size = max(area[2], 1) * self.size[0] / width, max(area[3], 1) * self.size[1] / height
        return self._replace(area=area, size=size)


class Renderer:
    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        self.atlas = Atlas(gl, smooth=not pixel_art)
        self.drawer = QuadDrawer(gl, self.atlas)
        self.batch = Batch(self.drawer.draw)
        self._particles = ParticleDrawer(gl, self.atlas, self.drawer)
        self._origin = (0, 0)
        self._nudge = PIXEL_ART_NUDGE if pixel_art else 0.0
        self._regions: WeakKeyDictionary[World | Tileset, Regions] = WeakKeyDictionary()
        self._view: Pose | None = None
        self._viewport = WHOLE
        self.reach = Vec2()  # from the middle of the view to its sides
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
        self.drawer.wash, self._final, self._viewport = PLAIN, None, WHOLE
        if any(_is_composited(layer) and layer.visible for layer in layers):
            self._final, pixels = target, target.area[2:]
            scene = self._compositor_for(pixels).scene
            target = Target(scene, pixels, (0, 0, *pixels), target.size)
        self._open(target)
        self.clear(background)

    def end(self) -> None:
        self.batch.flush()
        if self._final is not None and self._compositor is not None:
            self._open(self._final)
            self._compositor.present()

    def clear(self, color: ColorLike) -> None:
        shade = _premultiplied(pack_color(color, "background"))
        self.target.framebuffer.clear(color=shade, viewport=self.target.area)

    def frame(self, viewport: Rect = WHOLE) -> None:
        """Draw in that part of the screen from now on."""
        if viewport is not self._viewport:
            self._viewport = viewport
            self._draw_into(self._screen.framebuffer)

    def look(self, pose: Pose) -> None:
        """Put a point of what is drawn next in the middle of the target."""
        if self._view == pose:
            return
        self.batch.flush()
        self._view, ((x, y), zoom, angle, _) = pose, pose
        pixels, (width, height) = max(self.target.area[2], 1), self.target.size
        self.drawer.pixel = pixel = width / (pixels * zoom)
        origin_x, origin_y = self._origin = math.floor(x), math.floor(y)
        x, y = x - origin_x + self._nudge * pixel, y - origin_y + self._nudge * pixel
        half = Vec2(width / (2 * zoom), height / (2 * zoom))
        (cosine, sine), middle = Vec2.from_angle(-angle), Vec2(x, y).rotate(-angle)
        self.drawer.view = (
            *(cosine / half.x, -sine / half.y, -sine / half.x, -cosine / half.y),
            *(-middle.x / half.x, middle.y / half.y),
        )
        self.reach = across, down = reach_of(half, angle) + Vec2(pixel, pixel)
        self.batch.set_view(origin_x, origin_y, x - across, y - down, x + across, y + down)

    def aim(self, layer: Layer, pose: Pose) -> None:
        """Open a layer as a camera sees it."""
        focus = Vec2(*self.target.size) / 2 if layer._focus is None else layer._focus
        (x, y), parallax = pose.position - focus, layer.parallax
        middle = focus + Vec2(x * parallax.x, y * parallax.y) - layer.position
        is_fixed = not parallax and layer._focus is None
        self.open_layer(layer, Pose(middle) if is_fixed else Pose(middle, pose.zoom, pose.angle))

    def open_layer(self, layer: Layer, pose: Pose) -> None:
        """Look at a point of a layer, and clip, tint and blend as it asks until `finish_layer`."""
        if self._blends(layer) and self._compositor is not None:
            self.batch.flush()
            self._compositor.wipe()
            self._draw_into(self._compositor.sheet)
        if layer.tint != (255, 255, 255, 255):
            self.batch.flush()
            red, green, blue, alpha = (part / 255 for part in layer.tint)
            self.drawer.wash = (red, green, blue, alpha)
        self.look(pose)
        if layer.size is not None:
            self.batch.flush()
            framebuffer, _, area, (width, height) = self.target
            x, y = (layer.size / 2 - pose.position).rotate(-pose.angle) * pose.zoom
            across, down = reach_of(layer.size / 2, pose.angle) * pose.zoom
            left, right = (_edge(at / width, area[2]) for at in (x - across, x + across))
            top, bottom = (_edge(-at / height, area[3]) for at in (y - down, y + down))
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
            self._draw_into(self._compositor.scene)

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
        (x, y), (across, down) = self._view.position, layer.scale
        width, height = layer.image.size[0] * across, layer.image.size[1] * down
        columns = _repeats(x, self.reach.x, width) if layer.repeat_x else (0,)
        rows = _repeats(y, self.reach.y, height) if layer.repeat_y else (0,)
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

    def _open(self, screen: Target) -> None:
        self._screen = screen
        self._enter(screen)
        if screen.area[2:] != screen.whole:
            screen.framebuffer.clear(0, 0, 0, 1, viewport=(0, 0, *screen.whole))

    def _draw_into(self, framebuffer: moderngl.Framebuffer) -> None:
        self.batch.flush()
        self._screen, self._bound = self._screen._replace(framebuffer=framebuffer), None
        self._enter(self._screen.part(self._viewport))

    def _enter(self, target: Target) -> None:
        self.target, framebuffer = target, target.framebuffer
        if self._bound is not target:
            self._view = None
            framebuffer.viewport = framebuffer.scissor = target.area
            framebuffer.use()
            self._bound = target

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
