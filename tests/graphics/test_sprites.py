"""Entities on screen, against pictures put together with numpy."""

import os

import numpy as np
import pytest
from support import BLACK, BLUE, GREEN, RED, WHITE, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl


class Sprite(ge.Entity):
    pass


def lit(pixels):
    """The (left, top, right, bottom) of what is not black."""
    ys, xs = np.nonzero(pixels[..., :3].max(axis=2) > 127)
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def test_the_gl_version_is_the_one_asked_for_and_frames_raise_no_gl_error(stage):
    app = stage(draw=lambda canvas: (canvas.text("a", (0, 0)), canvas.circle((9, 9), 4)))
    app.scene.world.spawn(Sprite, image=noise(300, 300))
    app.screenshot()
    gl = app._parts.screen.display.context.gl
    if os.environ.get("MESA_GL_VERSION_OVERRIDE") == "3.1":
        assert gl.version_code == 310
    assert gl.error == "GL_NO_ERROR"


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, lambda p: p),
        ({"flip_x": True}, np.fliplr),
        ({"flip_y": True}, np.flipud),
        ({"scale": (-1, 1)}, np.fliplr),
        ({"angle": 90}, lambda p: np.rot90(p, -1)),
        ({"angle": -450}, np.rot90),
        ({"angle": 90, "flip_x": True}, lambda p: np.rot90(np.fliplr(p), -1)),
        ({"color": (255, 0, 127.5)}, lambda p: p * (1, 0, 0.5, 1)),
        ({"alpha": 0.25}, lambda p: p * (0.25, 0.25, 0.25, 1)),
        ({"alpha": -3}, lambda p: p * (0, 0, 0, 1)),
        ({"visible": False}, lambda p: p * (0, 0, 0, 1)),
    ],
)
@pytest.mark.parametrize("alone", [True, False])
def test_each_field(stage, values, expected, pixel_art, alone):
    app, image = stage(pixel_art=pixel_art), noise(16, 16)
    if not alone:  # then the rows differ, and take the general path
        app.scene.world.spawn(Sprite, image=flat(2, 2), position=(-99, 0))
    app.scene.world.spawn(Sprite, image=image, position=(20, 30), **values)
    picture = np.full((64, 64, 4), BLACK, float)
    picture[22:38, 12:28] = expected(image.pixels)
    assert abs(app.screenshot() - picture).max() <= 2


