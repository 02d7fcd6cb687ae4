"""A world's entities: a table of columns for each class."""

from functools import partial
from typing import Any

from glengine._core.kinds import flat, pairs
from glengine._ext.ecs import checksum, field
from glengine._ext.ecs.store import Store
from glengine._ext.ecs.store_loader import dump_store
from glengine._ext.ecs.table import Table
from glengine._lazy import np
from glengine.ecs.character import Character
from glengine.ecs.codecs import MAIN_LAYER, digest_name
from glengine.ecs.entity import Entity, EntityType, check_entity_class, schema_of
from glengine.ecs.misspellings import watch_assignments
from glengine.events.bus import dispatcher_of
from glengine.world.changes import is_removed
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
        return new_table(self._store, cls) if table is None else table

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
        from glengine.world.snapshots.old_columns import defaults_of

        defaults = tuple(defaults_of(self._store, cls) for cls in palettes)
        return {"classes": tuple(palettes), "palettes": tuple(decoded), "defaults": defaults}

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        palettes, handles = saved.references
        for (cls, own), table in zip(palettes.items(), loading.natives["tables"], strict=True):
            self._fill(loading, cls, table["slots"], table["columns"], own, is_decoded=False)
        loading.entities.finish(handles)
        return self.index

    def load(self, document: Document, loading: Loading) -> Commit:
        from glengine.world.snapshots.old_columns import fit_columns

        tables, changes = loading.natives["tables"], document.changes
        classes = tuple(
            document.entity_class(encoded, is_needed=len(table["slots"]) > 0)
            for encoded, table in zip(document.encoded_part("classes")[1:], tables, strict=True)
        )
        expect_distinct(classes, EntityType, "classes")
        for twice in (cls for number, cls in enumerate(classes) if cls in classes[:number]):
            raise ValueError(f"a class is there twice: {twice.__name__}")
        defaults = document.part("defaults") or (None,) * len(classes)
        palettes, loose = map(pairs, document.part("palettes")), []
        for cls, table, old, own in zip(classes, tables, defaults, palettes, strict=True):
            watch_assignments(cls)
            count, stored = len(table["slots"]) // 4, table["columns"]
            columns, values = fit_columns(self._store, cls, count, stored, old, changes)
            if "image" in own:
                own["image"] = tuple(map(document.allowed.file, own["image"]))
            if "layer" in own:
                own["layer"] = tuple(changes.layer(name) or MAIN_LAYER for name in own["layer"])
            self._fill(loading, cls, table["slots"], columns, own, is_decoded=True)
            loose.append(values)
        loading.entities.finish([])
        for number, (cls, values) in enumerate(zip(classes, loose, strict=True)):
            for row, entity in enumerate(members(loading, number) if values else ()):
                document.loose[entity] = {name: each[row] for name, each in values.items()}
            for entity in members(loading, number) if is_removed(cls) else ():
                document.on_commit(partial(self._store.discard, entity))
        return self.index

    def _fill(
        self,
        loading: Loading,
        cls: type[Entity],
        slots: bytes,
        columns: dict[str, Any],
        palettes: Palettes,
        *,
        is_decoded: bool,
    ) -> None:
        cells = {
            name: b"".join(self._cell(cls, name, each, is_decoded) for each in palette)
            for name, palette in palettes.items()
            if name in columns
        }
        loading.entities.add(new_table(self._store, cls), slots, columns, cells)

    def _cell(self, cls: type[Entity], column: str, value: Any, is_decoded: bool) -> bytes:
        described, store = schema_of(cls).fields[column], self._store
        if described.kind == "name" and not is_decoded:
            return (store.code_of(value) or 0).to_bytes(4, "little")
        return described.to_bytes(store, value)

    def _members(self, cls: type[Entity]) -> list[Entity]:
        return self._store.members(self.by_class[cls])

    def index(self) -> None:
        """Call it when the store has other tables."""
        self.by_class, self.updated, self.has_characters = {}, [], False
        for table in self._store.tables:
            self._add(table)

    def _add(self, table: Table) -> None:
        cls = table.entity_class
        self.by_class[cls] = table
        self.has_characters |= issubclass(cls, Character)
        if cls.update is not Entity.update:
            self.updated.append(table)


def new_table(store: Store, cls: type[Entity]) -> Table:
    schema = schema_of(cls)
    on_destroy = None if cls.on_destroy is Entity.on_destroy else cls.on_destroy
    return field.new_table(store, cls, schema.columns, schema.fields, on_destroy)


def members(loading: Loading, number: int) -> list[Entity]:
    """The entities of one of the tables that are being loaded."""
    slots = np.frombuffer(loading.natives["tables"][number]["slots"], np.uint32)
    generations = np.frombuffer(loading.natives["generations"], np.uint32)[slots]
    both = zip(generations.tolist(), slots.tolist(), strict=True)
    return [loading.entities.entity(generation << 32 | slot) for generation, slot in both]


def _decoded(cls: type[Entity], column: str, palette: list[Any]) -> Values:
    described = schema_of(cls).fields[column]
    return tuple(map(described.codec.decode, palette) if described.kind == "name" else palette)
