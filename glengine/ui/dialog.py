"""A panel that has all the input until it is closed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from glengine._core.validation import Checked
from glengine.ui.controls import Button
from glengine.ui.events import Event, Key
from glengine.ui.layout import FloatingPanel, Row
from glengine.ui.node import Traits
from glengine.ui.widget import Callback, Widget, call, check_callback


class Dialog(FloatingPanel):
    """A modal panel. While it is in a scene's `ui`, neither other widgets nor the game get input.

    `buttons` is a dict of texts and callbacks, or None for no callback. Each closes the dialog
    first. So do Escape and a gamepad's B if it is `cancellable`, and they call `on_cancel()`.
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

    def _answer(self, callback: Callback) -> None:
        self.close()
        call(callback)

    def _handle_input(self, event: Event) -> bool:
        is_escape = isinstance(event, Key) and event.name == "escape"
        if is_escape and self.cancellable:
            self._answer(self.on_cancel)
        return is_escape
