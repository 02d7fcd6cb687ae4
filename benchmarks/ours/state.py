"""A snapshot, a checksum and a restore of 1,000 entities that each have some further state."""

import json
from collections.abc import Callable

import glengine as ge
from benchmarks.table import cpu_time

STATES = [ge.ai.State("idle", transitions=[ge.ai.Transition("alert", on="noise")])]
STATES += [ge.ai.State("alert")]


class Plain(ge.Entity):
    shape = ge.Circle(3)

    def ring(self) -> None:
        pass


class Looter(Plain):
    loot: list[int]


class Guard(Plain):
    brain: ge.ai.StateMachine | None = None


def add_joint(world: ge.World, x: int) -> None:
    ge.physics.RevoluteJoint(None, world.spawn(Plain, body="dynamic", position=(x, 0)), (x, 0))


def add_machine(world: ge.World, x: int) -> None:
    guard = world.spawn(Guard, position=(x, 0))
    guard.brain = ge.ai.StateMachine(guard, STATES)


MAKERS: dict[str, Callable[[ge.World, int], object]] = {
    "plain": lambda world, x: world.spawn(Plain, position=(x, 0)),
    "a joint": add_joint,
    "a timer": lambda world, x: world.every(100, world.spawn(Plain, position=(x, 0)).ring),
    "an order": lambda world, x: world.steer(
        world.spawn(Plain, position=(x, 0)), speed=50, seek=(x, 500)
    ),
    "a state machine": add_machine,
    "a list": lambda world, x: world.spawn(Looter, position=(x, 0), loot=[1]),
}


def measure(make: Callable[[ge.World, int], object]) -> float:
    world = ge.World()
    for i in range(1000):
        make(world, 20 * i)

    def all_three() -> None:
        snapshot = world.snapshot()
        world.checksum()
        world.restore(snapshot)

    times = []
    for _ in range(15):
        world.step()
        times.append(cpu_time(all_three))
    return min(times)


if __name__ == "__main__":
    print(json.dumps({name: measure(make) for name, make in MAKERS.items()}))
