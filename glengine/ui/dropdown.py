"""A choice from a list that opens when it is wanted."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.controls import button_color
from glengine.ui.displays import Label
from glengine.ui.events import Activate, Event
from glengine.ui.layout import FloatingPanel
from glengine.ui.list_view import ROWS, ListView, check_items
from glengine.ui.node import Traits
from glengine.ui.options import UNSET
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback, node_of

MEASURED = 200  # of its choices count for its width

Choices = Sequence[Any] | Mapping[Any, object]


def _check_choices(value: Choices, name: str) -> Choices:
    return value if isinstance(value, Mapping) else check_items(value, name)


class Dropdown(Widget):
    """Shows its `value`, which is one of its `choices`: at first the first, unless you give it.

    It calls `on_change(value)` when the player picks another. If `choices` is a dict, its keys are
    the values, and its values the text for each.
    """

    choices: Checked[Choices, Choices] = Checked(_check_choices)
    on_change: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="button", takes_focus=True)

    def __init__(
        self,
        choices: Choices,
        value: Any = UNSET,
        *,
        on_change: Callable[[Any], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.choices, self.on_change = choices, on_change
        if value is not UNSET and value not in choices:
            raise ValueError(f"value must be one of the choices, not {value!r}")
        self.value = next(iter(choices), None) if value is UNSET else value

    def _text_of(self, value: Any) -> object:
        text = self.choices.get(value, value) if isinstance(self.choices, Mapping) else value
        return "" if text is None else text

    def _content_size(self, style: Style) -> Vec2:
        shown = map(self._text_of, (self.value, *islice(self.choices, MEASURED)))
        return Vec2(max(style.measure(each).x for each in shown) + 3 * style.size, style.height)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        rect, color = self._rect, style.faint if state == "disabled" else style.text
        look = "hovered" if state == "pressed" else state
        style.draw_box(canvas, "button", rect, state, button_color(style, look))
        inner = Rect(rect.x + style.gap, rect.y, max(rect.width - 4 * style.gap, 0), rect.height)
        with canvas.clip(inner := style.mirror(inner, rect)):
            style.draw_caption(canvas, self._text_of(self.value), inner, color)
        unit = style.size / 4
        tip = style.mirror(Rect(rect.right - 4 * unit, rect.center.y + unit / 2, 0, 0), rect).center
        for across in (-unit, unit):
            canvas.line(tip, tip + Vec2(across, -unit), color=color, width=max(unit / 2.5, 1))

    def _handle_input(self, event: Event) -> bool:
        if isinstance(event, Activate) and len(self.choices):
            self._open()
        return isinstance(event, Activate)

    def _open(self) -> None:
        tree, style, choices = self._widget_tree(), self._widget_node.style, list(self.choices)
        index = choices.index(self.value) if self.value in choices else None
        pitch, padding = round(1.7 * style.size), round(style.gap / 2)
        rows = max(min(len(choices), ROWS, int(tree.scene.app.size[1] / 2 / pitch) - 1), 1)
        size: dict[str, Any] = {
            "width": max(self._rect.width - 2 * padding, 1),
            "height": rows * pitch,
        }
        menu = ListView(
            choices,
            lambda each: Label(self._text_of(each)),
            row_height=pitch,
            selected=index,
            on_select=self._pick,
            **size,
        )
        frame = FloatingPanel(menu, padding=padding)
        tree.open_popup(node_of(frame), self._widget_node, is_menu=True)
        menu.focus()

    def _pick(self, value: Any) -> None:
        self._widget_tree().close_popup()
        if value != self.value:
            self.value = value
            call(self.on_change, value)
