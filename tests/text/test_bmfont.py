"""The BMFont reader, on files laid out as the usual tools write them."""

import random
import re
import struct

import numpy as np
import PIL.Image
import PIL.ImageFont
import pytest
from tampering import ROUNDS, damaged_bytes

import glengine as ge
from glengine.text import bmfont, bmfont_records
from glengine.text.bmfont import is_bmfont, read_bmfont

TEXT = """\
info face="Two Words" size=-12 charset="" unicode=1 smooth=0 padding=0,0,0,0 outline=0
common lineHeight=14 base=11 scaleW=4 scaleH=2 pages=2 packed=0 alphaChnl=0 redChnl=0
page id=0 file="page 0.png"
page id=1 file="page 1.png"
chars count=4
char id=-1  x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=2 page=0 chnl=15
char id=32  x=0 y=0 width=0 height=0 xoffset=0 yoffset=11 xadvance=4 page=0 chnl=15
char id=65  x=1 y=0 width=3 height=2 xoffset=-1 yoffset=2 xadvance=5 page=0 chnl=15
char id=128512 x=0 y=1 width=2 height=1 xoffset=1 yoffset=-3 xadvance=6 page=1 chnl=15
kernings count=1
kerning first=65 second=128512 amount=-2
"""
PAGES = np.arange(64, dtype=np.uint8).reshape(2, 2, 4, 4) * 3


def as_xml(text):
    lines = [re.sub(r'=([^"\s]+)', r'="\1"', line) for line in text.splitlines()]
    groups = {
        tag: "\n".join(f"<{line}/>" for line in lines if line.startswith(f"{tag} "))
        for tag in ("info", "common", "page", "char", "kerning")
    }
    return (
        '<?xml version="1.0"?>\n<!-- a font -->\n<font version="3">\n{info}\n{common}\n'
        "<pages>{page}</pages>\n<chars>{char}</chars>\n<kernings>{kerning}</kernings>\n</font>"
    ).format(**groups)


def binary(flags=0x40):
    blocks = [
        struct.pack("<hBBH8B", -12, flags, 0, 100, 1, 0, 0, 0, 0, 1, 1, 0) + b"Two Words\0",
        struct.pack("<5H5B", 14, 11, 4, 2, 2, 0, 0, 0, 0, 0),
        b"page 0.png\0page 1.png\0",
        b"".join(
            struct.pack("<I4H3h2B", *char, 15)
            for char in [
                (0xFFFFFFFF, 0, 0, 1, 1, 0, 0, 2, 0),
                (32, 0, 0, 0, 0, 0, 11, 4, 0),
                (65, 1, 0, 3, 2, -1, 2, 5, 0),
                (128512, 0, 1, 2, 1, 1, -3, 6, 1),
            ]
        ),
        struct.pack("<IIh", 65, 128512, -2),
    ]
    return b"BMF\3" + b"".join(
        struct.pack("<BI", kind, len(block)) + block for kind, block in enumerate(blocks, 1)
    )


FORMS = {
    "text": TEXT.encode(),
    "xml": as_xml(TEXT).encode(),
    "binary": binary(),
    "notepad": b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode(),
    "xml from notepad": b"\xef\xbb\xbf" + as_xml(TEXT).replace("\n", "\r\n").encode(),
    "tabs and blank lines": re.sub(r" +(?=\w+=)", "\t", TEXT).replace("\n", "\n\n").encode(),
    "letters": TEXT.replace("chnl=15", 'chnl=0 letter="""').encode(),
    "fractions": TEXT.replace("xadvance=5", "xadvance=4.7").replace("=-2", "=-2.25").encode(),
    "wrong counts": TEXT.replace("count=4", "count=3").replace("count=1", "count=-1").encode(),
    "unsigned id": TEXT.replace("id=-1", "id=4294967295").encode(),
    "stray pair": (TEXT + "kerning first=65 second=66 amount=1").encode(),
    "another case": TEXT.replace("page 1.png", ".\\Page 1.PNG").encode(),
}


