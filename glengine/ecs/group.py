"""Many entities at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import index
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast, overload

from glengine._ext.ecs.changes import ArrayView
from glengine._ext.ecs.columns import DERIVED, KINDS, OBJECTS
from glengine._ext.ecs.field import Field, assign
from glengine._ext.ecs.store import Store, living
from glengine._ext.ecs.table import Table, join, view
from glengine._lazy import np
from glengine.ecs.array_values import to_cells
from glengine.ecs.entity import Entity, schema_of
from glengine.errors import StaleEntityError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

E = TypeVar("E", bound=Entity)


class Group(Generic[E]):
    """The live entities of a class and its subclasses: class by class, oldest first.

    Each numeric field is a numpy array that writes through, with a row for each entity. An array
    turns read-only once an entity in it is spawned or destroyed, so ask for it again. Assigning
    to a field sets it for all, from one value or from one for each.
    """

    __slots__ = ("_class", "_store", "_version", "_viewed", "_views")

    def __init__(self, store: Store, cls: type[E]) -> None:
        self._store = store
        self._class = cls
        self._viewed: tuple[Table, ...] = ()  # the tables that `_views` are of
        self._views: dict[str, ArrayView] = {}
        self._version = -1  # of the store's tables, when those were looked up

    def __len__(self) -> int:
        return sum(map(len, self._tables))

    def __iter__(self) -> Iterator[E]:
        """Those alive when the loop starts and when their turn comes."""
        return living([self._store.members(table) for table in self._tables])

    def __contains__(self, entity: object) -> bool:
        return (
            isinstance(entity, self._class) and entity.alive and entity.world is self._store.world
        )

    def __getitem__(self, row: int) -> E:
        place = index(row) + (len(self) if row < 0 else 0)
        for table in self._tables:
            if 0 <= place < len(table):
                return cast(E, self._store.at(table, place))
            place -= len(table)
        raise IndexError(f"there is no {self._class.__name__} {row} in a group of {len(self)}")

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name in Group.__slots__:
            raise AttributeError(name)
        known = self._views.get(name) if self._version == self._store.tables_version else None
        if known is not None and (array := known.lend()) is not None:
            return array
        field, tables = self._field(name), self._tables
        if field.flags & (OBJECTS | DERIVED):
            values = (field.__get__(entity, self._class) for entity in self)
            array = np.fromiter(values, float if field.flags & DERIVED else object)
            array.setflags(write=False)
            return array
        if not tables:
            dtype, shape = KINDS[field.kind]
            return np.zeros((0, *shape), dtype)
        # Join the column of all related classes first, or a base's array would move this one.
        bases = [base for base in self._class.__mro__ if _has_field(base, field)]
        related = self._store.tables_of(bases[-1] if bases else self._class)
        self._store.compact_tables(related)
        join(_parts(related, field))
        self._views[name] = made = view(_parts(tables, field), field.label)
        return cast("NDArray[Any]", made.lend())

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Group.__slots__:
            object.__setattr__(self, name, value)
            return
        field, tables = self._field(name), self._tables
        known = self._views.get(name)
        if known is not None and known.is_array(value):  # as after `+=`
            field.check(value)
            return
        cells = to_cells(field, self._store, value, len(self))
        start = 0
        for table in filter(len, tables):
            rows = cells if len(cells) == 1 else cells[start : start + len(table)]
            assign(self._store, table, field, rows)
            start += len(table)

    def destroy(self, which: ArrayLike | None = None) -> None:
        """Destroy them all, or those that a boolean mask or an array of rows picks."""
        ids = self._identities()
        if which is not None:
            picked = np.asarray(which)
            try:
                ids = np.atleast_1d(ids[picked]) if picked.size else ids[:0]
            except IndexError as error:
                raise ValueError(f"cannot pick from {self!r}: {error}") from None
        self._store.destroy_all(np.ascontiguousarray(ids))

    def __repr__(self) -> str:
        return f"<Group of {len(self)} {self._class.__name__}>"

    def _identities(self) -> NDArray[np.uint64]:
        return np.concatenate([np.zeros(0, np.uint64), *map(self._store.ids, self._tables)])

    def _field(self, name: str) -> Field:
        schema = schema_of(self._class)
        if name in schema.attributes:
            raise AttributeError(
                f"{schema.name}.{name} is not a column: annotate it as int, float, bool or Vec2"
            )
        if name not in schema.fields:
            raise AttributeError(schema.unknown(name))
        return schema.fields[name]

    @property
    def _tables(self) -> tuple[Table, ...]:
        if self._version != self._store.tables_version:
            self._version, tables = self._store.tables_version, self._store.tables_of(self._class)
            if tables != self._viewed:
                self._viewed, self._views = tables, {}
        return self._viewed


def _has_field(cls: type, field: Field) -> bool:
    if cls is Entity or not issubclass(cls, Entity):
        return False
    other = schema_of(cls).fields.get(field.name)
    return other is not None and other.built_in == field.built_in


def _parts(tables: tuple[Table, ...], field: Field) -> list[tuple[Table, int]]:
    if field.built_in:
        return [(table, field.index) for table in tables]
    return [(table, schema_of(table.entity_class).fields[field.name].index) for table in tables]


class Spawned(Sequence[E]):
    """What `spawn_many` made. An entity gets its Python object only when it is asked for."""

    def __init__(self, store: Store, cls: type[E], ids: NDArray[np.uint64]) -> None:
        self._store = store
        self._class = cls
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[E]:
        entities = map(self._store.entity, self._ids.tolist())
        return (entity for entity in entities if entity is not None)

    @overload
    def __getitem__(self, at: int) -> E: ...
    @overload
    def __getitem__(self, at: slice) -> Spawned[E]: ...
    def __getitem__(self, at: int | slice) -> E | Spawned[E]:
        if isinstance(at, slice):
            return Spawned(self._store, self._class, self._ids[at])
        entity = self._store.entity(int(self._ids[at]))
        if entity is None:
            raise StaleEntityError(f"entity {at} of those spawned together was destroyed")
        return cast(E, entity)

    def _identities(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self._ids)


def owner_of(group: Group[Any] | Spawned[Any]) -> tuple[Store, type[Entity]]:
    """The store that its entities are in, and their class."""
    return group._store, group._class


def ids_of(group: Group[Any] | Spawned[Any]) -> NDArray[np.uint64]:
    return group._identities()
