"""Random levels of slopes, platforms, crates and characters, from which nothing may escape."""

import math

import numpy as np
import pytest
from support import flat

import glengine as ge

WIDTH, HEIGHT = 40, 24  # cells
SLOPES = {2: ge.Polygon([(-8, 8), (8, -8), (8, 8)]), 3: ge.Polygon([(-8, 8), (-8, -8), (8, 8)])}
TILESET = ge.Tileset(flat(48, 16), (16, 16), shapes=SLOPES)
WAYS = ["velocity", "tween", "assignment", "parent", "layer"]


class Rock(ge.Entity):
    body = "static"


class Platform(ge.Entity):
    body = "kinematic"


class Crate(ge.Entity):
    body = "dynamic"


class Walker(ge.Character):
    crushed_at: int = -1000

    @ge.on(ge.events.Crushed)
    def note(self, event):
        self.crushed_at = self.world.tick


def hills(rng):
    """A room whose walls are one tile thick."""
    cells, top = np.ones((HEIGHT, WIDTH), int), HEIGHT - 2
    cells[1:-1, 1:-1] = 0
    for x in range(1, WIDTH - 1):
        change = rng.choice([-1, 0, 0, 1]) if HEIGHT - 5 < top < HEIGHT - 1 else np.sign(21 - top)
        cells[top + max(change, 0) :, x] = 1
        if change:
            cells[top + min(change, 0), x] = 2 if change < 0 else 3
        top += change
    return cells


class Level:
    def __init__(self, seed, crushes):
        """Unless it `crushes`, its platforms keep well clear of each other and of the walls."""
        rng, self.seed = np.random.default_rng(seed), seed
        world = self.world = ge.World(gravity=(0, 900))
        self.room = ge.TileLayer("room", TILESET, hills(rng), solid=True)
        world.add_tiles(self.room)
        ramp = ge.Polygon([(-40, 20), (0, 0), (10, 8), (25, -5), (40, 20)])
        world.spawn(Rock, shape=ramp, position=(rng.uniform(80, 560), 320))
        self.swings = []
        for lane, way in enumerate(rng.permutation(WAYS)[: 5 if crushes else 3]):
            centre = ge.Vec2(120 + 200 * lane, 165)
            reach = ge.Vec2(rng.uniform(-25, 25), rng.uniform(-45, 45))
            if crushes:
                centre = ge.Vec2(rng.uniform(40, 600), rng.uniform(100, 340))
                reach = ge.Vec2(*rng.uniform(-150, 150, 2))
            self.add_platform(way, centre, reach, rng)
        shapes = [ge.Box(14, 14), ge.Circle(7), ge.Capsule(12, 20), ge.Box(10, 18)]
        for i in range(24):
            at = (40 + 24 * i, 40)
            world.spawn(Crate if i % 3 else Walker, shape=shapes[rng.integers(4)], position=at)

    def add_platform(self, way, centre, reach, rng):
        world = self.world
        fields = {"shape": ge.Box(64, 16), "one_way": rng.random() < 0.25}
        fields["angle"] = rng.choice([0, 0, 15, -25])
        if way == "layer":
            thing = ge.TileLayer("raft", TILESET, [[1] * 4], solid=True, position=centre - (32, 8))
            world.add_tiles(thing)
        elif way == "parent":
            thing = world.spawn(ge.Entity, position=centre)
            world.spawn(Platform, parent=thing, local_angle=fields.pop("angle"), **fields)
        else:
            thing = world.spawn(Platform, position=centre, **fields)
        self.swings.append((way, thing, thing.position, reach, rng.uniform(1, 5)))

    def step(self, swings=True):
        world = self.world
        for way, thing, home, reach, rate in self.swings:
            place = home + reach * math.sin(rate * (world.tick + 1) / 60)
            if way in ("velocity", "parent"):
                thing.velocity = (place - thing.position) * 60 * swings
            elif way == "tween" and swings:
                world.tween(thing, 1 / 60, position=place)
            elif swings:
                thing.position = place
        rng = np.random.default_rng([self.seed, world.tick])
        for walker in world.all(Walker) if world.tick % 15 == 0 else ():
            jumps = swings and walker.on_floor and rng.random() < 0.5
            walker.velocity = rng.uniform(-200, 200) * swings, -520 if jumps else walker.velocity.y
        world.step()

    def depths(self, kind):
        """Each thing that is in something that never gives way, what that is, and how deep."""
        for other in (ge.Tile, Rock, Platform):
            for thing, solid, contact in contacts(self.world, kind, other):
                if not getattr(solid, "one_way", False):
                    yield thing, solid, contact

    def is_still(self, solid):
        return isinstance(solid, Rock) or getattr(solid, "layer", None) is self.room


def contacts(world, kind, other):
    for thing in world.all(kind):
        for solid in world.in_shape(thing.shape, thing.position, other, angle=thing.angle):
            for depth in (2.5, 0.6, 0.05):
                if solid in world.in_shape(
                    shrunk(thing.shape, depth), thing.position, other, angle=thing.angle
                ):
                    yield thing, solid, depth
                    break


def shrunk(shape, by):
    if isinstance(shape, ge.Circle):
        return ge.Circle(shape.radius - by)
    return type(shape)(shape.width - 2 * by, shape.height - 2 * by)


def assert_in_room(level):
    for thing in (*level.world.all(Crate), *level.world.all(Walker)):
        assert 16 < thing.x < 16 * WIDTH - 16
        assert 16 < thing.y < 16 * HEIGHT - 16
        assert not any(map(level.is_still, level.world.at_point(thing.position, ge.Tile)))
        assert not level.world.at_point(thing.position, Rock)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_enters_a_solid(seed):
    level = Level(seed, crushes=False)
    for _ in range(400):
        level.step()
        assert_in_room(level)
        assert not list(level.depths(Walker))
        assert all(depth < 2.5 for _, _, depth in level.depths(Crate))
    assert all(walker.crushed_at < 0 for walker in level.world.all(Walker))


@pytest.mark.parametrize("seed", range(12))
def test_what_is_crushed_stays_in_the_room_and_comes_free(seed):
    level = Level(seed, crushes=True)
    for _ in range(400):
        level.step()
        assert_in_room(level)
        for walker, solid, depth in level.depths(Walker):
            assert not level.is_still(solid)
            assert depth < 2.5 or walker.crushed_at >= 0
    for _ in range(150):
        level.step(swings=False)
        assert_in_room(level)
    assert all(depth < 2.5 for kind in (Walker, Crate) for _, _, depth in level.depths(kind))


@pytest.mark.parametrize("seed", range(3))
def test_a_rollback_at_any_tick_gives_the_same_bits(seed):
    plain, rolled = Level(seed, crushes=True), Level(seed, crushes=True)
    for _ in range(150):
        data = rolled.world.snapshot()
        rolled.step()
        rolled.step()
        rolled.world.restore(data)
        rolled.step()
        plain.step()
        assert rolled.world.checksum() == plain.world.checksum()
