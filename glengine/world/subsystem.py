"""The interface through which each owner of a world's state saves, digests and restores it."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple, Protocol

from glengine._core.kinds import Source
from glengine._ext.ecs.store_loader import StoreLoader
from glengine.ecs.entity import Entity
from glengine.world.changes import Changes
from glengine.world.simulation import Simulation

Values = tuple[Any, ...]
Commit = Callable[[], object]  # puts a state in the world, and must not fail

REGISTRY: dict[str, type["Subsystem"]] = {}


class Saved(NamedTuple):
    """A subsystem at one moment."""

    values: Values
    references: Any = None  # whatever else the same world needs in order to come back
    unstored: Values = ()  # objects whose state the same world gets back, and no other
    natives: dict[str, Any] | None = None  # native memory as bytes and numbers, under unique keys


class Loading(NamedTuple):
    """A restore that has yet to change anything."""

    entities: StoreLoader
    natives: dict[str, Any]  # those of every subsystem's `Saved`
    trusted: bool  # they are known to come from this process


class Document(Source, Protocol):
    """The Python values of a snapshot from another world."""

    anchors: dict[str, Any]  # the objects that it names. A subsystem can add those that it makes
    changes: Changes
    loose: dict[Entity, dict[str, Any]]  # values from columns that do not load as they are

    def part(self, name: str) -> Any:
        """Decoded, or () if the snapshot has no such part."""

    def encoded_part(self, name: str) -> Any: ...

    def entity_class(self, encoded: Any, *, is_needed: bool) -> Any:
        """One that is not needed may be gone from the game."""

    def when_read(self, check: Callable[[], object]) -> None:
        """Call it once all lists and objects are filled. Until then they may be empty."""


class Subsystem:
    """Owns one part of a world's state. Any subclass in `subsystems/` is in every snapshot.

    State that is Python values needs `save`, `validate` and `restore`. While `save` gives () and
    `digest` 0, a new subsystem is left out, so it changes no older checksum.
    """

    name: ClassVar[str]  # its key in stored snapshots, so it never changes

    def __init_subclass__(cls) -> None:
        if REGISTRY.setdefault(cls.name, cls) is not cls:
            raise TypeError(f"there are two subsystems called {cls.name!r}")

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation

    def save(self) -> Values:
        """Its state. A snapshot also follows and restores the lists and objects in it."""
        return ()

    def validate(self, values: Values, document: Document) -> None:
        """Raise ValueError or TypeError unless `save` could have given them. Change nothing."""

    def restore(self, values: Values) -> None:
        """Undo `save`."""

    # The rest is for state in native memory, and for state that is more than values.

    def digest(self) -> int:
        """Of what decides the future but is not in `save`."""
        return 0

    def is_idle(self) -> bool:
        """Whether it is as in a new world, so that a fork has nothing to copy."""
        return not (self.save() or self.digest())

    def checkpoint(self) -> Saved:
        return Saved(self.save())

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        """More parts for a snapshot's bytes, from its `references`. No checksum counts them."""
        return {}

    def describe_game(self, saved: Saved) -> dict[str, Values | None]:
        """The same, for what only a saved game holds. These parts replace those of `describe`."""
        return {}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        """Prepare to go back to a checkpoint of this very world."""
        return partial(self.restore, saved.values)

    def load(self, document: Document, loading: Loading) -> Commit:
        """Prepare to take the state that another world or process had."""
        values = document.part(self.name)
        document.when_read(partial(self.validate, values, document))
        return partial(self.restore, values)

    def release(self) -> object:
        """End what the game may hold, such as timers, before a commit brings some of them back.

        What it returns is kept alive until the restore is over.
        """
        return None


def expect_distinct(values: Values, kind: Any, name: str) -> None:
    """For `validate`: each value is of that type, and no object is there twice."""
    if not all(isinstance(each, kind) for each in values):
        raise TypeError(f"one of its {name} is of another type")
    things = [id(each) for each in values if not isinstance(each, type)]
    if len(set(things)) < len(things):
        raise ValueError(f"one of its {name} is there twice")
