"""Finds what in a game's data would not come back from JSON as it went in."""

import dataclasses
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any

import msgspec
import numpy as np
from msgspec import inspect as types

EXACT = (type(None), bool, int, float, str)
SCALARS = (types.NoneType, types.BoolType, types.IntType, types.FloatType, types.StrType)
ANY = types.AnyType()


def first_change(data: object, wanted: Any) -> str | None:
    """Where, and what, for data that is loaded as the type `wanted`. Nothing is constructed."""
    if wanted is Any and _is_record(data):
        wanted = type(data)  # its game would hardly want a dict back
    try:
        expected = _describe(wanted)
    except (TypeError, NameError):  # no load can take it
        expected = ANY
    change = _change(data, expected)
    return change and f"data{change}"


@lru_cache(maxsize=64)
def _describe(wanted: Any) -> types.Type:
    return types.type_info(wanted)


def _is_record(value: object) -> bool:
    is_attrs = hasattr(type(value), "__attrs_attrs__")
    return dataclasses.is_dataclass(value) or isinstance(value, msgspec.Struct) or is_attrs


def _change(value: Any, expected: types.Type) -> str | None:
    if type(value) in EXACT or (isinstance(value, np.generic) and value.dtype.kind in "biufU"):
        return None
    while isinstance(expected, types.Metadata):
        expected = expected.type
    if isinstance(expected, types.UnionType):
        changes = [_change(value, each) for each in expected.types if not isinstance(each, SCALARS)]
        return changes[0] if changes and all(changes) else None
    kind = type(value).__name__
    if isinstance(expected, types.AnyType):
        if type(value) not in (dict, list):
            return f", of type {kind}, will come back as a plain list, dict, string or number"
    elif _is_record(value) and (cls := getattr(expected, "cls", dict)) is not type(value):
        return f", of type {kind}, will come back as {cls.__name__}"
    if isinstance(value, Mapping):
        key_type = getattr(expected, "key_type", expected)
        if isinstance(key_type, types.AnyType | types.StrType):
            for key in value:
                if type(key) not in (str, np.str_):
                    return f" has the key {key!r:.40}, which will come back as a string"
    for place, part, its_type in _parts(value, expected):
        if type(part) not in EXACT and (change := _change(part, its_type)):
            return f"[{place!r:.40}]{change}" if not _is_record(value) else f".{place}{change}"
    return None


def _parts(value: Any, expected: Any) -> Iterator[tuple[Any, Any, types.Type]]:
    if hasattr(expected, "fields"):
        for field in expected.fields:
            if isinstance(value, Mapping):
                yield field.name, value.get(field.encode_name), field.type
            else:
                yield field.name, getattr(value, field.name, None), field.type
    elif isinstance(value, Mapping):
        yield from zip(value, value.values(), repeat(getattr(expected, "value_type", ANY)))
    elif isinstance(value, list | tuple | set | frozenset):
        each = getattr(expected, "item_types", None) or repeat(getattr(expected, "item_type", ANY))
        yield from zip(range(len(value)), value, each, strict=False)
