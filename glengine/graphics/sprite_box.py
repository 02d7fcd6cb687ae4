"""The rectangle that an entity's image covers."""

from collections.abc import Callable
from typing import Any

from glengine._ext.ecs.columns import PIVOT
from glengine._ext.rect import Rect
from glengine.assets.animation import Animation
from glengine.assets.image import MIDDLE
from glengine.ecs.entity import Entity, schema_of


def pivot_of(entity: Entity) -> tuple[float, float]:
    """The engine's, whether or not the game uses that name for something else."""
    x, y = schema_of(type(entity)).columns[PIVOT].read(entity)
    return x, y


def sprite_box(entity: Entity, load: Callable[[Any], Any], time: float) -> Rect:
    """From its position and before it is turned, at a time of its animation. Empty for no image."""
    if entity.image is None:
        return Rect(0, 0, 0, 0)
    image = load(schema_of(type(entity)).fields["image"].codec.encode(entity.image, "image"))
    if isinstance(image, Animation):
        image = image.frame_at(time)
    x, y = pivot_of(entity)
    if (x, y) == MIDDLE:
        x, y = getattr(image, "pivot", MIDDLE)  # a render target has none
    width = image.size[0] * entity.scale.x * (1 - 2 * entity.flip_x)
    height = image.size[1] * entity.scale.y * (1 - 2 * entity.flip_y)
    left, top = min(-x * width, (1 - x) * width), min(-y * height, (1 - y) * height)
    return Rect(left, top, abs(width), abs(height))
