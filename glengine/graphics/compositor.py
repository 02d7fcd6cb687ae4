"""Blend modes. A frame that has any is drawn into textures, so that a shader can read it back."""

from typing import Any

import moderngl

from glengine.graphics.quads import load_shader
from glengine.maps.layers import BLENDS


class Compositor:
    """`scene` has what is drawn so far, and `sheet` the one layer that is to be blended with it."""

    def __init__(self, gl: moderngl.Context, size: tuple[int, int]) -> None:
        self.size, self._gl = size, gl
        self.scene, self.sheet, self._spare = (
            gl.framebuffer([gl.texture(size, 4)]) for _ in range(3)
        )
        self._program: Any = gl.program(
            vertex_shader=load_shader(gl, "blend.vert"),
            fragment_shader=load_shader(gl, "blend.frag"),
        )
        self._corners = gl.buffer(b"\0\0\2\0\0\2")
        self._triangle = gl.vertex_array(self._program, [(self._corners, "2u1", "corner")])
        self._program["below"] = 0
        self._program["above"] = 1

    def wipe(self) -> None:
        self.sheet.clear(viewport=(0, 0, *self.size))

    def blend(self, mode: str) -> None:
        self._spare.viewport = self._spare.scissor = (0, 0, *self.size)
        self._spare.use()
        self._draw(BLENDS.index(mode))
        self.scene, self._spare = self._spare, self.scene

    def present(self) -> None:
        """Into the framebuffer that is in use."""
        self._draw(-1)

    def release(self) -> None:
        for framebuffer in (self.scene, self.sheet, self._spare):
            framebuffer.color_attachments[0].release()
            framebuffer.release()
        for part in (self._triangle, self._corners, self._program):
            part.release()

    def _draw(self, mode: int) -> None:
        textures: list[Any] = [each.color_attachments[0] for each in (self.scene, self.sheet)]
        for unit, texture in enumerate(textures):
            texture.use(unit)
        self._program["mode"].value = mode
        self._gl.disable(moderngl.BLEND)
        self._triangle.render(moderngl.TRIANGLES, 3)
        self._gl.enable(moderngl.BLEND)
