import copy
import gc
import math
import weakref

import numpy as np
import pytest

import glengine as ge


class Enemy(ge.Entity):
    shape = ge.Box(32, 24)
    health: int = 3
    heat: float
    angry: bool
    home: ge.Vec2
    title: str = "grunt"
    speed = 100


class Boss(Enemy):
    health = 50
    phase: "int" = 1


@pytest.fixture
def world():
    return ge.World()


def test_defaults_overrides_and_inheritance(world):
    enemy = world.spawn(Enemy, position=(1, 2), heat=0.1, home=(3, 4), title="ace", speed=7)
    assert (enemy.position, enemy.health, enemy.heat, enemy.angry) == ((1, 2), 3, 0.1, False)
    assert (enemy.home, enemy.title, enemy.speed) == (ge.Vec2(3, 4), "ace", 7)
    boss = world.spawn(Boss)
    assert (boss.health, boss.phase, boss.shape, boss.title) == (50, 1, ge.Box(32, 24), "grunt")
    assert (Enemy.health, Boss.health, boss.world) == (3, 50, world)


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("color", "red", (255, 0, 0, 255)),
        ("color", "#01020304", (1, 2, 3, 4)),
        ("scale", 2, (2, 2)),
        ("shape", ge.Circle(5), ge.Circle(5)),
        ("shape", None, None),
        ("body", "static", "static"),
        ("image", "a.png", "a.png"),
        ("layer", "sky", "sky"),
        ("lifetime", 2, 2),
        ("angle", -33.3, -33.3),
        ("mass", 9, 9),
        ("flip_x", True, True),
        ("health", 2**62, 2**62),
    ],
)
def test_a_write_reaches_only_its_entity(world, name, given, read):
    first = world.spawn(Enemy, **{name: given})
    plain, third = world.spawn(Enemy), world.spawn(Enemy)
    default = getattr(ge.World().spawn(Enemy), name)
    setattr(third, name, given)
    assert [getattr(e, name) for e in (first, plain, third)] == [read, default, read]


def test_mass_follows_density_and_shape(world):
    assert world.spawn(Enemy, density=2).mass == 2 * 32 * 24
    assert world.spawn(Enemy, shape=ge.Circle(2)).mass == pytest.approx(4 * math.pi)


