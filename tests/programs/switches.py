"""Switches scenes that each load an image and show text of their own, and prints what is held."""

import gc
import json
import sys
from pathlib import Path

import moderngl
import numpy as np
import PIL.Image

import glengine as ge

FOLDER, COUNT = Path(sys.argv[1]), int(sys.argv[2])
KINDS = ("Texture", "Framebuffer", "Buffer", "VertexArray", "Program", "Renderbuffer")


class Room(ge.Scene):
    def __init__(self, number):
        self.number = number

    def start(self):
        path = FOLDER / f"{self.number}.bmp"
        PIL.Image.new("RGB", (256, 256), (self.number % 256, self.number // 256, 9)).save(path)
        self.world.spawn(ge.Entity, image=path)
        path.unlink()
        made = ge.Image(np.full((100, 100, 3), self.number % 256, np.uint8))
        self.world.spawn(ge.Entity, image=ge.Animation([made]))
        self.target = ge.RenderTarget((64, 64))
        self.ui.add(ge.ui.Button(f"Room {self.number}"))
        self.add_layer(ge.ParticleLayer("dust")).burst((5, 5), 10)

    def draw(self, canvas):
        with canvas.onto(self.target):
            canvas.text(
                f"{self.number}{chr(0x4E00 + self.number)}", (0, 0), size=8 + self.number % 150
            )
        canvas.image(self.target, (32, 32))


def count_objects(kind):
    """moderngl frees nothing by itself, so what is not released stays in the driver."""
    cls, live = getattr(moderngl, kind), [0]
    make, release = "vertex_array" if kind == "VertexArray" else kind.lower(), cls.release
    original = getattr(moderngl.Context, make)

    def made(*arguments, **options):
        live[0] += 1
        return original(*arguments, **options)

    def released(self):
        live[0] -= 1
        release(self)

    setattr(moderngl.Context, make, made)
    cls.release = released
    return live


counters, samples = [count_objects(kind) for kind in KINDS], []
with ge.App(Room(0), size=(64, 64), headless=True) as app:
    for number in range(1, COUNT + 1):
        app.switch(Room(number), transition="fade")
        app.run(1)
        if number % 10 == 0:
            gc.collect() if number % 50 == 0 else None
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            samples.append((pages * 4096 / 1e6, sum(live[0] for live in counters)))
print(json.dumps(samples))
