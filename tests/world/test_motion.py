import pytest

import glengine as ge

BOUNDS = (0, 0, 100, 100)


class Dot(ge.Entity):
    pass


def test_velocity_gravity_and_spin():
    world = ge.World(gravity=(0, 100), tick_rate=50)
    moving = {"velocity": (10, 0), "angular_velocity": 90}
    dots = [
        world.spawn(Dot, body=body, **moving) for body in (None, "kinematic", "dynamic", "static")
    ]
    world.step(100)
    expected = [(20, 0, 180), (20, 0, 180), (20, 200, 180), (0, 0, 0)]
    assert [(d.x, d.y, d.angle) for d in dots] == [pytest.approx(e) for e in expected]


@pytest.mark.parametrize(
    ("rule", "x", "speed"),
    [(None, 130, 60), ("pass", 130, 60), ("stop", 95, 60), ("bounce", 60, -60), ("wrap", 20, 60)],
)
def test_at_bounds(rule, x, speed):
    world = ge.World(bounds=BOUNDS)
    dot = world.spawn(Dot, position=(70, 50), velocity=(60, 0), shape=ge.Circle(5), at_bounds=rule)
    world.step(60)
    assert (dot.x, dot.velocity.x) == pytest.approx((x, speed))


def test_destroy_at_bounds_spares_what_is_flying_in():
    world = ge.World(bounds=BOUNDS)
    dot = world.spawn(
        Dot, position=(-50, 50), velocity=(60, 0), shape=ge.Box(10, 10), at_bounds="destroy"
    )
    world.step(155)
    assert dot.alive
    world.step()
    assert not dot.alive


@pytest.mark.parametrize(
    "options",
    [
        {"gravity": (0, float("nan"))},
        {"bounds": (0, 0, -1, 5)},
        {"bounds": (0, 0, 0, 5)},
        {"bounds": (1, 2)},
        {"tick_rate": 0},
    ],
)
def test_bad_settings_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ge.World(**options)
