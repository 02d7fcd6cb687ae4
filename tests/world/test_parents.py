from random import Random

import numpy as np
import pytest

import glengine as ge


class Part(ge.Entity):
    pass


class Other(ge.Entity):
    pass


def placed(entity):
    """As a complex number, and an angle."""
    if (parent := entity.parent) is None:
        return complex(*entity.position), entity.angle
    at, angle = placed(parent)
    across, down = np.multiply(parent.scale, (1 - 2 * parent.flip_x, 1 - 2 * parent.flip_y))
    way = complex(entity.local_position.x * across, entity.local_position.y * down)
    return at + way * np.exp(1j * np.radians(angle)), angle + entity.local_angle * np.sign(
        across * down
    )


@pytest.mark.parametrize("seed", range(5))
def test_random_families_follow_whatever_the_order_of_their_rows(seed):
    random, world = Random(seed), ge.World()

    def pair():
        return random.uniform(-50, 50), random.uniform(-50, 50)

    members = [
        world.spawn(
            random.choice([Part, Other]),
            velocity=pair(),
            angular_velocity=random.uniform(-90, 90),
            local_position=pair(),
            local_angle=random.uniform(0, 360),
            scale=random.uniform(0.5, 1.5),
            flip_x=random.random() < 0.3,
            flip_y=random.random() < 0.3,
        )
        for _ in range(60)
    ]
    random.shuffle(members)
    for n, each in enumerate(members[4:], 4):
        each.parent = random.choice(members[:n])
    world.step(20)
    for each in members:
        assert (complex(*each.position), each.angle) == pytest.approx(placed(each))
    copy = ge.World()
    copy.restore(world.snapshot())
    world.step(5), copy.step(5)
    assert copy.checksum() == world.checksum()


def test_it_is_in_place_at_once_and_stays_there_when_let_go():
    world = ge.World()
    ship = world.spawn(Part, position=(100, 100), angle=90, velocity=(60, 0))
    gun = world.spawn(Other, parent=ship, local_position=(10, 0))
    pair = world.spawn_many(Other, 2, parent=gun, local_position=[(0, 1), (0, -1)])
    assert (gun.position, gun.angle, pair[1].position) == ((100, 110), 90, (101, 110))
    assert world.all(Other).parent.tolist() == [ship, gun, gun]
    gun.local_angle = 10.0
    assert gun.angle == 100
    gun.parent = None
    world.step(10)
    assert gun.position == (100, 110)


def test_children_go_with_their_parent_and_collide_where_it_is():
    world, hits = ge.World(), []
    hero = world.spawn(Part, velocity=(600, 0))
    sword = world.spawn(Other, parent=hero, shape=ge.Circle(1))
    glint = world.spawn(Other, parent=sword)
    world.spawn(Part, position=(30, 0), shape=ge.Circle(1))
    world.listen(ge.on_collision(Other, Part)(lambda *_: hits.append(hero.x)))
    world.step(5)
    assert hits == [30]
    hero.destroy()
    world.step()
    assert not sword.alive and not glint.alive


@pytest.mark.gl
def test_a_child_is_not_drawn_on_the_way_when_its_parent_jumps(stage):
    app = stage((100, 10))
    ship = app.scene.world.spawn(Part, position=(10, 5))
    app.scene.world.spawn(Other, parent=ship, local_position=(4, 0), shape=ge.Box(2, 2))
    app.step()
    app.scene.world.after(0, ship.teleport, (80, 5))
    app.step()
    pixels = app._parts.screen.screenshot(0.5)
    assert np.flatnonzero(pixels[5, :, 0]).tolist() == [83, 84]


def test_bad_parents():
    world = ge.World()
    first, second, gone = world.spawn_many(Part, 3)
    second.parent = first
    gone.destroy()
    for parent, error, message in [
        (first, ValueError, "cannot be the entity itself"),
        (second, ValueError, "one that is attached to it"),
        (gone, ge.StaleEntityError, "destroyed"),
        (ge.World().spawn(Part), ValueError, "in its world"),
        (3, TypeError, "must be an entity or None"),
    ]:
        with pytest.raises(error, match=message):
            first.parent = parent
    with pytest.raises(TypeError, match="cannot be tweened"):
        world.tween(second, 1, parent=first)
    world.all(Part).parent = [second, first]
    with pytest.raises(ValueError, match="attached to itself"):
        world.step()
