"""Evolves 200 cars on a walled loop, and prints the car-steps a second.

Each has seven rays, and an 8-8-2 network with 90 weights.
"""

import time

import numpy as np
from numpy.typing import NDArray

import glengine as ge

TICKS, SIGHT, TOP_SPEED = 600, 200, 400
RAYS = np.radians([-90, -50, -20, 0, 20, 50, 90])
Array = NDArray[np.float64]


class Barrier(ge.Entity):
    body = "static"


class Car(ge.Entity):
    shape = ge.Box(16, 8)


def directions(radians: Array) -> Array:
    return np.column_stack([np.cos(radians), np.sin(radians)])


def ring(offset: float) -> Array:
    angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    radius: Array = 500 + 110 * np.sin(3 * angle) + 50 * np.sin(7 * angle + 1) + offset
    return radius[:, None] * directions(angle)


class Track:
    def __init__(self) -> None:
        self.world, self.steps = ge.World(), 0
        for points in (ring(-45), ring(45)):
            for start, end in zip(points, np.roll(points, -1, 0), strict=True):
                self.world.spawn(Barrier, shape=ge.Segment(start, end))

    def look(self) -> Array:
        """How far each car's rays get, from 0 to 1."""
        cars = self.world.all(Car)
        starts = np.repeat(cars.position, len(RAYS), 0)
        ends = starts + SIGHT * directions((np.radians(cars.angle)[:, None] + RAYS).ravel())
        hits = self.world.cast_rays(starts, ends, Barrier)
        return np.where(hits.found, hits.distance / SIGHT, 1).reshape(-1, len(RAYS))

    def race(self, genes: Array) -> Array:
        """The laps that each drives before it crashes."""
        world, cars, count = self.world, self.world.all(Car), len(genes)
        start, ahead = ring(0)[:2]
        world.spawn_many(Car, count, position=tuple(start), angle=ge.Vec2(*(ahead - start)).angle)
        inner, inner_bias = genes[:, :64].reshape(count, 8, 8), genes[:, 64:72]
        outer, outer_bias = genes[:, 72:88].reshape(count, 8, 2), genes[:, 88:]
        alive = np.arange(count)
        laps, speed, last = np.zeros(count), np.zeros(count), np.zeros(count)
        for _ in range(TICKS):
            if not len(alive):
                break
            inputs = np.column_stack([self.look(), speed[alive] / TOP_SPEED])
            hidden = np.tanh((inputs[:, None] @ inner[alive])[:, 0] + inner_bias[alive])
            throttle, wheel = np.tanh((hidden[:, None] @ outer[alive])[:, 0] + outer_bias[alive]).T
            speed[alive] = np.clip(speed[alive] + 10 * throttle, 40, TOP_SPEED)
            cars.angular_velocity = 240 * wheel
            cars.velocity = speed[alive, None] * directions(np.radians(cars.angle))
            world.step()
            crashed = np.zeros(len(alive), bool)
            crashed[world.collisions(Car, Barrier).first] = True
            bearing = np.arctan2(cars.position[:, 1], cars.position[:, 0])
            laps[alive] += ((bearing - last[alive] + np.pi) % (2 * np.pi) - np.pi) / (2 * np.pi)
            last[alive] = bearing
            self.steps += len(alive)
            cars.destroy(crashed)
            alive = np.delete(alive, crashed)
        cars.destroy()
        return laps


if __name__ == "__main__":
    track, began = Track(), time.process_time()
    ge.ai.minimize(
        track.race, [(-2, 2)] * 90, maximize=True, population=200, generations=25, seed=1
    )
    print(track.steps / (time.process_time() - began))
