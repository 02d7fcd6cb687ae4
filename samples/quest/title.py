"""The title, over the village at dusk."""

import math

import glengine as ge
from glengine import ui

from .adventure import SORTED, Adventure
from .menus import Slots
from .screen import GOLD, INK, LANGUAGES, SAVES, WORDS, ZOOM, Screen, lazy
from .things import Bush, Flame, Lamp, Pot, Sign


class Title(Screen):
    def start(self) -> None:
        chosen = SAVES.load("language", "")
        WORDS.language = chosen if chosen in LANGUAGES else WORDS.player_language()
        self.dress()
        self.add_layer(ge.LightLayer(ambient="#9078b0"))
        village = self.load_map("art/village.tmx", Lamp, Bush, Pot, Sign)
        self.sort_layers(*SORTED)
        beacon = next(each for each in village.objects if each.name == "beacon")
        self.world.spawn(Flame, position=beacon.position + Flame.ON_BEACON)
        self.camera.zoom, self.camera.position = ZOOM, (385, 305)
        self.world.tween(self.camera, 20, position=(430, 305), times=math.inf, yoyo=True)
        self.play_theme("title")
        buttons = (
            ui.Button(lazy("New game"), self.begin),
            ui.Button(lazy("Load"), lambda: self.app.push(Slots()), enabled=bool(SAVES.games())),
            self.language_button(),
            ui.Button(lazy("Quit"), self.app.quit),
        )
        self.ui.add(ui.Panel(*buttons, width=340, spacing=6), "bottom_left", margin=32)

    def begin(self) -> None:
        self.app.switch(Adventure, transition="fade", seconds=1)

    def update(self, dt: float) -> None:
        if self.app.headless and self.world.tick == 30:
            self.begin()

    def draw(self, canvas: ge.Canvas) -> None:
        name, at = lazy("The Stolen Flame"), (self.app.size[0] / 2, 90)
        canvas.text(name, at, size=72, anchor="center", color=GOLD, outline=6, outline_color=INK)
