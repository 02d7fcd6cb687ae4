import gc

import numpy as np
import pytest
from support import BLACK, BLUE, GREEN, RED, WHITE, flat, noise

import glengine as ge
from glengine.app.transition import KINDS
from glengine.graphics.passes import explain

pytestmark = pytest.mark.gl

INVERT = "void main() { vec4 c = texture(source, uv); color = vec4(c.a - c.rgb, c.a); }"
PICTURE = noise(32, 16)


@pytest.fixture
def shader(tmp_path):
    def make(code, **uniforms):
        (tmp_path / "a.frag").write_bytes(code if isinstance(code, bytes) else code.encode())
        return ge.Shader(tmp_path / "a.frag", **uniforms)

    return make


def test_a_layers_shader_changes_that_layer_alone_and_then_blends(stage, shader):
    app = stage((64, 16))
    app.scene.background = (128, 128, 128)
    layer = app.scene.add_layer(ge.ImageLayer("picture", PICTURE, shader=shader(INVERT)))
    inverted = 255 - PICTURE.pixels[..., :3].astype(int)
    pixels = app.screenshot()[..., :3]
    assert (pixels[:, :32] == inverted).all() and (pixels[:, 32:] == 128).all()
    layer.blend = "multiply"
    assert abs(app.screenshot()[:, :32, :3] - inverted * 128 / 255).max() <= 1


def test_a_scenes_shader_covers_its_canvas_but_not_a_scene_over_it(stage, shader):
    class Over(ge.Scene):
        overlay = True

        def draw(self, canvas):
            canvas.rect((40, 0, 8, 8), color=RED)

    app = stage((64, 16), lambda canvas: canvas.image(PICTURE, (16, 8)))
    app.scene.shader = shader(INVERT)
    app.push(Over)
    pixels = app.screenshot()
    assert (pixels[:, :32, :3] == 255 - PICTURE.pixels[..., :3]).all()
    assert (tuple(pixels[4, 44]), tuple(pixels[4, 60])) == (RED, WHITE)


def test_each_camera_shades_only_its_own_part(stage, shader):
    app = stage((64, 16))
    wash = shader("void main() { color = vec4(0.25, 0, 0, 0); }")
    app.scene.add_layer(ge.Layer("wash", shader=wash))
    app.scene.camera.viewport = (0, 0, 0.5, 1)
    app.scene.add_camera((0.5, 0, 0.25, 1))
    assert app.screenshot()[8, [8, 40, 56], 0].tolist() == [64, 64, 0]


def test_uniforms(stage, shader):
    code = """#version 140\r
    // größe\r
    uniform float a, unused; uniform highp vec2 b; uniform vec3 c; uniform int d;\r
    uniform bool e; uniform vec2 f[3]; uniform sampler2D g; uniform float h = 0.6;\r
    void main() {\r
        color = vec4(a, b.y, c.b, 1);\r
        if (position.y > 4.0) color = vec4(float(d) / 255.0, e, f[1].x, 1);\r
        if (position.y > 8.0) color = vec4(time, size.x / 255.0, h, 1);\r
        if (position.y > 12.0) color = texture(g, uv);\r
    }"""
    app = stage((32, 16))
    values = {"b": (0, 0.4), "c": "#000033", "d": 7, "e": True, "f": [(0, 0), (1, 0)]}
    app.scene.shader = shader(code.encode("utf-8-sig"), a=0, unused=1, g=PICTURE, **values)
    app.scene.world.tween(app.scene.shader, 0.2, a=0.2, c="#0000ff")
    app.step(12)
    pixels = app.screenshot()[..., :3]
    assert pixels[[0, 5, 9], 0].tolist() == [[51, 102, 255], [7, 255, 255], [51, 32, 153]]
    assert (pixels[12:] == PICTURE.pixels[12:, :, :3]).all()
    for name, value, error, message in [
        ("unsued", 1, AttributeError, "no uniform 'unsued' \\(did you mean 'unused'"),
        ("b", 1, TypeError, "a.frag's b must be a vec2"),
        ("a", np.nan, ValueError, "must be a float"),
        ("g", "a.png", TypeError, "must be a ge.Image"),
    ]:
        with pytest.raises(error, match=message):
            setattr(app.scene.shader, name, value)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("/* a\nb */\nvoid main() {\n  color = oops;\n}", "a.frag, line 4: .*oops"),
        ("\nvoid main() { color = vec4(1)；}", "a.frag, line 2: GLSL has no character"),
        ("float f() { return 1.0; }", "a.frag does not compile: .*main"),
        ("", "a.frag does not compile"),
    ],
)
def test_a_broken_shader_is_named_and_the_next_frame_is_clean(stage, shader, code, message):
    app = stage()
    with pytest.raises(ge.FileError, match=message):
        app.scene.layers["main"].shader = shader(code)
        app.screenshot()
    app.scene.layers["main"].shader = None
    assert (app.screenshot() == BLACK).all()


@pytest.mark.parametrize("log", ["0(19) : error C1008: bad x", "ERROR: 0:19: bad x"])
def test_other_drivers_logs(log):
    assert (
        explain(f"GLSL Compiler failed\n\n0(3) : warning C7: meh\n{log}\n", 12) == ", line 7: bad x"
    )


