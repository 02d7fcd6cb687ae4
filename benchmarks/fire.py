"""Seeded fire, and three ways of flying through it."""

from collections.abc import Callable

import numpy as np

import glengine as ge

ARENA = ge.Rect(0, 0, 640, 768)
FRAME, SPEED, RADIUS, BULLET_RADIUS = 1 / 30, 200.0, 12.0, 4.0
MOVES = np.array([(0, 0), *(ge.Vec2.from_angle(45 * i, SPEED) for i in range(8))])

Flyer = Callable[[np.ndarray, np.ndarray, np.ndarray], object]


def closest(offsets: np.ndarray, motions: np.ndarray) -> np.ndarray:
    """How near each offset comes to zero in the course of its motion."""
    part = -(offsets * motions).sum(axis=-1) / ((motions**2).sum(axis=-1) + 1e-20)
    gaps: np.ndarray = np.linalg.norm(offsets + motions * part.clip(0, 1)[..., None], axis=-1)
    return gaps


class Fire:
    """Bullets come from the arena's rim at 120 to 260 px/s. A fifth are aimed at the plane."""

    def __init__(self, seed: int, per_frame: int = 2) -> None:
        self.random = ge.Random(seed)
        self.per_frame = per_frame
        self.places, self.velocities = np.zeros((0, 2)), np.zeros((0, 2))

    def advance(self, plane: np.ndarray) -> None:
        random, places = self.random, self.places + self.velocities * FRAME
        inside = (abs(places - ARENA.center) <= ARENA.size / 2 + (40, 40)).all(axis=1)
        starts, velocities = [], []
        for _ in range(self.per_frame):
            start = ARENA.inflate(40).clamp(ARENA.center + random.direction() * 2000)
            anywhere = random.uniform((0, 0), ARENA.size, 2)
            target = ge.Vec2(*(plane if random.random() < 0.2 else anywhere))
            starts.append(start)
            velocities.append((target - start).normalize() * random.uniform(120, 260))
        self.places = np.vstack([places[inside], *starts])
        self.velocities = np.vstack([self.velocities[inside], *velocities])


def reachable(position: np.ndarray, velocity: object) -> np.ndarray:
    """Where that velocity leads in a frame, within the arena."""
    ends: np.ndarray = np.clip(position + np.asarray(velocity) * FRAME, 0, ARENA.size)
    return ends


def survive(flyer: Flyer, seed: int, limit: float) -> float:
    """Seconds until the first hit, at most `limit`."""
    fire, position = Fire(seed), np.array(ARENA.center)
    for frame in range(round(limit / FRAME)):
        fire.advance(position)
        step = reachable(position, flyer(position, fire.places, fire.velocities)) - position
        gaps = closest(fire.places - position, fire.velocities * FRAME - step)
        if gaps.min() < RADIUS + BULLET_RADIUS:
            return frame * FRAME
        position = position + step
    return limit


def random_flyer(seed: int) -> Flyer:
    random = ge.Random(seed)
    return lambda *_: MOVES[random.randint(0, 8)]


def greedy_flyer(_: int) -> Flyer:
    """Takes the move that ends furthest from any bullet, of those not hit on the way.

    With room to spare it drifts back to the middle, or it would be pinned in a corner.
    """

    def fly(position: np.ndarray, places: np.ndarray, velocities: np.ndarray) -> object:
        ends = reachable(position, MOVES)
        offsets, motions = places - position, velocities * FRAME - (ends - position)[:, None]
        hit = closest(offsets[None], motions).min(axis=1) < RADIUS + BULLET_RADIUS
        room = np.linalg.norm(offsets + motions, axis=-1).min(axis=1).clip(max=80)
        from_middle = np.linalg.norm(ends - ARENA.center, axis=1)
        return MOVES[np.argmax(room - 0.05 * from_middle - 1000 * hit)]

    return fly


def pilot_flyer(seed: int) -> Flyer:
    pilot = ge.ai.Pilot(speed=SPEED, radius=RADIUS, bounds=ARENA, frame=FRAME, seed=seed)
    return lambda position, places, velocities: pilot.plan(
        position, places, velocities, BULLET_RADIUS
    )