@pytest.fixture
def read(tmp_path):
    for number, page in enumerate(PAGES):
        PIL.Image.fromarray(page).save(tmp_path / f"page {number}.png")
    return lambda data: read_bmfont(
        tmp_path / "font.fnt", data.encode() if isinstance(data, str) else data
    )


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_font(read, form):
    assert is_bmfont(FORMS[form])
    font = read(FORMS[form])
    assert (font.size, font.line_height, font.base, font.smooth) == (12, 14, 11, False)
    assert font.kerning == {(65, 128512): -2}
    metrics = {code: glyph[1:] for code, glyph in font.glyphs.items()}
    assert metrics == {-1: (0, 0, 2), 32: (0, 11, 4), 65: (-1, 2, 5), 128512: (1, -3, 6)}
    assert font.glyphs[32].pixels.shape == (0, 0, 4)
    assert np.array_equal(font.glyphs[65].pixels, PAGES[0, :, 1:])
    assert np.array_equal(font.glyphs[128512].pixels, PAGES[1, 1:, :2])


def test_other_files_are_not_taken_for_one():
    others = [b"", b"OTTO\0\1", b"\0\1\0\0", b"information", b"<svg><font ></font></svg>", b"<map>"]
    assert not any(map(is_bmfont, [*others, PIL.ImageFont.load_default().font_bytes]))


def test_a_font_with_no_size_has_that_of_its_lines(read):
    assert read(TEXT.replace("size=-12", "size=0")).size == 14
    assert read(TEXT.partition("\n")[2]).size == 14


@pytest.mark.parametrize("flags", [0xC0, 0x03])
def test_binary_flags_are_read_from_either_end(read, flags):
    assert read(binary(flags)).smooth


@pytest.mark.parametrize(("charset", "letter"), [("RUSSIAN", "Ж"), ("ANSI", "Æ"), ("", "Æ")])
def test_ids_in_a_code_page_become_code_points(read, charset, letter):
    font = read(TEXT.replace('"" unicode=1', f'"{charset}" unicode=0').replace("=65", "=198"))
    assert font.glyphs[ord(letter)].advance == 5
    assert font.kerning == {(ord(letter), 128512): -2}


WHITE = [[255, 255, 255, level] for level in (0, 100, 255)]
OUTLINED = [[0, 0, 0, 100], [0, 0, 0, 255], [255, 255, 255, 255]]
COLOURED = [[9, 9, 9, 0], [200, 100, 0, 100], [0, 50, 90, 255]]
BLACK = [[0, 0, 0, level] for level in (0, 100, 255)]


def in_channel(index, levels):
    return [[level if each == index else 77 for each in range(4)] for level in levels]


