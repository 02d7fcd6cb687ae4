from typing import Any

from glengine._ext.physics.joint_set import Joints

def clone_joints(source: Joints, target: Joints) -> list[tuple[Any, Any]]: ...
