"""Skins, fonts, mirroring, links, and widgets of a game's own."""

import copy
import warnings

import numpy as np
import pytest
from lettering import MONO, needs_fonts
from support import BLUE, GREEN, RED, WHITE, flat

import glengine as ge
from glengine import ui

YELLOW = 255, 255, 0, 255


def color_at(player, point):
    return tuple(player.app.screenshot()[int(point[1]), int(point[0])])


@pytest.mark.gl
def test_a_skin_has_an_image_for_each_state(player):
    red, green, blue, white, yellow = (flat(3, 3, c) for c in (RED, GREEN, BLUE, WHITE, YELLOW))
    skin = ui.Skin(red, 1, hovered=green, pressed=blue, disabled=white, focused=yellow)
    button = player.ui.add(ui.Button("", skin=skin), keys=False)
    seen = [color_at(player, middle := button.rect.center)]
    player.point(button)
    seen.append(color_at(player, middle))
    player.drag(button, drop=False)
    seen.append(color_at(player, middle))
    button.enabled = False
    seen.append(color_at(player, middle))
    player.ui.clear()
    player.ui.add(button).enabled = True
    assert [*seen, color_at(player, middle)] == [RED, GREEN, BLUE, WHITE, YELLOW]


@pytest.mark.gl
@pytest.mark.parametrize(
    ("make", "parts"),
    [
        (lambda: ui.Panel(ui.Button("a"), ui.TextField()), "panel button field"),
        (lambda: ui.Dialog(ui.Dropdown(["a"])), "panel button"),
        (lambda: ui.Toggle("a"), "toggle knob"),
        (lambda: ui.Slider(0.5), "track fill knob"),
        (lambda: ui.ProgressBar(0.5), "track fill"),
        (lambda: ui.ListView(range(99)), "row scrollbar thumb"),
        (lambda: ui.ListView([]), "list"),
        (lambda: ui.Tabs({"a": ui.Widget()}), "tab"),
        (lambda: ui.Label("a", tooltip="b"), "tooltip"),
    ],
)
def test_every_part_can_be_skinned(player, make, parts):
    widget = player.ui.add(make())
    for part in parts.split():
        player.ui.theme = ui.Theme(skins={part: ui.Skin(flat(2, 2, GREEN))})
        player.point(widget, 40)
        assert (player.app.screenshot() == GREEN).all(axis=2).sum() > 100, part


@pytest.mark.gl
def test_children_share_a_dict_of_skins_but_not_a_single_one(player):
    red, green = ui.Skin(flat(2, 2, RED)), ui.Skin(flat(2, 2, GREEN))
    inner, row = ui.Panel(color=None), ui.Row(width=30, height=30, skin=green)
    outer = player.ui.add(ui.Panel(inner, row, skin=red))
    corner = outer.rect.x + 3, outer.rect.y + 3
    assert color_at(player, corner) == RED != color_at(player, inner.rect.center)
    assert color_at(player, row.rect.center) == GREEN
    outer.skin = {"panel": green}
    assert color_at(player, corner) == GREEN == color_at(player, inner.rect.center)


@needs_fonts
def test_a_font_is_shared_with_children(player):
    labels = [ui.Label("iiii"), ui.Label("iiii", font=ge.Font(None))]
    column = player.ui.add(ui.Column(*labels, align="start", font=MONO))
    narrow = round(ge.measure_text("iiii").x)
    assert [each.rect.width for each in labels] == pytest.approx([48, narrow], abs=1)
    column.font = None
    assert labels[0].rect.width == pytest.approx(narrow, abs=1)


def test_a_button_holds_any_widget(player):
    log, inner = [], ui.Row(ui.Widget(width=60, height=50), ui.Label("Buy"))
    button = player.ui.add(ui.Button(inner, lambda: log.append(1)))
    player.click(inner.children[1])
    assert log == [1] and button.rect.size == inner.rect.size + ge.Vec2(20, 10)
    button.text = "Sold"
    assert button.rect.height == 42 and ui.Row(inner).children == (inner,)


@pytest.mark.gl
def test_a_mirrored_layout_is_the_mirror_image(stage):
    pictures = []
    for is_mirrored in (False, True):
        app = stage((400, 300))
        app.scene.ui.theme = ui.Theme(right_to_left=is_mirrored)
        view = ui.ScrollView(
            ui.Grid(*(ui.Button("", width=20 + 9 * n) for n in range(18)), columns=3),
            width=200,
            height=90,
        )
        controls = ui.Row(ui.Toggle("", True), ui.Slider(0.3)), ui.ProgressBar(0.3), view
        app.scene.ui.add(ui.Panel(*controls, ui.Dropdown([""]), padding=8), "top_left")
        view.offset = 30, 20
        pictures.append(app.screenshot().astype(int))
    assert abs(pictures[0] - pictures[1][:, ::-1]).max() <= 2 < abs(pictures[0] - pictures[1]).max()


def test_mirrored_controls_answer_to_the_side_that_they_show(player):
    player.ui.theme = ui.Theme(right_to_left=True)
    slider = player.ui.add(ui.Slider(0.5, step=0.1))
    player.tap("left")
    assert slider.value == 0.6
    player.click((slider.rect.x + 2, 150))
    assert slider.value == 1


