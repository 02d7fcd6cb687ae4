"""Fits the stored columns of an entity class to the class as it is today."""

from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from glengine._ext.ecs.columns import KINDS, PRIVATE
from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2
from glengine.ecs.columns import BUILT_IN
from glengine.ecs.entity import Entity, schema_of
from glengine.world.changes import Changes

# A class's art. An entity that has not been given its own follows the class.
FOLLOWING = ("image", "shape", "layer", "pivot", "sort_origin")
HIDDEN = "built-in "  # begins the name of a built-in column whose own name the class has taken
BUILT_IN_KIND = ""

Defaults = dict[str, tuple[str, bytes]]  # by column: its kind if the game declared it, and a cell

_defaults: WeakKeyDictionary[type, bytes] = WeakKeyDictionary()
_decoder = msgspec.msgpack.Decoder(Defaults)


def defaults_of(store: Store, cls: type[Entity]) -> bytes:
    """Of the fields that it declares, and of the built-in ones that it sets. As MessagePack."""
    if cls not in _defaults:
        found: Defaults = {}
        for field in schema_of(cls).columns:
            name = field.name.removeprefix(HIDDEN)
            if not field.built_in:
                found[name] = field.kind, field.to_bytes(store, field.default)
            elif name not in FOLLOWING and not field.flags & PRIVATE:
                cell = field.to_bytes(store, field.default)
                if cell != field.to_bytes(store, BUILT_IN[name].default):
                    found[field.name] = BUILT_IN_KIND, cell
        _defaults[cls] = msgspec.msgpack.encode(found)
    return _defaults[cls]


def fit_columns(
    store: Store,
    cls: type[Entity],
    count: int,
    stored: dict[str, Any],
    defaults: bytes | None,
    changes: Changes,
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The columns that load as they are, and the values of those that need converting.

    Format 1 has no `defaults`.
    """
    if not count or (defaults == defaults_of(store, cls) and not changes.members):
        return stored, {}
    schema, old = schema_of(cls), {} if defaults is None else _decoder.decode(defaults)
    today = {field.name: field for field in schema.columns}
    columns: dict[str, Any] = {}
    loose = {}
    for name, data in ({name: cell for name, (_, cell) in old.items()} | stored).items():
        kind = old[name][0] if name in old else BUILT_IN_KIND
        new, converters = changes.member(cls, name)
        if new is None:
            continue
        if defaults is None:
            columns |= {name: data} if name in today else {}
        elif kind == BUILT_IN_KIND:
            own = name.removeprefix(HIDDEN)
            columns[HIDDEN + own if HIDDEN + own in today else own] = data
        elif new in today and today[new].kind == kind and not (converters or today[new].built_in):
            columns[new] = data
        elif new in today or new in schema.attributes:
            loose[name] = _values(kind, data, count)
    return columns, loose


def _values(kind: str, data: bytes, count: int) -> list[Any]:
    dtype, shape = KINDS[kind]
    cells = np.broadcast_to(np.frombuffer(data, dtype).reshape(-1, *shape), (count, *shape))
    return [Vec2(*cell) for cell in cells.tolist()] if kind == "vector" else cells.tolist()
