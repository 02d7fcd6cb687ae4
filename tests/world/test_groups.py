import weakref

import numpy as np
import pytest

import glengine as ge


class Enemy(ge.Entity):
    health: int = 3


class Ace(Enemy):
    health = 5


class Rock(ge.Entity):
    pass


@pytest.fixture
def world():
    return ge.World()


def test_a_group_is_live_and_writes_through(world):
    enemies = world.all(Enemy)
    assert len(enemies) == 0 and enemies.position.shape == (0, 2) and not enemies
    made = world.spawn_many(Enemy, 4, position=[(i, 200 * i) for i in range(4)], velocity=(8, 8))
    enemies.velocity[enemies.position[:, 1] > 300] *= 0.5
    enemies.health -= 1
    assert [e.velocity.x for e in made] == [8, 8, 4, 4] and made[0].health == 2
    made[1].health = 9
    assert enemies.health.tolist() == [2, 9, 2, 2]
    assert list(enemies) == list(made) and enemies[-1] is made[3] and made[0] in enemies


def test_one_array_spans_subclasses(world):
    for cls in (Ace, Rock, Enemy, Ace):
        world.spawn(cls)
    aces, enemies = world.all(Ace).health, world.all(Enemy).health
    aces += 10
    enemies += 100
    assert [e.health for e in world.all(Enemy)] == enemies.tolist() == [103, 115, 115]
    world.all(ge.Entity).position[:, 0] = [1, 2, 3, 4]
    assert [e.x for e in world.all(ge.Entity)] == [1, 2, 3, 4]


def test_a_kept_array_follows_ticks(world):
    world.spawn(Rock, velocity=(60, 0))
    position = world.all(Rock).position
    world.step(3)
    assert position.tolist() == [[3, 0]] and position.flags.writeable


@pytest.mark.parametrize(
    "change", [lambda w: w.spawn_many(Ace, 50_000), lambda w: w.all(Enemy)[0].destroy()]
)
def test_a_stale_array_refuses_writes_and_stays_readable(world, change):
    world.spawn_many(Enemy, 3, position=(7, 7))
    kept = world.all(Enemy).position
    change(world)
    world.step()
    world.all(Enemy).position  # noqa: B018
    with pytest.raises(ValueError, match="read-only"):
        kept[0] = 1
    assert (kept == 7).all()


def test_order_survives_destroying(world):
    world.spawn_many(Enemy, 10, health=np.arange(10))
    enemies = world.all(Enemy)
    enemies.destroy(enemies.health % 3 == 0)
    assert enemies.health.tolist() == [1, 2, 4, 5, 7, 8]
    enemies.destroy([0, 0, 5])
    assert [e.health for e in enemies] == [2, 4, 5, 7]
    with pytest.raises(ValueError, match="cannot pick"):
        enemies.destroy([True, False])
    enemies.destroy()
    assert len(enemies) == 0


def test_a_loop_survives_spawns_and_destroys(world):
    made = list(world.spawn_many(Enemy, 4))
    seen = []
    for enemy in world.all(Enemy):
        seen.append(enemy)
        made[2].destroy()
        world.spawn(Enemy)
    assert seen == [made[0], made[1], made[3]]


def test_every_field_takes_one_value_or_many(world):
    world.spawn_many(
        Enemy,
        2,
        position=(1, 2),
        scale=[2, 3],
        color=["red", (0, 0, 255)],
        shape=[ge.Circle(1), ge.Box(2, 3)],
        image=["a.png", None],
        lifetime=[None, 1],
    )
    enemies = world.all(Enemy)
    assert enemies.position.tolist() == [[1, 2]] * 2 and enemies.scale.tolist() == [[2, 2], [3, 3]]
    assert enemies.color.tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]
    assert enemies.mass.tolist() == [np.pi, 6] and enemies.image.tolist() == ["a.png", None]
    assert enemies.lifetime.tolist() == [np.inf, 1]
    enemies.body, enemies.color, enemies.scale = "static", np.array([[1, 2, 3], [4, 5, 6]]), (4, 5)
    assert [(e.body, e.color.g, e.scale) for e in enemies] == [
        ("static", 2, (4, 5)),
        ("static", 5, (4, 5)),
    ]
    with pytest.raises(ValueError, match="read-only"):
        enemies.body[0] = "dynamic"


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("position", np.zeros((2, 2)), r"one for each of 3, not shape \(2, 2\)"),
        ("position", np.zeros((3, 3)), r"shape \(3, 2\), not \(3, 3\)"),
        ("position", np.zeros(3), "two numbers"),
        ("position", np.array([[0, 0], [0, np.nan], [0, 0]]), r"position\[1\] must be finite"),
        ("position", [(0, 0), (0,), (0, 0)], "two numbers"),
        ("angle", np.zeros((3, 2)), r"shape \(3,\)"),
        ("health", np.zeros(3), "int64 values, not float64"),
        ("mass", np.array([1, 0, 1]), "greater than 0"),
        ("color", np.full((3, 3), 256), "0 to 255"),
    ],
)
def test_a_bad_array_is_named_and_changes_nothing(world, name, value, message):
    world.spawn_many(Enemy, 2)
    world.spawn(Ace)
    before = world.checksum()
    with pytest.raises((ValueError, TypeError), match=message):
        world.spawn_many(Enemy, 3, **{name: value})
    with pytest.raises((ValueError, TypeError), match=message):
        setattr(world.all(Enemy), name, value)
    assert world.checksum() == before


def test_unknown_columns_and_counts(world):
    with pytest.raises(AttributeError, match="did you mean 'health'"):
        world.all(Enemy).helth = 1
    for count in (-1, 10**12):
        with pytest.raises(ValueError, match="count must be from 0"):
            world.spawn_many(Enemy, count)
    assert len(world.spawn_many(Enemy, 0, position=np.zeros((0, 2)))) == 0


@pytest.mark.parametrize("seed", range(20))
def test_random_calls_agree_with_a_list_of_dicts(seed):
    random, world, model = np.random.default_rng(seed), ge.World(), {}
    defaults = {Enemy: 3, Ace: 5}
    for _ in range(200):
        cls, action, number = (
            (Enemy, Ace)[random.integers(2)],
            random.integers(8),
            int(random.integers(4)),
        )
        group = world.all(cls)
        if action < 2:
            values = {"health": number} if action else {}
            for entity in world.spawn_many(cls, number, **values):
                model[entity] = values.get("health", defaults[cls])
        elif action == 2:
            model[world.spawn(cls, health=number)] = number
        elif action == 3 and model:
            (entity := list(model)[random.integers(len(model))]).destroy()
            del model[entity]
        elif action == 4:
            group.health = number
            model.update(dict.fromkeys(group, number))
        elif action == 5 and seed % 2:
            group.health[::2] += 1
            for entity in list(group)[::2]:
                model[entity] += 1
        elif action == 6 and number == 0:
            model = {e: v for e, v in model.items() if not isinstance(e, cls)}
            group.destroy()
        else:
            world.step()
        assert {e: e.health for e in world.all(Enemy)} == model


def test_old_arrays_are_let_go(world):
    world.spawn(Enemy)
    old = []
    for _ in range(20):
        ace = world.spawn(Ace)
        old.append(weakref.ref(world.all(Enemy).health))
        ace.destroy()
    assert sum(ref() is not None for ref in old) <= 2
