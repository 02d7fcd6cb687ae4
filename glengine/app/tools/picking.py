"""Finds the entities at a point of the screen, and where one is drawn."""

from typing import NamedTuple

import numpy as np

from glengine._ext.rect import Rect
from glengine._ext.render.camera import pose_of
from glengine._ext.vec2 import Vec2
from glengine.app.scene_runner import SceneRunner
from glengine.ecs.entity import Entity
from glengine.graphics.camera import Camera
from glengine.graphics.sprite_box import sprite_box
from glengine.maps.layers import Layer, view_center
from glengine.world.world import simulation_of

NEAREST = 200  # entities whose images are tested, for each layer
REACH = 10  # pixels on the screen around an entity's position that count as on it


class Projection(NamedTuple):
    """Between a layer and the screen, through one camera."""

    center: Vec2
    zoom: float
    angle: float
    viewport: Rect

    @classmethod
    def of(cls, layer: Layer, camera: Camera, screen: tuple[int, int]) -> "Projection":
        pose, (width, height) = pose_of(camera, 0), screen
        x, y, across, down = pose.viewport
        viewport = Rect(x * width, y * height, across * width, down * height)
        center, is_fixed = view_center(layer, pose.position, (viewport.width, viewport.height))
        return cls(center, 1 if is_fixed else pose.zoom, 0 if is_fixed else pose.angle, viewport)

    def to_layer(self, point: Vec2) -> Vec2:
        return self.center + (point - self.viewport.center).rotate(self.angle) / self.zoom

    def to_screen(self, point: Vec2) -> Vec2:
        return self.viewport.center + (point - self.center).rotate(-self.angle) * self.zoom


def entities_at(runner: SceneRunner, point: Vec2) -> list[Entity]:
    """By their shapes, their images or their positions: the top layer's first, then the nearest."""
    scene, found = runner.scene, []
    store = simulation_of(scene.world).store
    positions, ids = store.positions_and_ids(store.tables_of(Entity))
    for layer in reversed(runner.layers.values()):
        views = (Projection.of(layer, camera, scene.app.size) for camera in reversed(scene.cameras))
        view = next((each for each in views if each.viewport.contains(point)), None)
        if view is None or not layer.visible:
            continue
        at = view.to_layer(point)
        nearest = np.argsort(np.hypot(*(positions - tuple(at)).T))[:NEAREST]
        near = (store.entity(int(identity)) for identity in ids[nearest])
        hits = {each for each in near if _covers(runner, each, at, REACH / view.zoom)}
        hits |= set(scene.world.at_point(at, Entity))
        own = (each for each in hits if each.layer == layer.name)
        found += sorted(own, key=lambda each: ((each.position - at).length, store.id_of(each)))
    return found


def outlines_of(runner: SceneRunner, entity: Entity) -> list[list[Vec2]]:
    """The corners of its image on the screen, for each camera that sees it."""
    layer, outlines = runner.layers.get(entity.layer), []
    if layer is None:
        return []
    for camera in runner.scene.cameras:
        view = Projection.of(layer, camera, runner.scene.app.size)
        x, y, width, height = _box(runner, entity, REACH / view.zoom)
        corners = [Vec2(x + i * width, y + j * height) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
        if view.viewport.contains(view.to_screen(entity.position)):
            outlines.append(
                [view.to_screen(entity.position + c.rotate(entity.angle)) for c in corners]
            )
    return outlines


def _covers(runner: SceneRunner, entity: Entity, point: Vec2, least: float) -> bool:
    return _box(runner, entity, least).contains((point - entity.position).rotate(-entity.angle))


def _box(runner: SceneRunner, entity: Entity, least: float) -> Rect:
    box = sprite_box(entity, runner.loader.drawable, entity.animation_time)
    return Rect.from_center(box.center, (max(box.width, 2 * least), max(box.height, 2 * least)))
