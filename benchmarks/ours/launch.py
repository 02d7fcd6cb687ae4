"""A game that shows one picture from a file, and prints when that is done: launch PNG."""

import ctypes
import os
import sys
import time

import glengine as ge


class Hero(ge.Entity):
    image = sys.argv[1]


class Play(ge.Scene):
    def start(self) -> None:
        self.world.spawn(Hero, position=(640, 360))


if __name__ == "__main__":
    ge.App(Play, size=(1280, 720), vsync=False).run(1)
    ctypes.CDLL("libGL.so.1").glFinish()
    print(f'{{"done_at": {time.monotonic()}}}', flush=True)
    os._exit(0)
