"""Scroll views, lists and grids."""

from functools import partial

import numpy as np
import pytest

import glengine as ge
from glengine import ui


def menu(player, count=20, **options):
    clicked = []
    buttons = [ui.Button(n, partial(clicked.append, n), height=40) for n in range(count)]
    view = ui.ScrollView(ui.Column(*buttons, spacing=0), width=200, height=100, **options)
    return player.ui.add(view, "top_left", margin=50), buttons, clicked


def test_a_grid_sizes_its_columns_and_rows_by_their_largest(player):
    sizes = (10, 5), (20, 30), (40, 10), (4, 4), (6, 8)
    cells = [ui.Widget(width=width, height=height) for width, height in sizes]
    grid = player.ui.add(ui.Grid(*cells, columns=2, spacing=2), "top_left", margin=0)
    assert tuple(grid.rect) == (0, 0, 62, 52)
    assert [tuple(cell.rect.center) for cell in cells[1:]] == [
        (52, 15),
        (20, 37),
        (52, 37),
        (20, 48),
    ]
    grid.width, cells[1].width, cells[1].grow = 100, None, True
    assert tuple(cells[1].rect) == (42, 0, 58, 30)


def test_the_wheel_scrolls_and_what_is_out_of_view_cannot_be_clicked(player):
    view, buttons, clicked = menu(player)
    player.click(buttons[3])
    player.scroll(view, -2)
    assert view.offset == (0, 126) and buttons[4].rect.y == 50 + 160 - 126
    player.click(buttons[4])
    player.scroll(view, -99)
    assert view.offset.y == 700
    player.scroll((5, 5), 1)
    assert clicked == [4] and player.heard == ["mouse_left", "wheel"]


def test_a_finger_drags_and_flicks_it_without_clicking(player):
    view, _, clicked = menu(player)
    player.drag((100, 140), (100, 120), (100, 80))
    player.app.step(30)
    assert view.offset.y == 60
    player.drag((100, 140), (100, 120), (100, 100), rest=0)
    player.app.step(120)
    stopped = view.offset.y
    player.app.step(5)
    assert 200 < stopped == view.offset.y < 700 and not clicked


def test_its_bar_is_dragged_and_a_slider_in_it_keeps_its_drag(player):
    view, _, _ = menu(player)
    player.drag((242, 60), (242, 94))
    assert view.offset.y == pytest.approx(350)
    player.ui.clear()
    slider = ui.Slider(width=140)
    view = player.ui.add(ui.ScrollView(ui.Column(slider, ui.Widget(height=900)), height=100))
    player.drag(slider, slider.rect.center + ge.Vec2(99, -40))
    assert slider.value == 1 and view.offset == (0, 0)


@pytest.mark.parametrize("pad", ["", "pad_"])
def test_the_focus_is_kept_in_view_and_leaves_at_the_end(player, pad):
    view, buttons, _ = menu(player, 6)
    below = player.ui.add(ui.Button("Done"), "bottom_left", margin=50)
    for button in buttons[1:]:
        player.tap(f"{pad}down")
        assert player.ui.focused is button and button.rect.bottom <= view.rect.bottom
    player.tap(f"{pad}down")
    assert player.ui.focused is below
    player.tap(f"{pad}up", "page_up")
    assert player.ui.focused is buttons[3] and view.offset.y == 60


def test_with_no_control_in_it_the_arrows_scroll_both_ways(player):
    view = player.ui.add(ui.ScrollView(ui.Widget(width=900, height=900)))
    player.tap("down", "pad_down", "right")
    assert view.rect.size == (360, 180) and view.offset == (42, 84)
    view.content.height = 100
    assert view.offset == (42, 0)
    view.offset = (1e6, -5)
    assert view.offset == (540, 0)


