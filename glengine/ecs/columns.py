"""The table of built-in columns: the fields that every entity has.

To add one, give it a line here with the next id, and add its name to the enum in
ext/ecs/columns.pxd. That file also says what each kind and flag means.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.ecs import columns as native
from glengine._ext.ecs.columns import (
    BODY_DEF,
    BOUNDS,
    DERIVED,
    DRAWN,
    INTEGRATED,
    LOCAL,
    OBJECTS,
    ONE_TICK,
    PLACES_CHILD,
    PRIVATE,
    TRANSIENT,
    WAKES_BODY,
)
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import LIMIT, Vec2
from glengine.assets.color import MAX_USUAL_ALPHA, Color, warn_of_byte_alpha
from glengine.ecs import codecs
from glengine.ecs.codecs import Drawable
from glengine.ecs.draw_position import DrawPosition
from glengine.geometry.shapes import Shape

# Both ranges are frozen. A later column counts in a checksum only where it is not at its default,
# and gives way to a game's class that declares or defines its name. Otherwise an entity opts in.
ALWAYS_HASHED_IDS = range(32)
RESERVED_NAME_IDS: range = range(41)

MOTION = WAKES_BODY | INTEGRATED
PHYSICS = WAKES_BODY | BODY_DEF
BODIES = ("dynamic", "kinematic", "static")
EDGES = ("pass", "stop", "bounce", "wrap", "destroy")
WHITE = (255, 255, 255)
MAX_OUTLINE_WIDTH = 7  # a quad has three bits for it


@dataclass(frozen=True)
class ColumnSpec:
    checksum_id: int  # checksums and stored fingerprints depend on it; -1 for a class's own field
    kind: str
    default: Any
    flags: int = 0
    codec: codecs.Codec | None = None
    low: float = -LIMIT
    high: float = LIMIT
    slip: tuple[float, Callable[[float, str], None]] | None = None  # a limit, and who warns past it


# Typed so that each line below can be annotated with what a game sees.
column: Callable[..., Any] = ColumnSpec


class BuiltInFields(Handle):
    """The base of Entity, whose metaclass puts a descriptor in front of each of these."""

    __slots__ = ()

    # A `Checked` field accepts more than it gives. `| Any` lets a subclass's default be any of it.
    position: Checked[Any, Vec2] | Any = column(0, "vector", Vec2(), MOTION | DRAWN | BOUNDS)
    velocity: Checked[Any, Vec2] | Any = column(1, "vector", Vec2(), MOTION)
    angle: float = column(2, "real", 0.0, MOTION | DRAWN | BOUNDS)
    angular_velocity: float = column(3, "real", 0.0, MOTION)
    lifetime: float | Any = column(4, "real", None, codec=codecs.Lifetime(), high=math.inf)
    at_bounds: str | None = column(5, "code", None, PHYSICS | OBJECTS, codecs.Choice(*EDGES))

    shape: Shape | None = column(
        6, "outline", None, PHYSICS | DRAWN | BOUNDS | OBJECTS, codecs.Outline()
    )
    body: str | None = column(7, "code", None, PHYSICS | OBJECTS, codecs.Choice(*BODIES))
    density: float = column(8, "real", 1.0, PHYSICS, low=1e-12)
    mass: float = column(9, "real", None, PHYSICS | DERIVED, codecs.Mass())
    friction: float = column(10, "real", 0.5, PHYSICS, low=0)
    restitution: float = column(11, "real", 0.0, PHYSICS, low=0, high=1)
    inertia: float = column(12, "real", None, PHYSICS | DERIVED, codecs.Mass(), high=LIMIT**3)
    fixed_rotation: bool = column(13, "flag", False, PHYSICS)
    gravity_scale: float = column(14, "real", 1.0, PHYSICS)
    damping: float = column(15, "real", 0.0, PHYSICS, low=0)
    angular_damping: float = column(16, "real", 0.0, PHYSICS, low=0)
    force: Checked[Any, Vec2] | Any = column(
        17, "vector", Vec2(), WAKES_BODY | ONE_TICK, low=-(LIMIT**2), high=LIMIT**2
    )
    torque: float = column(18, "real", 0.0, WAKES_BODY | ONE_TICK, low=-(LIMIT**3), high=LIMIT**3)
    sensor: bool = column(19, "flag", False, PHYSICS)
    one_way: bool = column(20, "flag", False, PHYSICS)
    collision_bits: int = column(21, "integer", 1, PHYSICS)
    collision_mask: int = column(22, "integer", -1, PHYSICS)
    surface_velocity: Checked[Any, Vec2] | Any = column(41, "vector", Vec2(), PHYSICS)
    rolling_resistance: float = column(42, "real", 0.0, PHYSICS, low=0)
    _floor = column(23, "integer", 0, PRIVATE)  # the id of what a character stands on, or 0
    pushed_by_bodies: bool = column(43, "flag", False)
    _crush = column(44, "integer", 0, PRIVATE)  # see ext/physics/character_fields.pxd
    _opted_in = column(45, "integer", 0, PRIVATE)  # the `Field.opt_in_bit`s that it has

    image: PathLike | Drawable | None = column(24, "name", None, DRAWN | OBJECTS)
    layer: str = column(25, "name", codecs.MAIN_LAYER, DRAWN | OBJECTS, codecs.LayerName())
    color: Checked[Any, Color] | Any = column(26, "color", WHITE, DRAWN, codecs.Tint())
    alpha: float = column(27, "real", 1.0, DRAWN, slip=(MAX_USUAL_ALPHA, warn_of_byte_alpha))
    scale: Checked[Any, Vec2] | Any = column(28, "vector", Vec2(1, 1), DRAWN, codecs.Scale())
    flip_x: bool = column(29, "flag", False, DRAWN)
    flip_y: bool = column(30, "flag", False, DRAWN)
    visible: bool = column(31, "flag", True, DRAWN)
    locally_visible: bool = column(54, "flag", True, DRAWN | TRANSIENT | LOCAL)
    animation_time: float = column(32, "real", 0.0, DRAWN)
    animation_speed: float = column(33, "real", 1.0, low=-1000, high=1000)
    pivot: Checked[Any, Vec2] | Any = column(46, "vector", Vec2(0.5, 0.5), DRAWN)
    sort_origin: float | Any = column(47, "real", None, DRAWN, codecs.SortOrigin(), high=math.inf)
    draw_order: float = column(48, "real", 0.0, DRAWN)
    flash: float = column(49, "real", 0.0, DRAWN)
    flash_color: Checked[Any, Color] | Any = column(50, "color", WHITE, DRAWN, codecs.Tint())
    outline_width: float = column(51, "real", 0.0, DRAWN, low=0, high=MAX_OUTLINE_WIDTH)
    outline_color: Checked[Any, Color] | Any = column(52, "color", WHITE, DRAWN, codecs.Tint())

    parent: Any = column(34, "integer", None, PLACES_CHILD | OBJECTS)
    local_position: Checked[Any, Vec2] | Any = column(35, "vector", Vec2(), PLACES_CHILD)
    local_angle: float = column(36, "real", 0.0, PLACES_CHILD)

    _copy = column(53, "integer", 0, PRIVATE)  # see ext/ecs/columns.pxd

    draw_position = DrawPosition()

    # At the start of the tick, for drawing between ticks.
    _last_position = column(37, "vector", Vec2(), PRIVATE | TRANSIENT)
    _last_angle = column(38, "real", 0.0, PRIVATE | TRANSIENT)
    _travel = column(39, "vector", Vec2(), PRIVATE | TRANSIENT)  # by physics, in the last tick
    _slot = column(40, "code", 0, PRIVATE | TRANSIENT)  # the store's slot for the row, or DEAD


def _take_specs() -> dict[str, ColumnSpec]:
    specs = {name: each for name, each in vars(BuiltInFields).items() if type(each) is ColumnSpec}
    for name in specs:
        delattr(BuiltInFields, name)
    indices = {name: getattr(native, name.lstrip("_").upper()) for name in specs}
    if len({spec.checksum_id for spec in specs.values()}) != native.BUILT_IN_COUNT:
        raise TypeError("each name in ext/ecs/columns.pxd needs a column with an id of its own")
    return {name: specs[name] for name in sorted(specs, key=indices.__getitem__)}


BUILT_IN: dict[str, ColumnSpec] = _take_specs()  # in the order of a table's columns