@pytest.mark.parametrize(
    ("common", "outline", "channel", "page", "expected"),
    [
        ("alphaChnl=0 redChnl=4", 0, 15, WHITE, WHITE),
        ("alphaChnl=0 redChnl=4", 0, 15, COLOURED, COLOURED),
        ("", 0, 4, COLOURED, COLOURED),
        ("", 0, 0, BLACK, BLACK),
        ("alphaChnl=0 redChnl=3", 0, 15, BLACK, WHITE),
        ("alphaChnl=1 redChnl=0", 0, 15, [[level] * 4 for level in (0, 100, 255)], WHITE),
        ("alphaChnl=1 redChnl=0", 1, 15, OUTLINED, OUTLINED),
        ("alphaChnl=1", 0, 15, [0, 100, 255], WHITE),
        ("", 0, 15, [[level] * 3 for level in (0, 100, 255)], WHITE),
        ("alphaChnl=3", 0, 15, [[level] * 3 + [0] for level in (0, 100, 255)], WHITE),
        ("", 0, 15, [[0, 0, 0], [100, 20, 0]], [[0, 0, 0, 0], [255, 51, 0, 100]]),
        ("", 0, 15, [[100, 20, 0]], [[100, 20, 0, 255]]),
        ("alphaChnl=2", 1, 15, [0, 50, 127, 255], [[0, 0, 0, 0], *OUTLINED]),
        ("alphaChnl=2", 0, 15, [0, 100, 255], WHITE),
        ("packed=1", 0, 4, in_channel(0, (0, 100, 255)), WHITE),
        ("packed=1", 0, 2, in_channel(1, (0, 100, 255)), WHITE),
        ("packed=1", 0, 1, in_channel(2, (0, 100, 255)), WHITE),
        ("packed=1", 0, 8, in_channel(3, (0, 100, 255)), WHITE),
        ("packed=1 alphaChnl=2", 1, 2, in_channel(1, (50, 127, 255)), OUTLINED),
        ("packed=1 alphaChnl=2", 1, 15, COLOURED, COLOURED),
    ],
)
def test_channels_become_straight_rgba(read, tmp_path, common, outline, channel, page, expected):
    PIL.Image.fromarray(np.array([page], np.uint8)).save(tmp_path / "row.tga")
    font = read(
        f"info outline={outline}\ncommon lineHeight=1 {common}\npage id=0 file=row.tga\n"
        f"char id=65 x=0 y=0 width={len(page)} height=1 xadvance=3 chnl={channel}"
    )
    assert font.glyphs[65].pixels.dtype == np.uint8
    assert font.glyphs[65].pixels.tolist() == [expected]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("xadvance=5", "xadvance=wide", "line 8: <char> xadvance must be a number, not 'wide'"),
        ("xadvance=5", "xadvance=5000", "line 8: <char> xadvance must be from -4,096 to 4,096"),
        ("xadvance=5", "", "line 8: <char> needs a xadvance"),
        ("width=3", "width=2041", "line 8: <char> width must be a whole number from 0 to 2,040"),
        ("width=3", "width=4", "line 8: <char> reaches to (5, 2), but page 0.png is only 4 by 2"),
        ("id=65", "id=1114112", "line 8: <char> id must be"),
        ("page=1", "page=2", "line 9: <char> is on page 2, but no <page> has that id"),
        ("page 1.png", "page 2.png", "page 2.png does not exist"),
        ("page 1.png", "", "line 4: <page> file must be the name of an image"),
        ("lineHeight=14", "lineHeight=0", "line 2: <common> lineHeight must be from 1"),
        ("amount=-2", "amount=nan", "line 11: <kerning> amount must be a number"),
        ("common", "comon", "has no <common>"),
        ("chars count=4", "distanceField fieldType=msdf", "line 5: distance fields are not"),
        ("packed=0", "xFpBits=4", "line 2: fixed-point metrics are not"),
        ("info", "{", "is not a BMFont file"),
    ],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(ge.FileError, match=rf"font\.fnt.*{re.escape(message)}"):
        read(TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (binary()[:-3], r"byte \d+: the file is cut short"),
        (b"BMF\2" + binary()[4:], "version 2"),
        (binary() + bytes(10), "a second block of type 0"),
        (b"BMF\3\4\1\0\0\0\0", "<char> ends within a record"),
        (FORMS["xml"][:-3], r"line \d+: not valid XML"),
        (b'<!DOCTYPE font [<!ENTITY a "aa">]><font>&a;</font>', "entities"),
    ],
    ids=range(6),
)
def test_a_broken_form_is_named(read, data, message):
    with pytest.raises(ge.FileError, match=rf"font\.fnt.*{message}"):
        read(data)


@pytest.mark.parametrize("form", ["text", "xml", "binary"])
@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (bmfont, "MAX_GLYPHS", 3),
        (bmfont, "MAX_PAGES", 1),
        (bmfont, "MAX_GLYPH_PIXELS", 8),
        (bmfont, "MAX_PAGE_PIXELS", 15),
        (bmfont_records, "MAX_RECORDS", 3),
        (bmfont_records, "MAX_BYTES", 100),
    ],
)
def test_limits(read, monkeypatch, form, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(ge.FileError, match=r"font\.fnt.* limit of"):
        read(FORMS[form])


@pytest.mark.parametrize("form", ["text", "xml", "binary"])
def test_a_damaged_file_is_refused_or_gives_a_sound_font(read, form):
    generator, fonts = random.Random(1), []
    for _ in range(400 * ROUNDS):
        try:
            fonts.append(read(damaged_bytes(FORMS[form], generator)))
        except ge.FileError as error:
            assert "font.fnt" in str(error)
    assert 0 < len(fonts) < 400 * ROUNDS
    for font in fonts:
        assert font.size > 0 and font.line_height > 0
        for pixels, *metrics in font.glyphs.values():
            assert pixels.dtype == np.uint8 and pixels.shape[2] == 4
            assert max(map(abs, metrics)) <= bmfont.MAX_METRIC
