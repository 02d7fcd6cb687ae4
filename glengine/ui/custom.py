"""The base class for a game's own widgets."""

from typing import Any, ClassVar

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.types import VecLike
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Activate, Drag, Event, Key, Press, Tick
from glengine.ui.style import Style
from glengine.ui.theme import Theme
from glengine.ui.widget import Widget


class CustomWidget(Widget):
    """Subclass it to write a widget, and override the methods that you need.

    One that is `focusable` gets the pointer, keys and gamepads. Any other only shows something.
    """

    focusable: ClassVar[bool] = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        ticks = type(self).update is not CustomWidget.update
        self._widget_node.set_traits(takes_focus=self.focusable, ticks=ticks)

    @property
    def theme(self) -> Theme:
        """That of its scene's `ui`."""
        return self._widget_tree().style.theme

    def measure(self) -> VecLike:
        """The size that it wants. It is asked again after you assign any of its attributes."""
        return 0, 0

    def draw(self, canvas: Canvas, rect: Rect, state: str) -> None:
        """Draw it in `rect`. `state` is "idle", "hovered", "pressed" or "disabled"."""

    def update(self, dt: float) -> None:
        """Called in each tick while it is shown and enabled."""

    def activate(self) -> None:
        """Called for a click or a tap, Enter, Space, or a gamepad's A."""

    def drag(self, at: Vec2) -> None:
        """Called when the pointer goes down on it, and in each tick until it comes up.

        `at` is measured from its top left corner.
        """

    def press_key(self, name: str) -> bool:
        """Called while it has the focus. A gamepad gives the arrows. Return True to use the key."""
        return False

    def _content_size(self, style: Style) -> Vec2:
        return finite_vector(self.measure(), f"what {type(self).__name__}.measure returns")

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        self.draw(canvas, self._rect, state)

    def _handle_input(self, event: Event) -> bool:
        match event:
            case Press(at) | Drag(at) if type(self).drag is not CustomWidget.drag:
                self.drag(at - Vec2(self._rect.x, self._rect.y))
            case Activate() if type(self).activate is not CustomWidget.activate:
                self.activate()
            case Key(name):
                return bool(self.press_key(name))
            case Tick(dt):
                self.update(dt)
            case _:
                return False
        return True
