"""What an environment needs of a game, and the two kinds of game that can give it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from glengine.world.copies import Copies, chosen_of
from glengine.world.world import simulation_of

if TYPE_CHECKING:
    from glengine.app import Scene
    from glengine.app.painter import Painter

Numbers = NDArray[np.int64]


class Game(Protocol):
    """Its arrays have a row for each copy."""

    count: int
    tick_rate: float

    def ticks(self) -> Numbers: ...

    def reset(self, which: Numbers, seeds: list[int] | None) -> None: ...

    def observe(self, which: Numbers) -> Any: ...

    def step(self, actions: NDArray[Any]) -> tuple[Any, Any, Any]:
        """The observations, the rewards, and which have ended."""

    def draw(self, which: Numbers) -> NDArray[np.uint8]: ...

    def close(self) -> None: ...


class CopiesGame:
    """An object of the user's, with `copies` and methods on arrays."""

    def __init__(self, game: Any, painter: "Painter | None", *, needs_state: bool) -> None:
        if isinstance(game, type):
            raise TypeError(f"pass a game that you have made, {game.__name__}(...), not its class")
        if not isinstance(getattr(game, "copies", None), Copies):
            raise TypeError(
                f"a game is an object whose `copies` came from world.replicate, not {game!r:.60}"
            )
        _check_methods(type(game), "reset", "step", *("observe",) * needs_state)
        self._game, self._painter, self.count = game, painter, len(game.copies)
        self.tick_rate = simulation_of(chosen_of(game.copies, ())[0]).clock.tick_rate

    def ticks(self) -> Numbers:
        ticks: Numbers = self._game.copies.tick
        return ticks

    def reset(self, which: Numbers, seeds: list[int] | None) -> None:
        self._game.reset(which, seeds)

    def observe(self, which: Numbers) -> Any:
        rows = self._game.observe(which)
        if (
            isinstance(rows, np.ndarray)
            and len(which) < self.count
            and rows.shape[:1] == (self.count,)
        ):
            raise ValueError(
                f"a game's `observe(which)` returns a row for each copy in `which`: {len(which):,} "
                f"here, not all {self.count:,}. Index its result with `which`"
            )
        return rows

    def step(self, actions: NDArray[Any]) -> tuple[Any, Any, Any]:
        result = self._game.step(actions)
        if not isinstance(result, tuple) or len(result) != 3:
            raise TypeError("a game's `step` returns (observations, rewards, which have ended)")
        return result

    def draw(self, which: Numbers) -> NDArray[np.uint8]:
        assert self._painter is not None
        views = self._game.views(which) if hasattr(self._game, "views") else None
        return self._painter.draw_copies(self._game.copies, which, views=views)

    def close(self) -> None:
        pass


class SceneGame:
    """A scene in a headless app, as one copy. Each episode has a new app, for its seed."""

    count = 1

    def __init__(
        self,
        cls: "type[Scene]",
        painter: "Painter | None",
        options: Mapping[str, Any],
        *,
        needs_state: bool,
    ) -> None:
        _check_methods(cls, "act", "outcome", *("observe",) * needs_state)
        self._cls, self._painter, self._options = cls, painter, options
        self._needs_state = needs_state
        self._start(0)
        self.tick_rate: float = simulation_of(self._scene.world).clock.tick_rate

    def ticks(self) -> Numbers:
        return np.array([self._ticks])

    def reset(self, which: Numbers, seeds: list[int] | None) -> None:
        assert seeds is not None
        self.close()
        self._start(seeds[0])

    def observe(self, which: Numbers) -> Any:
        return [self._scene.observe()]

    def step(self, actions: NDArray[Any]) -> tuple[Any, Any, Any]:
        self._scene.act(actions[0] if actions.ndim > 1 else actions[0].item())
        tick = self._scene.world.tick
        self._app.step()
        self._ticks += 1
        outcome = self._scene.outcome()
        try:
            reward, has_ended = outcome
        except (TypeError, ValueError):
            raise TypeError(
                f"a scene's `outcome` returns (reward, whether it has ended), not {outcome!r:.60}"
            ) from None
        has_left = self._app.scene is not self._scene or self._scene.world.tick == tick
        state = [self._scene.observe()] if self._needs_state else None
        return state, [reward], [has_ended or has_left]

    def draw(self, which: Numbers) -> NDArray[np.uint8]:
        if self._painter is not None:
            return self._painter.draw(self._scene.world)[None]
        return np.ascontiguousarray(self._app.screenshot()[None, :, :, :3])

    def close(self) -> None:
        self._app.close()

    def _start(self, seed: int) -> None:
        from glengine.app import App

        self._scene: Any = self._cls()
        self._app: App = App(self._scene, **{**self._options, "headless": True, "seed": seed})
        self._ticks = 0


def _check_methods(cls: type, *names: str) -> None:
    for name in names:
        if not callable(getattr(cls, name, None)):
            raise TypeError(f"{cls.__name__} needs a method `{name}` to be an environment")
