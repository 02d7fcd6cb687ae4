"""Buttons, toggles and sliders. Only the player's input calls their callbacks."""

from collections.abc import Callable
from typing import Any

from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_number
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Activate, Drag, Event, Key, Press
from glengine.ui.node import Node, Traits, snap_to_pixels
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback, check_length, node_of

KEY_STEPS = 20  # along a slider that has no step


class Button(Widget):
    """A push button that shows `text`, or any widget. It calls `on_click()` when it is pressed."""

    on_click: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="button", takes_focus=True)

    def __init__(
        self, text: object, on_click: Callable[[], object] | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.text, self.on_click = text, on_click

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "text":
            node, inner = self._widget_node, [node_of(value)] if isinstance(value, Widget) else []
            if (old := node.children[:]) != inner:
                for child in inner:
                    node.add(child)
                for child in old:
                    node.remove(child)
        super().__setattr__(name, value)

    def _content_size(self, style: Style) -> Vec2:
        if self._widget_node.children:
            sizes = [size for _, size in self._widget_node.measure_children()] or [Vec2()]
            return Vec2(sizes[0].x + 2 * style.gap, max(style.height, sizes[0].y + style.gap))
        width, height = style.measure(self.text)
        return Vec2(width + 2 * style.size, max(style.height, height + style.gap))

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        places, rect = [], self._rect
        for child, size in self._widget_node.measure_children():
            if child.widget.grow:
                size = Vec2(max(rect.width - 2 * style.gap, 0), size.y)
            places.append((child, snap_to_pixels(rect.center - size / 2, size)))
        return places

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        if self._widget_node.children:  # whose colours may not suit the accent
            color = style.chosen if state == "pressed" else button_color(style, state)
            style.draw_box(canvas, self._widget_node.traits.part, self._rect, state, color)
        else:
            draw_button(canvas, style, self._rect, state, self.text)

    def _handle_input(self, event: Event) -> bool:
        if not isinstance(event, Activate) or self.on_click is None:
            return False
        self.on_click()
        return True


def button_color(style: Style, state: str) -> Any:
    colors = {"hovered": style.highlight, "pressed": style.accent, "disabled": style.sunken}
    return colors.get(state, style.control)


def draw_button(canvas: Canvas, style: Style, rect: Rect, state: str, text: object) -> None:
    style.draw_box(canvas, "button", rect, state, button_color(style, state))
    color = style.faint if state == "disabled" else style.text
    if state == "pressed" and "button" not in style.skins:
        color = style.sunken
    style.draw_text(canvas, text, rect.center, "center", color)


class Toggle(Widget):
    """An on/off switch with a label. It calls `on_change(value)` when the player flips it."""

    on_change: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="toggle", takes_focus=True)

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
        style.draw_caption(canvas, self.text, rect, foreground)
        middle = Vec2(rect.right - 1.1 * size, rect.center.y)
        track = style.mirror(Rect.from_center(middle, (2.2 * size, 1.2 * size)), rect)
        if self.value:
            color, look = style.faint if is_off else style.accent, "selected"
        else:
            color, look = style.highlight if state == "hovered" else style.control, state
        style.draw_box(canvas, "toggle", track, state if is_off else look, color, size)
        knob = Rect.from_center(
            middle + Vec2(size / 2 if self.value else -size / 2, 0), (0.9 * size,) * 2
        )
        color = style.sunken if self.value else foreground
        style.draw_box(canvas, "knob", style.mirror(knob, rect), state, color, size)

    def _focus_rect(self, style: Style) -> Rect:
        return Rect.from_center(self._rect.center, self._rect.size + Vec2(2 * style.gap, 0))

    def _handle_input(self, event: Event) -> bool:
        if isinstance(event, Activate):
            self.value = not self.value
            call(self.on_change, self.value)
        return isinstance(event, Activate)


class Slider(Widget):
    """Sets a `value` from `low` to `high`, in multiples of `step` if it has one.

    It calls `on_change(value)` when the player moves it.
    """

    value: Checked[float, float] = Checked(finite_number)
    low: Checked[float, float] = Checked(finite_number)
    high: Checked[float, float] = Checked(finite_number)
    step: Checked[float | None, float | None] = Checked(check_length)
    on_change: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="track", takes_focus=True)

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
        half = Vec2(max(self._rect.width / 2 - style.size, 1) * (-1 if style.is_mirrored else 1), 0)
        return self._rect.center - half, self._rect.center + half

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        (start, end), span = self._ends(style), self.high - self.low
        knob = start.lerp(end, min(max((self.value - self.low) / span, 0), 1) if span > 0 else 0)
        fill, foreground = (style.faint,) * 2 if state == "disabled" else (style.accent, style.text)
        for part, to, color in (("track", end, style.control), ("fill", knob, fill)):
            thickness = style.size * (0.6 if part in style.skins else 0.3)
            bar = Rect.from_center(
                start.lerp(to, 0.5), (abs(to.x - start.x) + thickness, thickness)
            )
            style.draw_box(canvas, part, bar, state, color, thickness)
        side = style.size * (
            1.1 if state in ("hovered", "pressed") or "knob" in style.skins else 0.9
        )
        style.draw_box(
            canvas, "knob", Rect.from_center(knob, (side, side)), state, foreground, side
        )

    def _handle_input(self, event: Event) -> bool:
        style = self._widget_node.style
        match event:
            case Press(at) | Drag(at):
                start, end = self._ends(style)
                self._set_value(
                    self.low + (at.x - start.x) / (end.x - start.x) * (self.high - self.low)
                )
            case Key("left" | "right" as name):
                step = self.step or (self.high - self.low) / KEY_STEPS
                self._set_value(self.value + (step if name == style.side("right") else -step))
            case _:
                return False
        return True

    def _set_value(self, value: float) -> None:
        if self.step is not None and value < self.high:
            value = self.low + round((value - self.low) / self.step, 0) * self.step
        value = min(max(round(value, 12), self.low), self.high)
        if value != self.value:
            self.value = value
            call(self.on_change, value)
