"""The rules. All of this runs alike on every machine, and none of it knows who is looking."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

import glengine as ge
from glengine.events import PlayerJoined, PlayerLeft

from . import combat, computer, land
from .land import CELL, SIDE, Points
from .orders import PLANS, Build, March, Produce
from .pieces import (
    COLORS,
    NOBODY,
    PLAYERS,
    Base,
    Building,
    Factory,
    Piece,
    Tank,
    Trooper,
    Unit,
    Well,
)
from .routes import Routes

ARMIES = 1000  # units, which the teams share by the wells that they hold
BASE_SHARE = 3  # in wells
INCOME, WELL_INCOME = 3, 2  # gold a second
BUILDING_RANGE, MAX_BUILDINGS, BUILDING_SECONDS = 260, 14, 3
GRACE, CRUMBLING = 150, 30  # after that many seconds, a base with no well loses this a second
ROUND = 6  # ticks
TEAMS = range(len(PLAYERS))
P = TypeVar("P", bound=Piece)


def footprint(kind: type[Building], at: ge.Vec2) -> ge.Rect:
    """The whole cells of the map that a building takes if it is placed there."""
    side = kind.WIDTH * CELL
    left, top = (min(max(round((each - side / 2) / CELL) * CELL, 0), SIDE - side) for each in at)
    return ge.Rect(left, top, side, side)


def cells_in(area: ge.Rect) -> tuple[slice, slice]:
    """As [x, y]."""
    left, top, width, height = (int(each) // CELL for each in area)
    return np.s_[left : left + width, top : top + height]


def own(pieces: Iterable[P], player: str) -> list[P]:
    """A cheat could name another's pieces."""
    team = PLAYERS.index(player)
    return [piece for piece in pieces if piece.team == team]


