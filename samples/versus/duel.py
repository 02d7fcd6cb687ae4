"""The game. It is written for one keyboard, and knows nothing of networks."""

import glengine as ge
from glengine.events import PlayerLeft

from . import things
from .things import (
    COLORS,
    HEALTH,
    HEIGHT,
    INK,
    MUTED,
    NAMES,
    PAPER,
    WIDTH,
    Balloon,
    Kit,
    Plane,
    Shot,
)

ACTIONS = {
    "p1_left": ["a", "pad1_left", "pad1_left_stick_left"],
    "p1_right": ["d", "pad1_right", "pad1_left_stick_right"],
    "p1_boost": ["w", "pad1_b"],
    "p1_fire": ["space", "pad1_a"],
    "p2_left": ["left", "pad2_left", "pad2_left_stick_left"],
    "p2_right": ["right", "pad2_right", "pad2_left_stick_right"],
    "p2_boost": ["up", "pad2_b"],
    "p2_fire": ["enter", "right_control", "pad2_a"],
}
PLAYERS = ("p1", "p2")
KEYS = ("A, D: turn    W: boost    Space: fire", "Left, Right: turn    Up: boost    Enter: fire")
GOAL = 5


class Sky(ge.Scene):
    """The fight. The computer flies each side that is among the `bots`."""

    scores: list[int]
    bots: frozenset[int] = frozenset({0, 1})
    winner: int | None = None

    def start(self) -> None:
        world, random = self.world, self.world.random
        self.add_layer(ge.Layer("sea"), below="main")
        self.add_layer(ge.Layer("smoke"), below="main")
        self.add_layer(ge.Layer("clouds"))
        world.bounds = (0, 30, WIDTH, HEIGHT - 50)
        world.spawn(things.Sea, position=(WIDTH / 2, HEIGHT / 2))
        for y in (150, 340, 520):
            place, wind = (random.uniform(0, WIDTH), y), (random.uniform(10, 26), 0)
            world.spawn(things.Cloud, position=place, velocity=wind, scale=random.uniform(0.8, 1.1))
        world.every(4, self.launch_balloon)
        self.begin()

    def begin(self) -> None:
        self.scores, self.winner = [0, 0], None
        self.world.all(Plane).destroy()
        for side in (0, 1):
            self.take_off(side)

    def take_off(self, side: int) -> None:
        if self.winner is None and side not in self.world.all(Plane).side:
            place = (WIDTH * (0.12 + 0.76 * side), self.world.random.uniform(140, HEIGHT - 140))
            image = f"art/{NAMES[side].lower()}.png"
            self.world.spawn(Plane, side=side, image=image, position=place, angle=180 * side)

    def launch_balloon(self) -> None:
        if len(self.world.all(Balloon)) < 3:
            random = self.world.random
            place, drift = (
                (random.uniform(200, WIDTH - 200), HEIGHT - 5),
                (random.uniform(-9, 9), -22),
            )
            self.world.spawn(Balloon, position=place, velocity=drift)

    def stick(self, plane: Plane) -> things.Stick:
        if plane.side in self.bots:
            return things.autopilot(plane)
        keys, player = self.input, PLAYERS[plane.side]
        turn = keys.value(f"{player}_right") - keys.value(f"{player}_left")
        return things.Stick(turn, keys.held(f"{player}_boost"), keys.held(f"{player}_fire"))

    def update(self, dt: float) -> None:
        for plane in self.world.all(Plane):
            if plane.fly(self.stick(plane), dt):
                self.sound("shot", plane, 0.25)
        puffs = self.world.all(things.Puff)
        puffs.velocity *= 0.93
        puffs.alpha = puffs.lifetime * 3

    def sound(self, name: str, source: ge.Entity, volume: float) -> None:
        """The menu's backdrop is silent."""

    def hurt(self, plane: Plane, damage: int) -> None:
        if plane.shield > 0 or self.winner is not None:
            return
        plane.health -= damage
        plane.color = "#ff8080"
        self.world.tween(plane, 0.2, color="white")
        self.sound("hit", plane, 0.6)
        if plane.health <= 0:
            things.burst(self.world, plane.position, 40)
            self.sound("boom", plane, 0.9)
            self.scores[1 - plane.side] += 1
            self.world.after(1.5, self.take_off, plane.side)
            plane.destroy()

    @ge.on_collision(Shot, Plane)
    def shot_lands(self, shot: Shot, plane: Plane, contact: ge.Contact) -> None:
        if shot.side != plane.side:
            shot.destroy()
            things.burst(self.world, contact.point, 5)
            self.hurt(plane, 1)

    @ge.on_collision(Shot, Balloon)
    @ge.on_collision(Plane, Balloon)
    def pop(self, cause: ge.Entity, balloon: Balloon, contact: ge.Contact) -> None:
        things.burst(self.world, balloon.position, 14)
        self.sound("hit", balloon, 0.8)
        if isinstance(cause, Plane):
            self.hurt(cause, 1)
        else:
            self.world.spawn(Kit, position=balloon.position)
            cause.destroy()
        balloon.destroy()

    @ge.on_collision(Plane, Kit)
    def repair(self, plane: Plane, kit: Kit, contact: ge.Contact) -> None:
        plane.health, plane.heat = min(plane.health + 2, HEALTH), 0
        self.sound("star", plane, 0.6)
        kit.destroy()


