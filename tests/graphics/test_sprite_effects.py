"""Flashes, outlines and the shaders of classes, against arithmetic on the pixels."""

import numpy as np
import pytest
from support import BLACK, BLUE, GREEN, RED, WHITE, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl
INVERT = """uniform float shift;  // a name that the engine's own shader uses too
void main() { vec4 c = sprite(uv); color = vec4(shift * (c.a - c.rgb), c.a); }"""


def shader(folder, code, **uniforms):
    (path := folder / f"{len(code)}.frag").write_text(code)
    return ge.Shader(path, **uniforms)


def calls_for_a_frame(app):
    app.screenshot()
    drawer = app._parts.screen.display.renderer.drawer
    before = drawer.calls
    app.screenshot()
    return drawer.calls - before


@pytest.mark.parametrize("y_sort", [False, True])
@pytest.mark.parametrize("amount", [-1, 0, 0.3, 1, 1.5])
def test_a_flash_mixes_the_colour_and_keeps_the_alpha(stage, y_sort, amount):
    app, pixels = stage((8, 8)), np.random.default_rng(1).integers(0, 256, (8, 8, 4), np.uint8)
    app.scene.background, app.scene.layers["main"].y_sort = (10, 200, 90), y_sort
    look = {"color": (255, 128, 64), "alpha": 0.8, "flash": amount, "flash_color": (250, 0, 100)}
    app.scene.world.spawn(ge.Entity, image=ge.Image(pixels), position=(4, 4), **look)
    part, alpha = np.clip(amount, 0, 1), 0.8 * (pixels[..., 3:] / 255)
    own = pixels[..., :3] / 255 * (255, 128, 64) * (1 - part) + np.multiply((250, 0, 100), part)
    expected = own * alpha + np.multiply((10, 200, 90), 1 - alpha)
    assert abs(app.screenshot()[..., :3] - expected).max() <= 2.5


@pytest.mark.parametrize("y_sort", [False, True])
@pytest.mark.parametrize(("width", "scale"), [(1, 1), (1, 3), (2, 1), (7, 2)])
def test_an_outline_is_the_silhouette_grown(stage, y_sort, width, scale):
    app, mask = stage((24 * scale, 24 * scale), pixel_art=True), np.zeros((24, 24), bool)
    mask[9:15, 8:16] = np.random.default_rng(width).random((6, 8)) < 0.3
    app.scene.layers["main"].y_sort = y_sort
    app.scene.world.spawn(
        ge.Entity, image=flat(8, 6), position=(-20, 0)
    )  # a neighbour in the atlas
    image = ge.Image(np.uint8(mask[9:15, 15:7:-1, None] * RED))
    look = {"outline_width": width, "outline_color": BLUE, "flip_x": True, "scale": scale}
    app.scene.world.spawn(ge.Entity, image=image, position=(12 * scale, 12 * scale), **look)
    gaps = np.argwhere(np.ones((24, 24)))[:, None] - np.argwhere(mask)
    near = ((gaps**2).sum(axis=2).min(axis=1) < width * (width + 1)).reshape(24, 24, 1)
    expected = np.where(mask[..., None], RED, np.where(near, BLUE, BLACK))
    assert (app.screenshot() == expected.repeat(scale, 0).repeat(scale, 1)).all()


@pytest.mark.parametrize("y_sort", [False, True])
def test_an_outline_shows_while_its_sprite_is_out_of_view(stage, y_sort):
    app = stage((8, 8), pixel_art=True)
    app.scene.layers["main"].y_sort = y_sort
    app.scene.world.spawn(
        ge.Entity, image=flat(2, 2, RED), position=(-18, 4), scale=3, outline_width=7
    )
    assert tuple(app.screenshot()[4, 2]) == WHITE


def test_shapes_flash_and_have_outlines(stage):
    app = stage((48, 16))
    look = {
        "color": RED,
        "flash": 1,
        "flash_color": GREEN,
        "outline_width": 2,
        "outline_color": BLUE,
    }
    shapes = ge.Box(8, 8), ge.Circle(4), ge.Polygon([(-5, -5), (5, -5), (0, 7)])
    for x, shape in zip((8, 24, 40), shapes, strict=True):
        app.scene.world.spawn(ge.Entity, shape=shape, position=(x, 8.5), **look)
    row = [tuple(pixel) for pixel in app.screenshot()[8]]
    assert [row[x] for x in (8, 24, 40, 2, 13, 19, 1, 17)] == [GREEN] * 3 + [BLUE] * 3 + [BLACK] * 2


