"""A theme as widgets use it: with its font loaded, and what derives from it."""

import math
from collections.abc import Mapping
from copy import copy
from typing import Self

from glengine._core.files import PathLike
from glengine._ext.rect import Rect
from glengine._ext.text.paragraph import Paragraph
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color, ColorLike, as_color
from glengine.assets.font import Font
from glengine.assets.image import Image
from glengine.graphics.canvas import Canvas
from glengine.text.typesetter import typesetter_of
from glengine.ui.host import HostAssets
from glengine.ui.skin import STATES, Skin
from glengine.ui.theme import Theme

MIRRORED = {"left": "right", "right": "left"}


class Style:
    def __init__(self, theme: Theme, assets: HostAssets) -> None:
        self.theme, self.size, self.radius, self._assets = theme, theme.size, theme.radius, assets
        self.font, self.typesetter = (
            theme.font,
            typesetter_of(theme.font, assets.path, assets.image),
        )
        self.skins, self.is_mirrored = dict(theme.skins or {}), theme.right_to_left
        self._check_images(self.skins)
        self.text, self.accent = as_color(theme.text, "text"), as_color(theme.accent, "accent")
        self.control = as_color(theme.control, "control")
        self.faint = mix(self.control, self.text, 0.45)
        self.highlight = mix(self.control, self.text, 0.12)
        self.sunken = mix(self.control, Color(0, 0, 0), 0.5)
        self.chosen = mix(self.control, self.text, 0.2)
        self.widest = math.inf  # at which a label with no width of its own wraps
        self.height, self.gap = round(2.1 * self.size), round(self.size / 2)

    def derive(self, font: PathLike | Font | None, skins: Mapping[str, Skin]) -> Self:
        """For a widget that has a font or skins of its own."""
        style, assets = copy(self), self._assets
        style.skins = self.skins | dict(skins)
        self._check_images(skins)
        if font is not None:
            style.font, style.typesetter = font, typesetter_of(font, assets.path, assets.image)
        return style

    def side(self, name: str) -> str:
        """ "left" and "right" change places in a mirrored layout."""
        return MIRRORED.get(name, name) if self.is_mirrored else name

    def mirror(self, rect: Rect, within: Rect) -> Rect:
        if not self.is_mirrored:
            return rect
        return Rect(within.x + within.right - rect.right, rect.y, rect.width, rect.height)

    def lay_out(self, text: object, size: float, width: float | None) -> Paragraph:
        return self.typesetter.lay_out(text, size, width, self._assets.image)

    def measure(self, text: object, size: float | None = None, width: float | None = None) -> Vec2:
        paragraph = self.lay_out(text, size := size or self.size, width)
        return Vec2(paragraph.width * size, paragraph.height * size)

    def draw_text(self, canvas: Canvas, text: object, at: Vec2, anchor: str, color: Color) -> None:
        canvas.text(text, at, size=self.size, color=color, anchor=anchor, font=self.font)

    def draw_caption(self, canvas: Canvas, text: object, rect: Rect, color: Color) -> None:
        """One line, from the side that the layout starts on."""
        x = rect.right if self.is_mirrored else rect.x
        self.draw_text(canvas, text, Vec2(x, rect.center.y), self.side("left"), color)

    def draw_skin(self, canvas: Canvas, part: str, rect: Rect, state: str) -> bool:
        """Returns False if the part has none."""
        if (skin := self.skins.get(part)) is not None:
            draw_skin(canvas, skin, rect, state)
        return skin is not None

    def draw_box(
        self,
        canvas: Canvas,
        part: str,
        rect: Rect,
        state: str,
        color: ColorLike,
        radius: float | None = None,
    ) -> None:
        """The part's skin, or else a flat colour."""
        if not self.draw_skin(canvas, part, rect, state):
            canvas.rect(rect, color=color, radius=self.radius if radius is None else radius)

    def draw_focus_ring(self, canvas: Canvas, part: str, rect: Rect) -> None:
        if (skin := self.skins.get(part)) is not None and skin.focused is not None:
            draw_skin(canvas, skin, rect, "focused")
        else:
            canvas.rect(rect, color=self.accent, radius=self.radius, outline=max(self.size / 10, 1))

    def _check_images(self, skins: Mapping[str, Skin]) -> None:
        """So that a wrong name does not wait for its state to show."""
        for skin in skins.values():
            for image in (getattr(skin, name) for name in ("image", *STATES)):
                if not isinstance(image, Image | None):
                    self._assets.image(image)


def draw_skin(canvas: Canvas, skin: Skin, rect: Rect, state: str) -> None:
    image = getattr(skin, state, None) or (state == "pressed" and skin.hovered) or skin.image
    canvas.nine_slice(image, rect, skin.border, scale=skin.scale)


def mix(first: Color, second: Color, part: float) -> Color:
    return Color(*(round(a + (b - a) * part) for a, b in zip(first, second, strict=True)))
