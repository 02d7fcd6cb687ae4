"""The ordinary game on pygame-ce with pymunk: dungeon_pygame FOES TREES."""

import json
import math
import os
import sys
from typing import Any

import pygame
import pymunk
from pymunk import Body, ShapeFilter, Vec2d

from benchmarks.scenes.dungeon import DT, SIGHT, VIEW, Level, measure

TREE, HERO, FOE, SHOT, ALL = 1, 2, 4, 8, 15
SIZES = {TREE: (32, 48), HERO: (16, 24), FOE: (16, 24), SHOT: (6, 6)}
TREES, HEROES, EVERYTHING = (ShapeFilter(mask=kind) for kind in (TREE, HERO, ALL))


class Game:
    def __init__(self, level: Level) -> None:
        pygame.font.init()
        self.screen, self.font = pygame.display.set_mode(VIEW), pygame.font.Font(None, 26)
        self.sprites = {
            kind: pygame.Surface(size, pygame.SRCALPHA).convert_alpha()
            for kind, size in SIZES.items()
        }
        for sprite in self.sprites.values():
            sprite.fill((200, 200, 200, 200))
        self.random, self.space, self.hits = level.random, pymunk.Space(), 0
        self.shots: dict[Any, float] = {}  # the seconds that each has left
        for place in level.trees:
            self.add(TREE, place, 12, Body(body_type=Body.STATIC))
        for place in level.heroes:
            self.add(HERO, place, 8, Body(body_type=Body.KINEMATIC))
        self.foes = [self.add(FOE, place, 8, Body(1, math.inf)) for place in level.foes]
        self.space.on_collision(SHOT, TREE, begin=self.hit, data=0)
        self.space.on_collision(SHOT, HERO, begin=self.hit, data=1)
        self.left, self.top = (level.side - VIEW[0]) / 2, (level.side - VIEW[1]) / 2
        self.view = pymunk.BB(self.left, self.top, self.left + VIEW[0], self.top + VIEW[1])

    def add(self, kind: int, place: tuple[float, float], radius: float, body: Body) -> Any:
        body.position = place
        shape = pymunk.Circle(body, radius)
        shape.collision_type = shape.kind = kind
        shape.filter = ShapeFilter(categories=kind, mask=TREE | HERO if kind == SHOT else ALL)
        shape.sensor, shape.health, shape.reload = kind == SHOT, 3, 0.0
        self.space.add(body, shape)
        return shape

    def hit(self, arbiter: pymunk.Arbiter, space: pymunk.Space, damage: int) -> None:
        shot, other = arbiter.shapes
        self.shots[shot] = 0
        other.health -= damage
        self.hits += damage

    def update(self) -> None:
        space, shots = self.space, self.shots
        for foe in self.foes:
            foe.reload -= DT
            body = foe.body
            prey = space.point_query_nearest(body.position, SIGHT, HEROES)
            if prey and not space.segment_query_first(
                body.position, prey.shape.body.position, 0, TREES
            ):
                way = (prey.shape.body.position - body.position).normalized()
                body.velocity = way * 60
                if foe.reload <= 0:
                    foe.reload = 0.5
                    shot = self.add(SHOT, body.position, 3, Body(1, 1))
                    shot.body.velocity, shots[shot] = way * 300, 1.0
            elif foe.reload <= 0:
                foe.reload = 1.0
                body.velocity = Vec2d(40, 0).rotated_degrees(self.random.uniform(0, 360))
        space.step(DT)
        for shot in list(shots):
            shots[shot] -= DT
            if shots[shot] <= 0:
                del shots[shot]
                space.remove(shot.body, shot)

    def draw(self) -> None:
        screen, sprites, left, top = self.screen, self.sprites, self.left, self.top
        screen.fill("black")
        seen = [(each.body.position, each) for each in self.space.bb_query(self.view, EVERYTHING)]
        seen.sort(key=lambda pair: pair[0].y)
        screen.fblits([(sprites[each.kind], (x - left - 8, y - top - 12)) for (x, y), each in seen])
        for (x, y), each in seen:
            if each.kind == FOE:
                screen.fill("black", (x - left - 9, y - top - 18, 18, 3))
                screen.fill("red", (x - left - 9, y - top - 18, 6 * each.health, 3))
        screen.blit(self.font.render(f"Hits {self.hits}", True, "white"), (10, 10))
        pygame.display.flip()

    def frame(self) -> None:
        self.update()
        self.draw()


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    game = Game(Level(*map(int, sys.argv[1:])))
    print(json.dumps({"ms_frame": measure(game.frame), "hits": game.hits}))
