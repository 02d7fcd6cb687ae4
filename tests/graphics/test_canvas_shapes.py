import math

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import BLUE, GREEN, RED, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl

FINE = 16  # Pillow draws at this scale
SQUARE = [(12, 12), (52, 12), (52, 52), (12, 52)]
ZIGZAG = [(8, 50), (20, 12.5), (30, 48), (55, 20), (10, 30)]
UV, INDICES = [(0, 0), (1, 0), (1, 1), (0, 1)], [(0, 1, 2), (0, 2, 3)]
FADE = ge.Gradient("black", "white", angle=0)
WHITE = ge.Gradient("white", "white")


@pytest.fixture
def shot(stage):
    calls = []
    app = stage(draw=lambda canvas: calls[-1](canvas))

    def take(draw):
        calls.append(draw)
        return app.screenshot()[..., :3].astype(int)

    return take


def pillow(draw):
    image = Image.new("L", (64 * FINE, 64 * FINE))
    draw(ImageDraw.Draw(image))
    return np.asarray(image.reduce(FINE), int)


def fine(points):
    return (np.ravel(points) * FINE - 0.5).round().tolist()


def round_line(pen, points, width):
    pen.line(fine(points), 255, width * FINE)
    for point in np.array(points):
        pen.ellipse(fine([point - width / 2, point + width / 2]), 255)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda c: c.polygon(ZIGZAG[:4]), lambda p: p.polygon(fine(ZIGZAG[:4]), 255)),
        (lambda c: c.polyline(ZIGZAG, width=5), lambda p: round_line(p, ZIGZAG, 5)),
        (
            lambda c: c.polyline(ZIGZAG, width=4, closed=True),
            lambda p: round_line(p, ZIGZAG + ZIGZAG[:1], 4),
        ),
        (
            lambda c: c.trail(ZIGZAG, width=5, tail_width=5, tail_color="white"),
            lambda p: round_line(p, ZIGZAG, 5),
        ),
        (
            lambda c: c.pie((32, 32), 28, 20, 250),
            lambda p: p.pieslice(fine([4, 4, 60, 60]), 20, 250, 255),
        ),
        (
            lambda c: c.arc((32, 32), 28, 100, -45, width=6),
            lambda p: p.arc(fine([4, 4, 60, 60]), -45, 100, 255, 6 * FINE),
        ),
    ],
)
def test_it_draws_what_pillow_does(shot, ours, theirs):
    difference = np.abs(shot(ours)[..., 0] - pillow(theirs))
    assert difference.max() < 80 and difference.mean() < 2


def test_tangled_polygons_follow_the_non_zero_rule(shot):
    chance = np.random.default_rng(1)
    y, x = (np.mgrid[:512, :512] + 0.5) / 8
    for _ in range(8):
        points, winding = chance.uniform(-20, 84, (9, 2)), 0
        for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, 0), strict=True):
            is_left = x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            winding += is_left * ((y0 <= y).astype(int) - (y1 <= y))
        expected = (winding != 0).reshape(64, 8, 64, 8).mean((1, 3)) * 255
        assert np.abs(shot(lambda c, p=points: c.polygon(p))[..., 0] - expected).max() < 28


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda c: c.polyline(SQUARE, width=8, closed=True, join="miter"), 48**2 - 32**2),
        (lambda c: c.polyline(SQUARE, width=8, closed=True, join="bevel"), 48**2 - 32**2 - 32),
        (lambda c: c.polyline(SQUARE[::-1], width=8, join="miter"), 120 * 8),
        (lambda c: c.polyline([(9, 9), (49, 9), (9, 9)], width=4, join="miter"), 160),
        (lambda c: c.polyline([(30, 30)] * 3, width=20), math.pi * 100),
        (lambda c: c.polyline([(2, 9.3), (62, 9.3)], width=0.25, join="bevel"), 15),
        (lambda c: c.arc((32, 32), 20, 0, 9999, width=3), math.pi * (400 - 289)),
        (lambda c: c.polygon([(-1e11, -1e11), (1e11, -1e11), (0, 1e11)]), 64 * 64),
        (lambda c: c.trail([(2, 32), (52, 32)], width=8, tail_color="white"), 200 + math.pi * 8),
        (lambda c: c.pie((32, 32), 20, 45, 45), 0),
        (lambda c: c.polygon([(1, 1), (30, 30), (60, 60)], color=FADE), 0),
        (lambda c: c.polygon([], color=FADE), 0),
        (lambda c: c.polyline([]), 0),
        (lambda c: c.trail([(5, 5)] * 2), 0),
        (lambda c: c.triangles([]), 0),
    ],
)
def test_a_shape_covers_its_area(shot, draw, area):
    assert shot(draw)[..., 0].sum() / 255 == pytest.approx(area, rel=0.01)


