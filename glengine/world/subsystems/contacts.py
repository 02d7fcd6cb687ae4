"""A world's collision handlers, and the pairs that each of them knows to be touching."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from glengine._core.decorators import marked_methods
from glengine._core.kinds import expect
from glengine._ext.collision.contact_events import ContactTracker
from glengine._ext.collision.overlaps import Overlaps
from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs import checksum
from glengine._ext.world.handlers import HandlerRunner
from glengine.ecs.entity import Entity
from glengine.world.collisions import MARK, Tile, Wall, kind_of
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem, Values


class Handler(NamedTuple):
    first: type[Entity]
    second: type[Any]
    kind: int  # of the second
    separation: bool
    call: Callable[..., object]
    tracker: ContactTracker

    @property
    def key(self) -> tuple[str, str, str, bool]:
        """What it is known by in another process."""
        name = getattr(self.call, "__name__", "")
        return name, self.first.__name__, self.second.__name__, self.separation

    def loaded(self, dump: bytes) -> "Handler":
        return self._replace(tracker=self.tracker.loaded(dump))


class Contacts(Subsystem):
    name = "contacts"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.overlaps = Overlaps(simulation.spatial_index, simulation.environment)
        self.runner = HandlerRunner(simulation.store, self.overlaps)
        self.solved = PairList()  # the contacts that the solver has found in this tick
        self.handlers: tuple[Handler, ...] = ()

    def add_handlers(self, source: Any) -> bool:
        """Those marked on a function, or on an object's methods. Returns whether it had any."""
        own = [(source, mark) for mark in getattr(source, MARK, ())]
        marks = own or marked_methods(source, MARK)
        for call, (first, second, separation) in marks:
            tracker = ContactTracker(kind := kind_of(second), separation)
            self.handlers += (Handler(first, second, kind, separation, call, tracker),)
        return bool(marks)

    def find_pairs(self, first: type[Entity], second: type[Any]) -> PairList:
        tables_of = self.simulation.store.tables_of
        if second is Wall or second is Tile:
            self.overlaps.tiles_or_walls(tables_of(first), second is Tile, False)
        else:
            self.overlaps.entities(tables_of(first), tables_of(second), False)
        return self.overlaps.found

    def digest(self) -> int:
        digests = (handler.tracker.checksum for handler in self.handlers)
        return checksum.combine(list(filter(None, digests)))

    def checkpoint(self) -> Saved:
        dumps = [handler.tracker.dump() for handler in self.handlers]
        return Saved((), self.handlers, natives={"watches": dumps})

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        return {"listeners": tuple(handler.key for handler in saved.references)}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        both = zip(saved.references, loading.natives["watches"], strict=True)
        return self._commit_of(handler.loaded(dump) for handler, dump in both)

    def load(self, document: Document, loading: Loading) -> Commit:
        """Handlers are code, so the world keeps its own. Each gets the pairs of its namesake."""
        dumps: dict[Any, list[Any]] = {}
        for key, dump in zip(document.part("listeners"), loading.natives["watches"], strict=True):
            name, first, second, separation = key
            renamed = (document.changes.code(expect(str, each)) for each in (first, second))
            dumps.setdefault((name, *renamed, separation), []).append(dump)
        return self._commit_of(
            handler.loaded((dumps.get(handler.key) or [b""]).pop(0)) for handler in self.handlers
        )

    def _commit_of(self, handlers: Iterable[Handler]) -> Commit:
        return partial(setattr, self, "handlers", tuple(handlers))
