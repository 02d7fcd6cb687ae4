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
# What a load takes for each of these types. It takes no scalar for one of the HOLDERS.
SCALARS: dict[type, tuple[type, ...]] = {
    types.NoneType: (type(None),),
    types.BoolType: (bool,),
    types.IntType: (int,),
    types.FloatType: (float, int),
    types.StrType: (str,),
}
HOLDERS = (
    types.CollectionType, types.TupleType, types.DictType, types.DataclassType, types.StructType,
)  # fmt: skip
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
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    while isinstance(expected, types.Metadata):
        expected = expected.type
    is_scalar = type(value) in EXACT
    if _is_refused(value, expected) if is_scalar else _takes_only_scalars(value, expected):
        return f", {value!r:.40}, is not of the type that it is loaded as, so `load` will refuse it"
    if is_scalar:
        return None
    if isinstance(expected, types.UnionType):
        changes = [_change(value, each) for each in expected.types if type(each) not in SCALARS]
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
        is_plain = type(part) in SCALARS.get(type(its_type), EXACT if its_type == ANY else ())
        if not is_plain and (change := _change(part, its_type)):
            return f"[{place!r:.40}]{change}" if not _is_record(value) else f".{place}{change}"
    return None


def _is_refused(scalar: object, expected: types.Type) -> bool:
    if isinstance(expected, types.UnionType):
        return all(_is_refused(scalar, each) for each in expected.types)
    return isinstance(expected, HOLDERS) or type(scalar) not in SCALARS.get(type(expected), EXACT)


def _takes_only_scalars(value: object, expected: types.Type) -> bool:
    options = expected.types if isinstance(expected, types.UnionType) else (expected,)
    return isinstance(value, dict | list | tuple) and all(type(each) in SCALARS for each in options)


def _parts(value: Any, expected: Any) -> Iterator[tuple[Any, Any, types.Type]]:
    if hasattr(expected, "fields"):
        for field in expected.fields:
            if isinstance(value, Mapping) and field.encode_name in value:
                yield field.name, value[field.encode_name], field.type
            elif not isinstance(value, Mapping) and hasattr(value, field.name):
                yield field.name, getattr(value, field.name), field.type
    elif isinstance(value, Mapping):
        yield from zip(value, value.values(), repeat(getattr(expected, "value_type", ANY)))
    elif isinstance(value, list | tuple | set | frozenset):
        each = getattr(expected, "item_types", None) or repeat(getattr(expected, "item_type", ANY))
        yield from zip(range(len(value)), value, each, strict=False)
