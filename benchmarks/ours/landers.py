"""Lunar landers with the bodies, joints, terrain, observations and rewards of LunarLander-v3.

That has metres, radians and y up. Here a metre is 30 px and y is down, until `observe`.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import glengine as ge
from glengine.physics import RevoluteJoint

WIDTH, HEIGHT, METRE, TICK_RATE, LIFETIME = 600, 400, 30, 50, 1000
PAD = 300  # its y
KG = METRE**2  # at a density of 1
NEWTON = KG * METRE
CENTRE_OF_MASS = -3.04  # the hull's y
RESTING_TICKS = 25  # after which Box2D would put it to sleep
# By action: nothing, the left engine, the main one, and the right one.
MAIN, SIDE, FUEL = np.array([[0, 0, 1, 0], [0, -1, 0, 1], [0, 0.03, 0.3, 0.03]])
GROUND = np.column_stack([[*range(0, WIDTH + 1, 60), WIDTH, 0], np.full(13, HEIGHT + 1.0)])

Array = NDArray[np.float64]


class Ground(ge.Entity):
    body, friction, color = "static", 0.1, "white"


class Part(ge.Entity):
    body, collision_bits, collision_mask, color = "dynamic", 2, 1, "#8066e6"


class Hull(Part):
    shape = ge.Polygon([(-14, -17), (14, -17), (17, 0), (17, 10), (-17, 10), (-17, 0)])
    density, friction = 5, 0.1


class Leg(Part):
    shape, friction = ge.Box(4, 16), 0.2
    inertia = 4 * 16 * (20**2 + 18**2)  # as about its hinge, so that it comes to rest


def make_world() -> ge.World:
    """With one lander, and ground that has no shape yet."""
    world = ge.World(gravity=(0, 10 * METRE), tick_rate=TICK_RATE, sleep=False)
    world.substeps, world.exact_joints = 1, False
    world.spawn(Ground)
    hull = world.spawn(Hull, position=(WIDTH / 2, 0))
    for side in (-1, 1):
        angle, travel = side * math.degrees(0.4), side * math.degrees(0.5)
        place = hull.position - ge.Vec2(side * 20, -18).rotate(angle)
        RevoluteJoint(
            hull,
            world.spawn(Leg, position=place, angle=angle),
            hull.position,
            limits=(min(travel, 0), max(travel, 0)),
            motor_speed=-side * math.degrees(0.3),
            max_torque=40 * NEWTON * METRE,
        )
    return world


class Landers:
    def __init__(self, count: int, seed: int = 0) -> None:
        self.world = world = make_world()
        self.copies = world.replicate(count, seed=seed)
        self.grounds, self.hulls, self.legs = world.all(Ground), world.all(Hull), world.all(Leg)
        self.touching = np.zeros(3 * count, bool)  # each hull, then each leg
        self.shaping, self.resting = np.zeros(count), np.zeros(count, int)
        self.reset(np.arange(count))

    def reset(self, which: NDArray[np.int64], seed: ArrayLike | None = None) -> None:
        self.copies.reset(which, seed=seed)
        luck = self.copies.uniform(0, 1, 14, which=which)
        heights = luck[:, :12] * (HEIGHT / 2)
        heights[:, 3:8] = HEIGHT - PAD
        outlines = np.tile(GROUND, (len(which), 1, 1))
        sums = heights[:, [11, *range(10)]] + heights[:, :11] + heights[:, 1:]
        outlines[:, :11, 1] = HEIGHT - 0.33 * sums
        for copy, outline in zip(which.tolist(), outlines, strict=True):
            self.grounds[copy].shape = ge.Polygon(outline)
        kick = (luck[:, 12:] * 2 - 1) * (1000 * NEWTON / TICK_RATE / (4.96 * KG))
        self.hulls.velocity[which] = kick
        self.legs.velocity.reshape(-1, 2, 2)[which] = kick[:, None]
        count = len(self.shaping)
        self.touching[which] = self.touching[count:].reshape(-1, 2)[which] = False
        self.resting[which] = 0
        self.shaping[which] = _shaping(self.observe(which))

    def observe(self, which: Any = slice(None)) -> Array:
        hulls, count = self.hulls, len(self.shaping)
        position, velocity = hulls.position[which], hulls.velocity[which]
        state = np.empty((8, len(position)))
        state[0] = position[:, 0] / (WIDTH / 2) - 1
        state[1] = (PAD - 18 - position[:, 1]) / (HEIGHT / 2)
        state[2] = velocity[:, 0] * (WIDTH / 2 / METRE**2 / TICK_RATE)
        state[3] = velocity[:, 1] * (-HEIGHT / 2 / METRE**2 / TICK_RATE)
        state[4] = hulls.angle[which] * -math.radians(1)
        state[5] = hulls.angular_velocity[which] * -math.radians(20 / TICK_RATE)
        state[6:] = self.touching[count:].reshape(-1, 2)[which].T
        return state.T

    def step(self, actions: NDArray[np.int64]) -> tuple[Array, Array, NDArray[np.bool_]]:
        """The observations, the rewards, and which have ended."""
        self._fire(MAIN[actions], SIDE[actions])
        self.world.step()
        self.touching[:] = False
        self.touching[self.world.collisions(Part, Ground).first] = True
        state = self.observe()
        shaping = _shaping(state)
        rewards, self.shaping = shaping - self.shaping - FUEL[actions], shaping
        is_still = (abs(state[:, 2]) + abs(state[:, 3]) < 0.002) & (abs(state[:, 5]) < 0.014)
        self.resting = (self.resting + 1) * is_still
        lost = self.touching[: len(rewards)] | (abs(state[:, 0]) >= 1)
        landed = self.resting >= RESTING_TICKS
        rewards[lost], rewards[landed] = -100, 100
        return state, rewards, lost | landed

    def _fire(self, main: Array, side: Array) -> None:
        """Each engine's jet is a little off, and pushes the hull the other way from its end."""
        cosine, sine = ge.directions_of(self.hulls.angle).T
        along, across = self.copies.uniform(-1, 1, 2).T
        down = main * (4 + 2 * along) + abs(side) * along
        left = main * across + abs(side) * 3 * across + side * 12
        power = (13 * main + 0.6 * abs(side)) * (NEWTON * TICK_RATE / METRE)
        x, y = (down * sine + left * cosine) * power, (left * sine - down * cosine) * power
        arm_x = abs(side) * 17 * sine + CENTRE_OF_MASS * sine
        arm_y = abs(side) * -14 * cosine - CENTRE_OF_MASS * cosine
        force = self.hulls.force
        force[:, 0], force[:, 1] = x, y
        self.hulls.torque[:] = arm_x * y - arm_y * x


def _shaping(state: Array) -> Array:
    x, y, across, up, angle, _, left, right = state.T
    distance, speed = np.sqrt(x * x + y * y), np.sqrt(across * across + up * up)
    shaping: Array = 10 * (left + right) - 100 * (distance + speed + abs(angle))
    return shaping
