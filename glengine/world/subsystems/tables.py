"""A world's entities: a table of columns for each class."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from glengine._core.kinds import flat, pairs
from glengine._ext.ecs import checksum, field
from glengine._ext.ecs.store_loader import dump_store
from glengine._ext.ecs.table import Table
from glengine._lazy import np
from glengine.ecs.character import Character
from glengine.ecs.codecs import digest_name
from glengine.ecs.entity import Entity, EntityType, check_entity_class, schema_of
from glengine.ecs.misspellings import watch_assignments
from glengine.events.bus import dispatcher_of
from glengine.world.simulation import Simulation
from glengine.world.subsystem import (
    Commit,
    Document,
    Loading,
    Saved,
    Subsystem,
    Values,
    expect_distinct,
)

Palettes = dict[str, list[Any]]  # by column: the Python values that its cells stand for


class Tables(Subsystem):
    name = "tables"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._store = simulation.store
        self.by_class: dict[type[Entity], Table] = {}
        self.updated: list[Table] = []  # of the classes that have an `update`
        self.has_characters = False

    def table_for(self, cls: type[Entity]) -> Table:
        """Call `adopt` after a spawn into a new one, so that a refused one leaves no trace."""
        check_entity_class(cls)
        table = self.by_class.get(cls)
        return self.new_table(cls) if table is None else table

    def new_table(self, cls: type[Entity]) -> Table:
        schema = schema_of(cls)
        on_destroy = None if cls.on_destroy is Entity.on_destroy else cls.on_destroy
        return field.new_table(self._store, cls, schema.columns, schema.fields, on_destroy)

    def adopt(self, cls: type[Entity]) -> None:
        watch_assignments(cls)
        self.subscribe(cls)
        for table in self._store.tables[len(self.by_class) :]:
            self._add(table)

    def spawn(self, cls: type[Entity], values: dict[str, Any]) -> Entity:
        """For what `World.spawn` does not do natively: a class's first, and an unknown name."""
        table, schema = self.table_for(cls), schema_of(cls)
        for name in values.keys() - schema.fields.keys() - schema.attributes:
            raise TypeError(schema.unknown(name))
        entity: Entity = field.spawn_one(self._store, table, values)
        if cls not in self.by_class:
            self.adopt(cls)
        return entity

    def subscribe(self, cls: type[Entity]) -> None:
        """The class's `@on` methods, for each of its own entities."""
        members = partial(self._members, cls)
        dispatcher_of(self.simulation.events).add_marked(cls, self._store.world, members)

    def digest(self) -> int:
        store = self._store
        names = np.array([digest_name(name) for name in store.names], np.uint64)
        words = [checksum.digest_free_ids(store)]
        for table in store.tables:
            words.append(digest_name(table.entity_class.__name__))
            words.append(checksum.digest_table(store, table, names))
        return checksum.combine(words)

    def checkpoint(self) -> Saved:
        generations, free, handles, tables = dump_store(self._store)
        palettes = {cls: table[2] for cls, table in zip(self.by_class, tables, strict=True)}
        stored = [{"slots": slots, "columns": columns} for slots, columns, _ in tables]
        natives = {"generations": generations, "free": free, "tables": stored}
        return Saved((), (palettes, handles), natives=natives)

    def describe(self, saved: Saved) -> dict[str, Values | None]:
        palettes: dict[type[Entity], Palettes] = saved.references[0]
        decoded = (
            flat({name: _decoded(cls, name, palette) for name, palette in each.items()})
            for cls, each in palettes.items()
        )
        return {"classes": tuple(palettes), "palettes": tuple(decoded)}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        palettes, handles = saved.references
        self._fill(loading, palettes.items(), is_decoded=False)
        loading.entities.finish(handles)
        return self._index

    def load(self, document: Document, loading: Loading) -> Commit:
        classes = document.part("classes")
        expect_distinct(classes, EntityType, "classes")
        if len(set(classes)) < len(classes):
            raise ValueError("a class is there twice")
        for cls in classes:
            watch_assignments(cls)
        palettes = map(pairs, document.part("palettes"))
        self._fill(loading, zip(classes, palettes, strict=True), is_decoded=True)
        loading.entities.finish([])
        return self._index

    def _fill(
        self, loading: Loading, classes: Iterable[tuple[Any, Palettes]], *, is_decoded: bool
    ) -> None:
        for (cls, palettes), table in zip(classes, loading.natives["tables"], strict=True):
            cells = {
                name: b"".join(self._cell(cls, name, each, is_decoded) for each in palette)
                for name, palette in palettes.items()
            }
            loading.entities.add(self.new_table(cls), table["slots"], table["columns"], cells)

    def _cell(self, cls: type[Entity], column: str, value: Any, is_decoded: bool) -> bytes:
        described = schema_of(cls).fields[column]
        if described.kind == "name" and not is_decoded:
            return (self._store.code_of(value) or 0).to_bytes(4, "little")
        return described.to_bytes(self._store, value)

    def _members(self, cls: type[Entity]) -> list[Entity]:
        return self._store.members(self.by_class[cls])

    def _index(self) -> None:
        self.by_class, self.updated, self.has_characters = {}, [], False
        for table in self._store.tables:
            self._add(table)

    def _add(self, table: Table) -> None:
        cls = table.entity_class
        self.by_class[cls] = table
        self.has_characters |= issubclass(cls, Character)
        if cls.update is not Entity.update:
            self.updated.append(table)


def _decoded(cls: type[Entity], column: str, palette: list[Any]) -> Values:
    described = schema_of(cls).fields[column]
    return tuple(map(described.codec.decode, palette) if described.kind == "name" else palette)
