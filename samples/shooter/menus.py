"""Loading, the title and the options."""

from functools import partial

import glengine as ge
from glengine import ui

from . import board
from .battle import Battle
from .records import DIFFICULTIES, Entry, Records, load_records
from .screen import ACTIONS, GOLD, INK, KEYS, MUTED, PANEL, Screen
from .things import HEIGHT, WIDTH


class Loading(Screen):
    background = INK

    def start(self) -> None:
        self.records = load_records()
        art, sound = self.assets.path("art"), self.assets.path("../sound")
        files = [*sorted(art.glob("*.png")), art / "islands.tmx", *sorted(sound.glob("*.wav"))]
        self.loading = self.assets.preload(files, music=[sound / "title.ogg", sound / "battle.ogg"])
        self.bar = ui.ProgressBar(width=320)
        note = ui.Label(self.say("Loading"), color=MUTED, align="center")
        self.ui.add(ui.Column(self.heading("ISLAND PATROL"), self.bar, note, spacing=18))

    def update(self, dt: float) -> None:
        self.bar.value = self.loading.progress
        if self.loading.done:
            self.app.switch(Title(self.records), transition="crossfade")


class Title(Battle, Screen):
    """The game plays itself behind the menu."""

    everyones: tuple[Entry, ...] = ()

    def __init__(self, kept: Records) -> None:
        self.records = kept

    def start(self) -> None:
        super().start()
        self.input.bind_all(ACTIONS)
        self.play_theme("title")
        self.world.after(0.5, board.look, self.show_board)
        self.world.every(4, self.show_scores)
        self.resume()

    def resume(self) -> None:
        """The options may have changed the language."""
        choices = {"Play": self.take_off, "Options": self.open_options, "Quit": self.app.quit}
        buttons = [ui.Button(self.say(text), action) for text, action in choices.items()]
        self._play = buttons[0]
        menu = ui.Panel(self.heading("ISLAND PATROL"), *buttons, width=PANEL)
        self.ui.clear()
        self._panels = self.ui.add(ui.Column(menu, ui.Widget(), spacing=14), "top", margin=70)
        self.show_scores()

    def pause(self) -> None:
        self._panels.visible = self.app.paused

    def show_board(self, entries: list[Entry]) -> None:
        self.everyones = tuple(entries)

    def show_scores(self) -> None:
        self._panels.remove(self._panels.children[-1])
        if self.everyones and self.world.time % 8 >= 3.9:
            self._panels.add(self.table(list(self.everyones), "LEADERBOARD"))
        else:
            self._panels.add(self.table(self.records.table, "HIGH SCORES"))
        self._panels.children[-1].visible = bool(self.everyones or self.records.table)

    def take_off(self, *, demo: bool = False) -> None:
        from .play import Play

        by_pointer = self._play.rect.contains(self.input.pointer)
        self.app.switch(
            Play(self.records, demo=demo, touch=by_pointer and not demo), transition="iris"
        )

    def open_options(self) -> None:
        self.app.push(Options(self.records))

    def update(self, dt: float) -> None:
        super().update(dt)
        self.take_common_keys()
        if self.input.pressed("escape"):
            self.app.quit()
        elif self.app.headless and self.world.time >= 1:
            self.take_off(demo=True)

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        canvas.rect((0, HEIGHT - 34, WIDTH, 34), color=INK + "d0")
        canvas.text(self.say(KEYS), (WIDTH / 2, HEIGHT - 17), size=17, color=MUTED, anchor="center")


class Options(Screen):
    overlay = True

    def __init__(self, kept: Records) -> None:
        self.records = kept

    def start(self) -> None:
        self.build()

    def build(self, focus: int = 0) -> None:
        kept, level = self.records, DIFFICULTIES[self.records.level]
        controls = {
            "Language": ui.Button("中文" if kept.chinese else "English", self.change_language),
            "Difficulty": ui.Button(self.say(level.name), self.change_difficulty),
            "Music": ui.Slider(
                kept.music, step=0.1, on_change=partial(self.change_volume, "music")
            ),
            "Effects": ui.Slider(
                kept.effects, step=0.1, on_change=partial(self.change_volume, "effects")
            ),
        }
        rows: list[ui.Widget] = []
        for name, control in controls.items():
            control.width = 220
            rows.append(ui.Row(ui.Label(self.say(name), grow=True), control))
        note = self.say("An ace tries {} routes each time it thinks", level.budget)
        rows.insert(2, ui.Label(note, size=16, color=GOLD, align="right"))
        whole = ui.Toggle(self.say("Full screen"), self.app.fullscreen, on_change=self.fill_screen)
        back = ui.Button(self.say("Back"), self.app.pop)
        self.ui.clear()
        self.ui.add(
            ui.Panel(self.heading("Options"), *rows, whole, back, width=PANEL), "top", margin=70
        )
        rows[focus].focus()

    def change_language(self) -> None:
        self.records.chinese = not self.records.chinese
        self.build(0)

    def change_difficulty(self) -> None:
        self.records.difficulty = (self.records.level + 1) % len(DIFFICULTIES)
        self.build(1)

    def change_volume(self, bus: str, volume: float) -> None:
        setattr(self.records, bus, volume)
        self.records.muted = False
        self.set_volumes()
        if bus == "effects":
            self.audio.play(self.assets.sound("../sound/star.wav"), volume=0.6)

    def fill_screen(self, wanted: bool) -> None:
        self.app.fullscreen = wanted

    def update(self, dt: float) -> None:
        if self.input.pressed("back"):
            self.app.pop()

    def exit(self) -> None:
        self.records.save()
