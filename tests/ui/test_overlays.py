"""Dropdowns, tabs, dialogs, tooltips, and drag and drop."""

from functools import partial

import pytest

import glengine as ge
from glengine import ui


def test_a_dropdown(player):
    log = []
    box = player.ui.add(ui.Dropdown(range(100), 50, on_change=log.append), "top")
    other = player.ui.add(ui.Button("Other", partial(log.append, "other")), "bottom_left")
    player.tap(
        "enter", "down", "enter", "pad_a", "pad_up", "pad_up", "pad_a", "space", "up", "pad_b"
    )
    assert log == [51, 49] and player.ui.focused is box
    player.click(box)
    assert player.ui.focused.rect.y > box.rect.bottom
    player.click(player.ui.focused.rect.center - ge.Vec2(0, 34))
    player.click(box)
    player.click(other)  # which only closes it
    assert log == [51, 49, 48] and box.value == 48 and not player.heard


def test_a_dropdown_near_the_bottom_opens_upward(player):
    box = player.ui.add(ui.Dropdown(["a", "b"]), "bottom")
    player.tap("enter", "down")
    assert box.value == "a" and 0 < player.ui.focused.rect.bottom < box.rect.y


def test_tabs(player):
    log, pages = [], {name: ui.Button(name, height=50 + 9 * n) for n, name in enumerate("abc")}
    tabs = player.ui.add(ui.Tabs(pages, on_change=log.append))
    size = tabs.rect.size
    player.tap("right", "enter", "down")
    assert player.ui.focused is pages["b"]
    player.tap("pad_right_bumper", "pad_right_bumper", "ctrl+shift+tab")
    player.click((tabs.rect.x + 5, tabs.rect.y + 5))
    assert log == [1, 2, 0, 2, 0] and tabs.rect.size == size
    tabs.selected = 2
    player.tap("down")
    assert player.ui.focused is pages["c"] and len(log) == 5


def test_a_dialog_has_all_the_input_and_gives_the_focus_back(player):
    log = []
    first, second = (ui.Button(n, partial(log.append, n)) for n in (1, 2))
    player.ui.add(ui.Row(first, second), "top_left")
    second.focus()
    buttons = {"Yes": partial(log.append, "yes"), "No": None}
    dialog = player.ui.add(ui.Dialog(buttons=buttons, on_cancel=partial(log.append, "cancel")))
    player.click(first)
    player.scroll(first, 1)
    player.type("x")
    player.tap("w", "pad_start", "mouse_right", "f5", "up", "tab", "tab", "enter")
    assert log == ["yes"] and player.heard == ["f5"] and player.ui.focused is second
    for keys in (["right", "pad_a"], ["escape"], ["pad_b"]):
        player.ui.add(dialog)
        player.tap(*keys)
    assert log == ["yes", "cancel", "cancel"]


def test_dialogs_stack_and_one_can_refuse_to_be_cancelled(player):
    lower = player.ui.add(ui.Dialog(ui.Label("Saving"), cancellable=False))
    player.ui.add(ui.Dialog(ui.Dropdown(["a", "b"])))
    player.tap("enter", "escape")
    assert isinstance(player.ui.focused, ui.Dropdown)
    player.tap("escape", "escape", "q")
    assert player.ui.focused is None and not player.heard
    lower.close()
    player.tap("q")
    assert player.heard == ["q"]


def is_shown(widget):
    try:
        return bool(widget.rect)
    except ge.Error:
        return False


def test_a_tooltip_follows_a_resting_pointer_or_focus(player):
    tips = [ui.Label(name) for name in "ab"]
    row = ui.Row(ui.Button("A", tooltip=tips[0]), ui.Button("B", tooltip=tips[1]))
    player.ui.add(row, "top")
    player.point(row.children[0], 20)
    assert not any(map(is_shown, tips))
    player.app.step(20)
    assert list(map(is_shown, tips)) == [True, False]
    player.tap("pad_right")
    player.app.step(40)
    assert list(map(is_shown, tips)) == [False, True] and tips[1].rect.y > row.rect.bottom
    player.point((5, 290))
    assert not any(map(is_shown, tips))


@pytest.mark.gl
def test_a_long_tooltip_wraps_and_stays_on_the_screen(player):
    label = player.ui.add(ui.Label("?", tooltip="many words " * 12), "bottom_right", margin=0)
    player.point(label, 40)
    columns = player.app.screenshot()[: int(label.rect.y), :, :3].any(axis=(0, 2)).nonzero()[0]
    assert 90 < columns.min() < 160 and columns.max() == 395
    player.click(label)
    assert player.heard == ["mouse_left"]


def slots(player, log, count=3, **options):
    def slot(number):
        def drop(data):
            log.append((data, number))

        return ui.Button(number, height=40, drag_data=number or None, on_drop=drop, **options)

    made = [slot(number) for number in range(count)]
    view = ui.ScrollView(ui.Column(*made, spacing=0), width=100, height=130)
    return player.ui.add(view, "top_left", margin=0), made


def test_drag_and_drop_by_pointer(player):
    log = []
    _, (empty, one, two) = slots(player, log, on_click=partial(log.append, "click"))
    player.drag(one, two)
    player.drag(two, (300, 200))
    player.drag(two, one, two)
    player.drag(empty, one)
    player.drag(one, one.rect.center + ge.Vec2(3, 3))
    player.drag(one, empty, drop=False)
    player.tap("escape")
    player.input.release("mouse_left")
    player.app.step()
    assert log == [(1, 2), "click"] and not player.heard


@pytest.mark.parametrize("keys", ["space down enter", "enter down space", "pad_x pad_down pad_a"])
def test_drag_and_drop_by_keys(player, keys):
    log = []
    slots(player, log, can_drop=lambda data: data == 1)
    pick, down, drop = keys.split()
    player.tap(down, pick, down, drop, pick, "up", drop, pick, "escape", down, "pad_b")
    assert log == [(1, 2)] and player.heard == ["pad1_b"]


def test_dragging_to_an_edge_scrolls(player):
    log = []
    view, made = slots(player, log, 20)
    player.drag(made[1], (40, 126), rest=200)
    assert log == [(1, 19)] and view.offset.y == 670


def test_any_widget_can_be_dragged_out_of_a_list(player):
    log = []
    view = ui.ListView(range(50), lambda n: ui.Label(n, drag_data=n), row_height=30, width=99)
    bin_ = ui.Panel(width=80, height=80, on_drop=log.append)
    player.ui.add(ui.Row(view, bin_), "top_left", margin=0)
    player.drag((30, 45), (30, 170), *[(30, 175)] * 60, bin_)
    assert log == [1] and view.offset.y > 100


@pytest.mark.parametrize(("width", "widest"), [(None, 320), (200, 200)])
def test_a_dialog_wraps_its_text(player, width, widest):
    label = ui.Label("Do you really want to sell the sword of your ancestors?")
    dialog = player.ui.add(ui.Dialog(label, width=width))
    assert label.rect.height >= 50 and label.rect.right < dialog.rect.right <= 200 + widest / 2


def test_a_dropdown_shows_a_dicts_labels_and_gives_its_keys(player):
    box = player.ui.add(ui.Dropdown({"en": "English", "de": "Deutsch, wie gesprochen"}))
    player.tap("enter", "down", "enter")
    assert box.value == "de" and box.rect.width > 200
