"""Imports GLFW quickly."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from glengine.errors import DeviceError


def is_wayland() -> bool:
    is_alone = bool(os.environ.get("WAYLAND_DISPLAY")) and not os.environ.get("DISPLAY")
    return sys.platform == "linux" and (os.environ.get("XDG_SESSION_TYPE") == "wayland" or is_alone)


def _bundled_library() -> Path | None:
    """The library in the Linux wheel for this desktop."""
    spec = find_spec("glfw")
    if sys.platform != "linux" or spec is None or spec.origin is None:
        return None
    if "PYGLFW_LIBRARY" in os.environ or "PYGLFW_LIBRARY_VARIANT" in os.environ:
        return None
    variant = "wayland" if is_wayland() else "x11"
    path = Path(spec.origin).with_name(variant) / "libglfw.so"
    return path if path.is_file() else None


def _pin_gamepad_libraries() -> None:
    """GLFW unloads these as it ends. Wine's still have a thread then, which would crash."""
    if sys.platform == "win32":
        for name in ("dinput8", "xinput1_4"):
            with suppress(OSError):
                ctypes.WinDLL(name)  # which is never unloaded


@cache
def import_glfw() -> Any:
    _pin_gamepad_libraries()
    # Unless it is told which library to use, `glfw` starts a Python process to test each one.
    bundled = _bundled_library()
    if bundled:
        os.environ["PYGLFW_LIBRARY"] = str(bundled)
    # It also sets up cffi if that is installed, which takes 30 ms and serves only Vulkan.
    hide_cffi = "cffi" not in sys.modules
    if hide_cffi:
        sys.modules["cffi"] = None  # type: ignore[assignment]
    try:
        return import_module("glfw")
    except (ImportError, OSError) as error:
        raise DeviceError(
            "GLFW cannot be loaded: install the window system's libraries (libx11-6), "
            f"or go without a window (--headless, headless=True). It said: {error}"
        ) from None
    finally:
        if hide_cffi:
            del sys.modules["cffi"]
        if bundled:
            del os.environ["PYGLFW_LIBRARY"]
