"""A picture of a whole map."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from glengine._ext.render.camera import Pose
from glengine._ext.vec2 import Vec2
from glengine.assets.image import MAX_PIXELS, check_drawable
from glengine.graphics.compositor import Target
from glengine.graphics.context import Context
from glengine.graphics.offscreen import offscreen_target
from glengine.graphics.renderer import Renderer
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import file_offset_of
from glengine.maps.map import Map
from glengine.maps.objects import ObjectLayer
from glengine.world import map_objects
from glengine.world.world import World, simulation_of

CHUNK = 1024  # a map is drawn in squares of this size, so that it can exceed the texture limit


def picture_bounds(tile_map: Map) -> tuple[int, int, int, int]:
    """As Tiled's tmxrasterizer frames it: (x, y, width, height) in the world."""
    area, layers = tile_map.bounds, tile_map.layers.values()
    # The frame grows to take in the layers' offsets, but not tiles that overhang it.
    offsets = np.array([(0, 0), *(tuple(file_offset_of(layer)) for layer in layers)])
    low = np.floor(offsets.min(axis=0)) + np.floor((area.x, area.y))
    high = np.ceil(offsets.max(axis=0)) + np.ceil((area.right, area.bottom))
    for layer in layers:
        if isinstance(layer, ImageLayer) and layer.image is not None and not tile_map.levels:
            high = np.maximum(high, np.ceil(np.add(layer.position, layer.image.size)))
    return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])


def render_map(tile_map: Map, *, objects: bool) -> NDArray[np.uint8]:
    """A map's visible layers on a transparent ground. Raises ValueError if that is too large."""
    left, top, width, height = picture_bounds(tile_map)
    if width * height > 4 * MAX_PIXELS or math.ceil(max(width, height) / CHUNK) > 4096:
        raise ValueError(
            f"its picture would be {width:,} by {height:,} px, past the limit of "
            f"{4 * MAX_PIXELS:,} pixels"
        )
    layers, world = [layer for layer in tile_map.layers.values() if layer.visible], World()
    store = simulation_of(world).store
    if objects:
        map_objects.place(store, map_objects.plan(store, tile_map, ()), {})
    picture = np.zeros((height, width, 4), np.uint8)
    context = Context.headless()
    try:
        renderer = Renderer(context.gl, pixel_art=True)
        # Half floats, since undoing premultiplication from 8 bits would spoil faint pixels.
        target = offscreen_target(context.gl, (CHUNK, CHUNK), "f2")
        for y, x in product(range(0, height, CHUNK), range(0, width, CHUNK)):
            renderer.begin(target, (0, 0, 0, 0), layers)
            middle = Vec2(left + x + CHUNK / 2, top + y + CHUNK / 2)
            for layer in layers:
                if objects or not isinstance(layer, ObjectLayer):
                    pose = Pose(middle - layer.position)
                    renderer.draw_layer(layer, pose, world, store, 0, check_drawable)
            renderer.end()
            chunk = picture[y : y + CHUNK, x : x + CHUNK]
            chunk[:] = _read_straight(target, chunk.shape[1], chunk.shape[0])
    finally:
        context.close()
    return picture


def _read_straight(target: Target, width: int, height: int) -> NDArray[np.float32]:
    """The top left of a target, from 0 to 255 and no longer premultiplied."""
    data = target.framebuffer.read((0, CHUNK - height, width, height), components=4, dtype="f4")
    pixels = np.frombuffer(data, np.float32).reshape(height, width, 4)[::-1].copy()
    pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    np.rint(pixels.clip(0, 1) * 255, out=pixels)
    return pixels
