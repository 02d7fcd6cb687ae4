"""Draws the scenes that can be seen, in one frame."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine._ext.render.camera import FULL_VIEWPORT, Pose, pose_of
from glengine._ext.render.canvas import close_canvas
from glengine.app.input.touch import draw_controls
from glengine.app.scene_runner import SceneRunner
from glengine.assets.shader import check_shader
from glengine.ecs.draw_position import being_drawn, blended_position
from glengine.graphics.camera import set_pixel_shift
from glengine.graphics.canvas import Canvas
from glengine.graphics.pixel_grid import SnappedPositions, shift_to_target
from glengine.maps.layers import Layer
from glengine.world.world import simulation_of

if TYPE_CHECKING:
    from glengine.app.transition import Transition
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer


def paint(
    renderer: "Renderer",
    target: "Target",
    runners: Sequence[SceneRunner],
    transition: "Transition | None",
    lag: float,
) -> None:
    """The top scene is drawn `lag` of a tick back in time. The others stand still."""
    enter("packing")
    top, shaders = runners[-1], []
    layers: list[Layer] = []
    for runner in runners:
        shader = runner.scene.shader
        shaders.append(None if shader is None else check_shader(shader, "shader"))
        layers += runner.layers.values()
    offscreen_count = len(shaders) - shaders.count(None) + (transition is not None)
    renderer.begin(target, runners[0].scene.background, layers, offscreen_count)
    for runner, shader in zip(runners, shaders, strict=True):
        own_lag = lag if runner is top else 0.0
        cameras = runner.scene.cameras
        try:
            _paint_cameras(renderer, runner, own_lag)
            if runner.has_draw() or runner.widgets or runner.scene.touch_controls:
                _paint_canvas(renderer, runner, own_lag, is_top=runner is top)
        finally:
            for camera in cameras if renderer.is_pixel_art else ():
                set_pixel_shift(camera, None)
        if shader is not None:
            renderer.pop_offscreen(shader, time=runner.scene.world.time)
    if transition is not None:
        transition.lay_over(renderer, top.scene.world.time, lag)
    renderer.end()


def _paint_cameras(renderer: "Renderer", runner: SceneRunner, lag: float) -> None:
    scene = runner.scene
    for camera in scene.cameras:
        pose = pose_of(camera, lag)
        renderer.set_viewport(pose.viewport)
        if renderer.is_pixel_art:
            shift = shift_to_target(camera, renderer.target, runner.loader.drawable, lag)
            set_pixel_shift(camera, shift)
            pose = pose_of(camera, lag)
        if camera is not scene.camera and not scene.overlay:
            renderer.clear(scene.background)
        _paint_layers(renderer, runner, runner.layers.values(), pose, lag)
        if scene.show_physics:
            from glengine.graphics.debug_draw import draw_wireframe

            draw_wireframe(renderer, scene.world, pose, lag)
    renderer.set_viewport(FULL_VIEWPORT)


def _paint_layers(
    renderer: "Renderer", runner: SceneRunner, layers: Iterable[Layer], pose: Pose, lag: float
) -> None:
    world, load = runner.scene.world, runner.loader.drawable
    if runner.sorting:
        from glengine.graphics.sorted_layers import draw_layers_sorted

        draw_layers_sorted(renderer, list(layers), runner.sorting, pose, world, lag, load)
    else:
        renderer.draw_layers(layers, pose, world, simulation_of(world).store, lag, load)


def _paint_canvas(renderer: "Renderer", runner: SceneRunner, lag: float, *, is_top: bool) -> None:
    scene, loader = runner.scene, runner.loader
    layers = partial(_paint_again, renderer, runner, lag)
    canvas = Canvas(renderer, scene.camera, lag, loader.image, loader.path, layers)
    world = scene.world
    being_drawn[world] = (
        SnappedPositions(scene.camera, renderer.target, loader.drawable, lag)
        if renderer.is_pixel_art
        else partial(blended_position, lag=lag)
    )
    try:
        enter("draw", type(scene))
        scene.draw(canvas)
        enter("widgets")
        if runner.widgets is not None:
            runner.widgets.draw(canvas, live=is_top)
        if is_top and scene.touch_controls:
            draw_controls(scene.touch_controls, canvas)
    finally:
        being_drawn.pop(world, None)
        close_canvas(canvas)
        enter("packing")


def _paint_again(
    renderer: "Renderer", runner: SceneRunner, lag: float, pose: Pose, names: Sequence[str]
) -> None:
    layers = [runner.layer(name) for name in names or runner.layers]
    if is_mixed := renderer.reads_back(layers):
        renderer.push_offscreen()
    _paint_layers(renderer, runner, layers, pose, lag)
    if is_mixed:
        renderer.pop_offscreen()
