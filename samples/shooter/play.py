"""The game that is played, its pause and its end."""

import glengine as ge
from glengine import ui

from . import board
from .battle import Battle
from .boss import Fortress
from .menus import Title
from .records import DIFFICULTIES, Entry, Records
from .screen import ACTIONS, GOLD, INK, KEYS, MUTED, PANEL, RED, Screen
from .things import HEIGHT, WIDTH, News, Noise

VOLUMES = {"shot": 0.22, "flak": 0.4, "hit": 0.3, "blast": 0.6, "boom": 0.9, "star": 0.6}
PICKUPS = {"star": "one more gun", "shield": "a shield", "bomb": "clears the sky"}


class Play(Battle, Screen):
    """As a `demo`, the autopilot flies until someone takes over.

    By `touch`, the guns fire by themselves, since there is only one pointer.
    """

    demo: bool
    touch: bool
    news: str = ""
    news_until: float = 0

    def __init__(self, kept: Records, *, demo: bool = False, touch: bool = False) -> None:
        self.records, self.demo, self.touch = kept, demo, touch
        self.difficulty = DIFFICULTIES[kept.level]

    def start(self) -> None:
        super().start()
        self.input.bind_all(ACTIONS)
        self.play_theme("battle")
        if self.touch:
            self.touch_controls += [
                ge.TouchStick((110, HEIGHT - 110), radius=72),
                ge.TouchButton("break", (WIDTH - 48, 112), radius=28, label="II"),
            ]

    def controls(self) -> tuple[ge.Vec2, bool]:
        way, firing = self.input.direction(), self.input.held("fire") or self.touch
        self.demo = self.demo and not (way or firing)
        return super().controls() if self.demo else (way, firing)

    def update(self, dt: float) -> None:
        super().update(dt)
        self.take_common_keys()
        if self.lives and self.input.pressed("break"):
            self.app.push(Pause(self))

    @ge.on(ge.events.Pressed)
    def pressed(self, event: ge.events.Pressed) -> None:
        is_key = event.actions and event.control not in event.actions
        if self.touch and is_key:  # so it was a mouse that started the game
            self.touch = False
            self.touch_controls.clear()

    @ge.on(Noise)
    def hear(self, noise: Noise) -> None:
        self.audio.play(
            self.assets.sound(f"../sound/{noise.name}.wav"),
            volume=VOLUMES[noise.name],
            pan=min(max(noise.x / WIDTH - 0.5, -0.5), 0.5) * 1.4,
            pitch=1 if noise.name == "star" else 0.92 + self.world.tick * 7 % 17 / 100,
        )

    @ge.on(News)
    def announce(self, news: News) -> None:
        self.news, self.news_until = self.say(news.text), self.world.time + 2.5

    @ge.on(ge.events.PadChanged)
    def pad_changed(self, event: ge.events.PadChanged) -> None:
        if not event.connected and self.app.scene is self:
            self.app.push(Pause(self))

    def pause(self) -> None:
        if self.app.paused:  # minimised: come back to the pause screen, not to a bullet
            self.app.push(Pause(self))

    def out_of_lives(self) -> None:
        self.app.push(GameOver(self), transition="crossfade")

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        canvas.rect((0, 0, WIDTH, 40), color=INK + "d0")
        canvas.text(f"{self.score:,}", (14, 20), size=24, color=GOLD, anchor="left")
        wave = self.say("Wave {}", max(self.wave, 1))
        canvas.text(wave, (WIDTH / 2, 20), color=MUTED, anchor="center")
        for life in range(self.lives):
            canvas.image("art/player.png", (WIDTH - 26 - 34 * life, 20), scale=0.5)
        for boss in self.world.all(Fortress):
            canvas.rect((120, 50, 400, 12), color=INK + "d0", radius=6)
            canvas.rect((122, 52, 396 * boss.health / boss.toughness, 8), color=RED, radius=4)
        if self.app.scene is self and self.world.time < self.news_until:
            canvas.text(
                self.news,
                (WIDTH / 2, 360),
                size=40,
                color=GOLD,
                anchor="center",
                outline=3,
                outline_color=INK,
            )
        if self.world.time < 6 and not self.touch:
            canvas.text(
                self.say(KEYS),
                (WIDTH / 2, HEIGHT - 20),
                size=17,
                anchor="center",
                outline=2,
                outline_color=INK,
            )


class Menu(Screen):
    overlay = True

    def __init__(self, game: Play) -> None:
        self.game, self.records = game, game.records

    def start(self) -> None:
        self.set_volumes(ducked=True)

    def exit(self) -> None:
        self.set_volumes()

    def leave_for(self, scene: ge.Scene) -> None:
        self.app.pop()
        self.app.switch(scene, transition="fade")

    def to_title(self) -> None:
        self.leave_for(Title(self.records))

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, WIDTH, HEIGHT), color=INK + "60")


class Pause(Menu):
    def start(self) -> None:
        super().start()
        legend = [ui.Label(self.say(text), color=MUTED, height=36) for text in PICKUPS.values()]
        fly_on, give_up = (self.say(text) for text in ("Fly on", "Give up"))
        self.ui.add(
            ui.Panel(
                self.heading("PAUSED"),
                *(
                    ui.Row(ui.Picture(f"art/{name}.png"), label)
                    for name, label in zip(PICKUPS, legend, strict=True)
                ),
                ui.Button(fly_on, self.app.pop),
                ui.Button(give_up, self.to_title),
                width=PANEL - 100,
            )
        )

    def update(self, dt: float) -> None:
        self.take_common_keys()
        if self.input.pressed("break"):
            self.app.pop()


class GameOver(Menu):
    entry: Entry | None

    def start(self) -> None:
        super().start()
        game = self.game
        self.entry = None if game.demo else self.records.enter(game.score, game.wave)
        lead = (self.entry and self.records.save()) or self.say("Score {:,}", game.score)
        again = ui.Button(self.say("Fly again"), self.fly_again, grow=True)
        self.name = ui.TextField(
            placeholder=self.records.pilot,
            max_length=10,
            on_change=self.rename,
            on_submit=lambda _: again.focus(),
            grow=True,
        )
        panel = ui.Panel(
            self.heading("GAME OVER"),
            ui.Label(lead, size=24, align="center"),
            ui.Row(ui.Label(self.say("Your name")), self.name, visible=self.entry is not None),
            ui.Row(again, ui.Button(self.say("Title"), self.to_title, grow=True)),
            width=PANEL,
            enabled=False,  # while the player's hands are still flying
        )
        self.world.after(0.7, setattr, panel, "enabled", True)
        self.panels = self.ui.add(ui.Column(panel, ui.Widget(), spacing=14))
        self.rename("")

    def rename(self, name: str) -> None:
        if self.entry is not None:
            self.entry.name = name.strip().upper()[:10] or self.records.pilot
        self.panels.remove(self.panels.children[-1])
        self.panels.add(self.table(self.records.table, "HIGH SCORES", self.entry))

    def fly_again(self) -> None:
        self.leave_for(Play(self.records, touch=self.game.touch))

    def update(self, dt: float) -> None:
        if self.input.pressed("back") or (self.game.demo and self.world.time > 2):
            self.to_title()

    def exit(self) -> None:
        super().exit()
        if self.entry is not None and self.entry.name != self.records.pilot:
            self.records.pilot = self.entry.name
            self.records.save()
        if self.game.score and not self.game.demo:
            board.post(Entry(self.records.pilot, self.game.score, self.game.wave))
