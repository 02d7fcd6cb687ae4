"""The platformer on glengine: platformer STRETCHES [SCREENSHOT]."""
# ruff: noqa: RUF005

import math
import sys

import glengine as ge
from benchmarks.ours.playing import load, play
from benchmarks.scenes.platformer import GRAVITY, PICTURES, SIGHT, SKY, TILE, TILES, VIEW, Level


class Coin(ge.Entity):
    image, shape = load(PICTURES["coin"]), ge.Circle(6)


class Crate(ge.Entity):
    image, shape, body = load(PICTURES["crate"]), ge.Box(24, 24), "dynamic"


class Shot(ge.Entity):
    image, shape, lifetime = load(PICTURES["shot"]), ge.Circle(4), 1.0


class Lift(ge.Entity):
    image, shape, body = load(PICTURES["lift"]), ge.Box(64, 12), "kinematic"

    def update(self, dt: float) -> None:
        self.velocity = (0, 60 * math.cos(self.world.time))


class Hero(ge.Character):
    image, shape = load(PICTURES["hero"]), ge.Box(20, 28)
    health: int = 100
    reload: float = 0.0

    def update(self, dt: float) -> None:
        blocked = self.world.cast_ray(self.position, self.position + (40, 0), (ge.Tile, Crate))
        self.velocity = (220, -560 if self.on_floor and blocked else self.velocity.y)
        self.reload -= dt
        if self.reload <= 0:
            self.reload = 0.4
            self.world.spawn(Shot, position=self.position, velocity=(600, 0))


class Walker(ge.Character):
    image, shape = load(PICTURES["walker"]), ge.Box(24, 24)
    way: int = 1

    def update(self, dt: float) -> None:
        ahead = self.position + (16 * self.way, 0)
        wall = self.world.cast_ray(self.position, ahead, (ge.Tile, Crate))
        if wall or not self.world.cast_ray(ahead, ahead + (0, 24), ge.Tile):
            self.way = -self.way
        self.velocity = (50 * self.way, self.velocity.y)
        self.flip_x = self.way < 0


class Bat(ge.Entity):
    image, shape = load(PICTURES["bat"]), ge.Circle(8)

    def update(self, dt: float) -> None:
        prey = self.world.nearest(self.position, Hero, within=SIGHT)
        if prey:
            self.velocity = (prey.target.position - self.position).normalize() * 120
        else:
            self.velocity = ge.Vec2.from_angle(self.world.time * 180) * 40


class Play(ge.Scene):
    background = SKY
    score: int = 0

    def start(self) -> None:
        tileset = ge.Tileset(load(TILES), (TILE, TILE))
        self.add_layer(ge.TileLayer("ground", tileset, level.cells, solid=True), below="main")
        self.world.gravity = (0, GRAVITY)
        kinds = (Coin, Crate, Lift, Walker, Bat)
        everywhere = (level.coins, level.crates, level.lifts, level.walkers, level.bats)
        for kind, places in zip(kinds, everywhere, strict=True):
            for place in places:
                self.world.spawn(kind, position=place)
        self.hero = self.world.spawn(Hero, position=level.start)
        self.camera.limits = (0, 0, *level.size)
        self.camera.follow(self.hero)

    @ge.on_collision(Hero, Coin)
    def collect(self, hero: Hero, coin: Coin, contact: ge.Contact) -> None:
        coin.destroy()
        self.score += 1

    @ge.on_collision(Hero, Bat)
    def bite(self, hero: Hero, bat: Bat, contact: ge.Contact) -> None:
        bat.destroy()
        hero.health -= 5

    @ge.on_collision(Shot, Walker)
    def hit(self, shot: Shot, walker: Walker, contact: ge.Contact) -> None:
        shot.destroy()
        walker.destroy()
        self.score += 10

    @ge.on_collision(Shot, ge.Tile)
    def stop(self, shot: Shot, tile: ge.Tile, contact: ge.Contact) -> None:
        shot.destroy()

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((10, 40, 200, 12), color="black")
        canvas.rect((10, 40, 2 * max(self.hero.health, 0), 12), color="red")
        canvas.text(f"Score {self.score}", (10, 10))


if __name__ == "__main__":
    level = Level(int(sys.argv[1]))
    play(Play(), VIEW, *sys.argv[2:])
