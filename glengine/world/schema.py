"""Reads the body of an entity class into the columns that it needs."""

import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glengine._ext.ecs.field import Field
from glengine._ext.ecs.store import Handle
from glengine._ext.ecs.table import BUILT_IN_KINDS
from glengine._ext.vec2 import LIMIT, Vec2
from glengine.errors import suggestion
from glengine.world import codecs


@dataclass(frozen=True)
class Spec:
    default: Any
    codec: codecs.Codec | None = None
    low: float = -LIMIT
    high: float = LIMIT


BODIES = ("dynamic", "kinematic", "static")

BUILT_IN = {
    "position": Spec(Vec2()),
    "velocity": Spec(Vec2()),
    "angle": Spec(0.0),
    "angular_velocity": Spec(0.0),
    "lifetime": Spec(None, codecs.Lifetime(), high=math.inf),
    "at_bounds": Spec(None, codecs.Choice("pass", "stop", "bounce", "wrap", "destroy")),
    "shape": Spec(None, codecs.Outline()),
    "body": Spec(None, codecs.Choice(*BODIES)),
    "density": Spec(1.0, low=1e-12),
    "mass": Spec(None, codecs.Mass()),
    "friction": Spec(0.5, low=0),
    "restitution": Spec(0.0, low=0, high=1),
    "inertia": Spec(None, codecs.Mass(), high=LIMIT**3),
    "fixed_rotation": Spec(False),
    "gravity_scale": Spec(1.0),
    "damping": Spec(0.0, low=0),
    "angular_damping": Spec(0.0, low=0),
    "force": Spec(Vec2(), low=-(LIMIT**2), high=LIMIT**2),
    "torque": Spec(0.0, low=-(LIMIT**3), high=LIMIT**3),
    "sensor": Spec(False),
    "one_way": Spec(False),
    "collision_bits": Spec(1),
    "collision_mask": Spec(-1),
    "_floor": Spec(0),
    "image": Spec(None),
    "layer": Spec(codecs.MAIN_LAYER, codecs.LayerName()),
    "color": Spec((255, 255, 255), codecs.Tint()),
    "alpha": Spec(1.0),
    "scale": Spec(Vec2(1, 1), codecs.Scale()),
    "flip_x": Spec(False),
    "flip_y": Spec(False),
    "visible": Spec(True),
    "animation_time": Spec(0.0),
    "animation_speed": Spec(1.0, low=-1000, high=1000),
    "parent": Spec(None),
    "local_position": Spec(Vec2()),
    "local_angle": Spec(0.0),
    "_last_position": Spec(Vec2()),
    "_last_angle": Spec(0.0),
    "_travel": Spec(Vec2()),
    "_slot": Spec(0),
}

# The annotations that make a column: its kind, and its default if the class gives none.
DECLARABLE: dict[str, tuple[str, Any]] = {
    "int": ("integer", 0),
    "float": ("real", 0.0),
    "bool": ("flag", False),
    "Vec2": ("vector", Vec2()),
}


class Schema:
    """The columns of one entity class, and the other attributes that `spawn` may set."""

    def __init__(self, cls: type, folder: Path) -> None:
        self.name = cls.__name__
        self.folder = folder
        self.body = dict(vars(cls))  # as written, before fields take the defaults' place
        lineage = [
            (base, self if base is cls else vars(base).get("_schema"))
            for base in cls.__mro__
            if base not in (Handle, object)
        ]
        defaults: dict[str, Any] = {}
        for base, schema in reversed(lineage):
            defaults.update(schema.body if schema else vars(base))
        declared, plain = _read_annotations(cls, [base for base, _ in reversed(lineage)])
        # An inherited image is found beside the class that named it.
        named_in = [s.folder for _, s in lineage if s and s.body.get("image") is not None]
        folders = tuple(dict.fromkeys([*named_in[:1], folder, *named_in[1:]]))

        specs = {name: (kind, BUILT_IN[name]) for name, kind in BUILT_IN_KINDS.items()}
        specs["image"] = ("name", replace(BUILT_IN["image"], codec=codecs.Picture(folders)))
        if defaults.get("_walks"):
            specs["body"] = ("code", Spec(None, codecs.Choice(*BODIES, "character")))
        for name, type_name in declared.items():
            kind, zero = DECLARABLE[type_name]
            specs[name] = (kind, Spec(zero, low=-sys.float_info.max, high=sys.float_info.max))
        self.columns = tuple(
            Field(
                f"{self.name}.{name}",
                index,
                kind,
                defaults.get(name, spec.default),
                codec=spec.codec,
                low=spec.low,
                high=spec.high,
            )
            for index, (name, (kind, spec)) in enumerate(specs.items())
        )
        self.fields = {
            field.name: field
            for field in self.columns
            if field.name in declared or not field.name.startswith("_")
        }
        plain |= {
            name
            for name, value in defaults.items()
            if not name.startswith("_") and not hasattr(value, "__get__")
        }
        self.attributes = plain - self.fields.keys()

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


def annotations_of(cls: type) -> dict[str, Any]:
    """Those of its own body. One that names what is not yet defined, such as `cls`, is its text."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, ForwardRef, get_annotations

        return {
            name: each.__forward_arg__ if isinstance(each, ForwardRef) else each
            for name, each in get_annotations(cls, format=Format.FORWARDREF).items()
        }
    return dict(getattr(cls, "__annotations__", {}))


def _read_annotations(cls: type, bases: list[type]) -> tuple[dict[str, str], set[str]]:
    """The declared fields with their types' names, and the other annotated names."""
    declared: dict[str, str] = {}
    plain: set[str] = set()
    for base in bases:
        for name, annotation in annotations_of(base).items():
            if name in BUILT_IN or "ClassVar" in str(annotation):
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
