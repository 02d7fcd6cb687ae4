"""People who stroll about, and stop to talk."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import wait, walk

from .conversations import CONVERSATIONS
from .sprites import HERO, PEOPLE, TILES, Actor

if TYPE_CHECKING:
    from .adventure import Adventure


class Villager(Actor):
    shape = ge.Circle(7)
    collision_bits, collision_mask = PEOPLE, TILES | HERO
    name: str = ""
    roam: int = 0  # pixels from home
    home: ge.Vec2 = ge.Vec2()

    def begin(self, game: Adventure) -> None:
        self.look, self.home = self.name, self.home or self.position
        if self.name == "thief":  # so that the hero can talk through the bars
            self.shape, self.sensor = ge.Circle(20), True
        self.follow(self.haunt(game) if self.name == "ghost" else self.stroll())

    async def stroll(self) -> None:
        while self.roam:
            await wait(self.world.random.uniform(1, 3.5))
            await walk(self, self.home + self.world.random.direction() * self.roam, 26)

    async def haunt(self, game: Adventure) -> None:
        self.sensor, self.alpha = True, 0.75
        while True:
            self.visible = game.is_night
            await wait(0.5)

    def can_use(self, game: Adventure) -> bool:
        return self.visible

    async def use(self, game: Adventure) -> None:
        self.follow(None)
        self.face(game.hero.position)
        await CONVERSATIONS[self.name](game, self)
        if self.alive:
            self.begin(game)
