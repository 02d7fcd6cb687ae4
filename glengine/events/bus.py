"""The event bus, as a game sees it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from glengine._ext.events.timers import Timer
from glengine._ext.vec2 import finite_number
from glengine.ecs.entity import simulation_of
from glengine.errors import Error
from glengine.events.dispatcher import Dispatcher, Subscription, check_event, check_event_class

if TYPE_CHECKING:
    from glengine.events.event_types import Event

E = TypeVar("E", bound="Event")


class Bus:
    """An app has one, which its scenes and their worlds share as `events`."""

    def __init__(self) -> None:
        self._dispatcher = Dispatcher()

    def subscribe(
        self,
        kind: type[E],
        handler: Callable[[E], object],
        *,
        owner: object = None,
        priority: float = 0,
    ) -> Subscription:
        """Call `handler` as if it were marked with `on`.

        A method is owned by its object. If the `owner` is an entity or a scene, the subscription
        ends with it.
        """
        if not callable(handler):
            raise TypeError(f"expected a function to call, not {handler!r}")
        owner = getattr(handler, "__self__", None) if owner is None else owner
        if (world := self._dispatcher.world_of(owner)) is not None:
            simulation_of(world).store.check_thread()
        check_event_class(kind)
        priority = finite_number(priority, "priority")
        return self._dispatcher.add(Subscription(kind, handler, priority, owner, world))

    def send(self, event: "Event") -> bool:
        """Deliver an event now. Returns whether a handler consumed it."""
        return self._dispatcher.send(event)

    def post(self, event: "Event", delay: float = 0) -> Timer:
        """Deliver an event at the end of this tick, or after `delay` seconds of game time.

        That is the time of its receiver's world, or else its sender's, or else the top scene's.
        """
        check_event(event)
        dispatcher = self._dispatcher
        worlds = *map(dispatcher.world_of, (event.receiver, event.sender)), dispatcher.top_world
        world = next((each for each in worlds if each is not None), None)
        if world is None:
            raise Error("this bus has no world to keep the time: use a world's `events`")
        timer: Timer = world.after(delay, self.send, event)
        return timer


def dispatcher_of(bus: Bus) -> Dispatcher:
    return bus._dispatcher
