"""Every width of vector gives the same simulation."""

import platform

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
