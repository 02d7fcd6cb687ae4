"""The battle as one player sees and hears it. None of this is in the checksum."""

from collections import deque

import numpy as np

import glengine as ge

from . import land
from .battle import ROUND, Battle
from .combat import Volley
from .land import CELL, CELLS, SIDE, Mask, Points
from .pieces import COLORS, NOBODY, Piece, Well
from .scenery import add_scenery

SIGHT = 10  # cells, which is further than anything shoots
INK = "#10141f"


class View(Battle):
    background = INK
    VOLUME = 1.0

    @property
    def team(self) -> int | None:
        """Whose eyes it looks through. With None, it sees everything."""
        return None

    def start(self) -> None:
        super().start()
        add_scenery(self)
        self._sparks = self.add_layer(particles("sparks", 0.3, 70, [3, 1], "#fff3b0", "#ff9f43"))
        self._flames = self.add_layer(particles("flames", 0.6, 45, [9, 15], "#ffe9a8", "#e8590c"))
        self._open_ground = ge.ai.Grid(np.ones((CELLS, CELLS), bool), cell_size=CELL)
        self._fog = self.add_layer(ge.FogLayer(self._open_ground, color=INK, dim=0.55, local=True))
        self._seen: Mask = np.ones((CELLS, CELLS), bool)
        self._volleys: deque[tuple[int, Volley]] = deque(maxlen=2)  # each with its tick
        self._action = ge.Vec2(500, 500)  # where the latest shells fell
        self.camera.local, self.camera.limits = True, (0, 0, SIDE, SIDE)
        self.camera.teleport(self._action)
        self.look()

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.world.tick % ROUND == 2:  # just after the factories, so that no unit shows early
            self.look()

    def look(self) -> None:
        pieces, wells = self.world.all(Piece), self.world.all(Well)
        if self.team is None:
            self._seen = np.ones_like(self._seen)
        else:
            eyes = pieces.position[pieces.team == self.team], land.WELLS[wells.team == self.team]
            self._seen = self._open_ground.field_of_view(land.cells_of(np.vstack(eyes)), SIGHT)
        self._fog.show(self._seen)
        pieces.locally_visible = self.sees(pieces.position)

    def sees(self, points: Points) -> Mask:
        x, y = land.cells_of(points).T
        return np.asarray(self._seen[y, x])

    def follow_the_action(self) -> None:
        way = self._action - self.camera.position
        self.camera.position += way.normalize() * min(way.length / 90, 4)

    def fired(self, volley: Volley) -> None:
        shown = self.sees(volley.ends)
        volley = Volley(volley.starts[shown], volley.ends[shown], volley.blast[shown])
        self._volleys.append((self.world.tick, volley))
        if len(shells := volley.ends[volley.blast]):
            self._sparks.burst(shells, 8)
            self._action = ge.Vec2(*shells[abs(shells - self._action).sum(axis=1).argmin()])
        self.sound("shot", volley.starts, 0.02)

    def fell(self, places: Points, radii: Points) -> None:
        shown = self.sees(places)
        self._sparks.burst(places[shown], 6)
        for least, count in ((10, 12), (CELL, 70)):
            self._flames.burst(places[shown & (radii >= least)], count, radius=least)
        self.sound("boom", places[shown & (radii >= 10)], 0.2)

    def sound(self, name: str, places: Points, volume: float) -> None:
        """One sound for all of those places that are on the screen."""
        view = self.camera.view
        count = (abs(places - view.center) < np.array(view.size) / 2).all(axis=1).sum()
        if count and self.VOLUME:
            sound, pitch = self.assets.sound(f"../sound/{name}.wav"), 0.7 + self.world.tick % 7 / 15
            self.audio.play(sound, volume=volume * min(count, 9) ** 0.5 * self.VOLUME, pitch=pitch)

    def draw(self, canvas: ge.Canvas) -> None:
        with canvas.in_world():
            for well in self.world.all(Well):
                color = "#ffffff" if well.team == NOBODY else COLORS[well.team]
                canvas.circle(well.position, Well.RANGE, color=color + "70", outline=2)
                canvas.circle(well.position, 9, color=color)
            self.draw_shots(canvas)
            self.draw_health(canvas)

    def draw_shots(self, canvas: ge.Canvas) -> None:
        for tick, (starts, ends, blast) in self._volleys:
            if (flown := (self.world.tick - tick) / 8) <= 1:
                tails, heads = (starts + (ends - starts) * part for part in (flown * 0.85, flown))
                canvas.line(tails[~blast], heads[~blast], color="#fff6c8", width=1.5)
                canvas.line(tails[blast], heads[blast], color="#ffb04a", width=4)

    def draw_health(self, canvas: ge.Canvas) -> None:
        pieces = self.world.all(Piece)
        part, radii = pieces.health / pieces.full_health, pieces.radius
        hurt = (part < 1) & (radii >= 10) & pieces.locally_visible
        lefts = pieces.position[hurt] - radii[hurt, None] - (0, 5)
        across = radii[hurt, None] * (2, 0)
        canvas.line(lefts, lefts + across, color=INK, width=5)
        canvas.line(lefts, lefts + across * part[hurt, None], color="#80ed99", width=3)


def particles(
    name: str, lifetime: float, speed: float, sizes: list[float], first: str, last: str
) -> ge.ParticleLayer:
    return ge.ParticleLayer(
        name,
        lifetime=(lifetime / 2, lifetime),
        speed=(speed / 5, speed),
        colors=[first, last, last + "00"],
        sizes=sizes,
        local=True,
    )