def test_translucent_lines_are_no_darker_where_they_overlap(shot):
    half = (255, 255, 255, 128)
    assert shot(lambda c: c.polyline(ZIGZAG, width=9, color=half)).max() == 128
    assert shot(lambda c: c.trail(ZIGZAG, width=9, color=half, tail_color=half)).max() == 128


def test_gradients_span_their_shape(shot):
    ramp = (np.arange(40) + 0.5) / 40 * 255
    for draw in (
        lambda c: c.rect((12, 12, 40, 40), color=FADE),
        lambda c: c.polygon(SQUARE, color=FADE),
        lambda c: c.rect((12, 12, 40, 40), color=ge.Gradient("black", "white"), angle=-90),
        lambda c: c.trail([(12, 30), (52, 30)], tail_width=8),
    ):
        assert shot(draw)[30, 12:52, 0] == pytest.approx(ramp, abs=1.5)
    down = shot(lambda c: c.rect((12, 12, 40, 40), color=ge.Gradient("black", "white")))
    assert down[12:52, 30, 0] == pytest.approx(ramp, abs=1.5)
    glow = shot(lambda c: c.circle((32, 32), 30, color=ge.Gradient("black", "white", radial=True)))
    distance = np.hypot(*(np.mgrid[:64, :64] - 31.5))
    assert np.abs(glow[..., 0] - distance / 30 * 255)[distance < 29].max() < 1.5


@pytest.mark.parametrize("options", [{"radius": 9}, {"radius": 9, "outline": 3, "angle": 30}])
def test_a_gradient_fills_the_same_box_as_a_colour(shot, options):
    plain = shot(lambda c: c.rect((10, 20, 44, 26), **options))
    assert (
        np.abs(shot(lambda c: c.rect((10, 20, 44, 26), color=WHITE, **options)) - plain).max() < 30
    )


def test_triangles_show_an_image_and_blend_colours(shot):
    image = noise(40, 40)
    drawn = shot(lambda c: c.triangles(SQUARE, indices=INDICES, image=image, uv=UV))
    assert np.abs(drawn - shot(lambda c: c.image(image, (32, 32)))).max() <= 1
    colors = ["black", "white", "white", "black"]
    drawn = shot(lambda c: c.triangles(SQUARE, indices=INDICES, colors=colors))
    assert np.abs(drawn - shot(lambda c: c.polygon(SQUARE, color=FADE))).max() <= 1


def test_shapes_keep_their_order(shot):
    def draw(canvas):
        canvas.rect((0, 0, 64, 64), color=RED)
        canvas.polygon(np.add(SQUARE, (0, 0)), color=GREEN)
        canvas.triangles(np.add(SQUARE, (8, 0)), indices=INDICES, color=BLUE)
        canvas.image(flat(8, 8, RED), (32, 32))
        canvas.polygon(np.add(SQUARE, (22, 0)), color=GREEN)

    row = shot(draw)[32, [4, 14, 22, 30, 35]]
    assert row.tolist() == [list(color[:3]) for color in (RED, GREEN, BLUE, RED, GREEN)]


