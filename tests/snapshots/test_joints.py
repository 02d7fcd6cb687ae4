"""Joints, which are saved natively."""

from random import Random

import msgspec
import numpy as np
import pytest
from bodies import Crate
from tampering import ROUNDS, damage_tree, places_in

import glengine as ge
from glengine._ext.ecs.checksum import digest_bytes
from glengine.world.snapshots.code import Finder
from glengine.world.snapshots.envelope import FORMAT, HEADER, MAGIC
from glengine.world.snapshots.snapshot import forget

SETTINGS = "length frequency damping_ratio limits motor_speed max_force max_torque collide target"


class Rope(ge.physics.DistanceJoint):
    pass


class Holder(ge.Entity):
    held: list


def machine(copies=1):
    """Every kind of joint, with and without limits."""
    world, physics = ge.World(gravity=(0, 500)), ge.physics
    for x in range(0, 400 * copies, 400):
        a, b, c, d = (world.spawn(Crate, position=(x + 40 * i, 0), angle=9 * i) for i in range(4))
        Rope(None, a, (x, -50), limits=(0, 60), motor_speed=-3, max_force=1e4)
        physics.RevoluteJoint(a, b, (x + 20, 0), limits=(-20, 33), motor_speed=7, max_torque=1e5)
        physics.PrismaticJoint(b, c, (x + 60, 0), (1, 2), frequency=2, collide=True)
        physics.WheelJoint(c, d, (x + 120, 0), motor_speed=100, max_torque=1e6)
        physics.WeldJoint(a, d, (x, 9), frequency=1)
        physics.MouseJoint(d, d.position).target = (x + 100, -30)
        physics.DistanceJoint(b, d, frequency=3)
    world.step(20)
    return world


def seen(world):
    return [
        (type(joint), joint.anchors, joint.force, [getattr(joint, n, 0) for n in SETTINGS.split()])
        for joint in world.joints
    ]


def opened(data):
    return msgspec.msgpack.decode(data[HEADER.size :])


def sealed(tree):
    body = msgspec.msgpack.encode(tree)
    return HEADER.pack(MAGIC, FORMAT, len(body), digest_bytes(body)) + body


def test_every_kind_has_the_checksum_that_the_python_encoder_gave():
    world = machine(3)
    world.joints[1].destroy()
    world.joints[9].second.destroy()
    assert world.checksum() == 12093914317051852033


@pytest.mark.parametrize("where", ["here", "as plain bytes", "elsewhere"])
def test_every_setting_and_the_future_come_back(where):
    world = machine(2)
    joints = world.joints
    joints[2].destroy()
    world.step()
    joints[4].destroy()  # still listed, as are those of the crate
    joints[9].second.destroy()
    world.spawn(Holder, held=[joints[i] for i in (1, 1, 2, 4, 9)])
    data, before, checksum = world.snapshot(), seen(world), world.checksum()
    future = [world.step(5) or world.checksum() for _ in range(4)]
    joints[1].limits, joints[5].target = None, (0, 0)
    if where == "elsewhere":
        forget()
        world = ge.World()
    world.restore(data if where == "here" else bytes(data))
    assert seen(world) == before and world.checksum() == checksum
    hinge, again, *dead = world.all(Holder)[0].held
    assert hinge is again is world.joints[1] and (hinge is joints[1]) == (where != "elsewhere")
    assert not any(joint.alive for joint in dead) and not dead[2].second.alive
    assert [world.step(5) or world.checksum() for _ in range(4)] == future


@pytest.mark.parametrize("number", [np.nan, -1e300])
def test_no_number_in_a_joint_may_be_impossible(number):
    world = machine()
    tree, checksum = opened(world.snapshot()), world.checksum()
    joints = [thing for thing in tree["things"] if thing[0] == "joint"]
    places = [(parent, key) for parent, key in places_in(joints) if type(parent[key]) is float]
    for parent, key in places:
        good, parent[key] = parent[key], number
        with pytest.raises(ge.SnapshotError):
            world.restore(sealed(tree))
        parent[key] = good
    assert len(places) > 150 and world.checksum() == checksum


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_forged_joints_are_refused_whole_or_run_without_a_crash(monkeypatch):
    monkeypatch.setattr(Finder, "_codes", Finder([])._codes)
    world, random = machine(), Random(1)
    world.spawn(Holder, held=[world.joints[0], ge.physics.JointGroup(world.joints[1:3])])
    world.joints[0].second.destroy()
    good, checksum, refused = world.snapshot(), world.checksum(), 0
    for _ in range(400 * ROUNDS):
        tree = opened(good)
        damage_tree(tree["things"], random)
        try:
            world.restore(sealed(tree))
        except ge.SnapshotError:
            refused += 1
        else:
            world.step(3)
            assert len(ge.physics.JointGroup(world.joints).force) == len(world.joints)
            world.snapshot()
            world.restore(good)
        assert world.checksum() == checksum
    assert 40 * ROUNDS < refused < 400 * ROUNDS
