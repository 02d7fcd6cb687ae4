"""The GL side of the batch: its shaders, its buffer and the draw call."""

from importlib.util import find_spec
from pathlib import Path
from struct import Struct
from typing import Any, NamedTuple

import moderngl
import numpy as np

from glengine._ext.core.profiler import enter
from glengine.graphics.atlas import Atlas
from glengine.graphics.offscreen_targets import Surface

QUADS = ("4f 4u 4f 4u/i", "box0", "look0", "box1", "look1")
CENTRES = ("4f/i", "centres")
OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # the usual blend, of premultiplied colour
NO_TINT = (1.0, 1.0, 1.0, 1.0)
PACK_VIEW = Struct("6f").pack
PACK_TINT = Struct("4f").pack
PACK_SHIFT = Struct("2f").pack
PACK_UNITS = Struct("3f").pack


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
    program: moderngl.Program  # its `extra` is what its uniforms were last set from


class QuadDrawer:
    """Keeps a buffer for each size of batch, and always replaces the whole of it.

    Mesa then knows that it need not wait for the last draw from that buffer. OpenGL does not
    promise that, so on other drivers the buffer is orphaned first. On Mesa that allocates every
    time, which took more than the rest of a frame.
    """

    def __init__(self, gl: moderngl.Context, atlas: Atlas) -> None:
        self._gl = gl
        self._atlas = atlas
        self._orphans = not is_mesa(gl)
        self._corners = gl.buffer(np.array([0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7], np.uint16))
        self.blank = gl.texture((1, 1), 4, bytes(4))
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._pipelines: dict[tuple[int, bool, bool], Pipeline] = {}
        self.view = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
        self.pixel = 1.0
        self.tint = NO_TINT
        self.surface: Surface | None = None  # what is being drawn on
        self.calls = 0

    def draw(
        self, quads: memoryview, count: int, page: int, has_shapes: bool, model: bytes | None
    ) -> None:
        before = enter("upload")
        key = (len(quads), has_shapes, model is not None)
        pipeline = self._pipelines.get(key) or self._pipelines.setdefault(key, self.prepare(*key))
        self.replace(pipeline.buffer, quads)
        self.render(pipeline, count, page, model)
        enter(before)

    def replace(self, buffer: moderngl.Buffer, data: memoryview) -> None:
        """Write the whole of a buffer, without waiting for what is being drawn from it."""
        if self._orphans:
            buffer.orphan()
        buffer.write(data)

    def render(
        self,
        pipeline: Pipeline,
        count: int,
        page: int,
        model: bytes | None,
        shift: tuple[int, int] = (0, 0),
    ) -> None:
        """Draw what is in its buffer."""
        source, program = self._atlas.pages[page - 1] if page else None, pipeline.program
        # OpenGL cannot draw a picture on itself, so there it is transparent.
        texture = self.blank if source is None or source is self.surface else source.texture
        texture.use(0)
        settings = (self.view, self.pixel, self.tint, texture, model, shift)
        if program.extra != settings:
            program.extra = settings
            uniforms: Any = program
            uniforms["view"].write(PACK_VIEW(*self.view))
            uniforms["layer_tint"].write(PACK_TINT(*self.tint))
            uniforms["shift"].write(PACK_SHIFT(*shift))
            down = (-1 if isinstance(source, Surface) else 1) / texture.height
            uniforms["units"].write(PACK_UNITS(1 / texture.width, down, self.pixel))
            if model is not None:
                uniforms["size"].write(model[:8])
                uniforms["look"].write(model[8:])
        pipeline.vertices.render(moderngl.TRIANGLES, 12, instances=count // 2)
        self.calls += 1

    def prepare(self, size: int, has_shapes: bool, alike: bool) -> Pipeline:
        # A batch of images alone gets a shader without the arithmetic for shapes.
        flags = ("SHAPES",) * has_shapes + ("ALIKE",) * alike
        if flags not in self._programs:
            self._programs[flags] = self._gl.program(
                vertex_shader=load_shader(self._gl, "quad.vert", *flags),
                fragment_shader=load_shader(self._gl, "quad.frag", *flags),
            )
        program = self._programs[flags]
        buffer = self._gl.buffer(reserve=size, dynamic=True)
        layout = (buffer, *(CENTRES if alike else QUADS))
        vertices = self._gl.vertex_array(program, [layout], self._corners, index_element_size=2)
        return Pipeline(buffer, vertices, program)
