"""Enemies that think: fuzzy rules judge the threat, and a state machine acts on it."""

import numpy as np

import glengine as ge
from glengine.ai import Rules, Shoulder, State, Transition, Triangle, Variable

from .things import HEIGHT, WIDTH, Enemy, Player, Shot

SHOT_RADIUS = 10  # a circle that covers most of a shot's box

shot = Variable("shot", 0, 600, near=Shoulder(480, 200), far=Shoulder(200, 480))
health = Variable("health", 0, 1, low=Shoulder(0.6, 0.35), high=Shoulder(0.35, 0.6))
threat = Variable(
    "threat", 0, 1, low=Shoulder(0.4, 0), middling=Triangle(0.3, 0.55, 0.8), dire=Shoulder(0.7, 1)
)
THREAT = Rules(
    [
        shot["far"].then(threat["low"]),
        (shot["near"] & health["high"]).then(threat["middling"]),
        (shot["near"] & health["low"]).then(threat["dire"]),
    ]
)

MOODS = [
    State(
        "fight",
        transitions=[
            Transition("retreat", when=lambda me: me.threat > 0.7),
            Transition("retreat", after=14),
        ],
        states=[
            State(
                "attack",
                update=lambda me, dt: me.attack(),
                transitions=[
                    Transition("evade", when=lambda me: me.threat > 0.42),
                    Transition("evade", on="hit"),
                ],
            ),
            State(
                "evade",
                enter=lambda me: me.pick_side(),
                update=lambda me, dt: me.evade(),
                transitions=[Transition("attack", after=0.5, when=lambda me: me.threat < 0.35)],
            ),
        ],
    ),
    State("retreat", update=lambda me, dt: me.retreat()),
]


class Fighter(Enemy):
    toughness: int
    threat: float
    side: int  # the way that it evades: -1 or 1
    pace: float

    def on_spawn(self) -> None:
        super().on_spawn()
        self.toughness, self.pace = self.health, self.velocity.y
        self.mood = ge.ai.StateMachine(self, MOODS)

    def fly(self, dt: float) -> None:
        self.mood.update(dt)

    def hurt(self, damage: int) -> None:
        super().hurt(damage)
        self.mood.send("hit")

    def pick_side(self) -> None:
        self.side = 1 if self.x < WIDTH / 2 else -1
        for player in self.world.all(Player):
            if 110 < self.x < WIDTH - 110:
                self.side = 1 if self.x > player.x else -1

    def turn_to(self, velocity: ge.Vec2) -> None:
        self.velocity = self.velocity.lerp(velocity, 0.06)
        self.angle = self.velocity.angle + 90

    def attack(self) -> None:
        self.turn_to(ge.Vec2(0, self.pace))
        self.shoot(240, (0,), 1.2)

    def evade(self) -> None:
        if not 40 < self.x + 20 * self.side < WIDTH - 40:
            self.pick_side()
        self.turn_to(ge.Vec2(95 * self.side, self.pace))

    def retreat(self) -> None:
        self.turn_to(ge.Vec2(130 * self.side, -170))


def judge_threats(world: ge.World) -> None:
    """For all fighters at once. A shot counts as near only if it is coming up their lane."""
    fighters = world.all(Fighter)
    if fighters:
        ahead = world.all(Shot).position - fighters.position[:, None]
        nearness = np.where(ahead[..., 1] > 0, ahead[..., 1] + 6 * abs(ahead[..., 0]), 600)
        fighters.threat = THREAT(
            shot=nearness.min(axis=1, initial=600), health=fighters.health / fighters.toughness
        )


class Gunner(Fighter):
    image = "art/gunner.png"
    shape = ge.Box(50, 34)
    health = 3
    points = 250


class Ace(Fighter):
    """Its mood only chooses where it would like to be. A genetic pilot finds the way."""

    image = "art/ace.png"
    shape = ge.Circle(17)
    health = 4
    points = 2000
    at_bounds = "pass"
    goal: ge.Vec2
    budget: int = 40

    def on_spawn(self) -> None:
        seed = self.world.random.randint(0, 2**32)
        sky = (30, 70, WIDTH - 60, HEIGHT * 0.4)
        self.pilot = ge.ai.Pilot(speed=210, radius=17, bounds=sky, budget=self.budget, seed=seed)
        super().on_spawn()

    def fly(self, dt: float) -> None:
        super().fly(dt)
        if self.world.tick % 2 == 0:  # a pilot's frame is two ticks
            shots = self.world.all(Shot)
            self.velocity = self.pilot.plan(
                self.position, shots.position, shots.velocity, SHOT_RADIUS, goal=self.goal
            )
        self.angle += (180 - self.velocity.x * 0.12 - self.angle) * 0.15

    def attack(self) -> None:
        sweep = ge.Vec2.from_angle(self.age * 70)
        self.goal = ge.Vec2(WIDTH / 2 + 210 * sweep.x, 220 + 90 * sweep.y)
        self.shoot(290, (-5, 5), 1.1)

    def evade(self) -> None:
        self.goal = ge.Vec2(WIDTH / 2 + 220 * self.side, 130)

    def retreat(self) -> None:
        self.pilot.bounds = (30, -200, WIDTH - 60, HEIGHT * 0.4 + 270)
        self.goal, self.at_bounds = ge.Vec2(self.x, -200), "destroy"
