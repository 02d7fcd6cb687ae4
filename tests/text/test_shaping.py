"""Shaping, direction and line breaks, against Pillow's raqm layout, HarfBuzz and ICU."""

import itertools
import math
import string
import sys
import tracemalloc
from random import Random

import numpy as np
import PIL.Image
import pytest
import uharfbuzz
from bidi import get_display
from lettering import (
    FOLDER,
    INTER,
    MONO,
    SANS,
    SCRIPT,
    THAI,
    box,
    ink,
    lines_of,
    needs_fonts,
    typesetter,
)
from PIL import ImageDraw, ImageFont, features

import glengine as ge
from benchmarks.scenes.scripts import LINES
from glengine.text import carets, segmentation
from glengine.text.typesetter import Typesetter

pytestmark = needs_fonts
needs_raqm = pytest.mark.skipif(not features.check("raqm"), reason="Pillow has no raqm here")
HEBREW, ARABIC = "אבגדהו", "بتسعمك"


@needs_raqm
@pytest.mark.gl
@pytest.mark.parametrize("script", LINES)
def test_a_script_looks_as_in_pillow(stage, script):
    font, text = LINES[script]
    large, reference = ImageFont.truetype(font, 320), PIL.Image.new("RGB", (8000, 800))
    ImageDraw.Draw(reference).text((200, 510), text, "white", large, anchor="ls")
    expected = np.asarray(reference.reduce(10), int)
    assert ge.measure_text(text, size=320, font=font).x == pytest.approx(
        large.getlength(text), rel=1e-3
    )
    pixels = ink(stage, text, (800, 80), (20, 20), em=32, font=font)
    assert abs(pixels - expected).sum() < 0.3 * expected.sum()  # each glyph is on a whole pixel
    assert (
        abs(ink(stage, text[::-1], (800, 80), (20, 20), em=32, font=font) - expected).sum()
        > expected.sum()
    )


@pytest.mark.parametrize(
    "font", [SANS, MONO, SCRIPT, INTER, FOLDER / "truetype/noto/NotoSans-Regular.ttf"]
)
def test_the_short_cuts_for_labels_give_what_harfbuzz_does(font):
    random, face = Random(1), uharfbuzz.Face(font.read_bytes())
    alphabets = string.printable[:95], "fil 1x2:->AVTo.", "éàçAVT ofi"
    for _ in range(600):
        text = "".join(random.choices(random.choice(alphabets), k=random.randint(1, 12)))
        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        buffer.script, buffer.direction = "Latn", "ltr"
        uharfbuzz.shape(uharfbuzz.Font(face), buffer)
        pen, places = 0, []
        for each in buffer.glyph_positions:
            places.append((pen + each.x_offset) / face.upem)
            pen += each.x_advance
        quick = typesetter(font).lay_out(text, 1, None, None)
        for paragraph in (quick, typesetter(font).lay_out_plain(text, math.inf)):
            glyphs, _, _, xs, _ = zip(*paragraph.placed(), strict=True)
            assert list(glyphs) == [each.codepoint for each in buffer.glyph_infos], text
            assert [*xs, paragraph.width] == pytest.approx([*places, pen / face.upem]), text


def test_mixed_directions_are_in_the_order_of_the_unicode_algorithm():
    random = Random(2)
    for _ in range(500):
        text = "".join(random.choices(f"abc{HEBREW}123  .,-+%", k=14)).strip()
        placed = typesetter(SANS).lay_out(text, 1, None, None).placed()
        assert "".join(text[cluster] for _, cluster, *_ in placed) == get_display(text)


def test_brackets_are_mirrored():
    opening, _, closing = (g for g, *_ in typesetter(SANS).lay_out("(a)", 1, None, None).placed())
    first, _, last = (g for g, *_ in typesetter(SANS).lay_out("(א)", 1, None, None).placed())
    assert (first, last) == (opening, closing)


@pytest.mark.gl
def test_a_right_to_left_paragraph_wraps_from_its_start_and_lines_up_on_the_right(stage):
    assert lines_of("אבג abc דהו אב", 4.3) == ["אבג abc ", "דהו אב"]
    pixels = ink(stage, "אבגדהו אב", em=30, width=130, font=SANS)
    first, second = box(pixels[:56]), box(pixels[57:])
    assert second[2] == pytest.approx(first[2], abs=2) and second[0] > first[0] + 30


@pytest.mark.parametrize(
    ("text", "columns", "lines"),
    [
        ("pay $100.50 now", 8, ["pay ", "$100.50 ", "now"]),
        ("ab c\xa0de", 5, ["ab ", "c\xa0de"]),
        ("one/two", 5, ["one/", "two"]),
        ("say (it) !", 8, ["say ", "(it) !"]),
        ("ab\u200bcd", 3, ["ab\u200b", "cd"]),
        ("e\u0301e\u0301e\u0301", 2, ["e\u0301e\u0301", "e\u0301"]),
        ("abc\xadde\xadfgh", 5, ["abc\xad", "de\xadfgh"]),
    ],
)
def test_lines_break_by_the_unicode_rules(text, columns, lines):
    assert lines_of(text, 0.603 * columns, MONO) == lines


def test_a_soft_hyphen_shows_only_at_a_break():
    cell = ge.measure_text("a", font=MONO).x
    assert ge.measure_text("abc\xadde", font=MONO).x == pytest.approx(5 * cell)
    assert ge.measure_text("abc\xadde", font=MONO, width=4 * cell) == (4 * cell, 50)


