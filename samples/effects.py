"""Shaders on a layer and on the screen, a blend mode, a render target and transitions."""

import glengine as ge

SIZE = (960, 540)
LEVELS = ("art/meadow.tmx", "art/cave.tmx")
TRANSITIONS = ("iris", "slide_left", "fade", "crossfade")


class View(ge.Scene):
    def __init__(self, number: int = 0) -> None:
        self.number = number

    def start(self) -> None:
        self.level = self.load_map(LEVELS[self.number % 2])
        self.camera.zoom, self.camera.limits = 2, self.level.bounds
        self.camera.position = (0, 200)
        self.heat, self.tube = ge.Shader("art/heat.frag", pixels=3), ge.Shader("art/tube.frag")
        self.layers["near"].shader = self.heat
        self.add_layer(ge.Layer("dusk", parallax=0, blend="multiply", visible=False))
        self.world.spawn(
            ge.Entity, layer="dusk", shape=ge.Box(*SIZE), position=(480, 270), color="#b48cd8"
        )
        self.inset, self.far_eye = ge.RenderTarget((360, 72)), ge.Camera((360, 72))
        self.far_eye.zoom, self.far_eye.limits = 0.25, self.level.bounds

    def update(self, dt: float) -> None:
        keys = self.input
        self.camera.position += (200 * dt * (keys.direction().x or 0.2), 0)
        self.far_eye.position = self.camera.position
        if keys.pressed("1"):
            self.layers["near"].shader = None if self.layers["near"].shader else self.heat
        if keys.pressed("2"):
            self.shader, self.tube.bulge = None if self.shader else self.tube, 0
            self.world.tween(self.tube, 0.4, bulge=0.25)
        if keys.pressed("3"):
            self.layers["dusk"].visible ^= True
        if keys.pressed("space"):
            self.app.switch(View(self.number + 1), transition=TRANSITIONS[self.number % 4])
        if keys.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        with canvas.onto(self.inset, clear="#171c2ee0"):
            canvas.layers(self.far_eye, "ground", "planks")
            with canvas.in_world(self.far_eye):
                canvas.rect(self.camera.view, color="#ffd166", outline=8)
        canvas.image(self.inset, (SIZE[0] - 210, 66))
        keys = "1: heat haze    2: television    3: dusk    Space: next scene    Esc: quit"
        canvas.text(keys, (SIZE[0] / 2, SIZE[1] - 28), size=18, anchor="center", outline=2)


if __name__ == "__main__":
    ge.run(View, size=SIZE, title="Effects", pixel_art=True)
