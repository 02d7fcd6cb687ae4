"""Draws the scenes that can be seen, in one frame."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine.assets.shader import check_shader
from glengine.graphics.camera import Pose
from glengine.graphics.canvas import Canvas
from glengine.maps.layers import Layer

if TYPE_CHECKING:
    from glengine.app.scene import Scene
    from glengine.app.transition import Transition
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer


def paint(
    renderer: "Renderer",
    target: "Target",
    scenes: Sequence["Scene"],
    transition: "Transition | None",
    lag: float,
) -> None:
    """The top scene is drawn `lag` of a tick back in time. The others stand still."""
    enter("packing")
    top, shaders = scenes[-1], [check_shader(scene.shader, "shader") for scene in scenes]
    layers = (layer for scene in scenes for layer in scene._layers.values())
    sheets = len(shaders) - shaders.count(None) + (transition is not None)
    renderer.begin(target, scenes[0].background, layers, sheets)
    for scene, shader in zip(scenes, shaders, strict=True):
        _paint_scene(renderer, scene, lag if scene is top else 0.0)
        if shader is not None:
            renderer.lay_sheet(shader, time=scene.world.time)
    if transition is not None:
        transition.lay_over(renderer, top.world.time, lag)
    renderer.end()


def _paint_scene(renderer: "Renderer", scene: "Scene", lag: float) -> None:
    for camera in scene.cameras:
        pose = camera._blend(lag)
        renderer.frame(pose.viewport)
        if camera is not scene.camera and not scene.overlay:
            renderer.clear(scene.background)
        _paint_layers(renderer, scene, pose, scene._layers.values(), lag)
        if scene.show_physics:
            from glengine.graphics.debug_draw import draw_wireframe

            draw_wireframe(renderer, scene.world, pose, lag)
    renderer.frame()
    if not (scene._draws or scene._ui or scene.touch_controls):
        return
    layers = partial(_paint_again, renderer, scene, lag)
    canvas = Canvas(renderer, scene.camera, lag, scene.assets.image, scene.assets.path, layers)
    try:
        enter("draw", type(scene))
        scene.draw(canvas)
        enter("widgets")
        if scene._ui is not None:
            scene._ui._draw(canvas, live=scene is scene.app.scene)
        for control in scene.touch_controls if scene is scene.app.scene else ():
            control._draw(canvas)
    finally:
        canvas._open = None
        enter("packing")


def _paint_layers(
    renderer: "Renderer", scene: "Scene", pose: Pose, layers: Iterable[Layer], lag: float
) -> None:
    for layer in layers:
        if layer.visible:
            renderer.draw_layer(
                layer, renderer.aim(layer, pose), scene.world, lag, scene.assets._load
            )


def _paint_again(
    renderer: "Renderer", scene: "Scene", lag: float, pose: Pose, names: Sequence[str]
) -> None:
    layers = [scene._layer(name) for name in names or scene._layers]
    if is_mixed := renderer.reads_back(layers):
        renderer.add_sheet()
    _paint_layers(renderer, scene, pose, layers, lag)
    if is_mixed:
        renderer.lay_sheet()
