"""What there is to play with."""

import math

import numpy as np

import glengine as ge
from glengine.physics import DistanceJoint, RevoluteJoint, WheelJoint

WARM = ["#ffd166", "#f9b95c", "#f4a259", "#f08a5d", "#ee7163", "#ef5d6f"]
BRIGHT = ["#4cc9f0", "#80ed99", "#ffd166", "#c8b6ff", "#ff8fab"]


def draw_wheel(size: int = 68) -> ge.Image:
    """A tyre, and a hub with five holes that show it turn."""
    spot = (np.mgrid[:size, :size].T @ (1, 1j) + 0.5 + 0.5j) / size * 2 - 1 - 1j
    holes = 0.42 * np.exp(2j * np.pi * np.arange(5) / 5)
    hub = np.minimum(0.68 - abs(spot), abs(spot[..., None] - holes).min(axis=2) - 0.14)
    shade, alpha = ((edge * size / 2 + 0.5).clip(0, 1) for edge in (hub, 1 - abs(spot)))
    color = np.array((92, 104, 138)) + shade[..., None] * (141, 133, 109)
    return ge.Image(np.dstack([color, alpha * 255]).astype(np.uint8))


class Ground(ge.Entity):
    body = "static"
    color = "#39445f"
    friction = 0.9


class Belt(Ground, surface_velocity=(90, 0)):
    shape = ge.Capsule(190, 14)
    color = "#5c688a"


class Tray(ge.Entity):
    shape = ge.Polygon(
        [(-55, -16), (-49, -16), (-47, -4), (47, -4), (49, -16), (55, -16), (52, 4), (-52, 4)]
    )
    body = "kinematic"
    color = "#9aa5c4"


class Toy(ge.Entity, rolling_resistance=0.02):
    body = "dynamic"
    friction = 0.6


class Wheel(Toy, rolling_resistance=0):
    shape = ge.Circle(17)
    image = draw_wheel()
    scale = 0.5
    friction = 1.6
    density = 1.2
    angular_damping = 0.3


class Cannonball(Toy):
    shape = ge.Circle(9)
    color = "#ffffff"
    density = 12.0
    restitution = 0.2
    lifetime = 8.0


def build_pyramid(world: ge.World, left: float, floor: float, base: int = 11) -> None:
    cells = [(row, column) for row in range(base) for column in range(base - row)]
    world.spawn_many(
        Toy,
        len(cells),
        shape=ge.Box(22, 22),
        density=0.4,
        position=[(left + 24 * column + 12 * row, floor - 11 - 22 * row) for row, column in cells],
        color=[WARM[(row + column % 2) * len(WARM) // (base + 1)] for row, column in cells],
    )


def build_loader(world: ge.World, x: float, y: float) -> Belt:
    """A belt that tips its load into a tray, which goes up and down."""
    tray = world.spawn(Tray, position=(x + 130, y + 40))
    world.tween(tray, 3, y=y + 150, delay=4, ease="sine_in_out", times=math.inf, yoyo=True)
    places = [(x - 70 + 40 * i, y - 16) for i in range(4)]
    world.spawn_many(Toy, 4, shape=ge.Box(18, 18), position=places, color=BRIGHT[:4])
    return world.spawn(Belt, position=(x, y))


def build_bridge(world: ge.World, left: float, right: float, y: float, planks: int = 12) -> None:
    span = (right - left) / planks
    last = None
    for i in range(planks):
        plank = world.spawn(
            Toy,
            shape=ge.Capsule(span + 4, 10),
            position=(left + span * (i + 0.5), y),
            density=2.5,
            friction=0.9,
            damping=0.5,
            color="#c99a6b" if i % 2 else "#b07f52",
        )
        RevoluteJoint(last, plank, (left + span * i, y))
        last = plank
    RevoluteJoint(last, None, (right, y))


class Car:
    def __init__(self, world: ge.World, x: float, y: float) -> None:
        outline = [
            (-56, 8), (-56, -8), (-38, -11), (-26, -29), (8, -29), (25, -11), (56, -5), (56, 8),
        ]  # fmt: skip
        self.body = world.spawn(
            Toy, shape=ge.Polygon(outline), position=(x, y), density=0.6, color="#4cc9f0"
        )
        self.wheels = world.spawn_many(Wheel, 2, position=[(x - 35, y + 16), (x + 35, y + 16)])
        self.axles = [
            WheelJoint(self.body, wheel, wheel.position, frequency=4.5, limits=(-8, 8))
            for wheel in self.wheels
        ]

    def drive(self, throttle: float) -> None:
        """With no throttle, the motors are a gentle brake."""
        for axle in self.axles:
            if axle.motor_speed != 1200 * throttle or not axle.max_torque:
                axle.motor_speed = 1200 * throttle
                axle.max_torque = 1.1e7 if throttle else 5e6


def build_ragdoll(world: ge.World, x: float, y: float) -> Toy:
    """Returns its right hand."""

    def limb(shape: ge.Shape, dx: float, dy: float, color: str) -> Toy:
        return world.spawn(Toy, shape=shape, position=(x + dx, y + dy), color=color, density=0.7)

    def hinge(a: Toy, b: Toy, dx: float, dy: float, low: float, high: float) -> None:
        RevoluteJoint(a, b, (x + dx, y + dy), limits=(low, high), max_torque=4e4)

    skin, shirt, trousers = "#ffd9b8", "#80ed99", "#9d8df1"
    hips = limb(ge.Capsule(22, 18), 0, 9, trousers)
    chest = limb(ge.Capsule(24, 36), 0, -14, shirt)
    hinge(hips, chest, 0, 2, -25, 25)
    hinge(chest, limb(ge.Circle(11), 0, -43, skin), 0, -32, -35, 35)
    for side in (-1, 1):
        arm = limb(ge.Capsule(26, 9), 22 * side, -25, shirt)
        hinge(chest, arm, 12 * side, -25, -85, 85)
        hand = limb(ge.Capsule(26, 8), 43 * side, -25, skin)
        hinge(arm, hand, 32 * side, -25, -100, 100)
        thigh = limb(ge.Capsule(10, 30), 6 * side, 26, trousers)
        hinge(hips, thigh, 6 * side, 14, -70, 70)
        hinge(thigh, limb(ge.Capsule(9, 30), 6 * side, 50, trousers), 6 * side, 38, -5, 120)
    return hand


def hang(toy: Toy, hook: ge.Vec2, grip: ge.Vec2) -> DistanceJoint:
    return DistanceJoint(None, toy, hook, grip, limits=(0, (grip - hook).length))


def drop_something(world: ge.World, position: ge.Vec2) -> None:
    random = world.random
    size = random.uniform(14, 26)
    shapes: list[ge.Shape] = [
        ge.Circle(size),
        ge.Box(2 * size, 1.3 * size),
        ge.Capsule(2.6 * size, size),
        ge.Polygon(ge.Vec2.from_angle(60 * i, size) for i in range(6)),
        ge.Polygon(ge.Vec2.from_angle(36 * i, size * (1.3, 0.6)[i % 2]) for i in range(10)),
        ge.Compound(ge.Capsule(2.6 * size, 9), ge.Capsule(9, 2.6 * size)),
    ]
    shape = random.choice(shapes)
    world.spawn(
        Toy,
        shape=shape,
        position=position,
        angle=random.uniform(0, 360),
        color=random.choice(BRIGHT),
        density=0.5,
        restitution=0.6 if isinstance(shape, ge.Circle) else 0,
    )
