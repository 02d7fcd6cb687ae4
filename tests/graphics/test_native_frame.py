"""The canvas's short paths agree with its general ones, and a frame runs little Python."""

import copy
import gc
import math
import pickle
import sys
from fractions import Fraction

import numpy as np
import pytest
from support import GREEN, RED, flat

import glengine as ge

pytestmark = pytest.mark.gl


def python_calls(work):
    calls = []
    gc.disable()  # or a collection could call a plug-in's callback
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        work()
    finally:
        sys.setprofile(None)
        gc.enable()
    return calls


def test_more_canvas_calls_run_no_more_python(stage):
    image, color, repeats = flat(4, 4), ge.Color(9, 8, 7), [1]

    def draw(canvas):
        with canvas.in_world():
            for i in range(repeats[0]):
                canvas.rect((i, 2.5, 3, 4), color="red", outline=1)
                canvas.circle(ge.Vec2(i, 9), 3, color=(1, 2, 3))
                canvas.line((0, 0), (i, 20.0), color=color)
                canvas.image(image, (i, 30))
                canvas.text("a", (0, 40))

    app = stage(draw=draw)
    for _ in range(3):
        app.draw()
    once, repeats[0] = python_calls(app.draw), 50
    app.draw()  # which makes a larger buffer
    assert python_calls(app.draw) == once


def test_a_tick_and_a_frame_make_few_python_calls(stage):
    app = stage()
    app.scene.world.spawn(ge.Entity, image=flat(4, 4), position=(9, 9), velocity=(1, 0))
    app.run(3)
    assert len(python_calls(lambda: (app.step(), app.draw()))) <= 70


@pytest.mark.parametrize("number", [float, np.float32, np.int64, Fraction])
@pytest.mark.parametrize("sequence", [tuple, list, np.array])
def test_any_kind_of_number_and_sequence_draws_the_same(stage, number, sequence):
    def picture(number, sequence):
        def several(*values):
            return sequence([number(value) for value in values])

        def draw(canvas):
            color = several(200, 100, 50, 128)
            canvas.rect(several(4, 5, 30, 20), color=color, radius=number(4), angle=number(20))
            canvas.circle(several(40, 40), number(9), color=several(0, 1, 255), outline=number(2))
            canvas.line(several(3, 60), several(50, 2), color=color, width=number(3))
            canvas.image(flat(4, 4), several(9, 50), scale=number(2), color=color)

        return stage(draw=draw).screenshot()

    assert (picture(number, sequence) == picture(int, tuple)).all()


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda c: c.rect((0, 0, -1, 1)), ValueError, "must not be negative"),
        (lambda c: c.rect((0, math.nan, 1, 1)), ValueError, "rect: y must be finite"),
        (lambda c: c.rect((10**30, 0, 1, 1)), ValueError, "rect: x must be finite"),
        (lambda c: c.rect((0, 0, 1)), ValueError, r"rect must be \(x, y, width, height\)"),
        (lambda c: c.rect((0, 0, 1, 1), outline=-1), ValueError, "outline must not be negative"),
        (lambda c: c.rect((0, 0, 1, 1), angle="3"), TypeError, "angle must be a number"),
        (lambda c: c.rect((0, 0, 1, 1), color=(0, 0, 256)), ValueError, "from 0 to 255"),
        (lambda c: c.rect((0, 0, 1, 1), color=(0, 0, 2**70)), ValueError, "from 0 to 255"),
        (lambda c: c.rect((0, 0, 1, 1), color="rde"), ValueError, "not a colour"),
        (lambda c: c.circle(ge.Vec2(math.inf, 0), 1), ValueError, "center must be finite"),
        (lambda c: c.circle((1, 2, 3), 1), ValueError, "center must be a point"),
        (lambda c: c.line([(0, 0)] * 3, [(1, 1), (2, 2)]), ValueError, "3 starts but 2 ends"),
        (lambda c: c.in_world("camera").__enter__(), TypeError, "expected a ge.Camera"),
    ],
)
def test_a_bad_argument_is_named(stage, draw, error, message):
    with pytest.raises(error, match=message):
        stage(draw=draw).draw()


def test_images_that_live_for_one_call_are_not_confused(stage):
    def draw(canvas):
        for i in range(8):
            canvas.image(flat(8, 8, (RED, GREEN)[i % 2]), (4 + 8 * i, 4))

    assert [tuple(p) for p in stage(draw=draw).screenshot()[4, 4::8]] == [RED, GREEN] * 4


def test_in_world_decorates_a_function(stage):
    def draw(canvas):
        @canvas.in_world()
        def mark(color):
            canvas.rect((1000, 1000, 8, 8), color=color)
            return color

        assert mark(RED) == RED and mark.__name__ == "mark"

    app = stage(draw=draw)
    app.scene.camera.position = (1000, 1000)
    assert tuple(app.screenshot()[34, 34]) == RED


def test_a_camera_that_has_ticked_can_be_copied(stage):
    app = stage()
    app.scene.camera.position = (5, 6)
    app.step()
    for twin in (copy.deepcopy(app.scene.camera), pickle.loads(pickle.dumps(app.scene.camera))):
        assert twin.view == app.scene.camera.view


class Tree(ge.Entity):
    pass


@pytest.mark.parametrize("is_alike", [True, False])
def test_static_sprites_on_a_sorted_layer_follow_every_change(stage, is_alike):
    """Beside the same trees in a world that never ticks, and so never takes them as static."""
    rng = np.random.default_rng(1)
    images, places = [flat(side, side, RED) for side in (6, 20, 90)], rng.uniform(0, 900, (1500, 2))
    colors, sizes = rng.integers(0, 256, (1500, 3)), rng.integers(0, 2, 1500)
    apps = still, fresh = stage(), stage()
    for app in apps:
        app.scene.layers["main"].y_sort = True
        app.scene.add_camera((0.5, 0.5, 0.5, 0.5)).position = (700, 700)
        trees = app.scene.world.spawn_many(Tree, 1500, position=places, image=images[0])
        app.scene.world.all(Tree).color = np.column_stack([colors, np.full(1500, 255)])
        for tree, size in zip([] if is_alike else trees, sizes, strict=False):
            tree.image = images[size]

    def pan(scene):
        scene.camera.position += (11, 7)

    def jump(scene):
        scene.camera.position = (500, 300)

    def zoom(scene):
        scene.camera.zoom = 1.25 - scene.camera.zoom

    def fetch(scene):
        scene.world.all(Tree)[turn].position = scene.camera.position

    def fell(scene):
        scene.world.all(Tree)[0].destroy()

    def grow(scene):
        tree = scene.world.all(Tree)[turn]
        tree.position, tree.image = scene.camera.position + ge.Vec2(70, 0), images[2]

    changes = [pan] * 6 + [jump, zoom, pan, zoom, fetch, pan, fell, pan, grow, pan]
    for turn, change in enumerate(changes):  # noqa: B007
        for app in apps:
            change(app.scene)
        for ticks in (0, 12):
            still.step(ticks)
            assert (still.screenshot() == fresh.screenshot()).all(), change.__name__
