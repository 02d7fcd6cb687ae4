"""How widgets look."""

from dataclasses import dataclass

from glengine._core.files import PathLike
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, non_negative_number, positive_number
from glengine.assets.color import Color, ColorLike, as_color
from glengine.graphics.canvas import Canvas
from glengine.text.typesetter import Typesetter as Font


@dataclass(frozen=True, kw_only=True)
class Theme:
    """The colours, font and size of widgets. Assign one to a scene's `ui.theme`.

    `size` is the text size, and all other lengths scale with it. `font` is a path relative to the
    scene's file.
    """

    size: float = 20
    font: PathLike | None = None
    radius: float = 8
    text: ColorLike = "#eef1f8"
    accent: ColorLike = "#ffd166"
    control: ColorLike = "#343d5c"
    panel: ColorLike = "#171c2ef0"

    def __post_init__(self) -> None:
        positive_number(self.size, "size")
        non_negative_number(self.radius, "radius")
        for name in ("text", "accent", "control", "panel"):
            as_color(getattr(self, name), name)


class Style:
    """A theme with its font loaded, and the colours and lengths that derive from it."""

    def __init__(self, theme: Theme, font: Font) -> None:
        self.theme, self._font, self.size, self.radius = theme, font, theme.size, theme.radius
        self.text, self.accent = as_color(theme.text, "text"), as_color(theme.accent, "accent")
        self.control = as_color(theme.control, "control")
        self.faint = mix(self.control, self.text, 0.45)
        self.highlight = mix(self.control, self.text, 0.12)
        self.sunken = mix(self.control, Color(0, 0, 0), 0.5)
        self.height, self.gap = round(2.1 * self.size), round(self.size / 2)

    def measure(self, text: object, size: float | None = None, width: float | None = None) -> Vec2:
        p = self._font.lay_out(text, size or self.size, width, None)
        return Vec2(p.width, p.height) * (size or self.size)

    def draw_text(self, canvas: Canvas, text: object, at: Vec2, anchor: str, color: Color) -> None:
        canvas.text(text, at, size=self.size, color=color, anchor=anchor, font=self.theme.font)

    def draw_focus_ring(self, canvas: Canvas, rect: Rect) -> None:
        canvas.rect(rect, color=self.accent, radius=self.radius, outline=max(self.size / 10, 1))


def mix(first: Color, second: Color, part: float) -> Color:
    return Color(*(round(a + (b - a) * part) for a, b in zip(first, second, strict=True)))
