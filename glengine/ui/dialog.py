"""A panel that has all the input until it is closed."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from typing import Any

from glengine._core.validation import Checked
from glengine._ext.vec2 import Vec2
from glengine.ui.controls import Button
from glengine.ui.events import Event, Key
from glengine.ui.layout import FloatingPanel, Row
from glengine.ui.node import Traits
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback

WIDEST = 0.8  # of the screen


class Dialog(FloatingPanel):
    """A modal panel. While it is in a scene's `ui`, neither other widgets nor the game get input.

    `buttons` is a dict of texts and callbacks, or None for no callback. Each closes the dialog
    first. So do Escape and a gamepad's B if it is `cancellable`, and they call `on_cancel()`.
    Its labels wrap to its `width`, or else to most of the screen's.
    """

    on_cancel: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="panel", blocks_pointer=True, is_modal=True, axis=1)

    def __init__(
        self,
        *children: Widget,
        buttons: Mapping[Any, Callable[[], object] | None] | None = None,
        cancellable: bool = True,
        on_cancel: Callable[[], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(*children, **options)
        self.cancellable, self.on_cancel = cancellable, on_cancel
        if not (buttons is None or isinstance(buttons, Mapping)):
            raise TypeError(f"buttons must be a dict of texts and callbacks, not {buttons!r:.60}")
        if buttons:
            row = self.add(Row())
            for text, callback in buttons.items():
                answer = partial(self._answer, check_callback(callback, f"buttons[{text!r}]"))
                row.add(Button(text, answer, grow=True))

    def close(self) -> None:
        """Take it out of the scene's `ui`, if it is there. You can add it again."""
        if (tree := self._widget_node.tree) is not None:
            tree.remove(self._widget_node)

    def _content_size(self, style: Style) -> Vec2:
        node, screen = self._widget_node, self._widget_tree().scene.app.size
        widest = max((self.width or WIDEST * screen[0]) - 2 * self._margin(style).x, 1)
        if node.inner_style.widest != widest:
            node.inner_style = copy(node.inner_style)
            node.inner_style.widest = widest
        return super()._content_size(style)

    def _answer(self, callback: Callback) -> None:
        self.close()
        call(callback)

    def _handle_input(self, event: Event) -> bool:
        is_escape = isinstance(event, Key) and event.name == "escape"
        if is_escape and self.cancellable:
            self._answer(self.on_cancel)
        return is_escape
