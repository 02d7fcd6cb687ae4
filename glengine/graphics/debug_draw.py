"""Draws what the physics sees, over a scene."""

import numpy as np

from glengine._ext.render.camera import Pose
from glengine._ext.render.debug_draw import KINDS, wireframe
from glengine.assets.color import pack_color
from glengine.graphics.renderer import Renderer
from glengine.world.subsystems.layers import reading
from glengine.world.subsystems.physics import Physics
from glengine.world.world import World, simulation_of

COLORS = {
    "sensor": "#ffe066",
    "dynamic": "#ff8fab",
    "kinematic": "#4cc9f0",
    "static": "#80ed99",
    "character": "#c8a2ff",
    "asleep": "#8d99ae",
    "one_way": "#ffa94d",
    "contact": "#ff2d2d",
}
JOINT = "#ffffff"
NORMAL = 7  # screen pixels long


def draw_wireframe(renderer: Renderer, world: World, pose: Pose, lag: float) -> None:
    renderer.set_view(pose)
    batch, pixel, centre, half = renderer.batch, 1 / pose.zoom, pose.position, renderer.half_view
    simulation = simulation_of(world)
    with reading(simulation):
        view = (*(centre - half), *(centre + half))
        solver = simulation.get(Physics).solver
        lines = wireframe(simulation.store, simulation.environment, solver, view, lag)
    for number, kind in enumerate(KINDS):
        chosen, color = lines[lines[:, 4] == number], pack_color(COLORS[kind])
        starts, ends = np.array(chosen[:, :2], order="C"), np.array(chosen[:, 2:4], order="C")
        if kind == "contact":
            ends = starts + ends * (NORMAL * pixel)
            batch.shapes(starts, 4 * pixel, 4 * pixel, 0, 2 * pixel, 0, color)
        batch.lines(starts, ends, 1.25 * pixel, color)
    color = pack_color(JOINT)
    for joint in world.joints:
        bodies, anchors = (joint.first, joint.second), joint.anchors
        owners = [
            at if body is None else body.position for body, at in zip(bodies, anchors, strict=True)
        ]
        path = np.array([tuple(point) for point in (owners[0], *anchors, owners[1])])
        batch.lines(path[:-1], path[1:], pixel, color)
        batch.shapes(path[1:3], 7 * pixel, 7 * pixel, 0, 4 * pixel, 1.5 * pixel, color)
