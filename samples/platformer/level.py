"""One level, from its start or a checkpoint to its door."""

from copy import deepcopy

import glengine as ge
from glengine import ui

from . import things
from .foes import Bat, Foe, Slime
from .progress import Progress
from .things import CAST, MOVES, Checkpoint, Coin, Door, Heart, Hero, Lift, Spikes, Torch

SIZE = (960, 544)
LEVELS = {"meadow": "The Meadow", "cave": "The Hollow Hill"}
CLASSES = (
    things.Start,
    things.Tree,
    Torch,
    Coin,
    Heart,
    Spikes,
    Checkpoint,
    Door,
    Lift,
    Slime,
    Bat,
)
INK, GOLD, MUTED = "#10162a", "#ffd166", "#aab2c8"
KEYS = "Arrows: run    Space: jump, hold for higher    Down: drop    Esc: pause"
HEARTS = 3


class Level(ge.Scene):
    progress: Progress  # as it is now
    saved: Progress  # as it was at the last checkpoint
    hearts: int = HEARTS
    notice: tuple[str, float] = ("", 0)  # and until when

    def __init__(self, progress: Progress) -> None:
        self.progress, self.saved = deepcopy(progress), progress

    def start(self) -> None:
        world, name = self.world, list(LEVELS)[self.progress.level]
        self.area = self.load_map(f"../art/{name}.tmx", *CLASSES).bounds
        world.gravity, world.bounds = (0, things.GRAVITY), (0, -200, self.area.width, 900)
        self.input.bind_all(
            {"jump": ["space", "up", "w", "pad_a"], "break": ["escape", "p", "pad_start"]}
        )
        for coin in world.all(Coin):
            if coin.position in self.progress.taken:
                coin.destroy()
        for flag in world.all(Checkpoint):
            if self.saved.place is not None and flag.x <= self.saved.place.x:
                flag.image = MOVES["flag"]
        self.hero = world.spawn(Hero, position=self.respawn_point())
        self.camera.zoom, self.camera.limits = 2, self.area
        self.camera.follow(self.hero, dead_zone=(24, 70), offset=(24, 0), smoothing=0.1)
        self.dust = self.add_layer(
            ge.ParticleLayer("dust", lifetime=(0.2, 0.45), speed=(15, 70), drag=4, sizes=[4, 1])
        )
        if name == "cave":
            self.light_up()
        self.notice = LEVELS[name], 2.5

    def light_up(self) -> None:
        self.add_layer(ge.LightLayer(ambient="#8488b0", casters=[ge.Tile]))
        self.world.spawn(ge.Light, parent=self.hero, radius=120, color="#e6dcc0")
        for source in (*self.world.all(Torch), *self.world.all(Door)):
            light = self.world.spawn(ge.Light, parent=source, radius=110, color="#ffa040")
            pace = self.world.random.uniform(0.15, 0.3)
            self.world.tween(light, pace, radius=118, times=10**9, yoyo=True)

    def respawn_point(self) -> ge.Vec2:
        start: ge.Vec2 = self.world.all(things.Start)[0].position
        return self.saved.place or start

    def sound(self, name: str, volume: float = 0.5) -> None:
        self.audio.play(self.assets.sound(f"../sound/{name}.wav"), volume=volume)

    def update(self, dt: float) -> None:
        hero, keys = self.hero, self.input
        self.progress.seconds += dt
        if hero.on_floor and hero.falling > 250:
            self.dust.burst(hero.position + ge.Vec2(0, 9), 8)
        if hero.control(keys.direction(), keys.pressed("jump"), keys.released("jump"), dt):
            self.sound("jump", 0.3)
            self.dust.burst(hero.position + ge.Vec2(0, 9), 5)
        for _, foe in self.world.collisions(Hero, Foe):
            self.meet(foe)
        if hero.y > self.area.bottom + 20 or self.world.collisions(Hero, Spikes):
            self.hurt()
            hero.teleport(self.respawn_point())
            hero.velocity = (0, 0)
        if not self.hearts:
            hero.visible = False
            self.app.push(Card("OUCH!", "Back to the last flag.", "Try again", Level(self.saved)))
        elif keys.pressed("break"):
            self.app.push(Card("PAUSED", "Flags save your game.", "Go on", None))

    def meet(self, foe: Foe) -> None:
        hero = self.hero
        if hero.falling > 20 and hero.y < foe.y - 2:
            hero.velocity = (hero.velocity.x, -310 if self.input.held("jump") else -210)
            self.dust.burst(foe.position, 18, radius=5)
            self.sound("stomp")
            foe.destroy()
        elif hero.safe <= 0:
            hero.velocity = (150 if hero.x > foe.x else -150, -170)
            self.hurt()

    def hurt(self) -> None:
        self.hearts, self.hero.safe = max(self.hearts - 1, 0), 1.5
        self.camera.shake(7)
        self.sound("hurt")

    @ge.on_collision(Hero, Coin)
    @ge.on_collision(Hero, Heart)
    def collect(self, hero: Hero, prize: Coin | Heart, contact: ge.Contact) -> None:
        if isinstance(prize, Coin):
            self.progress.coins += 1
            self.progress.taken.append(prize.position)
        else:
            self.hearts += 1
        self.sound("coin" if isinstance(prize, Coin) else "star", 0.35)
        self.world.spawn(things.Sparkle, position=prize.position)
        prize.destroy()

    @ge.on_collision(Hero, Checkpoint)
    def reach(self, hero: Hero, flag: Checkpoint, contact: ge.Contact) -> None:
        if flag.image != MOVES["flag"]:
            flag.image, self.progress.place = MOVES["flag"], flag.position
            self.saved = deepcopy(self.progress)
            self.notice = "Saved" if self.saved.save() else "Could not save", self.world.time + 1.2
            self.sound("star")

    @ge.on_collision(Hero, Door)
    def leave(self, hero: Hero, door: Door, contact: ge.Contact) -> None:
        done = self.progress
        self.sound("star")
        if done.level + 1 < len(LEVELS):
            onward = Progress(done.level + 1, coins=done.coins, seconds=done.seconds)
            onward.save()
            self.app.switch(Level(onward), transition="iris", seconds=0.9)
        else:
            Progress().save()
            lead = f"{done.coins} coins, in {done.seconds // 60:.0f}:{int(done.seconds % 60):02}"
            self.app.push(Card("HOME AT LAST", lead, "Play again", Level(Progress())))

    def draw(self, canvas: ge.Canvas) -> None:
        for n in range(max(self.hearts, HEARTS)):
            color = "white" if n < self.hearts else "#00000070"
            canvas.image(CAST["heart"], (33 + 42 * n, 32), scale=3, color=color)
        canvas.image(CAST["coin 0"], (SIZE[0] - 32, 32), scale=3)
        canvas.text(
            self.progress.coins,
            (SIZE[0] - 58, 32),
            size=30,
            anchor="right",
            outline=3,
            outline_color=INK,
        )
        text, until = self.notice
        if self.world.time < until and self.app.scene is self:
            canvas.text(
                text,
                (SIZE[0] / 2, 110),
                size=42,
                color=GOLD,
                anchor="center",
                outline=3,
                outline_color=INK,
            )
        canvas.rect((0, SIZE[1] - 28, SIZE[0], 28), color=INK + "c0")
        canvas.text(KEYS, (SIZE[0] / 2, SIZE[1] - 14), size=16, color=MUTED, anchor="center")


class Card(ge.Scene):
    """A notice over a level. Its first button goes to `onward`, or else back to the level."""

    overlay = True

    def __init__(self, heading: str, lead: str, action: str, onward: Level | None) -> None:
        self.heading, self.lead, self.action, self.onward = heading, lead, action, onward

    def start(self) -> None:
        buttons = ui.Button(self.action, self.go_on), ui.Button("Quit", self.app.quit)
        self.ui.add(plate(self.heading, self.lead, *buttons))

    def go_on(self) -> None:
        self.app.pop()
        if self.onward is not None:
            self.app.switch(self.onward, transition="fade")

    def update(self, dt: float) -> None:
        if self.input.pressed("break"):
            self.go_on()


def plate(heading: str, lead: str, *buttons: ui.Button) -> ui.Panel:
    return ui.Panel(
        ui.Label(heading, size=46, color=GOLD, align="center"),
        ui.Label(lead, color=MUTED, align="center", height=34),
        *buttons,
        image="../art/frame.png",
        border=14,
        padding=30,
        width=420,
    )
