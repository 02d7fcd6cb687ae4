"""Watching the training, and racing its champion.

Each task has a world of its own, so that it can run many ticks in one of the scene's.
"""

import numpy as np

import glengine as ge

from . import drawing
from .cars import CENTRE, HEADINGS, SLOWEST, Array, Cars
from .drawing import BLUE, GOLD, MUTED, PANEL, PAPER, SIZE, VIEW_WIDTH
from .training import Training
from .walkers import Walkers

PACES = {"Real time": 1, "Four times as fast": 4, "Full speed": 24}
LAPS, COUNTDOWN = 3, 3


class School(ge.Scene):
    selection: str = "boltzmann"
    shows_walkers: bool = False
    pace: int = 1

    def start(self) -> None:
        self._look_at = 0.0
        self._restart()

    @property
    def training(self) -> Training:
        return self._trainings[self.shows_walkers]

    def update(self, dt: float) -> None:
        pressed = self.input.pressed
        self.shows_walkers ^= pressed("tab")
        self.pace = (self.pace + pressed("space")) % len(PACES)
        if pressed("s"):
            self.selection = "roulette" if self.selection == "boltzmann" else "boltzmann"
            self._restart()
        if pressed("r") and self._trainings[0].best:
            self.app.push(Race(self._trainings[0].run.result.x), transition="fade", seconds=0.3)
        if pressed("escape"):
            self.app.quit()
        for _ in range(list(PACES.values())[self.pace]):
            self.training.tick()
        if isinstance(task := self.training.task, Walkers):
            leader = task.hulls.position[(task.scores + 1000 * task.standing).argmax(), 0]
            self._look_at += (leader - self._look_at) * (0.12, 0.25, 1)[self.pace]

    def draw(self, canvas: ge.Canvas) -> None:
        training, task, left = self.training, self.training.task, VIEW_WIDTH + 24
        record = max(training.best, default=0)
        if isinstance(task, Cars):
            drawing.draw_cars(canvas, task)
        else:
            drawing.draw_walkers(canvas, task, self._look_at, record)
        canvas.rect((VIEW_WIDTH, 0, SIZE[0] - VIEW_WIDTH, SIZE[1]), color=PANEL)
        generation = min(len(training.best) + 1, task.generations)
        canvas.text(task.name, (left, 22), size=38, color=PAPER)
        canvas.text(f"Generation {generation} of {task.generations}", (left, 76), size=20)
        best = max(record, task.scores.max())
        canvas.text(f"{best:.2f} {task.unit}", (left, 116), size=34, color=GOLD)
        canvas.text(f"is the best in {task.ticks // 60} seconds", (left, 160), size=17, color=MUTED)
        drawing.draw_plot(canvas, training)
        keys = {
            "Space": list(PACES)[self.pace],
            "S": f"{self.selection.title()} selection",
            "Tab": "Watch the cars" if self.shows_walkers else "Watch the walkers",
            "R": "Race the best car",
        }
        for row, (key, label) in enumerate(keys.items()):
            canvas.text(key, (left, 530 + 40 * row), size=20, color=BLUE)
            canvas.text(label, (left + 76, 530 + 40 * row), size=20, color=PAPER)

    def _restart(self) -> None:
        seed = self.world.random.randint(0, 1 << 30)
        self._trainings = [Training(kind, self.selection, seed) for kind in (Cars, Walkers)]


class Race(ge.Scene):
    """The champion is copy 0 and the player is copy 1, so they drive through each other."""

    def __init__(self, champion: Array) -> None:
        self._champion, self._track, self._verdict = champion, Cars(2), ""

    def update(self, dt: float) -> None:
        if self.input.pressed("escape"):
            self.app.pop(transition="fade", seconds=0.3)
        if self.input.pressed("r"):
            self.app.switch(Race(self._champion))
        if self.world.time < COUNTDOWN or self._verdict:
            return
        track, held = self._track, self.input.held
        controls = track.decide(self._champion).copy()
        controls[1] = held("up") - 0.25 - held("down"), 0.8 * (held("right") - held("left"))
        for row in set(track.drive(controls).tolist()):
            car = track.cars[row]
            nearest = int(((CENTRE - car.position) ** 2).sum(1).argmin())
            car.position = car.position.lerp(CENTRE[nearest], 0.6)
            car.angle, car.speed = float(HEADINGS[nearest]), SLOWEST
        if track.cars.laps.max() >= LAPS:
            winner = ("The champion wins", "You win")[int(track.cars.laps.argmax())]
            self._verdict = f"{winner} in {self.world.time - COUNTDOWN:.1f} s"

    def draw(self, canvas: ge.Canvas) -> None:
        middle = np.array(SIZE) / 2
        drawing.draw_track(canvas, middle)
        rivals = zip(self._track.cars, ("Champion", "You"), (GOLD, BLUE), strict=True)
        for row, (car, name, color) in enumerate(rivals):
            drawing.draw_car(canvas, car.position + ge.Vec2(*middle), car.angle, color)
            lap = min(max(int(car.laps), 0) + 1, LAPS)
            canvas.text(f"{name}: lap {lap} of {LAPS}", (24, 20 + 34 * row), size=24, color=color)
        left = COUNTDOWN - self.world.time
        banner = self._verdict or (str(int(left) + 1) if left > 0 else "")
        canvas.text(banner, middle, size=44, color=PAPER, anchor="center", outline=3)
        hint = "Arrows drive. A wall slows you down.\nR races again. Escape goes back."
        canvas.text(hint, (24, SIZE[1] - 20), size=18, color=PAPER, anchor="bottom_left")
