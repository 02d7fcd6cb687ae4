"""What stands on the map. None has an `update`: the battle handles them as arrays."""

from typing import ClassVar

import glengine as ge

from .land import CELL

PLAYERS = ("p1", "p2", "p3", "p4")
NAMES = ("Blue", "Red", "Gold", "Violet")
COLORS = ("#58b4ff", "#ff6b5e", "#ffd84d", "#d68cff")
NOBODY = -1


class Piece(ge.Entity):
    """A unit or a building. Its team's number is also its collision bit, for finding enemies."""

    team: int = 0
    health: float = 1
    full_health: float = 1
    radius: float = 0
    reach: float = 0
    damage: float = 0
    blast: bool = False  # whether a shot also hurts those beside its target
    period: float = 1  # seconds between two shots
    loaded_at: float = 0
    route: int = 0  # that a unit is on, or that a building sends new units along


class Unit(Piece):
    SPEED: ClassVar[float]
    attacks: bool = False  # whether it slows down to fight what it meets
    engaged: bool = False


class Trooper(Unit):
    SPEED, SQUAD = 78, 5
    image, shape, radius = "art/trooper.png", ge.Circle(6), 6
    health = full_health = 30
    reach, damage, period = 100, 2, 0.9


class Tank(Unit):
    SPEED, COST = 64, 20
    image, shape, radius = "art/tank.png", ge.Circle(15), 15
    health = full_health = 220
    reach, damage, period, blast = 135, 8, 1.8, True


class Building(Piece):
    WIDTH: ClassVar[int]  # in cells
    COST: ClassVar[int]
    layer = "buildings"


class Turret(Building):
    WIDTH, COST = 2, 100
    image, shape, radius = "art/turret.png", ge.Circle(CELL), CELL
    health = full_health = 700
    reach, damage, period, blast = 150, 8, 0.8, True


class Factory(Building):
    WIDTH, COST, SECONDS = 3, 150, 2
    image, shape, radius = "art/factory.png", ge.Box(3 * CELL, 3 * CELL), 1.5 * CELL
    health = full_health = 1200
    makes_tanks: bool = False
    done_at: float = 0


class Base(Factory):
    """A player who loses it is out."""

    WIDTH = 4
    image, shape, radius = "art/base.png", ge.Box(4 * CELL, 4 * CELL), 2 * CELL
    health = full_health = 4000
    reach, damage, period, blast = 190, 10, 0.6, True


class Well(ge.Entity):
    """It pays the team that holds it, and lets that team keep a larger army."""

    RANGE = 110
    image, layer = "art/well.png", "wells"
    team: int = NOBODY
