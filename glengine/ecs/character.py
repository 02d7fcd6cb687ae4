"""Entities that walk."""

from glengine._ext.vec2 import Vec2
from glengine.ecs.entity import Entity


class Character(Entity):
    """An entity that goes where its `velocity` says, and slides along what is in its way.

    Gravity pulls it, and says which way is up. In a world with none, as in a top-down game,
    everything is a wall. Each tick sets `on_floor`, `on_wall` and `on_ceiling`, with the normals
    of the first two, and takes away the velocity that they stopped.

    It stands on slopes of up to `max_slope` degrees, at most 85, and walks up and down steps of
    up to `step_height` pixels. It pushes dynamic bodies with a force of up to its mass times
    `push_strength`. While `drop_through` is set, one-way platforms do not hold it. With
    `pushed_by_bodies`, dynamic bodies can push it.
    """

    _walks = True
    body: str | None = "character"

    max_slope: float = 50.0
    step_height: float = 4.0
    push_strength: float = 5000.0
    drop_through: bool = False

    on_floor: bool
    on_wall: bool
    on_ceiling: bool
    floor_normal: Vec2
    wall_normal: Vec2
    _foot: Vec2
    _foot_on_floor: Vec2
