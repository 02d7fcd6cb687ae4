"""Evolves 100 bipeds on bumpy ground in one world, and prints the walker-steps a second.

Each is five bodies. A linear policy drives the motors of its four hinges.
"""

import time
from functools import partial

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from glengine.physics import RevoluteJoint

POPULATION, GENERATIONS, TICKS = 100, 15, 400
X = np.arange(-300, 3000, 30.0)
Y = np.random.default_rng(0).uniform(-5, 5, len(X)) * (X > 60)


class Ground(ge.Entity):
    body, friction = "static", 1


class Part(ge.Entity):
    body, friction, collision_bits, collision_mask = "dynamic", 1, 2, 1


class Hull(Part):
    shape = ge.Box(60, 20)


class Limb(Part):
    shape = ge.Capsule(8, 36)


def add_walker(world: ge.World) -> list[RevoluteJoint]:
    hull, hinge = world.spawn(Hull, position=(0, -75)), partial(RevoluteJoint, max_torque=6e7)
    joints = []
    for x in (-15, 15):
        thigh, shin = world.spawn(Limb, position=(x, -52)), world.spawn(Limb, position=(x, -20))
        joints.append(hinge(hull, thigh, (x, -68), limits=(-60, 60)))
        joints.append(hinge(thigh, shin, (x, -36), limits=(0, 90)))
    return joints


def walk(genes: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far each gets before it falls."""
    count, world = len(genes), ge.World(gravity=(0, 600), sleep=False)
    world.spawn(Ground, shape=ge.Polygon([*zip(X, Y, strict=True), (X[-1], 100), (X[0], 100)]))
    joints = [joint for _ in range(count) for joint in add_walker(world)]
    hulls, weights = world.all(Hull), genes.reshape(count, 9, 4)
    fell, distance = np.zeros(count, bool), np.zeros(count)
    for tick in range(TICKS):
        angles = np.array([joint.angle for joint in joints]).reshape(count, 4)
        clock = np.tile([np.sin(tick / 7), np.cos(tick / 7), 1], (count, 1))
        inputs = np.c_[angles / 60, hulls.angle / 45, hulls.angular_velocity / 200, clock]
        speeds = np.tanh((inputs[:, None] @ weights)[:, 0]) * 300
        for joint, speed in zip(joints, speeds.ravel().tolist(), strict=True):
            joint.motor_speed = speed
        world.step()
        fell |= hulls.position[:, 1] > -30
        distance[~fell] = hulls.position[~fell, 0]
    return distance


if __name__ == "__main__":
    bounds, began = [(-2, 2)] * 36, time.process_time()
    ge.ai.minimize(
        walk, bounds, maximize=True, population=POPULATION, generations=GENERATIONS, seed=1
    )
    print(POPULATION * GENERATIONS * TICKS / (time.process_time() - began))
