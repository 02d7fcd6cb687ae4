import textwrap
from contextlib import suppress
from random import Random

import numpy as np
import PIL.Image
import pytest
import uharfbuzz
from lettering import MONO, SANS, SCRIPT, box, ink, needs_fonts
from PIL import ImageDraw, ImageFont, features
from tampering import damaged_bytes

import glengine as ge
from glengine.graphics.offscreen import offscreen_target, read_pixels
from glengine.text import system_fonts
from glengine.text.outline_face import FontFile, OutlineFace

pytestmark = [pytest.mark.gl, needs_fonts]


@pytest.mark.parametrize(("font", "text"), [(SANS, "Hj4g"), (SCRIPT, "fjQy"), (None, "Hj4g")])
@pytest.mark.parametrize("outline", [0, 3])
def test_glyphs_match_pillows_drawn_large_overhangs_and_all(stage, font, text, outline):
    large = ImageFont.load_default(480) if font is None else ImageFont.truetype(font, 480)
    for letter in text:
        reference = PIL.Image.new("RGB", (2400, 1200))
        stroke = {"stroke_width": 10 * outline, "stroke_fill": "red"}
        ImageDraw.Draw(reference).text((400, 670), letter, "white", large, anchor="ls", **stroke)
        expected = np.asarray(reference.reduce(10), int)
        pixels = ink(stage, letter, font=font, outline=outline, outline_color="red")
        assert expected.sum() > 50_000 and abs(pixels - expected).sum() < 0.08 * expected.sum()


@pytest.mark.parametrize("font", [SANS, SCRIPT])
def test_widths_are_those_of_a_whole_line_shaped_by_harfbuzz(font):
    face, text = uharfbuzz.Face(font.read_bytes()), "AVATAR To Yvonne, P.Wáy"
    buffer = uharfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    uharfbuzz.shape(uharfbuzz.Font(face), buffer)
    width = ge.measure_text(text, size=face.upem, font=font).x
    assert width == pytest.approx(sum(each.x_advance for each in buffer.glyph_positions), abs=0.01)
    assert width < 0.99 * sum(ge.measure_text(c, size=face.upem, font=font).x for c in text)


def test_kerning_is_drawn(stage):
    gap = box(ink(stage, "AV", font=SANS))[2] - box(ink(stage, "V", font=SANS))[2]
    if features.check("raqm"):  # without which Pillow hardly kerns
        pair = ImageFont.truetype(SANS, 480).getlength("AV") / 10
        assert gap == pytest.approx(pair - 32.8, abs=1)
    assert 28.5 < gap < 31.5  # an A alone is 32.8 wide


@pytest.mark.parametrize("seed", range(6))
def test_wrapping_a_font_of_one_width_is_as_textwrap(stage, seed):
    random, cell = Random(seed), ge.measure_text("m", size=10, font=MONO).x
    columns, align = random.randint(9, 30), ("left", "center", "right")[seed % 3]
    words = ["".join(random.choices("abcxyz", k=random.randint(1, 9))) for _ in range(16)]
    text, style = " ".join(words), {"em": 10, "font": MONO, "align": align, "size": (240, 240)}
    lines = "\n".join(textwrap.wrap(text, columns))
    assert (ink(stage, text, width=columns * cell, **style) == ink(stage, lines, **style)).all()
    assert ge.measure_text(text, size=10, font=MONO, width=columns * cell).y == 12.5 * (
        lines.count("\n") + 1
    )


@pytest.mark.parametrize(
    ("text", "columns", "lines"),
    [
        ("abcdefgh", 3, "abc\ndef\ngh"),
        ("a well-known", 8, "a well-\nknown"),
        ("a\r\nb\rc\n\nd", 9, "a\nb\nc\n\nd"),
        ("a\tb", 9, "a   b"),
        ("e\u0301\0", 9, "é"),
        ("你好世界。再见", 7, "你好世\n界。再见"),
    ],
)
def test_where_lines_break(stage, text, columns, lines):
    style = {"em": 10, "font": MONO}
    assert (ink(stage, text, width=6.03 * columns, **style) == ink(stage, lines, **style)).all()


def test_lines_align_and_text_turns(stage):
    for align, left in (("left", 0), ("center", 1.5), ("right", 3)):
        first = box(ink(stage, "M\nMMMM", font=MONO, em=20, align=align)[:45])[0]
        assert first == pytest.approx(41 + 12.04 * left, abs=1)
    upright = ink(stage, "Fg", (120, 120), (60, 60), anchor="center")
    turned = ink(stage, "Fg", (120, 120), (60, 60), anchor="center", angle=90)
    assert box(np.rot90(turned)) == pytest.approx(box(upright), abs=1)


def test_chinese_comes_from_a_font_of_the_systems(stage):
    (path, index), *_ = system_fonts.having("永")
    reference = PIL.Image.new("RGB", (2400, 1200))
    large = ImageFont.truetype(path, 480, index)
    ImageDraw.Draw(reference).text((400, 670), "永和", "white", large, anchor="ls")
    expected = np.asarray(reference.reduce(10), int)
    assert abs(ink(stage, "永和") - expected).sum() < 0.08 * expected.sum()
    assert ge.measure_text("永和", size=48) == (96, 60)


def test_with_no_such_font_there_is_a_box_and_a_warning(stage, monkeypatch):
    monkeypatch.setattr(system_fonts, "having", lambda character, colored: ())
    with pytest.warns(UserWarning, match="glengine doctor"):
        assert ink(stage, "龘", font=SANS).any()


