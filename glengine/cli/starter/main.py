"""A small game to start from: collect the coins.

glengine play --watch main.py    plays it, and takes up each change as it is saved
python -m pytest                 tests it, with no window
glengine pack main.py            makes a folder for players who have no Python
"""

import glengine as ge

SIZE = (960, 544)
CAST = ge.SpriteSheet.load("art/cast.json")
IDLE, RUN, JUMP = (CAST.animation(tag) for tag in ("idle", "run", "jump"))


class Hero(ge.Character):
    image = IDLE
    shape = ge.Capsule(10, 18)


class Coin(ge.Entity):
    image = CAST.animation("coin")
    shape = ge.Circle(6)


class Play(ge.Scene):
    score: int = 0

    def start(self) -> None:
        # Open the map in Tiled. Each of its objects of the class Coin becomes one.
        level = self.load_map("art/level.tmx", Coin)
        self.world.gravity, self.world.bounds = (0, 900), level.bounds
        self.hero = self.world.spawn(Hero, position=(40, 200))
        self.camera.zoom, self.camera.limits = 2, level.bounds
        self.camera.follow(self.hero)
        self.input.bind("jump", "space", "up", "pad_a")

    def update(self, dt: float) -> None:
        hero, way = self.hero, self.input.direction().x
        jumps = hero.on_floor and self.input.pressed("jump")
        hero.velocity = (130 * way, -330 if jumps else hero.velocity.y)
        hero.image = JUMP if not hero.on_floor else RUN if way else IDLE
        hero.flip_x = way < 0 if way else hero.flip_x
        if self.input.pressed("escape"):
            self.app.quit()

    @ge.on_collision(Hero, Coin)
    def collect(self, hero: Hero, coin: Coin, contact: ge.Contact) -> None:
        coin.destroy()
        self.score += 1

    def draw(self, canvas: ge.Canvas) -> None:
        status = f"Coins: {self.score}" if self.world.all(Coin) else "You have them all!"
        canvas.text(status, (16, 12), size=26, color="#ffd166", outline=2)
        canvas.text("Arrows: run    Space: jump    Esc: quit", (16, SIZE[1] - 34), outline=2)


if __name__ == "__main__":
    ge.run(Play, size=SIZE, title="My game", pixel_art=True)
