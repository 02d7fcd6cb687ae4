"""The flying fortress. Its turrets are entities that are attached to it."""

import glengine as ge

from .things import WIDTH, Enemy, Flak, Noise

STATION = 170  # how far down the screen it stops


class Turret(Enemy):
    image = "art/turret.png"
    shape = ge.Circle(19)
    layer = "turrets"
    at_bounds = "pass"
    health = 24
    points = 800
    casts_shadow = False

    def fly(self, dt: float) -> None:
        for player in self.targets():
            self.local_angle = (player.position - self.position).angle - 90
        self.shoot(230, (0,), 1.9)


class Fortress(Enemy):
    """While a turret is left it fires in fans, and after that in a spiral."""

    image = "art/fortress.png"
    shape = ge.Compound(ge.Box(250, 36).at((0, 14)), ge.Box(44, 130))
    at_bounds = "pass"
    points = 10_000
    toughness: int

    def on_spawn(self) -> None:
        super().on_spawn()
        self.toughness = self.health
        for n, x in enumerate((-104, -56, 56, 104)):
            self.world.spawn(Turret, parent=self, local_position=(x, -16), reload=0.6 + 0.45 * n)

    def fly(self, dt: float) -> None:
        goal = ge.Vec2(WIDTH / 2 + 150 * ge.Vec2.from_angle(self.age * 32).y, STATION)
        self.velocity = (goal - self.position) * 0.9
        if any(turret.parent is self for turret in self.world.all(Turret)):
            self.shoot(160, (-40, -20, 0, 20, 40), 3.2)
        elif self.reload <= 0:
            self.reload = 0.2
            self.world.events.send(Noise("flak", self.x))
            for arm in range(4):
                velocity = ge.Vec2.from_angle(self.age * 70 + 90 * arm, 165)
                self.world.spawn(Flak, position=self.position, velocity=velocity)
