"""A colour from 0 to 1, or an alpha from 0 to 255, warns once and keeps its effect."""

import numpy as np
import pytest

import glengine as ge
from glengine.assets import color

ORANGE = 1.0, 0.5, 0.2


def by_default(world, cls, name, value):
    return world.spawn(type("Child", (type("Parent", (cls,), {name: value}),), {}))


def by_assignment(world, cls, name, value):
    entity = world.spawn(cls)
    setattr(entity, name, value)
    return entity


def by_group(world, cls, name, value):
    entity = world.spawn(cls)
    setattr(world.all(cls), name, np.array([value] * len(world.all(cls))))
    return entity


def by_tween(world, cls, name, value):
    entity = world.spawn(cls)
    world.tween(entity, 0.1, **{name: value})
    world.step(10)
    return entity


ROUTES = {
    "spawn": lambda world, cls, name, value: world.spawn(cls, **{name: value}),
    "many": lambda world, cls, name, value: world.spawn_many(cls, 2, **{name: [value] * 2})[0],
    "array": lambda w, cls, name, value: w.spawn_many(cls, 1, **{name: np.array([value])})[0],
    "default": by_default,
    "assignment": by_assignment,
    "group": by_group,
    "tween": by_tween,
}


@pytest.fixture
def cls():
    color._pack_cached.cache_clear()
    return type("Thing", (ge.Entity,), {})


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
@pytest.mark.parametrize(
    ("name", "value", "effect", "advice"),
    [
        ("color", ORANGE, (1, 0, 0, 255), r"write \(255, 128, 51\)"),
        ("color", (0.0, 0.0, 1.0), (0, 0, 1, 255), r"write \(0, 0, 255\)"),
        ("alpha", 128, 128, "write 128 / 255"),
        ("alpha", 64.0, 64, "write 64 / 255"),
    ],
)
def test_a_slip_warns_once_at_the_games_line(cls, route, name, value, effect, advice):
    world = ge.World()
    route(world, cls, "color", (0, 0, 1))
    with pytest.warns(UserWarning, match=advice) as caught:
        made = [route(world, cls, name, value) for _ in range(2)]
    assert [warning.filename for warning in caught] == [__file__]
    assert getattr(made[0], name) == effect


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_honest_values_are_silent(cls, route):
    for name, value in [
        ("color", (1, 1, 1)), ("color", (0.0, 0.0, 0.0)), ("color", (0.0, 0.0, 0.0, 1.0)),
        ("color", (0.5, 127.5, 1.0)), ("alpha", 1.4), ("alpha", -0.2),
    ]:  # fmt: skip
        route(ge.World(), cls, name, value)


def test_an_alpha_that_numpy_wrote_warns_at_the_next_tick(cls):
    world = ge.World()
    world.spawn(cls)
    world.all(cls).alpha[:] = 200
    with pytest.warns(UserWarning, match="Thing.alpha goes from 0 to 1"):
        world.step()


@pytest.mark.parametrize("options", [{"tint": ORANGE}, {"opacity": 128}])
def test_a_layer_warns_too(options):
    with pytest.warns(UserWarning, match=next(iter(options))):
        setattr(ge.Layer("mist"), *next(iter(options.items())))


def test_a_colour_with_the_alpha_of_css_warns(cls):
    with pytest.warns(UserWarning, match="fourth number goes from 0 to 255.*write 128"):
        ge.World().spawn(cls, color=(255, 0, 0, 0.5))
