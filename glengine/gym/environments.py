"""Gymnasium's two interfaces."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from glengine.app import Scene
from glengine.gym.arrays import check_finite
from glengine.gym.episodes import Episodes, Flags
from glengine.gym.games import CopiesGame, Game, SceneGame
from glengine.world.copies import check_seeds

if TYPE_CHECKING:
    from glengine.app.painter import Painter

Info = dict[str, Any]
SEEDS = 1 << 62


class Env(gymnasium.Env[Any, Any]):
    """A Gymnasium environment, from a subclass of Scene or from a game with one copy.

    A scene needs the methods `act(action)`, `observe()` and `outcome()`, which returns the reward
    and whether the episode has ended. It runs in a headless app, which gets the options in `app`.
    The rest is as for `VectorEnv`, but a scene can be drawn without a `painter`.
    """

    metadata: Info = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012

    def __init__(
        self,
        game: Any,
        action_space: int | gymnasium.Space[Any],
        *,
        observation_space: gymnasium.Space[Any] | None = None,
        max_ticks: int | None = None,
        pixels: bool = False,
        painter: "Painter | None" = None,
        render_mode: str | None = None,
        app: Mapping[str, Any] | None = None,
    ) -> None:
        self.render_mode = _check_render_mode(render_mode)
        own: Game
        if isinstance(game, type) and issubclass(game, Scene):
            own = SceneGame(game, painter, dict(app or {}), needs_state=not pixels)
        elif isinstance(game, Scene) or app is not None:
            raise TypeError("give Env a scene's class, which it makes anew for each episode")
        elif (own := _copies_game(game, painter, pixels, render_mode)).count != 1:
            raise ValueError(f"an Env has one copy, not {own.count:,}: use a VectorEnv")
        try:
            episodes = Episodes(own, action_space, observation_space, max_ticks, pixels=pixels)
        except BaseException:
            own.close()
            raise
        self._episodes, self.action_space = episodes, episodes.action_space
        self.observation_space = episodes.observation_space
        self.metadata = Env.metadata | {"render_fps": own.tick_rate}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start an episode. The same `seed` and actions give the same one."""
        is_seeded = seed is not None or self._np_random is not None
        super().reset(seed=seed)
        episodes = self._episodes
        if seed is None and (not is_seeded or isinstance(episodes.game, SceneGame)):
            seed = int(self.np_random.integers(SEEDS))
        episodes.reset(episodes.everyone, None if seed is None else [seed])
        check_finite(observations := episodes.observe(episodes.everyone), "observation")
        return observations[0], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Returns the observation, the reward, whether it has ended, or run out of time, and {}."""
        if np.shape(action) != self.action_space.shape:
            raise ValueError(
                f"an action of {self.action_space} has the shape {self.action_space.shape}, "
                f"not {np.shape(action)}"
            )
        observations, rewards, terminated, truncated = self._episodes.step([action])
        check_finite(observations, "observation")
        check_finite(rewards, "reward")
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), {}

    def render(self) -> Any:
        """A (height, width, 3) array, if `render_mode` is "rgb_array"."""
        return self.render_mode and self._episodes.game.draw(self._episodes.everyone)[0]

    def close(self) -> None:
        """End a scene's app."""
        self._episodes.game.close()


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """A Gymnasium vector environment, with an episode in each of a world's copies.

    The game is an object with `copies`, and the methods `reset(which, seed)`, `observe(which)` and
    `step(actions)`, which returns the observations, the rewards and which copies have ended. The
    spaces are those of one copy, and a number is a choice of that many actions. An episode is
    truncated after `max_ticks`. With `pixels`, the observations are the `painter`'s pictures.
    """

    def __init__(
        self,
        game: Any,
        action_space: int | gymnasium.Space[Any],
        *,
        observation_space: gymnasium.Space[Any] | None = None,
        max_ticks: int | None = None,
        pixels: bool = False,
        painter: "Painter | None" = None,
        render_mode: str | None = None,
        autoreset_mode: str | AutoresetMode = "NextStep",
    ) -> None:
        self.render_mode = _check_render_mode(render_mode)
        self._mode = _check_autoreset_mode(autoreset_mode)
        if isinstance(game, Scene) or (isinstance(game, type) and issubclass(game, Scene)):
            raise TypeError("a VectorEnv runs a game's copies. Give a scene's class to ge.gym.Env")
        own = _copies_game(game, painter, pixels, render_mode)
        self._episodes = Episodes(own, action_space, observation_space, max_ticks, pixels=pixels)
        self.metadata = Env.metadata | {"render_fps": own.tick_rate, "autoreset_mode": self._mode}
        self.num_envs = count = own.count
        self.single_action_space = self._episodes.action_space
        self.single_observation_space = self._episodes.observation_space
        self.action_space = batch_space(self.single_action_space, count)
        self.observation_space = batch_space(self.single_observation_space, count)
        self._is_over = np.zeros(count, bool)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[NDArray[Any], Info]:
        """Start every copy again, or those in `options["reset_mask"]`. Returns all observations.

        Copy i gets `seed + i`, or `seed[i]`.
        """
        episodes, which = self._episodes, self._episodes.everyone
        if options is not None and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != bool or mask.shape != which.shape:
                raise ValueError(f"reset_mask must have a bool for each of {len(which):,} copies")
            which = which[mask]
        if seed is None and self._np_random is None:
            seed = int(self.np_random.integers(SEEDS))
        seeds = None if seed is None else check_seeds(seed, episodes.everyone)
        if seeds is not None:
            super().reset(seed=seeds[0] % SEEDS)
            seeds = [seeds[copy] for copy in which.tolist()]
        if len(which):
            episodes.reset(which, seeds)
        self._is_over[which] = False
        check_finite(observations := episodes.observe(episodes.everyone), "observation")
        return observations, {}

    def step(self, actions: Any) -> tuple[NDArray[Any], NDArray[np.float64], Flags, Flags, Info]:
        """Returns the observations, the rewards, which have ended, or run out of time, and infos.

        Bad actions raise ValueError before anything moves. So does a NaN from the game, afterwards.
        """
        if self._mode is AutoresetMode.DISABLED and self._is_over.any():
            raise ValueError(f"copy {self._is_over.argmax()} has ended: reset it with reset_mask")
        episodes, info = self._episodes, {}
        observations, rewards, terminated, truncated = episodes.step(actions)
        if len(which := self._is_over.nonzero()[0]):  # their actions and this tick do not count
            episodes.reset(which, None)
            observations[which], rewards[which] = episodes.observe(which), 0
            terminated[which] = truncated[which] = False
        self._is_over = over = terminated | truncated
        check_finite(observations, "observation")
        check_finite(rewards, "reward")
        if self._mode is AutoresetMode.SAME_STEP and len(which := over.nonzero()[0]):
            final = np.full(self.num_envs, None, object)
            for copy, observation in zip(which.tolist(), observations[which], strict=True):
                final[copy] = observation
            info = {"final_obs": final, "_final_obs": over, "final_info": {}, "_final_info": over}
            episodes.reset(which, None)
            self._is_over = np.zeros(self.num_envs, bool)
            observations[which] = first = episodes.observe(which)
            check_finite(first, "observation", which)
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        """A (height, width, 3) array for each copy, if `render_mode` is "rgb_array"."""
        return self.render_mode and tuple(self._episodes.game.draw(self._episodes.everyone))


def _copies_game(game: Any, painter: Any, pixels: bool, render_mode: str | None) -> Game:
    if (pixels or render_mode) and not hasattr(painter, "draw_copies"):
        raise TypeError("to draw a game's copies, pass painter=ge.Painter(size)")
    return CopiesGame(game, painter, needs_state=not pixels)


def _check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {mode!r}")
    return mode


def _check_autoreset_mode(mode: str | AutoresetMode) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = tuple(each.value for each in AutoresetMode)
        raise ValueError(f"autoreset_mode must be one of {names}, not {mode!r:.40}") from None
