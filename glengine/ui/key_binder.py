"""The control that lets a player choose a key."""

import re
from collections.abc import Callable
from typing import Any

from glengine._core.validation import Checked, whole_number
from glengine._ext.vec2 import Vec2
from glengine.errors import suggestion
from glengine.graphics.canvas import Canvas
from glengine.ui.controls import draw_button
from glengine.ui.events import Activate, Control, Event, Tick
from glengine.ui.node import Traits
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback

PATIENCE = 5.0  # seconds
ONE_PAD = re.compile(r"^pad\d_")


class KeyBinder(Widget):
    """A button that shows an action's control, by its label on the player's keyboard.

    Once pressed it shows `prompt`, and binds the next key or button, whichever that is. After five
    seconds it gives up. `slot` says which of the action's controls it is for. It calls
    `on_change(control)` after it has bound one.
    """

    slot: Checked[int, int] = Checked(whole_number)
    on_change: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="button", takes_focus=True, ticks=True)

    def __init__(
        self,
        action: str,
        *,
        slot: int = 0,
        prompt: object = "Press a key",
        on_change: Callable[[str], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.action, self.slot, self.prompt, self.on_change = action, slot, prompt, on_change
        self._patience = 0.0

    def _controls(self) -> list[str]:
        bindings = self._widget_tree().scene.input.bindings
        if self.action not in bindings:
            hint = suggestion(self.action, bindings) or ": make it first, with input.bind"
            raise ValueError(f"there is no action called {self.action!r}{hint}")
        return bindings[self.action]

    def _content_size(self, style: Style) -> Vec2:
        self._controls()
        return Vec2(
            max(style.measure(self.prompt).x + 2 * style.size, 9 * style.size), style.height
        )

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        tree, bound = self._widget_tree(), self._controls()[self.slot : self.slot + 1]
        if tree.listener is self._widget_node:
            text, state = self.prompt, "pressed"
        else:
            text = tree.scene.input.label(bound[0]) if bound else "-"
        with canvas.clip(self._rect):
            draw_button(canvas, style, self._rect, state, text)

    def _handle_input(self, event: Event) -> bool:
        tree = self._widget_tree()
        match event:
            case Activate():
                tree.listener, self._patience = self._widget_node, PATIENCE
            case Tick(dt) if tree.listener is self._widget_node:
                self._patience -= dt
                tree.listener = tree.listener if self._patience > 0 else None
            case Control(name) if name not in tree.scene.input.bindings:  # not a touch control's
                tree.listener = None
                self._bind(name)
            case _:
                return False
        return True

    def _bind(self, control: str) -> None:
        controls = self._controls()
        if not any(map(ONE_PAD.match, controls)):  # unless the game tells its players' pads apart
            control = ONE_PAD.sub("pad_", control)
        old = controls[self.slot : self.slot + 1]  # which moves to any other slot that had it
        controls = [each for bound in controls for each in (old if bound == control else [bound])]
        controls[self.slot : self.slot + 1] = [control]
        self._widget_tree().scene.input.bind(self.action, *controls)
        call(self.on_change, control)
