"""The base class of joints."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

from glengine._core.kinds import (
    Kind,
    Owner,
    Source,
    expect,
    expect_number,
    kind_for,
    pairs,
)
from glengine._ext.ecs.store import Handle
from glengine._ext.physics.joint_set import JointHandle, Joints
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number
from glengine.ecs.entity import Entity, simulation_of
from glengine.errors import StaleEntityError
from glengine.geometry.types import VecLike

T = TypeVar("T")
Limits = tuple[float, float] | None
MAX_FORCE = 1e36


class Setting(Generic[T]):
    """An attribute of a joint that is checked, and then passed on to the solver."""

    def __init__(self, check: Callable[[Any, str], T]) -> None:
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, joint: "Joint | None", owner: type) -> T:
        value: T = self if joint is None else joint._get(self._name)  # type: ignore[assignment]
        return value

    def __set__(self, joint: "Joint", value: Any) -> None:
        checked = self._check(value, f"{type(joint).__name__}.{self._name}")
        joint._change_setting(self._name, checked)


def check_limits(value: Any, name: str) -> Limits:
    if value is None:
        return None
    low, high = finite_vector(value, name)
    if low > high:
        raise ValueError(f"{name} must be (lowest, highest), not {value!r}")
    return low, high


def check_strength(value: Any, name: str) -> float:
    """A force or a torque, which grows with mass and so passes the limit on coordinates."""
    if isinstance(value, int | float) and value > 1:
        return float(min(value, MAX_FORCE))
    return non_negative_number(value, name)


def to_world(entity: Entity | None, local: Vec2) -> Vec2:
    return local if entity is None else entity.position + local.rotate(entity.angle)


def angle_of(entity: Entity | None) -> float:
    return 0.0 if entity is None else entity.angle


def to_local(entity: Entity | None, point: Vec2) -> Vec2:
    return point if entity is None else (point - entity.position).rotate(-entity.angle)


class Joint(JointHandle):
    """A joint connects `second` to `first`. Either can be None, for the world.

    Making a joint adds it to its bodies' world. It lasts until `destroy`, or until one of them is
    destroyed. Points and axes are in the world, as the bodies are when it is made. Unless
    `collide` is set, the two pass through each other. Each keyword is an attribute that can be
    assigned, which wakes the bodies. Raises ValueError unless both have a `body` in one world and
    one is dynamic, and StaleEntityError for one that was destroyed.
    """

    __slots__ = ("__weakref__", "_bodies", "_made", "_world")
    _kind: ClassVar[str]

    collide = Setting(lambda value, _: bool(value))

    def __init__(
        self,
        first: Entity | None,
        second: Entity | None,
        anchors: tuple[VecLike | None, VecLike | None],
        axis: VecLike,
        **settings: Any,
    ) -> None:
        name = type(self).__name__
        self._check_new()
        self._made = False
        self._world = _check_bodies(name, first, second)
        self._bodies = (first, second)
        here, there = (
            _local_anchor(name, body, anchor)
            for body, anchor in zip(self._bodies, anchors, strict=True)
        )
        direction = finite_vector(axis, f"{name}'s axis").normalize().rotate(-angle_of(first))
        if not direction:
            raise ValueError(f"{name}'s axis must have a direction, not be {axis!r}")
        self._define(self._kind, here, there, direction, angle_of(second) - angle_of(first))
        for key, value in settings.items():
            setattr(self, key, value)
        self._join(_joints_of(self._world), first, second)
        self._made = True

    @property
    def first(self) -> Entity | None:
        return self._bodies[0]

    @property
    def second(self) -> Entity | None:
        return self._bodies[1]

    @property
    def anchors(self) -> tuple[Vec2, Vec2]:
        """Where it is fixed to `first` and to `second` now, in the world."""
        self._check_alive()
        here, there = self._anchors
        return to_world(self.first, here), to_world(self.second, there)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.alive else ' destroyed'}>"

    def _check_alive(self) -> None:
        if not self.alive:
            raise StaleEntityError(
                f"this {type(self).__name__} or one of its bodies was destroyed: check its .alive"
            )

    def _change_setting(self, name: str, value: Any) -> None:
        if self._made:
            self._check_alive()
        self._set(name, value)


def blank_joint(cls: type[Joint], world: object) -> Joint:
    """For native code to fill."""
    joint = cls.__new__(cls)
    joint._world, joint._made = world, True
    return joint


def _joints_of(world: object) -> Joints:
    joints: Joints = simulation_of(world).subsystems["joints"].get_solver().joints
    return joints


def _check_bodies(name: str, first: Entity | None, second: Entity | None) -> Any:
    """Returns their world."""
    bodies = [body for body in (first, second) if body is not None]
    for body in bodies:
        if not isinstance(body, Handle):
            raise TypeError(f"a {name} joins entities, or one and None, not {body!r}")
        if not body.alive:
            raise StaleEntityError(f"a {name} cannot be fixed to a destroyed {type(body).__name__}")
        if body.body is None:
            raise ValueError(f'a {name} needs bodies: give {body!r} body = "dynamic" or "static"')
    if first is second:
        raise ValueError(f"a {name} joins two different things, not {first!r} to itself")
    if bodies[0].world is not bodies[-1].world:
        raise ValueError(f"a {name} cannot join {first!r} to {second!r}, which is in another world")
    if not any(body.body == "dynamic" for body in bodies):
        raise ValueError(f"a {name} needs a dynamic body, and neither {first!r} nor {second!r} is")
    return bodies[0].world


def _local_anchor(name: str, body: Entity | None, anchor: VecLike | None) -> Vec2:
    if anchor is not None:
        return to_local(body, finite_vector(anchor, f"{name}'s anchor"))
    if body is None:
        raise ValueError(f"a {name} to the world needs the point that it is fixed to")
    return Vec2()


@kind_for(Joint, subclasses=True)
class JointKind(Kind):
    """ext/physics/joint_set.pyx describes and rewinds a joint. This makes one from a snapshot."""

    name = "joint"

    def claims(self, thing: Joint, owner: Owner) -> bool:
        return thing._made and thing._world is owner.store.world

    def blank(self, head: Any, owner: Owner) -> Any:
        joint = expect(Joint, head.__new__(head) if issubclass(head, Joint) else None)
        joint._world, joint._made = owner.store.world, False
        return joint

    def fill(self, thing: Joint, values: list[Any], source: Source) -> None:
        (first, second), (here, there), axis, angle, settings, dumped = map(source.value, values)
        checked = {
            name: expect(Setting, getattr(type(thing), name))._check(value, name)
            for name, value in pairs(settings).items()
        }
        for each in dumped[2]:
            expect_number(each, -1e100, 1e100)
        expect_number(expect(Vec2, axis).length, 0.5, 2)
        expect_number(angle, -1e18)
        thing._bodies = expect(Entity | None, first), expect(Entity | None, second)
        here, there = finite_vector(here, "an anchor"), finite_vector(there, "an anchor")
        thing._define(thing._kind, here, there, axis, angle)
        for name, value in checked.items():
            thing._set(name, value)
        thing._load(_joints_of(thing._world), dumped)
        thing._made = True
