"""A picture that a game draws on."""

from glengine._core.validation import whole_size
from glengine.assets.image import MAX_DRAWN_SIDE


class RenderTarget:
    """An offscreen image of `size` pixels that is kept on the GPU, and starts transparent.

    Draw on it under `canvas.onto(target)`. You can use it as an entity's `image`, for
    `canvas.image` and as a shader's texture. Snapshots do not include its pixels.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = whole_size(size, "size", MAX_DRAWN_SIDE)
        self._digest = self._size[0] << 16 | self._size[1]

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def __repr__(self) -> str:
        return f"<RenderTarget {self._size[0]}x{self._size[1]}>"
