"""Widgets that show something: text, an image or a bar."""

from collections.abc import Callable
from typing import Any

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.rect import Rect
from glengine._ext.render.canvas import check_align
from glengine._ext.vec2 import Vec2, finite_number, non_negative_number
from glengine.assets.color import Color, ColorLike
from glengine.assets.image import Image
from glengine.assets.render_target import RenderTarget
from glengine.assets.rich_text import RichText, content_of
from glengine.graphics.canvas import Canvas
from glengine.text import carets
from glengine.ui.events import Activate, Click, Event, Key
from glengine.ui.layout import check_tint
from glengine.ui.node import Traits
from glengine.ui.options import UNSET, Option
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback, check_length


def _check_align(value: str, _: str) -> str:
    check_align(value)
    return value


def _check_reveal(value: float | None, name: str) -> float | None:
    return None if value is None else finite_number(value, name)


class Label(Widget):
    """Shows text, which wraps if it has a `width`. `align` is "left", "center" or "right".

    With `reveal`, only that many characters are shown. It calls `on_link(name)` when the player
    picks a link in a RichText. Those two can be assigned later only if they were given.
    """

    size: Checked[float | None, float | None] = Checked(check_length)
    color: Checked[ColorLike | None, Color | None] = Checked(check_tint)
    align: Checked[str, str] = Checked(_check_align)
    outline: Checked[float, float] = Checked(non_negative_number)
    reveal: Option[float | None] = Option(_check_reveal)
    on_link: Option[Callback] = Option(check_callback)

    def __init__(
        self,
        text: object = "",
        *,
        size: float | None = None,
        color: ColorLike | None = None,
        align: str = "left",
        outline: float = 0,
        reveal: float | None = UNSET,
        on_link: Callable[[str], object] | None = UNSET,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._link_number = 0  # of the one that keys would pick
        Label.reveal.give(self, reveal)
        Label.on_link.give(self, on_link)
        self.text, self.size, self.color = text, size, color
        self.align, self.outline = align, outline

    def focus(self) -> None:
        """If it has links, it gets the focus as soon as one is revealed."""
        super().focus()
        if self._widget_node.options.get("on_link") is not None:
            self._widget_tree().focus.chosen = self._widget_node

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("text", "reveal", "on_link") and "on_link" in self._widget_node.options:
            self._widget_node.set_traits(takes_focus=bool(self._shown_links()))

    def _content_size(self, style: Style) -> Vec2:
        self._wraps_at, size = self.width, style.measure(self.text, self.size, self.width)
        if self.width is None and size.x > style.widest:
            self._wraps_at, size = style.widest, style.measure(self.text, self.size, style.widest)
        return size

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        side, rect = style.side(self.align), self._rect
        canvas.text(
            self.text,
            (rect.x + rect.width * check_align(side), rect.center.y),
            size=self.size or style.size,
            color=style.faint if state == "disabled" else self.color or style.text,
            anchor=side,
            font=style.font,
            width=self._wraps_at,
            outline=self.outline,
            reveal=self._widget_node.options.get("reveal"),
        )

    def _focus_rect(self, style: Style) -> Rect:
        if not (links := self._shown_links()):
            return self._rect
        return next(
            iter(self._link_boxes(*links[self._link_number % len(links)][1:])), self._rect
        ).inflate(2)

    def _handle_input(self, event: Event) -> bool:
        if not (links := self._shown_links()):
            return False
        number = self._link_number % len(links)
        match event:
            case Click(at):
                hit = (
                    any(box.contains(at) for box in self._link_boxes(*link[1:])) for link in links
                )
                if (number := next((n for n, is_hit in enumerate(hit) if is_hit), -1)) < 0:
                    return True
            case Key("left" | "right" as name):
                number += 1 if name == self._widget_node.style.side("right") else -1
                self._link_number = min(max(number, 0), len(links) - 1)
                return number == self._link_number
            case Activate():
                pass
            case _:
                return False
        self._link_number = number
        call(self._widget_node.options["on_link"], links[number][0])
        return True

    def _shown_links(self) -> list[tuple[str, int, int]]:
        """Each one's name, start and end, if they can be picked."""
        options, links = self._widget_node.options, list[tuple[str, int, int]]()
        if options.get("on_link") is None or not isinstance(self.text, RichText):
            return links
        for start, end, look in content_of(self.text).spans:
            if look.link is not None and (
                options.get("reveal") is None or start + 1 <= options["reveal"]
            ):
                if links and links[-1][::2] == (look.link, start):
                    start = links.pop()[1]
                links.append((look.link, start, end))
        return links

    def _link_boxes(self, start: int, end: int) -> list[Rect]:
        style, rect = self._widget_node.style, self._rect
        size, across = self.size or style.size, check_align(style.side(self.align))
        paragraph = style.lay_out(self.text, size, self._wraps_at)
        x = rect.x + (rect.width - paragraph.width * size) * across
        y = rect.center.y - paragraph.height * size / 2
        found = carets.boxes(paragraph, start, end, across or carets.START)
        return [Rect(*(each * size for each in box)).move((x, y)) for box, _ in found]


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

    _widget_traits = Traits(part="track")

    def __init__(self, value: float = 0, *, color: ColorLike | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.value, self.color = value, color

    def _content_size(self, style: Style) -> Vec2:
        return Vec2(10 * style.size, round(0.7 * style.size))

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        height = self.height or self._content_size(style).y  # it does not stretch with a row
        track = Rect(
            self._rect.x, round(self._rect.center.y - height / 2), self._rect.width, height
        )
        style.draw_box(canvas, "track", track, state, style.control)
        if self.value:
            fill = style.mirror(Rect(track.x, track.y, track.width * self.value, height), track)
            style.draw_box(canvas, "fill", fill, state, self.color or style.accent)
