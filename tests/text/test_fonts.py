"""Fallbacks, weights, colour emoji and bitmap fonts."""

import pickle

import numpy as np
import PIL.Image
import pytest
from lettering import BOLD, EMOJI, INTER, MONO, SANS, THAI, box, ink, needs_fonts, typesetter
from PIL import ImageDraw, ImageFont
from support import UNDER_WINE, noise

import glengine as ge

pytestmark = [pytest.mark.gl, needs_fonts]
needs_system_emoji = pytest.mark.skipif(UNDER_WINE, reason="Wine has no font for emoji")


def wide(text, font):
    return ge.measure_text(text, size=1000, font=font).x


def test_each_character_comes_from_the_first_font_that_has_it():
    font = ge.Font(THAI, MONO, SANS)
    assert wide("กiא", font) == pytest.approx(wide("ก", THAI) + wide("i", MONO) + wide("א", SANS))
    assert wide("iב", ge.Font(None, ge.Font(SANS))) == pytest.approx(
        wide("i", None) + wide("ב", SANS)
    )


def test_a_familys_own_bold_is_chosen_in_either_order(stage):
    for files in ((SANS, BOLD), (BOLD, SANS)):
        assert (
            ink(stage, "Hg", font=ge.Font(*files, weight=700)) == ink(stage, "Hg", font=BOLD)
        ).all()
        assert (ink(stage, "Hg", font=ge.Font(*files)) == ink(stage, "Hg", font=SANS)).all()
    assert (ink(stage, "Hg", font=ge.Font(BOLD, weight=700)) == ink(stage, "Hg", font=BOLD)).all()


@pytest.mark.parametrize(("weight", "italic"), [(200, False), (650, True), (900, False)])
def test_a_variable_font_is_as_in_pillow(stage, weight, italic):
    large, reference = ImageFont.truetype(INTER, 480), PIL.Image.new("RGB", (2400, 1200))
    large.set_variation_by_axes([weight, -10 * italic])
    ImageDraw.Draw(reference).text((400, 670), "R", "white", large, anchor="ls")
    expected, font = (
        np.asarray(reference.reduce(10), int),
        ge.Font(INTER, weight=weight, italic=italic),
    )
    assert abs(ink(stage, "R", font=font) - expected).sum() < 0.1 * expected.sum()
    assert wide("R", font) * 0.48 == pytest.approx(large.getlength("R"), abs=1.5)  # it may hint


def test_a_font_with_one_style_is_thickened_and_slanted(stage):
    plain, bold = ink(stage, "l"), ink(stage, "l", font=ge.Font(weight=700))
    assert bold.sum() > 1.3 * plain.sum()
    assert wide("ll", ge.Font(weight=700)) == pytest.approx(wide("ll", None) + 90, abs=2)
    leaning = ink(stage, "l", font=ge.Font(italic=True))
    assert box(leaning[:40])[0] - box(leaning[60:])[0] == pytest.approx(5, abs=1.5)


@pytest.mark.parametrize("font", [EMOJI, pytest.param(None, marks=needs_system_emoji)])
def test_an_emoji_keeps_its_colours_and_fades_with_the_text(stage, font):
    large, reference = ImageFont.truetype(EMOJI, 109), PIL.Image.new("RGB", (240, 160))
    ImageDraw.Draw(reference).text((40, 127), "🍎", font=large, anchor="ls", embedded_color=True)
    expected = np.asarray(reference, int)
    pixels = ink(stage, "🍎", (240, 160), em=109, font=font, color="blue")
    assert abs(pixels - expected).sum() < 0.06 * expected.sum()
    faded = ink(stage, "🍎", (240, 160), em=109, font=font, color=(255, 255, 255, 128))
    assert faded.sum() == pytest.approx(pixels.sum() / 2, rel=0.02)


@needs_system_emoji
def test_emoji_sequences_are_one_glyph_and_digits_stay_text(stage):
    for text in ("👩\u200d🚀", "🇯🇵", "👍🏽", "1\ufe0f\u20e3", "❤\ufe0f"):
        assert wide(text, None) == pytest.approx(wide("🍎", EMOJI))
    assert not typesetter().fonts.face_for("❤").has_color
    assert wide("1 #", ge.Font(EMOJI, SANS)) == pytest.approx(wide("1 #", SANS))


