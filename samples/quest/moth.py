"""The Moth Queen, whose whole fight is one script."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import together, tween, wait, walk

from . import cutscenes
from .foes import Bat, Foe, Spore
from .sprites import clip

if TYPE_CHECKING:
    from .adventure import Adventure

HEALTH = 28


class Moth(Foe, pivot=(0.5, 0.55), sort_origin=14, draw_order=0, outline_color="#fcd858"):
    """The sword reaches her only while she rests."""

    image, shape = clip("moth", 12), ge.Circle(13)
    collision_mask = 0
    is_resting: bool = False

    def begin(self, game: Adventure) -> None:
        self.health = HEALTH
        self.land(False)
        self.home = game.spot("middle")
        game.tell(cutscenes.meeting(game, self), can_skip=True)

    def land(self, is_resting: bool) -> None:
        self.is_resting, self.outline_width = is_resting, int(is_resting)
        self.draw_order = -is_resting  # or she would hide the hero
        self.image = clip("moth_rest" if is_resting else "moth", 12)

    async def live(self, game: Adventure) -> None:
        while self.health > HEALTH / 2:
            await self.fans(game, 3)
            await self.dive(game)
            await self.rest()
        game.sound("boom", 0.4)
        game.camera.shake(5, 0.8)
        while True:
            await walk(self, self.home, 110)
            for side in (-90, 90)[len(self.world.all(Bat)) :]:
                self.world.spawn(Bat, position=self.home + ge.Vec2(side, 0), sight=400).begin(game)
            await together(self.spiral(game), tween(self, 2.8, angle=360, ease="sine_in_out"))
            self.angle = 0
            for _ in range(3):
                await self.dive(game)
            await self.rest()
            await self.fans(game, 5)
            await self.dive(game)
            await self.rest()

    async def fans(self, game: Adventure, count: int) -> None:
        for side in (-80, 80, 0):
            await walk(self, self.home + ge.Vec2(side, -40), 125)
            aim = (game.hero.position - self.position).angle
            game.sound("flak", 0.3)
            for number in range(count):
                self.shoot(aim + 24 * (number - count // 2), 78)
            await wait(0.4)

    async def spiral(self, game: Adventure) -> None:
        for turn in range(0, 240, 20):
            game.sound("flak", 0.12)
            for arm in (0, 120, 240):
                self.shoot(turn + arm, 58)
            await wait(0.23)

    async def dive(self, game: Adventure) -> None:
        goal = game.hero.position
        game.sound("alarm", 0.3)
        self.blink("#ff4040", 0.65)
        await walk(self, self.toward(game, -13), 20)
        await walk(self, goal, 230)
        game.sound("stomp")
        game.camera.shake(3, 0.2)
        game.puffs.burst(self.position, 20, radius=12)

    async def rest(self) -> None:
        self.land(True)
        await wait(1.5)
        self.outline_width = 0
        self.blink("#ff4040", 0.5)  # time to step back
        await wait(0.5)
        self.land(False)

    def shoot(self, angle: float, speed: float) -> None:
        self.world.spawn(Spore, position=self.position, velocity=ge.Vec2.from_angle(angle) * speed)

    def struck(self, game: Adventure) -> None:
        if not self.is_resting:
            return
        self.health -= game.damage
        game.sound("hit")
        self.blink()
        if self.health <= 0:
            self.follow(None)
            for each in [*self.world.all(Bat), *self.world.all(Spore)]:
                each.destroy()
            game.tell(cutscenes.ending(game, self), can_skip=True)
