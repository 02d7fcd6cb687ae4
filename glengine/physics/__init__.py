"""Joints between bodies. The bodies themselves are entities: see docs/physics.md."""

from glengine.physics.joint import Joint
from glengine.physics.joint_group import JointGroup
from glengine.physics.joint_types import (
    DistanceJoint,
    MouseJoint,
    PrismaticJoint,
    RevoluteJoint,
    WeldJoint,
    WheelJoint,
)

__all__ = [
    "DistanceJoint",
    "Joint",
    "JointGroup",
    "MouseJoint",
    "PrismaticJoint",
    "RevoluteJoint",
    "WeldJoint",
    "WheelJoint",
]
