"""The title, the game as it is played, and the cards over it."""

import math

import numpy as np

import glengine as ge
from glengine import ui

from .siege import CELL, HEALTH, NOVA_WAIT, SECONDS, SIDE, Bug, Bullet, Cell, Ship, Siege

SIZE = (1280, 720)
INK, GOLD, MUTED, GREEN, BLUE = "#0e111c", "#ffd166", "#aab2c8", "#80ed99", "#4cc9f0"
KEYS = "WASD or arrows: move    Mouse or right stick: aim    Space or click: nova    Esc: pause"
RADAR = 150  # pixels a side


def card(heading: str, lead: str, *buttons: ui.Button) -> ui.Panel:
    title = ui.Label(heading, size=52, color=GOLD, align="center")
    words = ui.Label(lead, color=MUTED, align="center", width=420)
    return ui.Panel(title, words, *buttons, spacing=14, color="#090b14")


class Title(Siege):
    """The autopilot fights behind the menu."""

    def start(self) -> None:
        super().start()
        lead = (
            "Hold out for two minutes. Your guns never stop, so aim them to carve a way to the "
            "green cells: each mends you and adds firepower."
        )
        buttons = ui.Button("Play", self.play), ui.Button("Quit", self.app.quit)
        self.ui.add(card("SWARM", lead, *buttons), "left", margin=60)
        if not self.audio.voices:
            self.audio.play(self.assets.music("../sound/battle.ogg"), times=math.inf, volume=0.4)

    def play(self, *, demo: bool = False) -> None:
        self.app.switch(Play(demo=demo), transition="iris")

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.input.pressed("escape"):
            self.app.quit()
        elif self.app.headless and self.world.time >= 0.5:
            self.play(demo=True)


