from random import Random

import pytest
from lettering import SANS, needs_fonts

import glengine as ge
from glengine import ui

pytestmark = pytest.mark.filterwarnings("ignore:no font here")


def field_in(player, text="", **options):
    return player.ui.add(ui.TextField(text, width=300, **options), "top_left", margin=0)


def test_selection_and_the_clipboard(player):
    field = field_in(player, "one two three")
    player.tap("ctrl+left", "ctrl+shift+left", "ctrl+x", "home", "ctrl+v")
    assert (field.text, player.app.clipboard) == ("two one three", "two ")
    player.tap("shift+right", "shift+right", "ctrl+c", "right", "ctrl+backspace", "ctrl+delete")
    assert (field.text, player.app.clipboard) == ("two  three", "on")
    player.tap("ctrl+a")
    player.type("x")
    assert field.text == "x"


def test_the_pointer_selects(player):
    field = field_in(player, "one two three")

    def after(text):
        return 10 + ge.measure_text(text).x, 20

    player.drag(after("one t"), after("on"))
    player.type("-")
    player.app.step(60)
    player.click(after("on-wo th"))
    player.tap("mouse_left")
    player.type("3")
    assert field.text == "on-wo 3"
    player.point(after("on"))
    player.tap("shift+mouse_left", "delete")
    assert field.text == "on"


def test_undo_takes_back_a_word_or_a_run_of_deletions_and_redo_repeats_it(player):
    log = []
    field = field_in(player, on_change=log.append)
    player.type("ab cd")
    player.tap("backspace", "backspace", "backspace")
    log.clear()
    player.tap(*["ctrl+z"] * 4, "ctrl+y", "ctrl+shift+z")
    assert log == ["ab cd", "ab ", "", "ab ", "ab cd"]
    field.text = "the game's"
    player.tap("ctrl+z")
    assert field.text == "the game's"


def test_any_edits_can_all_be_undone_and_redone(player):
    random, field = Random(1), field_in(player, "start here", lines=3, max_length=30)
    keys = "left right shift+left ctrl+shift+right up home backspace delete enter ctrl+x ctrl+v"
    for _ in range(90):
        player.type(random.choice("ab é\u0301")) if random.random() < 0.4 else player.tap(
            random.choice(keys.split())
        )
    last = field.text
    player.tap(*["ctrl+z"] * 90)
    assert field.text == "start here" != last
    player.tap(*["ctrl+y"] * 90)
    assert field.text == last


def test_a_game_can_correct_what_is_typed(player):
    field = field_in(player, on_change=lambda text: setattr(field, "text", text.upper()))
    player.type("ac")
    player.tap("left")
    player.type("b")
    assert field.text == "ABC"
    player.tap("ctrl+z")
    assert field.text == "AC"


def test_the_caret_moves_by_graphemes(player):
    field = field_in(player)
    player.type("ae\u0301👩\u200d🚀🇯🇵می\u200c")
    player.tap("home", "right", "right", "delete", "backspace", "right", "backspace")
    assert field.text == "aمی\u200c"


@needs_fonts
def test_left_goes_forward_in_right_to_left_text(player):
    field = field_in(player, "אבג", font=SANS)
    player.tap("home", "left", "delete")
    player.click((259, 20))
    player.type("ד")
    assert field.text == "דאג"


def test_several_lines(player):
    log = []
    field = field_in(player, lines=2, on_submit=log.append, max_length=500)
    button = player.ui.add(ui.Button("OK"), "bottom_left")
    for line in ("1111", "2", "3333"):
        player.type(line)
        player.tap("enter")
    player.tap("backspace", "left", "up", "up")
    player.type("^")
    player.tap("ctrl+enter", "ctrl+end", "down")
    assert log == ["111^1\n2\n3333"] and player.ui.focused is button and field.rect.height == 67
    player.click((12, 20))  # the second line, since it has scrolled
    player.type("!")
    assert field.text == "111^1\n!2\n3333"
    field.text = "word " * 12
    player.tap("ctrl+home", "end", "backspace")
    assert field.text == "word " * 4 + "wor " + "word " * 7


@pytest.mark.parametrize(("lines", "expected"), [(None, "a b c d"), (2, "a\nb c\nd\n")])
def test_pasted_text_is_made_fit(player, lines, expected):
    field = field_in(player, lines=lines)
    player.app.clipboard = "\ufeffa\r\nb\tc\x07\u202e\u2028d\n"
    player.tap("ctrl+v")
    assert field.text == expected


def test_a_megabyte_is_cut_at_a_whole_character(player):
    field = field_in(player, max_length=9_999, lines=4)
    player.app.clipboard = "e\u0301" * 500_000
    player.tap("ctrl+v", "ctrl+v")
    player.input.type("\ud800")
    player.app.step()
    assert field.text == "e\u0301" * 4_999


def test_shortcuts_go_by_the_players_layout_and_by_command(player):
    inputs, field = player.app._parts.inputs, field_in(player, "abc")
    inputs.label_of = lambda key: {"q": "A", "a": "Q", "x": "Ч"}.get(key, key.title())
    player.tap("ctrl+a", "ctrl+x", "ctrl+right_alt+q", "ctrl+x")
    assert field.text == "abc"
    inputs.add("command", "", True)
    player.tap("q", "x")
    assert field.text == ""


@pytest.mark.gl
def test_a_selection_is_drawn_where_its_text_is(player):
    player.ui.theme = ui.Theme(accent="red", control="black")
    field_in(player, "a      b")
    player.tap("left", *["shift+left"] * 6)
    player.app.step(40)  # until the caret is off
    red, green, _ = player.app.screenshot()[20, 5:200, :3].astype(int).T
    columns = (red - green > 50).nonzero()[0] + 5
    ends = [10 + ge.measure_text(text).x for text in ("a", "a      ")]
    assert [columns.min(), columns.max() + 1] == pytest.approx(ends, abs=1)
