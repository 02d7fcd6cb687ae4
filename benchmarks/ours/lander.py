"""A lunar lander, with a hull and two jointed legs, for reinforcement learning."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import glengine as ge

GRAVITY, TICK_RATE, LIFETIME = (0, 300), 50, 1000
THRUST, TORQUE = np.array([0, 0, 3e6, 0]), np.array([0, -4e6, 0, 4e6])  # by action
Observation = NDArray[np.float32]


class Ground(ge.Entity):
    body, color = "static", "gray"


class Part(ge.Entity):
    body, collision_bits, collision_mask = "dynamic", 2, 1


class Hull(Part):
    shape = ge.Polygon([(-14, -17), (14, -17), (17, 0), (17, 10), (-17, 10), (-17, 0)])
    density = 5


class Leg(Part):
    shape = ge.Box(4, 16)


def add_terrain(world: ge.World, random: np.random.Generator) -> None:
    x, y = np.linspace(0, 600, 11), random.uniform(250, 390, 11)
    y[4:7] = 300
    world.spawn(Ground, shape=ge.Polygon([*zip(x, y, strict=True), (600, 400), (0, 400)]))


def add_craft(world: ge.World, random: np.random.Generator) -> tuple[Hull, list[Leg]]:
    velocity = tuple(random.uniform(-80, 80, 2))
    hull = world.spawn(Hull, position=(300, 20), velocity=velocity)
    legs = [world.spawn(Leg, position=(300 + side * 20, 36), velocity=velocity) for side in (-1, 1)]
    for leg, side in zip(legs, (-1, 1), strict=True):
        ge.physics.RevoluteJoint(hull, leg, (300 + side * 18, 28), limits=(-25, 25), max_torque=2e6)
    return hull, legs


class Lander(gym.Env):  # type: ignore[misc]
    """A Gymnasium environment with a world of its own."""

    action_space = gym.spaces.Discrete(4)
    observation_space = gym.spaces.Box(-1e3, 1e3, (8,), np.float32)

    def make_world(self) -> ge.World:
        return ge.World(gravity=GRAVITY, tick_rate=TICK_RATE)

    def advance(self) -> None:
        self.world.step()

    def reset(
        self, *, seed: int | None = None, options: object = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.world = self.make_world()
        add_terrain(self.world, self.np_random)
        self.hull, self.legs = add_craft(self.world, self.np_random)
        return self.observe(()), {}

    def observe(self, landed: Sequence[Part]) -> Observation:
        hull, (left, right) = self.hull, self.legs
        (x, y), (vx, vy) = hull.position, hull.velocity
        motion = x / 300 - 1, 1.5 - y / 200, vx / 200, vy / 200
        turning = hull.angle / 57, hull.angular_velocity / 140
        return np.array([*motion, *turning, left in landed, right in landed], np.float32)

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if action == 2:
            self.hull.force = ge.Vec2(0, -3e6).rotate(self.hull.angle)
        elif action:
            self.hull.torque = TORQUE[action]
        self.advance()
        landed = [pair[0] for pair in self.world.collisions(Part, Ground)]
        seen = self.observe(landed)
        lost = self.hull in landed or bool(abs(seen[0]) > 1)
        reward = -float(abs(seen[0]) + abs(seen[1])) - 100 * lost
        return seen, reward, lost or self.hull.asleep, self.world.tick >= LIFETIME, {}


class PixelLander(Lander):
    """It also draws 84 x 84 pixels in each step. Only a scene can be drawn, so it owns an app."""

    def __init__(self) -> None:
        self.app = ge.App(ge.Scene, size=(84, 84), headless=True, tick_rate=TICK_RATE)

    def make_world(self) -> ge.World:
        self.app.switch(ge.Scene)
        self.app.step()
        scene = self.app.scene
        scene.camera.teleport((300, 200))
        scene.camera.zoom, scene.world.gravity = 84 / 600, GRAVITY
        return scene.world

    def advance(self) -> None:
        self.app.step()

    def observe(self, landed: Sequence[Part]) -> Observation:
        self.pixels = self.app.screenshot()
        return super().observe(landed)


class Fleet:
    """Many landers in one world, kept apart by their masks. They have to share one terrain."""

    def __init__(self, count: int) -> None:
        self.random = np.random.default_rng(0)
        self.world = ge.World(gravity=GRAVITY, tick_rate=TICK_RATE)
        add_terrain(self.world, self.random)
        for _ in range(count):
            add_craft(self.world, self.random)
        self.hulls, self.legs, self.age = self.world.all(Hull), self.world.all(Leg), np.zeros(count)

    def step(self, actions: NDArray[np.int64]) -> tuple[Observation, Any, NDArray[np.bool_]]:
        world, hulls, angle = self.world, self.hulls, np.radians(self.hulls.angle)
        hulls.force = THRUST[actions, None] * np.c_[np.sin(angle), -np.cos(angle)]
        hulls.torque = TORQUE[actions]
        world.step()
        self.age += 1
        feet = np.zeros(len(self.legs))
        feet[world.collisions(Leg, Ground).first] = 1
        done = (abs(hulls.position[:, 0] - 300) > 300) | (self.age > LIFETIME)
        done[world.collisions(Hull, Ground).first] = True
        state = hulls.position, hulls.velocity, hulls.angle, hulls.angular_velocity
        seen = np.column_stack([*state, feet.reshape(-1, 2)]).astype(np.float32)
        if done.any():
            self.reset(done)
        return seen, -abs(seen[:, 0] - 300), done

    def reset(self, done: NDArray[np.bool_]) -> None:
        hulls, legs, both, count = self.hulls, self.legs, np.repeat(done, 2), int(done.sum())
        velocity = self.random.uniform(-80, 80, (count, 2))
        hulls.position[done], hulls.velocity[done] = (300, 20), velocity
        legs.position[both] = np.tile([(280, 36), (320, 36)], (count, 1))
        legs.velocity[both] = np.repeat(velocity, 2, 0)
        self.age[done] = hulls.angle[done] = hulls.angular_velocity[done] = 0
        legs.angle[both] = legs.angular_velocity[both] = 0