@pytest.mark.parametrize("version", [0, 1])
def test_layered_colour_glyphs(stage, tmp_path, version):
    builder = pytest.importorskip("fontTools.fontBuilder").FontBuilder(1000, isTTF=True)
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    def block(bottom, top):
        pen = TTGlyphPen(None)
        pen.moveTo((0, bottom))
        for corner in ((0, top), (500, top), (500, bottom)):
            pen.lineTo(corner)
        pen.closePath()
        return pen.glyph()

    shapes = {
        ".notdef": block(0, 9),
        "A": block(0, 800),
        "up": block(400, 800),
        "down": block(0, 400),
    }
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap({65: "A"})
    builder.setupGlyf(shapes)
    builder.setupHorizontalMetrics(dict.fromkeys(shapes, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    paints = [
        {"Format": 10, "Glyph": name, "Paint": {"Format": 2, "PaletteIndex": n, "Alpha": 1}}
        for n, name in enumerate(("up", "down"))
    ]
    builder.setupCOLR({"A": (1, paints) if version else [("up", 0), ("down", 1)]}, version=version)
    builder.save(tmp_path / "flag.ttf")
    expected = np.zeros((120, 240, 3))
    expected[29:49, 40:65, 0] = expected[49:69, 40:65, 2] = 255
    assert abs(ink(stage, "A", em=50, font=tmp_path / "flag.ttf") - expected).max() <= 2


@pytest.fixture
def bmfont(tmp_path):
    (page := noise(8, 6)).save(tmp_path / "page.png")
    pixels = page.pixels.copy()
    pixels[0, 0, 3] = 0
    ge.Image(pixels).save(tmp_path / "page.png")
    (tmp_path / "tiny.fnt").write_text(
        'info face="tiny" size=8 smooth=0\ncommon lineHeight=10 base=7 scaleW=8 scaleH=6 pages=1\n'
        'page id=0 file="page.png"\n'
        "char id=65 x=1 y=1 width=3 height=5 xoffset=1 yoffset=2 xadvance=5 page=0 chnl=15\n"
        "char id=233 x=4 y=1 width=4 height=5 xoffset=0 yoffset=1 xadvance=6 page=0 chnl=15\n"
        "kerning first=65 second=233 amount=-1\n"
    )
    return tmp_path / "tiny.fnt", page.pixels[..., :3]


@pytest.mark.parametrize("times", [1, 3])
def test_a_bmfont_is_drawn_texel_for_texel(stage, bmfont, times):
    (font, page), expected = bmfont, np.zeros((30, 20, 3))
    expected[2:7, 1:4] = expected[12:17, 1:4] = page[1:, 1:4]
    expected[1:6, 4:8] = page[1:, 4:]
    app = stage(
        (20 * times, 30 * times), lambda c: c.text("Ae\u0301\nA", (0, 0), size=8 * times, font=font)
    )
    assert (app.screenshot()[..., :3] == expected.repeat(times, 0).repeat(times, 1)).all()
    assert ge.measure_text("Aé\nA", size=8, font=font) == (10, 20)
    assert ge.measure_text("AA AA", size=8, font=font, width=15) == (10, 20)


def test_a_bitmap_font_is_tinted_and_outlined_and_falls_back(stage):
    cells = np.zeros((4, 8, 4), np.uint8)
    cells[1, 1] = cells[:, 4:] = 255
    font = ge.Font.grid(ge.Image(cells), ".#", (4, 4))
    pixels = ink(
        stage, ". #", (14, 6), (0, 0), em=4, font=font, color="red", outline=1, outline_color="blue"
    )
    red, blue = pixels[..., 0] == 255, pixels[..., 2] == 255
    assert red[1, 1] and red[:4, 8:12].all() and red.sum() == 17 and blue[:3, :3].sum() == 8
    assert wide("#x", ge.Font(font, MONO)) == pytest.approx(1000 + wide("x", MONO))


def test_a_font_is_plain_data():
    class Keeper(ge.Entity):
        font: object = None

    font = ge.Font("a.ttf", None, ge.Font.grid("b.png", "ab", (3, 4)), weight=300, italic=True)
    world = ge.World()
    world.spawn(Keeper, font=font)
    other = ge.World()
    other.restore(world.snapshot())
    assert other.all(Keeper)[0].font == font == pickle.loads(pickle.dumps(font)) != ge.Font("a.ttf")


def test_mistakes(tmp_path):
    (tmp_path / "cut.ttf").write_bytes(SANS.read_bytes()[:300])
    (tmp_path / "empty.ttf").touch()
    for mistake, error, message in [
        (lambda: ge.Font(weight=0), ValueError, "from 1 to 1000"),
        (lambda: ge.Font(["a.ttf"]), TypeError, "a file name or a ge.Font"),
        (lambda: wide("a", ["a.ttf"]), TypeError, "a file name or a ge.Font"),
        (lambda: wide("a", ge.Font(SANS, "lost.ttf")), ge.FileError, "lost.ttf does not exist"),
        (lambda: wide("a", ge.Font(SANS, tmp_path / "cut.ttf")), ge.FileError, "cut.ttf is not a"),
        (lambda: wide("a", tmp_path / "empty.ttf"), ge.FileError, "empty.ttf is not a"),
        (lambda: wide("a", ge.Font.grid(noise(8, 4), "abc", (4, 4))), ge.FileError, "too few"),
    ]:
        with pytest.raises(error, match=message):
            mistake()
