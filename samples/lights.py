"""Lights that cast shadows, from shapes that move."""

import glengine as ge

SIZE = (960, 600)
HUES = ("#ff6b6b", "#4cc9f0", "#80ed99", "#c77dff")


class Pillar(ge.Entity):
    body = "kinematic"
    color = "#f4f7ff"


class Hall(ge.Scene):
    background = "#aab2c8"

    def start(self) -> None:
        world = self.world
        self.add_layer(ge.LightLayer(ambient="#1d2238"))
        shapes = [ge.Box(46, 46), ge.Circle(24), ge.Polygon([(0, -30), (28, 20), (-28, 20)])]
        for n in range(15):
            place = (130 + 175 * (n % 5), 130 + 170 * (n // 5))
            if n != 7:
                world.spawn(Pillar, position=place, shape=shapes[n % 3], angular_velocity=20)
        hub = world.spawn(ge.Entity, position=(480, 300), angular_velocity=25)
        for angle, color in ((0, HUES[0]), (180, HUES[1])):
            world.spawn(ge.Light, parent=hub, local_angle=angle, color=color, cone=70, radius=620)
        self.lamp = world.spawn(ge.Light, position=(220, 215), color="#ffe2b0", radius=300)

    @ge.on(ge.events.PointerMoved)
    def carry(self, event: ge.events.PointerMoved) -> None:
        self.lamp.position = event.position

    def update(self, dt: float) -> None:
        if self.input.pressed("mouse_left"):
            color = self.world.random.choice(HUES)
            light = self.world.spawn(ge.Light, position=self.input.pointer, color=color, lifetime=8)
            self.world.tween(light, 8, alpha=0, radius=320, ease="quad_in")
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        keys = "Mouse: carry the lamp    Click: drop a flare    Esc: quit"
        canvas.text(keys, (14, 12), size=16, outline=2)


if __name__ == "__main__":
    ge.run(Hall, size=SIZE, title="Lights")
