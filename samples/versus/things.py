"""What flies."""

from typing import NamedTuple

import glengine as ge

WIDTH, HEIGHT = 1024, 640
INK, PAPER, GOLD, MUTED = "#10162a", "#f4f7ff", "#ffd166", "#b4c2de"
NAMES, COLORS = ("Gold", "Red"), (GOLD, "#ff6b6b")
HEALTH = 4
CRUISE, BOOST = 165, 300


class Stick(NamedTuple):
    """What a pilot does in one tick."""

    turn: float = 0
    boost: bool = False
    fire: bool = False


class Sea(ge.Entity):
    image = "art/sea.png"
    layer = "sea"


class Cloud(ge.Entity):
    image = "art/cloud.png"
    layer = "clouds"
    alpha = 0.8
    at_bounds = "wrap"


class Puff(ge.Entity):
    image = "art/puff.png"
    layer = "smoke"


class Shot(ge.Entity):
    image = "art/shot.png"
    shape = ge.Circle(5)
    scale = 0.8
    lifetime = 0.85
    at_bounds = "wrap"
    side: int


class Balloon(ge.Entity):
    """It stops a shot, and drops a repair kit."""

    image = "art/balloon.png"
    shape = ge.Circle(21)
    at_bounds = "wrap"


class Kit(ge.Entity):
    image = "art/kit.png"
    shape = ge.Circle(20)
    angular_velocity = 90.0
    lifetime = 9.0


class Plane(ge.Entity):
    shape = ge.Circle(17)
    at_bounds = "wrap"
    side: int
    health: int = HEALTH
    speed: float = CRUISE
    reload: float
    heat: float  # guns and boost share it, and at 1 both jam until it is down again
    jammed: bool
    shield: float = 1.5

    def fly(self, stick: Stick, dt: float) -> bool:
        """Returns whether it fired."""
        boosting, firing = stick.boost and not self.jammed, stick.fire and not self.jammed
        self.reload, self.shield = self.reload - dt, self.shield - dt
        self.speed += ((BOOST if boosting else CRUISE) - self.speed) * 4 * dt
        self.angle += stick.turn * (150 if boosting else 215) * dt
        ahead = ge.Vec2.from_angle(self.angle - 90)
        self.velocity = ahead * self.speed
        self.alpha = 0.4 if self.shield > 0 and self.shield % 0.2 < 0.1 else 1
        firing = firing and self.reload <= 0
        if firing:
            self.reload = 0.14
            nose = self.position + ahead * 22
            velocity = ahead * (self.speed + 400)
            self.world.spawn(
                Shot, position=nose, velocity=velocity, angle=self.angle, side=self.side
            )
        self.heat = min(max(self.heat + (0.75 * boosting - 0.4) * dt + 0.115 * firing, 0), 1)
        self.jammed = self.heat == 1 or (self.jammed and self.heat > 0.4)
        if self.world.tick % 3 == 0:
            color = "#3a4056" if self.health == 1 else "#ffb347" if boosting else PAPER
            self.world.spawn(
                Puff, position=self.position - ahead * 24, color=color, scale=0.3, lifetime=0.25
            )
        return firing


def burst(world: ge.World, position: ge.Vec2, count: int) -> None:
    random = world.random
    world.spawn_many(
        Puff,
        count,
        position=position,
        velocity=random.direction(count) * random.uniform(20, 100 + 5 * count, (count, 1)),
        scale=random.uniform(0.2, 0.4 + count / 50, count),
        lifetime=random.uniform(0.15, 0.3 + count / 70, count),
        color=[random.choice(["#fff3b0", "#ffc53d", "#ff7b29", "#e8452c"]) for _ in range(count)],
    )


def autopilot(plane: Plane) -> Stick:
    """Leads the other plane, and goes for a kit when it is hurt.

    Planes that turn alike would circle each other for ever, so each side takes turns to break away.
    """
    may_break = (plane.world.time + 3 * plane.side) % 6 < 0.9
    others = [each for each in plane.world.all(Plane) if each is not plane]
    kits = plane.world.all(Kit) if plane.health < HEALTH - 1 else ()
    for target in (*kits, *others):
        way = target.position - plane.position
        way += target.velocity * (way.length / 700)
        error = (way.angle + 90 - plane.angle + 180) % 360 - 180
        if may_break and way.length < 240 and abs(error) > 40:
            return Stick(boost=True)
        is_aimed = abs(error) < 14 and isinstance(target, Plane)
        return Stick(
            min(max(error / 25, -0.8), 0.8), way.length > 430, is_aimed and way.length < 380
        )
    return Stick(0.3)
