"""The monsters. Each one's life is a script."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import first, tween, until, wait, walk

from .sprites import FOES, TILES, Actor, Sprite, clip
from .things import Lamp, drop

if TYPE_CHECKING:
    from .adventure import Adventure


class Spore(Sprite, pivot=(0.5, 0.8)):
    image, shape = clip("spore"), ge.Circle(2)
    lifetime = 4

    def struck(self, game: Adventure) -> None:
        game.puffs.burst(self.position, 3)
        self.destroy()


class Foe(Actor):
    collision_bits, collision_mask = FOES, TILES | FOES
    health: int = 2
    sight: float = 80.0
    is_alert: bool = False
    home: ge.Vec2 = ge.Vec2()

    def begin(self, game: Adventure) -> None:
        self.home = self.home or self.position
        self.follow(self.live(game))

    async def live(self, game: Adventure) -> None:
        raise NotImplementedError

    def sees(self, game: Adventure) -> bool:
        is_near = (game.hero.position - self.position).length < self.sight
        return is_near and not game.is_busy and game.is_in_sight(self)

    def toward(self, game: Adventure, distance: float, turn: float = 0) -> ge.Vec2:
        way = (game.hero.position - self.position).normalize().rotate(turn)
        return self.position + way * distance

    def wound(self, game: Adventure) -> int:
        return game.damage

    def struck(self, game: Adventure) -> None:
        self.health -= self.wound(game)
        game.sound("hit")
        self.blink()
        if self.health > 0:
            self.follow(self.reel(game))
            return
        game.puffs.burst(self.position - (0, 4), 14, radius=4)
        drop(game, self.position, "coin", self.world.random.choice(["coin", "heart", ""]))
        self.destroy()

    async def reel(self, game: Adventure) -> None:
        self.is_alert = True
        await walk(self, self.toward(game, -18), 140)
        self.face(game.hero.position)
        await wait(0.25)
        await self.live(game)


class Slime(Foe):
    image = clip("slime", 6)
    sight = 60.0
    is_pest: bool = False  # in the farmer's field

    async def live(self, game: Adventure) -> None:
        while True:
            await wait(self.world.random.uniform(0.4, 0.9))
            if self.sees(game):
                await tween(self, 0.2, scale=(1.25, 0.75))
                self.scale = 1
                await walk(self, self.toward(game, 26), 85)
            else:
                await walk(self, self.home + self.world.random.direction() * 14, 22)


class Toadstool(Foe):
    image = clip("toadstool", 5)
    health, sight = 3, 100.0

    async def live(self, game: Adventure) -> None:
        while True:
            await wait(0.4)
            if self.sees(game):
                await tween(self, 0.4, scale=(1.25, 0.8))
                self.scale = 1
                game.sound("flak", 0.2)
                way = self.toward(game, 80) - self.position
                self.world.spawn(Spore, position=self.position, velocity=way)
                await wait(1.2)


class Bat(Foe):
    image = clip("bat", 12)
    health = 1

    async def live(self, game: Adventure) -> None:
        while True:
            if self.sees(game):
                for turn in (50, -50, 0):
                    await walk(self, self.toward(game, 22, turn), 66)
                await wait(0.6)
            else:
                await self.go_to(game, self.home + self.world.random.direction() * 20, 35, 1)
                await wait(0.3)


class Skeleton(Foe):
    """It walks its beat, and sees only what its lantern lights."""

    CONE = 80
    look = "skeleton"
    health, sight = 4, 84.0
    beat: int = 0  # cells to the right
    lantern: ge.Light

    def on_spawn(self) -> None:
        self.lantern = self.world.spawn(ge.Light, parent=self, radius=135, cone=self.CONE)
        self.world.spawn(Lamp, parent=self, radius=30, local_position=(0, -6))

    def update(self, dt: float) -> None:
        super().update(dt)
        self.lantern.local_angle = ge.Vec2(
            abs(self.facing.x) if self.flip_x else self.facing.x, self.facing.y
        ).angle
        self.lantern.color = "#ff7060" if self.is_alert else "#90ffd8"

    def sees(self, game: Adventure) -> bool:
        way = (game.hero.position - self.position).normalize()
        is_ahead = way.dot(self.facing) > ge.Vec2.from_angle(self.CONE / 2).x
        return (is_ahead or self.is_alert) and super().sees(game)

    def wound(self, game: Adventure) -> int:
        return game.damage if self.is_alert else self.health

    async def live(self, game: Adventure) -> None:
        while True:
            if not self.is_alert:
                await first(self.patrol(game), until(lambda: self.sees(game)))
                self.is_alert = True
                game.sound("alarm", 0.3)
                await wait(0.35)
            await self.hunt(game)
            self.is_alert = False

    async def patrol(self, game: Adventure) -> None:
        while True:
            for end in (self.home + ge.Vec2(16 * self.beat, 0), self.home):
                await self.go_to(game, end, 26)
                await wait(1.2)

    async def hunt(self, game: Adventure) -> None:
        last_seen = game.hero.position
        while self.sees(game):
            last_seen = game.hero.position
            if (last_seen - self.position).length > 34:
                await walk(self, self.toward(game, 8), 52)
                continue
            self.face(last_seen)
            goal = self.toward(game, 34)
            self.blink("#ff7060", 0.35)
            await wait(0.35)
            await walk(self, goal, 150)
            await wait(0.5)
        await first(self.go_to(game, last_seen, 52), until(lambda: self.sees(game)))
