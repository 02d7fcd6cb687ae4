"""Title, play, pause and game over."""

import math
import string

import glengine as ge
from glengine.events import Tap, Typed

from . import board
from .battle import Battle
from .cards import GOLD, INK, MUTED, card, table
from .records import Entry, Records, load_records
from .things import HEIGHT, WIDTH, Noise

ACTIONS = {
    "fire": ["space", "pad_a", "pad_right_trigger"],
    "start": ["enter", "kp_enter", "pad_start"],
    "break": ["p", "escape", "pad_start"],
    "back": ["escape", "pad_b"],
    "give_up": ["q", "pad_back"],
}
VOLUMES = {"shot": 0.22, "flak": 0.4, "hit": 0.3, "blast": 0.6, "boom": 0.9, "star": 0.6}
LETTERS = string.ascii_uppercase + string.digits + " "


class Screen(ge.Scene):
    records: Records

    def play_theme(self, name: str) -> None:
        music = self.assets.music(f"sound/{name}.ogg")
        playing = [v for v in self.audio.voices if isinstance(v.source, ge.audio.Music)]
        if all(voice.source is not music for voice in playing):
            last = playing[0] if playing else None
            self.audio.play(music, times=math.inf, volume=0.55, fade=1.2, replace=last)

    def take_common_keys(self, *, letters: bool = True) -> None:
        if self.input.pressed("f11"):
            self.app.fullscreen = not self.app.fullscreen
        if letters and self.input.pressed("m"):
            self.audio.master.volume = self.records.muted
            self.records.muted = not self.records.muted
            self.records.save()


class Title(Battle, Screen):
    everyones: tuple[Entry, ...] = ()

    def start(self) -> None:
        super().start()
        self.records = load_records()
        self.input.bind_all(ACTIONS)
        self.audio.master.volume = not self.records.muted
        self.play_theme("title")
        self.world.after(0.5, board.look, self.show_board)

    def show_board(self, entries: list[Entry]) -> None:
        self.everyones = tuple(entries)

    def update(self, dt: float) -> None:
        super().update(dt)
        self.take_common_keys()
        if self.input.pressed("fire") or self.input.pressed("start"):
            self.app.switch(Play(self.records))
        elif self.input.pressed("escape"):
            self.app.quit()
        elif self.app.headless and self.world.time >= 1:
            self.app.switch(Play(self.records, demo=True))

    @ge.on(Tap)
    def tapped(self, event: Tap) -> None:
        self.app.switch(Play(self.records, touch=True))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        keys = {
            "Arrows, WASD or a stick": "fly",
            "Space or A": "fire",
            "P or Start": "pause",
            "Tab": "show the aces' plans",
            "M, F11": "mute, full screen",
            "Esc": "quit",
        }
        card(canvas, 80, "ISLAND PATROL", "Press Space, or tap, to take off", keys)
        if self.everyones and self.world.time % 8 < 4:
            table(canvas, 446, list(self.everyones), "LEADERBOARD")
        else:
            table(canvas, 446, self.records.table)


