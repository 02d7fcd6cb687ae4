"""The sprite scene on glengine: sprites STYLE COUNT PASS."""

from itertools import chain

import numpy as np

import glengine as ge
from benchmarks.scenes.sprites import HEIGHT, WIDTH, disc, main, starts


class Sprite(ge.Entity):
    pass


class Steered(ge.Entity):
    """The engine moves it, and its `update` turns it round at the edges."""

    def update(self, dt: float) -> None:
        x, y = self.x, self.y
        if x < 0.0 or x > 1280.0:
            self.velocity = self.velocity.reflect((1, 0))
        if y < 0.0 or y > 720.0:
            self.velocity = self.velocity.reflect((0, 1))


class Scripted(ge.Entity):
    """Does all of its moving in Python, line for line as the peers do."""

    vx: float
    vy: float

    def update(self, dt: float) -> None:
        x = self.x = self.x + self.vx
        y = self.y = self.y + self.vy
        if x < 0.0 or x > 1280.0:
            self.vx = -self.vx
        if y < 0.0 or y > 720.0:
            self.vy = -self.vy


class Native:
    """The engine moves and bounces the sprites."""

    headless, uses_opengl = False, True

    def __init__(self, size: tuple[int, int], raster: bool) -> None:
        screen = (WIDTH, HEIGHT)
        self.app = ge.App(
            ge.Scene, size=screen, headless=self.headless, vsync=False, pixel_art=True
        )
        self.world = self.app.scene.world
        self.world.bounds = (0, 0, *screen)
        self.image = ge.Image(np.frombuffer(disc(*size), np.uint8).reshape(*size[::-1], 4))

    def spawn(self, count: int) -> None:
        start = np.fromiter(chain.from_iterable(starts(count)), float).reshape(-1, 4)
        self.add(start[:, :2], start[:, 2:])

    def add(self, position: np.ndarray, step: np.ndarray) -> None:
        self.world.spawn_many(
            Sprite,
            len(position),
            image=self.image,
            position=position,
            velocity=step * 60,
            at_bounds="bounce",
        )

    def update(self) -> None:
        self.app.step()

    def draw(self) -> None:
        # The scene's frames would never fall between ticks. A game's do, which costs more.
        self.app._main_loop.poll(0)
        self.app._main_loop.show(0.5)


class Offscreen(Native):
    headless = True


class Still(Native):
    def add(self, position: np.ndarray, step: np.ndarray) -> None:
        self.world.spawn_many(Sprite, len(position), image=self.image, position=position)
        self.app.step(20)


class Update(Native):
    def add(self, position: np.ndarray, step: np.ndarray) -> None:
        self.world.spawn_many(
            Steered, len(position), image=self.image, position=position, velocity=step * 60
        )


class Python(Native):
    def add(self, position: np.ndarray, step: np.ndarray) -> None:
        self.world.spawn_many(
            Scripted,
            len(position),
            image=self.image,
            position=position,
            vx=step[:, 0],
            vy=step[:, 1],
        )


class Particles(Native):
    """As many particles, all in view. A fiftieth are replaced in each tick."""

    def spawn(self, count: int) -> None:
        layer = ge.ParticleLayer(
            "sparks",
            self.image,
            lifetime=50 / 60,
            speed=(50, 300),
            gravity=(0, 100),
            colors=["white", "orange", "#ff000080"],
            sizes=[8, 4],
            capacity=2 * count,
        )
        self.app.scene.add_layer(layer).emit((640, 340), count * 60 / 50)
        self.app.step(60)
        assert layer.count >= count * 0.99


if __name__ == "__main__":
    main(
        {
            "native": Native,
            "still": Still,
            "offscreen": Offscreen,
            "update": Update,
            "python": Python,
            "particles": Particles,
        }
    )
