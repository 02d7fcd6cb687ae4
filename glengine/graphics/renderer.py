"""Draws layers: their tiles, pictures, particles, lights and entities."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING

import moderngl

from glengine._ext.ecs.store import Store
from glengine._ext.ecs.table import Table
from glengine._ext.rect import Rect
from glengine._ext.render.batch import Batch, Regions
from glengine._ext.render.camera import Pose, rotated_half_size
from glengine._ext.render.renderer import NativeRenderer
from glengine._ext.render.sprite_packer import pack_table
from glengine._ext.render.tile_packer import FLAGS, pack_tiles
from glengine._ext.vec2 import Vec2
from glengine.assets.color import pack_color
from glengine.graphics.compositor import GPU_BLENDS, Area, Compositor
from glengine.graphics.fog import FogLayer
from glengine.graphics.lights import LightLayer
from glengine.graphics.particles import ParticleLayer
from glengine.maps.image_layer import ImageLayer, chunks_of
from glengine.maps.layers import Layer, view_center
from glengine.maps.objects import ObjectLayer, texts_of
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from glengine._ext.render.tile_depths import TileDepths
    from glengine.graphics.fog_drawer import FogDrawer
    from glengine.graphics.light_drawer import LightDrawer
    from glengine.graphics.particle_drawer import ParticleDrawer
    from glengine.graphics.shape_drawer import ShapeDrawer
    from glengine.graphics.static_batches import StaticBatches
    from glengine.graphics.text_drawer import TextDrawer

PackedRegion = tuple[float, ...]  # a region, and for a tile how far to shift it and its size
ORIGIN = Vec2()
MAX_REPEATS = 256  # of an image layer, along each side of the view


class Renderer(Compositor, NativeRenderer):
    """The native base goes through the layers, and calls back for all but their entities."""

    plain_layer = Layer  # which has nothing but entities
    gpu_blends = GPU_BLENDS

    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        super().__init__(gl, pixel_art=pixel_art)
        self.resolution = 1.0

    @cached_property
    def text_drawer(self) -> "TextDrawer":
        from glengine.graphics.text_drawer import TextDrawer

        self.caches.append(drawer := TextDrawer(self, pixel_art=self._pixel_art))
        return drawer

    @cached_property
    def shape_drawer(self) -> "ShapeDrawer":
        from glengine.graphics.shape_drawer import ShapeDrawer

        return ShapeDrawer(self._gl, self)

    def parallax_center(self, layer: Layer, camera: Pose) -> tuple[Vec2, bool]:
        return view_center(layer, camera.position, self.target.size)

    @staticmethod
    def offscreen_blend(layer: Layer) -> str | None:
        """How it is composited, or None if it can be drawn straight on the target."""
        blend = "light" if isinstance(layer, LightLayer) else layer.blend
        # Particles are added one by one, so that they brighten each other.
        is_direct = blend == "normal" or (blend == "add" and isinstance(layer, ParticleLayer))
        return None if is_direct and layer.shader is None else blend

    @cached_property
    def _particles(self) -> "ParticleDrawer":
        from glengine.graphics.particle_drawer import ParticleDrawer

        self.caches.append(drawer := ParticleDrawer(self._gl, self.atlas, self.drawer))
        return drawer

    @cached_property
    def _static_batches(self) -> "StaticBatches":
        from glengine.graphics.static_batches import StaticBatches

        self.caches.append(batches := StaticBatches(self.drawer))
        return batches

    @cached_property
    def _lights(self) -> "LightDrawer":
        from glengine.graphics.light_drawer import LightDrawer

        return LightDrawer(self._gl, self.drawer)

    @cached_property
    def _fog(self) -> "FogDrawer":
        from glengine.graphics.fog_drawer import FogDrawer

        self.caches.append(drawer := FogDrawer(self._gl, self.drawer))
        return drawer

    def area_of(self, size: Vec2, pose: Pose, corner: Vec2 = ORIGIN) -> Area:
        area, (width, height) = self.target.area, self.target.size
        x, y = (corner + size / 2 - pose.position).rotate(-pose.angle) * pose.zoom
        across, down = rotated_half_size(size / 2, pose.angle) * pose.zoom
        left, right = (_edge(at / width, area[2]) for at in (x - across, x + across))
        top, bottom = (_edge(-at / height, area[3]) for at in (y - down, y + down))
        return area[0] + left, area[1] + bottom, right - left, top - bottom

    def draw_own(self, layer: Layer, world: World, lag: float) -> None:
        if isinstance(layer, TileLayer):
            self.draw_tiles(layer, world.time, None)
        elif isinstance(layer, ImageLayer):
            self._draw_picture(layer)
        elif isinstance(layer, ParticleLayer):
            self.batch.flush()
            self._particles.draw(layer, self.origin, lag)
        elif isinstance(layer, LightLayer):
            part = min(max(layer.opacity, 0), 1)
            self.clear([round(255 + (each - 255) * part) for each in layer.ambient[:3]])
            self._lights.draw(self.batch, world, layer, lag)
        elif isinstance(layer, FogLayer) and self.view is not None:
            self.batch.flush()
            view = Rect.from_center(self.view.position, self.half_view * 2.1)
            dt = 1 / simulation_of(world).clock.tick_rate
            self._fog.draw(layer, view, Vec2(*self.origin), world.tick * dt, dt)
        elif isinstance(layer, ObjectLayer):
            for item, style in texts_of(layer):
                self.text_drawer.draw_object(item, style, layer.opacity)

    def draw_static(
        self,
        store: Store,
        layer: int,
        regions: Regions,
        locate: Callable[[int], PackedRegion],
        opacity: float,
        table: Table,
        version: int,
    ) -> None:
        def pack(batch: Batch) -> None:
            pack_table(batch, store, layer, regions, locate, 0, opacity, table)

        assert self.view is not None
        key = table, version, layer, regions, opacity
        view = Rect.from_center(self.view.position, self.half_view * 2)
        self._static_batches.draw(key, pack, self.batch, self.origin, view)

    def draw_tiles(self, layer: TileLayer, time: float, depths: "TileDepths | None") -> None:
        tiles = data_of(layer)
        table = tiles.table

        def locate(tile: int) -> PackedRegion:
            if tile not in table.ids:
                return -1, *(0,) * 8
            return *self.atlas.locate(table.image(tile)), *table.draw_box(tile)

        pack_tiles(
            self.batch,
            tiles.grid,
            self.regions_of(tiles.tileset),
            locate,
            *_traversal_of(tiles.layout),
            table.frames_at(time),
            tiles.extras,
            table.last_id,
            table.overhang + (tiles.layout.orientation == "hexagonal") * max(layer.tile_size),
            layer.opacity,
            depths,
        )

    def _draw_picture(self, layer: ImageLayer) -> None:
        if layer.image is None or self.view is None:
            return
        (x, y), (across, down) = self.view.position, layer.scale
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
