"""Pages of which one is shown at a time."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from glengine._core.validation import Checked, whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.controls import Button
from glengine.ui.events import Event, Key
from glengine.ui.layout import Row
from glengine.ui.node import Node, Traits
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback, node_of

BUMPERS = {"pad_left_bumper": "left", "pad_right_bumper": "right"}


class Tab(Button):
    is_selected = False

    _widget_traits = Traits(part="tab", takes_focus=True)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        rect, look = self._rect, "selected" if self.is_selected and state != "disabled" else state
        color = {"selected": style.chosen, "hovered": style.highlight}.get(look, style.sunken)
        style.draw_box(canvas, "tab", rect, look, color)
        if not self._widget_node.children:
            is_dim = look == "disabled" or (look == "idle" and "tab" not in style.skins)
            style.draw_text(
                canvas, self.text, rect.center, "center", style.faint if is_dim else style.text
            )


class Tabs(Widget):
    """A row of titles over their `pages`, given as a dict. It is as large as the largest page.

    `selected` is the number of the one that is shown, and `on_change(number)` is called when the
    player picks another.
    """

    on_change: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(axis=1)

    def __init__(
        self,
        pages: Mapping[Any, Widget],
        selected: int = 0,
        *,
        on_change: Callable[[int], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if not (isinstance(pages, Mapping) and pages):
            raise TypeError(
                f"pages must be a dict of titles and widgets, with one at least, not {pages!r:.60}"
            )
        self._tabs = [
            Tab(title, partial(self._pick, n), grow=True) for n, title in enumerate(pages)
        ]
        for widget in (Row(*self._tabs, spacing=4), *pages.values()):
            self._widget_node.add(node_of(widget))
        self.selected, self.on_change = selected, on_change

    @property
    def selected(self) -> int:
        return self._selected

    @selected.setter
    def selected(self, number: int) -> None:
        self._selected = whole_number(number, "selected", 0, len(self._tabs) - 1)
        for each, (tab, page) in enumerate(
            zip(self._tabs, self._widget_node.children[1:], strict=True)
        ):
            tab.is_selected, page.is_put_away = each == self._selected, each != self._selected
        self._widget_node.invalidate(structure=True)

    def _content_size(self, style: Style) -> Vec2:
        titles, *pages = (
            child.measure(self._widget_node.inner_style) for child in self._widget_node.children
        )
        height = titles.y + style.gap + max(page.y for page in pages)
        return Vec2(max(each.x for each in (titles, *pages)), height)

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        (titles, size), *pages = self._widget_node.measure_children()
        x, y, width, height = self._rect
        rest = Rect(
            x, y + round(size.y) + style.gap, width, max(height - round(size.y) - style.gap, 0)
        )
        return [(titles, Rect(x, y, width, round(size.y))), *((page, rest) for page, _ in pages)]

    def _handle_input(self, event: Event) -> bool:
        match event:
            case Key("tab", shift, shortcut=True):
                step = -1 if shift else 1
            case Key(name) if name in BUMPERS:
                step = 1 if BUMPERS[name] == self._widget_node.style.side("right") else -1
            case _:
                return False
        number = (self._selected + step) % len(self._tabs)
        self._tabs[number].focus()
        self._pick(number)
        return True

    def _pick(self, number: int) -> None:
        if number != self._selected:
            self.selected = number
            call(self.on_change, number)
