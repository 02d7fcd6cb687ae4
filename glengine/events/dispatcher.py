"""Who hears an event, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from glengine._core.decorators import add_mark, marked_methods
from glengine._core.kinds import Kind, Owner, Source, Untracked, expect_number, kind_for
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import finite_number
from glengine.errors import Error

if TYPE_CHECKING:
    from glengine.events.event_types import Event

Handler = TypeVar("Handler", bound=Callable[..., object])
Members = Callable[[], Iterable[Handle]]  # gives the entities of one class

DEEPEST = 50  # events sent from inside each other's handlers
MARK = "_hears"
TOP_ONLY = "_for_top_scene"  # every event class has it


def on(kind: type["Event"], *, priority: float = 0) -> Callable[[Handler], Handler]:
    """Mark a method of a scene or an entity to be called with each event of a class or subclass.

    Handlers with a higher `priority` come first, and then the older ones.
    """
    return add_mark(MARK, (check_event_class(kind), finite_number(priority, "priority")))


class Subscription:
    """What `Bus.subscribe` returns."""

    __slots__ = (
        "_cancelled", "_handler", "_kind", "_marked", "_members", "_order", "_owner", "_world",
    )  # fmt: skip

    def __init__(
        self,
        kind: type["Event"],
        handler: Callable[..., object],
        priority: float,
        owner: Any,
        world: object,
    ) -> None:
        self._kind, self._handler, self._order = kind, handler, (-priority, 0)
        self._owner, self._world = owner, world
        self._members: Members | None = None  # if its owner is a class: it stands for each of them
        self._cancelled = self._marked = False

    @property
    def active(self) -> bool:
        """True until it is cancelled, or its entity or scene is gone."""
        return not self._cancelled and (not isinstance(self._owner, Handle) or self._owner.alive)

    def cancel(self) -> None:
        self._cancelled = True


class Dispatcher:
    """The subscriptions behind a Bus. Each belongs to the world of its entity or scene, or none."""

    def __init__(self) -> None:
        self.top_world: Any = None  # the only one that hears input
        self._all: list[Subscription] = []
        self._by_kind: dict[type, list[Subscription]] = {}  # in order; made when first needed
        self._by_owner: dict[int, list[Subscription]] = {}
        self._scenes: dict[int, object] = {}  # the worlds of those on the stack, by their ids
        self._serial = self._depth = 0
        self._prune_at = 64

    def world_of(self, party: object) -> Any:
        """That of an entity or of a scene on the stack, or None."""
        return party.world if isinstance(party, Handle) else self._scenes.get(id(party))

    def add(self, added: Subscription) -> Subscription:
        if len(self._all) >= self._prune_at:
            self._prune()
        self._serial += 1
        added._order, added._cancelled = (added._order[0], self._serial), False
        self._all.append(added)
        self._by_owner.setdefault(id(added._owner), []).append(added)
        self._by_kind.clear()
        return added

    def add_marked(self, owner: object, world: object, members: Members | None = None) -> None:
        """Subscribe the `@on` methods of a scene, or of an entity class for all its `members`."""
        for handler, (kind, priority) in marked_methods(owner, MARK):
            added = self.add(Subscription(kind, handler, priority, owner, world))
            added._marked, added._members = True, members

    def enter_scene(self, scene: object, world: object) -> None:
        self._scenes[id(scene)] = self.top_world = world
        self.add_marked(scene, world)

    def leave_scene(self, scene: object) -> None:
        world = self._scenes.pop(id(scene), None)
        self.top_world = next(reversed(self._scenes.values()), None)
        for each in self._all:
            if each._world is world and world is not None:
                each.cancel()
        self._prune()

    def suspend_scene(self, scene: object) -> Callable[[], None]:
        """`leave_scene`, until the result is called."""
        world = self._scenes[id(scene)]
        subscriptions = self.subscriptions_of(world)
        self.leave_scene(scene)

        def resume() -> None:
            self._scenes[id(scene)] = self.top_world = world
            self.replace(world, subscriptions)

        return resume

    def send(self, event: "Event") -> bool:
        """Returns whether a handler consumed it."""
        check_event(event)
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

    def announce(self, name: str, *parameters: object, sender: object = None) -> bool:
        """Send one of the engine's own events, if anything is listening at all."""
        if not self._all:
            return False
        from glengine.events import event_types

        return self.send(getattr(event_types, name)(*parameters, sender=sender))

    def subscriptions_of(self, world: object) -> list[Subscription]:
        """Those of a world's entities and scene, oldest first."""
        return [each for each in self._all if each._world is world and each.active]

    def worlds_hearing(self, kind: type) -> list[object]:
        """With None for a subscription that belongs to no world."""
        return [each._world for each in self._listening(kind) if each.active]

    def is_empty(self) -> bool:
        return not self._all

    def heard_in(self, world: object) -> list[Subscription]:
        """`subscriptions_of`, with those that belong to no world."""
        return [each for each in self._all if each._world in (world, None) and each.active]

    def replace(self, world: object, subscriptions: list[Subscription]) -> None:
        """Undo `subscriptions_of`."""
        if subscriptions == [each for each in self._all if each._world is world] and not any(
            each._cancelled for each in subscriptions
        ):
            return
        for each in self._all:
            each._cancelled |= each._world is world
        self._all = [each for each in self._all if not each._cancelled] + subscriptions
        for each in subscriptions:
            each._cancelled = False
        self._prune()

    def clear(self, world: object) -> None:
        """Cancel a world's subscriptions, apart from its scene's marked methods."""
        self.replace(world, list(filter(_is_scenes_method, self.subscriptions_of(world))))

    def _calls(self, event: "Event") -> Iterator[tuple[Callable[..., object], tuple[Any, ...]]]:
        receiver, top_only = event.receiver, event._for_top_scene
        for each in self._listening(type(event)) if receiver is None else self._owned(event):
            if not each.active or (top_only and each._world not in (None, self.top_world)):
                continue
            if each._members is None:
                yield each._handler, (event,)
                continue
            for entity in each._members() if receiver is None else (receiver,):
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
            of_class = self._by_owner.get(id(type(receiver)), [])
            found = found + [
                each for each in of_class if each._members and each._world is receiver.world
            ]
        return _in_order(found, type(event))

    def _prune(self) -> None:
        for each in self._all:
            each._cancelled = not each.active
        self._all = [each for each in self._all if each.active]
        self._prune_at = 2 * len(self._all) + 64
        self._by_kind, self._by_owner = {}, {}
        for each in self._all:
            self._by_owner.setdefault(id(each._owner), []).append(each)


