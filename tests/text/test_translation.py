"""Translations, from catalogues that the tests write."""

import os
import random
import struct
import sys

import polib
import pytest
from tampering import ROUNDS, damaged_bytes

import glengine as ge
from glengine._core import language
from glengine.app.tools import hot_reload
from glengine.cli import main
from glengine.text import catalogue, translation
from glengine.world.snapshots.snapshot import forget

POLISH_RULE = "nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2;"
ARABIC_RULE = (
    "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : "
    "n%100>=11 ? 4 : 5;"
)


def header(rule):
    return (
        'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
        f'"Plural-Forms: {rule}\\n"\n'
    )


def entry(message, text):
    return f'\nmsgid "{message}"\nmsgstr "{text}"\n'


def plural_entry(*forms):
    lines = "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(forms))
    return '\nmsgid "a coin"\nmsgid_plural "{n} coins"\n' + lines


POLISH = (
    header(POLISH_RULE)
    + plural_entry("moneta", "{n} monety", "{n} monet")
    + '\nmsgctxt "gold"'
    + plural_entry("złoty", "{n} złote", "")
    + r"""
#, fuzzy
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr "Stary"

# A translator's note.
#. The author's note.
#: main.py:3
msgid "Open"
msgstr "Otwórz"

msgctxt "door"
msgid "Open"
msgstr "Otwarte"

#, fuzzy, python-brace-format
#| msgid "Quiet"
msgid "Quit"
msgstr "Cicho"

msgid "Back"
msgstr ""

#, python-brace-format
msgid ""
"Hi, "
"{name}"
msgstr ""
"Cześć,\n"
"\"{name}\""
"""
)


def compiled(text):
    return polib.pofile(text).to_binary()


