"""Fireworks: bursts of particles, and trails that follow entities."""

import glengine as ge

SIZE = (960, 600)
GRAVITY = 260
HUES = ("#ff4d6d", "#ffb703", "#4cc9f0", "#80ed99", "#c77dff")


class Rocket(ge.Entity):
    shape = ge.Circle(2)
    color = "#fff3d6"

    def update(self, dt: float) -> None:
        self.velocity += (0, GRAVITY * dt)


class Fireworks(ge.Scene):
    background = "#0a0d1c"

    def start(self) -> None:
        ember = ["#ffe8b0", "#ff7b2980", "#ff400000"]
        self.trails = self.add_layer(
            ge.ParticleLayer(
                "trails", lifetime=(0.3, 0.9), speed=(0, 24), colors=ember, sizes=[3, 1]
            )
        )
        self.stars = [
            self.add_layer(
                ge.ParticleLayer(
                    hue,
                    lifetime=(1.2, 2.6),
                    speed=(60, 460),
                    gravity=(0, 150),
                    drag=2,
                    colors=["white", hue, hue, hue + "00"],
                    sizes=[6, 4, 3, 2],
                    blend="add",
                )
            )
            for hue in HUES
        ]
        self.world.every(0.6, self.launch_one)

    def launch_one(self) -> None:
        random = self.world.random
        self.launch(ge.Vec2(random.uniform(140, SIZE[0] - 140), random.uniform(130, 300)))

    def launch(self, goal: ge.Vec2) -> None:
        """So that the top of its arc is at the goal."""
        seconds = (2 * max(SIZE[1] - goal.y, 20) / GRAVITY) ** 0.5
        pad = ge.Vec2((goal.x + SIZE[0] / 2) / 2, SIZE[1])
        velocity = ((goal.x - pad.x) / seconds, -GRAVITY * seconds)
        self.trails.emit(self.world.spawn(Rocket, position=pad, velocity=velocity), 260)

    def update(self, dt: float) -> None:
        if self.input.pressed("mouse_left"):
            self.launch(self.input.world_pointer)
        if self.input.pressed("escape"):
            self.app.quit()
        for rocket in self.world.all(Rocket):
            if rocket.velocity.y >= 0:
                self.world.random.choice(self.stars).burst(rocket.position, 900)
                self.trails.burst(rocket.position, 150, radius=30)
                rocket.destroy()

    def draw(self, canvas: ge.Canvas) -> None:
        count = sum(layer.count for layer in (self.trails, *self.stars))
        canvas.text(f"{count:,} particles", (14, 12), size=16)
        keys = "Click: launch    Esc: quit"
        canvas.text(keys, (SIZE[0] - 14, 12), size=16, anchor="top_right", color="#aab2c8")


if __name__ == "__main__":
    ge.run(Fireworks, size=SIZE, title="Fireworks")
