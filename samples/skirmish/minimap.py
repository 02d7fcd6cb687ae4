"""The whole map in a corner of the screen."""

import numpy as np

import glengine as ge

from . import land
from .land import CELLS, SIDE, Mask
from .pieces import COLORS, NOBODY, Building, Unit, Well
from .scenery import chart
from .view import INK

WIDTH = 2 * CELLS
SCALE = WIDTH / SIDE


class Minimap:
    def __init__(self, scene: ge.Scene) -> None:
        self.scene, self.chart = scene, chart()
        self.area = ge.Rect(10, scene.app.size[1] - WIDTH - 10, WIDTH, WIDTH)
        self.seen, self.image = np.ones_like(land.WALKABLE), ge.Image(self.chart)

    def pointed(self) -> ge.Vec2 | None:
        """The point of the world that the pointer is at, if it is over the minimap."""
        at = self.scene.input.pointer
        return (at - (self.area.x, self.area.y)) / SCALE if self.area.contains(at) else None

    def draw(self, canvas: ge.Canvas, seen: Mask) -> None:
        world, view, corner = self.scene.world, self.scene.camera.view, np.array(self.area)[:2]
        if seen is not self.seen:
            self.seen = seen
            self.image = ge.Image(np.where(seen[..., None], self.chart, self.chart // 2))
        canvas.rect(self.area.inflate(4), color=INK, radius=6)
        canvas.image(self.image, self.area.center, scale=WIDTH / CELLS)
        for team, color in ((NOBODY, "white"), *enumerate(COLORS)):
            for kind, radius, outline in ((Unit, 1, 0), (Building, 3, 0), (Well, 5, 1.5)):
                group = world.all(kind)
                places = group.position[(group.team == team) & group.locally_visible]
                canvas.circle(corner + places * SCALE, radius, color=color, outline=outline)
        with canvas.clip(self.area):
            x, y, width, height = np.array(view) * SCALE
            canvas.rect((corner[0] + x, corner[1] + y, width, height), outline=1)
