"""A split screen: cameras that follow, turn, shake and keep to the map."""

import numpy as np

import glengine as ge

SIZE = (960, 540)
YARD = ge.Rect(0, 0, 1536, 1536)
INK = "#10121b"
KEYS = ("a", "d", "w", "s"), ("left", "right", "up", "down")


class Kart(ge.Entity):
    shape = ge.Polygon([(20, 0), (-14, 13), (-14, -13)])
    body = "dynamic"
    angle = -90.0

    def drive(self, keys: ge.Vec2, dt: float) -> None:
        self.angular_velocity = 170 * keys.x
        self.velocity += (ge.Vec2.from_angle(self.angle) * (-420 * keys.y) - self.velocity) * 3 * dt


class Post(ge.Entity):
    shape = ge.Circle(20)
    body = "static"
    color = "#ffd166"


class Yard(ge.Scene):
    background = INK

    def start(self) -> None:
        world = self.world
        world.bounds = YARD
        shades = np.array([[(41, 50, 72), (49, 60, 86)]], np.uint8).repeat(96, 0).repeat(96, 1)
        cells = 1 + np.indices((16, 16)).sum(axis=0) % 2
        self.add_layer(ge.TileLayer("floor", ge.Tileset(ge.Image(shades), (96, 96)), cells))
        posts = np.argwhere(np.ones((5, 5))) * 288 + 192
        world.spawn_many(Post, len(posts), position=posts)
        self.karts = [
            world.spawn(Kart, position=(x, 900), color=color)
            for x, color in ((690, "#4cc9f0"), (846, "#ff6b81"))
        ]

        self.camera.viewport, self.camera.limits = (0, 0, 0.5, 1), YARD
        self.camera.follow(self.karts[0], dead_zone=(140, 140), smoothing=0.1)
        self.add_camera((0.5, 0, 0.5, 1)).follow(self.karts[1])
        overview = self.add_camera((0.4375, 0.76, 0.125, 120 / SIZE[1]))
        overview.position, overview.zoom = YARD.center, 120 / YARD.width

    def update(self, dt: float) -> None:
        for kart, keys in zip(self.karts, KEYS, strict=True):
            left, right, up, down = map(self.input.held, keys)
            kart.drive(ge.Vec2(right - left, down - up), dt)
        self.cameras[1].angle = self.karts[1].angle + 90
        if self.input.pressed("escape"):
            self.app.quit()

    @ge.on_collision(Kart, Post)
    def bump(self, kart: Kart, post: Post, contact: ge.Contact) -> None:
        self.cameras[self.karts.index(kart)].shake(14)

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((478, 0, 4, 410), color=INK)
        canvas.rect((478, 530, 4, 10), color=INK)
        canvas.rect((416, 406, 128, 128), color=INK, outline=4)
        with canvas.in_world(self.cameras[2]):
            for kart in self.karts:
                canvas.circle(tuple(kart.position), 48, color=kart.color)
        canvas.rect((0, 0, SIZE[0], 42), color=INK + "d0")
        canvas.text("WASD: a dead zone and limits", (14, 12), size=16)
        canvas.text("Arrows: the camera turns    Esc: quit", (494, 12), size=16)


if __name__ == "__main__":
    ge.run(Yard, size=SIZE, title="Cameras")
