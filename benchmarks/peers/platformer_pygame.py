"""The platformer on pygame-ce with pymunk: platformer_pygame STRETCHES [SCREENSHOT]."""
# ruff: noqa: RUF005

import math
import sys
from itertools import groupby
from typing import Any

import pygame
import pymunk
from pymunk import BB, Body, ShapeFilter, Vec2d

from benchmarks.peers.playing import load, load_tiles, open_screen, play
from benchmarks.scenes.platformer import DT, GRAVITY, PICTURES, SIGHT, SKY, TILE, TILES, VIEW, Level

GROUND, COIN, CRATE, LIFT, HERO, WALKER, BAT, SHOT, ALL = 1, 2, 4, 8, 16, 32, 64, 128, 255
QUERY = 256  # a category that every shape accepts
NAMES = {COIN: "coin", CRATE: "crate", LIFT: "lift", HERO: "hero"}
NAMES |= {WALKER: "walker", BAT: "bat", SHOT: "shot"}
SENSES = {COIN: HERO, BAT: HERO, SHOT: WALKER | GROUND}
FLOORS, OBSTACLES, HEROES, SPRITES = (
    ShapeFilter(categories=QUERY, mask=mask)
    for mask in (GROUND, GROUND | CRATE, HERO, ALL - GROUND)
)


class Game:
    def __init__(self, level: Level) -> None:
        self.screen, self.font = open_screen(VIEW), pygame.font.Font(None, 26)
        self.tiles = load_tiles(TILES)
        self.sprites = {(kind, 1): load(PICTURES[name]) for kind, name in NAMES.items()}
        self.sprites[WALKER, -1] = pygame.transform.flip(self.sprites[WALKER, 1], True, False)
        self.level, self.space, self.score, self.time = level, pymunk.Space(), 0, 0.0
        self.space.gravity, self.space.sleep_time_threshold = (0, GRAVITY), 0.5
        for y, row in enumerate(level.cells):  # one box for each run of tiles
            x = 0
            for solid, run in groupby(row, bool):
                width = len(list(run))
                if solid:
                    box = BB(x * TILE, y * TILE, (x + width) * TILE, (y + 1) * TILE)
                    shape = pymunk.Poly.create_box_bb(self.space.static_body, box)
                    shape.collision_type, shape.friction = GROUND, 0.8
                    shape.filter = ShapeFilter(categories=GROUND)
                    self.space.add(shape)
                x += width
        for place in level.coins:
            self.add(COIN, place, 6, Body(body_type=Body.STATIC))
        for place in level.crates:
            self.add(CRATE, place, (24, 24), Body(1, 96)).friction = 0.8
        self.lifts = [self.add(LIFT, place, (64, 12), kinematic()) for place in level.lifts]
        self.walkers = [self.add(WALKER, place, (24, 24), upright()) for place in level.walkers]
        self.bats = [self.add(BAT, place, 8, kinematic()) for place in level.bats]
        self.hero = self.add(HERO, level.start, (20, 28), upright())
        self.hero.health, self.hero.reload = 100, 0.0
        self.shots: dict[Any, float] = {}  # the seconds that each has left
        self.space.on_collision(HERO, COIN, begin=self.collect)
        self.space.on_collision(HERO, BAT, begin=self.bite)
        self.space.on_collision(SHOT, WALKER, begin=self.hit)
        self.space.on_collision(SHOT, GROUND, begin=self.stop)

    def add(self, kind: int, place: Any, size: Any, body: Body) -> Any:
        body.position = place
        is_box = isinstance(size, tuple)
        shape = pymunk.Poly.create_box(body, size) if is_box else pymunk.Circle(body, size)
        shape.collision_type = shape.kind = kind
        shape.filter = ShapeFilter(categories=kind, mask=SENSES.get(kind, ALL) | QUERY)
        shape.sensor, shape.way = kind in SENSES, 1
        self.space.add(body, shape)
        return shape

    def collect(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        _, coin = arbiter.shapes
        space.remove(coin.body, coin)
        self.score += 1

    def bite(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        hero, bat = arbiter.shapes
        space.remove(bat.body, bat)
        self.bats.remove(bat)
        hero.health -= 5

    def hit(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        shot, walker = arbiter.shapes
        self.shots[shot] = 0
        if walker in self.walkers:
            space.remove(walker.body, walker)
            self.walkers.remove(walker)
            self.score += 10

    def stop(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        self.shots[arbiter.shapes[0]] = 0

    def update(self) -> None:
        space, shots, hero = self.space, self.shots, self.hero
        for lift in self.lifts:
            lift.body.velocity = (0, 60 * math.cos(self.time))
        for walker in self.walkers:
            body = walker.body
            ahead = body.position + (16 * walker.way, 0)
            wall = space.segment_query_first(body.position, ahead, 0, OBSTACLES)
            if wall or not space.segment_query_first(ahead, ahead + (0, 24), 0, FLOORS):
                walker.way = -walker.way
            body.velocity = (50 * walker.way, body.velocity.y)
        for bat in self.bats:
            body = bat.body
            prey = space.point_query_nearest(body.position, SIGHT, HEROES)
            if prey:
                body.velocity = (prey.shape.body.position - body.position).normalized() * 120
            else:
                body.velocity = Vec2d(40, 0).rotated_degrees(self.time * 180)
        body = hero.body
        blocked = space.segment_query_first(body.position, body.position + (40, 0), 0, OBSTACLES)
        on_floor = space.segment_query_first(body.position, body.position + (0, 16), 0, OBSTACLES)
        body.velocity = (220, -560 if on_floor and blocked else body.velocity.y)
        hero.reload -= DT
        if hero.reload <= 0:
            hero.reload = 0.4
            shot = self.add(SHOT, body.position, 4, kinematic())
            shot.body.velocity, shots[shot] = (600, 0), 1.0
        space.step(DT)
        self.time += DT
        for shot in list(shots):
            shots[shot] -= DT
            if shots[shot] <= 0:
                del shots[shot]
                space.remove(shot.body, shot)

    def draw(self) -> None:
        screen, level, tiles, (x, y) = self.screen, self.level, self.tiles, self.hero.body.position
        left = int(min(max(x - VIEW[0] / 2, 0), level.size[0] - VIEW[0]))
        top = int(min(max(y - VIEW[1] / 2, 0), level.size[1] - VIEW[1]))
        right, bottom = left + VIEW[0], top + VIEW[1]
        screen.fill(SKY)
        screen.fblits(
            (tiles[tile], (column * TILE - left, row * TILE - top))
            for row in range(top // TILE, (bottom - 1) // TILE + 1)
            for column in range(left // TILE, (right - 1) // TILE + 1)
            if (tile := level.cells[row][column])
        )
        for each in self.space.bb_query(BB(left, top, right, bottom), SPRITES):
            sprite, (x, y) = self.sprites[each.kind, each.way], each.body.position
            screen.blit(sprite, (x - left - sprite.width / 2, y - top - sprite.height / 2))
        screen.fill("black", (10, 40, 200, 12))
        screen.fill("red", (10, 40, 2 * max(self.hero.health, 0), 12))
        screen.blit(self.font.render(f"Score {self.score}", True, "white"), (10, 10))
        pygame.display.flip()


def kinematic() -> Body:
    return Body(body_type=Body.KINEMATIC)


def upright() -> Body:
    return Body(1, math.inf)


if __name__ == "__main__":
    play(Game(Level(int(sys.argv[1]))), *sys.argv[2:])