def test_links_by_pointer_and_by_keys_once_they_are_revealed(player):
    log, text = [], ge.RichText("Go [link=n]no[b]r[/b]th[/link] or\n[link=s]south[/link]")
    label = player.ui.add(ui.Label(text, on_link=log.append, reveal=0), "top_left", margin=0)
    player.click((50, 12))
    assert player.ui.focused is None and player.heard == ["mouse_left"]
    player.app.scene.world.tween(label, 0.1, reveal=len(text))
    player.app.step(10)
    for point in ((5, 12), (50, 12), (5, 37), (90, 37)):
        player.click(point)
    player.tap("left", "enter", "pad_right", "pad_a")
    assert log == ["n", "s", "n", "s"]


def test_widgets_follow_the_language(player, tmp_path):
    (tmp_path / "de.po").write_text('msgid "Go"\nmsgstr "Losgehen"\n')
    words = ge.Translations(tmp_path)
    label = player.ui.add(ui.Panel(ui.Label(words.lazy("Go")))).children[0]
    before = label.rect.width
    words.language = "de"
    assert before < label.rect.width == pytest.approx(ge.measure_text("Losgehen").x, abs=1)


@pytest.mark.gl
def test_a_widget_of_a_games_own_in_a_scroll_view(player):
    class Pad(ui.CustomWidget):
        focusable, log, age = True, [], 0

        def measure(self):
            return 40, 30

        def draw(self, canvas, rect, state):
            canvas.rect(rect, color=self.theme.text if state == "idle" else "red")

        def update(self, dt):
            self.age += 1

        def drag(self, at):
            self.log.append(tuple(at))

        def activate(self):
            self.log.append("go")

        def press_key(self, name):
            self.log.append(name)
            return name == "left"

    pad = Pad()
    view = ui.ScrollView(ui.Column(ui.Widget(height=500), pad, spacing=0), height=100)
    player.ui.add(view, "top_left", margin=0)
    pad.focus()
    assert color_at(player, (20, 85)) == (238, 241, 248, 255)
    player.click((5, 76))
    player.tap("pad_left", "q", "enter")
    assert list(dict.fromkeys(pad.log)) == [(5, 6), "go", "left", "q", "enter"]
    assert player.heard == ["q"] and color_at(player, (20, 85)) == RED and pad.age == 9


@pytest.mark.gl
@pytest.mark.parametrize(
    "name", ["font", "skin", "tooltip", "drag_data", "on_drop", "can_drop", "reveal", "on_link"]
)
def test_a_game_keeps_a_name_that_it_already_uses(stage, name):
    def picture(label):
        app = stage()
        app.scene.ui.add(label)
        app.input.pointer = 32, 32
        app.step(60)
        assert app.scene.ui.focused is None
        return app.screenshot()

    plain, own = ui.Label("abc"), ui.Label("abc")
    assert not hasattr(own, name)
    with pytest.warns(UserWarning, match=f"give {name}= when you make"):
        setattr(own, name, 1)
    with warnings.catch_warnings(action="error"):
        defined = type("Mine", (ui.Label,), {name: lambda self: 2})("abc")
        declared = type("Mine", (ui.Label,), {"__annotations__": {name: int}})("abc")
        setattr(declared, name, 3)
    assert (getattr(own, name), getattr(defined, name)(), getattr(declared, name)) == (1, 2, 3)
    expected = picture(plain)
    assert all(np.array_equal(picture(label), expected) for label in (own, defined, declared))


def test_copies_are_widgets_of_their_own(player):
    first = ui.Button("a", tooltip="b")
    twins = copy.copy(first), copy.deepcopy(first)
    player.ui.add(ui.Row(first, *twins))
    twins[0].text, twins[1].tooltip = "longer", "c"
    assert twins[0].rect.width > first.rect.width and (first.tooltip, twins[0].tooltip) == (
        "b",
        "b",
    )


def test_mistakes():
    for mistake, error, message in [
        (lambda: ui.Theme(skins={"buton": ui.Skin("a.png")}), ValueError, "did you mean 'button'"),
        (lambda: ui.Button("a", skin="a.png"), TypeError, "must be a ui.Skin, or a dict"),
        (lambda: ui.Skin("a.png", hovered=3), TypeError, "hovered must be"),
        (lambda: ui.Label(colour=1), TypeError, r"Label takes no 'colour' \(did you mean 'color'"),
        (lambda: ui.Row(ui.Widget.__new__(ui.Label)), TypeError, r"has to call super\(\).__init__"),
        (lambda: ui.Label(font=20), TypeError, "a file name or a ge.Font"),
        (lambda: ui.Tabs([ui.Widget()]), TypeError, "a dict of titles"),
        (lambda: ui.Dropdown(["a"], "b"), ValueError, "one of the choices"),
        (lambda: ui.Dialog(buttons={"OK": "close"}), TypeError, r"buttons\['OK'\] must be"),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_a_widget_can_be_tweened_in_a_checked_game():
    class Talk(ge.Scene):
        def start(self):
            self._label = self.ui.add(ui.Label("abcd", reveal=0))
            self.world.tween(self._label, 1, reveal=4)

    with ge.App(Talk, headless=True, check=True) as app:
        app.step(30)
        assert app.scene._label.reveal == 2


def test_a_missing_image_of_any_state_is_found_at_once(player):
    with pytest.raises(ge.FileError, match=r"typo\.png does not exist"):
        player.ui.theme = ui.Theme(skins={"button": ui.Skin(flat(2, 2), hovered="typo.png")})
