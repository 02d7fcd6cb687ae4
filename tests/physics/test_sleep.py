import pytest
from bodies import Ball, Block, Crate, G, listen, on_ground, pyramid, tiled, trail
from support import subsystem

import glengine as ge


def sleeping(world):
    world.step(180)
    assert all(crate.asleep for crate in world.all(Crate))


def test_an_island_sleeps_without_moving_and_wakes_as_one():
    world = on_ground()
    near, far = pyramid(world, 6), pyramid(world, 3, (500, 0))
    partings = listen(world, Crate, ge.Entity, ge.on_separation)
    sleeping(world)
    before, partings[:] = world.all(Crate).position.copy(), []
    world.step(100)
    assert (world.all(Crate).position == before).all() and not world.all(Crate).velocity.any()
    assert partings == []
    near[0].apply_impulse((0, 1))
    world.step()
    assert not any(crate.asleep for crate in near) and all(crate.asleep for crate in far)
    # Its contacts kept their impulses, so it does not sag.
    assert trail(world, 20, lambda: abs(world.all(Crate).position - before).max()).max() < 0.01


def add_piston(world):
    world.spawn(
        Block, shape=ge.Box(20, 20), position=(-40, -10), body="kinematic", velocity=(60, 0)
    )


CHANGES = {
    "position": lambda world: setattr(world.all(Crate)[0], "x", 99),
    "column": lambda world: world.all(Crate).velocity.__setitem__(1, (0, -300)),
    "force": lambda world: world.all(Crate)[1].apply_force((0, -1e7)),
    "shape": lambda world: setattr(world.all(Crate)[0], "shape", ge.Capsule(20, 5)),
    "filter": lambda world: setattr(world.all(Crate), "collision_mask", 0),
    "no body": lambda world: setattr(world.all(Crate)[0], "body", None),
    "destroy": lambda world: world.all(Crate)[0].destroy(),
    "floor moves": lambda world: setattr(world.all(Block)[0], "y", 50),
    "floor goes": lambda world: world.all(Block).destroy(),
    "floor falls": lambda world: setattr(world.all(Block)[0], "body", "dynamic"),
    "floor is replaced": lambda world: (
        world.all(Block).destroy(),
        world.spawn(Block, angle=90, position=(999, 0)),
    ),
    "wall appears": lambda world: world.spawn(Block, shape=ge.Box(20, 20), position=(15, -30)),
    "gravity": lambda world: setattr(world, "gravity", (0, -G)),
    "bounds": lambda world: setattr(world, "bounds", (20, -99, 99, 200)),
    "bullet": lambda world: world.spawn(Ball, position=(-900, -30), velocity=(9000, 0)),
    "piston": add_piston,
    "joint": lambda world: ge.physics.DistanceJoint(None, world.all(Crate)[1], (0, -99), length=9),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_sleeper_answers_a_change_as_if_it_were_awake(change):
    def outcome(sleep):
        world = on_ground(sleep=sleep)
        _, top = world.spawn_many(Crate, 2, position=[(0, -10), (0, -30)])
        world.step(120)
        assert top.asleep == sleep
        CHANGES[change](world)
        world.step(30)
        return top.position

    awake = outcome(False)
    assert (awake - (0, -30)).length > 1 and (outcome(True) - awake).length < 0.3


def test_changing_a_tile_or_cutting_a_joint_wakes_what_it_held():
    world = tiled("", "", "########")
    layer = subsystem(world, "layers").colliding[0]
    crates = world.spawn_many(
        Crate, 3, shape=ge.Box(12, 12), position=[(8, 26), (56, 26), (300, 0)]
    )
    rope = ge.physics.DistanceJoint(None, crates[2], (300, -50))
    sleeping(world)
    layer.cells[2, 0] = 0
    rope.destroy()
    world.step(30)
    assert crates[0].y > 100 and crates[1].asleep and crates[2].y > 100
    layer.solid = False
    world.step(30)
    assert crates[1].y > 100


def test_what_drifts_or_is_driven_slowly_stays_awake():
    world = ge.World()
    drifter, still, damped, driven = world.spawn_many(
        Ball, 4, position=[(0, 99 * i) for i in range(4)]
    )
    drifter.velocity = damped.velocity = (0.01, 0)
    damped.damping = 0.1
    ge.physics.RevoluteJoint(None, driven, driven.position, motor_speed=0.5, max_torque=1e9)
    world.step(600)
    assert [ball.asleep for ball in (drifter, still, damped, driven)] == [False, True, True, False]
    assert (drifter.x, driven.angle) == pytest.approx((0.1, 5), rel=1e-4)
    world.sleep = False
    world.step()
    assert not still.asleep
