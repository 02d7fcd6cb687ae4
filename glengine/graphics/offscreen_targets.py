"""Textures that can be drawn on, and a pool of those that a frame needs for a moment."""

import moderngl

Size = tuple[int, int]


class Surface:
    """Its rows run from the bottom up, as OpenGL draws them.

    Regions go by its `size`. Its texture is larger once it has been sharpened for text.
    """

    def __init__(self, gl: moderngl.Context, size: Size, smooth: bool) -> None:
        self.size, self.smooth, self.texture = size, smooth, new_texture(gl, size, smooth)
        self.framebuffer = gl.framebuffer([self.texture])
        self.is_sampled = False  # by a shader of the game's, which may count its texels
        self.cleared_in = -2  # the last frame in which the game did so

    def clear(self) -> None:
        self.framebuffer.clear(viewport=(0, 0, self.texture.width, self.texture.height))

    def take_over(self, other: "Surface") -> None:
        """Use its texture from now on."""
        self.release()
        self.texture, self.framebuffer = other.texture, other.framebuffer

    def release(self) -> None:
        self.framebuffer.release()
        self.texture.release()


class SurfacePool:
    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._all: list[Surface] = []
        self._in_use: set[Surface] = set()
        self._used: set[Surface] = set()

    def acquire(self, size: Size, *, smooth: bool = True) -> Surface:
        alike = (each for each in self._all if (each.size, each.smooth) == (size, smooth))
        free = (each for each in alike if each not in self._in_use)
        if (surface := next(free, None)) is None:
            self._all.append(surface := Surface(self._gl, size, smooth))
        self._in_use.add(surface)
        self._used.add(surface)
        return surface

    def recycle(self, surface: Surface) -> None:
        self._in_use.discard(surface)

    def release_unused(self) -> None:
        """Between frames: release what the last one did not use."""
        if self._all:
            for surface in set(self._all) - self._used:
                surface.release()
            self._all, self._in_use, self._used = list(self._used), set(), set()


def new_texture(gl: moderngl.Context, size: Size, smooth: bool) -> moderngl.Texture:
    texture = gl.texture(size, 4)
    texture.filter = (moderngl.LINEAR if smooth else moderngl.NEAREST,) * 2
    texture.repeat_x = texture.repeat_y = False
    return texture
