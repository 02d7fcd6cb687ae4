"""The planes, shots and effects."""

import glengine as ge

WIDTH, HEIGHT = 640, 768


class Noise(ge.Event):
    """Something is to be heard, at that `x` on the screen."""

    name: str
    x: float = WIDTH / 2


class News(ge.Event):
    """Something is to be announced."""

    text: str


class Shadow(ge.Entity):
    layer = "shadows"
    color = "#0a1a3050"
    scale = 0.7
    caster: ge.Entity

    def update(self, dt: float) -> None:
        if not self.caster.alive:
            self.destroy()
            return
        self.position = self.caster.position + ge.Vec2(18, 30)
        self.velocity, self.angle = self.caster.velocity, self.caster.angle


class Plane(ge.Entity):
    casts_shadow: bool = True

    def on_spawn(self) -> None:
        if self.casts_shadow:
            self.world.spawn(Shadow, image=self.image, caster=self, position=(-200, -200))


class Player(Plane):
    image = "art/player.png"
    shape = ge.Circle(8)  # smaller than it looks, so that near misses are misses
    at_bounds = "stop"
    guns: int = 1
    reload: float
    shield: float = 2.0  # seconds
    bubble: ge.Entity

    def on_spawn(self) -> None:
        super().on_spawn()
        self.bubble = self.world.spawn(ge.Entity, parent=self, image="art/bubble.png")

    def update(self, dt: float) -> None:
        self.reload -= dt
        self.shield -= dt
        self.bubble.visible = self.shield > 1.2 or (self.shield > 0 and self.shield % 0.2 > 0.1)
        self.angle += (self.velocity.x * 0.03 - self.angle) * 0.2

    def fire(self) -> None:
        if self.reload <= 0:
            self.reload = 0.13
            self.world.events.send(Noise("shot", self.x))
            for gun in range(self.guns):
                side = gun - (self.guns - 1) / 2
                self.world.spawn(
                    Shot,
                    position=self.position + ge.Vec2(side * 16, -24),
                    velocity=ge.Vec2(0, -860).rotate(side * 4),
                    angle=side * 4,
                )


class Shot(ge.Entity):
    image = "art/shot.png"
    shape = ge.Box(8, 22)
    at_bounds = "destroy"


class Hazard(ge.Entity):
    """Whatever costs a life to touch."""

    at_bounds = "destroy"


class Flak(Hazard):
    image = "art/flak.png"
    shape = ge.Circle(6)
    layer = "effects"


class Enemy(Plane, Hazard):
    angle = 180.0
    health: int = 1
    points: int = 100
    age: float
    reload: float = 1.0
    zeal: float = 1.0  # how fast it reloads

    def update(self, dt: float) -> None:
        self.age += dt
        if 0 < self.y < HEIGHT * 0.6:
            self.reload -= dt * self.zeal
        self.fly(dt)

    def fly(self, dt: float) -> None:
        """Steer and shoot for one tick."""

    def targets(self) -> ge.Group[Player]:
        return self.world.all(Player)

    def hurt(self, damage: int) -> None:
        self.health = max(self.health - damage, 0)
        self.color = "#ff7070" if self.health < 10 else "#ffc8c8"
        self.world.tween(self, 0.15, color="white")

    def shoot(self, speed: float, spread: tuple[float, ...], reload: float) -> None:
        if self.reload <= 0:
            self.reload = reload
            self.world.events.send(Noise("flak", self.x))
            for player in self.targets():
                aim = (player.position - self.position).angle
                for turn in spread:
                    velocity = ge.Vec2.from_angle(aim + turn, speed)
                    self.world.spawn(Flak, position=self.position, velocity=velocity)


class Scout(Enemy):
    image = "art/scout.png"
    shape = ge.Circle(19)
    sway: float

    def fly(self, dt: float) -> None:
        self.velocity = (self.sway * ge.Vec2.from_angle(self.age * 130).x, self.velocity.y)
        self.angle = self.velocity.angle + 90


class Bomber(Enemy):
    image = "art/bomber.png"
    shape = ge.Box(108, 44)
    health = 22
    points = 1500

    def fly(self, dt: float) -> None:
        self.shoot(185, (-36, -18, 0, 18, 36), 1.7)


class Pickup(ge.Entity):
    shape = ge.Circle(26)
    velocity = ge.Vec2(0, 110)
    at_bounds = "destroy"


class Star(Pickup):
    image = "art/star.png"
    angular_velocity = 120.0


class Shield(Pickup):
    image = "art/shield.png"


class Bomb(Pickup):
    image = "art/bomb.png"


class Cloud(ge.Entity):
    image = "art/cloud.png"
    layer = "clouds"
    alpha = 0.3
