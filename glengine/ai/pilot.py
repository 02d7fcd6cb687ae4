"""A pilot that dodges bullets by genetic algorithm."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.kinds import (
    Kind,
    Source,
    expect_number,
    kind_for,
)
from glengine._core.profiling import phase
from glengine._core.validation import Checked, whole_number
from glengine._ext.ai.pilot import MAX_GENES, Planner
from glengine._ext.rect import Rect, as_rect
from glengine._ext.vec2 import LIMIT, Vec2, finite_vector, positive_number
from glengine.geometry.types import RectLike, VecLike

MAX_BUDGET = 1_000_000


class Pilot:
    """Plans a way through bullets for a circle of `radius` that flies at `speed` or stands still.

    A plan is `genes` frames long, each `frame` seconds in one of eight directions, and keeps the
    circle's centre in `bounds`. `budget` is how many plans one call of `plan` tries: a count, so
    that a slow machine flies the same. `budget` and `bounds` can be assigned.
    """

    bounds: Checked[RectLike, Rect] = Checked(as_rect)
    budget: Checked[int, int] = Checked(
        lambda value, name: whole_number(value, name, 1, MAX_BUDGET)
    )

    def __init__(
        self,
        *,
        speed: float,
        radius: float,
        bounds: RectLike,
        budget: int = 40,
        genes: int = MAX_GENES,
        frame: float = 1 / 30,
        seed: int = 0,
    ) -> None:
        self.bounds = bounds
        self.budget = budget
        self._frame = positive_number(frame, "frame")
        if not 1e-3 <= positive_number(speed, "speed") * self._frame <= 1e6:
            raise ValueError(f"speed x frame must be from 0.001 to 1e6 px, not {speed * frame:g}")
        genes = whole_number(genes, "genes", 1, MAX_GENES)
        radius = max(positive_number(radius, "radius"), 1e-3)
        self._settings = (float(speed), radius, genes)
        self._planner = Planner(speed, radius, self._frame, genes, seed)

    @phase("AI")
    def plan(
        self,
        position: VecLike,
        bullets: ArrayLike,
        velocities: ArrayLike,
        radius: ArrayLike,
        *,
        goal: VecLike | None = None,
    ) -> Vec2:
        """Call once a frame. Returns the velocity to fly until the next call.

        `bullets` and `velocities` are (n, 2) arrays, and `radius` is one for all bullets or one
        for each. When it is safe to, the pilot makes for `goal`, or the middle of its bounds.
        """
        return self._planner.search(
            finite_vector(position, "position"),
            self.bounds.center if goal is None else finite_vector(goal, "goal"),
            self.bounds,
            _pairs(bullets, "bullets"),
            _pairs(velocities, "velocities"),
            np.ascontiguousarray(radius, np.float64),
            self.budget,
        )

    @property
    def route(self) -> NDArray[np.float64]:
        """Where the last plan goes: a (genes + 1, 2) array, from the position that it was given."""
        return np.frombuffer(self._planner.route(), np.float64).reshape(-1, 2)

    @property
    def safe_for(self) -> float:
        """Seconds for which the last plan is not hit. At most its whole length."""
        return self._planner.safe_frames * self._frame


def _pairs(value: ArrayLike, name: str) -> NDArray[np.float64]:
    array = np.ascontiguousarray(value, np.float64)
    if array.size and array.shape[1:] != (2,):
        raise ValueError(f"{name} must be an (n, 2) array, not of shape {array.shape}")
    return array


@kind_for(Pilot)
class PilotKind(Kind):
    name = "pilot"

    def read(self, thing: Pilot) -> Any:
        return thing._settings, thing._frame, thing.bounds, thing.budget, thing._planner.dump()

    def write(self, thing: Pilot, state: Any) -> None:
        thing.bounds, thing.budget = state[2:4]
        thing._planner.resume(*state[4])

    def build(self, values: list[Any], source: Source) -> Any:
        state = (speed, radius, genes), frame, bounds, _, dump = [*map(source.value, values)]
        for place in dump[2]:
            expect_number(place, -4 * LIMIT, 4 * LIMIT)
        pilot = Pilot(speed=speed, radius=radius, bounds=bounds, genes=genes, frame=frame)
        self.write(pilot, state)
        return pilot