def test_several_bases_keep_their_fields_apart(world):
    class Fuel(ge.Entity):
        fuel: float = 1.5

        def burn(self):
            return Fuel.__dict__["fuel"].__get__(self, Fuel)

    class Armour:
        plates: int = 4

    class Tank(Fuel, Enemy, Armour):
        pass

    tank, fuel = world.spawn(Tank, fuel=7.0), world.spawn(Fuel)
    assert (tank.fuel, tank.burn(), tank.health, tank.plates, fuel.fuel) == (7, 7, 3, 4, 1.5)
    assert sorted(world.all(Fuel).fuel) == [1.5, 7]


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        ({"positon": (1, 2)}, TypeError, "no field 'positon' .did you mean 'position'"),
        ({"position": (math.nan, 0)}, ValueError, "Enemy.position must be finite"),
        ({"velocity": (0, math.inf)}, ValueError, "Enemy.velocity must be finite"),
        ({"position": (1e300, 0)}, ValueError, "at most 1e.12"),
        ({"position": (1, 2, 3)}, ValueError, "Enemy.position"),
        ({"position": 5}, TypeError, "two numbers"),
        ({"heat": math.inf}, ValueError, "Enemy.heat must be finite"),
        ({"health": 1.5}, TypeError, "Enemy.health is an int"),
        ({"health": 2**64}, ValueError, "64 bits"),
        ({"angry": "no"}, TypeError, "True or False"),
        ({"body": "dinamic"}, ValueError, "did you mean 'dynamic'"),
        ({"mass": 0}, ValueError, "greater than 0"),
        ({"density": -1}, ValueError, "at least"),
        ({"restitution": 1.5}, ValueError, "at most 1"),
        ({"lifetime": -1}, ValueError, "negative"),
        ({"shape": 4}, TypeError, "ge.Circle"),
        ({"color": "reed"}, ValueError, "did you mean 'red'"),
        ({"color": (300, 0, 0)}, ValueError, "0 to 255"),
        ({"image": 3}, TypeError, "file name"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(world, values, error, message):
    before = world.checksum()
    with pytest.raises(error, match=message):
        world.spawn(Enemy, alpha=0.5, **values)
    with pytest.raises((TypeError, ValueError)):
        world.spawn_many(Enemy, 5, alpha=0.5, **values)
    assert world.checksum() == before and len(world.all(Enemy)) == 0
    if "positon" not in values:
        enemy = world.spawn(Enemy)
        before = world.checksum()
        with pytest.raises(error, match=message):
            setattr(enemy, *next(iter(values.items())))
        assert world.checksum() == before


def test_position_x_raises_and_x_moves(world):
    enemy = world.spawn(Enemy)
    with pytest.raises(AttributeError):
        enemy.position.x = 5
    enemy.x, enemy.y = 5, 6
    enemy.position += (1, 1)
    assert enemy.position == (6, 7)
    with pytest.raises(ValueError, match="finite"):
        enemy.x = math.nan


def test_a_stale_handle_never_reaches_the_entity_that_took_its_place(world):
    old = world.spawn(Enemy)
    old.destroy()
    new = world.spawn(Enemy, health=9)
    old.destroy()
    assert (old.alive, new.alive) == (False, True)
    for use in (
        lambda: old.health,
        lambda: old.x,
        lambda: setattr(old, "health", 1),
        lambda: old.teleport((0, 0)),
    ):
        with pytest.raises(ge.Error, match="Enemy was destroyed"):
            use()
    assert new.health == 9 and repr(old) == "<Enemy destroyed>"


def test_an_entity_is_one_object(world):
    world.spawn_many(Enemy, 3)[1].note = "mine"
    gc.collect()
    assert world.all(Enemy)[1].note == "mine"
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(world.all(Enemy)[1])


def test_mistakes_in_a_class_are_refused_at_once():
    with pytest.raises(TypeError, match="on_spawn"):
        type("A", (ge.Entity,), {"__init__": lambda self: None})
    with pytest.raises(TypeError, match="every entity has `alive`"):
        type("A", (ge.Entity,), {"__annotations__": {"alive": bool}})
    with pytest.raises(TypeError, match="both int and float"):
        type("A", (Enemy,), {"__annotations__": {"health": float}})
    with pytest.raises(ValueError, match="A.body"):
        type("A", (ge.Entity,), {"body": "soft"})
    with pytest.raises(TypeError, match="Scene"):
        type("A", (ge.Entity,), {"hit": ge.on_collision(Enemy, Enemy)(lambda *_: None)})
    with pytest.raises(TypeError, match="world.spawn"):
        Enemy()
    with pytest.raises(AttributeError, match="is fixed"):
        Enemy.health = 4
    with pytest.raises(ge.StaleEntityError, match="in no world"):
        Enemy.__new__(Enemy).position  # noqa: B018
    with pytest.raises(TypeError, match="subclass of ge.Entity"):
        ge.World().spawn(int)


def test_callbacks_and_their_order(world):
    log = []

    class Spark(ge.Entity):
        lifetime = 2 / 60
        velocity = (60, 0)

        def on_spawn(self):
            log.append(("spawn", self.x))

        def update(self, dt):
            log.append((dt, self.x))

        def on_destroy(self):
            log.append(("destroy", self.x))
            self.destroy()

    world.spawn_many(Spark, 1, position=np.array([[5, 0]]))
    world.step(5)
    assert log == [("spawn", 5), (1 / 60, 5), (1 / 60, 6), ("destroy", 7)]


@pytest.mark.parametrize(("rate", "seconds"), [(60, 2.0), (100, 0.3), (30, 0.1), (144, 100)])
def test_a_lifetime_ends_on_its_tick(rate, seconds):
    world = ge.World(tick_rate=rate)
    enemy = world.spawn(Enemy, lifetime=seconds)
    world.step(round(rate * seconds) - 1)
    assert enemy.alive
    world.step()
    assert not enemy.alive and world.time == pytest.approx(seconds)


def test_a_dropped_world_is_freed():
    world = ge.World()
    world.spawn(Enemy).friend = world.spawn(Boss)
    column = world.all(Enemy).health
    gone = weakref.ref(world)
    del world
    gc.collect()
    assert gone() is None and column.tolist() == [3, 50]
