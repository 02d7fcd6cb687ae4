"""Runs a fragment shader over a whole picture."""

import re
from functools import cache
from typing import Any

import moderngl

from glengine.assets.image import Image
from glengine.assets.shader import Shader, source_of, uniforms_of
from glengine.errors import FileError
from glengine.graphics.atlas import Atlas, premultiply
from glengine.graphics.offscreen_targets import new_texture
from glengine.graphics.quads import load_shader, shader_path

MAX_PROGRAMS = 32
# Mesa writes "0:12(3): error: ...", NVIDIA "0(12) : error C0000: ...", others "ERROR: 0:12: ...".
ERROR_LINE = re.compile(
    r"(?:ERROR: )?\d+(?::(\d+)|\((\d+)\))(?:\(\d+\))? ?: *(?:error[ \w]*: *)?(.+)"
)


@cache
def built_in(name: str) -> Shader:
    return Shader(shader_path(name))


class Passes:
    def __init__(self, gl: moderngl.Context, atlas: Atlas, smooth: bool) -> None:
        self._gl, self._atlas, self._smooth = gl, atlas, smooth
        self._corners = gl.buffer(b"\0\0\2\0\0\2")
        self._triangles: dict[
            tuple[str, ...], moderngl.VertexArray
        ] = {}  # least recently used first
        self._textures: dict[Image, moderngl.Texture] = {}
        self._used: set[Image] = set()

    def release_unused(self) -> None:
        """Between frames: release the images that the last one did not use."""
        kept = () if self._atlas.is_fresh else self._used
        for image in self._textures.keys() - kept:
            self._textures.pop(image).release()
        self._used.clear()

    def run(self, shader: Shader, uniforms: dict[str, Any]) -> None:
        """Into the viewport that is in use. `uniforms` add to the shader's own."""
        own, (_, code) = uniforms_of(shader), source_of(shader)
        # By the names too, so that a value that another shader set is never left behind.
        key = code, *own, *uniforms
        triangle = self._triangles.pop(key, None) or self._compile(shader)
        self._triangles[key] = triangle
        self.set_uniforms(triangle.program, own | uniforms, first_unit=0)
        triangle.render(moderngl.TRIANGLES, 3)

    def set_uniforms(
        self, program: moderngl.Program, values: dict[str, Any], *, first_unit: int
    ) -> None:
        textures: list[moderngl.Texture] = []
        for name, value in values.items():
            uniform: Any = program.get(name, None)
            if uniform is None:  # the compiler found no use for it
                continue
            if isinstance(value, float | int | tuple):
                uniform.value = value
            elif hasattr(value, "tobytes"):
                size = 4 * uniform.dimension * uniform.array_length
                uniform.write(value.tobytes()[:size].ljust(size, b"\0"))
            else:
                uniform.value = first_unit + len(textures)
                textures.append(self._texture_of(value))
        for unit, texture in enumerate(textures, first_unit):
            texture.use(unit)

    def check(self, shader: Shader) -> None:
        triangle = self._compile(shader)
        triangle.program.release()
        triangle.release()

    def _texture_of(self, picture: Any) -> moderngl.Texture:
        if isinstance(picture, moderngl.Texture):
            return picture
        if not isinstance(picture, Image):
            return self._atlas.surface_of(picture).texture
        if picture not in self._textures:
            texture = self._textures[picture] = new_texture(self._gl, picture.size, self._smooth)
            texture.write(premultiply(picture.pixels[::-1]))
            texture.repeat_x = texture.repeat_y = True
        self._used.add(picture)
        return self._textures[picture]

    def _compile(self, shader: Shader) -> moderngl.VertexArray:
        if len(self._triangles) == MAX_PROGRAMS:
            oldest = self._triangles.pop(next(iter(self._triangles)))
            oldest.program.release()
            oldest.release()
        prelude, (path, code) = load_shader(self._gl, "prelude.frag"), source_of(shader)
        try:
            program = self._gl.program(
                vertex_shader=load_shader(self._gl, "screen.vert"),
                fragment_shader=prelude + code,
            )
        except moderngl.Error as error:
            raise FileError(f"{path}{explain(str(error), prelude.count(chr(10)))}") from None
        return self._gl.vertex_array(program, [(self._corners, "2u1", "corner")])


def explain(log: str, lines_before: int) -> str:
    """The first error in a compiler's log, to follow the file's name."""
    for line in log.splitlines():
        if "error" in line.lower() and (found := ERROR_LINE.match(line.strip())):
            return f", line {max(int(found[1] or found[2]) - lines_before, 1)}: {found[3]}"
    return f" does not compile: {log.strip().splitlines()[-1]}"
