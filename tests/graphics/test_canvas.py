import math

import numpy as np
import pytest
from support import BLUE, GREEN, RED, flat

import glengine as ge

pytestmark = pytest.mark.gl


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda c: c.circle((30.2, 31.7), 20), math.pi * 400),
        (lambda c: c.circle((32, 32), 20, outline=3), math.pi * (400 - 289)),
        (lambda c: c.circle([(10, 10), (40, 40), (999, 0)], 8), math.pi * 128),
        (lambda c: c.rect((4, 4, 30, 20)), 600),
        (lambda c: c.rect((14, 24, 30, 20), angle=33), 600),
        (lambda c: c.rect((4, 4, 30, 20), outline=2), 600 - 26 * 16),
        (lambda c: c.rect((4, 4, 30, 20), radius=8), 600 - (4 - math.pi) * 64),
        (lambda c: c.rect((4, 4.2, 50, 0.5)), 25),
        (lambda c: c.line((10, 10), (40, 50), width=4), 200 + math.pi * 4),
        (lambda c: c.line([(5, 5), (5, 20)], [(55, 5), (55, 20)]), 100 + math.pi / 2),
        (lambda c: c.circle((32, 32), 0), 0),
        (lambda c: c.line(np.zeros((0, 2)), np.zeros((0, 2))), 0),
    ],
)
def test_a_shape_covers_its_area(stage, draw, area):
    assert stage(draw=draw).screenshot()[..., 0].sum() / 255 == pytest.approx(area, rel=0.02)


def test_a_line_goes_from_start_to_end(stage):
    pixels = stage(draw=lambda c: c.line((10, 50), (50, 30), width=3)).screenshot()[..., 0]
    assert [pixels[y, x] for x, y in ((10, 49), (30, 40), (49, 30), (10, 30))] == [255, 255, 255, 0]


def test_shapes_and_images_share_one_draw_call_in_order(stage):
    image = flat(8, 8, GREEN)

    def draw(canvas):
        for _ in range(100):
            canvas.rect((0, 0, 30, 30), color=RED)
            canvas.image(image, (10, 10), scale=2)
            canvas.circle((10, 10), 3, color=BLUE)

    app = stage(draw=draw)
    assert [tuple(p) for p in app.screenshot()[10, (10, 16, 25)]] == [BLUE, GREEN, RED]
    assert app._parts.screen.display.renderer.drawer.calls == 1


@pytest.mark.parametrize(("anchor", "side"), [("center", 0), ("top_left", 1), ("bottom_right", -1)])
def test_anchors(stage, anchor, side):
    pixels = stage((128, 128), lambda c: c.text("HH\nHH", (64, 64), anchor=anchor)).screenshot()
    ys, xs = np.nonzero(pixels[..., 0])
    assert (xs.mean(), ys.mean()) == pytest.approx((64 + 14 * side, 64 + 25 * side), abs=2)


def test_in_world_follows_the_camera_and_ends(stage):
    def draw(canvas):
        with canvas.in_world():
            canvas.rect((100, 100, 2, 2), color=RED)
        canvas.rect((0, 0, 2, 2), color=GREEN)

    app = stage(draw=draw)
    app.scene.camera.position, app.scene.camera.zoom = (100, 100), 4
    pixels = app.screenshot()
    assert (pixels[32:40, 32:40] == RED).all() and (pixels[:2, :2] == GREEN).all()
    assert pixels[..., :3].sum() == 68 * 255


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda c: c.circle((0, 0), -1), ValueError, "radius must not be negative"),
        (lambda c: c.circle((math.nan, 0), 1), ValueError, "center must be finite"),
        (lambda c: c.circle(np.zeros((2, 3)), 1), ValueError, r"shape \(2, 3\)"),
        (lambda c: c.line([(0, 0)] * 2, [(0, 0)] * 3), ValueError, "2 starts but 3 ends"),
        (lambda c: c.text("a", (0, 0), anchor="centre"), ValueError, "did you mean 'center'"),
        (
            lambda c: c.text("a", (0, 0), font=__file__),
            ge.FileError,
            "not a TTF, OTF or BMFont font",
        ),
        (lambda c: c.image("gone.png", (0, 0)), ge.FileError, "gone.png does not exist"),
    ],
)
def test_a_bad_call_is_named_and_the_next_frame_is_clean(stage, draw, error, message):
    calls = [lambda c: None, lambda c: (c.rect((0, 0, 9, 9)), draw(c))]
    app = stage(draw=lambda canvas: calls.pop()(canvas))
    with pytest.raises(error, match=message):
        app.screenshot()
    assert not app.screenshot()[..., :3].any()


def test_a_kept_canvas_is_refused(stage):
    kept = []
    stage(draw=kept.append).screenshot()
    with pytest.raises(ge.Error, match="only during"):
        kept[0].circle((0, 0), 1)


def test_a_fan_of_lines_from_one_point(stage):
    ends = [(60, 5), (60, 30), (5, 60)]
    fan = stage(draw=lambda canvas: canvas.line((2, 2), ends)).screenshot()
    singly = stage(draw=lambda canvas: [canvas.line((2, 2), end) for end in ends]).screenshot()
    assert np.array_equal(fan, singly) and fan[..., 0].any()


def test_clips_nest_and_follow_the_camera(stage):
    picture = ge.RenderTarget((8, 8))

    def draw(canvas):
        with canvas.clip((10, 5, 30, 40)):
            with canvas.clip((20, 0, 99, 15)):
                canvas.rect((-9, -9, 99, 99), color="red")
            with canvas.onto(picture, clear="lime"), canvas.clip((9, 9, 5, 5)):
                canvas.rect((0, 0, 8, 8), color="red")
            canvas.image(picture, (10, 30))
        with canvas.in_world(), canvas.clip((36, 40, 4, 3)):
            canvas.rect((-9, -9, 99, 99), color="blue")
        canvas.rect((0, 60, 64, 4), color="white")

    app, expected = stage(draw=draw), np.zeros((64, 64, 3))
    app.scene.camera.zoom = 2
    expected[5:15, 20:40, 0] = expected[26:34, 10:14, 1] = expected[48:54, 40:48, 2] = 255
    expected[60:] = 255
    assert (app.screenshot()[..., :3] == expected).all()
