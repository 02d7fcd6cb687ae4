"""The ordinary game on glengine: dungeon FOES TREES."""

import json
import sys

import numpy as np

import glengine as ge
from benchmarks.scenes.dungeon import SIGHT, VIEW, Level, measure


def sprite(width: int, height: int) -> ge.Image:
    return ge.Image(np.full((height, width, 4), 200, np.uint8))


class Tree(ge.Entity):
    image, shape, body = sprite(32, 48), ge.Circle(12), "static"


class Hero(ge.Entity):
    image, shape, body = sprite(16, 24), ge.Circle(8), "kinematic"
    health: int = 0


class Shot(ge.Entity):
    image, shape, lifetime = sprite(6, 6), ge.Circle(3), 1.0


class Foe(ge.Entity):
    image, shape, body, fixed_rotation = sprite(16, 24), ge.Circle(8), "dynamic", True
    health: int = 3
    reload: float = 0.0

    def update(self, dt: float) -> None:
        self.reload -= dt
        prey = self.world.nearest(self.position, Hero, within=SIGHT)
        if prey and not self.world.cast_ray(self.position, prey.target.position, Tree):
            way = (prey.target.position - self.position).normalize()
            self.velocity = way * 60
            if self.reload <= 0:
                self.reload = 0.5
                self.world.spawn(Shot, position=self.position, velocity=way * 300)
        elif self.reload <= 0:
            self.reload = 1.0
            self.velocity = ge.Vec2.from_angle(level.random.uniform(0, 360)) * 40


class Play(ge.Scene):
    hits: int = 0

    def start(self) -> None:
        self.layers["main"].y_sort = True
        for kind, places in ((Tree, level.trees), (Hero, level.heroes), (Foe, level.foes)):
            for place in places:
                self.world.spawn(kind, position=place)
        self.camera.teleport((level.side / 2, level.side / 2))

    @ge.on_collision(Shot, Tree)
    def stop(self, shot: Shot, tree: Tree, contact: ge.Contact) -> None:
        shot.destroy()

    @ge.on_collision(Shot, Hero)
    def hurt(self, shot: Shot, hero: Hero, contact: ge.Contact) -> None:
        shot.destroy()
        hero.health -= 1
        self.hits += 1

    def draw(self, canvas: ge.Canvas) -> None:
        with canvas.in_world():
            for foe in self.world.in_rect(self.camera.view, Foe):
                canvas.rect((foe.x - 9, foe.y - 18, 18, 3), color="black")
                canvas.rect((foe.x - 9, foe.y - 18, 6 * foe.health, 3), color="red")
        canvas.text(f"Hits {self.hits}", (10, 10))


if __name__ == "__main__":
    level = Level(*map(int, sys.argv[1:]))
    play = Play()
    with ge.App(play, size=VIEW, headless=True) as app:

        def frame() -> None:
            app.step()
            app.draw()

        print(json.dumps({"ms_frame": measure(frame), "hits": play.hits}))
