"""Bipeds on ground that gets rougher. A network turns the motors of their hips and knees."""

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from glengine.physics import RevoluteJoint

Array = NDArray[np.float64]

METRE, TOP_SPEED, STRIDE = 50, 330, 54  # px, degrees a second, and ticks
X = np.arange(-600, 4000, 40.0)
Y = ge.Random(3).uniform(-1, 1, len(X)) * np.clip((X - 80) / 70, 0, 13)
HULL, LIMB = ge.Capsule(56, 22), ge.Capsule(9, 38)


class Ground(ge.Entity):
    body, friction = "static", 1.2


class Part(ge.Entity):
    body, friction, collision_bits, collision_mask = "dynamic", 1.2, 2, 1


class Hull(Part):
    shape = HULL


class Limb(Part):
    shape, density = LIMB, 2


class Walkers:
    name, unit, ticks, population, generations = "Walkers", "metres", 480, 80, 80
    brain = ge.ai.Network([9, 4])

    def __init__(self, count: int) -> None:
        self.world = world = ge.World(gravity=(0, 600), sleep=False)
        world.substeps, world.exact_joints = 3, False
        world.spawn(Ground, shape=ge.Polygon([*zip(X, Y, strict=True), (X[-1], 99), (X[0], 99)]))
        hull = world.spawn(Hull, position=(0, -73))
        for x in (-14, 14):
            thigh, shin = (world.spawn(Limb, position=(x, y)) for y in (-51, -20))
            RevoluteJoint(hull, thigh, (x, -66), limits=(-60, 60), max_torque=6e7)
            RevoluteJoint(thigh, shin, (x, -35), limits=(0, 100), max_torque=6e7)
        self.copies, self.hulls = world.replicate(count, shared=Ground), world.all(Hull)
        self.scores, self.standing = np.zeros(count), np.ones(count, bool)

    def begin(self) -> None:
        self.copies.reset()
        self.scores[:], self.standing[:] = 0, True

    def step(self, genes: Array) -> bool:
        """Returns whether any is still on its feet."""
        hulls, joints = self.hulls, self.copies.joints
        senses = np.column_stack(
            [
                joints.angle.reshape(-1, 4) / 60,
                hulls.angle / 45,
                hulls.angular_velocity / 200,
                hulls.velocity[:, 0] / 200,
                ge.directions_of(self.copies.tick * (360 / STRIDE)),
            ]
        )
        speeds = self.brain(senses, genes) * self.standing[:, None]
        joints.motor_speed = TOP_SPEED * speeds.ravel()
        self.world.step()
        self.standing[self.world.collisions(Hull, Ground).first] = False
        self.standing &= abs(hulls.angle) < 70
        self.scores[self.standing] = hulls.position[self.standing, 0] / METRE
        return bool(self.standing.any())