def test_a_render_target_keeps_its_picture_and_is_an_image_anywhere(stage, shader):
    target, jobs = ge.RenderTarget((32, 16)), [lambda c: c.rect((0, 0, 4, 4), color=RED)]
    jobs.append(lambda c: c.image(PICTURE, (16, 8)))

    def draw(canvas):
        with canvas.onto(target):
            jobs.pop()(canvas) if jobs else canvas.image(target, (0, 0))
        canvas.image(target, (16, 8))

    app = stage((64, 16), draw)
    app.scene.world.spawn(ge.Entity, image=target, position=(48, 8), flip_x=True)
    expected = PICTURE.pixels.copy()
    assert (app.screenshot()[:, :32] == expected).all()
    app.screenshot()
    expected[:4, :4] = RED
    app._parts.screen.display.renderer.atlas.forget()
    assert (app.screenshot() == np.hstack([expected, expected[:, ::-1]])).all()
    code = "uniform sampler2D t; void main() { color = texture(t, uv * vec2(2, 1)); }"
    app.scene.shader = shader(code, t=target)
    assert (app.screenshot()[:, :32] == expected).all()


def test_layers_drawn_onto_a_target_match_the_screen(stage):
    target, eye = ge.RenderTarget((32, 16)), ge.Camera((32, 16))

    def draw(canvas):
        with canvas.onto(target, clear="black"):
            canvas.layers(eye)
        canvas.image(target, (48, 8))

    app = stage((64, 16), draw)
    app.scene.add_layer(ge.ImageLayer("low", PICTURE))
    app.scene.add_layer(ge.ImageLayer("high", noise(32, 16, 1), blend="difference"))
    pixels = app.screenshot()
    assert pixels[..., :3].std() > 20 and (pixels[:, :32] == pixels[:, 32:]).all()


def test_targets_that_are_dropped_are_released(stage):
    def draw(canvas):
        with canvas.onto(target := ge.RenderTarget((8, 8)), clear=GREEN):
            pass
        canvas.image(target, (4, 4))

    app = stage((8, 8), draw)
    for _ in range(20):
        assert (app.screenshot() == GREEN).all()
    gc.collect()
    assert len(app._parts.screen.display.renderer.atlas.pages) == 1


@pytest.mark.parametrize("blend", ["normal", "difference"])
def test_a_lower_resolution_has_larger_pixels(stage, blend):
    app = stage((64, 32), pixel_art=True, resolution=0.5)
    app.scene.add_layer(ge.ImageLayer("picture", PICTURE, scale=2, blend=blend))
    app.scene.world.spawn(ge.Entity, image=flat(2, 2, RED), position=(2, 2))
    pixels = app.screenshot()
    assert (pixels[4:] == PICTURE.pixels[2:].repeat(2, axis=0).repeat(2, axis=1)).all()
    assert (pixels[::2, ::2] == pixels[1::2, 1::2]).all()
    app.resolution = 1
    assert not (app.screenshot() == pixels).all()


def test_a_nine_slice_keeps_its_corners(stage):
    image = noise(7, 5)
    app = stage(
        (40, 20), lambda c: c.nine_slice(image, (0, 0, 40, 20), (2, 1, 4, 3)), pixel_art=True
    )
    expected = image.pixels.repeat([1, 16, 1, 1, 1], axis=0).repeat([1, 1, 34, 1, 1, 1, 1], axis=1)
    assert (app.screenshot() == expected).all()
    with pytest.raises(ValueError, match="leaves no middle"):
        stage(draw=lambda c: c.nine_slice(flat(4, 4), (0, 0, 9, 9), 2)).screenshot()


class Red(ge.Scene):
    background = RED


class Blue(ge.Scene):
    background = BLUE


@pytest.mark.parametrize("kind", KINDS)
def test_transitions(kind):
    with ge.App(Red, size=(40, 40), headless=True) as app:
        app.draw()
        app.switch(Blue, transition=kind, seconds=1)
        assert type(app.scene) is Blue and (app.screenshot() == RED).all()
        app.step(30)
        edges = map(tuple, app.screenshot()[[20, 20, 2, 37], [2, 37, 20, 20]].tolist())
        sides = dict(zip(("left", "right", "up", "down"), edges, strict=True))
        if kind.startswith("slide_"):
            assert sides[kind[6:]] == RED and BLUE in sides.values()
        else:
            want = (128, 0, 128, 255) if kind == "crossfade" else BLACK
            assert abs(np.subtract(list(sides.values()), want)).max() <= 1
        app.step(30)
        assert (app.screenshot() == BLUE).all() and app.scene.world.tick == 60


def test_a_transition_from_a_shader_asked_for_inside_a_tick(shader):
    wipe = shader(
        "void main(){color = mix(texture(source, uv), texture(before, uv), step(progress, uv.x));}"
    )
    with ge.App(Red, size=(40, 4), headless=True) as app:
        app.draw()
        app.scene.world.after(0, lambda: app.push(Blue, transition=wipe, seconds=1))
        app.step(16)
        assert app.screenshot()[0, :, 2].tolist() == [255] * 10 + [0] * 30
        with pytest.raises(ValueError, match="did you mean 'fade'"):
            app.pop(transition="fades")
        assert type(app.scene) is Blue
