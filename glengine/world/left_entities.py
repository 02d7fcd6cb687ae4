"""The entities of a map that the game has left, as values, and how they come back."""

from collections.abc import Iterable, Mapping
from types import MethodType
from typing import Any, NamedTuple

from glengine._ext.ecs.field import own_values
from glengine._ext.ecs.store import Store
from glengine._ext.events.timers import Timer
from glengine.ai.states import StateMachine, hand_over
from glengine.ecs.defaults import COPIES, copy_of, state_defaults
from glengine.ecs.entity import Entity, schema_of
from glengine.world import map_objects
from glengine.world.changes import is_removed
from glengine.world.map_objects import Plan
from glengine.world.references import is_number, with_entities, with_numbers
from glengine.world.subsystems.tables import new_table

LOCAL = ("local_position", "local_angle")
# The engine's modules whose objects work for one entity, and so end with it.
RUNNING = ("glengine.scripts.script", "glengine.physics", "glengine.world", "glengine.events.dis")

Values = dict[str, Any]


class Record(NamedTuple):
    object_id: str | None  # None for one that the game made
    cls: type[Entity] | None  # None for an object that was destroyed
    changed: Values
    untouched: Values  # at the class's default, so a property that is added to the map wins
    undeclared: Values  # no checksum counts these


def leave(
    store: Store, left: list[Entity], plans: Mapping[str, Plan], placed: Mapping[str, Entity]
) -> tuple[Record, ...]:
    """Take those entities out of the world."""
    ids = {entity: key for key, entity in placed.items()}
    numbers = {entity: number for number, entity in enumerate(left)}
    records = []
    for entity in left:
        key = ids.get(entity)
        planned = {} if key is None else map_objects.fingerprints(store, plans[key])
        parts = _values_of(store, entity, planned, ids)
        swap = (with_numbers(part, numbers) for part in parts)
        records.append(Record(key, type(entity), *swap))
    for entity in left:
        store.discard(entity)
    gone = (key for key, entity in placed.items() if entity not in numbers)
    return *records, *(Record(key, None, {}, {}, {}) for key in gone)


def _values_of(
    store: Store,
    entity: Entity,
    planned: Mapping[str, object],
    ids: Mapping[Entity, str],
) -> tuple[Values, Values, Values]:
    schema, own, in_use = schema_of(type(entity)), vars(entity), own_values(entity)
    changed: Values = {}
    untouched: Values = {}
    for name, field in schema.fields.items():
        is_wanted = not field.built_in or name in in_use or name in planned
        if is_wanted and name not in own and hasattr(entity, name):
            value = getattr(entity, name)
            mark = map_objects.fingerprint(store, type(entity), name, value, ids)
            if name in planned:
                changed |= {name: value} if mark != planned[name] else {}
            elif mark != map_objects.fingerprint(store, type(entity), name, field.default, ids):
                changed[name] = value
            elif not field.built_in:
                untouched[name] = value
    untouched |= state_defaults(type(entity), schema.attributes)
    undeclared: Values = {}
    for name, value in sorted(own.items()):  # a load changes their order, and a checksum counts it
        if name not in schema.attributes:
            undeclared |= {name: value} if name != COPIES else {}
        elif name not in planned or planned[name] != map_objects.fingerprint(
            store, type(entity), name, value, ids
        ):
            changed[name] = value
    untouched = {n: v for n, v in untouched.items() if n not in changed and n not in planned}
    return changed, untouched, undeclared


def come_back(
    store: Store, records: tuple[Record, ...], plans: Mapping[str, Plan], layers: Iterable[str]
) -> dict[str, Entity]:
    """Spawn them, and the objects that the map has gained. Returns the map's, by their ids."""
    arrival = _Arrival(store, records, plans, set(layers))
    return arrival.spawn_all()


