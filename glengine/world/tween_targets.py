"""What a tween is to change: columns, which native code moves, and other attributes."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ecs.columns import DERIVED, KINDS, OBJECTS
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.assets.color import Color, as_color
from glengine.errors import StaleEntityError, suggestion
from glengine.world.array_values import to_cells
from glengine.world.entity import Entity
from glengine.world.group import Group, Spawned

AXES = {"x": 0, "y": 1}


class ColumnGoal(NamedTuple):
    ids: NDArray[np.uint64]
    name: str
    parts: tuple[int, ...]
    ends: NDArray[np.float64]


class AttributeGoal(NamedTuple):
    target: object
    name: str
    end: float | Vec2 | Color


Goal = ColumnGoal | AttributeGoal


def read_goals(store: Store, target: object, values: dict[str, Any]) -> list[Goal]:
    if not isinstance(target, Entity | Group | Spawned | list | tuple):
        return [_attribute_goal(target, name, end) for name, end in values.items()]
    ids, cls = _entities(store, target)
    goals: list[Goal] = []
    for name, end in values.items() if len(ids) else ():
        field = cls._schema.fields.get(name)
        if name in AXES:
            ends = np.array(end if np.ndim(end) else [finite_number(end, name)], float)
            if ends.shape not in ((1,), ids.shape) or not (abs(ends) <= 1e12).all():
                raise ValueError(f"{name} needs a finite number, or one for each of {len(ids)}")
            goals.append(ColumnGoal(ids, "position", (AXES[name],), ends))
        elif field is None or field.flags & DERIVED or name == "lifetime":  # cells are not values
            goals += [_attribute_goal(store.entity(one), name, end) for one in ids.tolist()]
        elif field.kind in ("real", "vector", "integer", "color") and not field.flags & OBJECTS:
            cells = to_cells(field, store, end, len(ids))
            ends = cells.view(KINDS[field.kind][0]).astype(float)
            goals.append(ColumnGoal(ids, name, tuple(range(ends.shape[1])), ends))
        else:
            raise TypeError(
                f"{field.label} is no number, vector or colour, so it cannot be tweened"
            )
    return goals


def _entities(store: Store, target: Any) -> tuple[NDArray[np.uint64], type[Entity]]:
    """Their ids, and the nearest class that they share."""
    if isinstance(target, Group | Spawned):
        if target._store is not store:
            raise ValueError("a world can tween only its own entities")
        return target._identities(), target._class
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


def _attribute_goal(target: object, name: str, end: Any) -> AttributeGoal:
    label = f"{type(target).__name__}.{name}"
    if not hasattr(target, name):
        raise AttributeError(f"there is no {label} to tween{suggestion(name, dir(target))}")
    now = getattr(target, name)
    if isinstance(now, Real) and not isinstance(now, bool):
        return AttributeGoal(target, name, finite_number(end, label))
    if isinstance(now, Vec2) or (isinstance(now, tuple) and len(now) == 2):
        return AttributeGoal(target, name, finite_vector(end, label))
    if isinstance(now, str | tuple):
        as_color(now, label)
        return AttributeGoal(target, name, as_color(end, label))
    raise TypeError(f"{label} is {now!r}, and only a number, a vector or a colour can be tweened")


def start_of(goal: AttributeGoal) -> Any:
    now = getattr(goal.target, goal.name)
    if isinstance(goal.end, Color):
        return as_color(now, goal.name)
    return (finite_vector if isinstance(goal.end, Vec2) else finite_number)(now, goal.name)


def blend(start: Any, end: Any, t: float) -> Any:
    if t == 1:
        return end
    if isinstance(end, Color):
        return Color(
            *(min(max(round(a + (b - a) * t), 0), 255) for a, b in zip(start, end, strict=True))
        )
    return start + (end - start) * t