class Play(Battle, Screen):
    """As a `demo`, the autopilot flies until someone takes over.

    By `touch`, the guns fire by themselves, since there is only one pointer.
    """

    demo: bool

    def __init__(self, kept: Records, *, demo: bool = False, touch: bool = False) -> None:
        self.records, self.demo, self.touch = kept, demo, touch

    def start(self) -> None:
        super().start()
        self.input.bind_all(ACTIONS)
        self.play_theme("battle")
        if self.touch:
            self.touch_controls += [
                ge.TouchStick((110, HEIGHT - 110), radius=72),
                ge.TouchButton("break", (WIDTH - 48, 92), radius=28, label="II"),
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

    @ge.on(Noise)
    def hear(self, noise: Noise) -> None:
        self.audio.play(
            self.assets.sound(f"sound/{noise.name}.wav"),
            volume=VOLUMES[noise.name],
            pan=min(max(noise.x / WIDTH - 0.5, -0.5), 0.5) * 1.4,
            pitch=1 if noise.name == "star" else 0.92 + self.world.tick * 7 % 17 / 100,
        )

    @ge.on(ge.events.PadChanged)
    def pad_changed(self, event: ge.events.PadChanged) -> None:
        if not event.connected and self.app.scene is self:
            self.app.push(Pause(self))

    def pause(self) -> None:
        if self.app.paused:  # minimised: come back to the pause screen, not to a bullet
            self.app.push(Pause(self))

    def out_of_lives(self) -> None:
        self.app.push(GameOver(self))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        canvas.rect((0, 0, WIDTH, 40), color=INK + "b0")
        canvas.text(f"{self.score:,}", (14, 20), size=24, color=GOLD, anchor="left")
        canvas.text(f"Wave {max(self.wave, 1)}", (WIDTH / 2, 20), color=MUTED, anchor="center")
        for life in range(self.lives):
            canvas.image("art/player.png", (WIDTH - 26 - 34 * life, 20), scale=0.5)


class Menu(Screen):
    overlay = True

    def __init__(self, game: Play) -> None:
        self.game, self.records = game, game.records

    def start(self) -> None:
        self.world.tween(self.audio.bus("music"), 0.3, volume=0.35)

    def exit(self) -> None:
        self.audio.bus("music").volume = 1

    def leave_for(self, scene: ge.Scene) -> None:
        self.app.pop()
        self.app.switch(scene)

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, WIDTH, HEIGHT), color=INK + "60")


class Pause(Menu):
    def start(self) -> None:
        super().start()
        if self.game.touch:
            self.touch_controls += [
                ge.TouchButton("give_up", (WIDTH / 2 - 80, 560), radius=52, label="give up"),
                ge.TouchButton("break", (WIDTH / 2 + 80, 560), radius=52, label="fly on"),
            ]

    def update(self, dt: float) -> None:
        self.take_common_keys()
        if self.input.pressed("break"):
            self.app.pop()
        elif self.input.pressed("give_up"):
            self.leave_for(Title())

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        card(
            canvas,
            240,
            "PAUSED",
            "Stars add a gun",
            {"P or Start": "fly on", "Q or Back": "give up"},
        )


class GameOver(Menu):
    entry: Entry | None
    renamed: bool = False

    def start(self) -> None:
        super().start()
        game = self.game
        self.entry = None if game.demo else self.records.enter(game.score, game.wave)
        self.problem = self.records.save() if self.entry else ""

    def exit(self) -> None:
        super().exit()
        if self.renamed and self.entry:
            self.entry.name = self.records.pilot = self.entry.name.strip() or self.records.pilot
            self.records.save()
        if self.game.score and not self.game.demo:
            board.post(Entry(self.records.pilot, self.game.score, self.game.wave))

    @property
    def ready(self) -> bool:
        """Not while the player's hands are still flying."""
        return self.world.time > 0.6

    def update(self, dt: float) -> None:
        self.take_common_keys(letters=False)
        if self.entry and self.input.pressed("backspace"):
            self.entry.name, self.renamed = self.entry.name[:-1], True
        if self.input.pressed("start") or (self.ready and self.input.pressed("pad_a")):
            self.leave_for(Play(self.records))
        elif self.input.pressed("back") or (self.game.demo and self.world.time > 2):
            self.leave_for(Title())

    @ge.on(Typed)
    def typed(self, event: Typed) -> None:
        letters = "".join(letter for letter in event.text.upper() if letter in LETTERS)
        if self.entry and self.ready and (self.renamed or letters.strip()):
            self.entry.name = (self.entry.name * self.renamed + letters)[:10]
            self.renamed = True

    @ge.on(Tap)
    def tapped(self, event: Tap) -> None:
        if self.ready:
            self.leave_for(Play(self.records, touch=True))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        keys = {"Type": "your name"} if self.entry else {}
        keys |= {"Enter, Start or tap": "fly again", "Esc or B": "title"}
        card(canvas, 130, "GAME OVER", self.problem or f"Score {self.game.score:,}", keys)
        table(canvas, 316 + 30 * len(keys), self.records.table, mine=self.entry)
