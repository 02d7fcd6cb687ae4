"""Who hears an event, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from glengine._core.decorators import marked_methods
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import finite_number
from glengine.errors import Error

if TYPE_CHECKING:
    from glengine.events.event_types import Event
    from glengine.world.timers import Timer
    from glengine.world.world import World

E = TypeVar("E", bound="Event")
Handler = TypeVar("Handler", bound=Callable[..., object])

DEEPEST = 50  # events sent from inside each other's handlers


def on(kind: type["Event"], *, priority: float = 0) -> Callable[[Handler], Handler]:
    """Mark a method of a scene or an entity to be called with each event of a class or subclass.

    Handlers with a higher `priority` come first, and then the older ones.
    """
    mark = (_check_kind(kind), finite_number(priority, "priority"))

    def apply(handler: Handler) -> Handler:
        vars(handler).setdefault("_hears", []).insert(0, mark)
        return handler

    return apply


class Subscription:
    """What `Bus.subscribe` returns."""

    __slots__ = (
        "_cancelled", "_handler", "_home", "_kind", "_marked", "_order", "_owner", "_shared",
    )  # fmt: skip

    def __init__(
        self,
        kind: type["Event"],
        handler: Callable[..., object],
        order: tuple[float, int],
        owner: Any,
        home: "World | None",
        shared: bool,
    ) -> None:
        self._kind, self._handler, self._order = kind, handler, order
        self._owner, self._home = owner, home
        self._shared = shared  # its owner is an entity class, and it stands for each in `home`
        self._cancelled = self._marked = False

    @property
    def active(self) -> bool:
        """True until it is cancelled, or its entity or scene is gone."""
        return not self._cancelled and (not isinstance(self._owner, Handle) or self._owner.alive)

    def cancel(self) -> None:
        self._cancelled = True


class Bus:
    """An app has one, which its scenes and their worlds share as `events`."""

    def __init__(self) -> None:
        self._all: list[Subscription] = []
        self._by_kind: dict[type, list[Subscription]] = {}  # in order; made when first needed
        self._by_owner: dict[int, list[Subscription]] = {}
        self._scenes: dict[int, World] = {}  # the worlds of those on the stack, by their ids
        self._top: World | None = None
        self._serial = self._depth = 0
        self._clutter = 64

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
        home = owner.world if isinstance(owner, Handle) else self._scenes.get(id(owner))
        return self._add(
            _check_kind(kind), handler, finite_number(priority, "priority"), owner, home
        )

    def send(self, event: "Event") -> bool:
        """Deliver an event now. Returns whether a handler consumed it."""
        _check_event(event)
        if self._depth == DEEPEST:
            raise Error(f"events were sent {DEEPEST} deep: do two handlers answer each other?")
        event.consumed = False
        self._depth += 1
        try:
            for handler, arguments in self._calls(event):
                handler(*arguments)
                if event.consumed:
                    return True
        finally:
            self._depth -= 1
        return False

    def post(self, event: "Event", delay: float = 0) -> "Timer":
        """Deliver an event at the end of this tick, or after `delay` seconds of game time.

        That is the time of its receiver's world, or else its sender's, or else the top scene's.
        """
        _check_event(event)
        homes = (self._home_of(event.receiver), self._home_of(event.sender), self._top)
        world = next((home for home in homes if home is not None), None)
        if world is None:
            raise Error("this bus has no world to keep the time: use a world's `events`")
        return world.after(delay, self.send, event)

    def _home_of(self, party: object) -> "World | None":
        return party.world if isinstance(party, Handle) else self._scenes.get(id(party))

    def _calls(self, event: "Event") -> Iterator[tuple[Callable[..., object], tuple[Any, ...]]]:
        receiver = event.receiver
        for each in self._listening(type(event)) if receiver is None else self._owned(event):
            if not each.active or (event._for_top_scene and each._home not in (None, self._top)):
                continue
            if not each._shared:
                yield each._handler, (event,)
                continue
            assert each._home is not None
            for entity in each._home._members(each._owner) if receiver is None else (receiver,):
                if entity.alive and each.active:
                    yield each._handler, (entity, event)

    def _listening(self, kind: type) -> list[Subscription]:
        if kind not in self._by_kind:
            self._by_kind[kind] = _in_order(self._all, kind)
        return self._by_kind[kind]

    def _owned(self, event: "Event") -> list[Subscription]:
        receiver = event.receiver
        found = self._by_owner.get(id(receiver), [])
        if isinstance(receiver, Handle):
            shared = self._by_owner.get(id(type(receiver)), [])
            found = found + [
                each for each in shared if each._shared and each._home is receiver.world
            ]
        return _in_order(found, type(event))

    def _add(
        self,
        kind: type["Event"],
        handler: Callable[..., object],
        priority: float,
        owner: object,
        home: "World | None",
        shared: bool = False,
    ) -> Subscription:
        return self._take_up(Subscription(kind, handler, (-priority, 0), owner, home, shared))

    def _take_up(self, added: Subscription) -> Subscription:
        if len(self._all) >= self._clutter:
            self._tidy()
        self._serial += 1
        added._order, added._cancelled = (added._order[0], self._serial), False
        self._all.append(added)
        self._by_owner.setdefault(id(added._owner), []).append(added)
        self._by_kind.clear()
        return added

    def _add_marked(self, owner: object, home: "World", *, shared: bool = False) -> None:
        for handler in marked_methods(owner, "_hears"):
            for kind, priority in handler._hears:
                self._add(kind, handler, priority, owner, home, shared)._marked = True

    def _enter(self, scene: object, world: "World") -> None:
        self._scenes[id(scene)] = self._top = world
        self._add_marked(scene, world)

    def _leave(self, scene: object) -> None:
        world = self._scenes.pop(id(scene), None)
        self._top = next(reversed(self._scenes.values()), None)
        for each in self._all:
            if each._home is world and world is not None:
                each.cancel()
        self._tidy()

    def _at_home(self, world: "World") -> list[Subscription]:
        """Those of a world's entities and scene, oldest first."""
        return [each for each in self._all if each._home is world and each.active]

    def _resume(self, world: "World", subscriptions: list[Subscription]) -> None:
        """Undo `_at_home`."""
        if subscriptions == [each for each in self._all if each._home is world] and not any(
            each._cancelled for each in subscriptions
        ):
            return
        for each in self._all:
            each._cancelled |= each._home is world
        self._all = [each for each in self._all if not each._cancelled] + subscriptions
        for each in subscriptions:
            each._cancelled = False
        self._tidy()

    def _tidy(self) -> None:
        for each in self._all:
            each._cancelled = not each.active
        self._all = [each for each in self._all if each.active]
        self._clutter = 2 * len(self._all) + 64
        self._by_kind, self._by_owner = {}, {}
        for each in self._all:
            self._by_owner.setdefault(id(each._owner), []).append(each)

    def _tell(self, name: str, *parameters: object, sender: object = None) -> bool:
        """Send one of the engine's own events, if anything is listening at all."""
        if not self._all:
            return False

        from glengine.events import event_types

        return self.send(getattr(event_types, name)(*parameters, sender=sender))


def _in_order(subscriptions: Iterable[Subscription], kind: type) -> list[Subscription]:
    wanted = (each for each in subscriptions if issubclass(kind, each._kind))
    return sorted(wanted, key=lambda each: each._order)


def _check_kind(kind: Any) -> type["Event"]:
    if not (isinstance(kind, type) and hasattr(kind, "_for_top_scene")):
        raise TypeError(f"expected a subclass of ge.Event, not {kind!r}")
    return kind


def _check_event(event: object) -> None:
    if isinstance(event, type) or not hasattr(event, "_for_top_scene"):
        raise TypeError(f"expected an instance of a subclass of ge.Event, not {event!r}")
