"""Sprite animation, Y-sorting, and entities that are attached to a parent."""

import glengine as ge

SIZE = (960, 600)
CAST = ge.SpriteSheet.load("art/cast.json")
IDLE, RUN = CAST.animation("idle"), CAST.animation("run")


class Fox(ge.Entity):
    image = IDLE
    shape = ge.Circle(8)
    at_bounds = "stop"


class Coin(ge.Entity):
    image = CAST.animation("coin")
    shape = ge.Circle(6)


class Sparkle(ge.Entity):
    image = CAST.animation("sparkle")  # its tag says to play it once

    def on_animation_end(self) -> None:
        self.destroy()


class Wood(ge.Scene):
    background = "#4f9f68"

    def start(self) -> None:
        world, random = self.world, self.world.random
        world.bounds = self.camera.limits = (0, 0, 320, 200)
        self.camera.zoom = 3
        self.layers["main"].y_sort = True
        trees = [(40, 60), (75, 75), (135, 50), (215, 85), (270, 55), (110, 150), (280, 145)]
        world.spawn_many(ge.Entity, len(trees), image=CAST["tree"], position=trees)
        places = random.uniform((15, 30), (305, 185), (14, 2))
        world.spawn_many(Coin, 14, position=places, animation_time=random.uniform(0, 1, 14))
        self.fox = world.spawn(Fox, position=(170, 120))
        world.spawn(
            ge.Entity, image=CAST.animation("torch"), parent=self.fox, local_position=(9, 0)
        )

    def update(self, dt: float) -> None:
        way = self.input.direction()
        self.fox.velocity = way * 80
        self.fox.image = RUN if way else IDLE
        self.fox.flip_x = way.x < 0 if way.x else self.fox.flip_x
        if self.input.pressed("escape"):
            self.app.quit()

    @ge.on_collision(Fox, Coin)
    def collect(self, fox: Fox, coin: Coin, contact: ge.Contact) -> None:
        self.world.spawn(Sparkle, position=coin.position)
        coin.destroy()

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.text("Arrows: walk    Esc: quit", (14, 12), size=18, outline=2)


if __name__ == "__main__":
    ge.run(Wood, size=SIZE, title="Animation", pixel_art=True)
