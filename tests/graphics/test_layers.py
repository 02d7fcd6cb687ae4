import numpy as np
import pytest
from support import BLACK, RED, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl


def hard(b, s):
    return np.where(s <= 0.5, 2 * b * s, b + (2 * s - 1) - b * (2 * s - 1))


def soft(b, s):
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, b**0.5)
    return np.where(s <= 0.5, b - (1 - 2 * s) * b * (1 - b), b + (2 * s - 1) * (lifted - b))


MODES = {
    "normal": lambda b, s: s,
    "multiply": np.multiply,
    "screen": lambda b, s: 1 - (1 - b) * (1 - s),
    "overlay": lambda b, s: hard(s, b),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": lambda b, s: np.minimum(1, b / (1 - s)),
    "color-burn": lambda b, s: 1 - np.minimum(1, (1 - b) / s),
    "hard-light": hard,
    "soft-light": soft,
    "difference": lambda b, s: abs(b - s),
    "exclusion": lambda b, s: b + s - 2 * b * s,
    "add": None,
}


@pytest.mark.parametrize("opacity", [1, 0.6])
@pytest.mark.parametrize("mode", MODES)
def test_blend_modes_follow_their_formulas(stage, mode, opacity):
    low, high = (ge.Image(noise(64, 64, seed).pixels[..., :3].clip(40, 215)) for seed in (1, 2))
    app = stage(draw=lambda canvas: canvas.rect((0, 60, 64, 4), color="red"))
    app.scene.add_layer(ge.ImageLayer("low", low))
    app.scene.add_layer(ge.ImageLayer("high", high, blend=mode, opacity=opacity))
    b, s = low.pixels[..., :3] / 255, high.pixels[..., :3] / 255
    expected = (
        (b + s * opacity).clip(0, 1) if mode == "add" else b + (MODES[mode](b, s) - b) * opacity
    )
    for _ in range(2):
        picture = app.screenshot()
        assert (
            abs(picture[:59, :, :3] - 255 * expected[:59]).max() < 5
            and tuple(picture[62, 9]) == RED
        )


def test_a_tint_colours_its_layer_alone(stage):
    app = stage()
    app.scene.add_layer(ge.Layer("warm", tint=(255, 128, 0, 128)), below="main")
    for x, layer in ((10, "warm"), (30, "main")):
        app.scene.world.spawn(ge.Entity, image=flat(8, 8), position=(x, 10), layer=layer)
    assert abs(app.screenshot()[10, [10, 30], :3] - [(128, 64, 0), (255, 255, 255)]).max() <= 1
    with pytest.raises(ValueError, match="did you mean 'multiply'"):
        app.scene.layers["warm"].blend = "multiplie"


def test_an_image_layer_repeats_and_can_pass_the_texture_limit(stage):
    app, image = stage(pixel_art=True), noise(5000, 10)
    app.scene.add_layer(ge.ImageLayer("sky", image, repeat_x=True, position=(0, 3)))
    for left in (4070, -20, 10**6 - 30):
        app.scene.camera.position = (left + 32, 32)
        picture = app.screenshot()
        assert (picture[3:13] == image.pixels[:, np.arange(left, left + 64) % 5000]).all()
        assert tuple(picture[2, 0]) == tuple(picture[13, 0]) == BLACK


def test_a_maps_parallax_is_about_its_own_origin(stage, tmp_path):
    flat(4, 4, RED).save(tmp_path / "a.png")
    (tmp_path / "a.tmx").write_text(
        '<map width="1" height="1" tilewidth="4" tileheight="4" parallaxoriginx="100">'
        '<imagelayer offsetx="100" offsety="32" parallaxx="0.25"><image source="a.png"/>'
        "</imagelayer></map>"
    )
    app = stage(pixel_art=True)
    app.scene.load_map(tmp_path / "a.tmx")
    for camera, left in ((100, 32), (140, 22)):
        app.scene.camera.position = (camera, 32)
        assert app.screenshot()[33, :, 0].argmax() == left
