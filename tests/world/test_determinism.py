import numpy as np
import pytest
from support import flat, python, subsystem

import glengine as ge

PROGRAM = """
import glengine as ge

class Ball(ge.Entity):
    body = "dynamic"
    restitution = 0.9
    hits: int

@ge.on_collision(Ball, Ball)
def hit(a, b, contact):
    a.hits += 1
    if a.hits == 12:
        a.destroy()
        velocity = contact.normal.rotate(17)
        world.spawn(Ball, shape=ge.Box(9, 14), position=(150, 20), velocity=velocity)

world = ge.World(gravity=(0, 200), bounds=(0, 0, 300, 300), seed=SEED)
world.listen(hit)
random = world.random
world.spawn_many(
    Ball, 80, position=random.uniform(0, 300, (80, 2)), velocity=random.direction(80) * 90,
    angular_velocity=random.normal(0, 90, size=80), shape=[ge.Circle(7), ge.Box(9, 14)] * 40,
)
world.step(300)
print(world.checksum())
"""


def test_a_seed_gives_the_same_bits_in_any_process():
    def checksum(seed, hashing):
        return int(python("-c", f"SEED = {seed}{PROGRAM}", PYTHONHASHSEED=hashing).stdout)

    assert checksum(1, "1") == checksum(1, "2") != checksum(2, "1")


class Thing(ge.Entity):
    shape = ge.Circle(4)
    body = "dynamic"
    count: int


class Part(Thing):
    pass


def populated():
    world = ge.World(gravity=(0, 50), bounds=(0, 0, 99, 99))
    world.spawn_many(Thing, 30, position=world.random.uniform(0, 99, (30, 2)), alpha=0.5)
    world.spawn_many(Part, 5, lifetime=np.linspace(0.1, 2, 5))
    world.add_tiles(ge.TileLayer("t", ge.Tileset(flat(8, 8), (8, 8)), [[0, 1]], solid=True))
    return world


def test_looking_changes_nothing():
    watched, alone = populated(), populated()
    for _ in range(60):
        for cls in (ge.Entity, Part, Thing):
            for name in cls._schema.fields:
                getattr(watched.all(cls), name)
        watched.collisions(Thing, Part)
        watched.step()
        alone.step()
        assert watched.checksum() == alone.checksum()


def setter(name, value):
    return lambda world: setattr(world.all(Thing)[3], name, value)


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.random.random(),
        lambda world: world.all(Thing)[3].destroy(),
        lambda world: world.spawn(Thing).destroy(),
        lambda world: setattr(world, "gravity", (0, 51)),
        lambda world: setattr(world, "bounds", None),
        lambda world: setattr(world.all(Thing), "friction", 0.1),
        lambda world: subsystem(world, "layers").colliding[0].__setitem__((0, 0), 1),
        setter("count", 1),
        setter("velocity", (5e-324, 0)),
        setter("image", "other.png"),
        setter("shape", ge.Box(8, 8)),
        setter("visible", False),
    ],
)
def test_the_checksum_sees_every_change(change):
    world = populated()
    change(world)
    assert world.checksum() != populated().checksum()
