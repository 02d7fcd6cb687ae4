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
    assert world.spawn(Belt).rolling_resistance == 0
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
