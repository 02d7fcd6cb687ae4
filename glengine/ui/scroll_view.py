"""Content that is larger than its place."""

from typing import Any

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.types import VecLike
from glengine.graphics.canvas import Canvas
from glengine.ui.events import Drag, Event, Key, Pan, Press, Reveal, Tick, Wheel
from glengine.ui.navigation import DIRECTIONS
from glengine.ui.node import Node, Traits
from glengine.ui.style import Style
from glengine.ui.widget import Widget, node_of

LARGEST = Vec2(0.9, 0.6)  # of the screen, unless it is given a size
WHEEL_ROWS = 1.5  # for each turn
FRICTION = 4.0  # by which a flick's speed falls, in a second, as a power of e
SLOWEST = 20.0  # pixels a second


class Scrolling(Widget):
    """The bars, and the ways to move the content. A subclass says what that is."""

    _widget_traits = Traits(blocks_pointer=True, ticks=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._widget_node.viewport = self._rect
        self._offset = self._velocity = self._extent = Vec2()
        self._held_bar: tuple[int, float] | None = None  # its axis, and where its thumb was taken
        self._is_held = False  # by a finger, in this tick

    @property
    def offset(self) -> Vec2:
        """How far it is scrolled, in pixels. You can assign it, and it stays within the content."""
        if self._widget_node.root.tree is not None:
            self._widget_tree().lay_out()
        return self._offset

    @offset.setter
    def offset(self, value: VecLike) -> None:
        self._offset, self._velocity = finite_vector(value, "offset"), Vec2()

    def _viewport(self) -> Rect:
        return self._widget_node.viewport or self._rect

    def _room(self) -> Vec2:
        """The largest offset."""
        spare = self._extent - self._viewport().size
        return Vec2(max(spare.x, 0), max(spare.y, 0))

    def _fitted_size(self, content: Vec2, style: Style) -> Vec2:
        screen, parent = self._widget_tree().scene.app.size, self._widget_node.parent
        most = [self.width or screen[0] * LARGEST.x, self.height or screen[1] * LARGEST.y]
        if self.grow and parent is not None and (axis := parent.traits.axis) is not None:
            most[axis] = (self.width, self.height)[axis] or 2 * style.height
        bars = Vec2(content.y > most[1], content.x > most[0]) * _bar_width(style)
        return Vec2(min(content.x + bars.x, most[0]), min(content.y + bars.y, most[1]))

    def _set_extent(self, content: Vec2, style: Style) -> Rect:
        """Make room for the bars that are needed. Returns the viewport, before any mirroring."""
        rect, bar = self._rect, _bar_width(style)
        size = rect.size
        for _ in range(2):  # one bar can make the other needed
            size = rect.size - Vec2(content.y > size.y + 1, content.x > size.x + 1) * bar
        viewport = Rect(rect.x, rect.y, max(size.x, 0), max(size.y, 0))
        self._widget_node.viewport = style.mirror(viewport, rect)
        self._extent = Vec2(
            *(c if c > s + 1 else s for c, s in zip(content, viewport.size, strict=True))
        )
        self._scroll_to(self._offset)
        return viewport

    def _scroll_to(self, offset: Vec2) -> bool:
        """Returns whether it moved."""
        before, node = self._offset, self._widget_node
        self._offset = x, y = Rect(0, 0, *self._room()).clamp(offset)
        node.shift = Vec2(round(x) if node.style.is_mirrored else -round(x), -round(y))
        return self._offset != before

    def _scroll_by(self, way: Vec2) -> bool:
        """By a distance on the screen."""
        flip = -1 if self._widget_node.style.is_mirrored else 1
        return self._scroll_to(self._offset + Vec2(way.x * flip, way.y))

    def _bar(self, axis: int, style: Style) -> tuple[Rect, Rect]:
        """Its track and its thumb, before any mirroring."""
        rect, seen, width = self._rect, self._viewport().size[axis], _bar_width(style)
        length = min(max(seen * seen / self._extent[axis], 2 * width), seen)
        start = (seen - length) * self._offset[axis] / self._room()[axis]
        if axis:
            x = rect.right - width
            return Rect(x, rect.y, width, seen), Rect(x, rect.y + start, width, length)
        y = rect.bottom - width
        return Rect(rect.x, y, seen, width), Rect(rect.x + start, y, length, width)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        for axis in (axis for axis in (0, 1) if self._room()[axis]):
            track, thumb = (style.mirror(each, self._rect) for each in self._bar(axis, style))
            lit = style.accent if state == "pressed" and self._held_bar else style.faint
            for part, rect, color in (("scrollbar", track, style.sunken), ("thumb", thumb, lit)):
                inset = 0 if part in style.skins else min(style.size / 5, *rect.size / 2)
                style.draw_box(canvas, part, rect.inflate(-inset), state, color)

    def _handle_input(self, event: Event) -> bool:
        style, viewport = self._widget_node.style, self._viewport()
        match event:
            case Press(at) | Drag(at):
                return self._drag_bar(at, is_new=isinstance(event, Press))
            case Wheel(turns):
                self._velocity = Vec2()
                turns = turns if self._room().y else Vec2(turns.x + turns.y, 0)
                has_outer = any(n.viewport for n in list(self._widget_node.lineage())[1:])
                return self._scroll_by(turns * (-WHEEL_ROWS * style.height)) or not has_outer
            case Pan(by):
                self._scroll_by(-by)
                self._is_held, dt = True, self._widget_tree().devices.dt
                self._velocity = self._velocity.lerp(-by / dt, 0.5) if by else self._velocity * 0.5
                return self._room() != Vec2()
            case Reveal(rect):
                seen = viewport.move(-self._widget_node.shift)
                x = min(max(rect.right - seen.right, 0), rect.x - seen.x)
                self._scroll_by(Vec2(x, min(max(rect.bottom - seen.bottom, 0), rect.y - seen.y)))
                self._velocity = Vec2()
            case Key("page_up" | "page_down" as name):
                self._turn_page(1 if name == "page_down" else -1)
            case Key(name) if (
                name in DIRECTIONS and self._widget_tree().focus.current is self._widget_node
            ):
                axis, sign = DIRECTIONS[name]
                return self._scroll_by(Vec2(1 - axis, axis) * (sign * style.height))
            case Tick(dt):
                if not self._is_held and self._velocity:
                    is_moving = self._velocity.length > SLOWEST and self._scroll_by(
                        self._velocity * dt
                    )
                    self._velocity *= is_moving / (1 + FRICTION * dt)
                self._is_held = False
            case _:
                return False
        return True

    def _drag_bar(self, at: Vec2, *, is_new: bool) -> bool:
        style = self._widget_node.style
        at = style.mirror(Rect(at.x, at.y, 0, 0), self._rect).center
        if is_new:
            self._held_bar, self._velocity = None, Vec2()
            for axis in (axis for axis in (0, 1) if self._room()[axis]):
                track, thumb = self._bar(axis, style)
                if track.contains(at):
                    grip = at[axis] - thumb[axis] if thumb.contains(at) else thumb.size[axis] / 2
                    self._held_bar = axis, grip
        if self._held_bar is None or not self._room()[self._held_bar[0]]:
            return False
        axis, grip = self._held_bar
        (track, thumb), offset = self._bar(axis, style), list(self._offset)
        travel = max(track.size[axis] - thumb.size[axis], 1)
        offset[axis] = (at[axis] - grip - track[axis]) / travel * self._room()[axis]
        self._scroll_to(Vec2(*offset))
        return True

    def _turn_page(self, way: int) -> None:
        """The focus moves as far, if it is in here."""
        node, tree = self._widget_node, self._widget_tree()
        focus, distance = tree.focus.current, Vec2(0, way * 0.9 * self._viewport().height)
        self._scroll_by(distance)
        if focus is not None and focus is not node:
            goal = focus.screen_rect().center + distance
            inside = (each for each in node.walk() if each.takes_focus and each is not node)
            tree.focus.move_into(min(inside, key=lambda n: (n.screen_rect().center - goal).length))


class ScrollView(Scrolling):
    """Shows a part of its `content`, with scroll bars where they are needed.

    Without a `width` or `height` it is as large as the content, up to most of the screen.
    """

    def __init__(self, content: Widget, **options: Any) -> None:
        super().__init__(**options)
        self._widget_node.add(node_of(content))

    @property
    def content(self) -> Widget:
        content: Widget = self._widget_node.children[0].widget
        return content

    def _content_size(self, style: Style) -> Vec2:
        return self._fitted_size(
            node_of(self.content).measure(self._widget_node.inner_style) * self.content.visible,
            style,
        )

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        node, inner = self._widget_node, node_of(self.content)
        viewport = self._set_extent(inner.measure(node.inner_style) * inner.is_shown, style)
        # With no control in it to take the focus, the arrows scroll it.
        has_controls = any(each.takes_focus for each in inner.walk())
        node.set_traits(takes_focus=self._room() != Vec2() and not has_controls)
        return [(inner, Rect(viewport.x, viewport.y, *self._extent))] * inner.is_shown


def _bar_width(style: Style) -> float:
    return round(0.8 * style.size)
