"""A strategy game: 1,000 units of two sizes on 256 x 256 cells, each with a state machine.

It has orders, targets, fog and buildings. It prints the milliseconds that each part takes, and
what scipy and tcod take for the parts that they can do.
"""

import json
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import tcod
from numpy.typing import NDArray
from scipy import spatial

import glengine as ge
from benchmarks.scenes.battlefield import CELL, SIDE, goal_of, terrain
from glengine.ai import State, StateMachine, Transition

RANGE, SIGHT = 100, 8


class Unit(ge.Entity):
    body, fixed_rotation, friction, damping = "dynamic", True, 0, 2
    team: int = 0
    health: float = 20
    radius: float = 6
    target: "Unit | None" = None
    field: ge.ai.FlowField | None = None

    def on_spawn(self) -> None:
        self.mind = StateMachine(self, MIND)

    def update(self, dt: float) -> None:
        self.mind.update(dt)

    def halt(self) -> None:
        self.world.steer(self, speed=60, acceleration=300, avoid=True)

    def march(self) -> None:
        self.world.steer(self, speed=60, acceleration=300, follow=self.field, avoid=True)

    def shoot(self, dt: float) -> None:
        if self.target is not None and self.target.alive:
            self.target.health -= dt

    def has_target(self) -> bool:
        return self.target is not None


OBEY, ATTACK = Transition("move", on="order"), Transition("fight", when=Unit.has_target)
ARRIVE = Transition("idle", on="arrival")
STAND_DOWN = Transition("idle", when=lambda unit: not unit.has_target())
MIND = [
    State("idle", enter=Unit.halt, transitions=[OBEY, ATTACK]),
    State("move", enter=Unit.march, transitions=[OBEY, ATTACK, ARRIVE]),
    State("fight", enter=Unit.halt, update=Unit.shoot, transitions=[OBEY, STAND_DOWN]),
]


def cell_at(point: ge.Vec2) -> tuple[int, int]:
    return int(point.x // CELL), int(point.y // CELL)


class Game(ge.Scene):
    grid: ge.ai.Grid
    fog: NDArray[np.bool_]

    def start(self) -> None:
        tileset = ge.Tileset(ge.Image(np.full((CELL, CELL, 3), 99, np.uint8)), (CELL, CELL))
        self.walls = self.add_layer(ge.TileLayer("walls", tileset, ~terrain() * 1, solid=True))
        self.grid = ge.ai.Grid.from_layer(self.walls)
        self.fog = np.zeros((2, SIDE, SIDE), bool)
        for team, number in np.ndindex(2, 500):
            radius = 14 if number % 10 == 0 else 6
            self.world.spawn(
                Unit,
                team=team,
                radius=radius,
                shape=ge.Circle(radius),
                color=("red", "blue")[team],
                position=(1620 + team * 512 + number % 12 * 32, 1400 + number // 12 * 32),
            )

    def order(self, team: int, selection: ge.Rect, goal: ge.Vec2) -> None:
        fields = {size: self.grid.flow_field(cell_at(goal), radius=size) for size in (6.0, 14.0)}
        for unit in self.world.in_rect(selection, Unit):
            if unit.team == team:
                unit.field = fields[unit.radius]
                unit.mind.send("order")

    @ge.on(ge.events.Arrived)
    def arrived(self, event: ge.events.Arrived) -> None:
        event.sender.mind.send("arrival")

    def build(self, x: int, y: int, *, walkable: bool) -> None:
        self.walls.cells[y : y + 4, x : x + 4] = not walkable

    def aim(self) -> None:
        group = self.world.all(Unit)
        units = list(group)
        for team in (0, 1):
            us, them = np.flatnonzero(group.team == team), np.flatnonzero(group.team != team)
            tree = spatial.cKDTree(group.position[them])
            _, nearest = tree.query(group.position[us], distance_upper_bound=RANGE)
            for i, j in zip(us.tolist(), nearest.tolist(), strict=True):
                units[i].target = units[them[j]] if j < len(them) else None

    def lift_fog(self) -> None:
        group = self.world.all(Unit)
        cells = np.clip(group.position // CELL, 0, SIDE - 1).astype(int)
        for team in (0, 1):
            self.fog[team] = self.grid.field_of_view(cells[group.team == team], SIGHT)

    def update(self, dt: float) -> None:
        group = self.world.all(Unit)
        group.destroy(group.health <= 0)
        if self.world.tick % 6 == 0:
            self.aim()
            self.lift_fog()


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    return (
        min(timeit.repeat(work, timer=time.process_time, number=repeats, repeat=3)) / repeats * 1e3
    )


def nearest_enemies(game: Game) -> dict[str, float]:
    world, units = game.world, list(game.world.all(Unit))
    for unit in units:
        unit.collision_bits = 1 | 2 << unit.team

    def ours() -> list[ge.Hit | None]:
        return [world.nearest(u.position, Unit, within=RANGE, mask=4 >> u.team) for u in units]

    return {"nearest": best_time(ours), "nearest_peer": best_time(game.aim)}


def fields_of_view(game: Game) -> dict[str, float]:
    grid = game.grid
    cells, walkable = [cell_at(unit.position) for unit in game.world.all(Unit)], grid.walkable

    def ours() -> NDArray[np.bool_]:
        return grid.field_of_view(cells, SIGHT)

    def theirs() -> list[Any]:
        return [
            tcod.map.compute_fov(
                walkable[y - SIGHT : y + SIGHT + 1, x - SIGHT : x + SIGHT + 1],
                (SIGHT, SIGHT),
                SIGHT,
                algorithm=tcod.constants.FOV_SYMMETRIC_SHADOWCAST,
            )
            for x, y in cells
        ]

    return {"view": best_time(ours), "view_peer": best_time(theirs)}


def measure(app: ge.App, game: Game) -> dict[str, float]:
    def build_and_tick() -> None:
        game.build(10, 10, walkable=game.world.tick % 2 == 0)
        app.step()

    for team, band in np.ndindex(2, 10):
        goal = game.grid.center_of(goal_of(team, band))
        game.order(team, ge.Rect(0, 1390 + band * 135, 4096, 100), goal)
    times = {"tick": best_time(app.step, 30)} | nearest_enemies(game)
    times["building"] = best_time(build_and_tick, 2)
    times |= fields_of_view(game)
    data = game.world.snapshot()
    times["snapshot"] = best_time(game.world.snapshot)
    return times | {"restore": best_time(lambda: game.world.restore(data))}


if __name__ == "__main__":
    scene = Game()
    with ge.App(scene, headless=True, tick_rate=30) as opened:
        print(json.dumps(measure(opened, scene)))
