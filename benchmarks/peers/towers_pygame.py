"""The tower defence on pygame-ce with pymunk: towers_pygame CREEPS TOWERS [SCREENSHOT]."""

import sys
from dataclasses import dataclass
from typing import Any

import pygame
import pymunk
from pymunk import Body, ShapeFilter, Vec2d

from benchmarks.peers.playing import load, load_tiles, open_screen, play
from benchmarks.scenes.towers import (
    BLAST,
    DT,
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

CREEP, MISSILE = 1, 2
CREEPS = ShapeFilter(mask=CREEP)


@dataclass
class Tower:
    position: Vec2d
    reload: float
    angle: float = 0
    target: Any = None


class Game:
    def __init__(self, level: Level) -> None:
        self.screen, self.font = open_screen(VIEW), pygame.font.Font(None, 26)
        self.sprites = {name: load(picture) for name, picture in PICTURES.items()}
        self.turned = [pygame.transform.rotate(self.sprites["tower"], -a) for a in range(360)]
        self.ground, tiles = self.screen.copy(), load_tiles(TILES)  # it never scrolls
        for y, row in enumerate(level.cells):
            self.ground.fblits((tiles[tile], (x * TILE, y * TILE)) for x, tile in enumerate(row))
        self.space, self.score, self.next_wave = pymunk.Space(), 0, WAVE
        self.towers = [Tower(Vec2d(*place), reload) for place, reload in level.towers]
        self.creeps: dict[Any, None] = {}
        self.missiles: dict[Any, float] = {}  # the seconds that each has left
        for place, goal in level.creeps:
            self.send_creep(place, goal)
        self.space.on_collision(MISSILE, CREEP, begin=self.explode)

    def add(self, kind: int, place: Any, radius: float) -> Any:
        body = Body(1, 1)
        body.position = place
        shape = pymunk.Circle(body, radius)
        shape.collision_type, shape.sensor = kind, kind == MISSILE
        shape.filter = ShapeFilter(categories=kind, mask=CREEP + MISSILE - kind)
        self.space.add(body, shape)
        return shape

    def send_creep(self, place: tuple[float, float], goal: int) -> None:
        creep = self.add(CREEP, place, 8)
        creep.health, creep.goal, self.creeps[creep] = HEALTH, goal, None

    def remove_creep(self, creep: Any) -> None:
        del self.creeps[creep]
        self.space.remove(creep.body, creep)

    def explode(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        missile, creep = arbiter.shapes
        if self.missiles[missile] <= 0 or creep not in self.creeps:
            return
        for found in space.point_query(missile.body.position, BLAST, CREEPS):
            each = found.shape
            each.health -= 1
            if each.health <= 0 and each in self.creeps:
                self.remove_creep(each)
                self.score += 1
        self.missiles[missile] = 0

    def update(self) -> None:
        space, creeps, missiles = self.space, self.creeps, self.missiles
        for tower in self.towers:
            tower.reload -= DT
            prey = space.point_query_nearest(tower.position, RANGE, CREEPS)
            tower.target = prey.shape if prey else None
            if prey:
                tower.angle = (prey.shape.body.position - tower.position).angle_degrees
                if tower.reload <= 0:
                    tower.reload = 0.5
                    missile = self.add(MISSILE, tower.position, 3)
                    missile.target, missiles[missile] = prey.shape, 1.0
        for creep in list(creeps):
            body = creep.body
            way = WAYPOINTS[creep.goal] - body.position
            body.velocity = way.normalized() * 50
            if way.length < 4:
                creep.goal += 1
                if creep.goal == len(WAYPOINTS):
                    self.remove_creep(creep)
        for missile in missiles:
            if missile.target in creeps:
                body = missile.body
                body.velocity = (missile.target.body.position - body.position).normalized() * 200
        space.step(DT)
        for missile in list(missiles):
            missiles[missile] -= DT
            if missiles[missile] <= 0:
                del missiles[missile]
                space.remove(missile.body, missile)
        self.next_wave -= DT
        if self.next_wave <= 1e-9:
            self.next_wave += WAVE
            self.send_creep(WAYPOINTS[0], 1)

    def draw(self) -> None:
        screen, sprites = self.screen, self.sprites
        screen.blit(self.ground)
        for tower in self.towers:
            sprite = self.turned[round(tower.angle) % 360]
            screen.blit(sprite, sprite.get_rect(center=tower.position))
        creeps = [(creep.body.position, creep) for creep in self.creeps]
        screen.fblits([(sprites["creep"], (x - 8, y - 8)) for (x, y), _ in creeps])
        places = [missile.body.position for missile in self.missiles]
        screen.fblits([(sprites["missile"], (x - 3, y - 3)) for x, y in places])
        for tower in self.towers:
            if tower.target in self.creeps:
                pygame.draw.line(screen, "orange", tower.position, tower.target.body.position)
        for (x, y), creep in creeps:
            screen.fill("black", (x - 10, y - 14, 20, 3))
            screen.fill("lime", (x - 10, y - 14, 20 * creep.health / HEALTH, 3))
        pygame.draw.circle(screen, "white", self.towers[0].position, RANGE, 2)
        screen.blit(self.font.render(f"Score {self.score}", True, "white"), (10, 10))
        pygame.display.flip()


if __name__ == "__main__":
    play(Game(Level(*map(int, sys.argv[1:3]))), *sys.argv[3:])
