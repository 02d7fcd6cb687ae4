"""A rollback of 8 ticks in a world of 200 joints and 200 state machines, against 8 plain ticks."""

import json
import time
from contextlib import ExitStack
from statistics import median
from unittest.mock import patch

import glengine as ge
from benchmarks.duels import Clock
from glengine.net.session import Session

COUNT, BACK, TICKS = 200, 8, 2400
SPEED = 40


class Link(ge.Entity):
    body, shape = "dynamic", ge.Box(12, 4)


class Guard(ge.Entity):
    shape = ge.Circle(4)
    brain: ge.ai.StateMachine

    def on_spawn(self) -> None:
        self.brain = ge.ai.StateMachine(self, STATES)

    def update(self, dt: float) -> None:
        self.brain.update(dt)

    def set_out(self) -> None:
        self.velocity = ge.Vec2(SPEED, 0).rotate(self.world.random.uniform(0, 360))

    def stop(self) -> None:
        self.velocity = (0, 0)


STATES = [
    ge.ai.State("walk", enter=Guard.set_out, transitions=[ge.ai.Transition("rest", after=0.7)]),
    ge.ai.State("rest", enter=Guard.stop, transitions=[ge.ai.Transition("walk", after=0.3)]),
]


class Yard(ge.Scene):
    """Twenty chains of ten links swing, and a key of either player's pushes them."""

    def start(self) -> None:
        world = self.world
        world.gravity, world.sleep = (0, 900), False
        self.input.bind_all({"p1_push": ["space"], "p2_push": ["space"]})
        for number in range(COUNT):
            x, y = 300 * (number // 10) + 16 * (number % 10), 100
            before = None if number % 10 == 0 else world.all(Link)[-1]
            ge.physics.RevoluteJoint(before, world.spawn(Link, position=(x + 8, y)), (x, y))
            world.spawn(Guard, position=(30 * number, 500))

    def update(self, dt: float) -> None:
        if self.input.pressed("p1_push") or self.input.pressed("p2_push"):
            self.world.all(Link).velocity[:, 0] += self.world.random.uniform(-20, 20)


def measure() -> dict[str, float]:
    """Milliseconds. The plain ticks are taken in turns with the match, in a game of their own."""
    clock, rollbacks, plain, roll_back = Clock(), [], [], Session._roll_back

    def timed(session: Session, wrong: int) -> None:
        first, start = max(tick for tick in session._saved if tick <= wrong), time.thread_time()
        roll_back(session, wrong)
        if session.tick - first == BACK:
            rollbacks.append((time.thread_time() - start) * 1e3)

    link = ge.net.Link(delay=0.15, jitter=0.02, clock=clock)
    with ExitStack() as owned, patch.object(Session, "_roll_back", timed):
        offline, *apps = (
            owned.enter_context(ge.App(each, headless=True)) for each in (Yard, ge.Scene, ge.Scene)
        )
        host = owned.enter_context(ge.net.host("yard", via=link))
        guest = owned.enter_context(ge.net.join("yard", host.address, via=link))
        matches = [
            app.play_online(Yard, each) for app, each in zip(apps, (host, guest), strict=True)
        ]
        for tick in range(TICKS):
            clock.advance()
            for app in apps:
                if tick % 10 == 0:
                    (app.input.release if tick % 20 else app.input.press)("space")
                app.step()
            if tick % BACK == 0:
                start = time.thread_time()
                offline.step(BACK)
                plain.append((time.thread_time() - start) * 1e3)
        if problems := [match.problem for match in matches if match.problem]:
            raise ge.DesyncError(problems[0])
    return {"rollback": median(rollbacks), "plain": median(plain), "count": len(rollbacks)}


if __name__ == "__main__":
    print(json.dumps(measure()))