class Battle(ge.Scene):
    gold: list[int]
    computers: list[bool]
    standing: list[int]  # the teams that still have a base
    routes: Routes

    def __init__(self, computers: Iterable[int] = ()) -> None:
        self.computers = [team in computers for team in TEAMS]

    def start(self) -> None:
        self.add_layer(ge.Layer("wells"), below="main")
        self.add_layer(ge.Layer("buildings"))
        self.gold, self.standing = [250 for _ in TEAMS], list(TEAMS)
        self.routes = Routes(ge.ai.Grid(land.WALKABLE, cell_size=CELL))
        self.world.spawn_many(Well, len(land.WELLS), position=land.WELLS)
        for team in TEAMS:
            self.deploy(team)

    def deploy(self, team: int) -> None:
        def place(x: float, y: float) -> ge.Vec2:
            return ge.Vec2(*land.turned((x * CELL, y * CELL), team))

        def ranks(columns: int, rows: int, gap: float, corner: tuple[int, int]) -> Points:
            return land.turned(np.argwhere(np.ones((columns, rows))) * gap + corner, team)

        camp = self.routes.add(place(20, 20))
        self.erect(Base, team, place(11, 11), camp)
        self.erect(Factory, team, place(19.5, 8.5), camp)
        self.erect(Factory, team, place(8.5, 19.5), camp)
        self.enlist(Trooper, team, ranks(17, 14, 14, (370, 370)), camp)
        self.enlist(Tank, team, ranks(6, 2, 34, (400, 585)), camp)

    # What players do.

    @ge.on(March)
    def march(self, order: March) -> None:
        pieces, route = own(order.pieces, order.player), self.routes.add(order.to)
        units = [piece for piece in pieces if isinstance(piece, Unit)]
        for piece in pieces:
            piece.route = route
        for unit in units:
            unit.attacks, unit.engaged = order.attack, False
        self.routes.steer(self.world, units)

    @ge.on(Build)
    def build(self, order: Build) -> None:
        team, kind = PLAYERS.index(order.player), PLANS[order.plan]
        if not self.objection(team, kind, order.at):
            self.gold[team] -= kind.COST
            (base,) = own(self.world.all(Base), order.player)
            building = self.erect(kind, team, order.at, base.route)
            building.loaded_at, building.scale = self.world.time + BUILDING_SECONDS, 0.4
            self.world.tween(building, BUILDING_SECONDS, scale=1)

    @ge.on(Produce)
    def produce(self, order: Produce) -> None:
        for factory in own(order.factories, order.player):
            factory.makes_tanks = order.tanks

    @ge.on(PlayerLeft)
    def hand_over(self, event: PlayerLeft) -> None:
        self.computers[PLAYERS.index(event.player)] = True

    @ge.on(PlayerJoined)
    def hand_back(self, event: PlayerJoined) -> None:
        self.computers[PLAYERS.index(event.player)] = False

    def objection(self, team: int, kind: type[Building], at: ge.Vec2) -> str:
        """Why the team cannot build that there, if it cannot."""
        buildings, wells = self.world.all(Building), self.world.all(Well)
        area, is_own = footprint(kind, at), buildings.team == team
        anchors = np.vstack([buildings.position[is_own], wells.position[wells.team == team]])
        if self.gold[team] < kind.COST:
            return "Not enough gold"
        if is_own.sum() >= MAX_BUILDINGS:
            return f"You can have {MAX_BUILDINGS} buildings"
        if not (abs(anchors - area.center).max(axis=1) < BUILDING_RANGE).any():
            return "Build near your buildings or wells"
        free = (land.BUILDABLE & self.routes.grid.walkable).T[cells_in(area)]
        return "" if free.sum() == kind.WIDTH**2 else "There is no room there"

    # What happens by itself.

    def update(self, dt: float) -> None:
        tick = self.world.tick
        if tick % ROUND == 0:
            self.fight(ROUND * dt)
        elif tick % 30 == 2:
            self.run_factories()
        elif tick % 60 == 3:
            self.work_wells()
            self.routes.forget_unused(self.world)
        elif tick % 30 == 16:
            team = tick // 30 % len(TEAMS)
            if self.computers[team] and team in self.standing and len(self.standing) > 1:
                for order in computer.orders(self, team):
                    self.events.send(order)

    def fight(self, seconds: float) -> None:
        world = self.world
        pieces, units = world.all(Piece), world.all(Unit)
        targets = combat.aim(world)
        self.fired(combat.fire(world, targets))
        is_unit = pieces.radius < CELL
        has_target = targets.found[is_unit]
        to_target = targets.point[is_unit] - units.position
        combat.turn(units, np.where(has_target[:, None], to_target, units.velocity), seconds)
        if world.tick % (4 * ROUND) == 0:
            changed = np.flatnonzero(units.engaged != (has_target & units.attacks))
            units.engaged[changed] ^= True
            self.routes.steer(world, [units[row] for row in changed.tolist()])
        if (pieces.health <= 0).any():
            self.bury()

    def bury(self) -> None:
        world = self.world
        pieces, buildings, bases = world.all(Piece), world.all(Building), world.all(Base)
        for team in bases.team[bases.health <= 0].tolist():
            self.standing.remove(team)
            pieces.health[pieces.team == team] = 0
            for well in world.all(Well):
                if well.team == team:
                    well.team = NOBODY
        for row in np.flatnonzero(buildings.health <= 0).tolist():
            ruin = buildings[row]
            self.routes.grid[cells_in(footprint(type(ruin), ruin.position))] = True
        dead = pieces.health <= 0
        self.fell(pieces.position[dead], pieces.radius[dead])
        pieces.destroy(dead)

    def run_factories(self) -> None:
        world, factories = self.world, self.world.all(Factory)
        room = self.limits() - self.armies()
        for row in np.flatnonzero(factories.done_at <= world.time).tolist():
            factory = factories[row]
            team = factory.team
            if room[team] > 0:
                is_tank = factory.makes_tanks and self.gold[team] >= Tank.COST
                count = 1 if is_tank else min(Trooper.SQUAD, int(room[team]))
                self.gold[team] -= Tank.COST * is_tank
                room[team] -= count
                factory.done_at = world.time + Factory.SECONDS
                places = world.random.uniform(-20, 20, (count, 2)) + factory.position
                self.enlist(Tank if is_tank else Trooper, team, places, factory.route)

    def work_wells(self) -> None:
        """A well goes to a team that has twice as many units there as all the others."""
        wells, units = self.world.all(Well), self.world.all(Unit)
        well, unit = self.world.in_shapes(ge.Circle(Well.RANGE), wells.position.copy(), Unit)
        present = np.zeros((len(wells), len(TEAMS)), int)
        np.add.at(present, (well, units.team[unit]), 1)
        is_taken = 3 * present.max(axis=1) > 2 * present.sum(axis=1)
        wells.team[is_taken] = present.argmax(axis=1)[is_taken]
        for base in self.world.all(Base):
            self.gold[base.team] += self.income(base.team)
            base.health -= CRUMBLING * self.is_crumbling(base.team)

    def is_crumbling(self, team: int) -> bool:
        return self.world.time > GRACE and not self.wells_held(team)

    def wells_held(self, team: int) -> int:
        return int((self.world.all(Well).team == team).sum())

    def income(self, team: int) -> int:
        return INCOME + WELL_INCOME * self.wells_held(team)

    def armies(self) -> np.ndarray:
        return np.bincount(self.world.all(Unit).team, minlength=len(TEAMS))

    def limits(self) -> np.ndarray:
        shares = [(BASE_SHARE + self.wells_held(team)) * (team in self.standing) for team in TEAMS]
        return np.array([ARMIES * share // max(sum(shares), 1) for share in shares])

    def erect(self, kind: type[Building], team: int, at: ge.Vec2, route: int) -> Building:
        area = footprint(kind, at)
        self.routes.grid[cells_in(area)] = False
        building = self.world.spawn(kind, position=area.center, route=route, **livery(team))
        if isinstance(building, Factory):
            building.done_at = self.world.time + BUILDING_SECONDS
        return building

    def enlist(self, kind: type[Unit], team: int, places: Points, route: int) -> None:
        values = livery(team) | {"route": route, "attacks": True, "angle": 45 + 90 * team}
        units = self.world.spawn_many(kind, len(places), position=places, **values)
        self.routes.steer(self.world, units)

    # For a subclass that shows the battle.

    def fired(self, volley: combat.Volley) -> None:
        pass

    def fell(self, places: Points, radii: Points) -> None:
        pass


def livery(team: int) -> dict[str, Any]:
    return {"team": team, "color": COLORS[team], "collision_bits": 1 << team}