def test_thai_wraps_between_words_or_warns_that_it_cannot(monkeypatch):
    pytest.importorskip("icu4py")
    assert lines_of("ประตูเมืองเปิด", 4, THAI) == ["ประตู", "เมืองเปิด"]
    assert segmentation.line_breaks("🐉 ประตูเมือง") == [2, 7, 12]
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    with pytest.warns(UserWarning, match=r"glengine\[thai\]"):
        assert "".join(lines_of("ประตูเมืองเปิด", 3.9, THAI)) == "ประตูเมืองเปิด"


def test_graphemes_are_those_of_icu():
    breakers, random = pytest.importorskip("icu4py.breakers"), Random(3)
    for _ in range(300):
        text = "".join(random.choices("a\u0301क्षि👩\u200d🏽🇯🇵\u1100\u1161ำ\r\n", k=12))
        assert segmentation.graphemes(text) == list(breakers.CharacterBreaker(text, "en"))


def test_wrapped_lines_fit_and_are_as_they_would_be_alone():
    random = Random(4)
    for _ in range(300):
        text = "".join(random.choices(random.choice((ARABIC + "  ", "AVfi.  ")), k=40)).strip()
        width = random.uniform(1.5, 9)
        paragraph = typesetter(SANS).lay_out(text, 1, width, None)
        assert paragraph.width <= width + 1e-6 and "".join(lines_of(text, width)) == text
        for number, line in enumerate(lines_of(text, width)):
            if text.isascii():
                alone = ge.measure_text(line.rstrip(), size=1, font=SANS).x
                assert paragraph.line(number, 0)[3] == pytest.approx(alone)


def test_carets_are_found_again_from_their_places():
    for text in ("office hours", "אבג דהו אבג", "مرحبا بالعالم", "e\u0301a\n\nb"):
        paragraph = typesetter(SANS).lay_out_plain(text, 4)
        edges = segmentation.grapheme_edges(text)
        for index in edges:
            _, line = carets.line_of(paragraph, index, carets.START)
            x = carets.caret_x(paragraph, line, index)
            assert carets.caret_at(paragraph, x, line.baseline, carets.START, edges) == index


def test_a_selection_across_directions_is_in_two_parts():
    paragraph = typesetter(MONO).lay_out_plain("ab بتس", math.inf)
    found = [(b.x / 0.602, b.right / 0.602) for b, _ in carets.boxes(paragraph, 1, 4, 0)]
    assert np.round(found).tolist() == [[1, 3], [5, 6]]


def test_marks_beyond_a_limit_and_lone_surrogates_are_harmless():
    heaped = typesetter(SANS).lay_out("x" + "\u0301" * 100_000 + "y", 1, None, None)
    assert len(heaped.placed()) == 33
    assert heaped.width == pytest.approx(ge.measure_text("xy", size=1, font=SANS).x, abs=0.05)
    assert ge.measure_text("א\udc80", font=SANS) == ge.measure_text("א\ufffd", font=SANS)


@pytest.mark.filterwarnings("ignore:no font here", "ignore:Thai, Lao")
def test_any_characters_can_be_laid_out():
    random = Random(5)
    odd = (
        "\0\t\n\r\x1c\x85\xad\u0600\u200b\u200d\u202e\u2066\u2069\u2028\ufe0f\ufeff\uffff אבa1(😀ก่"
    )
    for _ in range(1000):
        text = "".join(
            random.choice(odd) if random.random() < 0.9 else chr(random.randrange(0x3000))
            for _ in range(random.randrange(20))
        )
        paragraph = typesetter().lay_out_plain(text, random.choice((0.01, 2, math.inf)))
        spans = [paragraph.line(n, 0)[:2] for n in range(paragraph.line_count)]
        assert spans[0][0] == 0 and spans[-1][1] == len(text)
        assert all(0 <= b[0] - a[1] <= 2 for a, b in itertools.pairwise(spans))


def test_the_layout_cache_stays_under_its_stated_size():
    tracemalloc.start()
    try:
        for number in range(40_000):
            ge.measure_text(f"fifty é {number}")
        assert tracemalloc.get_traced_memory()[1] < 8 << 20  # of which glyphs are not counted
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore:no font here", "ignore:Thai, Lao")
@pytest.mark.parametrize("has_system_fonts", [True, False])
def test_the_short_cut_for_unwrapped_text_agrees_with_the_full_layout(
    monkeypatch, has_system_fonts
):
    if not has_system_fonts:  # so that a letter and a mark of another script share a face
        monkeypatch.setattr("glengine.text.fonts.system_faces", lambda *_, **__: iter(()))
    random, setter = Random(6), Typesetter((None,), None, False)
    alphabets = [f"{text} 12.ab\n" for _, text in LINES.values()] + ["AV1 \n"]
    for _ in range(1500):
        text = "".join(random.choices(random.choice(alphabets), k=10))
        quick, full = setter.lay_out(text, 1, None, None), setter.lay_out_plain(text, 99)
        assert np.allclose(quick.placed(), full.placed()), text
        assert quick.line(0, 0)[7] == full.line(0, 0)[7]


def test_a_very_long_paragraph():
    assert ge.measure_text("fifty words " * 20_000, size=1, width=6).y == 1.25 * 20_000
