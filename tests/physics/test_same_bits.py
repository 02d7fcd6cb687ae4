"""Every width of vector gives the same simulation."""

import platform

import pytest
from bodies import Crate, busy_world
from numpy._core._multiarray_umath import __cpu_features__
from support import subsystem

import glengine as ge
from glengine._ext.physics.contact_solver import widths


def test_scalar_and_vector_solvers_agree_to_the_bit():
    assert widths()[:2] == [1, 4] or platform.machine() not in (
        "x86_64",
        "AMD64",
        "aarch64",
        "arm64",
    )
    if platform.machine() in ("x86_64", "AMD64"):
        assert (8 in widths()) == __cpu_features__["AVX2"]
    histories = set()
    for width in widths():
        world = busy_world()
        subsystem(world, "joints").get_solver().contact_solver.use_width(width)
        histories.add(tuple(world.step(30) or world.checksum() for _ in range(10)))
    assert len(histories) == 1 and len(set(*histories)) == 10


def random_machines(seed):
    """Small groups of bodies, joined in every way to each other, to a lift and to the world."""
    world = ge.World(gravity=(0, 300), sleep=False, seed=seed)
    random, physics = world.random, ge.physics
    lift = world.spawn(Crate, body="kinematic", position=(0, -90), velocity=(3, -2))
    for group in range(150):
        bodies = [
            world.spawn(
                Crate,
                position=(200 * group + 30 * i, random.uniform(-9, 9)),
                velocity=random.direction() * 40,
                density=random.uniform(0.5, 2),
                fixed_rotation=random.random() < 0.15,
            )
            for i in range(3)
        ]
        for _ in range(random.randint(1, 4)):
            second = random.choice(bodies)
            first = random.choice([None, lift, *(body for body in bodies if body is not second)])
            anchor, axis = second.position + random.direction() * 9, random.direction()
            spring, force = {"frequency": random.choice([0, 4])}, random.choice([0, 3e5])
            drive = spring | {"motor_speed": random.uniform(-50, 50)}
            drive["limits"] = random.choice([None, (0, 35)])
            match random.randint(0, 5):
                case 0:
                    start = anchor - axis * 30
                    physics.DistanceJoint(first, second, start, anchor, max_force=force, **drive)
                case 1:
                    physics.RevoluteJoint(first, second, anchor, max_torque=force, **drive)
                case 2:
                    physics.PrismaticJoint(first, second, anchor, axis, max_force=force, **drive)
                case 3:
                    physics.WheelJoint(first, second, anchor, axis, max_torque=force, **drive)
                case 4:
                    physics.WeldJoint(first, second, anchor, **spring)
                case 5:
                    physics.MouseJoint(second, anchor)
    return world


def random_ragdolls(seed):
    """Hinged bodies that start in the floor or above it. Some are at the ends of every range."""
    world = ge.World(gravity=(0, 600), seed=seed)
    random = world.random
    world.spawn(Crate, body="static", shape=ge.Box(1e5, 40), position=(0, 40))
    for group in range(61):
        bodies, turns = [], random.choice([0, 0, 45, -135, 3e9])
        for i in range(random.randint(2, 5)):
            body = world.spawn(
                Crate,
                position=(300 * group + 30 * i, random.uniform(-20, 20)),
                angle=turns + random.choice([0, 90, random.uniform(-400, 400)]),
                angular_velocity=random.choice([0, 200, -200, 1e11 * (group % 20 == 0)]),
                density=random.choice([1, 3, 1e-6 if group % 10 == 0 else 2]),
            )
            ge.physics.RevoluteJoint(
                random.choice(bodies or [None]),
                body,
                body.position + random.direction() * random.choice([0, 15]),
                limits=random.choice([None, (-20, 35)]),
                max_torque=random.choice([0, 3e6]),
                motor_speed=random.choice([0, 90]),
            )
            bodies.append(body)
    return world


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("make", "exact"), [(random_machines, True), (random_machines, False), (random_ragdolls, False)]
)
def test_joints_in_batches_and_one_by_one_agree_to_the_bit(make, exact, seed):
    histories = []
    for width in widths():
        world = make(seed)
        world.exact_joints = exact
        subsystem(world, "joints").get_solver().contact_solver.use_width(width)
        sums = [world.step() or world.checksum() for _ in range(60)]
        histories.append((sums, [each.force for each in world.joints]))
    assert all(each == histories[0] for each in histories)


def test_looking_and_listening_change_nothing():
    watched, alone = busy_world(), busy_world()
    watched.listen(ge.on_collision(ge.Entity, ge.Entity)(lambda *_: None))
    for _ in range(40):
        for name in ge.Entity._schema.fields:
            getattr(watched.all(ge.Entity), name)
        watched.cast_ray((-300, -20), (600, -20))
        watched.step(10)
        alone.step(10)
    assert (watched.all(ge.Entity).position == alone.all(ge.Entity).position).all()


def test_the_checksum_sees_joints_and_the_solvers_settings():
    changes = [
        lambda world: None,
        lambda world: world.joints[0].destroy(),
        lambda world: setattr(world.joints[0], "length", 5),
        lambda world: setattr(world, "substeps", 5),
        lambda world: setattr(world, "sleep", False),
        lambda world: setattr(subsystem(world, "layers").colliding[0], "one_way", True),
        lambda world: setattr(world.all(Crate)[0], "shape", ge.Box(20, 20).at((0, 1e-9))),
    ]
    sums = set()
    for change in changes:
        world = busy_world()
        change(world)
        sums.add(world.checksum())
    assert len(sums) == len(changes)
