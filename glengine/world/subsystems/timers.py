"""The timers and subscriptions of a world."""

from functools import partial
from typing import Any

from glengine._core.kinds import (
    Kind,
    Owner,
    Source,
    expect,
    expect_number,
    expect_repeats,
    kind_for,
    value_or_silence,
)
from glengine._ext.ecs.store import Handle
from glengine._ext.events.timers import Timer, TimerQueue, first_due, set_up, store_of
from glengine.ecs.entity import EntityType
from glengine.events.bus import dispatcher_of
from glengine.events.dispatcher import Subscription, as_stored
from glengine.world.changes import nothing
from glengine.world.clock import SHORTEST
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
        return self.queue.waiting()

    def is_idle(self) -> bool:
        return not self.simulation.timers.waiting()

    def validate(self, values: Values, document: Document) -> None:
        expect_distinct(values, Timer, "timers")
        if not first_due(values) >= Stored(*document.part(Settings.name)).now - LONGEST_TICK:
            raise ValueError("a timer is long overdue")

    def release(self) -> object:
        return self.queue.cancel_all()

    def restore(self, values: Values) -> None:
        self.queue.resume(values)


@kind_for(Timer)
class TimerKind(Kind):
    """A timer describes, saves and restores itself natively."""

    name = "timer"

    def claims(self, thing: Timer, owner: Owner) -> bool:
        return store_of(thing) is owner.store

    def blank(self, head: Any, owner: Owner) -> Any:
        return owner.subsystems["timers"].queue.blank()

    def fill(self, thing: Timer, values: list[Any], source: Source) -> None:
        if not values:
            return
        first, period, times, calls, owner = map(source.value, values[:5])
        expect_number(period, 0 if expect_repeats(times) == 1 else SHORTEST, 1e12)
        expect_number(expect(int, calls), 0, min(times - 1, 1e15))
        callback, arguments = value_or_silence(source, values[5], (nothing, ()))
        if not (callable(callback) and type(arguments) is tuple):
            raise TypeError("a timer has nothing to call")
        owner = expect(Handle | None, owner)
        set_up(thing, expect_number(first), period, times, calls, callback, arguments, owner)


class Subscriptions(Subsystem):
    name = "subscriptions"

    def save(self) -> Values:
        return self.checkpoint().values

    def is_idle(self) -> bool:
        dispatcher = dispatcher_of(self.simulation.events)
        return dispatcher.is_empty() or not dispatcher.heard_in(self.simulation.store.world)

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
