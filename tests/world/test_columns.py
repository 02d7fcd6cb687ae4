"""The table of built-in columns, and what a later one must not disturb."""

import pytest

import glengine as ge
from glengine.ecs import schema
from glengine.ecs.columns import BUILT_IN

RELEASED = """
    position velocity angle angular_velocity lifetime at_bounds shape body density mass friction
    restitution inertia fixed_rotation gravity_scale damping angular_damping force torque sensor
    one_way collision_bits collision_mask _floor image layer color alpha scale flip_x flip_y visible
    animation_time animation_speed parent local_position local_angle
"""


def test_released_columns_keep_their_ids():
    names = RELEASED.split()
    assert [BUILT_IN[name].checksum_id for name in names] == list(range(len(names)))


@pytest.fixture
def world(monkeypatch):
    """In which `friction` counts as a column that came after the game."""
    monkeypatch.setattr(schema, "RESERVED_NAME_IDS", set(range(41)) - {10})
    return ge.World()


def test_a_declared_field_keeps_its_meaning(world):
    class Sled(ge.Entity):
        friction: int = -7

    sled, other = world.spawn(Sled), world.spawn(ge.Entity)
    world.all(Sled).friction[0] -= 1
    assert world.all(ge.Entity).friction.tolist() == [0.5, 0.5]
    world.all(ge.Entity).friction = 0.25
    world.restore(world.snapshot())
    assert (sled.friction, other.friction) == (-8, 0.25)
    assert world.all(ge.Entity).friction.tolist() == [0.25, 0.25]


def test_an_attribute_or_method_keeps_its_meaning(world):
    class Slippery:
        def friction(self):
            return "none"

    class Ice(ge.Entity, Slippery):
        pass

    class Road(ge.Entity):
        friction = "high"

    class Lane(Road):
        pass

    class Mud(ge.Entity):
        friction: str

    assert world.spawn(Ice).friction() == "none"
    assert [world.spawn(Lane).friction, world.spawn(Lane, friction=[]).friction] == ["high", []]
    mud = world.spawn(Mud)
    assert not hasattr(mud, "friction")
    mud.friction = "sticky"
    assert mud.friction == "sticky"


def test_a_later_field_takes_its_default_from_a_class_keyword():
    class Belt(ge.Entity, surface_velocity=(100, 0)):
        pass

    class Slow(Belt, rolling_resistance=0.5):
        pass

    world = ge.World()
    slow = world.spawn(Slow)
    assert (slow.surface_velocity, slow.rolling_resistance) == (ge.Vec2(100, 0), 0.5)
    world.spawn(Belt)
    assert sorted(world.all(Belt).rolling_resistance) == [0, 0.5]
    with pytest.raises(ValueError, match="rolling_resistance"):
        type("Bad", (ge.Entity,), {}, rolling_resistance=-1)
    with pytest.raises(TypeError):
        type("Bad", (ge.Entity,), {}, friction=1)


def test_a_later_field_in_a_class_body_is_the_games_own_and_warns_unless_annotated():
    with pytest.warns(UserWarning, match=r"class Old\(\.\.\., surface_velocity="):

        class Old(ge.Entity):
            surface_velocity = (100, 0)

    class Declared(ge.Entity):
        surface_velocity: float = 3.0

    world = ge.World()
    assert type(world.spawn(Old).surface_velocity) is tuple
    assert world.spawn(Declared).surface_velocity == 3


class Golf(ge.Entity):
    body, shape, velocity = "dynamic", ge.Circle(10), (200, 0)


def rolled(name=None, value=None):
    world = ge.World(gravity=(0, 900))
    world.spawn(ge.Entity, body="static", shape=ge.Box(4000, 20), position=(0, 20))
    ball = world.spawn(Golf)
    if name:
        setattr(ball, name, value)
    world.step(120)
    return ball


@pytest.mark.filterwarnings("ignore:.*own attribute")
@pytest.mark.parametrize("name", sorted({*schema.LATER_FIELDS} - {"locally_visible"}))
@pytest.mark.parametrize("value", [0.5, -1, True, (90, 0), "mine"])
def test_a_later_field_that_is_only_assigned_is_the_games_own(name, value):
    ball, untouched = rolled(name, value), rolled()
    assert ball.position == untouched.position and not hasattr(untouched, name)
    ball.destroy()
    assert getattr(ball, name) is value
    delattr(ball, name)
    assert not hasattr(ball, name)


def test_it_says_how_to_opt_in_and_tweens_the_games_own():
    class Car(ge.Entity):
        pass

    world = ge.World()
    car = world.spawn(Car)
    with pytest.raises(AttributeError, match="pass rolling_resistance= to spawn"):
        _ = car.rolling_resistance
    with pytest.warns(UserWarning, match="pass rolling_resistance= to spawn"):
        car.rolling_resistance = 1.0
    world.tween(car, 0.5, rolling_resistance=-3)
    world.step(60)
    assert car.rolling_resistance == -3 and world.all(Car).rolling_resistance.tolist() == [0]


def test_a_later_name_assigned_to_a_class_is_the_games_own():
    class Car(ge.Entity):
        pass

    class Van(Car):
        pass

    assert not hasattr(Van, "rolling_resistance")
    Car.rolling_resistance, Car.pivot = "high", 2
    van = (world := ge.World()).spawn(Van)
    world.tween(van, 0.1, pivot=9)
    world.step(10)
    assert (van.rolling_resistance, van.pivot) == ("high", 9)


def test_a_maps_property_fills_a_later_field_only_if_the_class_opts_in(tmp_path):
    class Old(ge.Entity):
        pass

    class New(ge.Entity, rolling_resistance=0):
        pass

    objects = "".join(
        f'<object id="{i + 1}" type="{kind}" x="0" y="0" width="8" height="8"><properties>'
        '<property name="rolling_resistance" type="float" value="0.5"/></properties></object>'
        for i, kind in enumerate(["Old", "New"])
    )
    (tmp_path / "a.tmx").write_text(
        '<map width="8" height="8" tilewidth="16" tileheight="16">'
        f'<objectgroup name="things">{objects}</objectgroup></map>'
    )
    with ge.App(ge.Scene, headless=True) as app:
        app.scene.load_map(tmp_path / "a.tmx", Old, New)
        found = [app.scene.world.all(cls).rolling_resistance.tolist() for cls in (Old, New)]
    assert found == [[0], [0.5]]


@pytest.mark.parametrize("route", ["spawn", "spawn_many", "array"])
def test_opting_in_lasts_through_the_default_and_a_snapshot(route):
    world = ge.World()
    other = world.spawn(Golf)
    if route == "spawn":
        world.spawn(Golf, rolling_resistance=0)
    elif route == "spawn_many":
        world.spawn_many(Golf, 3, rolling_resistance=0)
    else:
        ball = world.spawn(Golf)
        world.all(Golf).rolling_resistance[1] = 0.1
        ball.rolling_resistance = 0
    copy = ge.World()
    copy.restore(bytes(world.snapshot()))
    copy.all(Golf)[-1].rolling_resistance = 0.25
    assert copy.all(Golf).rolling_resistance[-1] == 0.25
    assert not hasattr(other, "rolling_resistance")