@pytest.mark.parametrize(
    "fill",
    [
        lambda c, points: c.polygon(points),
        lambda c, points: c.triangles(points, indices=INDICES),
    ],
)
def test_they_follow_the_camera_the_clip_and_the_target(shot, fill):
    target, camera = ge.RenderTarget((48, 40)), ge.Camera((48, 40))
    camera.position, camera.zoom, camera.angle = (1e7 + 20, 25), 2, 90

    def draw(canvas, square):
        with canvas.onto(target, clear=BLUE), canvas.clip((0, 4, 40, 30)), canvas.in_world(camera):
            square(canvas)
        canvas.triangles([(0, 0), (48, 0), (48, 40), (0, 40)], indices=INDICES, image=target, uv=UV)

    ours = shot(lambda c: draw(c, lambda c: fill(c, np.add(SQUARE, (1e7 + 4, 8)))))
    theirs = shot(lambda c: draw(c, lambda c: c.rect((1e7 + 16, 20, 40, 40))))
    assert 0 < (ours[..., 0] > 0).sum() < 1200 and np.abs(ours - theirs).max() <= 1
    assert (ours[:4, :48, 0] == 0).all() and ours[4:34, :40, 0].any()


def test_many_in_a_row_are_one_draw_call(shot):
    calls = []

    def draw(canvas):
        renderer = canvas._renderer
        before = renderer.drawer.calls
        for _ in range(50):
            canvas.polygon(SQUARE, color=FADE)
            canvas.polyline(ZIGZAG)
            canvas.trail(ZIGZAG)
        renderer.batch.flush()
        calls.append(renderer.drawer.calls - before)

    shot(draw)
    assert calls == [1]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda c: c.polygon([(0, 0), (math.nan, 1), (2, 2)]), "points must be finite"),
        (lambda c: c.polyline([(0, 0, 0)]), "not of shape"),
        (lambda c: c.trail(np.broadcast_to(0.0, (10**10, 2))), "at most 20,000 points"),
        (lambda c: c.polyline(SQUARE, join="mitre"), "miter"),
        (lambda c: c.polyline(SQUARE, width=-1), "width"),
        (lambda c: c.trail([(0, 0), (60, 60)] * 9999, width=1e9), "too large"),
        (lambda c: c.pie((0, 0), 5, 0, math.nan), "end"),
        (lambda c: c.rect((0, 0, 1, 1), color=ge.Gradient("red", "blue", angle=math.inf)), "angle"),
        (lambda c: c.triangles(SQUARE), "three points each"),
        (lambda c: c.triangles(SQUARE, indices=[0, 1, 4]), "from 0 to 3"),
        (lambda c: c.triangles(SQUARE[:3], colors=["red"]), "each of the 3 points"),
        (lambda c: c.triangles(SQUARE[:3], image=flat(2, 2, RED)), "uv"),
        (lambda c: c.triangles(SQUARE[:3], image=flat(2, 2, RED), uv=SQUARE[:3]), "0 to 1"),
    ],
)
def test_bad_arguments_are_named_and_leave_nothing_behind(shot, draw, message):
    def try_it(canvas):
        with pytest.raises(ValueError, match=message):
            draw(canvas)
        canvas.polygon(SQUARE)

    assert shot(try_it)[..., 0].sum() == 1600 * 255


def test_an_outline_that_would_take_seconds_is_refused(stage):
    app = stage((64, 1000), lambda c: c.polyline([(0, 0), (60, 999)] * 9999, width=99))
    with pytest.raises(ValueError, match="too intricate"):
        app.screenshot()


def test_wide_shapes_are_filled_to_their_edges(stage):
    points = [(3.5, 2), (390, 5), (300.2, 30), (200, 8), (40, 28)]
    image = Image.new("L", (400 * FINE, 32 * FINE))
    ImageDraw.Draw(image).polygon(fine(points), 255)
    drawn = stage((400, 32), lambda c: c.polygon(points)).screenshot()[..., 0]
    assert np.abs(drawn - np.asarray(image.reduce(FINE), int)).max() < 32
