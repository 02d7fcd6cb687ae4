"""A tween's channels: the columns and other attributes that it changes, each with its end value."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glengine._core import side_effects
from glengine._core.kinds import Untracked, expect, expect_number, value_or_silence
from glengine._ext.ecs.columns import DERIVED, KINDS, OBJECTS
from glengine._ext.ecs.field import Field
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.assets.color import Color, as_color
from glengine.ecs.array_values import to_cells
from glengine.ecs.codecs import Lifetime, SortOrigin
from glengine.ecs.entity import Entity, schema_of
from glengine.ecs.group import Group, Spawned, ids_of, owner_of
from glengine.errors import StaleEntityError, suggestion
from glengine.world.changes import is_removed

AXES = {"x": 0, "y": 1}


class ColumnChannel(NamedTuple):
    ids: NDArray[np.uint64]
    name: str
    parts: tuple[int, ...]
    ends: NDArray[np.float64]


class AttributeChannel(NamedTuple):
    target: object
    name: str
    end: float | Vec2 | Color


Channel = ColumnChannel | AttributeChannel


def read_channels(store: Store, target: object, values: dict[str, Any]) -> list[Channel]:
    if not isinstance(target, Entity | Group | Spawned | list | tuple):
        return [_attribute_channel(target, name, end) for name, end in values.items()]
    ids, cls = _entities(store, target)
    channels: list[Channel] = []
    for name, end in values.items() if len(ids) else ():
        field = schema_of(cls).fields.get(name)
        if field and field.opt_in_bit and any(_owns(store.entity(i), name) for i in ids.tolist()):
            field = None  # the game's own attribute
        if name in AXES:
            ends = np.array(end if np.ndim(end) else [finite_number(end, name)], float)
            if ends.shape not in ((1,), ids.shape) or not (abs(ends) <= 1e12).all():
                raise ValueError(f"{name} needs a finite number, or one for each of {len(ids)}")
            channels.append(ColumnChannel(ids, "position", (AXES[name],), ends))
        elif field is None or field.flags & DERIVED or type(field.codec) in (Lifetime, SortOrigin):
            # Such cells are not values.
            channels += [_attribute_channel(store.entity(one), name, end) for one in ids.tolist()]
        elif field.kind in ("real", "vector", "integer", "color") and not field.flags & OBJECTS:
            cells = to_cells(field, store, end, len(ids))
            ends = cells.view(KINDS[field.kind][0]).astype(float)
            channels.append(ColumnChannel(ids, name, tuple(range(ends.shape[1])), ends))
        else:
            raise TypeError(
                f"{field.label} is no number, vector or colour, so it cannot be tweened"
            )
    return channels


def _owns(entity: Any, name: str) -> bool:
    """Whether the game has given it, or its class, an attribute that hides a built-in field."""
    holder = next(each for each in (entity, *type(entity).__mro__) if name in vars(each))
    return not isinstance(vars(holder)[name], Field)


def _entities(store: Store, target: Any) -> tuple[NDArray[np.uint64], type[Entity]]:
    """Their ids, and the nearest class that they share."""
    if isinstance(target, Group | Spawned):
        owner, cls = owner_of(target)
        if owner is not store:
            raise ValueError("a world can tween only its own entities")
        return ids_of(target), cls
    entities: Sequence[Any] = (target,) if isinstance(target, Entity) else target
    shared = type(entities[0]) if entities else Entity
    for entity in entities:
        if not isinstance(entity, Entity):
            raise TypeError(f"a list to tween must hold entities, not {entity!r}")
        if not entity.alive:
            raise StaleEntityError(f"a destroyed {type(entity).__name__} cannot be tweened")
        if entity.world is not store.world:
            raise ValueError(f"a world can tween only its own entities, not {entity!r}")
        if not isinstance(entity, shared):
            shared = next(
                c for c in shared.__mro__ if isinstance(entity, c) and issubclass(c, Entity)
            )
    return np.array([store.id_of(entity) for entity in entities], np.uint64), shared


def _attribute_channel(target: object, name: str, end: Any) -> AttributeChannel:
    label = f"{type(target).__name__}.{name}"
    if not hasattr(target, name) and not hasattr(type(target), name):
        raise AttributeError(f"there is no {label} to tween{suggestion(name, dir(target))}")
    now = getattr(target, name)
    if isinstance(now, Real) and not isinstance(now, bool):
        return AttributeChannel(target, name, finite_number(end, label))
    if isinstance(now, Vec2) or (isinstance(now, tuple) and len(now) == 2):
        return AttributeChannel(target, name, finite_vector(end, label))
    if isinstance(now, str | tuple):
        as_color(now, label)
        return AttributeChannel(target, name, as_color(end, label))
    raise TypeError(f"{label} is {now!r}, and only a number, a vector or a colour can be tweened")


def start_of(channel: AttributeChannel) -> Any:
    read, gate = partial(getattr, channel.target, channel.name), side_effects.current()
    # `check` runs the tick again, and does not put back such a target as a widget.
    is_checked = gate is not None and gate.journal is not None and not gate.journal.predicts
    now = gate.memoized("tween start", read) if gate and is_checked else read()
    if isinstance(channel.end, Color):
        return as_color(now, channel.name)
    return (finite_vector if isinstance(channel.end, Vec2) else finite_number)(now, channel.name)


def blend(start: Any, end: Any, t: float) -> Any:
    if t == 1:
        return end
    if isinstance(end, Color):
        return Color(
            *(min(max(round(a + (b - a) * t), 0), 255) for a, b in zip(start, end, strict=True))
        )
    return start + (end - start) * t


def as_stored(channel: Channel) -> tuple[Any, ...]:
    if isinstance(channel, AttributeChannel):
        return channel.name, channel.end, Untracked(channel.target)
    return channel.name, channel.ends.tobytes(), channel.ids.tobytes(), channel.parts


def from_stored(encoded: Any, source: Any) -> Channel:
    _, name, end, target, *parts = encoded
    end = source.value(end)
    if not parts:
        if expect(str, name).startswith("__"):
            raise ValueError(f"{name} cannot be tweened")
        source.allowed.attribute(name)
        stand_in = SimpleNamespace(**{name: expect_tweenable(end)})
        target = value_or_silence(source, target, stand_in)
        new = source.changes.member(type(target), name)[0]
        is_gone = new is None or target is None or is_removed(type(target))
        return (
            AttributeChannel(stand_in, name, end) if is_gone else AttributeChannel(target, new, end)
        )
    axes = tuple(expect_number(expect(int, part), 0, 3) for part in source.value(*parts))
    ids, ends = np.frombuffer(target, np.uint64), np.frombuffer(end).reshape(-1, len(axes))
    if len(ends) not in (1, len(ids)) or not np.isfinite(ends).all():
        raise ValueError("a tween has impossible ends")
    for identity in ids.tolist():
        with suppress(ValueError):  # it was destroyed
            cls = type(source.value(["entity", identity]))
            if (new := column_name(cls, expect(str, name), source)) is None:
                return ColumnChannel(ids[:0], "position", axes, ends[:1])
            return ColumnChannel(ids, new, axes, ends)
    return ColumnChannel(ids, expect(str, name), axes, ends)


def column_name(cls: type[Entity], stored: str, source: Any) -> str | None:
    """What a column of a snapshot is called today. None if it is gone."""
    name: str | None = source.changes.member(cls, stored)[0]
    return name if name in schema_of(cls).fields else None


def expect_tweenable(value: Any) -> Any:
    if isinstance(value, Color):
        return as_color(value, "a tween's colour")
    if isinstance(value, Vec2):
        return finite_vector(value, "a tween")
    return expect_number(value, -1e18)
