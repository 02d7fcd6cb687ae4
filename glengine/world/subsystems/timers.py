"""The timers and subscriptions of a world."""

from functools import partial

from glengine.ecs.entity import EntityType
from glengine.events.bus import dispatcher_of
from glengine.events.dispatcher import Subscription, as_stored
from glengine.events.timers import Timer, TimerQueue, first_due
from glengine.world.subsystem import (
    Commit,
    Document,
    Loading,
    Saved,
    Subsystem,
    Values,
    expect_distinct,
)
from glengine.world.subsystems.settings import LONGEST_TICK, Settings, Stored
from glengine.world.subsystems.tables import Tables


class Timers(Subsystem):
    name = "timers"

    @property
    def queue(self) -> TimerQueue:
        return self.simulation.timers

    def save(self) -> Values:
        return tuple(self.queue.waiting())

    def validate(self, values: Values, document: Document) -> None:
        expect_distinct(values, Timer, "timers")
        if not first_due(values) >= Stored(*document.part(Settings.name)).now - LONGEST_TICK:
            raise ValueError("a timer is long overdue")

    def release(self) -> object:
        self.queue.cancel_all()
        return self.queue.heap[:]

    def restore(self, values: Values) -> None:
        self.queue.resume(values)


class Subscriptions(Subsystem):
    name = "subscriptions"

    def save(self) -> Values:
        return self.checkpoint().values

    def checkpoint(self) -> Saved:
        simulation = self.simulation
        found = dispatcher_of(simulation.events).subscriptions_of(simulation.store.world)
        return Saved(as_stored(found), found)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        simulation = self.simulation
        return partial(
            dispatcher_of(simulation.events).replace, simulation.store.world, saved.references
        )

    def validate(self, values: Values, document: Document) -> None:
        expect_distinct(values, Subscription | EntityType, "subscriptions")

    def restore(self, values: Values) -> None:
        dispatcher, tables = dispatcher_of(self.simulation.events), self.simulation.get(Tables)
        dispatcher.clear(self.simulation.store.world)
        waiting = set(tables.by_class)
        for each in (*values, *tables.by_class):
            if isinstance(each, Subscription):
                dispatcher.add(each)
            elif each in waiting:
                waiting.remove(each)
                tables.subscribe(each)
