"""Roulette against Boltzmann selection on three test functions, plotted as the runs finish."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import glengine as ge

RUNS = 100
WIDTH, HEIGHT = 1200, 640
COLORS = {"roulette": "#f9a03f", "boltzmann": "#4cc9f0"}
PAPER, MUTED, LINES = "#f4f7ff", "#9aa6c4", "#2a3148"


@dataclass(frozen=True)
class Problem:
    title: str
    function: str
    bounds: tuple[tuple[float, float], ...]
    minimum: float
    near: float  # a run has converged once it is this close


PROBLEMS = (
    Problem("Rosenbrock", "rosenbrock", ((-2.048, 2.048),) * 2, 0, 1e-3),
    Problem("Six-hump camel", "six_hump_camel", ((-3, 3), (-2, 2)), -1.031628, 1e-3),
    Problem("Shubert", "shubert", ((-10, 10),) * 2, -186.7309, 0.1),
)

# The textbook algorithm: 20 bits a number, and selection on the values themselves.
CLASSIC = {
    "population": 60, "generations": 100, "bits": 20, "gray": False, "ranked": False, "elite": 0,
    "crossover": 0.8, "mutation": 0.05, "temperature": (0.1, 0.0001),
}  # fmt: skip
SETTINGS: dict[str, dict[str, Any]] = {
    "Mutation 0.05 per bit": CLASSIC,
    "Mutation 0.05 per genome": CLASSIC | {"mutation": 0.05 / 40},
    "Per bit, best one kept": CLASSIC | {"elite": 1},
    "Per bit, best one kept, Gray code": CLASSIC | {"elite": 1, "gray": True},
    "The defaults of minimize": {},
}


@dataclass
class Trial:
    """Runs of one selection on one problem. Run i has the seed i."""

    problem: Problem
    selection: str
    options: dict[str, Any]
    histories: list[np.ndarray] = field(default_factory=list)

    def run_once(self) -> float:
        """Returns the milliseconds that it took."""
        start = time.perf_counter()
        result = ge.ai.minimize(
            self.problem.function,
            self.problem.bounds,
            selection=self.selection,
            seed=len(self.histories),
            **self.options,
        )
        self.histories.append(result.history)
        return (time.perf_counter() - start) * 1e3

    def arrived(self) -> np.ndarray:
        """[run, generation]: whether that run had converged by then."""
        return np.array(self.histories) < self.problem.minimum + self.problem.near

    def summary(self) -> tuple[int, float, float]:
        """Runs converged, the mean value, and those runs' mean generations."""
        arrived = self.arrived()
        generations = arrived[arrived[:, -1]].argmax(axis=1) + 1
        return (
            len(generations),
            float(np.array(self.histories)[:, -1].mean()),
            float(generations.mean()) if len(generations) else float("nan"),
        )


class Experiment(ge.Scene):
    trials: list[list[Trial]]

    def __init__(self, setting: int = 0) -> None:
        self.setting = setting % len(SETTINGS)
        self.name, options = list(SETTINGS.items())[self.setting]
        self.trials = [[Trial(problem, each, options) for each in COLORS] for problem in PROBLEMS]
        self._ms: dict[tuple[Problem, str], list[float]] = {}  # by the wall clock, only for show

    def start(self) -> None:
        self.update(0)

    def update(self, dt: float) -> None:
        for trials in self.trials:
            for trial in trials:
                if len(trial.histories) < RUNS:
                    self._ms.setdefault((trial.problem, trial.selection), []).append(
                        trial.run_once()
                    )
        if turn := self.input.pressed("right") - self.input.pressed("left"):
            self.app.switch(Experiment(self.setting + turn))
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.text(self.name, (40, 22), size=30, color=PAPER)
        runs = len(self.trials[0][0].histories)
        canvas.text(f"Runs converged by each generation, of {runs}", (40, 62), size=18, color=MUTED)
        keys = "Left, Right: another setting    Esc: quit"
        canvas.text(keys, (WIDTH - 40, 32), size=18, color=MUTED, anchor="top_right")
        for column, trials in enumerate(self.trials):
            area = ge.Rect(76 + 385 * column, 156, 314, 270)
            self.plot(canvas, area, trials)
            self.tabulate(canvas, area, trials)

    def plot(self, canvas: ge.Canvas, area: ge.Rect, trials: list[Trial]) -> None:
        canvas.text(trials[0].problem.title, (area.x, area.y - 42), size=22, color=PAPER)
        for mark in range(0, 101, 25):
            x, y = area.x + area.width * mark / 100, area.bottom - area.height * mark / 100
            canvas.rect((area.x, round(y), area.width, 1), color=LINES)
            canvas.text(mark, (area.x - 8, y), size=15, color=MUTED, anchor="right")
            canvas.text(mark, (x, area.bottom + 6), size=15, color=MUTED, anchor="top")
        for trial in trials:
            counts = trial.arrived().sum(axis=0)
            across = np.linspace(area.x, area.right, len(counts))
            points = np.column_stack([across, area.bottom - area.height * counts / RUNS])
            canvas.line(points[:-1], points[1:], color=COLORS[trial.selection], width=3)

    def tabulate(self, canvas: ge.Canvas, area: ge.Rect, trials: list[Trial]) -> None:
        top = area.bottom + 50
        labels = "\nConverged\nMean value\nGenerations\nms a run"
        canvas.text(labels, (area.x - 30, top), size=19, color=MUTED)
        for column, trial in enumerate(trials):
            count, value, generations = trial.summary()
            ms = np.mean(self._ms[trial.problem, trial.selection])
            text = f"{trial.selection.title()}\n{count}\n{value:.5g}\n{generations:.0f}\n{ms:.2f}"
            corner = (area.right - 116 * (1 - column), top)
            canvas.text(text, corner, size=19, color=COLORS[trial.selection], anchor="top_right")


if __name__ == "__main__":
    ge.run(Experiment, size=(WIDTH, HEIGHT), title="Roulette against Boltzmann")
