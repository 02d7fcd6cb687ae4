"""OpenGL contexts: making one with no window, and keeping the right one current."""

import sys
import threading
from typing import Any, ClassVar

import moderngl

from glengine.errors import DeviceError

VERSIONS = ((3, 3), (3, 1))  # macOS needs the first; a Raspberry Pi has only the second
GL_PACKAGES = "libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0"


def no_gl(cause: object) -> DeviceError:
    if sys.platform == "linux":
        fix = f"install Mesa (sudo apt install {GL_PACKAGES}) or your GPU's driver"
    else:
        fix = "update your graphics driver"
    return DeviceError(f"OpenGL 3.1 is not available ({cause}): {fix}")


class Context:
    """A moderngl context that belongs to the thread that made it."""

    _current: ClassVar[dict[int, "Context"]] = {}

    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self._thread = threading.get_ident()
        Context._current[self._thread] = self
        if gl.version_code < 330 and "GL_ARB_instanced_arrays" not in gl.extensions:
            self.close()
            raise no_gl("the driver lacks GL_ARB_instanced_arrays")

    @staticmethod
    def let_go() -> None:
        """Leave this thread with no current context. EGL and GLX cannot both have one."""
        if current := Context._current.pop(threading.get_ident(), None):
            current.gl.__exit__(None, None, None)  # type: ignore[no-untyped-call]

    @staticmethod
    def headless() -> "Context":
        Context.let_go()
        settings: dict[str, Any] = {}
        if sys.platform == "linux":  # naming the libraries saves a slow search for them
            settings = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
        for major, minor in VERSIONS:
            try:
                gl = moderngl.create_context(100 * major + 10 * minor, standalone=True, **settings)
            except Exception as error:  # glcontext raises nothing more specific
                cause = str(error)
            else:
                return Context(gl)
        raise no_gl(cause)

    def activate(self) -> None:
        if Context._current.get(self._thread) is not self:
            Context.let_go()
            self.gl.__enter__()  # type: ignore[no-untyped-call]
            Context._current[self._thread] = self

    def close(self) -> None:
        if Context._current.get(self._thread) is self:
            Context.let_go()
        self.gl.release()
