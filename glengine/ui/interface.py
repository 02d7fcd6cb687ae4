"""A scene's widgets: where they are, and which of them gets each input."""

from typing import TYPE_CHECKING, NamedTuple, TypeVar

from glengine._ext.vec2 import Vec2, finite_factors
from glengine.geometry.types import VecLike
from glengine.graphics.canvas import Canvas, check_anchor
from glengine.graphics.fonts import font_at
from glengine.ui.keyboard import Keyboard
from glengine.ui.layout import on_pixels
from glengine.ui.navigation import WAYS, meaning_of, neighbour
from glengine.ui.text_field import TextField
from glengine.ui.theme import Style, Theme
from glengine.ui.widget import Widget, check_free

if TYPE_CHECKING:
    from glengine.app.scene import Scene

W = TypeVar("W", bound=Widget)

FIRST_REPEAT, REPEAT = 0.4, 0.08  # seconds, for a key that is held
ACTIVATORS = ("enter", "kp_enter", "space")


class Placing(NamedTuple):
    anchor: tuple[float, float]
    margin: Vec2
    keys: bool


class Interface:
    """A scene's `ui`. What its widgets use of the input is hidden from the rest of the game."""

    def __init__(self, scene: "Scene") -> None:
        self._scene = scene
        self._roots: dict[Widget, Placing] = {}
        self._laid_out: tuple[int, int] | None = None  # for a screen of that size
        self._focus: Widget | None = None
        self._grabbed: Widget | None = None  # by the pointer
        self._keyboard: Keyboard | None = None
        self._held: tuple[str, float] | None = None  # a key, and the time until it repeats
        self._quiet = 0.0  # seconds since the last input
        self.theme = Theme()

    @property
    def theme(self) -> Theme:
        return self._style.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        if not isinstance(theme, Theme):
            raise TypeError(f"expected a ge.ui.Theme, not {theme!r}")
        path = None if theme.font is None else self._scene.assets.path(theme.font)
        self._style, self._laid_out = Style(theme, font_at(path)), None

    @property
    def focused(self) -> Widget | None:
        """The control that the keyboard and gamepads work."""
        if self._focus in self._controls(keys_only=False):
            return self._focus
        return next(iter(self._controls(keys_only=True)), None)

    def add(
        self, widget: W, anchor: str = "center", *, margin: VecLike | float = 16, keys: bool = True
    ) -> W:
        """Put a widget at an anchor of the screen, `margin` in from its edges, and return it.

        Without `keys`, only the pointer works it, and the arrows are left to the game.
        """
        check_free(widget, None)
        self._roots[widget] = Placing(check_anchor(anchor), finite_factors(margin, "margin"), keys)
        widget._ui, self._laid_out = self, None
        return widget

    def remove(self, widget: Widget) -> None:
        if widget not in self._roots:
            raise ValueError(f"{widget!r} was not added to this ui")
        del self._roots[widget]
        widget._ui = None

    def clear(self) -> None:
        """Remove every widget."""
        self._close_keyboard()
        for widget in list(self._roots):
            self.remove(widget)

    def _lay_out(self) -> None:
        if self._laid_out == (screen := self._scene.app.size):
            return
        for widget, ((across, down), margin, _) in self._roots.items():
            size = widget._measure(self._style)
            spare = Vec2(*screen) - size - margin * 2
            corner = margin + Vec2(spare.x * across, spare.y * down)
            widget._place(on_pixels(corner, size), self._style)
        self._laid_out = screen

    def _controls(self, *, keys_only: bool) -> list[Widget]:
        roots = [root for root, placing in self._roots.items() if placing.keys or not keys_only]
        shown = (
            each
            for root in ([self._keyboard] if self._keyboard else roots)
            for each in root._shown()
        )
        return [each for each in shown if each._takes_focus and each._is_enabled()]

    def _focus_within(self, widget: Widget) -> None:
        usable = self._controls(keys_only=False)
        self._focus = next((each for each in widget._shown() if each in usable), self._focus)

    def _under_pointer(self) -> Widget | None:
        self._lay_out()
        shown = [each for root in self._roots for each in root._shown() if each._is_solid]
        pointer = self._scene.input.pointer
        return next((each for each in reversed(shown) if each._rect.contains(pointer)), None)

    def _typing_in(self) -> Widget | None:
        return self._keyboard.field if self._keyboard else self.focused

    def _open_keyboard(self, field: TextField) -> None:
        self._close_keyboard()
        anchor = "top" if field._rect.center.y > self._scene.app.size[1] / 2 else "bottom"
        self._keyboard = self.add(
            Keyboard(field, self._style, self._close_keyboard), anchor, margin=8
        )

    def _close_keyboard(self) -> None:
        if self._keyboard is not None:
            self.remove(self._keyboard)
            self._focus, self._keyboard = self._keyboard.field, None

    # What Input offers it. Each returns whether it was used.

    def _press(self, control: str) -> bool:
        if control == "mouse_left":
            return self._press_pointer()
        if used := self._press_key(*meaning_of(control)):
            self._quiet, self._held = 0.0, (control, FIRST_REPEAT)
        return used

    def _press_pointer(self) -> bool:
        widget, self._quiet = self._under_pointer(), 0.0
        if widget is None or widget._root() is not self._keyboard:
            self._close_keyboard()
        if self._focus not in self._controls(keys_only=True):
            self._focus = None
        if widget is not None and widget._takes_focus and widget._is_enabled():
            self._grabbed = widget
            if self._roots[widget._root()].keys or isinstance(widget, TextField):
                self._focus = widget
            widget._point(self._scene.input.pointer, self._style)
        return widget is not None

    def _press_key(self, name: str, by_pad: bool) -> bool:
        if not name or (focus := self.focused) is None:
            return False
        self._lay_out()
        controls = self._controls(keys_only=True)
        if self._keyboard is not None and name == "escape":
            self._close_keyboard()
        elif focus._key(name) or (
            self._keyboard and name not in WAYS and self._keyboard.field._key(name)
        ):
            pass
        elif name in ACTIVATORS:
            self._focus = focus if focus in controls else None
            focus._activate(by_pad=by_pad)
        elif focus not in controls:  # a text field that was clicked gives the keys back
            self._focus = None
        elif name in WAYS:
            self._focus = neighbour(focus, name, controls)
        elif name == "tab":
            is_back = not self._scene.input._down.isdisjoint(("left_shift", "right_shift"))
            self._focus = controls[(controls.index(focus) + (-1 if is_back else 1)) % len(controls)]
        else:
            return False
        return True

    def _release(self, control: str, *, live: bool) -> None:
        """It is not `live` if its scene has been covered, or the window has lost the keyboard."""
        if self._held is not None and self._held[0] == control:
            self._held = None
        if control == "mouse_left" and (widget := self._grabbed) is not None:
            self._grabbed, pointer = None, self._scene.input.pointer
            if live and widget in self._controls(keys_only=False):
                widget._point(pointer, self._style)
                if widget._root()._ui is self and self._under_pointer() is widget:
                    widget._click(pointer)

    def _type(self, text: str) -> bool:
        widget = self._typing_in()
        return widget is not None and widget._type(text)

    def _tick(self) -> None:
        dt = 1 / self._scene.world._tick_rate
        self._quiet += dt
        if self._keyboard is not None and self._keyboard.field._root()._ui is not self:
            self._close_keyboard()
        if self._grabbed is not None and self._grabbed in self._controls(keys_only=False):
            self._grabbed._point(self._scene.input.pointer, self._style)
        if self._held is not None:
            control, left = self._held
            self._held, (name, by_pad) = (
                (control, left - dt if left > dt else REPEAT),
                meaning_of(control),
            )
            if left <= dt and name in (*WAYS, "backspace", "delete"):
                self._quiet = 0.0
                self._press_key(name, by_pad)

    def _draw(self, canvas: Canvas, *, live: bool) -> None:
        hovered, focus = self._under_pointer(), self.focused
        for widget in [each for root in self._roots for each in root._shown()]:
            state = "hovered" if live and widget is hovered else "idle"
            state = "pressed" if state == "hovered" and widget is self._grabbed else state
            widget._draw(canvas, self._style, state if widget._is_enabled() else "disabled")
            if live and widget is focus:
                self._style.ring(canvas, widget._ringed(self._style))
