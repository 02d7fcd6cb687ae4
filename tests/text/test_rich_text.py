import pickle
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from lettering import BOLD, MONO, SANS, box, ink, lines_of, needs_fonts, typesetter
from support import flat

import glengine as ge
from glengine.assets.rich_text import content_of


@pytest.mark.gl
@needs_fonts
def test_each_tag_draws_as_the_plain_option_does(stage):
    family = ge.Font(SANS, BOLD)
    for markup, options in {
        "Hg": {},
        "[color=#f80]Hg[/color]": {"color": "#f80"},
        "[b]Hg[/b]": {"font": BOLD},
        "[weight=800]Hg[/weight]": {"font": BOLD},
        "[i]Hg[/i]": {"font": ge.Font(SANS, italic=True)},
        "[size=30]Hg[/size]": {"em": 30},
    }.items():
        rich = ink(stage, ge.RichText(markup), font=family)
        assert rich.any() and (rich == ink(stage, "Hg", **{"font": SANS} | options)).all()
    assert ge.measure_text("[b]", font=MONO).x == ge.measure_text("abc", font=MONO).x


@needs_fonts
def test_spans_wrap_as_one_paragraph():
    text = ge.RichText("one [color=red]tw[/color]o [size=2]big[/size] end")
    assert lines_of(text, 4.3, MONO) == ["one two ", "big ", "end"]
    assert ge.measure_text(ge.RichText("a[size=40]b[/size]\nc"), size=20).y == 50 + 25
    joined, colored = "ببب", ge.RichText("ب[color=red]ب[/color]ب")
    glyphs = [
        [g for g, *_ in typesetter(SANS).lay_out(t, 1, None, None).placed()]
        for t in (joined, colored)
    ]
    assert glyphs[0] == glyphs[1]


@pytest.mark.gl
@needs_fonts
def test_images_and_underlines_lie_in_the_line(stage, tmp_path):
    flat(4, 2, (0, 255, 0, 255)).save(tmp_path / "gem.png")
    text = ge.RichText("a[img={}][link=x]bb[/link]", tmp_path / "gem.png")
    cell = ge.measure_text("a", size=40, font=MONO).x
    assert ge.measure_text(text, size=40, font=MONO) == pytest.approx((3 * cell + 80, 50))
    pixels = ink(stage, text, at=(0, 0), em=40, font=MONO, color="red")
    assert box(pixels[..., 1:2]) == pytest.approx((cell, 5, cell + 79, 44), abs=1)
    assert box(pixels[44:45, :, :1])[::2] == pytest.approx((cell + 80, 3 * cell + 79), abs=1)


@pytest.mark.gl
@needs_fonts
@pytest.mark.parametrize("text", ["a long story", ge.RichText("[u]مرحبا[/u] [b]بالعالم[/b]")])
def test_a_reveal_only_ever_adds_ink(stage, text):
    options = {"em": 30, "width": 120, "align": "center", "font": SANS}
    frames = [ink(stage, text, reveal=count + 0.5, **options) for count in range(len(text) + 1)]
    assert not frames[0].any() and (frames[-1] == ink(stage, text, **options)).all()
    assert (np.diff(frames, axis=0) >= 0).all() and frames[-1].sum() > frames[-2].sum()


@pytest.mark.parametrize("name", ["[b]x", "[/color]", "[", "{0}{name}", "[img=a]", "]]", "\uffff"])
def test_a_value_stays_text(name):
    text = ge.RichText("[color=red]<{name}>[/color] [link={name}]{}[/link]", 7, name=name)
    spans = content_of(text).spans
    assert str(text) == f"<{name}> 7" and len(spans) == 3 and spans[2].look.link == name


def test_values_are_formatted_and_rich_ones_nest():
    inner = ge.RichText("[b]{}[/b]", "[i]")
    text = ge.RichText("[[{{{:,}}}]] {who!r} {1}", 1234, inner, who="x")
    assert str(text) == "[{1,234}] 'x' [i]" and content_of(text).spans[-1].look.weight == 700


