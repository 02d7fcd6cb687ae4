"""Widgets that hold others."""

from typing import Any, ClassVar, TypeVar

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, non_negative_number
from glengine.assets.color import Color, ColorLike, as_color
from glengine.assets.image import Image
from glengine.graphics.canvas import Canvas
from glengine.ui.theme import Style
from glengine.ui.widget import Widget, check_free

W = TypeVar("W", bound=Widget)
ALIGNS = {"stretch": 0.0, "start": 0.0, "center": 0.5, "end": 1.0}


def _align(value: str, name: str) -> str:
    if value not in ALIGNS:
        raise ValueError(f"{name} must be one of {tuple(ALIGNS)}, not {value!r}")
    return value


def _room(value: float | None, name: str) -> float | None:
    return None if value is None else non_negative_number(value, name)


def tint(value: ColorLike | None, name: str) -> Color | None:
    return None if value is None else as_color(value, name)


class Line(Widget):
    spacing: Checked[float | None, float | None] = Checked(_room)
    align: Checked[str, str] = Checked(_align)

    _axis: ClassVar[int]

    def __init__(
        self,
        *children: Widget,
        spacing: float | None = None,
        align: str = "stretch",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.spacing, self.align = spacing, align
        for child in children:
            self.add(child)

    @property
    def children(self) -> tuple[Widget, ...]:
        return self._children

    def add(self, child: W) -> W:
        """Put a widget after the others, and return it."""
        check_free(child, self)
        child._holder, self._children = self, (*self._children, child)
        self._changed()
        return child

    def remove(self, child: Widget) -> None:
        if child not in self._children:
            raise ValueError(f"{child!r} is not in this {type(self).__name__}")
        self._children = tuple(each for each in self._children if each is not child)
        child._holder = None
        self._changed()

    def _gap(self, style: Style) -> float:
        return style.gap if self.spacing is None else self.spacing

    def _pair(self, along: float, across: float) -> Vec2:
        return Vec2(across, along) if self._axis else Vec2(along, across)

    def _natural(self, style: Style) -> Vec2:
        sizes = [child._measure(style) for child in self._children if child.visible]
        along = sum(size[self._axis] for size in sizes) + self._gap(style) * max(len(sizes) - 1, 0)
        return self._pair(along, max((size[1 - self._axis] for size in sizes), default=0))

    def _place(self, rect: Rect, style: Style) -> None:
        self._rect = rect
        self._share(rect, style)

    def _share(self, rect: Rect, style: Style) -> None:
        shown, axis, gap = [c for c in self._children if c.visible], self._axis, self._gap(style)
        spare = rect.size[axis] + gap - sum(child._wanted[axis] + gap for child in shown)
        share, at = max(spare, 0) / max(sum(bool(child.grow) for child in shown), 1), 0.0
        for child in shown:
            along, room = child._wanted[axis] + share * bool(child.grow), rect.size[1 - axis]
            is_free = self.align == "stretch" and (child.width if axis else child.height) is None
            across = room if is_free else child._wanted[1 - axis]
            place = 0.5 if self.align == "stretch" else ALIGNS[self.align]
            corner = Vec2(rect.x, rect.y) + self._pair(at, (room - across) * place)
            child._place(on_pixels(corner, self._pair(along, across)), style)
            at += along + gap


class Row(Line):
    """Widgets from left to right, `spacing` apart.

    Across the row they `align` to its "start", "center" or "end", or "stretch" to fill it.
    """

    _axis = 0


class Column(Line):
    """As a Row, but from the top down."""

    _axis = 1


class Panel(Column):
    """A column on a plate, with `padding` around it. Clicks on it do not reach the game.

    The plate is of a `color`, or is an `image` that `border` cuts as in `canvas.nine_slice`.
    """

    padding: Checked[float | None, float | None] = Checked(_room)
    color: Checked[ColorLike | None, Color | None] = Checked(tint)

    _is_solid = True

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

    def _natural(self, style: Style) -> Vec2:
        return super()._natural(style) + self._margin(style) * 2

    def _place(self, rect: Rect, style: Style) -> None:
        self._rect, (width, height) = rect, rect.size - self._margin(style) * 2
        self._share(Rect.from_center(rect.center, (max(width, 0), max(height, 0))), style)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        if self.image is not None:
            canvas.nine_slice(self.image, self._rect, self.border, color=self.color or "white")
        else:
            canvas.rect(self._rect, color=self.color or style.theme.panel, radius=2 * style.radius)


def on_pixels(corner: Vec2, size: Vec2) -> Rect:
    x, y = round(corner.x), round(corner.y)
    return Rect(x, y, round(corner.x + size.x) - x, round(corner.y + size.y) - y)