@pytest.mark.parametrize("y_sort", [False, True])
def test_a_class_shader_draws_its_own_sprites_and_those_of_subclasses(stage, tmp_path, y_sort):
    invert = shader(tmp_path, INVERT, shift=1)

    class Ghost(ge.Entity, shader=invert):
        image = noise(8, 8)

    class Child(Ghost):
        pass

    class Plain(Ghost, shader=None):
        pass

    class Graded(
        Ghost, shader=shader(tmp_path, "void main() { color = vec4(uv, size.x * time / 4.0, 1); }")
    ):
        pass

    app, art = stage((40, 8), pixel_art=True), Ghost.image.pixels[..., :3]
    app.scene.layers["main"].y_sort = y_sort
    for n, cls in enumerate((Ghost, Plain, Child, Graded)):
        app.scene.world.spawn(cls, position=(4 + 8 * n, 4))
    app.scene.world.spawn(Ghost, position=(36, 4), flash=1, flash_color=GREEN)
    app.step(30)
    ghost, plain, child, graded, flashed = np.hsplit(app.screenshot()[..., :3], 5)
    assert (ghost == 255 - art).all() and (child == ghost).all() and (plain == art).all()
    assert abs(graded[[7, 0], [0, 7]] - np.array([(16, 16, 255), (239, 239, 255)])).max() <= 1
    assert (flashed == GREEN[:3]).all()
    invert.shift = 0
    assert not app.screenshot()[:, :8, :3].any()


@pytest.mark.parametrize("y_sort", [False, True])
def test_they_are_all_one_draw_call(stage, tmp_path, y_sort):
    class Ghost(ge.Entity, shader=shader(tmp_path, INVERT, shift=1)):
        pass

    app, rng, image = stage(), np.random.default_rng(0), noise(4, 4)
    app.scene.layers["main"].y_sort = y_sort
    for cls in (ge.Entity, Ghost):
        looks = {"flash": rng.integers(0, 2, 500), "outline_width": rng.integers(0, 3, 500)}
        app.scene.world.spawn_many(
            cls, 500, image=image, position=rng.uniform(0, 64, (500, 2)), **looks
        )
    assert calls_for_a_frame(app) == 1


def test_many_effects_look_the_same_from_a_static_batch_and_across_flushes(stage):
    app, rng = stage((96, 96), pixel_art=True), np.random.default_rng(0)
    places = np.column_stack([rng.integers(0, 96, 5000), np.sort(rng.integers(0, 96, 5000))])
    looks = {"flash": rng.random(5000), "outline_width": rng.integers(0, 3, 5000), "pivot": (0, 1)}
    app.scene.world.spawn_many(ge.Entity, 5000, image=noise(4, 4), position=places, **looks)
    first = app.screenshot()
    app.step(15)
    assert (app.screenshot() == first).all()
    app.scene.layers["main"].y_sort = True
    assert (app.screenshot() == first).all()


def test_mistakes_are_named(stage, tmp_path):
    with pytest.raises(TypeError, match=r"shader of Bad must be a ge\.Shader"):

        class Bad(ge.Entity, shader="ghost.frag"):
            pass

    class Broken(ge.Entity, shader=shader(tmp_path, "void main() {\n\n  color = nothing;\n}")):
        image = flat(4, 4)

    app = stage()
    with pytest.raises(ValueError, match="outline_width must be at most 7"):
        app.scene.world.spawn(ge.Entity, outline_width=8)
    broken = app.scene.world.spawn(Broken)
    with pytest.raises(ge.FileError, match=r"\.frag, line 3"):
        app.screenshot()
    broken.destroy()
    assert not app.screenshot()[..., :3].any()


def test_a_games_own_shader_attribute_and_keyword_are_kept(stage):
    class Registered:
        def __init_subclass__(cls, shader=None):
            cls.chosen = shader

    class Old(ge.Entity, Registered, shader="toon"):
        image, shader = flat(4, 4, RED), "mine"

    app = stage()
    assert app.scene.world.spawn(Old).shader == "mine" and Old.chosen == "toon"
    assert tuple(app.screenshot()[0, 0]) == RED
