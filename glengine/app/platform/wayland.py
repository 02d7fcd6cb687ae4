"""Asks a Wayland compositor whether it has a seat, since GLFW 3.4 crashes on one that has none."""

import os
import socket
import struct
import sys

DISPLAY, REGISTRY, CALLBACK = 1, 2, 3  # the ids of objects
SYNC, GET_REGISTRY = 0, 1
MOST_GLOBALS = 10_000


def lacks_a_seat() -> bool:
    """False if it cannot be asked: GLFW then says what is wrong."""
    if sys.platform != "linux":
        return False
    name = os.environ.get("WAYLAND_DISPLAY", "wayland-0")
    try:
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(2)
            line.connect(os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), name))
            for request, new in ((GET_REGISTRY, REGISTRY), (SYNC, CALLBACK)):
                line.sendall(struct.pack("=3I", DISPLAY, 12 << 16 | request, new))
            with line.makefile("rb") as answers:
                for _ in range(MOST_GLOBALS):
                    sender, word = struct.unpack("=2I", answers.read(8))
                    if sender != REGISTRY:
                        return bool(sender == CALLBACK)  # which comes after all that it has
                    if b"wl_seat\0" in answers.read(max((word >> 16) - 8, 0)):
                        break
    except (OSError, struct.error):
        pass
    return False
