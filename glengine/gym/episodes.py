"""A game's episodes, one for each copy: what both kinds of environment are made of."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from glengine._core.validation import whole_number
from glengine.gym.arrays import ActionCheck, as_rows, as_space, check_order, space_like
from glengine.gym.games import Game, Numbers

Flags = NDArray[np.bool_]


class Episodes:
    def __init__(
        self, game: Game, actions: Any, observations: Any, max_ticks: int | None, *, pixels: bool
    ) -> None:
        self.game, self.everyone, self._pixels = game, np.arange(game.count), pixels
        self._max_ticks = None if max_ticks is None else whole_number(max_ticks, "max_ticks", 1)
        self.action_space = as_space(actions, "action_space", takes_number=True)
        self._check_actions = ActionCheck(self.action_space, game.count)
        self.observation_space: spaces.Space[Any] = (
            space_like(self._look(self.everyone[:1]), is_pixels=pixels)
            if observations is None
            else as_space(observations, "observation_space", takes_number=False)
        )
        self._has_begun = False

    def reset(self, which: Numbers, seeds: list[int] | None) -> None:
        self.game.reset(which, seeds)
        self._has_begun = True

    def observe(self, which: Numbers) -> NDArray[Any]:
        return self._as_observations(self._look(which), len(which))

    def step(self, actions: Any) -> tuple[NDArray[Any], NDArray[np.float64], Flags, Flags]:
        """The observations, the rewards, which have ended, and which have run out of time."""
        if not self._has_begun:
            raise ResetNeeded("call reset() before the first step()")
        game, shape = self.game, (self.game.count,)
        state, rewards, ended = game.step(self._check_actions(actions))
        rewards = as_rows(rewards, shape, "the game's rewards")
        ended = as_rows(ended, shape, "which of the game's copies have ended")
        check_order(rewards, ended)
        limit = self._max_ticks
        return (
            self._as_observations(game.draw(self.everyone) if self._pixels else state, game.count),
            rewards.astype(np.float64),
            ended.astype(bool),
            np.zeros(shape, bool) if limit is None else game.ticks() >= limit,
        )

    def _look(self, which: Numbers) -> Any:
        return self.game.draw(which) if self._pixels else self.game.observe(which)

    def _as_observations(self, values: Any, count: int) -> NDArray[Any]:
        """In memory of their own, since a learner keeps them."""
        space = self.observation_space
        given = as_rows(values, (count, *(space.shape or ())), "the game's observations")
        return given.astype(space.dtype, order="C", copy=not self._pixels)
