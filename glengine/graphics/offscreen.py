"""Framebuffers that are read back: screenshots, and pictures of whole maps."""

import math
from itertools import product

import moderngl
import numpy as np
from numpy.typing import NDArray

from glengine._ext.vec2 import Vec2
from glengine.graphics.context import Context
from glengine.graphics.renderer import Renderer, Target
from glengine.image import MAX_PIXELS
from glengine.maps.map import Map

PIECE = 1024  # a map is drawn in squares of this size, so that it can exceed the texture limit


def offscreen_target(gl: moderngl.Context, size: tuple[int, int], dtype: str = "f1") -> Target:
    framebuffer = gl.framebuffer([gl.renderbuffer(size, dtype=dtype)])
    return Target(framebuffer, size, (0, 0, *size), size)


def release_target(target: Target) -> None:
    target.framebuffer.color_attachments[0].release()
    target.framebuffer.release()


def read_pixels(target: Target) -> NDArray[np.uint8]:
    width, height = target.whole
    data = target.framebuffer.read((0, 0, width, height), components=4)
    return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1].copy()


def render_map(tile_map: Map) -> NDArray[np.uint8]:
    """A map's visible layers on a transparent ground, framed as Tiled's tmxrasterizer does."""
    layers = list(tile_map.layers.values())
    # The frame grows to take in the layers' offsets, but not tiles that overhang it.
    offsets = np.array([(0, 0), *(tuple(layer.position) for layer in layers)])
    left, top = (math.ceil(-low) for low in offsets.min(axis=0))
    right, bottom = (math.ceil(high) for high in offsets.max(axis=0))
    width, height = left + tile_map.size[0] + right, top + tile_map.size[1] + bottom
    if width * height > 4 * MAX_PIXELS:
        raise ValueError(
            f"its picture would be {width:,} by {height:,} px, past the limit of "
            f"{4 * MAX_PIXELS:,} pixels"
        )
    picture = np.zeros((height, width, 4), np.uint8)
    context = Context.headless()
    try:
        renderer = Renderer(context.gl, pixel_art=True)
        # Half floats, since undoing premultiplication from 8 bits would spoil faint pixels.
        target = offscreen_target(context.gl, (PIECE, PIECE), "f2")
        for y, x in product(range(0, height, PIECE), range(0, width, PIECE)):
            renderer.begin(target, (0, 0, 0, 0))
            for layer in layers:
                if layer.visible:
                    corner = layer.position + Vec2(left - x, top - y)
                    renderer.look(PIECE / 2 - corner.x, PIECE / 2 - corner.y, 1)
                    renderer.draw_tiles(layer)
            renderer.batch.flush()
            piece = picture[y : y + PIECE, x : x + PIECE]
            piece[:] = _read_straight(target, piece.shape[1], piece.shape[0])
    finally:
        context.close()
    return picture


def _read_straight(target: Target, width: int, height: int) -> NDArray[np.float32]:
    """The top left of a target, from 0 to 255 and no longer premultiplied."""
    data = target.framebuffer.read((0, PIECE - height, width, height), components=4, dtype="f4")
    pixels = np.frombuffer(data, np.float32).reshape(height, width, 4)[::-1].copy()
    pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    np.rint(pixels.clip(0, 1) * 255, out=pixels)
    return pixels
