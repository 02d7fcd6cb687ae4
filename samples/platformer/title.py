"""The title, over the first level."""

import math
from functools import partial

import glengine as ge
from glengine import ui

from .level import LEVELS, Level, plate
from .progress import Progress, load_progress
from .things import Coin, Tree


class Title(ge.Scene):
    def start(self) -> None:
        self.camera.limits = self.load_map("../art/meadow.tmx", Coin, Tree).bounds
        self.camera.zoom, self.camera.position = 2, (240, 200)
        self.world.tween(self.camera, 60, position=(2200, 200), times=math.inf, yoyo=True)
        self.audio.play(self.assets.music("../sound/stroll.ogg"), times=math.inf, volume=0.4)
        saved = load_progress()
        can_go_on = 0 <= saved.level < len(LEVELS) and saved != Progress()
        buttons = (
            ui.Button("Continue", partial(self.play, saved), visible=can_go_on),
            ui.Button("New game", partial(self.play, Progress())),
            ui.Button("Quit", self.app.quit),
        )
        self.ui.add(plate("FOXTROT", "Over the meadow and under the hill.", *buttons))

    def play(self, progress: Progress) -> None:
        self.app.switch(Level(progress), transition="iris", seconds=0.7)

    def update(self, dt: float) -> None:
        if self.input.pressed("escape"):
            self.app.quit()
        elif self.app.headless and self.world.time >= 0.5:
            self.play(Progress())
