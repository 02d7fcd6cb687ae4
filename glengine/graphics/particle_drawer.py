"""The GL side of particles. Each is uploaded once, and a shader moves it from then on."""

from dataclasses import dataclass
from typing import Any

import moderngl

from glengine._core.profiling import phase
from glengine.graphics.atlas import Atlas
from glengine.graphics.particles import ParticleLayer
from glengine.graphics.quads import OVER, PACK_VIEW, QuadDrawer, load_shader

STRIDE = 32  # bytes of a particle


@dataclass
class Copy:
    """A layer's ring on the GPU, as it was when `total` particles had been made."""

    buffer: moderngl.Buffer
    vertices: moderngl.VertexArray
    total: int = 0
    is_in_use: bool = True


class ParticleDrawer:
    def __init__(self, gl: moderngl.Context, atlas: Atlas, quads: QuadDrawer) -> None:
        self._gl, self._atlas, self._quads = gl, atlas, quads
        self._programs: dict[bool, moderngl.Program] = {}
        self._copies: dict[ParticleLayer, Copy] = {}

    def sweep(self) -> None:
        """Between frames: release what the last one did not draw."""
        for layer, copy in list(self._copies.items()):
            if not copy.is_in_use:
                copy.vertices.release()
                copy.buffer.release()
                del self._copies[layer]
            copy.is_in_use = False

    @phase("upload")
    def draw(self, layer: ParticleLayer, origin: tuple[int, int], lag: float) -> None:
        copy, cloud = self._copies.get(layer) or self._prepare(layer), layer._cloud
        born = cloud.total - copy.total
        if min(born, cloud.count) * STRIDE == copy.buffer.size:
            self._quads.replace(copy.buffer, memoryview(cloud.memory))
        else:
            for start, end in cloud.newest(born):
                copy.buffer.write(memoryview(cloud.memory)[start:end], start)
        copy.total, copy.is_in_use = cloud.total, True
        if not cloud.count:
            return
        program: Any = copy.vertices.program
        self._set_uniforms(program, layer, origin, lag)
        if layer.blend == "add":
            self._gl.blend_func = moderngl.ONE, moderngl.ONE
        for start, end in cloud.newest(cloud.count):
            # OpenGL 3.1 cannot start at a later instance, so the attributes start later.
            for name, offset in (("motion", start), ("life", start + 16)):
                place = program[name].location
                copy.vertices.bind(place, "f", copy.buffer, "4f", offset, STRIDE, 1)
            copy.vertices.render(moderngl.TRIANGLE_STRIP, 4, instances=(end - start) // STRIDE)
            self._quads.calls += 1
        self._gl.blend_func = OVER

    def _set_uniforms(
        self, program: Any, layer: ParticleLayer, origin: tuple[int, int], lag: float
    ) -> None:
        quads, aspect = self._quads, 1.0
        if layer._image is None:
            quads.blank.use(0)
        else:
            page, x, y, width, height = self._atlas.locate(layer._image)
            texture, aspect = self._atlas.pages[page - 1].texture, height / width
            texture.use(0)
            across, down = texture.size
            program["area"].value = x / across, y / down, width / across, height / down
        program["view"].write(PACK_VIEW(*quads.view))
        program["layer_tint"].value = *quads.wash[:3], quads.wash[3] * min(max(layer.opacity, 0), 1)
        program["frame"].value = *origin, *divmod(layer._now - lag * layer._dt, 1)
        program["forces"].value = *layer._forces, quads.pixel
        program["counts"].value = *layer._counts, aspect
        program["colors"].write(layer._colors)
        program["sizes"].write(layer._sizes)

    def _prepare(self, layer: ParticleLayer) -> Copy:
        gl, is_round = self._gl, layer._image is None
        if is_round not in self._programs:
            flags = ("SHAPES",) * is_round
            self._programs[is_round] = gl.program(
                vertex_shader=load_shader(gl, "particle.vert", *flags),
                fragment_shader=load_shader(gl, "quad.frag", *flags),
            )
        buffer = gl.buffer(reserve=len(memoryview(layer._cloud.memory)), dynamic=True)
        layout = (buffer, "4f 4f/i", "motion", "life")
        self._copies[layer] = Copy(buffer, gl.vertex_array(self._programs[is_round], [layout]))
        return self._copies[layer]
