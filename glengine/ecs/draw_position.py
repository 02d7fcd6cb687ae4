"""Where an entity is in the frame that is being drawn."""

import dis
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, Self, overload

from glengine._ext.ecs.store import came_from
from glengine._ext.vec2 import Vec2

# For each world whose scene is in `draw`, what finds an entity's place in the frame.
being_drawn: dict[object, Callable[[Any], Vec2]] = {}


class DrawPosition:
    """Where its sprite is in this frame, for use in `Scene.draw`. Elsewhere it is `position`."""

    # It has no `__set__`, so a game that assigns this name keeps its own value.

    @overload
    def __get__(self, entity: None, owner: type) -> Self: ...
    @overload
    def __get__(self, entity: object, owner: type) -> Vec2: ...
    def __get__(self, entity: Any, owner: type) -> Self | Vec2:
        if entity is None:
            return self
        place = being_drawn.get(entity.world)
        position: Vec2 = entity.position
        return position if place is None else place(entity)


def assigns_draw_position(members: Iterable[object]) -> bool:
    """Whether one of a class's methods does. The class may then test for it with `hasattr`."""
    codes = [each.__code__ for each in members if isinstance(each, FunctionType)]
    return any(
        step.opname == "STORE_ATTR" and step.argval == "draw_position"
        for code in codes
        if "draw_position" in code.co_names
        for step in dis.get_instructions(code)
    )


def blended_position(entity: Any, lag: float) -> Vec2:
    """As it was `lag` of a tick ago."""
    now: Vec2 = entity.position
    return now + (came_from(entity) - now) * lag
