"""The barrow's gates, and what opens them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import tween, wait

from .party import Dog, Hero
from .screen import lazy
from .sprites import Sprite, clip, still
from .things import CELL, Lamp

if TYPE_CHECKING:
    from .adventure import Adventure

BURN = 7  # seconds that a struck brazier stays alight
LOCKED = {
    "barrow": lazy("It is locked. The keyhole is shaped like a moth."),
    "seals": lazy("The lock has two round hollows: a sun and a moon."),
}


class Gate(Sprite):
    image, shape = still("gate"), CELL
    name: str = ""
    needs: str = ""  # items

    def begin(self, game: Adventure) -> None:
        self.image = still("gate_locked" if self.needs else "gate")

    def can_use(self, game: Adventure) -> bool:
        return bool(self.needs)

    async def use(self, game: Adventure) -> None:
        if not all(map(game.has, self.needs.split())):
            await game.talk.say(LOCKED[self.name])
            return
        for item in self.needs.split():
            game.take(item)
        await open_gate(game, self.name)


async def open_gate(game: Adventure, name: str) -> None:
    gate = next(each for each in game.world.all(Gate) if each.name == name)
    game.deeds.add(f"opened {name}")
    game.sound("gate")
    game.camera.shake(2, 0.6)
    await tween(gate, 0.6, y=gate.y - 12, alpha=0)
    gate.y += 12
    game.unblock(gate)


class Plate(Sprite, draw_order=-1):
    image, shape = still("plate"), ge.Circle(5)
    is_down: bool = False

    def can_use(self, game: Adventure) -> bool:
        is_held = any(each.is_down and each is not self for each in self.world.all(Plate))
        return not (is_held or "opened plates" in game.deeds)

    async def use(self, game: Adventure) -> None:
        game.dog.follow(game.dog.stay(game, self.position))
        await game.talk.say(lazy("Biscuit, sit. Stay. Good dog!"), lazy("Wren"))


def weigh_plates(game: Adventure) -> None:
    plates = game.world.all(Plate)
    for plate in plates:
        plate.is_down = bool(game.world.in_shape(ge.Circle(4), plate.position, (Hero, Dog)))
        plate.image = still("plate_down" if plate.is_down else "plate")
    if plates and plates.is_down.all():
        game.dog.begin(game)
        game.sound("found")
        game.tell(open_gate(game, "plates"))


class Brazier(Sprite):
    shape = CELL
    is_lit: bool = False
    is_puzzle: bool = False
    glow: Lamp

    def on_spawn(self) -> None:
        self.glow = self.world.spawn(Lamp, parent=self, radius=80)

    def begin(self, game: Adventure) -> None:
        self.light("opened braziers" in game.deeds or not self.is_puzzle)

    def light(self, is_lit: bool) -> None:
        self.is_lit = self.glow.visible = is_lit
        self.image = clip("brazier_lit" if is_lit else "brazier")

    def struck(self, game: Adventure) -> None:
        if not self.is_lit:
            self.world.run_script(self.burn(game))

    async def burn(self, game: Adventure) -> None:
        self.light(True)
        game.sound("fire")
        if self.world.all(Brazier).is_lit.all():
            game.sound("found")
            self.world.run_script(open_gate(game, "braziers"))
        await wait(BURN)
        self.begin(game)


class Spikes(Sprite, draw_order=-1):
    image, shape = still("spikes_down"), ge.Box(8, 8)
    phase: int = 0
    is_up: bool = False

    def begin(self, game: Adventure) -> None:
        self.is_up, self.image = False, still("spikes_down")
        self.world.run_script(self.stab())

    async def stab(self) -> None:
        await wait(0.6 * self.phase)
        while True:
            for name, seconds in (("down", 1.3), ("ready", 0.4), ("up", 0.7)):
                self.image, self.is_up = still(f"spikes_{name}"), name == "up"
                await wait(seconds)
