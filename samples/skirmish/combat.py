"""One round of fighting, for all the pieces at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import glengine as ge

from .land import Mask, Points
from .pieces import PLAYERS, Piece, Unit

BLAST = ge.Circle(16)
LONGEST_REACH = 190


class Targets(NamedTuple):
    """For each row of `world.all(Piece)`: whether an enemy is in reach, its row, and where."""

    found: Mask
    row: NDArray[np.int64]
    point: Points


class Volley(NamedTuple):
    starts: Points
    ends: Points
    blast: Mask


def aim(world: ge.World) -> Targets:
    pieces = world.all(Piece)
    places, teams, reach = pieces.position.copy(), pieces.team, pieces.reach
    targets = Targets(np.zeros(len(places), bool), np.zeros(len(places), np.int64), places.copy())
    for team in range(len(PLAYERS)):
        own = np.flatnonzero(teams == team)
        hits = world.nearest_many(places[own], Piece, within=LONGEST_REACH, mask=~(1 << team))
        targets.found[own] = hits.found & (hits.distance <= reach[own])
        targets.row[own], targets.point[own] = hits.row, hits.point
    return targets


def fire(world: ge.World, targets: Targets) -> Volley:
    pieces = world.all(Piece)
    guns = np.flatnonzero(targets.found & (pieces.loaded_at <= world.time))
    pause = pieces.period[guns] * world.random.uniform(0.8, 1.2, len(guns))
    pieces.loaded_at[guns] = world.time + pause
    np.subtract.at(pieces.health, targets.row[guns], pieces.damage[guns])
    shells = guns[pieces.blast[guns]]
    shell, victim = world.in_shapes(BLAST, targets.point[shells], Piece)
    is_enemy = pieces.team[victim] != pieces.team[shells[shell]]
    np.subtract.at(pieces.health, victim, pieces.damage[shells[shell]] * is_enemy)
    return Volley(pieces.position[guns], targets.point[guns], pieces.blast[guns])


def turn(units: ge.Group[Unit], ways: Points, seconds: float) -> None:
    """Each turns to face its way within that time, unless the way is too short to tell."""
    off = (ge.angles_of(ways) - units.angle + 180) % 360 - 180
    units.angular_velocity = off * (abs(ways).sum(axis=1) > 12) * (0.7 / seconds)
