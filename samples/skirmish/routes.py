"""Where units are going. All that got one order share its flow fields."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

import glengine as ge

from .land import cells_of
from .pieces import Piece, Unit

CREEP = 14  # the speed of a unit that is fighting


@dataclass
class Routes:
    grid: ge.ai.Grid
    goals: dict[int, ge.Vec2] = field(default_factory=dict)
    fields: dict[tuple[int, float], ge.ai.FlowField] = field(default_factory=dict)
    count: int = 0

    def add(self, goal: ge.Vec2) -> int:
        self.count += 1
        self.goals[self.count] = goal
        return self.count

    def steer(self, world: ge.World, units: Iterable[Unit]) -> None:
        """Call it for those whose `route` or `engaged` has changed."""
        squads: dict[tuple[int, type[Unit], bool], list[Unit]] = {}
        for unit in units:
            squads.setdefault((unit.route, type(unit), unit.engaged), []).append(unit)
        for (route, kind, is_engaged), squad in squads.items():
            way = self.field_for(route, squad[0].radius)
            speed = CREEP if is_engaged else kind.SPEED
            world.steer(squad, speed=speed, acceleration=400, follow=way, avoid=True)

    def field_for(self, route: int, radius: float) -> ge.ai.FlowField:
        if (route, radius) not in self.fields:
            x, y = cells_of(self.goals[route]).tolist()
            self.fields[route, radius] = self.grid.flow_field((x, y), radius=radius, nearest=True)
        return self.fields[route, radius]

    def forget_unused(self, world: ge.World) -> None:
        used = set(np.unique(world.all(Piece).route).tolist())
        self.goals = {route: goal for route, goal in self.goals.items() if route in used}
        self.fields = {key: way for key, way in self.fields.items() if key[0] in used}