def test_text_outlives_the_clearing_of_the_atlas(stage):
    app = stage(draw=lambda canvas: canvas.text("Hi", (5, 5)))
    first = app.screenshot()
    app._parts.screen.display.renderer.atlas.forget()
    assert first[..., 0].any() and (app.screenshot() == first).all()


def test_random_text_fits_its_width():
    random = Random(1)
    for _ in range(2000):
        text = "".join(random.choices("iW -\t\n\r\0é\u0301永。（\u200b\U0001f600\ud800", k=30))
        width = random.uniform(30, 300)
        assert ge.measure_text(text, width=width).x <= width + 1e-6
    with pytest.raises(ValueError, match="1,048,576 characters"):
        ge.measure_text("a" * 2_000_000)


def test_damaged_fonts_draw_or_raise_file_error():
    random, drawn = Random(2), 0
    for _ in range(200):
        with suppress(ge.FileError):
            data = damaged_bytes(ImageFont.load_default(9).font_bytes, random)
            face = OutlineFace(FontFile(uharfbuzz.Blob(data), "a.ttf"), random.choice((None, 700)))
            face.kerning("A", "V")
            glyphs = [each.codepoint for each in face.shape("AV&", 0, 3, None, False)[0]]
            drawn += all(face.draw(glyph, 20, 0, 1, True) for glyph in glyphs)
    assert 20 < drawn < 200


def shown(app):
    """The last frame, which unlike a screenshot may have taken short cuts."""
    return read_pixels(app._parts.screen.display._offscreen)[..., :3].astype(int)


def glyph_count(app):
    return app._parts.screen.display.renderer.text_drawer.glyphs.count


def test_zooming_text_uses_a_few_sizes_and_is_exact_again_at_rest(stage):
    def draw(canvas):
        with canvas.in_world():
            canvas.text("Goblin", (150, 50), size=20, outline=1, anchor="center")

    app = stage((300, 100), draw)
    for frame in range(200):
        app.scene.camera.zoom = 1 + frame / 100
        app.draw()
    assert glyph_count(app) <= 12 * 5  # its first size, and four fixed ones
    moving, exact = shown(app), app.screenshot()[..., :3].astype(int)
    assert box(moving) == pytest.approx(box(exact), abs=1)
    assert 0 < abs(moving - exact).sum() < 0.25 * exact.sum()
    for _ in range(8):
        app.draw()
    assert (shown(app) == exact).all()


def test_many_sizes_are_rasterised_once(stage, monkeypatch):
    app = stage(draw=lambda canvas: [canvas.text("Ab", (0, 0), size=8 + n) for n in range(140)])
    app.draw()
    first = shown(app)
    monkeypatch.setattr(OutlineFace, "draw", None)
    app.draw()
    assert first.any() and (shown(app) == first).all()


def test_the_glyph_table_starts_afresh_when_it_is_full(stage, monkeypatch):
    text = ["a"]
    app = stage((400, 400), lambda canvas: canvas.text(text[0], (0, 0), size=text[-1], width=400))
    text[:] = "a", 20
    first, most = app.screenshot(), 0
    with monkeypatch.context() as patch:
        patch.setattr(OutlineFace, "draw", lambda *_: None)
        for size in range(8, 24):
            text[:] = "".join(map(chr, range(0x4E00, 0x4E00 + 6000))), size / 2
            app.screenshot()
            most = max(most, glyph_count(app))
    assert glyph_count(app) < most <= 49_152
    text[:] = "a", 20
    assert (app.screenshot() == first).all()


def at_double_size(app):
    """A frame as a window of twice the screen's size would show it."""
    screen = app._parts.screen
    display = screen.open_display()
    display.context.activate()
    target = offscreen_target(display.context.gl, tuple(2 * side for side in app.size))
    screen.paint(0, display.renderer, target._replace(size=app.size))
    return read_pixels(target).astype(int)


def test_text_on_a_render_target_is_as_sharp_as_the_window(stage):
    picture = ge.RenderTarget((120, 60))

    def sign(canvas):
        canvas.rect((0, 0, 120, 60), color="navy")
        with canvas.clip((0, 0, 80, 60)):
            canvas.text("Sharp text", (4, 4), size=22)
        canvas.rect((90, 40, 20, 10), color="red")

    def through_target(canvas):
        with canvas.onto(picture, clear="black"):
            sign(canvas)
        canvas.image(picture, (60, 30))

    direct, app = at_double_size(stage((120, 60), sign)), stage((120, 60), through_target)
    for _ in range(2):
        assert abs(at_double_size(app) - direct).max() <= 2
    assert picture.size == (120, 60)
    blocky = at_double_size(stage((120, 60), through_target, pixel_art=True))
    assert (blocky[::2, ::2] == blocky[1::2, 1::2]).all()


def test_a_shader_sees_a_target_with_text_at_its_own_size(stage, tmp_path):
    code = "uniform sampler2D sign;\nvoid main() { color = "
    code += "vec4(textureSize(sign, 0), 0, 255) / 255.; }"
    (tmp_path / "size.frag").write_text(code)
    picture = ge.RenderTarget((50, 30))

    def draw(canvas):
        with canvas.onto(picture):
            canvas.text("a", (0, 0))

    app = stage(draw=draw)
    app.scene.shader = ge.Shader(tmp_path / "size.frag", sign=picture)
    for _ in range(2):
        assert tuple(at_double_size(app)[5, 5]) == (50, 30, 0, 255)
