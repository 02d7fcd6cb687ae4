"""The sprite scene on pyglet, with all the sprites in one Batch."""

import pyglet

from benchmarks.scenes.sprites import HEIGHT, WIDTH, Body, Size, disc, main, starts


class Pyglet:
    uses_opengl = True

    def __init__(self, size: Size, raster: bool) -> None:
        pyglet.options["debug_gl"] = pyglet.options["shadow_window"] = False
        self.window = pyglet.window.Window(WIDTH, HEIGHT, vsync=False)
        texture = pyglet.image.Texture
        texture.default_min_filter = texture.default_mag_filter = pyglet.gl.GL_NEAREST
        self.image = pyglet.image.ImageData(*size, "RGBA", disc(*size)).get_texture()
        self.batch = pyglet.graphics.Batch()

    def spawn(self, count: int) -> None:
        self.bodies = [
            Body(x, y, vx, vy, pyglet.sprite.Sprite(self.image, x, y, batch=self.batch))
            for x, y, vx, vy in starts(count)
        ]

    def update(self) -> None:
        for body in self.bodies:
            x = body.x = body.x + body.vx
            y = body.y = body.y + body.vy
            if x < 0.0 or x > 1280.0:
                body.vx = -body.vx
            if y < 0.0 or y > 720.0:
                body.vy = -body.vy
            body.view.position = (x, y, 0.0)

    def draw(self) -> None:
        self.window.dispatch_events()
        self.window.clear()
        self.batch.draw()
        self.window.flip()


if __name__ == "__main__":
    main({"pyglet": Pyglet})
