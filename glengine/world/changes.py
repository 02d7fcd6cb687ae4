"""What a game's migrations say has changed since a save was made."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from glengine._core.annotations import annotations_of
from glengine.ecs.entity import Entity, EntityType

REMOVED = "removed "  # begins the name of a class that stands for one that is gone

Convert = Callable[[Any], Any]


class MemberChange(NamedTuple):
    owner: str  # the class, by its newest name
    name: str
    new: str | None
    convert: Convert | None = None


@dataclass
class Changes:
    """Each list is in the order of the changes. None is the new name of what was removed."""

    names: list[tuple[str, str | None]] = field(default_factory=list)
    members: list[MemberChange] = field(default_factory=list)
    layers: list[tuple[str, str | None]] = field(default_factory=list)
    maps: list[tuple[str, str]] = field(default_factory=list)
    hooks: list[Callable[[Any], object]] = field(default_factory=list)
    # What a load has come across, for `doubts`: each stored field's class, and its names in turn.
    met: set[tuple[type, tuple[str, ...]]] = field(default_factory=set)

    def rename(self, old: str, new: str | None) -> None:
        self.names.append((old, new))
        for place, change in enumerate(self.members):
            if change.owner == old and new is not None:
                self.members[place] = change._replace(owner=new)
        owner, _, name = old.rpartition(".")
        if owner:
            self.members.append(MemberChange(owner, name, new and new.rpartition(".")[2]))

    def code(self, name: str) -> str | None:
        """The qualified name of a class or function, or of something inside one."""
        for old, new in self.names:
            if found := re.search(rf"(?:^|(?<=<locals>\.)){re.escape(old)}(?=$|\.)", name):
                if new is None:
                    return None
                name = name[: found.start()] + new + name[found.end() :]
        return name

    def member(self, cls: type, name: str) -> tuple[str | None, list[Convert]]:
        """A field's or a method's name, and the functions that its value goes through."""
        converters, names = [], [name]
        for change in self.members:
            if change.name == name and any(
                change.owner in (base.__name__, base.__qualname__) for base in cls.__mro__
            ):
                if change.new is None:
                    self.met.add((cls, tuple(names)))
                    return None, []
                names.append(name := change.new)
                converters += [change.convert] if change.convert else []
        if len(names) > 1:
            self.met.add((cls, tuple(names)))
        return name, converters

    def doubts(self) -> Iterator[str]:
        """After a load: the changes of fields that a slip in a name may have spoilt."""
        seen = {
            (base.__name__, n) for cls, names in self.met for base in cls.__mro__ for n in names
        }
        for owner, name, *_ in self.members:
            if (owner, name) not in seen and all(old != f"{owner}.{name}" for old, _ in self.names):
                yield f"a migration names {owner}.{name}, which is not in this save"
        for cls, (old, *_, new) in (each for each in self.met if len(each[1]) > 1):
            if not hasattr(cls, new) and not any(new in annotations_of(b) for b in cls.__mro__):
                yield f"a migration turns {old} into {cls.__name__}.{new}, which is not declared"

    def values(self, cls: type, stored: dict[str, Any]) -> dict[str, Any]:
        """An object's fields. The lists and objects in them have to be whole."""
        if not self.members:
            return dict(stored)
        values = {}
        for old, value in stored.items():
            name, converters = self.member(cls, old)
            for convert in converters:
                try:
                    value = convert(value)
                except Exception as error:
                    raise ValueError(
                        f"converting {cls.__name__}.{name} from {value!r:.60} raised {error!r}"
                    ) from error
            if name is not None and (name != old or name not in values):
                values[name] = value
        return values

    def layer(self, name: str) -> str | None:
        for old, new in self.layers:
            if name == old:
                if new is None:
                    return None
                name = new
        return name

    def map_file(self, file: str) -> str:
        for old, new in self.maps:
            if file == old or file.endswith(f"/{old}"):
                file = file.removesuffix(old) + new
        return file


@lru_cache(maxsize=4096)
def removed_class(name: str) -> type[Entity]:
    """It keeps the place of a class that is gone, so that a save's other tables keep theirs."""
    name = REMOVED + name.removeprefix(REMOVED)
    return EntityType(name, (Entity,), {"__module__": __name__})  # type: ignore[return-value]


def is_removed(cls: object) -> bool:
    return isinstance(cls, EntityType) and cls.__module__ == __name__


def nothing(*arguments: object, **options: object) -> None:
    """In the place of a function that is gone, or of a call to a sound of another process."""
