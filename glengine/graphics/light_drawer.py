"""The GL side of lights. All of a layer's are one draw call, shadows included."""

from collections import deque
from typing import Any

import moderngl

from glengine._ext.core.profiler import enter
from glengine._ext.render.batch import Batch
from glengine._ext.render.light_packer import RAY_COUNT, pack_lights
from glengine.ecs.entity import Entity
from glengine.ecs.light import Light
from glengine.graphics.lights import LightLayer
from glengine.graphics.quads import OVER, QuadDrawer, load_shader
from glengine.world.collisions import Tile
from glengine.world.world import World, simulation_of

STRIDE = 32  # bytes of a light


class LightDrawer:
    def __init__(self, gl: moderngl.Context, quads: QuadDrawer) -> None:
        self._gl, self._quads = gl, quads
        self._program: Any = gl.program(
            vertex_shader=load_shader(gl, "light.vert"),
            fragment_shader=load_shader(gl, "light.frag"),
        )
        self._buffer = gl.buffer(reserve=STRIDE, dynamic=True)
        layout = (self._buffer, "4f 3f 4f1/i", "place", "beam", "color")
        self._vertices = gl.vertex_array(self._program, [layout])
        # In turns: V3D waits for the GPU before it writes to a texture that is still to be read.
        self._rays = deque(self._new_rays(1) for _ in range(3))

    def draw(self, batch: Batch, world: World, layer: LightLayer, lag: float) -> None:
        """The caller holds the store."""
        simulation = simulation_of(world)
        store, casters = (
            simulation.store,
            (Tile, Entity) if layer.casters is None else layer.casters,
        )
        if (code := store.code_of(layer.name)) is None:
            return
        classes = [each for each in casters if issubclass(each, Entity)]
        tables = tuple({table: None for each in classes for table in store.tables_of(each)})
        before = enter("lights")
        simulation.environment.place_tiles()
        lights, rays = pack_lights(
            batch, store, simulation.environment, store.tables_of(Light), code, tables,
            layer.casters is None, Tile in casters, lag, layer.opacity,
        )  # fmt: skip
        enter(before)
        if not lights:
            return
        self._rays.rotate()
        if rows := len(rays) // (4 * RAY_COUNT):
            if rows > self._rays[0].height:
                self._rays[0].release()
                self._rays[0] = self._new_rays(1 << (rows - 1).bit_length())
            self._rays[0].write(rays, (0, 0, RAY_COUNT, rows))
        self._rays[0].use(0)
        self._buffer.orphan(len(lights))
        self._buffer.write(lights)
        self._program["view"].write(self._quads.view)
        self._program["layer_tint"].value = self._quads.tint
        self._gl.blend_func = moderngl.ONE, moderngl.ONE
        self._vertices.render(moderngl.TRIANGLE_STRIP, 4, instances=len(lights) // STRIDE)
        self._gl.blend_func = OVER
        self._quads.calls += 1

    def _new_rays(self, rows: int) -> moderngl.Texture:
        texture = self._gl.texture((RAY_COUNT, rows), 1, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture
