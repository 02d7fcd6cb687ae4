"""The fight itself, which the title screen and the game share."""

from typing import Any

import glengine as ge

from . import autopilot
from .boss import Fortress
from .fighters import Ace, judge_threats
from .records import DIFFICULTIES, Difficulty
from .things import (
    HEIGHT,
    WIDTH,
    Bomb,
    Bomber,
    Cloud,
    Enemy,
    Flak,
    Hazard,
    News,
    Noise,
    Pickup,
    Player,
    Shield,
    Shot,
    Star,
)
from .waves import launch_wave

SPEED = 360
SCROLL = 60
LOOP = 120 * 32  # the map repeats after this many pixels
MOST_GUNS, MOST_LIVES = 4, 5
RAM = 6  # the damage of a collision


class Battle(ge.Scene):
    """The camera scrolls over the map, and everything else is on layers fixed to the screen."""

    player: Player
    difficulty: Difficulty = DIFFICULTIES[1]
    score: int = 0
    lives: int = 3
    wave: int = 0
    next_wave: float = 0.5
    show_routes: bool = False

    def start(self) -> None:
        self.load_map("art/islands.tmx")
        self.add_layer(ge.Layer("shadows", parallax=0), below="main")
        self.add_layer(ge.Layer("clouds", parallax=0), below="main")
        self.add_layer(ge.Layer("turrets", parallax=0))
        self.add_effects()
        self.layers["main"].parallax = 0
        self.camera.position = (WIDTH / 2, LOOP + HEIGHT / 2)
        self.camera.zoom = 1.04  # so that a shake does not show the map's edges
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

    def add_effects(self) -> None:
        def add(name: str, **looks: Any) -> ge.ParticleLayer:
            return self.add_layer(
                ge.ParticleLayer(name, parallax=0, drag=4, capacity=2000, **looks)
            )

        soot, fire = (
            ["#2a2f4500", "#2a2f4590", "#2a2f4500"],
            ["#fff3b0", "#ffc53d", "#ff7b29", "#e8452c00"],
        )
        puff = "art/puff.png"
        self.smoke = add(
            "smoke", image=puff, lifetime=(0.6, 1.1), speed=(10, 90), colors=soot, sizes=[24, 56]
        )
        self.flames = add(
            "flames",
            image=puff,
            lifetime=(0.25, 0.6),
            speed=(20, 170),
            colors=fire,
            sizes=[22, 40, 18],
        )
        self.sparks = add(
            "sparks", lifetime=(0.15, 0.5), speed=(80, 420), colors=fire, sizes=[5, 2]
        )
        self.add_layer(ge.Layer("effects", parallax=0))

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
        self.next_wave -= 0 if self.world.all(Fortress) else dt
        if self.next_wave <= 0:
            self.next_wave = launch_wave(self.world, self.wave, self.difficulty)
            self.world.all(Enemy).zeal = self.difficulty.fire
            self.wave += 1
        judge_threats(self.world)
        self.show_routes ^= self.input.pressed("tab")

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
        if self.camera.position.y < HEIGHT / 2 + SCROLL * dt:
            self.camera.teleport(self.camera.position + ge.Vec2(0, LOOP))
        for cloud in self.world.all(Cloud):
            if cloud.y > HEIGHT + 200:
                cloud.teleport((self.world.random.uniform(0, WIDTH), -200))

    def explode(self, position: ge.Vec2, size: float) -> None:
        noise = "hit" if size < 1 else "blast" if size < 2 else "boom"
        self.events.send(Noise(noise, position.x))
        self.sparks.burst(position, int(5 + 16 * size))
        if size >= 1:
            self.smoke.burst(position, int(6 * size), radius=10 * size)
            self.flames.burst(position, int(16 * size), radius=9 * size)
        if size >= 2:
            self.camera.shake(3 * size)

    def damage(self, enemy: Enemy, amount: int) -> None:
        enemy.hurt(amount)
        if enemy.health:
            return
        self.score += enemy.points
        self.explode(enemy.position, 3 if isinstance(enemy, Bomber | Fortress) else 1)
        if isinstance(enemy, Fortress):
            self.bring_down(enemy)
        elif isinstance(enemy, Bomber | Ace):
            self.world.spawn(Star, position=enemy.position)
        elif self.world.random.random() < 0.09:
            self.world.spawn(
                self.world.random.choice([Star, Shield, Bomb]), position=enemy.position
            )
        enemy.destroy()

    def bring_down(self, fortress: Fortress) -> None:
        random = self.world.random
        for n in range(8):
            place = fortress.position + ge.Vec2(random.uniform(-120, 120), random.uniform(-40, 40))
            self.world.after(0.11 * n, self.explode, place, 2.5)
        self.world.all(Flak).destroy()
        self.lives = min(self.lives + 1, MOST_LIVES)
        self.events.send(News("Fortress down!"))

    @ge.on_collision(Shot, Enemy)
    def shot_lands(self, shot: Shot, enemy: Enemy, contact: ge.Contact) -> None:
        if enemy.y > 0:
            shot.destroy()
            self.explode(contact.point, 0.05)
            self.damage(enemy, 1)

    @ge.on_collision(Player, Hazard)
    def crash(self, player: Player, hazard: Hazard, contact: ge.Contact) -> None:
        """Planes that meet both suffer, so a shield is also a weapon."""
        if isinstance(hazard, Enemy):
            self.damage(hazard, RAM)
        else:
            hazard.destroy()
        if player.shield <= 0:
            self.explode(player.position, 3)
            player.destroy()
            self.world.all(Flak).destroy()
            self.lives -= 1
            self.world.after(1.2, self.respawn)

    @ge.on_collision(Player, Pickup)
    def collect(self, player: Player, pickup: Pickup, contact: ge.Contact) -> None:
        self.events.send(Noise("star", pickup.x))
        self.score += 500
        if isinstance(pickup, Star):
            player.guns = min(player.guns + 1, MOST_GUNS)
        elif isinstance(pickup, Shield):
            player.shield = 8
        else:
            self.explode(pickup.position, 4)
            self.world.all(Flak).destroy()
            for enemy in self.world.all(Enemy):
                if enemy.y > 0:
                    self.damage(enemy, 2 * RAM)
        pickup.destroy()
