"""What a level is made of. Each class has the name that its objects have in the maps."""

import glengine as ge

CAST = ge.SpriteSheet.load("../art/cast.json")
MOVES = {tag: CAST.animation(tag) for tag in CAST.tags}

RUN, JUMP, GRAVITY = 135, 330, 900
COYOTE, EARLY = 0.1, 0.12  # seconds by which a jump may be late, or early


class Hero(ge.Character):
    image = MOVES["idle"]
    shape = ge.Capsule(10, 18)
    airborne: float  # seconds since it left the ground
    wish: float  # seconds for which a jump is still wanted
    safe: float  # seconds for which nothing hurts it
    falling: float  # its speed downwards as the tick began

    def control(self, way: ge.Vec2, pressed: bool, released: bool, dt: float) -> bool:
        """Returns whether it has jumped."""
        self.airborne = 0 if self.on_floor else self.airborne + dt
        self.wish, self.safe = EARLY if pressed else self.wish - dt, self.safe - dt
        across, down = self.velocity
        grip, goal = (1300 if self.on_floor else 800) * dt, RUN * max(min(way.x * 1.5, 1), -1)
        across += max(min(goal - across, grip), -grip)
        if jumps := self.wish > 0 and self.airborne < COYOTE:
            down, self.wish, self.airborne = -JUMP, 0, COYOTE
        elif released and down < 0:
            down *= 0.45
        self.velocity, self.falling = (across, min(down, 420)), down
        self.drop_through = way.y > 0.6
        self.flip_x = way.x < 0 if way.x else self.flip_x
        in_air = "jump" if down < 0 else "fall"
        self.image = MOVES[in_air if self.airborne > 0.05 else "run" if way.x else "idle"]
        self.alpha = 0.4 if self.safe > 0 and self.safe % 0.16 < 0.08 else 1
        return jumps


class Start(ge.Entity):
    pass


class Tree(ge.Entity):
    image = CAST["tree"]


class Torch(ge.Entity):
    image = MOVES["torch"]


class Coin(ge.Entity):
    image = MOVES["coin"]
    shape = ge.Circle(7)


class Heart(ge.Entity):
    image = CAST["heart"]
    shape = ge.Circle(7)


class Spikes(ge.Entity):
    image = CAST["spikes"]
    shape = ge.Box(12, 5)


class Checkpoint(ge.Entity):
    image: ge.Image | ge.Animation = CAST["pole"]
    shape = ge.Box(10, 150)  # so that a jump does not miss it


class Door(ge.Entity):
    image = CAST["door"]
    shape = ge.Box(8, 28)


class Sparkle(ge.Entity):
    image = MOVES["sparkle"]

    def on_animation_end(self) -> None:
        self.destroy()


class Lift(ge.Entity):
    """Swings to a point `across` and `down` from where the map puts it, and back."""

    image = CAST["lift"]
    shape = ge.Box(46, 8)
    body = "kinematic"
    one_way = True
    across: float
    down: float
    home: ge.Vec2

    def on_spawn(self) -> None:
        self.home = self.position

    def update(self, dt: float) -> None:
        part = (1 - ge.Vec2.from_angle((self.world.time + dt) * 65).x) / 2
        self.velocity = (self.home + ge.Vec2(self.across, self.down) * part - self.position) / dt
