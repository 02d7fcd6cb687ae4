"""A scene with some of everything that a snapshot has to hold. The fixtures are of it."""

import enum
import math
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

import glengine as ge
from glengine.ai import State, StateMachine, Transition
from glengine.physics import DistanceJoint, RevoluteJoint

PIXELS = ge.Image(np.full((16, 32, 4), 200, np.uint8))
MOODS = [
    State("calm", transitions=[Transition("cross", when=lambda me: me.bumps % 3 == 2)]),
    State(
        "cross",
        transitions=[Transition("calm", after=0.7)],
        states=[State("hopping", enter=lambda me: me.apply_impulse((0, -9000)))],
    ),
]


class Weather(enum.Enum):
    FAIR = 1
    FOUL = 2


class Mark(NamedTuple):
    tick: int
    place: ge.Vec2


@dataclass
class Purse:
    coins: int = 0
    marks: list = field(default_factory=list)


class Whistle(ge.Event):
    strength: float


class Crate(ge.Entity):
    body = "dynamic"
    shape = ge.Box(14, 14)
    bumps: int
    friend: "Crate | None" = None
    tags: set

    def on_spawn(self):
        self.mood, self.tags = StateMachine(self, MOODS), {"new", "名"}
        self.home = self.position
        self.world.events.subscribe(Whistle, self.jump, priority=self.x % 2)

    def update(self, dt):
        self.mood.update(dt)

    def jump(self, whistle):
        self.velocity += (whistle.strength * (self.home.x - self.x) / 50, -whistle.strength)


class Brick(ge.Entity):
    body = "dynamic"
    shape = ge.Polygon([(-8, -6), (8, -6), (9, 6), (-9, 6)])


class Spark(ge.Entity):
    shape = ge.Circle(2)
    lifetime = 0.8

    @ge.on(Whistle)
    def startle(self, whistle):
        self.velocity = self.world.random.direction() * whistle.strength


class Walker(ge.Character):
    shape = ge.Capsule(10, 18)


class Bee(ge.Entity):
    shape = ge.Circle(3)


class Menagerie(ge.Scene):
    purse: Purse
    weather: Weather = Weather.FAIR
    seen: defaultdict
    recent: deque
    heat: np.ndarray
    grid: ge.ai.Grid
    flow: ge.ai.FlowField
    rope: DistanceJoint
    fuse: ge.Timer | None = None
    wobble: ge.Tween
    dice: ge.Random
    glow: float = 0.0

    def start(self):
        world = self.world
        world.gravity, world.bounds = (0, 500), (0, 0, 480, 320)
        cells = np.zeros((20, 30), int)
        cells[19], cells[13, 4:12] = 1, 2
        self.tiles = self.add_layer(
            ge.TileLayer("ground", ge.Tileset(PIXELS, (16, 16)), cells, solid=True, one_way=[2])
        )
        self.purse, self.seen, self.recent = Purse(), defaultdict(int), deque(maxlen=3)
        self.heat, self.dice = np.zeros((2, 3), np.float32), ge.Random(5)
        crates = world.spawn_many(Crate, 8, position=world.random.uniform(40, 200, (8, 2)))
        world.spawn_many(Brick, 4, position=[(440, 298 - 12 * i) for i in range(4)])
        self.rope = DistanceJoint(None, crates[0], (100, 10), crates[0].position)
        RevoluteJoint(crates[1], crates[2], crates[1].position, motor_speed=90, max_torque=1e5)
        self.walker = world.spawn(Walker, position=(300, 250), image=PIXELS.crop(0, 0, 8, 8))
        self.ace = world.spawn(Bee, position=(240, 60))
        self.pilot = ge.ai.Pilot(speed=80, radius=4, bounds=(0, 0, 480, 200), budget=12, genes=20)
        self.grid = ge.ai.Grid.from_layer(self.tiles)
        self.flow = self.grid.flow_field((25, 3))
        bees = world.spawn_many(Bee, 6, position=world.random.uniform(20, 150, (6, 2)))
        for bee in bees[1:]:
            world.steer(bee, speed=60, follow=self.flow, separation=8)
        world.steer(bees[0], speed=50, follow=self.grid.find_path((2, 2), (20, 9)), flee=self.ace)
        self.wobble = world.tween(bees, 0.6, scale=2, yoyo=True, times=math.inf, ease="sine_in")
        world.tween(self, 3, glow=9).then(self.camera, 2, zoom=2).then(crates[3], 1, color="red")
        world.every(0.37, self.stir, "stir", 2**70)
        world.every(0.9, partial(self.dig, tile=1))

    def stir(self, word, huge):
        world, crates = self.world, self.world.all(Crate)
        crate = crates[self.dice.randint(0, len(crates) - 1)]
        crate.friend, crate.tags = crates[0], crate.tags | {f"{word}{huge % world.tick}"}
        strength = world.random.uniform(20, 80)
        world.after(0.5, lambda: crate.alive and crate.apply_impulse((strength * 100, 0)))
        self.events.post(Whistle(strength), 0.45)
        shape = ge.Compound(ge.Circle(2), ge.Box(2, strength).at((3, 0), angle=20))
        world.spawn(Spark, position=crate.position, shape=shape)
        if self.fuse is None or not self.fuse.active:
            self.fuse = world.after(1.3, self.replace, crate)

    def replace(self, crate):
        self.world.spawn(Crate, position=(self.world.random.uniform(30, 300), 30))
        crate.destroy()
        self.weather = Weather(3 - self.weather.value)

    def dig(self, *, tile):
        cell = self.dice.randint(12, 20), self.dice.randint(3, 12)
        self.tiles[cell], self.grid[cell] = tile, False
        self.grid.set_cost((cell[0], 1), 3)
        self.flow.goal = (self.dice.randint(22, 28), 3)
        if self.rope.alive:
            self.rope.length *= 0.95

    def update(self, dt):
        way = self.input.direction().x or (-1) ** (self.world.tick // 50)
        self.walker.velocity = (60 * way, self.walker.velocity.y)
        sparks = self.world.all(Spark)
        self.ace.velocity = self.pilot.plan(self.ace.position, sparks.position, sparks.velocity, 9)
        self.heat[self.world.tick % 2] += self.glow

    @ge.on_collision(Crate, ge.Tile)
    @ge.on_separation(Crate, Crate)
    def bump(self, crate, other, contact):
        crate.bumps += 1
        self.purse.coins += 1
        self.purse.marks = [*self.purse.marks[-3:], Mark(self.world.tick, contact.point)]
        self.seen[type(other).__name__] += 1
        self.recent.append(contact)


def open_app(seed=1, **options):
    return ge.App(Menagerie, size=(480, 320), headless=True, seed=seed, **options)


def trace(app, ticks):
    """What happens next, also apart from the checksum."""
    scene, seen = app.scene, []
    for _ in range(ticks):
        app.step()
        everything = scene.world.all(ge.Entity)
        states = [crate.mood.state for crate in scene.world.all(Crate)]
        own = scene.purse.coins, scene.glow, scene.camera.zoom, scene.tiles.cells.tobytes()
        seen.append((scene.world.checksum(), everything.position.tobytes(), states, own))
    return seen
