"""How many sprites can this machine move? Hold the mouse button or Space to add more."""

import glengine as ge

WIDTH, HEIGHT = 1280, 720
GRAVITY = 900
BURST = 200  # bunnies a tick


class Bunny(ge.Entity):
    image = "art/bunny.png"
    at_bounds = "bounce"


class Bunnymark(ge.Scene):
    background = "#27405c"

    def start(self) -> None:
        self.world.bounds = (13, -HEIGHT, WIDTH - 26, 2 * HEIGHT - 18)
        self.add(1000, self.world.random.uniform((0, 40), (WIDTH, HEIGHT - 40), (1000, 2)))

    def add(self, count: int, position: object) -> None:
        random = self.world.random
        self.world.spawn_many(
            Bunny,
            count,
            position=position,
            velocity=random.uniform((-300, -300), (300, 100), (count, 2)),
            color=random.randint(170, 255, (count, 3)),
        )

    def update(self, dt: float) -> None:
        if self.input.held("mouse_left"):
            self.add(BURST, self.input.pointer)
        if self.input.held("space"):
            self.add(BURST, (WIDTH / 2, 120))
        if self.input.pressed("r"):
            self.app.switch(Bunnymark)
        if self.input.pressed("escape"):
            self.app.quit()
        self.world.all(Bunny).velocity[:, 1] += GRAVITY * dt  # one line moves them all

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, WIDTH, 36), color="#0e111cd0")
        status = f"{len(self.world.all(Bunny)):,} bunnies    {self.app.fps:.0f} frames a second"
        canvas.text(status, (12, 18), size=18, anchor="left")
        keys = "Mouse or Space: more    R: restart    Esc: quit"
        canvas.text(keys, (WIDTH - 12, 18), size=18, anchor="right", color="#aab2c8")


if __name__ == "__main__":
    ge.run(Bunnymark, size=(WIDTH, HEIGHT), title="Bunnymark")
