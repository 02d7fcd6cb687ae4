"""How a snapshot holds one type of Python object. Each type's own module says so, with a `Kind`.

Stored snapshots hold a kind's `name` and the layout of its values, so neither may change.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2

if TYPE_CHECKING:
    from glengine._ext.events.timers import TimerQueue
    from glengine._ext.world.clock import Clock


class Untracked(NamedTuple):
    """Marks a value that is only referred to: a restore does not undo what changed inside it."""

    value: object


PLAIN = (bool, int, float, str, Vec2, type(None))  # values that cannot change, and hold no others
FOR_SHOW = "glengine.audio", "glengine.assets.shader", "glengine.ui"


class Missing(ValueError):
    """A snapshot refers to something that only the process that took it had."""

    def __init__(self, message: str, module: str = "") -> None:
        super().__init__(message)
        self.module = module  # of its class, if that is known


class Owner(Protocol):
    """The simulation that a snapshot is taken of, or is put into."""

    store: Store
    clock: "Clock"
    timers: "TimerQueue"
    subsystems: dict[str, Any]


class Source(Protocol):
    """What a kind is rebuilt from. Nothing in it can be trusted."""

    @property
    def owner(self) -> Owner: ...

    @property
    def allowed(self) -> Any:
        """Its methods refuse what a snapshot that is not trusted may not name."""

    def value(self, encoded: Any) -> Any: ...

    def whole_value(self, encoded: Any) -> Any:
        """`value`, but it raises Missing where that would put None inside an untracked thing."""

    def on_commit(self, action: Callable[[], object]) -> None:
        """Call it once the whole snapshot has been accepted and put in the world."""


class Kind:
    """One with a `blank` is made empty and filled later, so it can be in a cycle. Others `build`.

    A `fixed` one is code, or as good as: it has no state to restore, and only its label counts.
    """

    name: str
    fixed = False
    keyed = False  # it hashes what it holds, so it is filled last

    def claims(self, thing: Any, owner: Owner) -> bool:
        """False for one that cannot be described, such as another world's timer."""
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

    def unhashed(self, state: Any) -> tuple[Any, ...]:
        """Values that follow those of `plain` in a snapshot, and that no checksum counts."""
        return ()

    def blank(self, head: Any, owner: Owner) -> Any:
        """An empty one, or None for a kind that is built."""
        return None

    def fill(self, thing: Any, values: list[Any], source: Source) -> None:
        """Check what `plain` gave, which is still encoded, and put it in a blank."""
        self.write(thing, [source.value(each) for each in values])

    def build(self, values: list[Any], source: Any) -> Any:
        """Check what `plain` gave, which is still encoded, and make one from it."""
        raise NotImplementedError


K = TypeVar("K", bound=type[Kind])

BY_NAME: dict[str, Kind] = {}
BY_TYPE: dict[type, Kind] = {}
BY_BASE: dict[type, Kind] = {}


def kind_for(*types: type, subclasses: bool = False) -> Callable[[K], K]:
    """Registers a kind, for objects of exactly those types unless `subclasses` is set."""

    def register(cls: K) -> K:
        BY_NAME[cls.name] = kind = cls()
        (BY_BASE if subclasses else BY_TYPE).update(dict.fromkeys(types, kind))
        return cls

    return register


def expect(kind: Any, value: Any) -> Any:
    """`value`, which has to be of that type."""
    if not isinstance(value, kind):
        raise TypeError(f"{type(value).__name__} is in the place of another type")
    return value


def expect_number(value: Any, low: float = 0, high: float = 1e18) -> Any:
    if not (isinstance(value, int | float) and low <= value <= high):
        raise ValueError(f"{value!r:.40} is in the place of a number from {low:g} to {high:g}")
    return value


def expect_repeats(value: Any) -> Any:
    return expect_number(value, 1, math.inf)


def value_or_silence(source: Source, encoded: Any, stand_in: Any) -> Any:
    """The value, or `stand_in` if it refers to a sound, a shader or a widget that is not there."""
    try:
        return source.value(encoded)
    except Missing as error:
        if not error.module.startswith(FOR_SHOW):
            raise
        return stand_in


def flat(state: dict[Any, Any]) -> tuple[Any, ...]:
    """Keys and values in turn."""
    return tuple(chain.from_iterable(state.items()))


def pairs(values: Sequence[Any]) -> dict[Any, Any]:
    """Undo `flat`."""
    return dict(zip(values[::2], values[1::2], strict=True))
