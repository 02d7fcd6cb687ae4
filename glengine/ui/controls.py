"""Buttons, toggles and sliders. Only the player's input calls their callbacks."""

from collections.abc import Callable
from typing import Any

from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_number
from glengine.graphics.canvas import Canvas
from glengine.ui.theme import Style
from glengine.ui.widget import Widget, check_callback, check_length

KEY_STEPS = 20  # along a slider that has no step


class Control(Widget):
    _takes_focus = _blocks_pointer = True


class Button(Control):
    """A push button. It calls `on_click()` when the player presses it."""

    on_click: Checked[Any, Callable[..., object] | None] = Checked(check_callback)

    def __init__(
        self, text: object, on_click: Callable[[], object] | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.text, self.on_click = text, on_click

    def _content_size(self, style: Style) -> Vec2:
        width, height = style.measure(self.text)
        return Vec2(width + 2 * style.size, max(style.height, height + style.gap))

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        background = {"hovered": style.highlight, "pressed": style.accent, "disabled": style.sunken}
        foreground = {"pressed": style.sunken, "disabled": style.faint}
        canvas.rect(self._rect, color=background.get(state, style.control), radius=style.radius)
        style.draw_text(
            canvas, self.text, self._rect.center, "center", foreground.get(state, style.text)
        )

    def _activate(self, *, by_pad: bool) -> None:
        if self.on_click is not None:
            self.on_click()


class Toggle(Control):
    """An on/off switch with a label. It calls `on_change(value)` when the player flips it."""

    on_change: Checked[Any, Callable[..., object] | None] = Checked(check_callback)

    def __init__(
        self,
        text: object = "",
        value: bool = False,
        *,
        on_change: Callable[[bool], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.text, self.value, self.on_change = text, bool(value), on_change

    def _content_size(self, style: Style) -> Vec2:
        return Vec2(style.measure(self.text).x + 2.2 * style.size + 2 * style.gap, style.height)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        rect, size, is_off = self._rect, style.size, state == "disabled"
        foreground = style.faint if is_off else style.text
        style.draw_text(canvas, self.text, Vec2(rect.x, rect.center.y), "left", foreground)
        middle = Vec2(rect.right - 1.1 * size, rect.center.y)
        on, off = (
            style.faint if is_off else style.accent,
            style.highlight if state == "hovered" else style.control,
        )
        track = Rect.from_center(middle, (2.2 * size, 1.2 * size))
        canvas.rect(track, color=on if self.value else off, radius=size)
        knob = middle + Vec2(size / 2 if self.value else -size / 2, 0)
        canvas.circle(knob, 0.45 * size, color=style.sunken if self.value else foreground)

    def _focus_rect(self, style: Style) -> Rect:
        return Rect.from_center(self._rect.center, self._rect.size + Vec2(2 * style.gap, 0))

    def _activate(self, *, by_pad: bool) -> None:
        self.value = not self.value
        if self.on_change is not None:
            self.on_change(self.value)


class Slider(Control):
    """Sets a `value` from `low` to `high`, in multiples of `step` if it has one.

    It calls `on_change(value)` when the player moves it.
    """

    value: Checked[float, float] = Checked(finite_number)
    low: Checked[float, float] = Checked(finite_number)
    high: Checked[float, float] = Checked(finite_number)
    step: Checked[float | None, float | None] = Checked(check_length)
    on_change: Checked[Any, Callable[..., object] | None] = Checked(check_callback)

    def __init__(
        self,
        value: float = 0,
        *,
        low: float = 0,
        high: float = 1,
        step: float | None = None,
        on_change: Callable[[float], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.value, self.low, self.high, self.step = value, low, high, step
        self.on_change = on_change
        if not self.low <= self.value <= self.high:
            raise ValueError(f"value must be from {low!r} to {high!r}, not {value!r}")

    def _content_size(self, style: Style) -> Vec2:
        return Vec2(10 * style.size, style.height)

    def _ends(self, style: Style) -> tuple[Vec2, Vec2]:
        half = Vec2(max(self._rect.width / 2 - style.size, 1), 0)
        return self._rect.center - half, self._rect.center + half

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        (start, end), span = self._ends(style), self.high - self.low
        knob = start.lerp(end, min(max((self.value - self.low) / span, 0), 1) if span > 0 else 0)
        fill, foreground = (style.faint,) * 2 if state == "disabled" else (style.accent, style.text)
        canvas.line(start, end, color=style.control, width=0.3 * style.size)
        canvas.line(start, knob, color=fill, width=0.3 * style.size)
        radius = style.size * (0.55 if state in ("hovered", "pressed") else 0.45)
        canvas.circle(knob, radius, color=foreground)

    def _handle_drag(self, at: Vec2, style: Style) -> None:
        start, end = self._ends(style)
        self._set_value(self.low + (at.x - start.x) / (end.x - start.x) * (self.high - self.low))

    def _handle_key(self, name: str) -> bool:
        if name in ("left", "right"):
            step = self.step or (self.high - self.low) / KEY_STEPS
            self._set_value(self.value + (step if name == "right" else -step))
        return name in ("left", "right")

    def _set_value(self, value: float) -> None:
        if self.step is not None and value < self.high:
            value = self.low + round((value - self.low) / self.step, 0) * self.step
        value = min(max(round(value, 12), self.low), self.high)
        if value != self.value:
            self.value = value
            if self.on_change is not None:
                self.on_change(value)
