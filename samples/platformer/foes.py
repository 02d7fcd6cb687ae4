"""Slimes and bats, each on a state machine."""

import glengine as ge
from glengine.ai import State, StateMachine, Transition

from .things import MOVES, Hero

SLIME = [
    State(
        "patrol",
        enter=lambda me: me.go("slime", 22),
        transitions=[Transition("bristle", when=lambda me: me.sees_hero())],
    ),
    State(
        "bristle",
        enter=lambda me: me.go("charge", 0),
        transitions=[Transition("charge", after=0.4)],
    ),
    State(
        "charge", enter=lambda me: me.go("charge", 85), transitions=[Transition("rest", after=1)]
    ),
    State(
        "rest", enter=lambda me: me.go("slime", 0), transitions=[Transition("patrol", after=0.9)]
    ),
]
BAT = [
    State(
        "roost",
        enter=lambda me: me.roost(),
        transitions=[Transition("swoop", after=1, when=lambda me: me.sees_hero())],
    ),
    State("swoop", enter=lambda me: me.swoop(), transitions=[Transition("return", on="arrived")]),
    State(
        "return",
        enter=lambda me: me.fly_to(me.home, 55),
        transitions=[Transition("roost", on="arrived")],
    ),
]


class Foe(ge.Entity):
    """It hurts, unless it is jumped on."""

    def way_to_hero(self) -> ge.Vec2:
        return next(
            (hero.position - self.position for hero in self.world.all(Hero)), ge.Vec2(0, -999)
        )


class Slime(Foe):
    image = MOVES["slime"]
    shape = ge.Box(13, 11)
    flip_x = True
    pace: float

    def on_spawn(self) -> None:
        self.mind = StateMachine(self, SLIME)

    def go(self, look: str, pace: float) -> None:
        self.image, self.pace = MOVES[look], pace

    def sees_hero(self) -> bool:
        way = self.way_to_hero()
        return abs(way.y) < 14 and 0 < way.x * (-1 if self.flip_x else 1) < 90

    def update(self, dt: float) -> None:
        self.mind.update(dt)
        nose = self.position + ge.Vec2(-9 if self.flip_x else 9, 0)
        ahead, below = (self.world.at_point(nose + ge.Vec2(0, y), ge.Tile) for y in (4, 10))
        if self.pace and (ahead or not below):
            self.flip_x = not self.flip_x
        self.velocity = (-self.pace if self.flip_x else self.pace, 0)


class Bat(Foe):
    image = MOVES["roost"]
    shape = ge.Circle(6)
    home: ge.Vec2
    goal: ge.Vec2

    def on_spawn(self) -> None:
        self.home = self.position
        self.mind = StateMachine(self, BAT)

    def roost(self) -> None:
        self.image, self.velocity = MOVES["roost"], (0, 0)

    def sees_hero(self) -> bool:
        way = self.way_to_hero()
        return abs(way.x) < 90 and 0 < way.y < 130

    def swoop(self) -> None:
        self.image = MOVES["bat"]
        self.fly_to(self.position + self.way_to_hero(), 105)

    def fly_to(self, goal: ge.Vec2, speed: float) -> None:
        self.goal, self.velocity = goal, (goal - self.position).normalize() * speed

    def update(self, dt: float) -> None:
        self.mind.update(dt)
        if (self.goal - self.position).dot(self.velocity) <= 0:
            self.mind.send("arrived")
