"""A group's arrays, against the same joints one by one."""

import numpy as np
import pytest
from bodies import Crate

import glengine as ge
from glengine.physics import DistanceJoint, JointGroup, RevoluteJoint, WeldJoint
from glengine.world.snapshots.snapshot import forget


class Robot(ge.Entity):
    limbs: JointGroup


def arm():
    world = ge.World(gravity=(0, 900))
    links = [world.spawn(Crate, position=(25 * i + 12, 0), angle=7 * i) for i in range(6)]
    for i, link in enumerate(links):
        RevoluteJoint(links[i - 1] if i else None, link, (25 * i, 0), max_torque=1e8)
    return world


def test_arrays_read_and_drive_as_single_joints_do():
    grouped, single, random = arm(), arm(), np.random.default_rng(1)
    group = JointGroup(grouped.joints)
    for turn in range(20):
        speeds = random.uniform(-90, 90, len(group)) if turn % 3 else np.float32(turn)
        group.motor_speed = speeds
        for joint, speed in zip(single.joints, np.broadcast_to(speeds, len(group)), strict=True):
            joint.motor_speed = float(speed)
        for world in (grouped, single):
            world.step(3)
            if turn == 10:
                world.all(Crate)[3].destroy()
        assert grouped.checksum() == single.checksum()
        for name in ("angle", "motor_speed", "force"):
            assert getattr(group, name).tolist() == [getattr(j, name) for j in single.joints]
    assert list(group) == grouped.joints and len(group) == 4 and group[-1] is grouped.joints[-1]


def test_slips_raise_and_change_nothing():
    world = arm()
    group, crates = JointGroup(world.joints), world.all(Crate)
    for bad in (np.nan, [1, 2], [0, 0, 0, 0, 0, np.inf], 1e300, []):
        with pytest.raises(ValueError, match="motor_speed"):
            group.motor_speed = bad
    for bad in ("fast", None, np.zeros((6, 2))):
        with pytest.raises(TypeError, match="motor_speed"):
            group.motor_speed = bad
    with pytest.raises(ValueError, match="read-only"):
        group.motor_speed[0] = 5
    with pytest.raises(ValueError, match=r"motor_speed\[1\] must be finite"):
        group.motor_speed = np.where(np.arange(len(group)) == 1, np.nan, 7)
    with pytest.raises(TypeError, match=r"not an array of shape \(2, 3\)"):
        group.motor_speed = np.ones((2, 3))
    assert not group.motor_speed.any()
    with pytest.raises(TypeError, match="holds joints, not Crate"):
        JointGroup(crates)
    with pytest.raises(AttributeError, match="DistanceJoint, which has no angle"):
        _ = JointGroup([DistanceJoint(crates[0], crates[2])]).angle
    with pytest.raises(AttributeError, match="WeldJoint, which has no motor_speed"):
        JointGroup([WeldJoint(crates[0], crates[2], (0, 0))]).motor_speed = 1
    assert JointGroup([]).angle.shape == (0,)


def test_a_declared_group_comes_back_in_another_world():
    world, other = arm(), ge.World()
    world.spawn(Robot, limbs=JointGroup(world.joints[::-2]))
    world.step(5)
    data = bytes(world.snapshot())
    forget()
    other.restore(data)
    assert list(other.all(Robot)[0].limbs) == other.joints[::-2]
    assert other.checksum() == world.checksum()
