"""Framebuffers that are read back."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from glengine.graphics.compositor import Target


def offscreen_target(gl: moderngl.Context, size: tuple[int, int], dtype: str = "f1") -> Target:
    framebuffer = gl.framebuffer([gl.renderbuffer(size, dtype=dtype)])
    return Target(framebuffer, size, (0, 0, *size), size)


def release_target(target: Target) -> None:
    target.framebuffer.color_attachments[0].release()
    target.framebuffer.release()


def read_pixels(target: Target) -> NDArray[np.uint8]:
    width, height = target.whole
    data = target.framebuffer.read((0, 0, width, height), components=4)
    return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1].copy()
