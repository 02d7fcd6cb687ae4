"""A line of text that the player types."""

from collections.abc import Callable
from typing import Any

from glengine._core.validation import Checked, whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.controls import Control
from glengine.ui.keyboard import OnScreenKeyboard
from glengine.ui.theme import Style
from glengine.ui.widget import check_callback

MAX_LENGTH = 1000
UNUSED_KEYS = ("up", "down", "tab", "enter", "kp_enter", "escape")


class TextField(Control):
    """A text box. It calls `on_change(text)` on each edit, and `on_submit(text)` on Enter.

    A gamepad's A button, or a tap on the keyboard icon at its end, opens an on-screen keyboard.
    """

    text: Checked[object, str] = Checked(lambda value, _: str(value))
    max_length: Checked[int, int] = Checked(lambda n, name: whole_number(n, name, 1, MAX_LENGTH))
    on_change: Checked[Any, Callable[..., object] | None] = Checked(check_callback)
    on_submit: Checked[Any, Callable[..., object] | None] = Checked(check_callback)

    _takes_text = True

    def __init__(
        self,
        text: str = "",
        *,
        placeholder: str = "",
        max_length: int = 100,
        on_change: Callable[[str], object] | None = None,
        on_submit: Callable[[str], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.text, self.placeholder, self.max_length = text, placeholder, max_length
        self.on_change, self.on_submit = on_change, on_submit
        self._after = 0  # characters after the caret, so that it stays at the end of a new text

    @property
    def _caret(self) -> int:
        return max(len(self.text) - self._after, 0)

    def _content_size(self, style: Style) -> Vec2:
        return Vec2(12 * style.size, style.height)

    def _visible_range(self, style: Style) -> tuple[int, int]:
        """As much of the text as fits, with the caret in it."""
        space, text = self._rect.width - 2 * style.size - style.gap, self.text
        first = last = self._caret
        while first > 0 and style.measure(text[first - 1 : last]).x <= space:
            first -= 1
        while last < len(text) and style.measure(text[first : last + 1]).x <= space:
            last += 1
        return first, last

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        rect, tree, (first, last) = self._rect, self._widget_tree(), self._visible_range(style)
        start, unit = Vec2(rect.x + style.gap, rect.center.y), style.size / 10
        canvas.rect(rect, color=style.sunken, radius=style.radius)
        canvas.rect(rect, color=style.control, radius=style.radius, outline=1)
        foreground = style.text if self.text and state != "disabled" else style.faint
        style.draw_text(
            canvas, self.text[first:last] or self.placeholder, start, "left", foreground
        )
        if tree.text_target is self and tree.idle_time % 1 < 0.6:
            x = round(start.x + style.measure(self.text[first : self._caret]).x)
            canvas.rect((x, start.y - 6 * unit, max(unit, 1), 12 * unit), color=style.accent)
        icon = Vec2(rect.right - 11 * unit, rect.center.y)
        background = Rect.from_center(icon, (12 * unit, 9 * unit))
        canvas.rect(background, color=style.faint, radius=unit, outline=unit / 2)
        keys = [icon + Vec2(across, -1.5) * unit for across in (-3, -1, 1, 3)]
        canvas.circle([tuple(key) for key in keys], 0.6 * unit, color=style.faint)
        bar = Rect.from_center(icon + Vec2(0, 1.5 * unit), (7 * unit, unit))
        canvas.rect(bar, color=style.faint)

    def _handle_click(self, at: Vec2) -> None:
        style = self._widget_tree().style
        if at.x > self._rect.right - 2 * style.size:
            self._open_keyboard()
            return
        (first, last), x = self._visible_range(style), at.x - self._rect.x - style.gap
        places = range(first, last + 1)
        caret = min(places, key=lambda end: abs(style.measure(self.text[first:end]).x - x))
        self._after = len(self.text) - caret

    def _activate(self, *, by_pad: bool) -> None:
        if by_pad:
            self._open_keyboard()
        elif self.on_submit is not None:
            self.on_submit(self.text)

    def _handle_key(self, name: str) -> bool:
        text, caret = self.text, self._caret
        moves = {"left": caret - 1, "right": caret + 1, "home": 0, "end": len(text)}
        if name in moves:
            self._after = len(text) - min(max(moves[name], 0), len(text))
        elif name == "backspace":
            self._edit(text[: max(caret - 1, 0)], text[caret:])
        elif name == "delete":
            self._edit(text[:caret], text[caret + 1 :])
        is_function = name[0] == "f" and name[1:].isdigit()
        return not (name in UNUSED_KEYS or is_function or name.endswith("shift"))

    def _handle_text(self, text: str) -> bool:
        typed = "".join(c for c in text if c.isprintable() or c in "\xa0\u3000")
        space = max(self.max_length - len(self.text), 0)
        self._edit(self.text[: self._caret] + typed[:space], self.text[self._caret :])
        return True

    def _open_keyboard(self) -> None:
        tree = self._widget_tree()

        def finish() -> None:
            tree.close_popup()
            self._activate(by_pad=False)

        keyboard = OnScreenKeyboard(tree.style, self._handle_text, self._handle_key, finish)
        tree.open_popup(keyboard, owner=self)

    def _edit(self, before: str, after: str) -> None:
        self._after = len(after)
        if before + after != self.text:
            self.text = before + after
            if self.on_change is not None:
                self.on_change(self.text)
