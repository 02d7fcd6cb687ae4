"""State machines, pilots, grids, paths and steering orders."""

from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._ext.vec2 import LIMIT
from glengine.ai.grid import Grid
from glengine.ai.paths import FlowField, Path
from glengine.ai.pilot import Pilot
from glengine.ai.states import State, StateMachine, Transition
from glengine.world.snapshots.kind import Kind, Loose, number, of
from glengine.world.snapshots.python_kinds import flat, pairs
from glengine.world.steering import Order

if TYPE_CHECKING:
    from glengine.world.snapshots.reader import Reader
    from glengine.world.world import World


class Machines(Kind):
    name = "machine"

    def read(self, thing: Any) -> Any:
        return thing, tuple(thing._active), tuple(thing._times)

    def write(self, thing: Any, state: Any) -> None:
        thing._active, thing._times = list(state[1]), list(state[2])

    def plain(self, state: Any) -> tuple[Any, ...]:
        machine, active, times = state
        return Loose(machine._owner), machine._states, active[-1].name if active else None, times

    def blank(self, head: Any, world: "World") -> Any:
        return object.__new__(StateMachine)

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        owner, states, innermost, times = map(reader.value, values)
        thing._set_up(owner, states)
        active = () if innermost is None else thing._lineage(innermost, "a machine is in")
        if len(times) != len(active):
            raise ValueError("a state machine has lost a time")
        self.write(thing, (thing, active, map(number, times)))


class States(Kind):
    name, fixed = "state", True

    def plain(self, state: Any) -> tuple[Any, ...]:
        return flat(vars(state))

    def build(self, values: list[Any], reader: "Reader") -> Any:
        return State(**pairs([reader.value(each) for each in values]))


class Transitions(States):
    name = "transition"

    def build(self, values: list[Any], reader: "Reader") -> Any:
        return Transition(**pairs([reader.value(each) for each in values]))


class Pilots(Kind):
    name = "pilot"

    def read(self, thing: Any) -> Any:
        return thing._build, thing._frame, thing.bounds, thing.budget, thing._planner.dump()

    def write(self, thing: Any, state: Any) -> None:
        thing.bounds, thing.budget = state[2:4]
        thing._planner.resume(*state[4])

    def build(self, values: list[Any], reader: "Reader") -> Any:
        state = (speed, radius, genes), frame, bounds, _, dump = [*map(reader.value, values)]
        for place in dump[2]:
            number(place, -4 * LIMIT, 4 * LIMIT)
        pilot = Pilot(speed=speed, radius=radius, bounds=bounds, genes=genes, frame=frame)
        self.write(pilot, state)
        return pilot


class Grids(Kind):
    name = "grid"

    def read(self, thing: Any) -> Any:
        return thing.size, thing.cell_size, thing.position, thing._dump()

    def write(self, thing: Any, state: Any) -> None:
        thing._load(state[3])

    def build(self, values: list[Any], reader: "Reader") -> Any:
        (width, height), cell_size, position, dump = map(reader.value, values)
        cells = np.frombuffer(dump[0], np.uint8).reshape(height, width)
        grid = Grid(cells, cell_size=cell_size, position=position)
        grid._load(dump)
        return grid


class Paths(Kind):
    name = "path"

    def plain(self, state: Any) -> tuple[Any, ...]:
        return state._grid, state._cells.tobytes(), state.length, state.cost

    def build(self, values: list[Any], reader: "Reader") -> Any:
        grid, data, length, cost = map(reader.value, values)
        cells = np.frombuffer(data, np.int32).reshape(-1, 2)
        if not (len(cells) and (cells >= 0).all() and (cells < of(Grid, grid).size).all()):
            raise ValueError("a path leaves its grid")
        path = Path(grid, cells)
        path.length, path.cost = number(length), number(cost)
        return path


class FlowFields(Kind):
    name = "flow"

    def read(self, thing: Any) -> Any:
        return thing._grid, thing.goal, thing._diagonal

    def write(self, thing: Any, state: Any) -> None:
        if thing.goal != state[1]:
            thing.goal = state[1]

    def build(self, values: list[Any], reader: "Reader") -> Any:
        grid, goal, diagonal = map(reader.value, values)
        return FlowField(of(Grid, grid), goal, diagonal)


class Orders(Kind):
    name = "order"

    def read(self, thing: Any) -> Any:
        return thing.arguments()

    def build(self, values: list[Any], reader: "Reader") -> Any:
        return Order(*map(reader.value, values))
