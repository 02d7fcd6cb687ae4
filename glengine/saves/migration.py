"""What a game tells the engine about one of its updates."""

from collections.abc import Callable
from typing import Any

from glengine.ecs.columns import BUILT_IN, RESERVED_NAME_IDS
from glengine.world.changes import Changes, MemberChange


class Migration:
    """What each of a `Saves`' `game_migrations` is given, to say what has changed in the game.

    Name each class and field as it was called at that point.
    """

    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    def rename(self, old: str, new: str | type) -> None:
        """A class, a function, or a method or script such as "Play.next_wave"."""
        self._changes.rename(_name(old), _name(new))

    def remove(self, name: str) -> None:
        """A class, whose entities are destroyed, or a function, method or script."""
        self._changes.rename(_name(name), None)

    def rename_field(self, cls: str | type, old: str, new: str) -> None:
        """Of an entity, a scene or a class of the game's own, and of its subclasses."""
        self._changes.members.append(MemberChange(_name(cls), _own(old), _own(new)))

    def convert_field(self, cls: str | type, name: str, convert: Callable[[Any], Any]) -> None:
        """`convert` takes each stored value, and returns the new one."""
        self._changes.members.append(MemberChange(_name(cls), _own(name), name, _callable(convert)))

    def reset_field(self, cls: str | type, name: str) -> None:
        """Forget the stored values, so that it has the class's default."""
        self._changes.members.append(MemberChange(_name(cls), _name(name), None))

    def rename_layer(self, old: str, new: str | None) -> None:
        """With None, the layer is dropped, and its entities go to "main"."""
        self._changes.layers.append((_name(old), None if new is None else _name(new)))

    def rename_map(self, old: str, new: str) -> None:
        """A map's file."""
        self._changes.maps.append((_name(old), _name(new)))

    def then(self, change: Callable[[Any], object]) -> None:
        """Call it with the loaded scene, after all migrations and before the scene is shown."""
        self._changes.hooks.append(_callable(change))


def _name(name: object) -> str:
    if not isinstance(name, str | type) or not name:
        raise TypeError(f"expected a name, not {name!r:.60}")
    return name if isinstance(name, str) else name.__name__


def _own(name: str) -> str:
    if _name(name) in BUILT_IN and BUILT_IN[name].checksum_id in RESERVED_NAME_IDS:
        raise ValueError(f"{name} is a field of every entity: change it in a `then` function")
    return name


def _callable(function: Any) -> Any:
    if not callable(function):
        raise TypeError(f"expected a function, not {function!r:.60}")
    return function
