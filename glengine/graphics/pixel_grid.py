"""In pixel art, keeps a camera and what a scene draws in step with a sprite that moves.

The view and each sprite fall on whole pixels of the screen. Two things that move together would be
rounded at different moments, and so shake against each other.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glengine._ext.render.camera import pose_of
from glengine._ext.vec2 import Vec2
from glengine.ecs.draw_position import blended_position
from glengine.ecs.entity import Entity
from glengine.graphics.camera import Camera, following_of
from glengine.graphics.sprite_box import pivot_of, sprite_box

if TYPE_CHECKING:
    from glengine.graphics.compositor import Target

# How far past a pixel's middle an edge has to be, across and down, to leave it out: the nudge in
# ext/render/compositor.pyx, and the rounding of a rasteriser with the usual eight bits for a pixel.
NUDGES = 1 / 64 + 1 / 512, 1 / 64 - 1 / 512
IN_STEP = 0.02  # the most that the speeds of a camera and its target differ, as a part of them


class SnappedPositions:
    """For one frame: an entity's blended position, moved as far as the pixels move its image."""

    def __init__(
        self, camera: Camera, screen: "Target", load: Callable[[Any], Any], lag: float
    ) -> None:
        self._camera, self._screen, self._load, self._lag = camera, screen, load, lag
        self._corners: dict[tuple[Any, ...], Vec2] = {}  # by all that decides one

    @cached_property
    def _density(self) -> Vec2 | None:
        pose = pose_of(self._camera, self._lag)
        return None if pose.angle else _density(self._screen, pose.zoom)

    def __call__(self, entity: Entity) -> Vec2:
        at, image, density = blended_position(entity, self._lag), entity.image, self._density
        if image is None or density is None:
            return at
        flips = entity.flip_x, entity.flip_y
        look = type(entity), image, entity.scale, flips, entity.angle != 0, pivot_of(entity)
        if (way := self._corners.get(look)) is None:
            way = self._corners[look] = _to_corner(entity, self._load)
        return Vec2(
            _beside(at.x, at.x + way.x, density.x, NUDGES[0]),
            _beside(at.y, at.y + way.y, density.y, NUDGES[1]),
        )


def shift_to_target(
    camera: Camera, view: "Target", load: Callable[[Any], Any], lag: float
) -> Vec2 | None:
    """How to move a camera, by up to a pixel, so that what it follows holds still on the screen."""
    target, offset, is_rigid, own_step = following_of(camera)
    if target is None or not target.alive or target.image is None or camera.angle:
        return None
    pose, at = pose_of(camera, lag), camera.position
    edge = pose.position - Vec2(*view.size) / (2 * pose.zoom)
    corner = blended_position(target, lag) + _to_corner(target, load)
    shift = Vec2(*map(_beside, edge, corner, _density(view, pose.zoom), NUDGES)) - edge
    step = target.position - blended_position(target, 1)
    gap = target.position + offset - at
    return Vec2(
        *(
            shift[n]
            if abs(own_step[n] - step[n]) < IN_STEP * abs(step[n])
            or (is_rigid and abs(gap[n]) < 1e-6)
            else 0
            for n in (0, 1)
        )
    )


def _density(target: "Target", zoom: float) -> Vec2:
    (width, height), (*_, across, down) = target.size, target.area
    return Vec2(max(across, 1) / width, max(down, 1) / height) * zoom


def _to_corner(entity: Entity, load: Callable[[Any], Any]) -> Vec2:
    """Nothing if it turns or swells, since its corner then moves while it stands still."""
    if entity.angle or entity.scale.x % 1 or entity.scale.y % 1:
        return Vec2()
    box = sprite_box(entity, load, 0)
    return Vec2(box.x, box.y)


def _beside(at: float, corner: float, density: float, nudge: float) -> float:
    """Near `at`, at a steady number of pixels from where a sprite's corner is drawn."""
    drawn = math.floor(corner * density + 0.5 - nudge)
    return (drawn - math.floor((corner - at) * density + 0.5 - nudge)) / density
