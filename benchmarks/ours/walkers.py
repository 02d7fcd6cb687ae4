"""Evolves 100 bipeds on bumpy ground, and prints the walker-steps a second.

Each is five bodies. A linear policy drives the motors of its four hinges.
"""

import time

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from benchmarks.peers.walkers_numpy import (
    GENERATIONS,
    POPULATION,
    TICKS,
    Ground,
    Hull,
    X,
    Y,
    add_walker,
)

POLICY = ge.ai.Network([8, 4])


class Course:
    def __init__(self) -> None:
        self.world = world = ge.World(gravity=(0, 600), sleep=False)
        world.spawn(Ground, shape=ge.Polygon([*zip(X, Y, strict=True), (X[-1], 100), (X[0], 100)]))
        world.exact_joints = False  # as the released engine solves them
        add_walker(world)
        self.copies, self.steps = world.replicate(POPULATION, shared=Ground), 0

    def walk(self, genes: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far each gets before it falls. The fallen go on being simulated, as in the peer."""
        self.copies.reset()
        hulls, joints = self.world.all(Hull), self.copies.joints
        genes, senses = np.resize(genes, (POPULATION, 36)), np.zeros((POPULATION, 8))
        fell, distance = np.zeros(POPULATION, bool), np.zeros(POPULATION)
        for tick in range(TICKS):
            senses[:, :4] = joints.angle.reshape(-1, 4) / 60
            senses[:, 4], senses[:, 5] = hulls.angle / 45, hulls.angular_velocity / 200
            senses[:, 6:] = ge.Vec2.from_angle(tick * 57.3 / 7)
            joints.motor_speed = 300 * POLICY(senses, genes).ravel()
            self.world.step()
            x, y = hulls.position.T
            fell |= y > -30
            distance = np.where(fell, distance, x)
        self.steps += POPULATION * TICKS
        return distance


if __name__ == "__main__":
    course, began = Course(), time.process_time()
    ge.ai.minimize(
        lambda genes: course.walk(genes)[: len(genes)],
        [(-2, 2)] * 36,
        maximize=True,
        population=POPULATION,
        generations=GENERATIONS,
        seed=1,
    )
    print(course.steps / (time.process_time() - began))
