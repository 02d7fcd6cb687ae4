"""A character on slopes, steps, one-way platforms and a lift, with crates to push."""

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
#              ---         #
#                          #
#         ---          o   #
#                    ####  #
#    ---             ####  #
#             o      ####--#
#            /##\    ####  #
#       ._. /####\   #### o#
############################
"""
IDS = {"#": 1, "-": 2, "/": 3, "\\": 3 | ge.TileLayer.FLIP_X, ".": 4, "_": 5}
ROWS = LEVEL.strip().splitlines()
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


class Hero(ge.Character):
    shape = ge.Capsule(20, 30)
    color = "#80ed99"
    step_height = 7.0


class Coin(ge.Entity):
    shape = ge.Circle(7)
    color = "#ffd166"


class Crate(ge.Entity):
    shape = ge.Box(30, 30)
    body = "dynamic"
    color = "#f08a5d"


class Lift(ge.Entity):
    shape = ge.Capsule(64, 10)
    body = "kinematic"
    one_way = True
    color = "#4cc9f0"

    def update(self, dt: float) -> None:
        self.velocity = (0, 130 * ge.Vec2.from_angle(self.world.time * 60).y)


class Runner(ge.Scene):
    background = "#171c2e"

    def start(self) -> None:
        self.world.gravity = (0, 1400)
        cells = [[IDS.get(mark, 0) for mark in row] for row in ROWS]
        level = ge.TileLayer("level", make_tileset(), cells, solid=True, one_way=[2])
        self.add_layer(level)
        for y, x in np.argwhere(np.array([list(row) for row in ROWS]) == "o").tolist():
            self.world.spawn(Coin, position=level.center_of((x, y)))
        self.world.spawn(Lift, position=(19.5 * TILE, 5 * TILE))
        self.world.spawn_many(Crate, 2, position=[(130, 433), (700, 273)])
        self.hero = self.world.spawn(Hero, position=(64, 400))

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
        left = len(self.world.all(Coin))
        canvas.text(f"Coins left: {left}" if left else "You have them all!", (44, 12), size=16)
        keys = "Arrows: run    Space: jump    Down: drop    Tab: show physics    Esc: quit"
        canvas.text(keys, (SIZE[0] - 44, 12), size=16, anchor="top_right", color="#aab2c8")


if __name__ == "__main__":
    ge.run(Runner, size=SIZE, title="Runner", pixel_art=True)
