"""Widgets that only show something."""

from typing import Any

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.render.canvas import check_align
from glengine._ext.vec2 import Vec2, finite_number, non_negative_number
from glengine.assets.color import Color, ColorLike
from glengine.assets.image import Image
from glengine.assets.render_target import RenderTarget
from glengine.graphics.canvas import Canvas
from glengine.ui.layout import check_tint
from glengine.ui.theme import Style
from glengine.ui.widget import Widget, check_length


def _check_align(value: str, _: str) -> str:
    check_align(value)
    return value


class Label(Widget):
    """Shows text, which wraps if it has a `width`. `align` is "left", "center" or "right"."""

    size: Checked[float | None, float | None] = Checked(check_length)
    color: Checked[ColorLike | None, Color | None] = Checked(check_tint)
    align: Checked[str, str] = Checked(_check_align)
    outline: Checked[float, float] = Checked(non_negative_number)

    def __init__(
        self,
        text: object = "",
        *,
        size: float | None = None,
        color: ColorLike | None = None,
        align: str = "left",
        outline: float = 0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.text, self.size, self.color = text, size, color
        self.align, self.outline = align, outline

    def _content_size(self, style: Style) -> Vec2:
        return style.measure(self.text, self.size, self.width)

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        canvas.text(
            self.text,
            (self._rect.x + self._rect.width * check_align(self.align), self._rect.center.y),
            size=self.size or style.size,
            color=style.faint if state == "disabled" else self.color or style.text,
            anchor=self.align,
            font=style.theme.font,
            width=self.width,
            outline=self.outline,
        )


class Picture(Widget):
    """Shows an image, scaled to fit a `width` or `height`. A path is found as by `assets`."""

    def __init__(self, image: PathLike | Image | RenderTarget, **options: Any) -> None:
        super().__init__(**options)
        self.image = image

    def _size(self) -> Vec2:
        image, assets = self.image, self._widget_tree().scene.assets
        return Vec2(
            *(image if isinstance(image, Image | RenderTarget) else assets.image(image)).size
        )

    def _scale(self) -> float:
        given = zip((self.width, self.height), self._size(), strict=True)
        return min((wanted / side for wanted, side in given if wanted is not None), default=1)

    def _content_size(self, style: Style) -> Vec2:
        return self._size() * self._scale()

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        canvas.image(self.image, self._rect.center, scale=self._scale())


class ProgressBar(Widget):
    """A bar that is filled up to its `value`, from 0 to 1."""

    value: Checked[float, float] = Checked(lambda v, name: min(max(finite_number(v, name), 0), 1))
    color: Checked[ColorLike | None, Color | None] = Checked(check_tint)

    def __init__(self, value: float = 0, *, color: ColorLike | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.value, self.color = value, color

    def _content_size(self, style: Style) -> Vec2:
        return Vec2(10 * style.size, round(0.7 * style.size))

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        height = self._measure(style).y  # it does not stretch with a row
        x, y, width = self._rect.x, round(self._rect.center.y - height / 2), self._rect.width
        canvas.rect(Rect(x, y, width, height), color=style.control, radius=style.radius)
        if self.value:
            color = self.color or style.accent
            canvas.rect((x, y, width * self.value, height), color=color, radius=style.radius)
