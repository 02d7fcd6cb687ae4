"""Text that the player types."""

from collections.abc import Callable
from typing import Any

from glengine._core.validation import Checked, whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Activate, Click, Drag, Event, Key, Press, Text, Wheel
from glengine.ui.keyboard import OnScreenKeyboard, draw_keyboard_icon
from glengine.ui.navigation import is_function_key
from glengine.ui.node import Node, Traits
from glengine.ui.options import UNSET, Option
from glengine.ui.style import Style
from glengine.ui.text_box import TextBox
from glengine.ui.text_editor import typable
from glengine.ui.widget import Callback, Widget, call, check_callback, node_of

MAX_LENGTH, MAX_LINES = 10_000, 100
UNUSED_KEYS = ("up", "down", "tab", "enter", "kp_enter", "escape")


def _check_lines(value: int | None, name: str) -> int | None:
    return None if value is None else whole_number(value, name, 1, MAX_LINES)


class TextField(Widget):
    """A text box. It calls `on_change(text)` on each edit, and `on_submit(text)` on Enter.

    With more than one of `lines` it is that high and wraps, Enter starts a new line, and
    Ctrl+Enter submits. A gamepad's A button, or a tap on the keyboard icon at its end, opens an
    on-screen keyboard.
    """

    text: Checked[object, str] = Checked(lambda value, _: str(value))
    max_length: Checked[int, int] = Checked(lambda n, name: whole_number(n, name, 1, MAX_LENGTH))
    on_change: Checked[Any, Callback] = Checked(check_callback)
    on_submit: Checked[Any, Callback] = Checked(check_callback)
    lines: Option[int | None] = Option(_check_lines)

    _widget_traits = Traits(part="field", takes_focus=True, takes_text=True)

    def __init__(
        self,
        text: str = "",
        *,
        placeholder: str = "",
        max_length: int = 100,
        lines: int | None = UNSET,
        on_change: Callable[[str], object] | None = None,
        on_submit: Callable[[str], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._text_box = TextBox(self._widget_node)
        TextField.lines.give(self, lines)
        self.text, self.placeholder, self.max_length = text, placeholder, max_length
        self.on_change, self.on_submit = on_change, on_submit

    def _content_size(self, style: Style) -> Vec2:
        more = (self._text_box.lines - 1) * style.measure("").y
        return Vec2(12 * style.size, style.height + round(more))

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        self._text_box.show(self.text, keeps_history=False)
        return []

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        rect, tree = self._rect, self._widget_tree()
        if not style.draw_skin(canvas, "field", rect, state):
            canvas.rect(rect, color=style.sunken, radius=style.radius)
            canvas.rect(rect, color=style.control, radius=style.radius, outline=1)
        is_active = tree.text_target is self._widget_node and state != "disabled"
        color = style.text if self.text and state != "disabled" else style.faint
        self._text_box.draw(canvas, self.placeholder, color, tree.idle_time if is_active else None)
        draw_keyboard_icon(canvas, style, self._icon_rect().center)

    def _icon_rect(self) -> Rect:
        rect, style = self._rect, self._widget_node.style
        height = rect.height if self._text_box.lines == 1 else style.height
        return style.mirror(Rect(rect.right - 2 * style.size, rect.y, 2 * style.size, height), rect)

    def _handle_input(self, event: Event) -> bool:
        box, tree = self._text_box, self._widget_tree()
        box.show(self.text, keeps_history=False)
        match event:
            case Press(at, shift) if not self._icon_rect().contains(at):
                box.press(at, selects=shift, time=tree.time)
            case Drag(at):
                box.drag(at)
            case Wheel(turns):
                return box.scroll(turns.y)
            case Click(at):
                if self._icon_rect().contains(at) and not box.editor.selected:
                    self._open_keyboard()
            case Activate(by_pad=True):
                self._open_keyboard()
            case Activate():
                call(self.on_submit, self.text)
            case Text(text):
                self._insert(text, "typing")
            case Key():
                return self._handle_key(event)
            case _:
                return False
        return True

    def _handle_key(self, key: Key) -> bool:
        box, name = self._text_box, key.name
        if name in ("enter", "kp_enter") and box.lines > 1 and not (key.shortcut or key.by_pad):
            self._insert("\n", "typing")
        elif box.move_caret(key):
            pass
        elif name in ("backspace", "delete"):
            box.editor.delete(1 if name == "delete" else -1, by_word=key.shortcut)
            self._take_edit()
        elif key.shortcut and (letter := self._letter_on(name)):
            self._use_shortcut(letter, key.shift)
        else:
            is_shift = name.endswith("shift")
            return not (
                name in UNUSED_KEYS or is_function_key(name) or is_shift or name.startswith("pad_")
            )
        return True

    def _letter_on(self, key: str) -> str:
        """In the player's layout, unless that has no Latin letters."""
        label = "" if key.startswith("pad_") else self._widget_tree().scene.input.label(key).lower()
        letter = label if label.isascii() else key
        return letter if len(letter) == 1 else ""

    def _use_shortcut(self, letter: str, shift: bool) -> None:
        editor, devices = self._text_box.editor, self._widget_tree().devices
        if letter == "a":
            editor.anchor, editor.caret = 0, len(editor.text)
        elif letter in "cx" and editor.selected:
            devices.copy(typable(editor.selected, len(editor.text), line_feed="\n"))
            if letter == "x":
                editor.insert("", self.max_length)
        elif letter == "v":
            text = devices.paste()[: 2 * self.max_length + 2].replace("\t", " ")
            self._insert(text if self._text_box.lines > 1 else text.strip("\r\n"), "")
            return
        elif letter in "zy":
            (editor.redo if shift or letter == "y" else editor.undo)()
        self._take_edit()

    def _insert(self, text: str, kind: str) -> None:
        line_feed = "\n" if self._text_box.lines > 1 else "" if kind else " "
        if text := typable(text, self.max_length, line_feed=line_feed):
            self._text_box.editor.insert(text, self.max_length, kind)
            self._take_edit()

    def _take_edit(self) -> None:
        if (text := self._text_box.editor.text) != self.text:
            self.text = text
            call(self.on_change, text)
            self._text_box.show(self.text, keeps_history=True)  # which the game may have corrected

    def _open_keyboard(self) -> None:
        tree, node = self._widget_tree(), self._widget_node

        def finish() -> None:
            tree.close_popup()
            node.send(Activate())

        keyboard = OnScreenKeyboard(
            tree.style, node.send, finish, has_enter=self._text_box.lines > 1
        )
        tree.open_popup(node_of(keyboard), node, is_menu=False)
