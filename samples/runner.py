"""A character on slopes, steps, moving platforms and a belt, with crates and a press."""

import math

import numpy as np

import glengine as ge

TILE = 32
LEVEL = r"""
#                          #
#                          #
#                       o  #
#   o                 ######
# ####   ---               #
#               o          #
#                          #
#                          #
#         ---           o  #
#                    ####  #
#    ---             ####  #
#             o      ####--#
#            /##\    ####  #
#       ._. /####\   #### o#
############################
"""
IDS = {"#": 1, "-": 2, "/": 3, "\\": 3 | ge.TileLayer.FLIP_X, ".": 4, "_": 5}
ROWS = LEVEL.strip().splitlines()
START = (64, 400)
SIZE = (len(ROWS[0]) * TILE, len(ROWS) * TILE)


def make_tileset() -> ge.Tileset:
    """A block, a platform, a slope and two steps, each drawn just where its shape is."""
    y, x = np.mgrid[:TILE, :TILE]
    masks = np.hstack([y >= 0, y < 8, x + y >= TILE - 1, y >= TILE - 6, y >= TILE - 12])
    colors = np.repeat([(57, 68, 95), (201, 154, 107), *[(57, 68, 95)] * 3], TILE, axis=0)
    pixels = np.dstack([np.broadcast_to(colors, (*masks.shape, 3)), masks * 255])
    shapes = {
        2: ge.Box(TILE, 8).at((0, -12)),
        3: ge.Polygon([(-16, 16), (16, -16), (16, 16)]),
        4: ge.Box(TILE, 6).at((0, 13)),
        5: ge.Box(TILE, 12).at((0, 10)),
    }
    return ge.Tileset(ge.Image(pixels.astype(np.uint8)), (TILE, TILE), shapes=shapes)


class Hero(ge.Character, pushed_by_bodies=True):
    shape = ge.Capsule(20, 30)
    color = "#80ed99"
    step_height = 7.0

    @ge.on(ge.events.Crushed)
    def start_again(self, event: ge.events.Crushed) -> None:
        self.teleport(START)


class Coin(ge.Entity):
    shape = ge.Circle(7)
    color = "#ffd166"


class Crate(ge.Entity):
    shape = ge.Box(30, 30)
    body = "dynamic"
    color = "#f08a5d"


class Boulder(ge.Entity, rolling_resistance=0.02):
    shape = ge.Circle(15)
    body = "dynamic"
    density = 6.0
    color = "#9aa5c4"


class Lift(ge.Entity):
    shape = ge.Capsule(64, 10)
    body = "kinematic"
    one_way = True
    color = "#4cc9f0"


class Belt(ge.Entity, surface_velocity=(-110, 0)):
    shape = ge.Box(4 * TILE, 6)
    body = "static"
    color = "#5c688a"


class Press(ge.Entity):
    shape = ge.Box(44, 20)
    body = "kinematic"
    color = "#ef5d6f"


class Runner(ge.Scene):
    background = "#171c2e"

    def start(self) -> None:
        world, tileset = self.world, make_tileset()
        world.gravity = (0, 1400)
        cells = [[IDS.get(mark, 0) for mark in row] for row in ROWS]
        level = ge.TileLayer("level", tileset, cells, solid=True, one_way=[2])
        raft = ge.TileLayer("raft", tileset, [[2, 2, 2]], one_way=True, position=(400, 192))
        self.add_layer(level)
        self.add_layer(raft)
        for y, x in np.argwhere(np.array([list(row) for row in ROWS]) == "o").tolist():
            world.spawn(Coin, position=level.center_of((x, y)))
        lift = world.spawn(Lift, position=(19.5 * TILE, 5 * TILE))
        self.belt = world.spawn(Belt, position=(23 * TILE, 9 * TILE - 3))
        self.press = world.spawn(Press, position=(23 * TILE, 170))
        world.tween(lift, 3, y=400, ease="sine_in_out", times=math.inf, yoyo=True)
        world.tween(raft, 2, position=(490, 192), ease="sine_in_out", times=math.inf, yoyo=True)
        world.tween(self.press, 1.1, y=272, ease="cubic_in", times=math.inf, yoyo=True)
        world.spawn_many(Crate, 3, position=[(130, 433), (630, 140), (630, 110)])
        world.spawn(Boulder, position=(176, 113))
        self.hero = world.spawn(Hero, position=START)

    def update(self, dt: float) -> None:
        hero, keys = self.hero, self.input
        rise = -610 if hero.on_floor and keys.pressed("space") else hero.velocity.y
        if keys.released("space") and rise < 0:
            rise /= 2
        hero.velocity = (220 * np.sign(keys.direction().x), rise)
        hero.drop_through = keys.direction().y > 0
        if keys.pressed("tab"):
            self.show_physics = not self.show_physics
        if keys.pressed("escape"):
            self.app.quit()

    @ge.on_collision(Hero, Coin)
    def collect(self, hero: Hero, coin: Coin, contact: ge.Contact) -> None:
        coin.destroy()

    def draw(self, canvas: ge.Canvas) -> None:
        press, belt = self.press, self.belt
        canvas.line((press.x, 4 * TILE), (press.x, press.y - 10), color="#5c688a", width=8)
        for i in range(8):
            along = (15 * i + belt.surface_velocity.x * self.world.time) % 120 - 60
            canvas.circle((belt.x + along, belt.y), 2, color="#ffd166")
        left = len(self.world.all(Coin))
        canvas.text(f"Coins left: {left}" if left else "You have them all!", (44, 12), size=16)
        keys = "Arrows: run    Space: jump    Down: drop    Tab: show physics    Esc: quit"
        canvas.text(keys, (SIZE[0] - 44, 12), size=16, anchor="top_right", color="#aab2c8")


if __name__ == "__main__":
    ge.run(Runner, size=SIZE, title="Runner", pixel_art=True)