@pytest.mark.gl
def test_it_clips_and_text_in_it_is_as_sharp_as_any(player):
    label = ui.Label("Sharp\n" * 9, size=20)
    view = player.ui.add(
        ui.ScrollView(label, width=120, height=60), "top_left", margin=50, keys=False
    )
    view.offset = (0, 33.3)
    scrolled = player.app.screenshot()[:, :150, :3]
    player.ui.clear()
    player.ui.add(ui.Label("Sharp\n" * 9, size=20), "top_left", margin=(50, 17))
    expected = np.zeros_like(scrolled)
    expected[50:110] = player.app.screenshot()[50:110, :150, :3]
    assert scrolled.any() and (scrolled == expected).all()


@pytest.mark.gl
def test_an_idle_frame_measures_nothing_and_draws_only_what_is_seen(player):
    calls = []

    class Counted(ui.CustomWidget):
        def measure(self):
            calls.append("measure")
            return 50, 40

        def draw(self, canvas, rect, state):
            calls.append("draw")

    rows = player.ui.add(ui.Column(*(Counted() for _ in range(500))), "top").children
    player.app.draw()
    calls.clear()
    player.app.run(1)
    assert calls == ["draw"] * 7
    rows[400].anything = 1
    player.app.step()
    assert calls.count("measure") == 1


def test_a_list_makes_only_the_rows_in_view(player):
    made, picked = [], []

    def row(item):
        made.append(item)
        return ui.Label(item)

    view = ui.ListView(range(1_000_000), row, row_height=30, height=90, on_select=picked.append)
    player.ui.add(view, "top_left", margin=0)
    player.click((20, 45))
    view.scroll_to(500_000)
    player.click((20, 75))
    player.tap("down", "enter", "end", "pad_up", "pad_a", "home", "page_down", "space")
    assert picked == [1, 500_000, 500_001, 999_998, 2] and view.selected == 2 and len(made) < 30


def test_a_list_follows_its_items(player):
    items, labels = ["a", "b", "c"], {}
    view = player.ui.add(ui.ListView(items, lambda item: labels.setdefault(item, ui.Label(item))))
    player.tap("end")
    items.insert(0, "new")
    items[1] = "A"
    player.app.step()
    assert sorted(["c", "A", "new", "b"], key=lambda item: labels[item].rect.y) == items
    del items[1:]
    player.tap("enter")  # on a row that has just gone
    assert view.selected is None
    player.tap("enter")
    assert view.selected == 0
    items.clear()
    player.app.step()
    player.tap("down")
    assert player.ui.focused is view.selected is None and player.heard == ["down"]


def test_the_controls_in_rows_are_reached_by_keys(player):
    log = []

    def row(item):
        return ui.Row(*(ui.Button(t, partial(log.append, f"{t} {item}")) for t in ("buy", "sell")))

    view = player.ui.add(ui.ListView(range(99), row, height=100))
    player.tap("right", *["down"] * 9, "enter")
    player.scroll(view, -20)  # the focus stays on its row, out of view
    player.tap("left", "enter", "up", "enter")
    assert log == ["sell 9", "buy 9", "buy 8"] and view.rect.contains(player.ui.focused.rect.center)


def test_a_list_that_is_not_shown_yet_can_be_scrolled(player):
    view = ui.ListView([], row_height=30, height=90)
    view.scroll_to(-1)
    view.items = range(100)
    tabs = player.ui.add(ui.Tabs({"a": ui.Widget(), "b": view}))
    view.scroll_to(-1)
    player.app.step()
    tabs.selected = 1
    assert view.offset.y == 97 * 30


def test_mistakes(player):
    view = player.ui.add(ui.ListView([1]))
    for mistake, error, message in [
        (lambda: ui.ListView(x for x in "ab"), TypeError, "must be a list"),
        (lambda: ui.ListView(range(10**9)), ValueError, "10,000,000 items"),
        (lambda: view.scroll_to(1), IndexError, "no row 1"),
        (lambda: ui.ScrollView("text"), TypeError, "expected a widget"),
        (lambda: ui.Grid(columns=0), ValueError, "at least 1"),
        (lambda: player.ui.add(ui.ListView([1], str)).rect, TypeError, "make_row must return"),
    ]:
        with pytest.raises(error, match=message):
            mistake()
