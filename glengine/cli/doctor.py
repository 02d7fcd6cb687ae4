"""`glengine doctor`: what this machine offers, and the fix for what it lacks."""

import argparse
import platform
import sys
from collections.abc import Callable

from glengine.cli.arguments import AddParser
from glengine.errors import DeviceError

FONT_ADVICE = {
    "linux": "install one (sudo apt install fonts-noto-cjk)",
    "win32": "in Settings, under Optional features, add the Chinese supplemental fonts",
    "darwin": "download PingFang in Font Book",
}
SOUND_ADVICE = {"linux": "start PipeWire or PulseAudio, or join the `audio` group"}


def register(add_parser: AddParser) -> None:
    parser = add_parser("doctor", help="check this machine")
    parser.add_argument("--bench", action="store_true", help="also run a short benchmark")
    parser.set_defaults(run=doctor)


def doctor(options: argparse.Namespace) -> int:
    """Exits with 1 if nothing can be drawn. Having only one of the two ways is no failure."""
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    print(f"ok       System: {system}")
    if not report("Native core", check_core):
        return 1
    report("Libraries", check_libraries)
    report("Fonts", check_fonts)
    report("Sound", check_sound)
    draws = [
        report("Headless OpenGL", lambda: check_drawing(headless=True)),
        report("Window", lambda: check_drawing(headless=False)),
    ]
    if options.bench:
        from glengine.cli.bench import lines

        print()
        for line in lines(headless=draws[0], window=draws[1]):
            print(line, flush=True)
    return 0 if any(draws) else 1


def report(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"ok       {name}: {check()}")
    except DeviceError as error:
        print(f"missing  {name}: {error}")
    except ImportError as error:
        print(f"missing  {name}: {error}: install glengine again")
    else:
        return True
    return False


def check_core() -> str:
    from glengine import Circle, Entity, World

    class Ball(Entity):
        shape = Circle(1)
        body = "dynamic"

    world = World(gravity=(0, 500), bounds=(0, 0, 10, 10))
    ball = world.spawn(Ball, position=(5, 5))
    world.step(60)
    if ball.position != (5, 9):
        raise DeviceError(f"a dropped ball ended at {ball.position}: build glengine again")
    return "compiled, and simulating correctly"


def check_libraries() -> str:
    from importlib.metadata import version

    names = ("glengine", "numpy", "moderngl", "glfw", "Pillow", "miniaudio", "msgspec", "zstandard")
    return ", ".join(f"{name} {version(name)}" for name in names)


def check_fonts() -> str:
    from glengine.text.system_fonts import having

    for path, _ in having("\u6c38"):
        return f"Chinese comes from {path.name}"
    raise DeviceError(f"none has Chinese: {FONT_ADVICE.get(sys.platform, 'install one')}")


def check_sound() -> str:
    from glengine._ext.audio.mixer import NativeMixer
    from glengine.audio.device import Device

    try:
        device = Device(NativeMixer(1, 48000), 48000, 0.02)
    except DeviceError as error:
        fix = SOUND_ADVICE.get(sys.platform, "choose an output in the system's sound settings")
        raise DeviceError(f"{error}, so games will be silent: {fix}") from None
    device.close()
    return f"through {device.name}"


def check_drawing(*, headless: bool) -> str:
    from glengine import App, Canvas, Scene
    from glengine.app.app import parts_of

    class Probe(Scene):
        def draw(self, canvas: Canvas) -> None:
            canvas.rect((0, 0, 64, 64), color=(0, 255, 0))

    with App(Probe, size=(64, 64), title="glengine doctor", headless=headless) as app:
        if tuple(app.screenshot()[32, 32]) != (0, 255, 0, 255):
            raise DeviceError("a test picture came out wrong: update your graphics driver")
        info = parts_of(app).screen.open_display().context.gl.info
    device = info["GL_RENDERER"]
    software = any(name in device for name in ("llvmpipe", "softpipe", "Software"))
    note = " (drawn by the CPU: a GPU's driver would be much faster)" if software else ""
    return (
        f"{info['GL_VERSION']} on {device}{note}, textures up to {info['GL_MAX_TEXTURE_SIZE']} px"
    )