class _Arrival:
    def __init__(
        self, store: Store, records: tuple[Record, ...], plans: Mapping[str, Plan], layers: set[str]
    ) -> None:
        self._store, self._plans, self._layers = store, plans, layers
        self._waiting: dict[int, Record] = {}
        self._made: dict[int, Entity] = {}
        self._placed: dict[str, Entity] = {}
        for number, record in enumerate(records):
            key, cls, *_ = record
            if key is None:
                self._waiting |= {} if cls is None or is_removed(cls) else {number: record}
            elif key in plans and cls is None:
                self._placed[key] = store.dead_handle(new_table(store, plans[key].cls))
            elif key in plans and cls is plans[key].cls:
                self._waiting[number] = record
        self._records = dict(self._waiting)

    def spawn_all(self) -> dict[str, Entity]:
        # What an `on_spawn` makes is most often a child, and never one of the map's objects.
        records = self._records
        for number in sorted(
            records, key=lambda n: (records[n].object_id is None, "parent" in records[n].changed)
        ):
            if number in self._waiting:
                self._spawn(number)
        for number, entity in self._made.items():
            if (key := records[number].object_id) is not None:
                self._placed[key] = entity
        new = {key: plan for key, plan in self._plans.items() if key not in self._placed}
        placed = map_objects.place(self._store, new, self._placed)
        for number, entity in self._made.items():
            if entity.alive:
                self._restore(entity, records[number], placed)
        return placed

    def _values(self, record: Record, placed: Mapping[str, Entity]) -> Values:
        plan = None if record.object_id is None else self._plans[record.object_id]
        planned = {} if plan is None else map_objects.values_of(plan, placed)
        values = copy_of(record.untouched) | planned | record.changed
        if values.get("layer") not in self._layers:
            values.pop("layer", None)
        return with_entities(values, self._made.get)  # type: ignore[no-any-return]

    def _spawn(self, number: int) -> None:
        record, store = self._waiting.pop(number), self._store
        assert record.cls is not None
        values = self._values(record, {})
        values.pop("parent", None)
        if record.cls.on_spawn is Entity.on_spawn:
            self._made[number] = store.world.spawn(record.cls, **values)
            return
        counts = {table: len(table) for table in store.tables}
        self._made[number] = maker = store.world.spawn(record.cls, **copy_of(values))
        grown = [(table, len(table) - counts.get(table, 0)) for table in store.tables]
        ids = [
            each for table, more in grown if more > 0 for each in store.ids(table, more).tolist()
        ]
        for entity in [store.entity(each) for each in ids]:
            if entity is not maker:
                self._match(entity, number)

    def _match(self, entity: Entity, maker: int) -> None:
        """One that an `on_spawn` has made again stands for the one that it made before."""
        held = [*self._records[maker].changed.values(), *self._records[maker].undeclared.values()]
        held = [each[1] for each in held if is_number(each)]
        first = None
        for number, (key, cls, changed, *_) in self._waiting.items():
            if key is None and cls is type(entity):
                is_own = number in held or (
                    is_number(up := changed.get("parent")) and up[1] == maker
                )
                if is_own or first is None:
                    first = number
                if is_own:
                    break
        if first is None:
            self._store.discard(entity)
        else:
            del self._waiting[first]
            self._made[first] = entity

    def _restore(self, entity: Entity, record: Record, placed: Mapping[str, Entity]) -> None:
        values, own = self._values(record, placed), vars(entity)
        if record.object_id is not None and "parent" not in record.changed:
            map_objects.adopt(values.pop("parent", None), entity)
            values = {name: getattr(entity, name) for name in LOCAL if entity.parent} | values
            values["parent"] = entity.parent
        if (parent := values.get("parent")) is not None and not parent.alive:
            values["parent"] = None
        altered = own_values(entity)  # by `on_spawn`, if it is not among the values
        for name, field in schema_of(type(entity)).fields.items():
            if name in values:
                setattr(entity, name, values.pop(name))
            elif name in altered and field.built_in and not field.opt_in_bit:
                setattr(entity, name, field.default)
        for name, value in (values | with_entities(record.undeclared, self._made.get)).items():
            if type(value) is StateMachine:
                own[name] = hand_over(value, entity, own.get(name))
            elif name not in own or not _has_ended(value):
                own[name] = value


def _has_ended(value: Any) -> bool:
    if isinstance(value, MethodType):
        return isinstance(value.__self__, Entity) and not value.__self__.alive
    return isinstance(value, Timer) or type(value).__module__.startswith(RUNNING)
