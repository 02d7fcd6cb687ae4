"""The computer player. It gives the orders that a person can, but sees through the fog."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

import glengine as ge

from .land import Points
from .orders import PLANS, Build, March, Plan, Produce
from .pieces import PLAYERS, Base, Factory, Piece, Tank, Unit, Well

if TYPE_CHECKING:
    from .battle import Battle

PEACE = 90  # seconds before it goes for a base
SQUAD, TANKS = 40, 10  # the fewest that it sends, and the fewest that it keeps
ALARM = 380  # pixels from its base


def orders(battle: "Battle", team: int) -> Iterator[ge.Command]:
    base = next(each for each in battle.world.all(Base) if each.team == team)
    yield from spend(battle, base)
    yield from command_army(battle, base)


def spend(battle: "Battle", base: Base) -> Iterator[ge.Command]:
    world, team, player = battle.world, base.team, PLAYERS[base.team]
    factories = [each for each in world.all(Factory) if each.team == team]
    wells = [each.position for each in world.all(Well) if each.team == team]
    plan: Plan = "factory" if len(factories) < 3 + len(wells) else "turret"
    at = world.random.choice([base.position, *wells]) + world.random.direction() * 150
    if not battle.objection(team, PLANS[plan], at):
        yield Build(plan, at, player=player)
    wants_tanks = (world.all(Tank).team == team).sum() < TANKS or battle.gold[team] > Factory.COST
    yield Produce(factories[2::3], bool(wants_tanks), player=player)


def command_army(battle: "Battle", base: Base) -> Iterator[ge.Command]:
    units, player = battle.world.all(Unit), PLAYERS[base.team]
    is_free = (units.team == base.team) & ~units.engaged
    from_base = distances(units.position, base.position)
    raiders = np.flatnonzero((units.team != base.team) & (from_base < ALARM))
    if len(raiders) > 8:
        rows = np.flatnonzero(is_free)
        rows = rows[np.argsort(from_base[rows], kind="stable")][: 2 * len(raiders)]
        goal = units[raiders[0]].position
    else:
        rows = np.flatnonzero(is_free & (abs(units.velocity).sum(axis=1) < 10))
        if len(rows) < SQUAD:
            return
        leader = units[battle.world.random.choice(rows.tolist())].position
        rows = rows[distances(units.position[rows], leader) < 300][: 4 * SQUAD]
        goal = objective(battle, base.team, leader)
    squad: list[Piece] = [units[row] for row in rows.tolist()]
    yield March(squad, goal, True, player=player)


def objective(battle: "Battle", team: int, start: ge.Vec2) -> ge.Vec2:
    """The base of a much weaker team, or else one of the nearest wells that it does not hold."""
    world, limits = battle.world, battle.limits()
    wells, rivals = world.all(Well), [each for each in world.all(Base) if each.team != team]
    weakest = min(rivals, key=lambda each: limits[each.team])
    wanted = wells.position[wells.team != team]
    is_stronger = limits[team] > limits[weakest.team] * (1.6 - world.time / 900)
    if not len(wanted) or (world.time > PEACE and is_stronger and world.random.random() < 0.7):
        return weakest.position
    nearest = np.argsort(distances(wanted, start), kind="stable")[:2]
    return ge.Vec2(*wanted[world.random.choice(nearest.tolist())])


def distances(points: Points, point: ge.Vec2) -> Points:
    return np.asarray(np.sqrt(((points - point) ** 2).sum(axis=1)))
