"""The objects of the maps. Each class has the name that they have in Tiled."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge

from .screen import lazy
from .sprites import Sprite, clip, still

if TYPE_CHECKING:
    from .adventure import Adventure

CELL = ge.Box(14, 14)
SIGNS = {
    "bridge": lazy("North: the barrow. South: the ring of stones. Both: teeth."),
    "pond": lazy("No fishing after dark. The old keeper likes his peace."),
    "diary": lazy(
        "Maren's diary: “Saw Aldous by the pond again last night. Dead forty years, and still he "
        "frets about that moth.”"
    ),
    "porch": lazy("The guards see only what their lanterns light. Strike from behind."),
    "plates": lazy("Two stones, and six feet to hold them down."),
    "braziers": lazy("Strike four sparks before the first one dies."),
}


class Door(ge.Entity):
    shape = ge.Box(16, 6)
    visible = False
    to: str = ""


class Lamp(ge.Light):
    color, radius, shadows = "#ffc880", 62.0, False


class Flame(Sprite, sort_origin=48):
    ON_BEACON = ge.Vec2(0, -34)
    image = clip("fire", 9)

    def on_spawn(self) -> None:
        self.world.spawn(Lamp, parent=self, radius=125)


class Loot(Sprite, pivot=(0.5, 0.7)):
    """It flies to a hero who comes near."""

    shape = ge.Circle(4)
    kind: str = "coin"
    ripe_at: float = 0.0

    def attract(self, game: Adventure) -> None:
        way = game.hero.position - self.position
        if self.world.time < self.ripe_at:
            return
        self.velocity = way.normalize() * (130 if way.length < 30 else 0)
        if way.length < 6:
            game.coins += self.kind == "coin"
            game.hero.health = min(game.hero.health + (self.kind == "heart"), game.hero.hearts)
            game.sound("coin" if self.kind == "coin" else "star", 0.3)
            self.destroy()


def drop(game: Adventure, at: ge.Vec2, *kinds: str) -> None:
    world = game.world
    for kind in filter(None, kinds):
        loot = world.spawn(Loot, kind=kind, image=clip(kind), position=at, ripe_at=world.time + 0.4)
        world.tween(loot, 0.35, position=at + world.random.direction() * 8, ease="back_out")


class Pot(Sprite):
    image, shape = still("pot"), CELL
    loot: str = ""

    def struck(self, game: Adventure) -> None:
        game.sound("stomp", 0.3)
        (game.leaves if isinstance(self, Bush) else game.dirt).burst(self.position, 14, radius=5)
        drop(
            game,
            self.position,
            self.loot or self.world.random.choice(["coin", "coin", "heart", ""]),
        )
        game.unblock(self)


class Bush(Pot):
    image = still("bush")


class Sign(Sprite):
    image, shape = still("sign"), CELL
    name: str = ""

    def can_use(self, game: Adventure) -> bool:
        return True

    async def use(self, game: Adventure) -> None:
        await game.talk.say(SIGNS[self.name])


class Chest(Sprite):
    image, shape = still("chest"), CELL
    item: str = ""

    def can_use(self, game: Adventure) -> bool:
        return bool(self.item)

    async def use(self, game: Adventure) -> None:
        item, self.item, self.image = self.item, "", still("chest_open")
        await game.receive(item)
