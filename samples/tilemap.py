"""A Tiled map: parallax, solid tiles and slopes, and objects that become entities."""

import glengine as ge

SIZE = (960, 540)
CAST = ge.SpriteSheet.load("art/cast.json")


class Coin(ge.Entity):  # each object of this class in the map becomes one
    image = CAST.animation("coin")


class Tree(ge.Entity):
    image = CAST["tree"]


class Ball(ge.Entity):
    shape = ge.Circle(5)
    body = "dynamic"
    restitution = 0.5
    color = "#ef5b5b"
    lifetime = 20.0


class Meadow(ge.Scene):
    def start(self) -> None:
        self.level = self.load_map("art/meadow.tmx", Coin, Tree)
        self.camera.zoom, self.camera.limits = 2, self.level.bounds
        self.world.gravity = (0, 600)

    def update(self, dt: float) -> None:
        self.camera.position += self.input.direction() * (300 * dt)
        if self.input.held("mouse_left") and self.world.tick % 4 == 0:
            nudge = self.world.random.direction() * 20
            self.world.spawn(Ball, position=self.input.world_pointer, velocity=nudge)
        self.show_physics ^= self.input.pressed("tab")
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        keys = "Arrows: look around    Mouse: pour balls    Tab: show shapes    Esc: quit"
        canvas.text(keys, (14, 12), size=18, outline=2)


if __name__ == "__main__":
    ge.run(Meadow, size=SIZE, title="Tile map", pixel_art=True)