class Duel(Sky):
    """The first to five wins. `back` is the scene that Esc leads to."""

    won_at: float = 0
    alone: bool = False

    def __init__(self, back: type[ge.Scene] | None = None, bots: tuple[int, ...] = ()) -> None:
        self.back, self.bots = back, frozenset(bots)

    def start(self) -> None:
        self.input.bind_all(ACTIONS)
        super().start()

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.winner is None and max(self.scores) >= GOAL and self.scores[0] != self.scores[1]:
            self.winner, self.won_at = self.scores.index(max(self.scores)), self.world.time
        elif self.may_restart and any(self.input.pressed(f"{each}_fire") for each in PLAYERS):
            self.begin()
        if self.input.pressed("escape") or self.input.pressed("pad_back"):
            self.app.quit() if self.back is None else self.app.switch(self.back)

    @property
    def may_restart(self) -> bool:
        return self.winner is not None and self.world.time > self.won_at + 1.5

    @ge.on(PlayerLeft)
    def player_left(self, event: PlayerLeft) -> None:
        self.bots |= {PLAYERS.index(event.player)}
        self.alone = True

    def sound(self, name: str, source: ge.Entity, volume: float) -> None:
        self.audio.play(
            self.assets.sound(f"../sound/{name}.wav"), volume=volume, at=source.position
        )

    def captions(self) -> tuple[str, str, str]:
        """Along the bottom: left, middle and right."""
        left, right = ("The computer" if side in self.bots else KEYS[side] for side in (0, 1))
        return left, "Esc: menu", right

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, WIDTH, 44), color=INK + "c8")
        canvas.rect((0, HEIGHT - 30, WIDTH, 30), color=INK + "c8")
        for side, way in enumerate((-1, 1)):
            x = WIDTH / 2 + 26 * way
            canvas.text(self.scores[side], (x, 22), size=30, color=COLORS[side], anchor="center")
            self.draw_gauges(canvas, side, WIDTH / 2 + way * (WIDTH / 2 - 150) - 134)
        canvas.text(":", (WIDTH / 2, 20), size=26, color=MUTED, anchor="center")
        places = zip((14, WIDTH / 2, WIDTH - 14), ("left", "center", "right"), strict=True)
        for text, color, (x, anchor) in zip(
            self.captions(), (COLORS[0], MUTED, COLORS[1]), places, strict=True
        ):
            canvas.text(text, (x, HEIGHT - 15), size=16, color=color, anchor=anchor)
        if self.winner is not None:
            canvas.rect((WIDTH / 2 - 210, 230, 420, 150), color=INK + "e0", radius=18)
            words, color = f"{NAMES[self.winner].upper()} WINS", COLORS[self.winner]
            canvas.text(words, (WIDTH / 2, 284), size=52, color=color, anchor="center")
            if self.may_restart:
                canvas.text("Fire for a rematch", (WIDTH / 2, 342), size=21, anchor="center")

    def draw_gauges(self, canvas: ge.Canvas, side: int, x: float) -> None:
        plane = next((each for each in self.world.all(Plane) if each.side == side), None)
        canvas.text(NAMES[side], (x, 22), size=21, color=COLORS[side], anchor="left")
        for pip in range(HEALTH):
            color = COLORS[side] if plane and pip < plane.health else PAPER + "28"
            canvas.rect((x + 56 + 20 * pip, 15, 15, 15), color=color, radius=4)
        canvas.text("heat", (x + 150, 22), size=15, color=MUTED, anchor="left")
        canvas.rect((x + 186, 18, 82, 9), color=PAPER + "28", radius=4)
        if plane and plane.heat:
            canvas.rect(
                (x + 186, 18, 82 * plane.heat, 9),
                color="#ff4d6d" if plane.jammed else PAPER,
                radius=4,
            )