@needs_fonts
@pytest.mark.parametrize("name", ["\u202ebob", "\u2069\u202eb", "אב"])
def test_a_value_cannot_turn_the_sentence_around_it(name):
    text = ge.RichText("{}: 3 hits", name)
    placed = typesetter(SANS).lay_out(text, 1, None, None).placed()
    assert "".join(str(text)[cluster] for _, cluster, *_ in placed).endswith(": 3 hits")


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        ("a [b]b", r"near 'a \[b\]b': \[b\] is never closed"),
        ("[b][i]a[/b][/i]", r"\[i\] has to be closed first"),
        ("a[/b]", "nothing is open"),
        ("[colour=red]a[/colour]", "did you mean 'color'"),
        ("[color=rde]a[/color]", "did you mean 'red'"),
        ("[color]a[/color]", "needs a value"),
        ("[b=1]a[/b]", "takes no value"),
        ("[size=1e9]a[/size]", "from 1 to 4096"),
        ("[size=nan]a[/size]", "size"),
        ("[img=a][/img]", "needs no closing tag"),
        ("1 [ 2", r"Write \[\["),
        ("[{x}]a[/b]", "there is no tag"),
        ("a } b", "for a brace"),
        ("{y}", "no value for {y}"),
        ("{x.__class__}", "no value for"),
        ("{x:999999999}", "at most 999"),
        ("{x:d}", "cannot show 'b'"),
        ("[b]" * 33, "nested 32 deep"),
    ],
)
def test_broken_markup_says_where_and_why(markup, message):
    with pytest.raises(ValueError, match=message):
        ge.RichText(markup, x="b")


def test_text_that_doubles_itself_meets_the_limit():
    text = ge.RichText("ab")
    with pytest.raises(ValueError, match="1,048,576 characters"):
        for _ in range(30):
            text = ge.RichText("{0}{0}", text)


def test_random_markup_is_laid_out_or_refused():
    random, good = Random(1), 0
    parts = "[b] [/b] [i] [/i] [size=9] [/size] [link={}] [/link] [ ] [[ { } {} {x} {x:>3} = / a"
    parts = [*parts.split(), " ", "\n", "\u0301", "\ud800", "\uffff", "[u]x[/u]", "[b]y[/b]"]
    for _ in range(8000):
        markup, text = "".join(random.choices(parts, k=random.randrange(8))), None
        with suppress(ValueError):
            text = ge.RichText(markup, "[b]", "{", x="]")
        if text is not None:
            spans = content_of(text).spans
            assert "".join(str(text)[start:end] for start, end, _ in spans) == str(text)
            good += ge.measure_text(text, width=30).y > 0
    assert 1000 < good < 7000


def test_it_can_be_stored():
    class Sign(ge.Entity):
        words: object = None

    text, world, other = ge.RichText("{{[b]{}[/b]", "[i]{x}"), ge.World(), ge.World()
    world.spawn(Sign, words=text)
    other.restore(world.snapshot())
    assert other.all(Sign)[0].words == text == pickle.loads(pickle.dumps(text))
    assert other.checksum() == world.checksum()


def test_translated_markup_follows_the_language_and_its_values_stay_text(tmp_path):
    (tmp_path / "de.po").write_text('msgid "[b]Hi[/b] {name}"\nmsgstr "{name}, [i]hallo[/i]"\n')
    words = ge.Translations(tmp_path)
    texts = [
        ge.RichText(words.lazy("[b]Hi[/b] {name}", name="[u]{x}")),
        ge.RichText(words.lazy("[b]Hi[/b] {name}"), name="[u]{x}"),
    ]
    assert set(map(str, texts)) == {"Hi [u]{x}"}
    words.language = "de"
    assert set(map(str, texts)) == {"[u]{x}, hallo"}


@pytest.mark.parametrize("wrong", ["[b]Hallo[b]", "[link=a]Hallo[/link]", "[img=a.png]"])
def test_a_translation_with_wrong_markup_gives_way_to_the_source(tmp_path, wrong):
    (tmp_path / "de.po").write_text(f'msgid "[b]Hi[/b]"\nmsgstr "{wrong}"\n')
    with pytest.warns(UserWarning, match="is not used: "):
        assert str(ge.RichText(ge.Translations(tmp_path, "de").lazy("[b]Hi[/b]"))) == "Hi"
