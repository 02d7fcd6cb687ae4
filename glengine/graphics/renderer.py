"""Draws layers: their tiles, pictures, particles, lights and entities."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import moderngl

from glengine._ext.ecs.table import Table
from glengine._ext.rect import Rect
from glengine._ext.render.batch import Batch, Regions
from glengine._ext.render.sprite_packer import pack_sprites, pack_table
from glengine._ext.render.tile_packer import FLAGS, pack_tiles
from glengine._ext.vec2 import Vec2
from glengine.assets.color import ColorLike, as_color, pack_color
from glengine.graphics.camera import Pose, rotated_half_size
from glengine.graphics.compositor import GPU_BLENDS, Area, Compositor, Target
from glengine.graphics.lights import LightLayer
from glengine.graphics.particle_drawer import ParticleDrawer
from glengine.graphics.particles import ParticleLayer
from glengine.graphics.quads import NO_TINT
from glengine.graphics.static_batches import StaticBatches
from glengine.maps.image_layer import ImageLayer, chunks_of
from glengine.maps.layers import Layer, view_center
from glengine.maps.objects import ObjectLayer, texts_of
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.maps.tileset import Tileset
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from glengine._ext.render.sprite_sorter import SpriteSorter
    from glengine.graphics.light_drawer import LightDrawer
    from glengine.graphics.text_drawer import TextDrawer

PackedRegion = tuple[float, ...]  # a region, and for a tile how far to shift it and its size
Load = Callable[[Any], Any]  # from one of a store's names to a picture
MAX_REPEATS = 256  # of an image layer, along each side of the view


class Renderer(Compositor):
    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        super().__init__(gl, pixel_art=pixel_art)
        self.resolution = 1.0
        self._particles = ParticleDrawer(gl, self.atlas, self.drawer)
        self._static_batches = StaticBatches(self.drawer)
        self._regions: WeakKeyDictionary[World | Tileset, Regions] = WeakKeyDictionary()

    def begin(
        self,
        target: Target,
        background: ColorLike,
        layers: Iterable[Layer] = (),
        offscreen_count: int = 0,
    ) -> None:
        """Start a frame of those layers. It pushes offscreen targets for the caller to pop."""
        self._particles.release_unused()
        self._static_batches.release_unused()
        if self.atlas.release_unused():
            self._regions.clear()
            vars(self).pop("text_drawer", None)
        self.start(target)
        has_base = self.resolution < 1 or self.reads_back(layers)  # a target that `end` pops
        if offscreen_count or has_base:
            self.clear((0, 0, 0, 255 * (as_color(background, "background").a == 255)))
        if has_base:
            self.push_offscreen(self.resolution)
        for _ in range(offscreen_count):
            self.push_offscreen()
        self.clear(background)

    def end(self) -> None:
        if len(self._targets) > 1:
            self.pop_offscreen()
        self.batch.flush()

    @staticmethod
    def reads_back(layers: Iterable[Layer]) -> bool:
        """Whether they have to be drawn offscreen, since a blend reads what is beneath."""
        return any(layer.blend not in GPU_BLENDS and layer.visible for layer in layers)

    @cached_property
    def text_drawer(self) -> "TextDrawer":
        from glengine.graphics.text_drawer import TextDrawer

        return TextDrawer(self, pixel_art=self._pixel_art)

    def pose_for(self, layer: Layer, pose: Pose) -> Pose:
        """A layer as a camera sees it."""
        middle, is_fixed = view_center(layer, pose.position, self.target.size)
        return Pose(middle) if is_fixed else Pose(middle, pose.zoom, pose.angle)

    def draw_layer(self, layer: Layer, pose: Pose, world: World, lag: float, load: Load) -> None:
        """Look at a point of a layer, and draw all that is on it as it asks."""
        blend = "light" if isinstance(layer, LightLayer) else layer.blend
        # Particles are added one by one, so that they brighten each other.
        is_direct = blend == "normal" or (blend == "add" and isinstance(layer, ParticleLayer))
        if is_offscreen := layer.shader is not None or not is_direct:
            self.push_offscreen()
        if layer.tint != (255, 255, 255, 255):
            self.batch.flush()
            red, green, blue, alpha = (part / 255 for part in layer.tint)
            self.drawer.tint = (red, green, blue, alpha)
        self.set_view(pose)
        if layer.size is not None:
            self.clip(self._area_of(layer.size, pose))
        store = simulation_of(world).store
        held = store.hold()
        try:
            self._draw_own(layer, world, lag)
            self._draw_entities(layer, world, lag, load)
        finally:
            store.release(held)
        if layer.size is not None:
            self.clip(self.target.area)
        if self.drawer.tint is not NO_TINT:
            self.batch.flush()
            self.drawer.tint = NO_TINT
        if is_offscreen:
            self.pop_offscreen(layer.shader, blend, time=world.time)

    @cached_property
    def _sorter(self) -> "SpriteSorter":
        from glengine._ext.render.sprite_sorter import SpriteSorter

        return SpriteSorter()

    @cached_property
    def _lights(self) -> "LightDrawer":
        from glengine.graphics.light_drawer import LightDrawer

        return LightDrawer(self._gl, self.drawer)

    def _area_of(self, size: Vec2, pose: Pose) -> Area:
        area, (width, height) = self.target.area, self.target.size
        x, y = (size / 2 - pose.position).rotate(-pose.angle) * pose.zoom
        across, down = rotated_half_size(size / 2, pose.angle) * pose.zoom
        left, right = (_edge(at / width, area[2]) for at in (x - across, x + across))
        top, bottom = (_edge(-at / height, area[3]) for at in (y - down, y + down))
        return area[0] + left, area[1] + bottom, right - left, top - bottom

    def _draw_own(self, layer: Layer, world: World, lag: float) -> None:
        if isinstance(layer, TileLayer):
            self._draw_tiles(layer, world.time)
        elif isinstance(layer, ImageLayer):
            self._draw_picture(layer)
        elif isinstance(layer, ParticleLayer):
            self.batch.flush()
            self._particles.draw(layer, self._origin, lag)
        elif isinstance(layer, LightLayer):
            part = min(max(layer.opacity, 0), 1)
            self.clear([round(255 + (each - 255) * part) for each in layer.ambient[:3]])
            self._lights.draw(self.batch, world, layer, lag)
        elif isinstance(layer, ObjectLayer):
            for item, style in texts_of(layer):
                self.text_drawer.draw_object(item, style, layer.opacity)

    def _draw_entities(self, layer: Layer, world: World, lag: float, load: Load) -> None:
        store, opacity = simulation_of(world).store, layer.opacity
        if (code := store.code_of(layer.name)) is None:
            return
        regions = self._regions_of(world)

        def locate(name: int) -> PackedRegion:
            return *self.atlas.locate(load(store.names[name])), 0, 0, 0, 0

        def draw_static(table: Table, version: int) -> None:
            def pack(batch: Batch) -> None:
                pack_table(batch, store, code, regions, locate, 0, opacity, table)

            assert self._view is not None
            key = table, version, code, regions, opacity
            view = Rect.from_center(self._view.position, self.half_view * 2)
            self._static_batches.draw(key, pack, self.batch, self._origin, view)

        if layer.y_sort:
            self._sorter.pack(self.batch, store, code, regions, locate, lag, opacity)
        else:
            pack_sprites(self.batch, store, code, regions, locate, lag, opacity, draw_static)

    def _draw_tiles(self, layer: TileLayer, time: float) -> None:
        tiles = data_of(layer)
        table = tiles.table

        def locate(tile: int) -> PackedRegion:
            if tile not in table.ids:
                return -1, *(0,) * 8
            return *self.atlas.locate(table.image(tile)), *table.draw_box(tile)

        pack_tiles(
            self.batch,
            tiles.grid,
            self._regions_of(tiles.tileset),
            locate,
            *_traversal_of(tiles.layout),
            table.frames_at(time),
            tiles.extras,
            table.last_id,
            table.overhang + (tiles.layout.orientation == "hexagonal") * max(layer.tile_size),
            layer.opacity,
        )

    def _draw_picture(self, layer: ImageLayer) -> None:
        if layer.image is None or self._view is None:
            return
        (x, y), (across, down) = self._view.position, layer.scale
        width, height = layer.image.size[0] * across, layer.image.size[1] * down
        columns = _repeats(x, self.half_view.x, width) if layer.repeat_x else (0,)
        rows = _repeats(y, self.half_view.y, height) if layer.repeat_y else (0,)
        color = pack_color((255, 255, 255, 255 * min(max(layer.opacity, 0), 1)))
        for left, top, chunk in chunks_of(layer):
            region, (wide, high) = self.atlas.locate(chunk), chunk.size
            first_x, first_y = (left + wide / 2) * across, (top + high / 2) * down
            for column, row in product(columns, rows):
                x, y = first_x + column * width, first_y + row * height
                self.batch.image(region, x, y, wide * across, high * down, 0, color)

    def _regions_of(self, owner: World | Tileset) -> Regions:
        regions = self._regions.get(owner)
        if regions is None:
            regions = self._regions[owner] = Regions()
        return regions


@lru_cache(maxsize=64)
def _traversal_of(layout: GridLayout) -> tuple[tuple[Vec2, ...], int]:
    wanted = {
        "leftward": "left" in layout.order,
        "upward": "up" in layout.order,
        "diagonal": layout.orientation == "isometric",
        "along_x": layout.staggers_x,
        "even": layout.staggers_even,
        "hexagonal": layout.orientation == "hexagonal",
    }
    first, *others = layout.steps
    return (first + layout.to_bottom_left, *others), sum(
        FLAGS[name] for name in wanted if wanted[name]
    )


def _repeats(middle: float, half_view: float, size: float) -> range:
    half_view = min(half_view, size * MAX_REPEATS / 2)
    return range(
        math.floor((middle - half_view) / size), math.floor((middle + half_view) / size) + 1
    )


def _edge(from_middle: float, pixels: int) -> int:
    return round(min(max(0.5 + from_middle, 0), 1) * pixels)
