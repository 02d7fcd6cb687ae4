"""Evolves 200 cars on a walled loop, and prints the car-steps a second.

Each has seven rays, and an 8-8-2 network with 90 weights.
"""

import time

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from benchmarks.peers.cars_numpy import SIGHT, TICKS, TOP_SPEED, Barrier, ring

RAYS = np.array([-90.0, -50, -20, 0, 20, 50, 90])
BRAIN = ge.ai.Network([8, 8, 2])
Array = NDArray[np.float64]


class Car(ge.Entity):
    shape = ge.Box(16, 8)


class Track:
    def __init__(self, count: int) -> None:
        self.world, self.steps = ge.World(), 0
        for points in (ring(-45), ring(45)):
            for start, end in zip(points, np.roll(points, -1, 0), strict=True):
                self.world.spawn(Barrier, shape=ge.Segment(start, end))
        start, ahead = ring(0)[:2]
        self.world.spawn(Car, position=start, angle=ge.Vec2(*(ahead - start)).angle)
        self.copies = self.world.replicate(count, shared=Barrier)

    def race(self, genes: Array) -> Array:
        """The laps that each drives before it crashes."""
        world, cars = self.world, self.world.all(Car)
        self.copies.reset()
        cars.destroy(np.arange(len(genes), len(cars)))
        laps, alive = np.zeros(len(genes)), np.arange(len(genes))
        senses, turned, last = np.zeros((len(genes), 8)), np.zeros(len(genes)), 0 * laps
        for _ in range(TICKS):
            senses[:, :7] = world.cast_fans(cars, RAYS, SIGHT, Barrier) / SIGHT
            throttle, wheel = BRAIN(senses, genes).T
            speed = np.minimum(np.maximum(senses[:, 7] * TOP_SPEED + 10 * throttle, 40), TOP_SPEED)
            senses[:, 7] = speed / TOP_SPEED
            cars.angular_velocity[:] = 240 * wheel
            cars.velocity[:] = speed[:, None] * ge.directions_of(cars.angle)
            world.step()
            bearing = ge.angles_of(cars.position)
            turned, last = turned + (bearing - last + 180) % 360 - 180, bearing
            self.steps += len(alive)
            if len(crashed := world.collisions(Car, Barrier).first):
                laps[alive], going = turned / 360, np.ones(len(alive), bool)
                going[crashed] = False
                cars.destroy(crashed)
                alive, genes, senses = alive[going], genes[going], senses[going]
                turned, last = turned[going], last[going]
                if not len(alive):
                    break
        laps[alive] = turned / 360
        return laps


if __name__ == "__main__":
    track, began = Track(200), time.process_time()
    ge.ai.minimize(
        track.race, [(-2, 2)] * 90, maximize=True, population=200, generations=25, seed=1
    )
    print(track.steps / (time.process_time() - began))
