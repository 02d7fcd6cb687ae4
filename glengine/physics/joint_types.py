"""The kinds of joint.

A spring is given by its `frequency` in hertz, where 0 is none, and its `damping_ratio`, where 1
is the least that does not overshoot. So it feels the same whatever the masses. A motor works
towards `motor_speed` with up to `max_force` or `max_torque`, where 0 is no motor.
"""

from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.ecs.entity import Entity
from glengine.geometry.types import VecLike
from glengine.physics.joint import (
    Joint,
    Limits,
    Setting,
    angle_of,
    check_limits,
    check_strength,
)

X_AXIS = (1, 0)
MOUSE_ACCELERATION = 30_000  # px/s² that a mouse joint can give its body, by default


class SpringJoint(Joint):
    __slots__ = ()

    frequency = Setting(non_negative_number)
    damping_ratio = Setting(non_negative_number)


class MotorizedJoint(SpringJoint):
    __slots__ = ()

    limits = Setting(check_limits)
    motor_speed = Setting(finite_number)


class DistanceJoint(MotorizedJoint):
    """Keeps two points `length` apart: by default the bodies' positions, as far as they are now.

    It is a rod unless it is given something else. With a `frequency` it is a spring. With
    `limits` it is free between two lengths, so `limits=(0, 200)` is a rope. A motor, in px/s,
    makes it a winch.
    """

    __slots__ = ()
    _kind = "distance"

    length = Setting(non_negative_number)
    max_force = Setting(check_strength)

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        first_anchor: VecLike | None = None,
        second_anchor: VecLike | None = None,
        *,
        length: float | None = None,
        frequency: float = 0,
        damping_ratio: float = 0.5,
        limits: Limits = None,
        motor_speed: float = 0,
        max_force: float = 0,
        collide: bool = False,
    ) -> None:
        super().__init__(
            first, second, (first_anchor, second_anchor), X_AXIS,
            length=0 if length is None else length, frequency=frequency,
            damping_ratio=damping_ratio, limits=limits,
            motor_speed=motor_speed, max_force=max_force, collide=collide,
        )  # fmt: skip
        if length is None:
            self.length = self.distance

    @property
    def distance(self) -> float:
        """How far apart its anchors are now."""
        start, end = self.anchors
        return (end - start).length


class RevoluteJoint(MotorizedJoint):
    """A hinge at `anchor`. Limits, the motor and `angle` are in degrees from how it starts.

    A spring turns it back to there. A motor with a speed of 0 is friction in the hinge.
    """

    __slots__ = ()
    _kind = "revolute"

    max_torque = Setting(check_strength)

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        anchor: VecLike,
        *,
        frequency: float = 0,
        damping_ratio: float = 0.5,
        limits: Limits = None,
        motor_speed: float = 0,
        max_torque: float = 0,
        collide: bool = False,
    ) -> None:
        super().__init__(
            first, second, (anchor, anchor), X_AXIS, frequency=frequency,
            damping_ratio=damping_ratio, limits=limits, motor_speed=motor_speed,
            max_torque=max_torque, collide=collide,
        )  # fmt: skip

    @property
    def angle(self) -> float:
        """How far `second` has turned against `first`."""
        self._check_alive()
        return angle_of(self.second) - angle_of(self.first) - self._angle


class SlidingJoint(MotorizedJoint):
    __slots__ = ()

    @property
    def translation(self) -> float:
        """How far `second` has gone along the axis, which turns with `first`."""
        start, end = self.anchors
        return (end - start).dot(self._axis.rotate(angle_of(self.first)))


class PrismaticJoint(SlidingJoint):
    """A rail along `axis`, on which `second` slides without turning against `first`.

    Limits and the motor are in pixels from where it starts. A spring pulls it back to there.
    """

    __slots__ = ()
    _kind = "prismatic"

    max_force = Setting(check_strength)

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        anchor: VecLike,
        axis: VecLike,
        *,
        frequency: float = 0,
        damping_ratio: float = 0.5,
        limits: Limits = None,
        motor_speed: float = 0,
        max_force: float = 0,
        collide: bool = False,
    ) -> None:
        super().__init__(
            first, second, (anchor, anchor), axis, frequency=frequency,
            damping_ratio=damping_ratio, limits=limits, motor_speed=motor_speed,
            max_force=max_force, collide=collide,
        )  # fmt: skip


class WheelJoint(SlidingJoint):
    """An axle for the wheel `second` at `anchor`, on a spring along `axis`.

    Limits are in pixels along the axis. The motor turns the wheel, in degrees a second.
    """

    __slots__ = ()
    _kind = "wheel"

    max_torque = Setting(check_strength)

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        anchor: VecLike,
        axis: VecLike = (0, 1),
        *,
        frequency: float = 8,
        damping_ratio: float = 0.7,
        limits: Limits = None,
        motor_speed: float = 0,
        max_torque: float = 0,
        collide: bool = False,
    ) -> None:
        super().__init__(
            first, second, (anchor, anchor), axis, frequency=frequency,
            damping_ratio=damping_ratio, limits=limits, motor_speed=motor_speed,
            max_torque=max_torque, collide=collide,
        )  # fmt: skip


class WeldJoint(SpringJoint):
    """Fixes two bodies together at `anchor`. With a `frequency`, it bends there like a spring.

    One body with a Compound shape is stiffer and cheaper, if it never has to come apart.
    """

    __slots__ = ()
    _kind = "weld"

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        anchor: VecLike,
        *,
        frequency: float = 0,
        damping_ratio: float = 0.5,
        collide: bool = False,
    ) -> None:
        super().__init__(
            first, second, (anchor, anchor), X_AXIS, frequency=frequency,
            damping_ratio=damping_ratio, collide=collide,
        )  # fmt: skip


class MouseJoint(Joint):
    """Takes hold of a body at `target`, and drags that spot to wherever `target` is set.

    `max_force` is by default the body's mass times 30,000 px/s².
    """

    __slots__ = ()
    _kind = "mouse"

    target = Setting(finite_vector)
    frequency = Setting(positive_number)
    damping_ratio = Setting(non_negative_number)
    max_force = Setting(check_strength)

    def __init__(
        self,
        body: Entity,
        target: VecLike,
        *,
        frequency: float = 8,
        damping_ratio: float = 0.9,
        max_force: float | None = None,
    ) -> None:
        super().__init__(
            None, body, (target, target), X_AXIS, target=target, frequency=frequency,
            damping_ratio=damping_ratio, max_force=0 if max_force is None else max_force,
            collide=False,
        )  # fmt: skip
        if max_force is None:
            self.max_force = body.mass * MOUSE_ACCELERATION

    @property
    def anchors(self) -> tuple[Vec2, Vec2]:
        """The target, and the spot on the body that is pulled to it."""
        return self.target, super().anchors[1]
