"""Reads the body of an entity class into the columns that it needs."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from glengine._core.annotations import annotations_of
from glengine._core.slips import warn_once
from glengine._ext.ecs.columns import LOCAL, PRIVATE, SPARSE_HASH
from glengine._ext.ecs.field import Field
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import Vec2
from glengine.assets.shader import Shader, use_for_sprites
from glengine.ecs import codecs
from glengine.ecs.columns import (
    ALWAYS_HASHED_IDS,
    BODIES,
    BUILT_IN,
    RESERVED_NAME_IDS,
    BuiltInFields,
    ColumnSpec,
)
from glengine.ecs.defaults import copying_descriptors
from glengine.ecs.draw_position import assigns_draw_position
from glengine.errors import suggestion

# The annotations that make a column: its kind, and its default if the class gives none.
DECLARABLE: dict[str, tuple[str, Any]] = {
    "int": ("integer", 0),
    "float": ("real", 0.0),
    "bool": ("flag", False),
    "Vec2": ("vector", Vec2()),
}
# The built-in fields whose names a released game may already use for something else.
LATER_FIELDS = tuple(
    name
    for name, spec in BUILT_IN.items()
    if spec.checksum_id not in RESERVED_NAME_IDS and not spec.flags & PRIVATE
)


class Unset:
    """Hides an inherited field from a class that annotates its name as an ordinary attribute."""

    def __init__(self, label: str) -> None:
        self._label = label

    def __get__(self, entity: object, owner: type) -> NoReturn:
        raise AttributeError(f"{self._label} has not been set")


class Schema:
    """The columns of one entity class, and the other attributes that `spawn` may set."""

    def __init__(self, cls: type, folder: Path) -> None:
        self.name = cls.__name__
        self.folder = folder
        self.body = dict(vars(cls))  # as written, before fields take the defaults' place
        lineage = [
            (base, self if base is cls else vars(base).get("_schema"))
            for base in cls.__mro__
            if base not in (BuiltInFields, Handle, object)
        ]
        defaults: dict[str, Any] = {}
        for base, schema in reversed(lineage):
            defaults.update(schema.body if schema else vars(base))
        declared, plain = _read_annotations(cls, [base for base, _ in reversed(lineage)])
        self.shader: Shader | None = getattr(cls, "_sprite_shader", None)
        if self.shader is not None:
            use_for_sprites(self.shader)
        # An inherited image is found beside the class that named it.
        named_in = [s.folder for _, s in lineage if s and s.body.get("image") is not None]
        folders = tuple(dict.fromkeys([*named_in[:1], folder, *named_in[1:]]))

        specs = dict(BUILT_IN)
        specs["image"] = replace(specs["image"], codec=codecs.Picture(folders))
        if defaults.get("_walks"):
            specs["body"] = replace(specs["body"], codec=codecs.Choice(*BODIES, "character"))
        # A name that the game had before the engine did stays the game's. The column is still in
        # the table, under a name that no attribute can have.
        taken = {name for name in {*defaults, *declared, *plain} & specs.keys() if _yields(name)}
        _warn_of_hidden_fields(cls, self.body)
        given = {
            name: value
            for base, _ in reversed(lineage)
            for name, value in vars(base).get("_later_defaults", {}).items()
        }
        specs = {f"built-in {name}" if name in taken else name: specs[name] for name in specs}
        for name, value in given.items():
            defaults[f"built-in {name}" if name in taken else name] = value
        for name, type_name in declared.items():
            kind, zero = DECLARABLE[type_name]
            specs[name] = ColumnSpec(
                -1, kind, zero, low=-sys.float_info.max, high=sys.float_info.max
            )
        self.columns = tuple(
            _make_field(
                f"{self.name}.{name}",
                index,
                spec,
                defaults.get(name, spec.default),
                is_opt_in=name in LATER_FIELDS
                and not (name in {*taken, *given} or spec.flags & LOCAL),
            )
            for index, (name, spec) in enumerate(specs.items())
        )
        self.fields = {
            field.name: field
            for field in self.columns
            if field.name.isidentifier() and not field.flags & PRIVATE
        }
        # What the class needs in its own namespace, in front of whatever its bases have.
        # An opt-in field is inherited, so that a later assignment to a base's attribute shows.
        is_root = not any(schema for _, schema in lineage[1:])
        self.descriptors: dict[str, Any] = {
            **{name: defaults.get(name, Unset(f"{self.name}.{name}")) for name in sorted(taken)},
            **{name: each for name, each in self.fields.items() if is_root or not each.opt_in_bit},
        }
        # The game's own use of this name comes first too, even in a base that follows Entity.
        is_used = "draw_position" in {*defaults, *plain} or assigns_draw_position(defaults.values())
        if is_used and "draw_position" not in declared:
            unset = Unset(f"{self.name}.draw_position")
            self.descriptors["draw_position"] = defaults.get("draw_position", unset)
        plain |= {
            name
            for name, value in defaults.items()
            if name.isidentifier() and not name.startswith("_") and not hasattr(value, "__get__")
        }
        self.attributes = plain - self.fields.keys()
        self.descriptors |= copying_descriptors(cls, self.attributes)

    def split(self, values: dict[str, Any]) -> dict[str, Any]:
        """Take the ordinary attributes out of `values` and return them. Refuses unknown names."""
        ordinary = {name: values.pop(name) for name in list(values) if name not in self.fields}
        for name in ordinary.keys() - self.attributes:
            raise TypeError(self.unknown(name))
        return ordinary

    def unknown(self, name: str) -> str:
        hint = suggestion(name, [*self.fields, *sorted(self.attributes)])
        if name in ("x", "y"):
            hint = " (did you mean 'position'?)"
        return f"{self.name} has no field {name!r}{hint}"


def _yields(name: str) -> bool:
    return BUILT_IN[name].checksum_id not in RESERVED_NAME_IDS


def _warn_of_hidden_fields(cls: type, body: dict[str, Any]) -> None:
    for name in LATER_FIELDS:
        is_value = isinstance(body.get(name), int | float | tuple | list | Vec2)
        if is_value and name not in annotations_of(cls):
            warn_once(
                (cls.__qualname__, name),
                f"{cls.__name__}.{name} is the class's own attribute, so the engine ignores it. "
                f"For the engine's field, write `class {cls.__name__}(..., {name}=...)`. To keep "
                "your own, annotate it",
            )


def _make_field(
    label: str, index: int, spec: ColumnSpec, default: Any, *, is_opt_in: bool
) -> Field:
    is_sparse = spec.checksum_id >= 0 and spec.checksum_id not in ALWAYS_HASHED_IDS
    return Field(
        label,
        index,
        spec.kind,
        default,
        engine_default=spec.default,
        codec=spec.codec,
        low=spec.low,
        high=spec.high,
        flags=spec.flags | SPARSE_HASH * is_sparse,
        checksum_id=spec.checksum_id,
        slip=spec.slip,
        is_opt_in=is_opt_in,
    )


def _read_annotations(cls: type, bases: list[type]) -> tuple[dict[str, str], set[str]]:
    """The declared fields with their types' names, and the other annotated names."""
    declared: dict[str, str] = {}
    plain: set[str] = set()
    for base in bases:
        for name, annotation in annotations_of(base).items():
            if (name in BUILT_IN and not _yields(name)) or "ClassVar" in str(annotation):
                continue
            if hasattr(Handle, name):
                raise TypeError(f"{cls.__name__}.{name}: every entity has `{name}` already")
            # By name, so that `from __future__ import annotations` needs nothing evaluated.
            text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
            type_name = "Vec2" if text.endswith(".Vec2") and "|" not in text else text
            if declared.get(name, type_name) != type_name:
                raise TypeError(
                    f"{cls.__name__}.{name} is declared as both {declared[name]} and {type_name}"
                )
            if type_name in DECLARABLE:
                declared[name] = type_name
            else:
                plain.add(name)
    return declared, plain
