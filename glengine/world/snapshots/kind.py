"""What a snapshot has to know about one kind of Python object."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from glengine.world.snapshots.reader import Reader
    from glengine.world.world import World


class Loose(NamedTuple):
    """Marks a value that is only referred to: a restore does not undo what changed inside it."""

    value: object


class Missing(ValueError):
    """A snapshot refers to something that only the process that took it had."""

    def __init__(self, message: str, module: str = "") -> None:
        super().__init__(message)
        self.module = module  # of its class, if that is known


class Kind:
    """One with a `blank` is made empty and filled later, so it can be in a cycle. Others `build`.

    A `fixed` one is code, or as good as: it has no state to restore, and only its label counts.
    """

    name: str
    fixed = False
    keyed = False  # it hashes what it holds, so it is filled last

    def claims(self, thing: Any, world: "World") -> bool:
        return True

    def label(self, thing: Any) -> object:
        """What a checksum counts it as, if it does not look inside."""
        return type(thing).__name__

    def read(self, thing: Any) -> Any:
        """Its state, in a form that later changes to the thing leave alone."""
        return thing

    def write(self, thing: Any, state: Any) -> None:
        """Undo `read`."""

    def head(self, thing: Any) -> object:
        """What `blank` needs."""
        return None

    def plain(self, state: Any) -> tuple[Any, ...]:
        """A state as the values that the format holds."""
        return tuple(state)

    def blank(self, head: Any, world: "World") -> Any:
        """An empty one, or None for a kind that is built."""
        return None

    def fill(self, thing: Any, values: list[Any], reader: "Reader") -> None:
        """Check what `plain` gave, which is still encoded, and put it in a blank."""
        self.write(thing, [reader.value(each) for each in values])

    def build(self, values: list[Any], reader: "Reader") -> Any:
        raise NotImplementedError


def of(kind: Any, value: Any) -> Any:
    """`value`, which has to be of that type."""
    if not isinstance(value, kind):
        raise TypeError(f"{type(value).__name__} is in the place of another type")
    return value


def number(value: Any, low: float = 0, high: float = 1e18) -> Any:
    if not (isinstance(value, int | float) and low <= value <= high):
        raise ValueError(f"{value!r:.40} is in the place of a number from {low:g} to {high:g}")
    return value


def times(value: Any) -> Any:
    return number(value, 1, math.inf)
