"""The game itself: all that a save holds, and what happens in each tick."""

from collections.abc import Awaitable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from glengine import ui
from glengine.scripts import Dialogue, Script

from . import cutscenes, hud, sky
from .digging import Buried
from .foes import Bat, Foe, Skeleton, Slime, Spore, Toadstool
from .items import ITEMS
from .menus import Bag, Pause, TheEnd
from .moth import Moth
from .party import Dog, Hero
from .puzzles import Brazier, Gate, Plate, Spikes, weigh_plates
from .screen import ZOOM, Screen
from .sprites import Sprite
from .things import Bush, Chest, Door, Flame, Lamp, Loot, Pot, Sign
from .villagers import Villager

SORTED = ("Tall", "Tall 2", "Tall 3", "Things", "main")
IN_MAPS = (
    *(Door, Lamp, Flame, Sign, Chest, Pot, Bush, Buried, Gate, Plate, Brazier, Spikes),
    *(Villager, Slime, Toadstool, Bat, Skeleton, Moth),
)
WALL = 1  # the tile of the layer "Blocked" that stops sight as well as feet
HAND, BODY = ge.Circle(7), ge.Circle(4)


class Adventure(Screen):
    hero: Hero
    dog: Dog
    coins: int = 0
    bag: dict[str, int]
    deeds: set[str]
    hour: float = 22.0

    place: str = ""
    here: ge.Map
    grid: ge.ai.Grid  # for walking
    sight: ge.ai.Grid
    seen: NDArray[np.bool_]
    explored: Any = False  # of the barrow
    theme: str = ""

    talk: Dialogue
    story: Script | None = None  # the conversation or cutscene that has the stage
    can_skip: bool = False
    curtain: float = 0.0
    in_reach: Sprite | None = None
    held_up: str = ""

    def start(self) -> None:
        self.dress()
        self.bag, self.deeds, self.talk = {}, set(), Dialogue(speed=60)
        self.ui.add(ui.DialogueBox(lambda: self.talk, width=820), "bottom", margin=20)
        self.hero, self.dog = self.world.spawn(Hero), self.world.spawn(Dog)
        self.puffs = self.add_bits("puffs", ["white", "#dcbcf000"], [5, 1])
        self.dirt = self.add_bits("dirt", ["#b88858", "#5e3b35"], [3, 1])
        self.leaves = self.add_bits("leaves", ["#86c460", "#32734d"], [4, 1])
        self.lights = self.add_layer(ge.LightLayer())
        self.world.spawn(Lamp, parent=self.hero, radius=84, alpha=0.7)
        self.sort_layers(*SORTED)
        self.camera.zoom = ZOOM

    def add_bits(self, name: str, colors: list[str], sizes: list[float]) -> ge.ParticleLayer:
        bits = ge.ParticleLayer(
            name, lifetime=0.45, speed=(20, 80), drag=4, colors=colors, sizes=sizes, capacity=300
        )
        return self.add_layer(bits)

    def update(self, dt: float) -> None:
        if self.story is None:  # not in `start`, which also runs each time that a game is loaded
            self.tell(cutscenes.opening(self), can_skip=True)
        self.play_theme(self.theme)
        self.seen = self.sight.field_of_view(self.hero, 10)
        if self.input.pressed("menu"):
            self.app.push(Pause(self))
        if not self.is_busy:
            self.play(dt)
        elif self.story and self.can_skip and self.input.pressed("skip"):
            self.story.skip()
        sky.light_up(self)

    def play(self, dt: float) -> None:
        hero = self.hero
        self.hour = (self.hour + dt / sky.HOUR) % 24
        near = self.world.in_shape(HAND, hero.position + hero.facing * 9, Sprite)
        self.point_out(next((each for each in near if each.can_use(self)), None))
        for loot in self.world.all(Loot):
            loot.attract(self)
        for danger in self.world.in_shape(BODY, hero.position, (Foe, Spore, Spikes)):
            if getattr(danger, "is_up", True) and not getattr(danger, "is_resting", False):
                hero.hurt(self, danger.position)
        if hero.health <= 0:
            self.tell(cutscenes.fainting(self))
        elif self.input.pressed("bag"):
            self.app.push(Bag(self))
        else:
            hero.obey(self)
        if not self.is_busy and "opened plates" not in self.deeds:
            weigh_plates(self)

    def draw(self, canvas: ge.Canvas) -> None:
        hud.draw(self, canvas)

    @ge.on_collision(Hero, Door)
    def use_door(self, hero: Hero, door: Door, contact: ge.Contact) -> None:
        if not self.is_busy:
            self.go(door.to, self.place)

    @ge.on_collision(Spore, ge.Tile)
    def pop_spore(self, spore: Spore, tile: ge.Tile, contact: ge.Contact) -> None:
        if tile.layer[tile.cell] == WALL:
            spore.struck(self)

    def go(self, place: str, spot: str) -> None:
        if place != self.place:
            self.place = place
            self.here = self.enter_map(f"art/{place}.tmx", *IN_MAPS, keep=[Hero, Dog])
            self.grid = ge.ai.Grid.from_layer(blocked := self.tiles("Blocked"))
            self.sight = ge.ai.Grid(blocked.cells != WALL, cell_size=16)
            sky.fit_fog(self)
        self.hero.follow(None)
        self.hero.teleport(at := self.spot(spot))
        self.dog.teleport(at + ge.Vec2(10, 2))
        self.seen = self.sight.field_of_view(self.hero, 10)
        self.camera.limits = self.here.bounds
        self.camera.follow(self.hero, smoothing=0.12, offset=(0, -30 if place == "lair" else -4))
        self.camera.teleport(at)
        self.curtain = 1
        self.world.tween(self, 0.5, curtain=0)
        self.theme = "barrow" if place in ("barrow", "lair") else "village"
        for each in self.world.all(Sprite):
            each.begin(self)

    def tell(self, story: Awaitable[None], can_skip: bool = False) -> None:
        """Take the controls from the player until that script has ended."""
        self.point_out(None)
        self.hero.velocity, self.can_skip = ge.Vec2(), can_skip
        self.story = self.world.run_script(story)

    def point_out(self, thing: Sprite | None) -> None:
        if self.in_reach is not None and self.in_reach.alive:
            self.in_reach.outline_width = 0
        self.in_reach = thing
        if thing is not None:
            thing.outline_width = 1

    async def receive(self, item: str) -> None:
        if item == "coins":
            self.coins += 10
        elif item == "heart":
            self.hero.health = self.hero.hearts = self.hero.hearts + 1
        else:
            self.bag[item] = self.bag.get(item, 0) + 1
        self.sound("found")
        self.held_up, self.hero.facing = item, ge.Vec2(0, 1)
        await self.talk.say(ITEMS[item].about, ITEMS[item].name)
        self.held_up = ""

    def has(self, item: str) -> bool:
        return item in self.bag

    def take(self, item: str) -> None:
        self.bag[item] -= 1
        if not self.bag[item]:
            del self.bag[item]

    def drink(self) -> None:
        if self.has("potion") and self.hero.health < self.hero.hearts:
            self.take("potion")
            self.hero.health = self.hero.hearts
            self.hero.blink("#a0ffa0", 0.6)
            self.sound("star")

    def unblock(self, thing: Sprite) -> None:
        """Destroy it, and open its cell."""
        if cell := self.grid.cell_at(thing.position):
            self.tiles("Blocked")[cell] = 0
        thing.destroy()

    def finish(self) -> None:
        self.deeds.add("finished")
        self.app.push(TheEnd(self))

    def tiles(self, name: str) -> ge.TileLayer:
        layer = self.layers[name]
        assert isinstance(layer, ge.TileLayer)
        return layer

    def spot(self, name: str) -> ge.Vec2:
        return next(o.position for o in self.here.objects if (o.kind, o.name) == ("Spot", name))

    def is_in_sight(self, entity: ge.Entity) -> bool:
        """Sight is symmetric, so this also says whether it can see the hero."""
        cell = self.sight.cell_at(entity.position)
        return cell is not None and bool(self.seen[cell[1], cell[0]])

    @property
    def is_busy(self) -> bool:
        return self.story is not None and self.story.active

    @property
    def is_night(self) -> bool:
        return not 5 <= self.hour < 20

    @property
    def damage(self) -> int:
        return 2 if self.has("star_sword") else int(self.has("sword"))
