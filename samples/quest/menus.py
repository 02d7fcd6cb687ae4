"""The screens that lie over the game: the pause menu, the saved games, the bag and the end."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import glengine as ge
from glengine import ui

from .items import ITEMS
from .screen import GOLD, MUTED, SAVES, Screen, heading, lazy
from .sprites import still

if TYPE_CHECKING:
    from .adventure import Adventure

SLOTS = ("slot 1", "slot 2", "slot 3")
PLACES = {
    "village": lazy("Emberwick"),
    "cottage": lazy("Maren's cottage"),
    "smithy": lazy("The smithy"),
    "inn": lazy("The inn"),
    "barrow": lazy("The barrow"),
    "lair": lazy("The nest"),
}


def save(
    game: Adventure, slot: str, done: Callable[[ge.FileError | None], None] | None = None
) -> None:
    info = {"place": game.place, "seconds": int(game.world.time)}
    game.app.save_game(SAVES, slot, info=info, done=done)


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


class Overlay(Screen):
    overlay = True

    def show(self, title: object, *widgets: ui.Widget, width: float | None = None) -> None:
        self.dress()
        self.ui.clear()
        self.ui.add(ui.Panel(heading(title), *widgets, width=width, padding=24, spacing=8))

    def update(self, dt: float) -> None:
        if self.input.pressed("back"):
            self.app.pop()

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, *self.app.size), color="#14121f90")


class Pause(Overlay):
    def __init__(self, game: Adventure) -> None:
        self.game = game

    def start(self) -> None:
        self.show(
            lazy("Paused"),
            ui.Button(lazy("Continue"), self.app.pop),
            ui.Button(lazy("Save"), lambda: self.app.switch(Slots(self.game))),
            ui.Button(lazy("Load"), lambda: self.app.switch(Slots())),
            self.language_button(),
            ui.Button(lazy("Quit"), self.app.quit),
            width=380,
        )

    def next_language(self) -> None:
        super().next_language()
        self.game.dress()


class Slots(Overlay):
    """It saves the game that it is given, or else it loads."""

    def __init__(self, game: Adventure | None = None) -> None:
        self.game = game

    def start(self) -> None:
        saved = {each.slot: each for each in SAVES.games()}
        self.note = ui.Label("", size=17, color=GOLD, width=460, visible=False)
        rows = (self.row(slot, saved.get(slot)) for slot in SLOTS)
        back = ui.Button(lazy("Back"), self.app.pop)
        self.show(lazy("Save") if self.game else lazy("Load"), *rows, self.note, back, width=520)

    def row(self, slot: str, saved: ge.SavedGame | None) -> ui.Button:
        picture: ui.Widget = ui.Widget(width=160, height=100)
        words = [ui.Label(lazy("Empty"), color=MUTED)]
        if saved is not None:
            if saved.thumbnail is not None:
                picture = ui.Picture(saved.thumbnail, width=160)
            words = [
                ui.Label(PLACES[saved.info["place"]], color=GOLD),
                ui.Label(lazy("Time played: {time}", time=clock(saved.info["seconds"])), size=17),
                ui.Label(f"{saved.time.astimezone():%Y-%m-%d}", size=17, color=MUTED),
            ]
        face = ui.Row(picture, ui.Column(*words, spacing=2, width=240), spacing=16, align="center")
        return ui.Button(
            face, partial(self.choose, slot), enabled=bool(saved or self.game), height=118
        )

    def choose(self, slot: str) -> None:
        if self.game is not None:
            save(self.game, slot, self.report)
            return
        try:
            self.app.load_game(SAVES, slot)
        except ge.FileError as error:
            self.report(error)

    def report(self, error: ge.FileError | None) -> None:
        if error is None:
            self.sound("star")
            self.app.pop()
        else:
            self.note.text, self.note.visible = str(error), True


class Bag(Overlay):
    def __init__(self, game: Adventure) -> None:
        self.game = game

    def start(self) -> None:
        self.pockets = {
            item: ui.Button(
                ui.Picture(still(item), width=64), partial(self.use, item), width=100, height=90
            )
            for item in self.game.bag
        }
        spare = (
            ui.Button("", width=100, height=90, enabled=False) for _ in range(8 - len(self.pockets))
        )
        self.name, self.about = (
            ui.Label("", color=GOLD),
            ui.Label("", size=19, width=424, height=56),
        )
        self.show(
            lazy("Bag"),
            ui.Grid(*self.pockets.values(), *spare, columns=4, spacing=8),
            self.name,
            self.about,
        )

    def use(self, item: str) -> None:
        if item == "potion":
            self.game.drink()
            self.app.pop()

    def update(self, dt: float) -> None:
        for item, pocket in self.pockets.items():
            if pocket is self.ui.focused:
                self.name.text, self.about.text = ITEMS[item]
        if self.input.pressed("bag") or self.input.pressed("back"):
            self.app.pop()


class TheEnd(Overlay):
    def __init__(self, game: Adventure) -> None:
        self.game = game

    def start(self) -> None:
        is_best = "shared flame" in self.game.deeds
        verdict = lazy("Everyone is warm.") if is_best else lazy("Was there another way?")
        self.show(
            lazy("The End"),
            ui.Label(verdict, align="center"),
            ui.Label(lazy("Time played: {time}", time=clock(self.game.world.time)), align="center"),
            ui.Button(lazy("New game"), self.begin_again),
            ui.Button(lazy("Quit"), self.app.quit),
            width=380,
        )

    def begin_again(self) -> None:
        self.app.pop()
        self.app.switch(type(self.game), transition="fade")

    def update(self, dt: float) -> None:
        """There is no way back."""
