"""What the physics tests build their scenes from."""

import numpy as np
from outlines import random_shape
from support import flat

import glengine as ge

G = 900.0
TILE = 16
UP_RIGHT = ge.Polygon([(-8, 8), (8, -8), (8, 8)])
LEGEND = {" ": 0, "#": 1, "-": 2, "/": 3, "\\": 3 | ge.TileLayer.FLIP_X, "_": 4}


class Crate(ge.Entity):
    shape = ge.Box(20, 20)
    body = "dynamic"


class Ball(ge.Entity):
    shape = ge.Circle(10)
    body = "dynamic"


class Block(ge.Entity):
    shape = ge.Box(4000, 20)
    body = "static"


def on_ground(origin=(0, 0), **options):
    """A world with gravity, and a floor whose top goes through `origin`."""
    world = ge.World(gravity=(0, G), **options)
    world.spawn(Block, position=(origin[0], origin[1] + 10))
    return world


def tiles(*rows, position=(0, 0)):
    """A layer from text: # is solid, - one-way, / and \\ slopes, and _ a half-height slab."""
    width = max(map(len, rows))
    cells = np.array([[LEGEND[mark] for mark in row.ljust(width)] for row in rows], np.uint32)
    shapes = {3: UP_RIGHT, 4: ge.Box(16, 8).at((0, 4))}
    tileset = ge.Tileset(flat(4 * TILE, TILE), (TILE, TILE), shapes=shapes)
    return ge.TileLayer("level", tileset, cells, solid=True, one_way=[2], position=position)


def tiled(*rows, gravity=(0, G), position=(0, 0), **options):
    world = ge.World(gravity=gravity, **options)
    world.add_tiles(tiles(*rows, position=position))
    return world


def pyramid(world, base, origin=(0, 0)):
    places = [
        (origin[0] + 20 * column + 10 * row, origin[1] - 10 - 20 * row)
        for row in range(base)
        for column in range(base - row)
    ]
    return world.spawn_many(Crate, len(places), position=places)


def busy_world():
    random = np.random.default_rng(3)
    world = tiled("/" + "#" * 60 + "\\", position=(-300, 0), bounds=(-300, -900, 990, 999))
    boxes = pyramid(world, 9)
    world.spawn(Crate, shape=ge.Box(450, 9), position=(450, -5))  # with more contacts than colours
    world.spawn_many(
        Ball, 40, shape=ge.Circle(5), position=[(240 + 11 * i, -15) for i in range(40)]
    )
    places = np.mgrid[-200:300:50, -500:-250:50].reshape(2, -1).T
    shapes = [random_shape(random, 15) for _ in places]
    world.spawn_many(Ball, 50, position=places, shape=shapes, restitution=np.arange(50) % 3 / 3)
    world.spawn(
        Crate, body="kinematic", position=(-100, -10), velocity=(40, 0), angular_velocity=30
    )
    world.all(Ball).rolling_resistance[::3] = 0.05
    world.all(Crate).surface_velocity[3] = (30, 0)
    ge.physics.DistanceJoint(boxes[0], boxes[-1], frequency=3)
    return world


def listen(world, first, second, marker=ge.on_collision):
    """A list that gets (tick, first, second, contact) for each event."""
    log = []
    world.listen(marker(first, second)(lambda *call: log.append((world.tick, *call))))
    return log


def trail(world, ticks, look):
    """What `look()` gives after each tick, as an array."""
    seen = []
    for _ in range(ticks):
        world.step()
        seen.append(look())
    return np.array(seen)
