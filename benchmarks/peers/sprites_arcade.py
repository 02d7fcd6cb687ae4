"""The sprite scene on arcade."""

import arcade
import numpy as np
from PIL import Image

from benchmarks.scenes.sprites import HEIGHT, WIDTH, Body, Size, disc, main, starts


class Arcade:
    """A SpriteList of BasicSprite, arcade's lightest sprite."""

    uses_opengl = True

    def __init__(self, size: Size, raster: bool) -> None:
        self.window = arcade.Window(WIDTH, HEIGHT, antialiasing=False, vsync=False)
        self.texture = arcade.Texture(Image.frombytes("RGBA", size, disc(*size)))

    def spawn(self, count: int) -> None:
        self.bodies = [
            Body(x, y, vx, vy, arcade.BasicSprite(self.texture, 1.0, x, y))
            for x, y, vx, vy in starts(count)
        ]
        self.sprites = arcade.SpriteList(capacity=count)
        self.sprites.extend(body.view for body in self.bodies)

    def update(self) -> None:
        for body in self.bodies:
            x = body.x = body.x + body.vx
            y = body.y = body.y + body.vy
            if x < 0.0 or x > 1280.0:
                body.vx = -body.vx
            if y < 0.0 or y > 720.0:
                body.vy = -body.vy
            body.view.position = (x, y)

    def draw(self) -> None:
        self.window.dispatch_events()
        self.window.clear()
        self.sprites.draw(pixelated=True)
        self.window.flip()


class ArcadeNumpy(Arcade):
    """Overwrites the SpriteList's GPU buffer, so the Sprite objects go stale."""

    def spawn(self, count: int) -> None:
        super().spawn(count)
        self.x, self.y, self.vx, self.vy = np.array(list(starts(count)), "f4").T.copy()
        self.rows = np.zeros((count, 4), "f4")  # x, y, depth, angle
        self.sprites.write_sprite_buffers_to_gpu()

    def update(self) -> None:
        axes = (self.x, self.vx, WIDTH), (self.y, self.vy, HEIGHT)
        for column, (place, speed, limit) in enumerate(axes):
            place += speed
            speed[(place < 0) | (place > limit)] *= -1
            self.rows[:, column] = place
        self.sprites.data.storage_positions_angle.write(self.rows)


if __name__ == "__main__":
    main({"arcade": Arcade, "arcade-numpy": ArcadeNumpy})
