"""The fight itself, which the title screen and the game share."""

import glengine as ge

from . import autopilot
from .fighters import Ace, judge_threats
from .things import (
    HEIGHT,
    WIDTH,
    Bomber,
    Cloud,
    Enemy,
    Flak,
    Hazard,
    Noise,
    Player,
    Puff,
    Shot,
    Star,
    explode,
)
from .waves import launch_wave

SPEED = 360
SCROLL = 60
LOOP = 120 * 32  # the map repeats after this many pixels
MOST_GUNS = 4


class Battle(ge.Scene):
    """The camera scrolls over the map, and everything else is on layers fixed to the screen."""

    player: Player
    score: int = 0
    lives: int = 3
    wave: int = 0
    next_wave: float = 0.5
    show_routes: bool = False

    def start(self) -> None:
        self.load_map("art/islands.tmx")
        self.add_layer(ge.Layer("shadows", parallax=0), below="main")
        self.add_layer(ge.Layer("clouds", parallax=0), below="main")
        self.add_layer(ge.Layer("effects", parallax=0))
        self.layers["main"].parallax = 0
        self.camera.position = (WIDTH / 2, LOOP + HEIGHT / 2)
        self.world.bounds = (0, 0, WIDTH, HEIGHT)
        random = self.world.random
        self.world.spawn_many(
            Cloud,
            4,
            position=[(random.uniform(0, WIDTH), 300 * i - 150) for i in range(4)],
            velocity=random.uniform((0, 95), (0, 135), (4, 2)),
            scale=random.uniform(1, 1.6, 4),
        )
        self.respawn()

    def respawn(self) -> None:
        if not self.lives:
            self.out_of_lives()
        if self.lives:
            self.player = self.world.spawn(Player, position=(WIDTH / 2, HEIGHT - 120))

    def controls(self) -> tuple[ge.Vec2, bool]:
        """Where to fly, and whether to fire."""
        return autopilot.steer(self.player), True

    def out_of_lives(self) -> None:
        self.lives = 3

    def update(self, dt: float) -> None:
        self.scroll(dt)
        self.next_wave -= dt
        if self.next_wave <= 0:
            self.next_wave = launch_wave(self.world, self.wave)
            self.wave += 1
        judge_threats(self.world)
        self.show_routes ^= self.input.pressed("tab")
        puffs = self.world.all(Puff)
        puffs.velocity *= 0.93
        puffs.alpha = puffs.lifetime * 4

        if self.player.alive:
            direction, firing = self.controls()
            self.player.velocity = self.player.velocity.lerp(direction * SPEED, 0.45)
            if firing:
                self.player.fire()

    def draw(self, canvas: ge.Canvas) -> None:
        for ace in self.world.all(Ace) if self.show_routes else ():
            route = ace.pilot.route
            color = "#7dffd4" if ace.pilot.safe_for >= 2 else "#ff5d73"
            canvas.line(route[:-1], route[1:], color="#10162a", width=5)
            canvas.line(route[:-1], route[1:], color=color, width=2.5)
            canvas.circle(route[15::15], 4.5, color=color)
            canvas.text(ace.mood.state, ace.position - (0, 42), size=17, anchor="center")

    def scroll(self, dt: float) -> None:
        self.camera.position -= (0, SCROLL * dt)
        if self.camera.view.y < SCROLL * dt:
            self.camera.teleport(self.camera.position + ge.Vec2(0, LOOP))
        for cloud in self.world.all(Cloud):
            if cloud.y > HEIGHT + 200:
                cloud.teleport((self.world.random.uniform(0, WIDTH), -200))

    @ge.on_collision(Shot, Enemy)
    def shot_lands(self, shot: Shot, enemy: Enemy, contact: ge.Contact) -> None:
        shot.destroy()
        explode(self.world, contact.point, 0.05)
        enemy.hurt()
        if enemy.health == 0:
            self.score += enemy.points
            explode(self.world, enemy.position, 3 if isinstance(enemy, Bomber) else 1)
            if isinstance(enemy, Bomber | Ace) or self.world.random.random() < 0.04:
                self.world.spawn(Star, position=enemy.position)
            enemy.destroy()

    @ge.on_collision(Player, Hazard)
    def crash(self, player: Player, hazard: Hazard, contact: ge.Contact) -> None:
        if player.shield > 0:
            return
        explode(self.world, player.position, 3)
        player.destroy()
        self.world.all(Flak).destroy()
        self.lives -= 1
        self.world.after(1.2, self.respawn)

    @ge.on_collision(Player, Star)
    def collect(self, player: Player, star: Star, contact: ge.Contact) -> None:
        self.events.send(Noise("star", star.x))
        star.destroy()
        self.score += 500
        player.guns = min(player.guns + 1, MOST_GUNS)
