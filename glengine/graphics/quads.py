"""The GL side of the batch: its shaders, its buffer and the draw call."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from struct import pack
from typing import NamedTuple

import moderngl

from glengine._ext.render.quad_drawer import NativeDrawer, ProgramState
from glengine.assets.shader import Shader
from glengine.graphics.atlas import Atlas
from glengine.graphics.offscreen_targets import Surface

QUADS = ("4f 4u 4f 4u/i", "box0", "look0", "box1", "look1")
CENTRES = ("4f/i", "centres")
OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # the usual blend, of premultiplied colour


def shader_path(name: str) -> Path:
    spec = find_spec("glengine.shaders")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name(name)


def load_shader(gl: moderngl.Context, name: str, *flags: str) -> str:
    source = shader_path(name).read_text(encoding="utf-8")
    version = "330 core" if gl.version_code >= 330 else "140"
    return "".join([f"#version {version}\n", *(f"#define {flag}\n" for flag in flags), source])


def is_mesa(gl: moderngl.Context) -> bool:
    # Each of its drivers has this. The version string is in `info`, which sets an error under 3.1.
    return "GL_MESA_pack_invert" in gl.extensions


class Pipeline(NamedTuple):
    buffer: moderngl.Buffer
    vertices: moderngl.VertexArray
    program: moderngl.Program


class QuadDrawer(NativeDrawer):
    """Keeps a buffer for each size of batch, and always replaces the whole of it.

    Mesa then knows that it need not wait for the last draw from that buffer. OpenGL does not
    promise that, so on other drivers the buffer is orphaned first. On Mesa that allocates every
    time, which took more than the rest of a frame.
    """

    def __init__(
        self, gl: moderngl.Context, atlas: Atlas, shaded: Callable[[int, Shader, float], Pipeline]
    ) -> None:
        """`shaded` gives the pipeline for a batch's size, a class's shader and the time."""
        self._gl, self.shaded = gl, shaded
        self._corners = gl.buffer(pack("12H", 0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7))
        self.blank = gl.texture((1, 1), 4, bytes(4))
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        super().__init__(atlas, self.blank, Surface, not is_mesa(gl))

    def prepare(self, size: int, has_shapes: bool, has_effects: bool, alike: bool) -> Pipeline:
        # A batch of images alone gets a shader without the arithmetic for shapes.
        flags = ("SHAPES",) * has_shapes + ("EFFECTS",) * has_effects + ("ALIKE",) * alike
        if flags not in self._programs:
            self._programs[flags] = self._gl.program(
                vertex_shader=load_shader(self._gl, "quad.vert", *flags),
                fragment_shader=load_shader(self._gl, "quad.frag", *flags),
            )
            self._programs[flags].extra = ProgramState(self._programs[flags])
        return self.pipeline_for(self._programs[flags], size, alike=alike)

    def pipeline_for(self, program: moderngl.Program, size: int, *, alike: bool) -> Pipeline:
        buffer = self._gl.buffer(reserve=size, dynamic=True)
        layout = (buffer, *(CENTRES if alike else QUADS))
        vertices = self._gl.vertex_array(program, [layout], self._corners, index_element_size=2)
        return Pipeline(buffer, vertices, program)
