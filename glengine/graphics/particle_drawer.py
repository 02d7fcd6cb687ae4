"""The GL side of particles. Each is uploaded once, and a shader moves it from then on."""

from dataclasses import dataclass
from typing import Any

import moderngl

from glengine._core.profiling import phase
from glengine.graphics.atlas import Atlas
from glengine.graphics.particles import ParticleLayer, system_of
from glengine.graphics.quads import OVER, QuadDrawer, load_shader

STRIDE = 32  # bytes of a particle


@dataclass
class GpuRing:
    """A layer's ring on the GPU, as it was when `total` particles had been made."""

    buffer: moderngl.Buffer
    vertices: moderngl.VertexArray
    total: int = 0
    is_in_use: bool = True


class ParticleDrawer:
    def __init__(self, gl: moderngl.Context, atlas: Atlas, quads: QuadDrawer) -> None:
        self._gl, self._atlas, self._quads = gl, atlas, quads
        self._programs: dict[bool, moderngl.Program] = {}
        self._uploaded: dict[ParticleLayer, GpuRing] = {}

    def release_unused(self) -> None:
        """Between frames: release what the last one did not draw."""
        if not self._uploaded:
            return
        for layer, uploaded in list(self._uploaded.items()):
            if not uploaded.is_in_use:
                uploaded.vertices.release()
                uploaded.buffer.release()
                del self._uploaded[layer]
            uploaded.is_in_use = False

    @phase("upload")
    def draw(self, layer: ParticleLayer, origin: tuple[int, int], lag: float) -> None:
        uploaded, ring = self._uploaded.get(layer) or self._prepare(layer), system_of(layer).ring
        born = ring.total - uploaded.total
        if min(born, ring.count) * STRIDE == uploaded.buffer.size:
            self._quads.replace(uploaded.buffer, memoryview(ring.memory))
        else:
            for start, end in ring.newest(born):
                uploaded.buffer.write(memoryview(ring.memory)[start:end], start)
        uploaded.total, uploaded.is_in_use = ring.total, True
        if not ring.count:
            return
        program: Any = uploaded.vertices.program
        self._set_uniforms(program, layer, origin, lag)
        if layer.blend == "add":
            self._gl.blend_func = moderngl.ONE, moderngl.ONE
        for start, end in ring.newest(ring.count):
            # OpenGL 3.1 cannot start at a later instance, so the attributes start later.
            for name, offset in (("motion", start), ("life", start + 16)):
                place = program[name].location
                uploaded.vertices.bind(place, "f", uploaded.buffer, "4f", offset, STRIDE, 1)
            uploaded.vertices.render(moderngl.TRIANGLE_STRIP, 4, instances=(end - start) // STRIDE)
            self._quads.calls += 1
        self._gl.blend_func = OVER

    def _set_uniforms(
        self, program: Any, layer: ParticleLayer, origin: tuple[int, int], lag: float
    ) -> None:
        quads, aspect, system = self._quads, 1.0, system_of(layer)
        style = system.style
        if style.image is None:
            quads.blank.use(0)
        else:
            page, x, y, width, height = self._atlas.locate(style.image)
            source, aspect = self._atlas.pages[page - 1], height / width
            source.texture.use(0)
            across, down = source.size
            program["area"].value = x / across, y / down, width / across, height / down
        program["view"].write(quads.view)
        program["layer_tint"].value = *quads.tint[:3], quads.tint[3] * min(max(layer.opacity, 0), 1)
        program["frame"].value = *origin, *divmod(system.now - lag * system.dt, 1)
        program["forces"].value = *style.forces, quads.pixel
        program["counts"].value = *style.stop_counts, aspect
        program["colors"].write(style.colors)
        program["sizes"].write(style.sizes)

    def _prepare(self, layer: ParticleLayer) -> GpuRing:
        gl, is_round = self._gl, system_of(layer).style.image is None
        if is_round not in self._programs:
            flags = ("SHAPES",) * is_round
            self._programs[is_round] = gl.program(
                vertex_shader=load_shader(gl, "particle.vert", *flags),
                fragment_shader=load_shader(gl, "quad.frag", *flags),
            )
        buffer = gl.buffer(reserve=len(memoryview(system_of(layer).ring.memory)), dynamic=True)
        layout = (buffer, "4f 4f/i", "motion", "life")
        self._uploaded[layer] = GpuRing(buffer, gl.vertex_array(self._programs[is_round], [layout]))
        return self._uploaded[layer]