class Play(Siege):
    """As a `demo`, the autopilot fights until someone moves."""

    demo: bool
    by_pointer: bool = False

    def __init__(self, *, demo: bool = False) -> None:
        self.demo = demo

    def start(self) -> None:
        super().start()
        self.input.bind_all(
            {
                "nova": ["space", "mouse_left", "pad_a", "pad_right_trigger"],
                "break": ["escape", "pad_start"],
            }
        )
        self.stones = (np.argwhere(self.walls.cells[1:-1, 1:-1])[:, ::-1] + 1.5) * CELL

    def sound(self, name: str, volume: float, pitch: float = 1) -> None:
        self.audio.play(self.assets.sound(f"../sound/{name}.wav"), volume=volume, pitch=pitch)

    @ge.on(ge.events.PointerMoved)
    def pointed(self, event: ge.events.PointerMoved) -> None:
        self.by_pointer = True

    def controls(self) -> tuple[ge.Vec2, ge.Vec2, bool]:
        keys = self.input
        way, stick = keys.direction(), keys.direction("pad_right_stick")
        self.demo, self.by_pointer = self.demo and not way, self.by_pointer and not stick
        if self.demo:
            return super().controls()
        aim = keys.world_pointer - self.ship.position if self.by_pointer else stick or way
        return way, aim.normalize(), keys.pressed("nova")

    def update(self, dt: float) -> None:
        before = self.kills
        super().update(dt)
        if self.world.tick % 5 == 0 and (kills := self.kills - before):
            self.sound("hit", min(0.05 + kills / 150, 0.25), 0.7 + self.world.tick * 7 % 13 / 25)
        if not self.health or self.world.time >= SECONDS:
            self.sound("star" if self.health else "boom", 0.8)
            heading = "YOU HELD OUT" if self.health else "OVERRUN"
            lead = f"{self.kills:,} bugs in {self.world.time:.0f} seconds"
            self.app.push(Card(heading, lead, self, is_over=True))
        elif self.input.pressed("break"):
            self.app.push(Card("PAUSED", "The swarm can wait.", self, is_over=False))

    def set_off_nova(self) -> None:
        super().set_off_nova()
        self.sound("boom", 0.8)

    def bitten(self, bites: int) -> None:
        super().bitten(bites)
        if self.ship.color == (255, 255, 255, 255):
            self.ship.color = "#ff4040"
            self.world.tween(self.ship, 0.25, color="white")
            self.sound("hurt", 0.4)

    @ge.on_collision(Ship, Cell)
    def collect(self, ship: Ship, cell: Cell, contact: ge.Contact) -> None:
        super().collect(ship, cell, contact)
        self.sound("star", 0.6)

    def draw(self, canvas: ge.Canvas) -> None:
        width, height = SIZE
        self.point_the_way(canvas)
        self.draw_radar(canvas, ge.Vec2(width - RADAR - 14, height - RADAR - 42))
        canvas.rect((0, 0, width, 44), color=INK + "e8")
        charge = 1 - max(self.nova_in, 0) / NOVA_WAIT
        gauges = (
            ("Hull", self.health / HEALTH, GREEN),
            ("Nova", charge, BLUE if charge == 1 else MUTED),
        )
        for n, (name, part, color) in enumerate(gauges):
            x = 16 + 250 * n
            canvas.text(name, (x, 22), size=18, color=MUTED, anchor="left")
            canvas.rect((x + 52, 15, 170, 14), color="#343d5c", radius=7)
            canvas.rect((x + 52, 15, 170 * part, 14), color=color, radius=7)
        minutes, seconds = divmod(max(math.ceil(SECONDS - self.world.time), 0), 60)
        canvas.text(
            f"{minutes}:{seconds:02}", (width / 2, 22), size=30, color=GOLD, anchor="center"
        )
        counts = (len(self.world.all(Bug)), "bugs"), (len(self.world.all(Bullet)), "bullets")
        for n, (count, name) in enumerate((*counts, (self.kills, "down"))):
            canvas.text(f"{count:,} {name}", (width - 316 + 150 * n, 22), size=18, anchor="right")
        canvas.rect((0, height - 28, width, 28), color=INK + "e8")
        canvas.text(KEYS, (width / 2, height - 14), size=16, color=MUTED, anchor="center")

    def point_the_way(self, canvas: ge.Canvas) -> None:
        with canvas.in_world():
            for cell in self.world.all(Cell):
                way = (cell.position - self.ship.position).normalize()
                tip = self.ship.position + way * 74
                barbs = [tuple(tip - way.rotate(turn) * 16) for turn in (-40, 40)]
                for color, thickness in ((INK, 10), (GREEN, 5)):
                    canvas.line([tuple(tip)] * 2, barbs, color=color, width=thickness)
                pulse = self.world.time % 1
                canvas.circle(
                    cell.position,
                    24 + 40 * pulse,
                    color=(128, 237, 153, 255 * (1 - pulse)),
                    outline=4,
                )

    def draw_radar(self, canvas: ge.Canvas, corner: ge.Vec2) -> None:
        scale, origin = RADAR / SIDE, np.array(corner)
        canvas.rect((corner.x - 4, corner.y - 4, RADAR + 8, RADAR + 8), color=INK + "e8", radius=8)
        canvas.circle(origin + self.world.all(Bug).position[::10] * scale, 0.9, color="#ff6b6b90")
        canvas.circle(origin + self.stones * scale, 0.7, color="#6b7696")
        canvas.circle(origin + self.world.all(Cell).position * scale, 3, color=GREEN)
        canvas.circle(corner + self.ship.position * scale, 3)


class Card(ge.Scene):
    overlay = True

    def __init__(self, heading: str, lead: str, game: Play, *, is_over: bool) -> None:
        self.heading, self.lead, self.game, self.is_over = heading, lead, game, is_over

    def start(self) -> None:
        first = ui.Button("Play again" if self.is_over else "Go on", self.go_on)
        panel = self.ui.add(card(self.heading, self.lead, first, ui.Button("Quit", self.app.quit)))
        panel.enabled = not self.is_over  # while the player's hands are still fighting
        self.world.after(0.7, setattr, panel, "enabled", True)

    def go_on(self) -> None:
        self.app.pop()
        if self.is_over:
            self.app.switch(Play(demo=self.game.demo), transition="fade")

    def update(self, dt: float) -> None:
        if self.input.pressed("break") or (self.game.demo and self.world.time > 2):
            self.go_on()
