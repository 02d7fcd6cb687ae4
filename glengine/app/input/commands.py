"""A game's commands as bytes: the class's name, the player, and the fields, in MessagePack."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec
import numpy as np

from glengine._ext.ecs.store import Store
from glengine.ecs.entity import Entity, EntityType
from glengine.events.dispatcher import Dispatcher
from glengine.events.event_types import Command
from glengine.net.input_frames import MAX_COMMAND
from glengine.net.messages import restore_vector, simplify
from glengine.world.snapshots.code import descendants
from glengine.world.world import simulation_of

Identity = Annotated[int, msgspec.Meta(ge=0)]  # of an entity


class Envelope(msgspec.Struct, array_like=True):
    name: str
    player: str
    fields: msgspec.Raw


class Field(NamedTuple):
    name: str
    stored: Any  # the type of what is sent
    entities: tuple[type[Entity], ...] = ()  # the classes that it refers to
    many: type | None = None  # list or tuple, if it holds several of them
    is_optional: bool = False


def encode(command: Command, player: str) -> bytes:
    """Raises TypeError or ValueError for what the other machines would refuse."""
    if not isinstance(command, Command):
        raise TypeError(f"expected an instance of a subclass of ge.Command, not {command!r:.80}")
    cls = type(command)
    try:
        values = [_stored(field, getattr(command, field.name)) for field in _fields_of(cls)]
        fields = msgspec.msgpack.encode(values, enc_hook=_simplify)
        _values_of(cls, fields)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{cls.__name__} does not fit its annotations: {error}") from None
    data = msgspec.msgpack.encode(Envelope(cls.__name__, player, msgspec.Raw(fields)))
    if len(data) > MAX_COMMAND:
        raise ValueError(
            f"a command is at most {MAX_COMMAND:,} bytes, and this {cls.__name__} has {len(data):,}"
        )
    return data


class Decoded(NamedTuple):
    cls: type[Command]
    player: str
    values: list[Any]

    def to_event(self, store: Store, player: str) -> Command | None:
        """Without the entities that are gone, or None if it cannot do without one of them."""
        values = {}
        for field, value in zip(_fields_of(self.cls), self.values, strict=True):
            if field.entities and value is not None:
                found = map(store.entity, _unpack_ids(value) if field.many else (value,))
                living = [each for each in found if isinstance(each, field.entities)]
                if not (living or field.many or field.is_optional):
                    return None
                value = field.many(living) if field.many else next(iter(living), None)
            values[field.name] = value
        return self.cls(**values, player=player)


def decode(data: bytes, dispatcher: Dispatcher) -> Decoded:
    """Raises ValueError. It depends on no world, and runs no handler."""
    if len(data) > MAX_COMMAND:
        raise ValueError("a command is too large")
    try:
        envelope = msgspec.msgpack.decode(data, type=Envelope)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"a command is malformed: {error}") from None
    found = [cls for cls in descendants(Command) if cls.__name__ == envelope.name]
    if not found:
        raise ValueError(f"the game has no command called {envelope.name!r:.40}")
    cls = max(reversed(found), key=lambda each: bool(dispatcher.worlds_hearing(each)))
    try:
        return Decoded(cls, envelope.player, _values_of(cls, envelope.fields))
    except (TypeError, ValueError) as error:
        raise ValueError(f"a {cls.__name__} is malformed: {error}") from None


def any_defined() -> bool:
    return bool(Command.__subclasses__())


def _values_of(cls: type[Command], data: bytes | msgspec.Raw) -> list[Any]:
    try:
        values = list(_decoder_of(cls).decode(data))
        _check_finite(msgspec.msgpack.decode(data))
    except (msgspec.DecodeError, RecursionError) as error:
        message = str(error)
        for number, field in enumerate(_fields_of(cls)):
            message = message.replace(f"`$[{number}]", f"`{field.name}")
        raise ValueError(message) from None
    for field, value in zip(_fields_of(cls), values, strict=True):
        if field.many and len(value) % 8:
            raise ValueError(f"`{field.name}` is no list of entities")
    return values


def _check_finite(value: object) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"it holds {value}")
    if isinstance(value, list | tuple | dict):
        for each in value.items() if isinstance(value, dict) else value:
            if type(each) is not int:
                _check_finite(each)


def _simplify(value: object) -> object:
    if isinstance(value, Entity):
        raise TypeError("an entity has to be annotated with its class, as a field or in a list")
    return simplify(value)


def _stored(field: Field, value: Any) -> Any:
    if not field.entities or (value is None and field.is_optional):
        return value
    if field.many and not isinstance(value, Iterable):
        raise TypeError(f"{field.name} needs a list of entities, not {value!r:.60}")
    entities = list(value) if field.many else [value]
    for each in entities:
        if not isinstance(each, field.entities):
            raise TypeError(f"{field.name} cannot hold {each!r:.60}")
    ids = list(map(simulation_of(entities[0].world).store.id_of, entities)) if entities else []
    return _pack_ids(ids) if field.many else ids[0]


def _pack_ids(ids: list[int]) -> bytes:
    """All their first bytes, then all their second, and so on, which deflates well."""
    return np.array(ids, "<u8").view("u1").reshape(-1, 8).T.tobytes()


def _unpack_ids(data: bytes) -> list[int]:
    ids: list[int] = np.frombuffer(data, "u1").reshape(8, -1).T.copy().view("<u8")[:, 0].tolist()
    return ids


@lru_cache(256)
def _decoder_of(cls: type[Command]) -> "msgspec.msgpack.Decoder[Any]":
    stored = tuple(field.stored for field in _fields_of(cls))
    return msgspec.msgpack.Decoder(tuple[stored], dec_hook=restore_vector)  # type: ignore[valid-type]


@lru_cache(256)
def _fields_of(cls: type[Command]) -> tuple[Field, ...]:
    own = (
        each for each in msgspec.structs.fields(cls) if each.name not in Command.__struct_fields__
    )
    return tuple(_field(each.name, each.type) for each in own)


def _field(name: str, annotation: Any) -> Field:
    origin, options = get_origin(annotation), _options(annotation)
    if origin in (list, Sequence) or (origin is tuple and get_args(annotation)[1:] == (...,)):
        items = _options(get_args(annotation)[0])
        if all(isinstance(each, EntityType) for each in items):
            return Field(name, bytes, items, tuple if origin is tuple else list)
    classes = tuple(each for each in options if each is not NoneType)
    if classes and all(isinstance(each, EntityType) for each in classes):
        is_optional = NoneType in options
        return Field(name, Identity | None if is_optional else Identity, classes, None, is_optional)
    return Field(name, annotation)


def _options(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
