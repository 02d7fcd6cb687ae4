"""Wren, and her dog Biscuit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import wait, walk

from .digging import Buried, dig
from .sprites import HERO, PEOPLE, TILES, Actor, Sprite, clip

if TYPE_CHECKING:
    from .adventure import Adventure

SPEED, ROLL_SPEED = 76, 175
BLADE, REACH = ge.Circle(12), 12
SCENT = 72  # how near the hero has to be for the dog to smell what is buried


class Slash(ge.Entity, draw_order=1):
    image = clip("slash", 24, 1)
    lifetime = 0.16


class Hero(Actor):
    look = "hero"
    collision_bits, collision_mask = HERO, TILES | PEOPLE
    health: int = 4
    hearts: int = 4
    safe_until: float = 0.0

    @property
    def is_free(self) -> bool:
        return self.routine is None or not self.routine.active

    def obey(self, game: Adventure) -> None:
        """Do what the player asks."""
        keys = game.input
        if keys.pressed("drink"):
            game.drink()
        if not self.is_free:
            return
        self.velocity = (way := keys.direction()) * SPEED
        self.facing = way.normalize() or self.facing
        if self.on_wall and game.in_reach is None and not (way.x and way.y):
            self.velocity += self.sidestep(game, way) * SPEED
        if keys.pressed("act") and game.in_reach is not None:
            game.tell(game.in_reach.use(game))
        elif keys.pressed("act") and game.damage:
            self.follow(self.swing(game))
        elif keys.pressed("dig") and game.has("spade"):
            self.follow(self.shovel(game))
        elif keys.pressed("roll"):
            self.follow(self.roll(game))

    def sidestep(self, game: Adventure, way: ge.Vec2) -> ge.Vec2:
        """Towards a doorway that she has just missed."""
        ahead = self.position + way.normalize() * 10
        for side in (ge.Vec2(), way.rotate(90), way.rotate(-90)):
            if (cell := game.grid.cell_at(ahead + side * 7)) and game.grid[cell]:
                return side
        return ge.Vec2()

    def turn(self) -> None:
        """She looks where the player steers, even while she slides along a wall."""

    async def swing(self, game: Adventure) -> None:
        game.sound("swing")
        tint = "#a0ffe0" if game.has("star_sword") else "white"
        self.world.spawn(
            Slash, position=self.position - (0, 4), angle=self.facing.angle, color=tint
        )
        for each in self.world.in_shape(BLADE, self.position + self.facing * REACH, Sprite):
            if each.alive:  # the last blow to the queen takes her bats too
                each.struck(game)
        await self.hold("strike", 0.22)

    async def shovel(self, game: Adventure) -> None:
        await self.hold("strike", 0.2)
        dig(game, self.position + self.facing * 9)

    async def hold(self, pose: str, seconds: float) -> None:
        self.pose, self.velocity = pose, ge.Vec2()
        try:
            await wait(seconds)
        finally:
            self.pose = ""

    async def roll(self, game: Adventure) -> None:
        game.sound("roll")
        self.safe_until = max(self.safe_until, self.world.time + 0.3)
        self.look, self.image = "", clip("hero_roll", 16)
        try:
            await walk(self, self.position + self.facing * 46, ROLL_SPEED)
        finally:
            self.look = "hero"
        await wait(0.12)

    def hurt(self, game: Adventure, source: ge.Vec2) -> None:
        if self.world.time < self.safe_until:
            return
        self.health, self.safe_until = self.health - 1, self.world.time + 1.2
        self.blink("#ff4040", 1.2)
        game.sound("hurt")
        game.camera.shake(4, 0.2)
        self.follow(self.reel((self.position - source).normalize()))

    async def reel(self, way: ge.Vec2) -> None:
        self.pose = "stand"
        try:
            await walk(self, self.position + way * 16, 150)
        finally:
            self.pose = ""


class Dog(Actor):
    look = "dog"
    collision_mask = 0
    is_pointing: bool = False

    def begin(self, game: Adventure) -> None:
        self.follow(self.heel(game))

    async def heel(self, game: Adventure) -> None:
        while True:
            way = game.hero.position - self.position
            found = self.world.nearest(game.hero.position, Buried, within=SCENT)
            self.is_pointing = False
            if found and isinstance(found.target, Buried) and not game.is_busy:
                await self.point(game, found.target.position)
            elif way.length < 24:
                self.face(game.hero.position)
                await wait(0.1)
            elif self.world.cast_ray(self.position, game.hero.position, ge.Tile):
                await self.go_to(game, game.hero.position, 100, steps=1)
                await wait()
            else:
                await walk(self, self.position + way.normalize() * 8, min(way.length * 2.4, 140))

    async def point(self, game: Adventure, place: ge.Vec2) -> None:
        await self.go_to(game, place, 120)
        self.is_pointing = True
        game.sound("bark", 0.35)
        game.dirt.burst(self.position, 6)
        await wait(1.2)

    async def stay(self, game: Adventure, place: ge.Vec2) -> None:
        """Until the hero has left the room."""
        await self.go_to(game, place, 120)
        self.facing = ge.Vec2(0, 1)
        game.sound("bark", 0.35)
        while (game.hero.position - self.position).length < 150:
            await wait(0.3)
        await self.heel(game)