@pytest.fixture
def make(tmp_path):
    """Writes catalogues, and opens their folder."""

    def make(files, *arguments, **options):
        for name, content in files.items():
            (path := tmp_path / "locale" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ge.Translations(tmp_path / "locale", *arguments, **options)

    return make


LAYOUTS = {
    "po": {"pl.po": POLISH},
    "notepad": {"pl.PO": "\ufeff" + POLISH.replace("\n", "\r\n")},
    "mo": {"pl.mo": compiled(POLISH)},
    "po before mo": {"pl.mo": b"stale", "pl.po": POLISH, "game.pot": "", "._pl.po": b"\0"},
    "domain": {"pl/LC_MESSAGES/game.mo": compiled(POLISH)},
    "domains": {"pl/LC_MESSAGES/a.po": entry("Map", "Mapa"), "pl/LC_MESSAGES/b.po": POLISH},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_messages(make, layout):
    words = make(LAYOUTS[layout], "pl")
    assert words.languages == ("en", "pl")
    assert (words.gettext("Open"), words.pgettext("door", "Open")) == ("Otwórz", "Otwarte")
    assert words.gettext("Hi, {name}") == 'Cześć,\n"{name}"'
    for untranslated in ("Quit", "Back", "Old", "Other", ""):
        assert words.gettext(untranslated) == untranslated
    assert words.pgettext("shop", "Open") == "Open"
    forms = [words.ngettext("a coin", "{n} coins", n) for n in (1, -1, 22, 12, 10**30 + 2)]
    assert forms == ["moneta", "moneta", "{n} monety", "{n} monet", "{n} monety"]
    assert words.npgettext("gold", "a coin", "{n} coins", 5) == "{n} coins"


def test_six_plural_forms_and_the_direction(make):
    words = make({"ar.po": header(ARABIC_RULE) + plural_entry(*"012345"), "az_Arab.po": ""})
    assert not words.right_to_left
    words.language = "ar_EG"
    counts = (0, 1, 2, 103, 11, 100)
    assert "".join(words.ngettext("a coin", "{n} coins", n) for n in counts) == "012345"
    assert words.right_to_left and make({}, "az-Arab").right_to_left


def test_a_templates_header_and_a_line_separator_are_accepted(make):
    text = header("nplurals=INTEGER; plural=EXPRESSION;") + plural_entry("one", "a\u2028b")
    assert make({"de.po": text}, "de").ngettext("a coin", "{n} coins", 2) == "a\nb"


def test_the_folder_is_found_beside_the_calling_file(make, tmp_path):
    make({"pl.po": POLISH})
    names = {"__name__": "game", "__file__": str(tmp_path / "game.py"), "ge": ge}
    assert eval('ge.Translations("locale")', names).languages == ("en", "pl")
    with pytest.raises(ge.FileError, match="not a folder"):
        ge.Translations(tmp_path / "locale/pl.po")


def test_a_region_falls_back_to_its_language_and_then_to_the_source(make):
    words = make({"pt.po": entry("a", "pt") + entry("b", "pt"), "pt_BR.po": entry("a", "br")})
    for name in ("pt_BR", "pt-br", "pt_BR.UTF-8"):
        words.language = name
        assert (words.language, *map(words.gettext, "abc")) == ("pt_BR", "br", "pt", "c")
    words.language = "pt_PT"
    assert (words.language, words.gettext("a")) == ("pt", "pt")
    for unknown in ("fr", "", "../pt"):
        with pytest.raises(
            ValueError, match="no catalogue for .*: the languages are en, pt, pt_BR"
        ):
            words.language = unknown
    words.language = "en_GB"
    assert (words.language, words.gettext("a")) == ("en", "a")


def test_lazy_text_follows_the_language(make):
    words = make({"pl.po": POLISH})
    coins, before = words.lazy("a coin", "{n} coins", 3, context="gold"), language.revision
    greeting = words.lazy("Hi, {name}", name=words.lazy("Open"))
    assert (str(coins), f"{greeting:>9}") == ("3 coins", " Hi, Open")
    words.language = words.language = "pl"
    assert language.revision == before + 1
    assert (str(coins), str(greeting)) == ("3 złote", 'Cześć,\n"Otwórz"')
    assert str(words.lazy("Hi, {name}", name="{n.__class__}")) == 'Cześć,\n"{n.__class__}"'
    assert str(words.lazy("{ and {{a}}")) == "{ and {{a}}"
    assert len({words.lazy("{a}", a=[]), words.lazy("{a}", a=[]), words.lazy("{a}", a=1)}) == 2


def test_a_wrong_call_raises_at_once(make):
    words = make({"pl.po": POLISH})
    for source in ("{b}", "{a.real}", "{}", "{a", "{a:9999}", "{a:{a}}"):
        with pytest.raises(ValueError, match=source[:2]):
            words.lazy(source, a=1)
    with pytest.raises(TypeError, match="n must be a whole number, not None"):
        words.lazy("a coin", "{n} coins")
    with pytest.raises(TypeError, match="n must be a whole number, not 1.5"):
        words.ngettext("a coin", "{n} coins", 1.5)
    with pytest.raises(TypeError, match="message must be a string"):
        words.gettext(None)
    with pytest.raises(TypeError, match="language must be a string"):
        words.language = None


@pytest.mark.parametrize(
    "text",
    ["{x", "x}", "{y}", "{}", "{x.__class__}", "{x[0]}", "{x:99999999999}", "{x:{x}}", "{x!r}",
     "{x:s}", pytest.param("{x}" * 101, id="many")],
)  # fmt: skip
def test_a_translation_with_wrong_placeholders_warns_once_and_is_not_used(make, text):
    words = make({"de.po": entry("Score {x:,}", text)}, "de")
    with pytest.warns(UserWarning, match=r"de\.po: the translation of 'Score") as warned:
        assert str(words.lazy("Score {x:,}", x=1000)) == "Score 1,000"
        assert words.gettext("Score {x:,}") == "Score {x:,}"
    assert len(warned) == 1


def test_placeholders_can_move_and_go(make):
    pairs = {"{} of {:,}": "{1}/{0}", "{a} {b}": "{{{b}}}", "Press {": "} {"}
    words = make({"de.po": "".join(entry(*pair) for pair in pairs.items())}, "de")
    assert {source: words.gettext(source) for source in pairs} == pairs


def overlapping():
    table = struct.pack("<2I", 100, 28) * 20
    return struct.pack("<7I", 0x950412DE, 0, 20, 28, 28, 0, 0) + table


BROKEN = {
    "quote": ("de.po", 'msgid "a"\nmsgstr "b', "line 2 is not a keyword and a quoted string"),
    "order": ("de.po", '# note\nmsgstr "b"', "line 2"),
    "no msgstr": ("de.po", 'msgid "a"\n\nmsgid "b"\nmsgstr "c"', "line 3"),
    "latin-1": ("de.po", entry("a", "ä").encode("latin-1"), "save it as UTF-8"),
    "long": ("de.po", entry("a", "b") + '"c"\n' * 40_000, "a string is longer"),
    "long mo": ("de.mo", compiled(entry("a", "b" * 100_001)), "a string is longer"),
    "not mo": ("de.mo", POLISH, "does not start as a .mo"),
    "cut": ("de.mo", compiled(POLISH)[:-9], "cut short"),
    "overlap": ("de.mo", overlapping(), "overlap"),
    "code": ("de.po", header("nplurals=2; plural=exit(1);"), "Plural-Forms.*invalid token"),
    "power": ("de.po", header("nplurals=2; plural=9**9**9;"), "Plural-Forms"),
    "deep": ("de.po", header(f"nplurals=2; plural={'(' * 400}n{')' * 400};"), "Plural-Forms"),
    "not": ("de.po", header("nplurals=2; plural=n+!n;"), "Plural-Forms"),
    "zero": ("de.mo", compiled(header("nplurals=2; plural=1/n;")), "Plural-Forms.*zero"),
    "range": ("de.po", header("nplurals=2; plural=n;"), "not among its 2"),
    "no rule": ("de.po", header("two"), "should be like"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_catalogue_is_named_and_changes_nothing(make, case):
    name, content, cause = BROKEN[case]
    words = make({name: content, "pl.po": POLISH}, "pl")
    before = language.revision
    with pytest.raises(ge.FileError, match=f"{name} .*{cause}"):
        words.language = "de"
    assert (words.language, words.gettext("Open"), language.revision) == ("pl", "Otwórz", before)


def test_a_rule_that_fails_for_one_count_warns(make):
    words = make({"de.po": header("nplurals=1; plural=0/(n-777);") + plural_entry("x")}, "de")
    with pytest.warns(UserWarning, match="divides by zero for 777"):
        assert str(words.lazy("a coin", "{n} coins", 777)) == "777 coins"


@pytest.mark.parametrize("layout", ["po", "mo"])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_MESSAGES"])
def test_limits(make, monkeypatch, layout, limit):
    monkeypatch.setattr(catalogue, limit, 2)
    with pytest.raises(ge.FileError, match="limit of"):
        make(LAYOUTS[layout], "pl")


@pytest.mark.filterwarnings("ignore:.*is not used")
@pytest.mark.parametrize("name", ["pl.po", "pl.mo"])
def test_a_damaged_catalogue_is_refused_or_gives_text(make, name):
    generator, opened = random.Random(1), 0
    whole = compiled(POLISH) if name == "pl.mo" else POLISH.encode()
    for _ in range(300 * ROUNDS):
        try:
            words = make({name: damaged_bytes(whole, generator)}, "pl")
        except ge.FileError as error:
            assert name in str(error)
        else:
            opened += 1
            assert str(words.lazy("Hi, {name}", name="Ola"))
            assert str(words.lazy("a coin", "{n} coins", 5))
    assert 0 < opened < 300 * ROUNDS


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        (["", "C", "fr_FR.UTF-8"], "en"),
        (["fr", "pl_PL.UTF-8"], "pl"),
        (["en-US", "pl"], "en"),
        (["pt_PT"], "pt_BR"),
        (["zh-Hans-US"], "zh_CN"),
        (["zh_TW", "pl"], "pl"),
        (["sr-Latn-RS"], "sr@latin"),
    ],
)
def test_the_players_language(make, monkeypatch, system, expected):
    monkeypatch.setattr(translation, "player_languages", lambda: system)
    words = make(dict.fromkeys(["pl.po", "pt_BR.po", "zh_CN.po", "sr.po", "sr@latin.po"], ""))
    assert (words.language, words.player_language()) == ("en", expected)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a setting of their own")
def test_the_language_variable_comes_before_the_locale(make, monkeypatch):
    monkeypatch.setattr("locale.getlocale", lambda: ("en_US", "UTF-8"))
    monkeypatch.setenv("LANGUAGE", "fr:pl:en")
    assert make({"pl.po": POLISH}).player_language() == "pl"


@pytest.mark.parametrize(("recorded", "replayed"), [("pl", "en"), ("en", "pl")])
def test_a_replay_gets_the_recorded_language(make, monkeypatch, tmp_path, recorded, replayed):
    class Title(ge.Scene):
        def start(self):
            words.language = words.player_language()

    for system, mode in ((recorded, "record"), (replayed, "replay")):
        monkeypatch.setattr(translation, "player_languages", [system].copy)
        words = make({"pl.po": POLISH})
        with ge.App(Title, headless=True, **{mode: tmp_path / "run"}) as app:
            app.step(2)
        assert words.language == recorded


class Shop(ge.Scene):
    words: ge.Translations
    notes: list

    def __init__(self, words):
        self.words, self.notes, self.title = words, [], words.lazy("Open")

    def update(self, dt):
        self.notes.append(self.words.lazy("a coin", "{n} coins", len(self.notes) + 1, unused=[1]))
        if self.input.pressed("l"):
            self.words.language = "pl" if self.words.language == "en" else "en"


def test_a_checked_tick_switches_once(make):
    with ge.App(Shop(words := make({"pl.po": POLISH})), headless=True, check=True) as app:
        app.input.press("l")
        app.step(2)
        assert words.language == "pl"
        assert list(map(str, app.scene.notes)) == ["moneta", "2 monety"]


def test_a_snapshot_holds_lazy_text_in_no_language(make):
    with ge.App(Shop(words := make({"pl.po": POLISH})), headless=True) as app:
        app.step(2)
        world = app.scene.world
        data, checksum = world.snapshot(), world.checksum()
        app.scene.notes[0] = words.lazy("Open")
        assert world.checksum() != checksum
        words.language = "pl"
        world.restore(data)
        assert (words.language, world.checksum()) == ("pl", checksum)
    forget()
    with ge.App(Shop(other := make({})), headless=True) as app:
        app.scene.world.restore(bytes(data))
        assert app.scene.words is other and app.scene.world.checksum() == checksum
        assert list(map(str, app.scene.notes)) == ["a coin", "2 coins"]


WATCHED = """
import glengine as ge

words = ge.Translations("locale")

class Title(ge.Scene):
    def start(self):
        self.words, self.text = words, words.lazy("Open")

ge.run(Title, size=(16, 16))
"""


@pytest.mark.gl
def test_saving_a_watched_catalogue_shows_it_in_the_same_language(make, tmp_path, monkeypatch):
    make({"pl.po": POLISH})
    (tmp_path / "main.py").write_text(WATCHED)
    path, shown = tmp_path / "locale/pl.po", []

    def loop(app, frames):
        app.step()
        app.scene.words.language = "pl"
        for edit, text in enumerate([entry("Open", "Raz"), 'msgid "Open', entry("Open", "Dwa")]):
            path.write_text(text)
            os.utime(path, (1e9, 1e9 + edit))
            for _ in range(3):
                app._parts.tools.each_frame()
            shown.append((str(app.scene.text), "pl.po" in app._parts.tools.problem))

    monkeypatch.setattr(hot_reload, "PERIOD", 0)
    monkeypatch.setattr(ge.App, "run", loop)
    assert main(["play", str(tmp_path / "main.py"), "--watch", "--headless"]) == 0
    assert shown == [("Raz", False), ("Raz", True), ("Dwa", False)]
