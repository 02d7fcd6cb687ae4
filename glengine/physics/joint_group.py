"""Many joints at once."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.kinds import Kind, Owner, Source, kind_for
from glengine._ext.physics import joint_arrays
from glengine._ext.vec2 import finite_number
from glengine.physics.joint import Joint
from glengine.physics.joint_types import MotorizedJoint, RevoluteJoint

J = TypeVar("J", bound=Joint)


class JointGroup(Generic[J]):
    """Those of the given joints that are alive, in the order given.

    `angle`, `motor_speed` and `force` are numpy arrays with a row for each joint. They are
    read-only copies: assign to `motor_speed` to set it for all, from one value or from one for
    each. Raises TypeError for anything that is not a joint.
    """

    __slots__ = ("_classes", "_joints")

    def __init__(self, joints: Iterable[J]) -> None:
        self._joints = tuple(joints)
        self._classes = tuple(dict.fromkeys(map(type, self._joints)))
        for cls in self._classes:
            if not issubclass(cls, Joint):
                raise TypeError(f"a JointGroup holds joints, not {cls.__name__}")

    def __len__(self) -> int:
        return len(joint_arrays.living(self._joints))

    def __iter__(self) -> Iterator[J]:
        """Those alive when the loop starts and when their turn comes."""
        return (joint for joint in joint_arrays.living(self._joints) if joint.alive)

    def __getitem__(self, row: int) -> J:
        joint: J = joint_arrays.living(self._joints)[row]
        return joint

    def __repr__(self) -> str:
        return f"<JointGroup of {len(self)}>"

    @property
    def angle(self) -> NDArray[np.float64]:
        """Each hinge's `angle`. Raises AttributeError unless all are of class RevoluteJoint."""
        self._check_all_have("angle", RevoluteJoint)
        return np.frombuffer(joint_arrays.read(self._joints, "angle"))

    @property
    def force(self) -> NDArray[np.float64]:
        """How hard each pulled or pushed on its bodies at the end of the last tick."""
        return np.frombuffer(joint_arrays.read(self._joints, "force"))

    @property
    def motor_speed(self) -> NDArray[np.float64]:
        """Each motor's speed. Assigning wakes the bodies. A weld or a mouse joint has none."""
        self._check_all_have("motor_speed", MotorizedJoint)
        return np.frombuffer(joint_arrays.read(self._joints, "motor_speed"))

    @motor_speed.setter
    def motor_speed(self, value: ArrayLike) -> None:
        self._check_all_have("motor_speed", MotorizedJoint)
        given = np.asarray(value)
        if given.dtype.kind not in "biuf" or given.ndim > 1:
            shown = f"an array of shape {given.shape}" if given.ndim > 1 else f"{value!r:.60}"
            raise TypeError(f"JointGroup.motor_speed takes a number or a row of them, not {shown}")
        speeds = np.array(given, float, ndmin=1)
        if len(speeds):
            row = np.abs(speeds).argmax()  # the first NaN, if there is one
            finite_number(float(speeds[row]), f"JointGroup.motor_speed{f'[{row}]' * given.ndim}")
        joint_arrays.set_motor_speeds(self._joints, speeds)

    def _check_all_have(self, name: str, base: type) -> None:
        for cls in self._classes:
            if not issubclass(cls, base):
                raise AttributeError(f"this group has a {cls.__name__}, which has no {name}")


@kind_for(JointGroup)
class JointGroupKind(Kind):
    name = "joint group"

    def read(self, thing: JointGroup[Joint]) -> tuple[Joint, ...]:
        return thing._joints

    def blank(self, head: object, owner: Owner) -> JointGroup[Joint]:
        return JointGroup(())

    def fill(self, thing: JointGroup[Joint], values: list[Any], source: Source) -> None:
        JointGroup.__init__(thing, map(source.value, values))
