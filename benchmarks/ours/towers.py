"""The tower defence on glengine: towers CREEPS TOWERS [SCREENSHOT]."""

import sys

import glengine as ge
from benchmarks.ours.playing import load, play
from benchmarks.scenes.towers import (
    BLAST,
    HEALTH,
    PICTURES,
    RANGE,
    TILE,
    TILES,
    VIEW,
    WAVE,
    WAYPOINTS,
    Level,
)


class Creep(ge.Entity):
    image, shape = load(PICTURES["creep"]), ge.Circle(8)
    health: int = HEALTH
    goal: int = 1

    def update(self, dt: float) -> None:
        way = WAYPOINTS[self.goal] - self.position
        self.velocity = way.normalize() * 50
        if way.length < 4:
            self.goal += 1
            if self.goal == len(WAYPOINTS):
                self.destroy()


class Missile(ge.Entity):
    image, shape, lifetime = load(PICTURES["missile"]), ge.Circle(3), 1.0
    target: Creep | None = None

    def update(self, dt: float) -> None:
        if self.target and self.target.alive:
            self.velocity = (self.target.position - self.position).normalize() * 200


class Tower(ge.Entity):
    image = load(PICTURES["tower"])
    reload: float = 0.0
    target: Creep | None = None

    def update(self, dt: float) -> None:
        self.reload -= dt
        prey = self.world.nearest(self.position, Creep, within=RANGE)
        self.target = prey.target if prey else None
        if prey:
            self.angle = (prey.target.position - self.position).angle
            if self.reload <= 0:
                self.reload = 0.5
                self.world.spawn(Missile, position=self.position, target=prey.target)


class Play(ge.Scene):
    score: int = 0

    def start(self) -> None:
        tileset = ge.Tileset(load(TILES), (TILE, TILE))
        self.add_layer(ge.TileLayer("ground", tileset, level.cells), below="main")
        for place, reload in level.towers:
            self.world.spawn(Tower, position=place, reload=reload)
        for place, goal in level.creeps:
            self.world.spawn(Creep, position=place, goal=goal)
        self.world.every(WAVE, self.send_creep)

    def send_creep(self) -> None:
        self.world.spawn(Creep, position=WAYPOINTS[0])

    @ge.on_collision(Missile, Creep)
    def explode(self, missile: Missile, creep: Creep, contact: ge.Contact) -> None:
        for each in self.world.in_shape(ge.Circle(BLAST), missile.position, Creep):
            each.health -= 1
            if each.health <= 0:
                each.destroy()
                self.score += 1
        missile.destroy()

    def draw(self, canvas: ge.Canvas) -> None:
        for tower in self.world.all(Tower):
            if tower.target and tower.target.alive:
                canvas.line(tower.position, tower.target.position, color="orange")
        for creep in self.world.all(Creep):
            canvas.rect((creep.x - 10, creep.y - 14, 20, 3), color="black")
            canvas.rect((creep.x - 10, creep.y - 14, 20 * creep.health / HEALTH, 3), color="lime")
        canvas.circle(level.towers[0][0], RANGE, color="white", outline=2)
        canvas.text(f"Score {self.score}", (10, 10))


if __name__ == "__main__":
    level = Level(*map(int, sys.argv[1:3]))
    play(Play(), VIEW, *sys.argv[3:])
