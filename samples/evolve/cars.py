"""Cars on a walled loop. Each sees along seven rays, and a network drives it."""

import numpy as np
from numpy.typing import NDArray

import glengine as ge

Array = NDArray[np.float64]

RAYS, SIGHT = (-90, -50, -20, 0, 20, 50, 90), 160
SLOWEST, FASTEST, ACCELERATION, TURN_RATE = 50, 380, 8, 250
HALF_WIDTH = 30


def centre_line(points: int = 160) -> Array:
    bearings = np.arange(points) * (360 / points)
    waves = ge.directions_of([3 * bearings + 20, 5 * bearings + 75, 2 * bearings])[..., 1]
    radius = 235 + 44 * waves[0] + 24 * waves[1] + 16 * waves[2]
    line: Array = radius[:, None] * ge.directions_of(bearings) * (1.32, 1)
    return line


CENTRE = centre_line()
HEADINGS = ge.angles_of(np.roll(CENTRE, -1, 0) - np.roll(CENTRE, 1, 0))
EDGES = [CENTRE + side * HALF_WIDTH * ge.directions_of(HEADINGS + 90) for side in (-1, 1)]


class Barrier(ge.Entity):
    body = "static"


class Car(ge.Entity):
    shape = ge.Box(18, 9)
    speed: float = SLOWEST
    bearing: float = 0.0  # from the middle of the track
    laps: float = 0.0


class Cars:
    name, unit, ticks, population, generations = "Cars", "laps", 600, 150, 60
    brain = ge.ai.Network([len(RAYS) + 1, 6, 2])

    def __init__(self, count: int) -> None:
        self.world = world = ge.World()
        for edge in EDGES:
            for start, end in zip(edge, np.roll(edge, -1, 0), strict=True):
                world.spawn(Barrier, shape=ge.Segment(start, end))
        world.spawn(Car, position=CENTRE[0], angle=HEADINGS[0])
        self.copies, self.cars = world.replicate(count, shared=Barrier), world.all(Car)
        self.scores = np.zeros(count)

    def begin(self) -> None:
        self.copies.reset()
        self.scores[:] = 0

    def step(self, genes: Array) -> bool:
        """Returns whether any is still going."""
        alive = self.copies.of(Car)
        crashed = self.drive(self.decide(genes[alive]))
        self.scores[alive] = self.cars.laps
        is_out = self.cars.laps < (self.copies.tick[alive] - 90) / 1100  # too slow
        is_out[crashed] = True
        self.cars.destroy(is_out)
        return len(self.cars) > 0

    def look(self) -> Array:
        return self.world.cast_fans(self.cars, RAYS, SIGHT, Barrier)

    def decide(self, genes: Array) -> Array:
        """Each one's throttle and wheel, from -1 to 1."""
        return self.brain(np.column_stack([self.look() / SIGHT, self.cars.speed / FASTEST]), genes)

    def drive(self, controls: Array) -> NDArray[np.int32]:
        """Returns the rows of those that hit a wall."""
        cars = self.cars
        cars.speed = np.clip(cars.speed + ACCELERATION * controls[:, 0], SLOWEST, FASTEST)
        cars.angular_velocity = TURN_RATE * controls[:, 1]
        cars.velocity = cars.speed[:, None] * ge.directions_of(cars.angle)
        self.world.step()
        bearing = ge.angles_of(cars.position)
        cars.laps += ((bearing - cars.bearing + 180) % 360 - 180) / 360
        cars.bearing = bearing
        return self.world.collisions(Car, Barrier).first
