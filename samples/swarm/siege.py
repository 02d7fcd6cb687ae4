"""The fight. No bug or bullet has an `update`: all of them are handled as arrays."""

import numpy as np

import glengine as ge

BUGS, BRUTES, SECONDS = 20_000, 24, 120
CELL, CELLS = 32, 120
SIDE = CELL * CELLS
SPEED, HEALTH = 150, 100
NOVA_RADIUS, NOVA_WAIT = 280, 9.0
NEAREST_BIRTH = 900  # which is out of sight
HUES = np.array([(255, 107, 107), (255, 143, 171), (200, 130, 255), (249, 160, 63)])


class Bug(ge.Entity):
    image = ge.SpriteSheet("art/bug.png", (16, 16)).animation(fps=8)
    shape = ge.Circle(5)
    life: float = 1


class Brute(Bug):
    """It is wider than a cell, so it has a flow field of its own, and it avoids other brutes."""

    shape = ge.Circle(20)
    layer = "over"
    scale = 3.5
    color = "#ffe08a"
    life: float = 40


class Bullet(ge.Entity):
    image = "art/spark.png"
    shape = ge.Circle(3)
    layer = "fire"
    lifetime = 1.1


class Cell(ge.Entity):
    """It mends the ship, and adds to its guns."""

    image = "art/cell.png"
    shape = ge.Circle(26)
    layer = "over"


class Ship(ge.Character):
    image = "art/ship.png"
    shape = ge.Circle(13)
    layer = "over"


class Ring(ge.Entity):
    image = "art/ring.png"
    layer = "fire"