@pytest.mark.parametrize("size", [(7, 5), (8, 8)])
@pytest.mark.parametrize("scale", [1, 3])
def test_pixel_art_stays_square_at_any_size(stage, size, scale):
    app, image = stage(pixel_art=True), noise(*size)
    app.scene.world.spawn(Sprite, image=image, position=(32, 32), scale=scale)
    pixels = app.screenshot()
    ys, xs = np.nonzero(pixels[..., :3].any(axis=2))
    drawn = pixels[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    assert np.array_equal(drawn, image.pixels.repeat(scale, 0).repeat(scale, 1))


def test_no_dark_fringe_and_no_bleeding_from_neighbours(stage):
    app = stage(size=(128, 128))
    app.scene.background = "white"
    dot = np.zeros((6, 6, 4), np.uint8)  # transparent black around white
    dot[2:4, 2:4] = 255
    for image in (
        flat(6, 6, BLACK),
        ge.Image(dot),
        flat(6, 6, BLACK),
        flat(6, 6),
        flat(6, 6, BLACK),
    ):
        at = (-99, -99) if image.pixels[3, 3, 0] == 0 else (64.3, 64.7)
        app.scene.world.spawn(Sprite, image=image, position=at, scale=11.3, angle=20)
    assert app.screenshot().min() >= 253


def test_shapes_stand_in_for_images(stage):
    app = stage()
    app.scene.world.spawn(Sprite, shape=ge.Circle(10), color="red", position=(15.3, 15.6))
    app.scene.world.spawn(Sprite, shape=ge.Box(20, 6), color="blue", position=(45, 45), angle=90)
    app.scene.world.spawn(Sprite, position=(5, 60))
    pixels = app.screenshot()
    assert pixels[..., 0].sum() / 255 == pytest.approx(np.pi * 100, rel=0.01)
    assert (pixels[35:55, 42:48] == BLUE).all() and pixels[..., 2].sum() / 255 == pytest.approx(
        120, abs=0.5
    )


@pytest.mark.parametrize("varied", [False, True])
def test_thousands_of_sprites_in_order_with_culling(stage, varied):
    app, random, count = stage(size=(200, 200), pixel_art=True), np.random.default_rng(1), 30_001
    images = [noise(4, 4, seed) for seed in range(3 if varied else 1)]
    which = random.integers(len(images), size=count)
    corners = random.integers(-40, 240, (count, 2))
    app.scene.world.spawn_many(
        Sprite,
        count,
        position=corners + 2,
        image=[images[i] for i in which] if varied else images[0],
    )
    picture = np.full((300, 300, 4), BLACK, np.uint8)
    for (x, y), i in zip(corners + 40, which, strict=True):
        picture[y : y + 4, x : x + 4] = images[i].pixels
    assert np.array_equal(app.screenshot(), picture[40:240, 40:240])
    assert app._parts.screen.display.renderer.drawer.calls == (
        3 if varied else 1
    )  # 4, if all were sent


@pytest.mark.parametrize(
    "look", [{"image": noise(5, 3)}, {"shape": ge.Circle(2.3), "color": "red"}]
)
def test_a_crowd_that_looks_alike_is_drawn_as_any_other(stage, look):
    class Turned(ge.Entity):
        angle = 30.0

    app = stage(size=(200, 200))
    world = app.scene.world
    world.spawn(Sprite, image=flat(99, 99, BLUE))
    places = world.random.uniform(-300, 500, (70_001, 2))
    world.spawn_many(Turned, len(places), position=places, alpha=0.7, **look)
    world.spawn(ge.Entity, image=flat(9, 9, GREEN))
    short_cut = app.screenshot().astype(int)
    assert world.all(Turned).alpha.min() == 0.7  # which gives each row its own
    assert abs(app.screenshot() - short_cut).max() <= 1 and short_cut[..., 0].any()


def test_a_turned_sprite_is_not_culled_while_its_corner_shows(stage):
    app = stage()
    app.scene.world.spawn(Sprite, image=flat(40, 40), position=(-24, 32), angle=45)
    assert tuple(app.screenshot()[32, 1]) == WHITE


def test_the_atlas_grows_takes_more_pages_and_forgets_unused_images(stage):
    shown = []
    app = stage(draw=lambda canvas: [canvas.image(im, at) for im, at in shown], pixel_art=True)
    sizes = [(4, 4), (700, 4), (1000, 1000), (1500, 4), *[(1000, 1000)] * 4, (4096, 4)]
    for i, size in enumerate(sizes):
        app.scene.world.spawn(
            Sprite,
            image=flat(*size, (i * 20, 9, 9, 255)),
            position=(32, 4 * i + 2),
            scale=(64 / size[0], 4 / size[1]),
        )
    expected = [i * 20 for i in range(len(sizes))]
    for _ in range(45):
        shown[:] = [(flat(1024, 1024), (0, -9999))]
        assert app.screenshot()[2:36:4, 32, 0].tolist() == expected
    pages = app._parts.screen.display.renderer.atlas.pages
    assert 3 < len(pages) < 35
    with pytest.raises(ge.FileError, match="4097 by 1 px, and at most 4096"):
        app.scene.world.spawn(Sprite, image=flat(4097, 1))


def test_layers_order_shift_clip_and_hide(stage):
    app = stage()
    scene = app.scene
    top = scene.add_layer(ge.Layer("top"))
    scene.add_layer(ge.Layer("low"), below="main")
    for layer, color, side in (("top", RED, 40), ("main", GREEN, 60), ("low", BLUE, 200)):
        scene.world.spawn(Sprite, image=flat(side, side, color), layer=layer)
    assert list(scene.layers) == ["low", "main", "top"]
    assert [tuple(app.screenshot()[5, x]) for x in (19, 20, 30)] == [RED, GREEN, BLUE]
    top.position, top.size = (30, 20), (8, 12)
    assert lit(app.screenshot() * (1, 0, 0, 0)) == (30, 20, 38, 32)
    top.visible = False
    assert not app.screenshot()[..., 0].any()
    with pytest.raises(
        ValueError, match="Sprite.layer: .*no layer called 'tpo' .did you mean 'top'"
    ):
        scene.world.spawn(Sprite, layer="tpo")


@pytest.mark.parametrize("far", [0, 1e9])
def test_the_camera(stage, far):
    app = stage()
    camera = app.scene.camera
    app.scene.world.spawn(Sprite, image=flat(4, 4), position=(far + 100, 100))
    camera.position, camera.zoom = (far + 98, 104), 3
    assert lit(app.screenshot()) == (32, 14, 44, 26)
    assert camera.to_screen((far + 100, 100)) == (38, 20) and camera.to_world((38, 20)) == (
        far + 100,
        100,
    )
    assert camera.view.width == pytest.approx(64 / 3)
    with pytest.raises(ValueError, match="zoom"):
        camera.zoom = 0


@pytest.mark.parametrize(("parallax", "left"), [(1, 10), (0.5, 20), (0, 30)])
def test_parallax(stage, parallax, left):
    app = stage()
    app.scene.layers["main"].parallax = parallax
    app.scene.world.spawn(Sprite, image=flat(4, 4), position=(32, 32))
    app.scene.camera.position += (20, 0)
    assert lit(app.screenshot())[0] == left


def between_ticks(app, lag):
    return lit(app._parts.screen.screenshot(lag))


def test_frames_blend_between_ticks_but_not_across_a_teleport(stage):
    app = stage()
    sprite = app.scene.world.spawn(
        Sprite, image=flat(4, 4), position=(10, 10), velocity=(20 * 60, 0)
    )
    app.step()
    assert [between_ticks(app, lag)[0] for lag in (1, 0.75, 0)] == [8, 13, 28]
    app.scene.camera.position += (0, -8)
    assert between_ticks(app, 0.5)[1] == 12
    sprite.teleport((50, 10))
    assert between_ticks(app, 0.5)[0] == 48
    sprite.destroy()
    app.scene.world.spawn(Sprite, image=flat(4, 4), position=(20, 10))
    assert between_ticks(app, 0.5)[0] == 18


def test_angles_blend_the_short_way_round(stage):
    app = stage()
    sprite = app.scene.world.spawn(Sprite, image=flat(40, 4), position=(32, 32), angle=350)
    app.step()
    sprite.angle = 10
    assert between_ticks(app, 0.5) == (12, 30, 52, 34)
    assert between_ticks(app, 0.75)[3] <= 36


def test_bad_numbers_in_columns_are_not_drawn(stage):
    app = stage()
    app.scene.world.spawn_many(Sprite, 4, image=flat(4, 4), position=(32, 32))
    sprites = app.scene.world.all(Sprite)
    sprites.position[0], sprites.scale[1], sprites.alpha[2] = np.nan, np.nan, np.nan
    sprites.angle[3] = np.inf
    assert lit(app.screenshot()) == (30, 30, 34, 34)


def test_two_apps_draw_in_turns(stage):
    apps = [stage(), stage()]
    for app, color in zip(apps, (RED, GREEN), strict=True):
        app.scene.world.spawn(Sprite, image=flat(9, 9, color))
    assert [tuple(app.screenshot()[0, 0]) for app in apps * 2] == [RED, GREEN] * 2
    apps[0].close()
    assert tuple(apps[1].screenshot()[0, 0]) == GREEN
