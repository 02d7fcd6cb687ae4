"""OpenGL contexts: making one with no window, and keeping the right one current."""

import sys
import threading
from typing import Any, ClassVar

import moderngl

from glengine.errors import DeviceError
from glengine.graphics import forking

VERSIONS = ((3, 3), (3, 1))  # macOS needs the first; a Raspberry Pi has only the second
GL_PACKAGES = "libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0"
# glcontext's settings for a headless context. Naming the libraries saves a slow search for them.
EGL = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
HEADLESS: dict[str, Any] = EGL if sys.platform == "linux" else {}


def no_gl(cause: object) -> DeviceError:
    if sys.platform == "linux":
        fix = f"install Mesa (sudo apt install {GL_PACKAGES}) or your GPU's driver"
    else:
        fix = "update your graphics driver"
    return DeviceError(f"OpenGL 3.1 is not available ({cause}): {fix}")


class Context:
    """A moderngl context that belongs to the thread that made it."""

    _current: ClassVar[dict[int, "Context"]] = {}

    def __init__(self, gl: moderngl.Context, *, has_window: bool = False) -> None:
        self.gl, self._has_window = gl, has_window
        self._thread, self._generation = threading.get_ident(), forking.generation
        Context._current[self._thread] = self
        if gl.version_code < 330 and "GL_ARB_instanced_arrays" not in gl.extensions:
            self.close()
            raise no_gl("the driver lacks GL_ARB_instanced_arrays")

    @property
    def is_inherited(self) -> bool:
        """Whether it was made before a fork, by the parent of this process."""
        return self._generation != forking.generation

    @staticmethod
    def current() -> "Context | None":
        return Context._current.get(threading.get_ident())

    @staticmethod
    def release_current() -> None:
        """Make way for another context on this thread. EGL and GLX cannot both have one."""
        current = Context._current.get(threading.get_ident())
        if current is None:
            return
        current.check_process()  # unbinding waits for what it has drawn
        del Context._current[current._thread]
        # Leaving unbinds a context of EGL's or GLFW's. In glcontext's WGL, CGL and GLX backends it
        # binds whichever was current on entering, so it is safe only straight after entering. They
        # need no unbinding, since the next context is of the same API.
        with current.gl:
            pass

    @staticmethod
    def headless() -> "Context":
        with forking.starting_driver():
            Context.release_current()
            for major, minor in VERSIONS:
                try:
                    gl = moderngl.create_context(
                        100 * major + 10 * minor, standalone=True, **HEADLESS
                    )
                except Exception as error:  # glcontext raises nothing more specific
                    cause = str(error)
                else:
                    return Context(gl)
        raise no_gl(cause)

    def activate(self) -> None:
        if self._generation != forking.generation:
            self.check_process()
        if Context._current.get(self._thread) is not self:
            Context.release_current()
            self.gl.__enter__()  # type: ignore[no-untyped-call]
            Context._current[self._thread] = self

    def close(self) -> None:
        if self.is_inherited:  # it is the parent's to close
            return
        other = Context._current.get(self._thread)
        if other is self:
            Context.release_current()
        self.gl.release()
        if other is not None and other is not self:  # WGL, CGL and GLX have just unbound it
            other.gl.__enter__()  # type: ignore[no-untyped-call]

    def check_process(self) -> None:
        """Raises DeviceError if a fork has made it unusable."""
        if self._generation == forking.generation:
            return
        if self._has_window:
            raise forking.refusal("this process was forked from one that had a window")
        forking.check_driver()
