"""Calls a world's collision handlers."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from glengine._core.decorators import marked_methods
from glengine._ext.collision.contact_events import ContactTracker
from glengine._ext.vec2 import Vec2
from glengine.maps.tile_layer import TileLayer
from glengine.world.collisions import KINDS, Contact, kind_of, resolve
from glengine.world.entity import Entity

if TYPE_CHECKING:
    from glengine.world.world import World

COLUMNS = ("time", "first_id", "second_id", "point", "normal", "depth", "impulse")


class Listener(NamedTuple):
    first: type[Entity]
    second: type[Any]
    kind: int
    parting: bool
    handler: Callable[..., object]
    watch: ContactTracker


def find_listeners(source: object) -> tuple[Listener, ...]:
    """A listener for each mark on `source`, or on its methods in the order of their definition."""
    alone = hasattr(source, "_collides")
    handlers = [cast(Any, source)] if alone else marked_methods(source, "_collides")
    return tuple(
        Listener(
            first,
            second,
            kind_of(second),
            parting,
            handler,
            ContactTracker(kind_of(second), parting),
        )
        for handler in handlers
        for first, second, parting in handler._collides
    )


def call_listeners(world: "World", layers: tuple[TileLayer, ...]) -> None:
    """All pairs are found before any handler runs, and a bullet meets what it reached first."""
    store, found = world._store, world._overlaps.found
    events: list[tuple[Any, ...]] = []
    for listener in world._listeners:
        world._search(listener.first, listener.second, sweep=True)
        firsts = world.all(listener.first)._tables
        seconds = world.all(listener.second)._tables if KINDS[listener.kind] is Entity else ()
        if listener.watch.update(store, found, world._struck, firsts, seconds):
            hits = found.take()
            rows = zip(*(hits[name].tolist() for name in COLUMNS), strict=True)
            events += [(listener, *row) for row in rows]
    events.sort(key=lambda event: -1 if event[0].parting else event[1])
    for listener, _, first_id, second_id, point, normal, depth, impulse in events:
        first, second = store.entity(first_id), resolve(store, layers, listener.kind, second_id)
        if first is not None and second is not None:
            listener.handler(first, second, Contact(Vec2(*point), Vec2(*normal), depth, impulse))
