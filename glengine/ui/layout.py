"""Containers: widgets that lay out other widgets."""

from itertools import accumulate
from typing import Any, ClassVar, TypeVar

from glengine._core.files import PathLike
from glengine._core.validation import Checked, whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, non_negative_number
from glengine.assets.color import Color, ColorLike, as_color
from glengine.assets.image import Image
from glengine.graphics.canvas import Canvas
from glengine.ui.node import Node, Traits, snap_to_pixels
from glengine.ui.style import Style
from glengine.ui.widget import Widget, node_of

W = TypeVar("W", bound=Widget)
ALIGNS = {"stretch": 0.0, "start": 0.0, "center": 0.5, "end": 1.0}


def _check_align(value: str, name: str) -> str:
    if value not in ALIGNS:
        raise ValueError(f"{name} must be one of {tuple(ALIGNS)}, not {value!r}")
    return value


def _check_space(value: float | None, name: str) -> float | None:
    return None if value is None else non_negative_number(value, name)


def check_tint(value: ColorLike | None, name: str) -> Color | None:
    return None if value is None else as_color(value, name)


class Container(Widget):
    """A widget whose children a game adds and removes."""

    spacing: Checked[float | None, float | None] = Checked(_check_space)

    def __init__(self, *children: Widget, spacing: float | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._child_sizes: list[tuple[Node, Vec2]] = []
        self.spacing = spacing
        for child in children:
            self.add(child)

    @property
    def children(self) -> tuple[Widget, ...]:
        return tuple(child.widget for child in self._widget_node.children)

    def add(self, child: W) -> W:
        """Add a widget after the other children, and return it."""
        self._widget_node.add(node_of(child))
        return child

    def remove(self, child: Widget) -> None:
        if not (isinstance(child, Widget) and node_of(child).parent is self._widget_node):
            raise ValueError(f"{child!r} is not in this {type(self).__name__}")
        self._widget_node.remove(node_of(child))

    def _gap(self, style: Style) -> float:
        return style.gap if self.spacing is None else self.spacing


class BoxLayout(Container):
    """Children one after another along an axis: 0 for a row, and 1 for a column."""

    align: Checked[str, str] = Checked(_check_align)

    _axis: ClassVar[int]

    def __init__(
        self,
        *children: Widget,
        spacing: float | None = None,
        align: str = "stretch",
        **options: Any,
    ) -> None:
        self.align = align
        super().__init__(*children, spacing=spacing, **options)

    def _pair(self, along: float, across: float) -> Vec2:
        return Vec2(across, along) if self._axis else Vec2(along, across)

    def _content_size(self, style: Style) -> Vec2:
        self._child_sizes = self._widget_node.measure_children()
        sizes = [size for _, size in self._child_sizes]
        along = sum(size[self._axis] for size in sizes) + self._gap(style) * max(len(sizes) - 1, 0)
        return self._pair(along, max((size[1 - self._axis] for size in sizes), default=0))

    def _content_rect(self, style: Style) -> Rect:
        return self._rect

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        rect, axis, gap = self._content_rect(style), self._axis, self._gap(style)
        spare = rect.size[axis] + gap - sum(size[axis] + gap for _, size in self._child_sizes)
        growing = sum(bool(child.widget.grow) for child, _ in self._child_sizes)
        share, at, places = max(spare, 0) / max(growing, 1), 0.0, []
        for child, size in self._child_sizes:
            along, space = size[axis] + share * bool(child.widget.grow), rect.size[1 - axis]
            fixed = child.widget.width if axis else child.widget.height
            stretches = self.align == "stretch" and fixed is None
            across = space if stretches else size[1 - axis]
            alignment = 0.5 if self.align == "stretch" else ALIGNS[self.align]
            corner = Vec2(rect.x, rect.y) + self._pair(at, (space - across) * alignment)
            places.append((child, snap_to_pixels(corner, self._pair(along, across))))
            at += along + gap
        return places


class Row(BoxLayout):
    """Lays out its children from left to right, `spacing` pixels apart.

    `align` places them across the row: "start", "center", "end", or "stretch" to fill it.
    """

    _axis, _widget_traits = 0, Traits(axis=0)


class Column(BoxLayout):
    """Lays out its children from top to bottom. It has the same options as a Row."""

    _axis, _widget_traits = 1, Traits(axis=1)


class Panel(Column):
    """A column with a background and `padding`. Clicks on it do not reach the game.

    The background is a `color`, or an `image` that `border` slices as in `canvas.nine_slice`.
    """

    padding: Checked[float | None, float | None] = Checked(_check_space)
    color: Checked[ColorLike | None, Color | None] = Checked(check_tint)

    _widget_traits = Traits(part="panel", blocks_pointer=True, axis=1)

    def __init__(
        self,
        *children: Widget,
        padding: float | None = None,
        color: ColorLike | None = None,
        image: PathLike | Image | None = None,
        border: int | tuple[int, int, int, int] = 0,
        **options: Any,
    ) -> None:
        super().__init__(*children, **options)
        self.padding, self.color, self.image, self.border = padding, color, image, border

    def _margin(self, style: Style) -> Vec2:
        return Vec2(1, 1) * (round(1.2 * style.size) if self.padding is None else self.padding)

    def _content_size(self, style: Style) -> Vec2:
        return super()._content_size(style) + self._margin(style) * 2

    def _content_rect(self, style: Style) -> Rect:
        width, height = self._rect.size - self._margin(style) * 2
        return Rect.from_center(self._rect.center, (max(width, 0), max(height, 0)))

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        if self.image is not None:
            canvas.nine_slice(self.image, self._rect, self.border, color=self.color or "white")
        elif self.color is not None or not style.draw_skin(canvas, "panel", self._rect, state):
            canvas.rect(self._rect, color=self.color or style.theme.panel, radius=2 * style.radius)


class FloatingPanel(Panel):
    """One that lies over other widgets, and so has an edge unless it has an image."""

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        if self.image is not None:
            super()._draw(canvas, style, state)
        elif not style.draw_skin(canvas, self._widget_node.traits.part, self._rect, state):
            canvas.rect(self._rect, color=self.color or style.sunken, radius=style.radius)
            canvas.rect(self._rect, color=style.faint, radius=style.radius, outline=1)


class Grid(Container):
    """Lays out its children in rows of so many `columns`, `spacing` pixels apart.

    A column is as wide as its widest child, and a row as high as its highest. Spare width goes to
    the columns that have a child with `grow`.
    """

    columns: Checked[int, int] = Checked(lambda count, name: whole_number(count, name, 1))

    def __init__(
        self, *children: Widget, columns: int, spacing: float | None = None, **options: Any
    ) -> None:
        self.columns = columns
        super().__init__(*children, spacing=spacing, **options)

    def _tracks(self) -> tuple[list[float], list[float]]:
        """The width of each column, and the height of each row."""
        sizes, count = [size for _, size in self._child_sizes], self.columns
        widths = [max(size.x for size in sizes[n::count]) for n in range(min(count, len(sizes)))]
        return widths, [max(s.y for s in sizes[n : n + count]) for n in range(0, len(sizes), count)]

    def _content_size(self, style: Style) -> Vec2:
        self._child_sizes = self._widget_node.measure_children()
        return Vec2(
            *(sum(each) + self._gap(style) * max(len(each) - 1, 0) for each in self._tracks())
        )

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        (widths, heights), gap, rect = self._tracks(), self._gap(style), self._rect
        growing = {n % self.columns for n, (c, _) in enumerate(self._child_sizes) if c.widget.grow}
        spare = max(rect.width + gap - sum(widths) - gap * len(widths), 0)
        for column in growing:
            widths[column] += spare / len(growing)
        xs = list(accumulate((width + gap for width in widths), initial=rect.x))
        ys = list(accumulate((height + gap for height in heights), initial=rect.y))
        places = []
        for number, (child, _) in enumerate(self._child_sizes):
            row, column = divmod(number, self.columns)
            cell = Rect(xs[column], ys[row], widths[column], heights[row])
            size = Vec2(child.widget.width or cell.width, child.widget.height or cell.height)
            places.append((child, snap_to_pixels(cell.center - size / 2, size)))
        return places