class Siege(ge.Scene):
    background = "#0e111c"

    health: float = HEALTH
    kills: int = 0
    guns: int = 1
    nova_in: float = 0
    aim: ge.Vec2 = ge.Vec2(1, 0)
    grid: ge.ai.Grid
    field: ge.ai.FlowField
    wide_field: ge.ai.FlowField

    def start(self) -> None:
        world = self.world
        self.walls = self.build_arena()
        self.grid = ge.ai.Grid.from_layer(self.walls)
        self.clearings = (np.argwhere(self.grid.walkable)[:, ::-1] + 0.5) * CELL
        self.goo = self.add_layer(
            ge.ParticleLayer(
                "goo",
                lifetime=(0.3, 0.8),
                speed=(10, 90),
                drag=4,
                colors=["#fff3b0", "#ff6b6b", "#ff6b6b00"],
                sizes=[5, 2],
                blend="add",
                capacity=30_000,
            )
        )
        self.add_layer(ge.Layer("fire"))
        self.add_layer(ge.Layer("over"))
        self.ship = world.spawn(Ship, position=(SIDE / 2, SIDE / 2))
        self.camera.limits = (0, 0, SIDE, SIDE)
        self.camera.follow(self.ship, smoothing=0.15)
        self.field = self.grid.flow_field((CELLS // 2, CELLS // 2))
        self.wide_field = self.grid.flow_field(self.field.goal, radius=20, nearest=True)
        world.spawn_many(Brute, BRUTES, position=self.somewhere(2000, 600, 1200)[:BRUTES])
        self.hatch(BUGS - BRUTES, 420)
        self.drop_cell()
        self.hurry()
        world.every(1, self.hurry)

    def build_arena(self) -> ge.TileLayer:
        """Blocks on a loose grid, so that there is always a way round."""
        random, tiles = self.world.random, ge.Tileset("art/tiles.png", (CELL, CELL))
        self.add_layer(ge.TileLayer("floor", tiles, random.randint(1, 3, (CELLS, CELLS))))
        cells = np.full((CELLS, CELLS), 4)
        cells[1:-1, 1:-1] = 0
        for y in range(4, CELLS - 8, 9):
            for x in range(4, CELLS - 8, 9):
                width, height = random.choice([(5, 1), (1, 5), (2, 2), (3, 2), (0, 0)])
                left, top = x + random.randint(0, 2), y + random.randint(0, 2)
                cells[top : top + height, left : left + width] = 4
        cells[CELLS // 2 - 3 : CELLS // 2 + 3, CELLS // 2 - 3 : CELLS // 2 + 3] = 0
        return self.add_layer(ge.TileLayer("walls", tiles, cells, solid=True))

    def somewhere(self, count: int, nearest: float, furthest: float = SIDE) -> np.ndarray:
        """Open places at that distance from the ship. There can be fewer than `count`."""
        places = self.clearings[self.world.random.randint(0, len(self.clearings) - 1, count)]
        squares = ((places - self.ship.position) ** 2).sum(axis=1)
        found: np.ndarray = places[(nearest**2 < squares) & (squares < furthest**2)]
        return found

    def hatch(self, count: int, nearest: float) -> None:
        random, places = self.world.random, self.somewhere(2 * count, nearest)[:count]
        count = len(places)
        self.world.spawn_many(
            Bug,
            count,
            position=places + random.uniform(-15, 15, (count, 2)),
            color=HUES[random.randint(0, len(HUES) - 1, count)],
            animation_time=random.uniform(0, 1, count),
        )

    def drop_cell(self) -> None:
        self.world.spawn(Cell, position=self.somewhere(2000, 380, 560)[0])

    def hurry(self) -> None:
        speed = 44 + 60 * min(self.world.time / SECONDS, 1)
        self.world.steer(Bug, speed=speed, acceleration=420, follow=self.field, separation=13)
        self.world.steer(Brute, speed=speed, acceleration=200, follow=self.wide_field, avoid=True)

    def controls(self) -> tuple[ge.Vec2, ge.Vec2, bool]:
        """Where to go, where to aim, and whether to set off a nova. This is the autopilot."""
        ship, (cell, *_) = self.ship, self.world.all(Cell)
        here, there = self.grid.cell_at(ship.position), self.grid.cell_at(cell.position)
        path = self.grid.find_path(here, there, radius=13) if here and there else None
        corners = [] if path is None else path.smooth().points[1:-1].tolist()
        goal = ge.Vec2(*corners[0]) if corners else cell.position
        way = (goal - ship.position).normalize()
        near = self.world.nearest(ship.position, Bug)
        threat = ge.Vec2(999, 0) if near is None else near.point - ship.position
        if threat.length > 70:
            return way, way, False
        return way * (threat.dot(way) < 0), threat.normalize(), threat.length < 26

    def update(self, dt: float) -> None:
        ship, (way, aim, nova) = self.ship, self.controls()
        ship.velocity = ship.velocity.lerp(way * SPEED, 0.25)
        self.aim = aim or self.aim
        ship.angle = self.aim.angle + 90
        if self.world.tick % 6 == 0 and (cell := self.grid.cell_at(ship.position)):
            self.field.goal = self.wide_field.goal = cell
        self.nova_in -= dt
        self.fight(nova and self.nova_in <= 0)
        self.fire()
        if len(self.world.all(Brute)) < BRUTES:
            self.world.spawn(Brute, position=self.somewhere(200, NEAREST_BIRTH)[0])
        if (missing := BUGS - len(self.world.all(Bug))) > 0:
            self.hatch(missing, NEAREST_BIRTH)

    def fire(self) -> None:
        """A stream ahead, and a thinner spray all round."""
        random, ahead, around = self.world.random, 7 + 2 * self.guns, 5 + self.guns
        stream = np.array(self.aim) + random.direction(ahead) * random.uniform(0, 0.42, (ahead, 1))
        ways = np.vstack([stream, random.direction(around)])
        self.world.spawn_many(
            Bullet,
            len(ways),
            position=ways * random.uniform(12, 20, (len(ways), 1)) + self.ship.position,
            velocity=ways * 400 + self.ship.velocity,
        )

    def fight(self, nova: bool) -> None:
        world = self.world
        bugs, bullets = world.all(Bug), world.all(Bullet)
        hits, bites = world.collisions(Bullet, Bug), world.collisions(Ship, Bug)
        spent, firsts = np.unique(hits.first, return_index=True)  # a bullet stops at its first bug
        np.subtract.at(bugs.life, hits.second[firsts], 1)
        dead = bugs.life <= 0
        dead[bites.second] = True
        if nova:
            dead |= ((bugs.position - self.ship.position) ** 2).sum(axis=1) < NOVA_RADIUS**2
            self.set_off_nova()
        if bites:
            self.bitten(len(bites))
        self.kills += int(dead.sum())
        self.goo.burst(bugs.position[dead], 4)
        bullets.destroy(np.concatenate([spent, world.collisions(Bullet, ge.Tile).first]))
        bugs.destroy(dead)

    def set_off_nova(self) -> None:
        self.nova_in = NOVA_WAIT
        ring = self.world.spawn(Ring, position=self.ship.position, scale=0.2, lifetime=0.45)
        self.world.tween(ring, 0.45, scale=NOVA_RADIUS / 110, alpha=0, ease="quad_out")
        self.camera.shake(12)

    def bitten(self, bites: int) -> None:
        self.health = max(self.health - 2 * bites, 0)
        self.camera.shake(4, 0.2)

    @ge.on_collision(Ship, Cell)
    def collect(self, ship: Ship, cell: Cell, contact: ge.Contact) -> None:
        self.guns, self.health = min(self.guns + 1, 12), min(self.health + 20, HEALTH)
        cell.destroy()
        self.drop_cell()
