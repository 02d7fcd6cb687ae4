"""Two red balls bounce for ever. Space adds a thousand small ones."""

import glengine as ge

SIZE = (800, 600)
SMALL_COLORS = ["#4cc9f0", "#80ed99", "#ffd166", "#c8b6ff"]


class Ball(ge.Entity):
    shape = ge.Circle(40)
    color = "#ef5b5b"
    body = "dynamic"
    restitution = 1.0
    friction = 0.0


class SmallBall(Ball):
    shape = ge.Circle(3)


class Balls(ge.Scene):
    background = "#171c2e"

    def start(self) -> None:
        self.resize(self.app.size)
        first = second = self.somewhere()
        while (second - first).length <= 80:
            second = self.somewhere()
        self.world.spawn(Ball, position=first, velocity=(700, 900))
        self.world.spawn(Ball, position=second, velocity=(600, 500))

    def somewhere(self) -> ge.Vec2:
        x, y = (self.world.random.uniform(40, max(side, 200) - 40) for side in self.app.size)
        return ge.Vec2(x, y)

    def resize(self, size: tuple[int, int]) -> None:
        self.world.bounds = (0, 0, *size)

    def update(self, dt: float) -> None:
        random = self.world.random
        if self.input.pressed("space"):
            self.world.spawn_many(
                SmallBall,
                1000,
                position=random.uniform(0, self.app.size, (1000, 2)),
                velocity=random.direction(1000) * 120,
                color=[random.choice(SMALL_COLORS) for _ in range(1000)],
            )
        if self.input.pressed("r"):
            self.app.switch(Balls)
        if self.input.pressed("f11"):
            self.app.fullscreen = not self.app.fullscreen
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        width = self.app.size[0]
        canvas.rect((0, 0, width, 32), color="#0e111c")
        canvas.text(f"{len(self.world.all(Ball)):,} balls", (12, 16), size=16, anchor="left")
        keys = "Space: 1,000 more    R: restart    F11: full screen    Esc: quit"
        canvas.text(keys, (width - 12, 16), size=16, anchor="right", color="#aab2c8")


if __name__ == "__main__":
    ge.run(Balls, size=SIZE, title="Balls", tick_rate=100, resize="expand")
