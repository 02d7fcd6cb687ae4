"""The GL side of fog: a texel for each cell, and one quad over the view."""

import math
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from glengine._core.profiling import phase
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.ai.cell_layout import CellLayout
from glengine.graphics.fog import FogLayer, fog_of
from glengine.graphics.quads import QuadDrawer, load_shader

BORDER = 1  # cells around the grid, which are never seen


class FogTexture:
    """Each cell of the native grid is four bytes: seen and explored, and what they fade from."""

    def __init__(self, gl: moderngl.Context, layout: CellLayout) -> None:
        self._width, height = (side + 2 * BORDER for side in layout.native_size)
        self._layout = layout
        self._texels = np.zeros((height * self._width, 4), np.uint8)
        self._fading = np.empty(0, np.intp)  # texels
        self.texture = gl.texture((self._width, height), 4, self._texels)
        self.texture.repeat_x = self.texture.repeat_y = False
        self.masks = np.zeros((2, *layout.size[::-1]), bool)
        self.changed_at = self.drawn_at = -math.inf  # in seconds
        self.is_in_use = True

    def progress(self, now: float, fade: float) -> float:
        """How much of the last change shows. A restore can turn time back."""
        return (now - self.changed_at) / fade if 0 <= now - self.changed_at < fade else 1

    @phase("upload")
    def change(self, masks: NDArray[np.bool_], progress: float) -> None:
        """Start a fade from what shows now. It touches only the cells that change or fade."""
        texels, fading = self._texels, self._fading
        after, before = texels[fading, :2], texels[fading, 2:]
        shown = after * progress + before * (1.0 - progress)
        texels[fading, 2:] = np.where(after, np.ceil(shown), shown)
        cells = np.flatnonzero((masks != self.masks).any(axis=0))
        us, vs = self._layout.to_native(*np.divmod(cells, masks.shape[2])[::-1])
        changed = (vs + BORDER) * self._width + us + BORDER
        texels[changed, :2] = masks.reshape(2, -1)[:, cells].T * np.uint8(255)
        touched = np.union1d(fading, changed)
        self.masks = masks
        self._fading = touched[(texels[touched, :2] != texels[touched, 2:]).any(axis=1)]
        if touched.size:
            top, bottom = int(touched[0]) // self._width, int(touched[-1]) // self._width + 1
            rows = texels[top * self._width : bottom * self._width]
            self.texture.write(rows, (0, top, self._width, bottom - top))


class FogDrawer:
    def __init__(self, gl: moderngl.Context, quads: QuadDrawer) -> None:
        self._gl, self._quads = gl, quads
        self._program: Any = gl.program(
            vertex_shader=load_shader(gl, "fog.vert"), fragment_shader=load_shader(gl, "fog.frag")
        )
        corners = gl.buffer(np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32))
        self._vertices = gl.vertex_array(self._program, [(corners, "2f", "corner")])
        self._textures: dict[FogLayer, FogTexture] = {}

    def release_unused(self) -> None:
        """Between frames: release what the last one did not draw."""
        for layer, fog in list(self._textures.items()):
            if not fog.is_in_use:
                self._textures.pop(layer).texture.release()
            fog.is_in_use = False

    def draw(self, layer: FogLayer, view: Rect, origin: Vec2, now: float, dt: float) -> None:
        """`now` is in seconds, and the layer last changed at most `dt` before."""
        terrain, masks = fog_of(layer)
        layout, program = terrain.layout, self._program
        if (fog := self._textures.get(layer)) is None:
            fog = self._textures[layer] = FogTexture(self._gl, layout)
            fog.change(masks, 1)
        elif masks is not fog.masks:
            fog.change(masks, fog.progress(now - dt, layer.fade))
            # After many ticks with no frame, as in a headless test, the change may be an old one.
            fog.changed_at = now - dt if now - dt - fog.drawn_at < layer.fade else -math.inf
        fog.drawn_at = now

        def in_cells(way: Vec2) -> Vec2:
            across, down = layout.across, layout.down
            return Vec2(way.cross(down), across.cross(way)) / across.cross(down)

        corner = Vec2(view.x, view.y)
        program["view"].write(self._quads.view)
        program["area"].value = (*(corner - origin), view.width, view.height)
        program["first"].value = tuple(
            in_cells(corner - terrain.position - layout.first) + Vec2(BORDER, BORDER)
        )
        program["sides"].value = (*in_cells(Vec2(view.width, 0)), *in_cells(Vec2(0, view.height)))
        alpha = layer.color[3] / 255 * min(max(layer.opacity, 0), 1)
        color = [
            part / 255 * tint for part, tint in zip(layer.color, self._quads.tint, strict=True)
        ]
        alpha *= self._quads.tint[3]
        program["fog"].value = (*(part * alpha for part in color[:3]), alpha)
        program["dim"].value = min(max(layer.dim, 0), 1)
        program["progress"].value = fog.progress(now, layer.fade)
        program["outline"].value = 0 if layer.soft else 6 if layout.is_hexagonal else 4
        fog.texture.use(0)
        fog.is_in_use = True
        self._vertices.render(moderngl.TRIANGLE_STRIP)
        self._quads.calls += 1