def as_stored(subscriptions: list[Subscription]) -> tuple[object, ...]:
    """Marked methods are code: an entity class stands for its own, and a scene's are left out."""
    return tuple(
        each._owner if each._marked else each
        for each in subscriptions
        if not _is_scenes_method(each)
    )


def world_of_subscription(subscription: Subscription) -> object:
    return subscription._world


def disown(subscription: Subscription) -> None:
    subscription._world = None


def check_event_class(kind: Any) -> type["Event"]:
    if not (isinstance(kind, type) and hasattr(kind, TOP_ONLY)):
        raise TypeError(f"expected a subclass of ge.Event, not {kind!r}")
    return kind


def check_event(event: object) -> None:
    if isinstance(event, type) or not hasattr(event, TOP_ONLY):
        raise TypeError(f"expected an instance of a subclass of ge.Event, not {event!r}")


def _is_scenes_method(subscription: Subscription) -> bool:
    return subscription._marked and subscription._members is None


def _in_order(subscriptions: Iterable[Subscription], kind: type) -> list[Subscription]:
    wanted = (each for each in subscriptions if issubclass(kind, each._kind))
    return sorted(wanted, key=lambda each: each._order)


@kind_for(Subscription)
class SubscriptionKind(Kind):
    name = "subscription"

    def claims(self, thing: Subscription, owner: Owner) -> bool:
        return thing._world is owner.store.world

    def read(self, thing: Subscription) -> Any:
        return thing._kind, Untracked(thing._handler), -thing._order[0], Untracked(thing._owner)

    def build(self, values: list[Any], source: Source) -> Subscription:
        kind, handler, priority, owner = map(source.value, values)
        if not callable(handler):
            raise TypeError("a subscription has nothing to call")
        priority, world = expect_number(priority, -1e18), source.owner.store.world
        subscription = Subscription(check_event_class(kind), handler, priority, owner, world)
        subscription.cancel()  # unless it is among the world's
        return subscription
