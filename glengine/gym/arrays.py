"""Spaces, and checks of the arrays that pass between a learner and a game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from glengine._core.validation import whole_number

ARRAY_SPACES = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary


def as_space(space: Any, name: str, *, takes_number: bool) -> spaces.Space[Any]:
    """A number is a choice of that many."""
    if takes_number and isinstance(space, int | np.integer):
        return spaces.Discrete(whole_number(int(space), name, 1))
    if not isinstance(space, ARRAY_SPACES):
        raise TypeError(
            f"{name} must be {'a number' if takes_number else 'None'}, or a Box, Discrete, "
            f"MultiDiscrete or MultiBinary, not {space!r:.60}"
        )
    return space


def space_like(observations: Any, *, is_pixels: bool) -> spaces.Box:
    shape, most = np.shape(observations)[1:], float(np.finfo(np.float32).max)
    return spaces.Box(0, 255, shape, np.uint8) if is_pixels else spaces.Box(-most, most, shape)


class ActionCheck:
    """Numbers outside a Box are let through, since learners that explore give them."""

    def __init__(self, space: Any, count: int) -> None:
        self._space, self._shape = space, (count, *space.shape)
        self._range: tuple[Any, Any] | None = None
        if isinstance(space, spaces.MultiBinary):
            self._range = 0, 2
        elif not isinstance(space, spaces.Box):
            sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
            self._range = space.start, space.start + sizes

    def __call__(self, actions: Any) -> NDArray[Any]:
        given = as_rows(actions, self._shape, "the actions")
        if given.dtype.kind == "f":
            check_finite(given, "action")
        if self._range is None:
            return given.astype(np.float64)
        wrong = (given < self._range[0]) | (given >= self._range[1])
        if given.dtype.kind == "f":
            wrong |= given % 1 != 0
        if wrong.any():
            row = _first_row(wrong)
            whose = f" of copy {row}" if len(given) > 1 else ""
            raise ValueError(f"the action{whose}, {given[row]}, is not in {self._space}")
        return given.astype(np.int64, copy=False)


def as_rows(values: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    try:
        given = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be an array of shape {shape}, not ragged") from None
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be numbers, not {values!r:.60}")
    if given.shape != shape:
        raise ValueError(
            f"{name} must have the shape {shape}, with a row for each copy, not {given.shape}"
        )
    return given


def check_finite(values: NDArray[Any], name: str, which: NDArray[np.int64] | None = None) -> None:
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        row = _first_row(~finite)
        copy = row if which is None else which[row]
        whose = "" if which is None and len(values) == 1 else f" of copy {copy}"
        raise ValueError(f"the {name}{whose} is not finite: {values[row]}")


def check_order(rewards: NDArray[Any], ended: NDArray[Any]) -> None:
    """Catches a game that returns these two the other way round."""
    may_be_swapped = ended.dtype.kind == "f" or (rewards.dtype == bool and ended.dtype != bool)
    if may_be_swapped and (odd := (ended != 0) & (ended != 1)).any():
        raise ValueError(
            f"whether an episode has ended must be True or False, not {ended[odd][0]}. "
            "Return the reward before it"
        )


def _first_row(flags: NDArray[np.bool_]) -> int:
    return int(flags.reshape(len(flags), -1).any(axis=1).argmax())
