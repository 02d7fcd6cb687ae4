"""Draw walls, and watch three searches, a squad of two sizes and a crowd of 10,000 find a way."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import glengine as ge

CELL, COLUMNS, ROWS, PANEL = 24, 50, 27, 96
WIDTH, HEIGHT = COLUMNS * CELL, ROWS * CELL + PANEL
FLOOR, WALL = 1, 2
CROWD, SCOUTS, OGRES = 10_000, 36, 4
SIGHT = 7  # cells
PAPER, MUTED = "#f4f7ff", "#aab2c8"

Cell = tuple[int, int]


class Walker(ge.Entity):
    shape = ge.Circle(1.7)
    color = "#7f8fc4"


class Runner(ge.Entity):
    shape = ge.Circle(6)
    layer = "runners"


class Scout(ge.Entity):
    shape = ge.Circle(7)
    color = "#ffe08a"
    layer = "runners"


class Ogre(Scout):
    """It needs a gap of two cells."""

    shape = ge.Circle(17)
    color = "#ff8fab"


@dataclass
class Route:
    name: str
    color: str
    shift: float  # drawn this far aside, so that routes on the same cells all show
    path: ge.ai.Path | None = None
    stale: bool = True


def tileset() -> ge.Tileset:
    pixels = np.full((CELL, 2 * CELL, 3), (22, 26, 41), np.uint8)
    pixels[1:, 1:CELL] = (17, 20, 32)
    pixels[:, CELL:] = (52, 62, 98)
    pixels[1:-1, CELL + 1 : -1] = (66, 79, 122)
    return ge.Tileset(ge.Image(pixels), (CELL, CELL))


class Maze(ge.Scene):
    background = "#0e111c"
    goal: Cell
    grid: ge.ai.Grid
    field: ge.ai.FlowField
    routes: list[Route]
    explored: np.ndarray
    plain: bool = False
    foggy: bool = False
    homeward: bool = False  # the squad is on its way back to A
    arrived: int = 0
    brush: tuple[int, ge.Vec2] | None = None  # the tile being painted, and where

    def start(self) -> None:
        self.source, self.goal = (2, ROWS // 2), (COLUMNS - 3, ROWS // 2)
        cells = self.random_walls()
        self.tiles = self.add_layer(ge.TileLayer("maze", tileset(), cells, solid=[WALL]))
        self.add_layer(ge.Layer("runners"))
        self.grid = ge.ai.Grid.from_layer(self.tiles)
        self.field = self.grid.flow_field(self.goal, nearest=True)
        self.fog = self.add_layer(ge.FogLayer(self.grid, color=self.background, dim=0.7))
        self.explored = np.zeros((ROWS, COLUMNS), bool)
        self.routes = [
            Route("A*, with jump points", "#80ed99", 0),
            Route("Roulette GA", "#f9a03f", -5),
            Route("Boltzmann GA", "#4cc9f0", 5),
        ]
        self.runners = [self.world.spawn(Runner, color=route.color) for route in self.routes]
        self._ms: dict[str, float] = {}  # by the wall clock, and so only for show
        self.world.spawn_many(Walker, CROWD, position=self.free_points(CROWD, COLUMNS))
        self.world.steer(Walker, speed=70, acceleration=700, follow=self.field, separation=6)
        self.world.spawn_many(Scout, SCOUTS, position=self.free_points(SCOUTS, 5))
        self.world.spawn_many(Ogre, OGRES, position=self.free_points(OGRES, 5))
        self.march()
        self.look()

    def march(self, *, homeward: bool = False) -> None:
        """Send the squad to B, or to A. Each size has a flow field that leaves room for it."""
        self.homeward, self.arrived = homeward, 0
        for kind, radius in ((Scout, 7), (Ogre, 17)):
            goal = self.source if homeward else self.goal
            field = self.grid.flow_field(goal, radius=radius, nearest=True)
            self.world.steer(kind, speed=110, acceleration=600, follow=field, avoid=True)

    @ge.on(ge.events.Arrived)
    def on_arrival(self, event: ge.events.Arrived) -> None:
        if isinstance(event.sender, Runner):
            event.sender.teleport(self.grid.center_of(self.source))
        elif isinstance(event.sender, Scout):
            self.arrived += 1
            if self.arrived == SCOUTS + OGRES:
                self.world.after(2, self.turn_back)

    def turn_back(self) -> None:
        if self.arrived >= SCOUTS + OGRES:
            self.march(homeward=not self.homeward)

    def random_walls(self) -> np.ndarray:
        random = self.world.random
        cells = np.full((ROWS, COLUMNS), FLOOR)
        for _ in range(46):
            x, y = random.randint(2, COLUMNS // 2 - 3) * 2 + 1, random.randint(0, ROWS // 2) * 2
            across, down = random.choice([(1, 5), (1, 7), (1, 5), (5, 1)])
            cells[y : y + down, x : min(x + across, COLUMNS - 5)] = WALL
        joined = ge.ai.Grid(cells == FLOOR).find_path(self.source, self.goal)
        return cells if joined else self.random_walls()

    def free_points(self, count: int, columns: int) -> np.ndarray:
        """Random places on the floor of the first few columns, or of all if those are walled."""
        floor = self.grid.walkable.T
        free = np.argwhere(floor[:columns] if floor[:columns].any() else floor)
        random = self.world.random
        cells = free[random.randint(0, len(free) - 1, count)]
        return (cells + random.uniform(0.1, 0.9, (count, 2))) * CELL

    def update(self, dt: float) -> None:
        self.paint()
        cell = self.grid.cell_at(self.input.pointer)
        if self.input.held("mouse_right") and cell and cell != self.goal:
            self.field.goal = self.goal = cell
            self.march()
            self.rethink()
        if self.input.pressed("p"):
            self.plain = not self.plain
            self.rethink()
        if self.input.pressed("f"):
            self.foggy = not self.foggy
        if self.input.pressed("space"):
            self.rethink()
        if self.input.pressed("n"):
            self.app.switch(Maze)
        if self.input.pressed("escape"):
            self.app.quit()
        self.search()
        self.recycle()
        self.look()

    def look(self) -> None:
        """In fog, you see what the squad sees."""
        seen = self.grid.field_of_view(self.world.all(Scout), SIGHT)
        self.explored |= seen
        self.fog.show(seen, self.explored)
        self.fog.visible = self.foggy

    def paint(self) -> None:
        """A stroke that starts on a wall rubs walls out."""
        pointer = self.input.pointer
        cell = self.grid.cell_at(pointer)
        if cell is None or not self.input.held("mouse_left"):
            self.brush = None
            return
        tile, last = self.brush or (WALL if self.grid[cell] else FLOOR, pointer)
        self.brush = (tile, pointer)
        steps = int((pointer - last).length / 4) + 1
        for step in range(steps + 1):
            cell = self.grid.cell_at(last.lerp(pointer, step / steps))
            if cell and cell not in (self.source, self.goal) and self.tiles[cell] != tile:
                self.tiles[cell] = tile  # the grid and its flow fields follow
                self.rethink()

    def rethink(self) -> None:
        for route in self.routes:
            route.stale = True

    def search(self) -> None:
        """One search a tick. The slow genetic ones wait until the mouse is let go."""
        evolve = partial(self.grid.evolve_path, plain=self.plain, seed=self.world.tick)
        searches: list[Callable[[Cell, Cell], ge.ai.Path | None]] = [
            partial(self.grid.find_path, diagonal=False),
            partial(evolve, selection="roulette"),
            partial(evolve, selection="boltzmann"),
        ]
        if self.input.held("mouse_left") or self.input.held("mouse_right"):
            del searches[1:]
        for route, runner, search in zip(self.routes, self.runners, searches, strict=False):
            if route.stale:
                started = time.perf_counter()
                route.path, route.stale = search(self.source, self.goal), False
                self._ms[route.name] = (time.perf_counter() - started) * 1e3
                runner.teleport(self.grid.center_of(self.source))
                self.world.steer(runner, speed=240 + 4 * route.shift, follow=route.path)
                return

    def recycle(self) -> None:
        """A walker that gets to B starts again from the left."""
        goal = self.grid.center_of(self.goal)
        walkers = self.world.all(Walker)
        x, y = (walkers.position * (1 / CELL)).T  # numpy's // is far slower
        done = np.maximum(abs(x - goal.x / CELL), abs(y - goal.y / CELL)) < 1.2
        if count := int(done.sum()):
            walkers.destroy(done)
            self.world.spawn_many(Walker, count, position=self.free_points(count, 2))

    def draw(self, canvas: ge.Canvas) -> None:
        top = ROWS * CELL
        for route in self.routes:
            if route.path and not route.stale:
                points = route.path.points + route.shift
                canvas.line(points[:-1], points[1:], color=route.color, width=3)
        for cell, label in ((self.source, "A"), (self.goal, "B")):
            canvas.circle(self.grid.center_of(cell), 14, color=PAPER)
            canvas.text(label, self.grid.center_of(cell), color="#0e111c", anchor="center")
        for column, route in enumerate(self.routes):
            outcome = f"{route.path.length:.0f} steps" if route.path else "did not get there"
            form = " (plain)" if column and self.plain else ""
            x = 20 + 270 * column
            canvas.rect((x, top + 27, 26, 5), color=route.color, radius=2)
            text = f"{route.name}{form}\n{outcome}, {self._ms.get(route.name, 0):.2f} ms"
            canvas.text(text, (x + 38, top + 8), size=18, color=PAPER)
        squad = f"Squad, avoiding\n{self.arrived} of {SCOUTS + OGRES} at {'BA'[self.homeward]}"
        crowd = f"Flow field\n{CROWD:,} walkers"
        for x, color, text in ((842, Scout.color, squad), (1032, Walker.color, crowd)):
            canvas.circle((x, top + 30), 5, color=color)
            canvas.text(text, (x + 18, top + 8), size=18, color=PAPER)
        keys = (
            "Left mouse: draw or rub out walls    Right mouse: move B    "
            "Space: evolve again    P: plain GA    F: fog    N: new maze    Esc: quit"
        )
        canvas.text(keys, (20, top + 66), size=17, color=MUTED)


if __name__ == "__main__":
    ge.run(Maze, size=(WIDTH, HEIGHT), title="Maze")
